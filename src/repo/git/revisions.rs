//! From the names of commits to their ids.

use std::process::{Command, Stdio};

use anyhow::{Context, anyhow};

use super::{ObjectId, Repository, plain};

impl Repository {
    /// `None` before the first commit.
    pub fn head(&self) -> anyhow::Result<Option<ObjectId>> {
        if self.has_reftable() {
            return self.ask_git("HEAD");
        }
        let is_unborn = self.with(|git| git.head().map(|head| head.is_unborn()).map_err(plain))?;
        if is_unborn { Ok(None) } else { self.commit("HEAD").map(Some) }
    }

    /// The other parents of the merge that is being concluded.
    pub fn merge_heads(&self) -> Vec<ObjectId> {
        let text = std::fs::read_to_string(self.shared.git_dir().join("MERGE_HEAD")).unwrap_or_default();
        text.lines().filter_map(|line| line.trim().parse().ok()).collect()
    }

    pub fn commit(&self, revision: &str) -> anyhow::Result<ObjectId> {
        let parse =
            |git: &gix::Repository| Some(git.rev_parse_single(revision).ok()?.object().ok()?.peel_to_commit().ok()?.id);
        let found = if self.has_reftable() { self.ask_git(revision)? } else { self.with(parse) };
        found.ok_or_else(|| anyhow!("cannot find the commit `{revision}`; {}", self.remedy()))
    }

    /// The merge base of `HEAD` and a revision.
    pub fn merge_base(&self, revision: &str) -> anyhow::Result<ObjectId> {
        let (head, other) = (self.commit("HEAD")?, self.commit(revision)?);
        let base = self.with(|git| git.merge_base(head, other).ok().flatten().map(gix::Id::detach));
        base.ok_or_else(|| anyhow!("HEAD and `{revision}` have no commit in common; {}", self.remedy()))
    }

    pub fn is_shallow(&self) -> bool {
        self.with(|git| git.is_shallow().unwrap_or(false))
    }

    fn remedy(&self) -> &'static str {
        if self.is_shallow() {
            "this clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
        } else {
            "check the name, or fetch it first with `git fetch origin BRANCH`"
        }
    }

    fn has_reftable(&self) -> bool {
        self.with(|git| git.common_dir().join("reftable").is_dir())
    }

    /// gix cannot read reftables. `rev-parse` runs nothing from the config, once it may not fetch or read the index.
    fn ask_git(&self, revision: &str) -> anyhow::Result<Option<ObjectId>> {
        let mut command = Command::new("git");
        command.env("GIT_DIR", self.shared.git_dir()).env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        command.args(["-c", "core.fsmonitor=false", "rev-parse", "--quiet", "--verify", "--end-of-options"]);
        let output = command.arg(format!("{revision}^{{commit}}")).stdin(Stdio::null()).output();
        let output = output.context("a repository that keeps its refs in a reftable needs the `git` program")?;
        // With `--quiet`, 1 means only that the name is unknown.
        anyhow::ensure!(
            matches!(output.status.code(), Some(0 | 1)),
            "this `git` cannot read reftables; 2.45 or later can"
        );
        Ok(String::from_utf8_lossy(&output.stdout).trim().parse().ok())
    }
}
