//! What a repository has a client run or load by itself: triggers, plugins, skills and agents in CI.

use super::Conduct;
use crate::detect::command::Launch;
use crate::support::syntax::{Place, Text};

/// A command that a client runs without being asked to.
#[derive(Clone)]
pub struct Trigger {
    /// As a message names it: `SessionStart hook`.
    pub name: String,
    /// The tools or events that it is limited to.
    pub matcher: Option<String>,
    /// A line, or a program and its arguments.
    pub command: Vec<Text>,
    pub place: Place,
    pub launch: Launch,
    pub conduct: Conduct,
    /// It prepares a cloud agent's machine, and never runs on a developer's.
    pub is_remote: bool,
}

/// The hooks that are asked before a tool runs, in lower case and without separators.
const GUARDS: &str = "pretoolusehook permissionrequesthook beforetoolhook beforeshellexecutionhook \
    beforemcpexecutionhook beforereadfilehook preruncommandhook premcptoolusehook prewritecodehook prereadcodehook";

/// Whether the trigger of this name can refuse a tool call.
pub fn is_guard(name: &str) -> bool {
    crate::support::words::listed(GUARDS, &crate::support::words::squashed(name))
}

/// A marketplace, plugin or extension that a config loads.
#[derive(Clone)]
pub struct Plugin {
    pub kind: &'static str,
    pub name: String,
    pub place: Place,
    /// `None` where it comes from a marketplace, or from this repository.
    pub source: Option<PluginSource>,
}

#[derive(Clone)]
pub struct PluginSource {
    /// A URL, or a package as an allow list spells it.
    pub address: Text,
    /// A commit, tag, branch or version.
    pub revision: Option<String>,
    pub is_pinned: bool,
}

/// A skill or a plugin in the repository, with the files that come with it.
pub struct Bundle {
    pub kind: &'static str,
    pub name: String,
    /// Its `SKILL.md` or manifest.
    pub path: String,
    /// Its other files that were read.
    pub files: Vec<String>,
    /// Indices into the project's scripts.
    pub scripts: Vec<usize>,
}

/// A step of a CI workflow that runs an agent. Each leg has its evidence, and says itself in words.
#[derive(Clone)]
pub struct CiAgent {
    pub agent: &'static str,
    pub job: String,
    pub place: Place,
    /// Anyone can start it, with their own text.
    pub open: Option<Leg>,
    pub shell: Option<Leg>,
    /// Its job can write code, or holds other secrets than the model's key.
    pub rights: Option<Leg>,
}

#[derive(Clone)]
pub struct Leg {
    pub place: Place,
    pub says: String,
}
