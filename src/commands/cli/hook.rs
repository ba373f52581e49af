//! What `--staged` stands for when the pre-commit framework runs it outside a commit, where nothing is staged.

use std::process::{Command, Output, Stdio};

use anyhow::{Context, bail, ensure};

use crate::repo::sources::Mode;

/// Over a range, what the range adds can fail. Over all files, every finding can.
pub fn widened(mode: Mode) -> anyhow::Result<Mode> {
    let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    if !mode.staged || mode.diff_base.is_some() || variable("PRE_COMMIT").is_none() {
        return Ok(mode);
    }
    if let Some((from, to)) = variable("PRE_COMMIT_FROM_REF").zip(variable("PRE_COMMIT_TO_REF")) {
        ensure!(
            commit(&to)? == commit("HEAD")?,
            "pre-commit's range ends at a commit that is not checked out; check it out first"
        );
        return Ok(Mode { diff_base: Some(from), ..mode });
    }
    // Git names the index to the hooks of a commit, which may well be an empty one.
    let staged = variable("GIT_INDEX_FILE").is_some() || has_staged_changes()?;
    Ok(Mode { staged, ..mode })
}

fn commit(revision: &str) -> anyhow::Result<Vec<u8>> {
    ensure!(!revision.starts_with('-'), "pre-commit's range does not end at a commit");
    let found = git(&["rev-parse", "--quiet", "--verify", &format!("{revision}^{{commit}}")])?;
    ensure!(found.status.success(), "cannot find the commit `{revision}`");
    Ok(found.stdout)
}

fn has_staged_changes() -> anyhow::Result<bool> {
    match git(&["diff", "--cached", "--quiet", "--no-ext-diff", "--no-textconv", "--no-renames"])?.status.code() {
        Some(code @ (0 | 1)) => Ok(code == 1),
        _ => bail!("git cannot tell what is staged"),
    }
}

/// pre-commit has just asked the same git, so both see the same repository.
fn git(arguments: &[&str]) -> anyhow::Result<Output> {
    let mut command = Command::new("git");
    command.args(["-c", "core.fsmonitor="]).args(arguments).env("GIT_NO_LAZY_FETCH", "1");
    command.stdin(Stdio::null()).output().context("cannot run git")
}
