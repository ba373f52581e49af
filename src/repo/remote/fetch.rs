//! One commit of a remote repository, in a bare repository that is never checked out.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Context;

use super::git::{Git, Refusal};
use super::scratch::Scratch;
use super::{GitUrl, blobs};
use crate::repo::git::{ObjectId, Repository};

const TIP: &str = "refs/mcplatch/tip";
const FETCH: [&str; 4] = ["fetch", "--quiet", "--no-tags", "--recurse-submodules=no"];
const WITHOUT_BLOBS: &str = "--filter=blob:none";
/// The exit code of `ls-remote --exit-code` for a repository without refs.
const NO_REFS: i32 = 2;

/// Removed from the disk when it is dropped.
pub struct Fetched {
    pub git_dir: PathBuf,
    /// `None` for a repository without commits.
    pub commit: Option<ObjectId>,
    _scratch: Scratch,
}

/// Where the server allows it, only the files that a scan can read are fetched; `source` says whether code is one.
pub fn fetch(url: &GitUrl, source: bool, limit: Duration) -> anyhow::Result<Fetched> {
    let scratch = Scratch::new().context("cannot make a temporary folder")?;
    let git_dir = scratch.path().join("repository.git");
    let login = url.login.as_ref();
    let mut git = Git { url, login, scratch: &scratch, git_dir: &git_dir, started: Instant::now(), limit };
    let commit = commit(&mut git, source)?;
    Ok(Fetched { git_dir, commit, _scratch: scratch })
}

fn commit(git: &mut Git, source: bool) -> anyhow::Result<Option<ObjectId>> {
    let mut hash = "sha1";
    while let Err(refusal) = fetch_tip(git, hash, WITHOUT_BLOBS)? {
        if hash == "sha1" && refusal.complaint.contains("mismatched algorithms") {
            hash = "sha256";
        } else if refusal.complaint.contains("remote ref HEAD") && is_empty(git)? {
            return Ok(None);
        } else if git.login.take_if(|login| login.password.is_empty()).is_none() {
            // A name without a password is a token, or else an account whose password the user's own helper has.
            return Err(refusal.into());
        }
    }
    let tip = |git: &Git| Repository::open(git.git_dir)?.reader().commit(TIP).ok().context("that is not a commit");
    let commit = tip(git)?;
    let arguments = [&FETCH[..], &[WITHOUT_BLOBS, "--stdin", "--", &git.url.address]].concat();
    let fetch_blobs = |ids: &[ObjectId]| {
        Ok(git.run(&arguments, &ids.iter().map(|id| format!("{id}\n")).collect::<String>())?.is_ok())
    };
    if blobs::complete(git.git_dir, commit, source, fetch_blobs)? {
        return Ok(Some(commit));
    }
    // Some servers leave blobs out, and then will not hand them over by id.
    fetch_tip(git, hash, "--no-filter")??;
    tip(git).map(Some)
}

/// Starts from an empty repository each time.
fn fetch_tip(git: &Git, hash: &str, filter: &str) -> anyhow::Result<Result<(), Refusal>> {
    if git.git_dir.exists() {
        std::fs::remove_dir_all(git.git_dir)?;
    }
    git.run(&["init", "--quiet", "--bare", "--template=", &format!("--object-format={hash}")], "")??;
    let refspec = format!("+{}:{TIP}", git.url.revision.as_deref().unwrap_or("HEAD"));
    git.run(&[&FETCH[..], &["--depth=1", filter, "--", &git.url.address, &refspec]].concat(), "")
}

/// A repository whose `HEAD` merely points nowhere is not empty, and must not pass as if it were.
fn is_empty(git: &Git) -> anyhow::Result<bool> {
    let listed = git.run(&["ls-remote", "--exit-code", "--", &git.url.address], "")?;
    Ok(listed.is_err_and(|refusal| refusal.code == Some(NO_REFS)))
}
