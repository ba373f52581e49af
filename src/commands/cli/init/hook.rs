//! The commit hook, in whichever manager the repository uses.

use std::path::Path;

use anyhow::ensure;

use super::files::{self, Done, runs_mcplatch};
use super::{Upstream, insert, pre_commit};
use crate::support::syntax::Syntax;

const COMMAND: &str = "mcplatch scan --staged";
const PRE_COMMIT: &str = ".pre-commit-config.yaml";
const HUSKY: &str = ".husky/pre-commit";

/// Each name with each ending, in the order in which Lefthook tries them.
macro_rules! with_each_name {
    ($($ending:literal => $syntax:ident),*) => {
        [$(
            (concat!("lefthook", $ending), Syntax::$syntax),
            (concat!(".lefthook", $ending), Syntax::$syntax),
            (concat!(".config/lefthook", $ending), Syntax::$syntax)
        ),*]
    };
}
const LEFTHOOK: [(&str, Syntax); 15] =
    with_each_name!(".yml" => Yaml, ".yaml" => Yaml, ".json" => Json, ".jsonc" => Json, ".toml" => Toml);

#[derive(Clone, Copy)]
pub enum Manager {
    Husky,
    Lefthook(&'static str, Syntax),
    PreCommit,
}

impl Manager {
    /// Husky comes first: it points git at a hooks folder of its own, so that no other manager's hook runs.
    pub fn of(root: &Path) -> Self {
        match LEFTHOOK.into_iter().find(|(name, _)| files::exists(&root.join(name))) {
            _ if root.join(".husky").is_dir() => Self::Husky,
            Some((name, syntax)) => Self::Lefthook(name, syntax),
            None => Self::PreCommit,
        }
    }

    pub fn set_up(self, root: &Path, upstream: Option<&Upstream>) -> anyhow::Result<Done> {
        match self {
            Self::Husky => husky(root),
            Self::Lefthook(name, syntax) => {
                let (keys, block) = (["pre-commit", "commands", "mcplatch"], format!("run: {COMMAND}\n"));
                files::extend(root, name, &format!("Add this:\n{}", insert::nested(&keys, &block)), |text| {
                    (!runs_mcplatch(text)).then(|| insert::mapping(text, syntax, &keys, &block)).transpose()
                })
            }
            Self::PreCommit => {
                let entry = pre_commit::entry(upstream);
                let by_hand = format!("Add this under `repos:`\n{}", insert::indented(&entry, "  "));
                files::extend(root, PRE_COMMIT, &by_hand, |text| pre_commit::with_hook(text, &entry))
            }
        }
    }

    pub fn next_step(self, has_upstream: bool) -> &'static str {
        match self {
            Self::Husky => "Have each developer put `mcplatch` on PATH: the Husky hook runs it.",
            Self::Lefthook(..) => "Have each developer put `mcplatch` on PATH and run `lefthook install`.",
            Self::PreCommit if has_upstream => "Run `pre-commit install` to switch the hook on in this clone.",
            Self::PreCommit => "Have each developer put `mcplatch` on PATH and run `pre-commit install`.",
        }
    }
}

/// The command goes before the script's own, which may end in `exec` or `exit`.
fn husky(root: &Path) -> anyhow::Result<Done> {
    let line = format!("{COMMAND} || exit\n");
    let done = files::extend(root, HUSKY, &format!("Have it run `{COMMAND}`."), |text| {
        let interpreter = text.lines().next().filter(|first| first.starts_with("#!"));
        ensure!(interpreter.is_none_or(|line| line.contains("sh")), "it is not a shell script");
        // Husky before version 9 has each script load its own first.
        let preamble = |line: &&str| line.starts_with("#!") || line.contains("husky.sh");
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let at = lines.iter().rposition(preamble).map_or(0, |last| lines[..=last].concat().len());
        let edit = insert::lines_at(text, at, &format!("{}{line}", if text.is_empty() { "#!/bin/sh\n" } else { "" }));
        (!runs_mcplatch(text)).then(|| insert::first_sound(text, vec![edit], |_| true)).transpose()
    })?;
    #[cfg(unix)]
    if matches!(done, Done::Created(_)) {
        std::fs::set_permissions(root.join(HUSKY), std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    }
    Ok(done)
}
