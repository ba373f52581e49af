//! One commit of a remote repository, in a bare repository that is never checked out.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Context;

use super::GitUrl;
use super::git::{Git, Refusal};
use super::scratch::Scratch;
use crate::repo::git::{ObjectId, Repository};

const TIP: &str = "refs/mcplatch/tip";
const FETCH: [&str; 4] = ["fetch", "--quiet", "--no-tags", "--recurse-submodules=no"];
const WITHOUT_BLOBS: &str = "--filter=blob:none";
/// The exit code of `ls-remote --exit-code` for a repository without refs.
const NO_REFS: i32 = 2;

/// Removed from the disk when it is dropped.
pub struct Remote {
    url: GitUrl,
    /// Whether the URL's login is sent. A name without a password may be an account, and not a token.
    logs_in: bool,
    hash: &'static str,
    scratch: Scratch,
    pub git_dir: PathBuf,
    started: Instant,
    limit: Duration,
    /// The first error in fetching blobs.
    failure: Mutex<Option<anyhow::Error>>,
}

impl Remote {
    /// Fetches one commit and makes it `HEAD`: without its files, where the server allows. `None` if there is none.
    pub fn open(url: &GitUrl, limit: Duration) -> anyhow::Result<Option<Self>> {
        let scratch = Scratch::new().context("cannot make a temporary folder")?;
        let (url, git_dir, failure) = (url.clone(), scratch.path().join("repository.git"), Mutex::default());
        let mut remote =
            Self { url, logs_in: true, hash: "sha1", scratch, git_dir, started: Instant::now(), limit, failure };
        while let Err(refusal) = fetch_tip(&remote.git(), remote.hash, WITHOUT_BLOBS)? {
            if remote.hash == "sha1" && refusal.complaint.contains("mismatched algorithms") {
                remote.hash = "sha256";
            } else if refusal.complaint.contains("remote ref HEAD") && is_empty(&remote.git())? {
                return Ok(None);
            } else if remote.git().login.is_some_and(|login| login.password.is_empty()) {
                remote.logs_in = false;
            } else {
                return Err(refusal.into());
            }
        }
        Ok(Some(remote))
    }

    pub fn commit(&self) -> anyhow::Result<ObjectId> {
        Repository::open(&self.git_dir)?.commit(TIP).ok().context("that is not a commit")
    }

    fn git(&self) -> Git<'_> {
        let Self { url, scratch, git_dir, .. } = self;
        Git {
            url,
            login: url.login.as_ref().filter(|_| self.logs_in),
            scratch,
            git_dir,
            started: self.started,
            limit: self.limit,
        }
    }

    pub fn fetch_blobs(&self, ids: &[ObjectId]) {
        let fetch = || {
            let arguments = [&FETCH[..], &[WITHOUT_BLOBS, "--stdin", "--", &self.url.address]].concat();
            if self.git().run(&arguments, &ids.iter().map(|id| format!("{id}\n")).collect::<String>())?.is_err() {
                // Some servers leave blobs out, and then will not hand them over by id.
                fetch_tip(&self.git(), self.hash, "--no-filter")??;
            }
            Ok(())
        };
        let mut failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner);
        if failure.is_none() {
            *failure = fetch().err();
        }
    }

    /// An error if any blob could not be fetched.
    pub fn finish(&self) -> anyhow::Result<()> {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(()), Err)
    }
}

/// Starts from an empty repository each time.
fn fetch_tip(git: &Git, hash: &str, filter: &str) -> anyhow::Result<Result<(), Refusal>> {
    if git.git_dir.exists() {
        std::fs::remove_dir_all(git.git_dir)?;
    }
    git.run(&["init", "--quiet", "--bare", "--template=", &format!("--object-format={hash}")], "")??;
    std::fs::write(git.git_dir.join("HEAD"), format!("ref: {TIP}\n"))?;
    let refspec = format!("+{}:{TIP}", git.url.revision.as_deref().unwrap_or("HEAD"));
    git.run(&[&FETCH[..], &["--depth=1", filter, "--", &git.url.address, &refspec]].concat(), "")
}

/// A repository whose `HEAD` merely points nowhere is not empty, and must not pass as if it were.
fn is_empty(git: &Git) -> anyhow::Result<bool> {
    let listed = git.run(&["ls-remote", "--exit-code", "--", &git.url.address], "")?;
    Ok(listed.is_err_and(|refusal| refusal.code == Some(NO_REFS)))
}
