//! The servers that one agent sees together.

mod blocking;

use std::sync::Arc;

pub use blocking::{Blocking, rule_name};

use super::{Capture, File, Legs, Project, Server, Setting, Tool, ToolOwners};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionKind {
    /// The captures of one config file's servers.
    Config,
    /// Captures named together on the command line.
    Named,
    /// Captures of one folder that no config loads.
    Folder,
}

pub struct Session {
    pub kind: SessionKind,
    /// The index of each capture's file in the project, and its index in that file.
    pub members: Vec<(usize, usize)>,
    /// The index of the config's file.
    pub config: Option<usize>,
    /// How the config loads each of `members`. Empty without a config.
    pub loads: Vec<Load>,
    /// Empty where the session has one capture, which has no neighbours.
    pub owners: Arc<ToolOwners>,
}

pub struct Load {
    /// The index of the server in the config.
    pub entry: usize,
    /// For each tool of the capture, in order.
    pub access: Vec<Access>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Blocked,
    Offered,
    /// Runs without a prompt, by this setting of the config in this file.
    Approved {
        file: usize,
        setting: usize,
    },
}

impl Session {
    pub fn new(kind: SessionKind, members: Vec<(usize, usize)>) -> Self {
        Self { kind, members, config: None, loads: Vec::new(), owners: Arc::default() }
    }

    pub fn captures<'a>(&'a self, project: &'a Project) -> impl Iterator<Item = &'a Capture> {
        self.members.iter().filter_map(|(file, index)| project.files.get(*file)?.captures.get(*index))
    }

    pub fn config_file<'a>(&self, project: &'a Project) -> Option<&'a File> {
        project.files.get(self.config?)
    }

    /// Each capture, with the config's entry that loads it. Nothing without a config.
    pub fn entries<'a>(&'a self, project: &'a Project) -> impl Iterator<Item = (&'a Server, &'a Capture)> {
        let loads = self.loads.iter().zip(self.captures(project));
        loads.filter_map(|(load, capture)| Some((self.entry(load, project)?, capture)))
    }

    /// The tools that the agent can call, capture by capture.
    pub fn tools<'a>(&'a self, project: &'a Project) -> impl Iterator<Item = Offered<'a>> {
        self.all_tools(project).filter(|offered| offered.access != Access::Blocked)
    }

    /// The tools that the config keeps from the agent.
    pub fn blocked<'a>(&'a self, project: &'a Project) -> impl Iterator<Item = Offered<'a>> {
        self.all_tools(project).filter(|offered| offered.access == Access::Blocked)
    }

    /// Every tool of the session's captures, blocked or not.
    pub fn all_tools<'a>(&'a self, project: &'a Project) -> impl Iterator<Item = Offered<'a>> {
        self.captures(project).enumerate().flat_map(move |(member, capture)| {
            let load = self.loads.get(member);
            let entry = load.and_then(|load| self.entry(load, project));
            capture.tools.iter().enumerate().map(move |(index, tool)| {
                let access = load.and_then(|load| load.access.get(index).copied()).unwrap_or(Access::Offered);
                Offered { capture, tool, entry, access }
            })
        })
    }

    pub fn has_trifecta(&self, project: &Project) -> bool {
        self.has_legs(project, |_| true)
    }

    /// Without the tools that were read from packages, which are an estimate.
    pub fn has_certain_trifecta(&self, project: &Project) -> bool {
        self.has_legs(project, |capture| capture.package.is_none())
    }

    fn has_legs(&self, project: &Project, counts: fn(&Capture) -> bool) -> bool {
        let any = |has: fn(Legs) -> bool| {
            self.tools(project).any(|offered| counts(offered.capture) && has(offered.tool.profile.legs))
        };
        any(|legs| legs.outward) && any(|legs| legs.untrusted) && any(|legs| legs.private)
    }

    fn entry<'a>(&self, load: &Load, project: &'a Project) -> Option<&'a Server> {
        self.config_file(project)?.config.as_ref()?.servers.get(load.entry)
    }
}

/// A tool, and the capture that it is in.
#[derive(Clone, Copy)]
pub struct Offered<'a> {
    pub capture: &'a Capture,
    pub tool: &'a Tool,
    /// The config's entry that loads the capture.
    pub entry: Option<&'a Server>,
    access: Access,
}

impl<'a> Offered<'a> {
    /// The name by which the agent's client knows the server.
    pub fn server(&self) -> &'a str {
        self.entry.map_or(&self.capture.server, |entry| &entry.name)
    }

    pub fn is_blocked(&self) -> bool {
        self.access == Access::Blocked
    }

    /// The setting that lets the tool run without a prompt.
    pub fn approval<'p>(&self, project: &'p Project) -> Option<&'p Setting> {
        let Access::Approved { file, setting } = self.access else { return None };
        project.files.get(file)?.config.as_ref()?.settings.get(setting)
    }
}
