//! Scanning what is not on this machine's disk: a repository at a git URL, a package, a live server, text in memory.

use std::sync::Arc;
use std::time::Duration;

use crate::check::scan::{self, Options, Outcome};
use crate::detect::command::Package;
use crate::repo::discover::{Input, Scope};
use crate::repo::git::ObjectId;
use crate::repo::registry::{Registries, Release};
use crate::repo::remote::GitUrl;
use crate::repo::remote::Remote;
use crate::repo::tree::Archive;
use crate::support::paths::ENDPOINT_FOLDER;
use crate::support::problem::Problem;

pub const DEFAULT_TIMEOUT_SECONDS: u64 = 300;

/// Whether a repository has a say in how it is judged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// Its policy and its lock apply.
    Own,
    /// Both are disregarded, so that it cannot hide from its auditor.
    UnderAudit,
}

/// Fetches one commit within `limit`, scans it, and removes it. The commit is `None` for an empty repository.
pub fn scan_url(
    url: &GitUrl,
    standing: Standing,
    options: &Options,
    limit: Duration,
) -> anyhow::Result<(Outcome, Option<ObjectId>)> {
    let Some(remote) = Remote::open(url, limit)?.map(Arc::new) else { return Ok((scan_inputs(options)?, None)) };
    let no_lock = matches!(standing, Standing::UnderAudit);
    let options = Options { no_config: no_lock || options.no_config, no_lock, ..options.clone() };
    let (commit, supplier) = (remote.commit()?, Arc::downgrade(&remote));
    let fetch = Arc::new(move |ids: &[ObjectId]| supplier.upgrade().iter().for_each(|remote| remote.fetch_blobs(ids)));
    let outcome = scan::run(Scope { fetch: Some(fetch), ..Scope::of_bare_repository(&remote.git_dir) }, &options);
    remote.finish()?;
    Ok((outcome?, Some(commit)))
}

/// Scans `options.inputs` alone, apart from any folder's policy or lock.
pub fn scan_inputs(options: &Options) -> anyhow::Result<Outcome> {
    scan::run(Scope::empty()?, options)
}

/// Vets a packed server, skill or plugin, which has no say in how it is judged.
pub fn scan_archive(archive: Arc<Archive>, options: &Options) -> anyhow::Result<Outcome> {
    let options = Options { source: true, no_config: true, no_lock: true, ..options.clone() };
    scan::run(Scope::of_archive(archive, "")?, &options)
}

/// The same for a package in a registry. Also gives the release that its spec came to.
pub fn scan_package(package: &Package, options: &Options) -> anyhow::Result<(Outcome, Release)> {
    let registries = Registries::of_user()?;
    let release = registries.resolve(package)?.map_err(anyhow::Error::msg)?;
    let mut outcome = scan_archive(Arc::new(registries.open(&release)?), options)?;
    let problems = &mut outcome.project.problems;
    problems.extend(release.notice.as_ref().map(|notice| Problem::warning(&release.label(), notice)));
    if outcome.project.files.iter().all(|file| file.captures.is_empty()) {
        problems.push(Problem::warning(&release.label(), crate::model::NO_OWN_TOOLS));
    }
    Ok((outcome, release))
}

/// A live server's capture, under a relative path that stays the same between runs, as SARIF needs.
pub fn endpoint(address: &str) -> Result<Input, Problem> {
    let url = url::Url::parse(address.trim()).ok();
    let host = url.as_ref().and_then(url::Url::host_str).unwrap_or("server");
    let path = format!("{ENDPOINT_FOLDER}{}.tools.json", slug(host));
    match crate::commands::mcp_client::capture::of_url(address) {
        Ok(bytes) => Ok(Input::in_memory(&path, &bytes)),
        Err(error) => Err(Problem::error(&path, format!("{error:#}"))),
    }
}

/// The letters and digits of a text, with `-` between their runs: a file name on any system.
pub fn slug(text: &str) -> String {
    let runs = text.split(|character: char| !character.is_ascii_alphanumeric());
    runs.filter(|run| !run.is_empty()).collect::<Vec<_>>().join("-")
}
