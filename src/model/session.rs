//! The servers that one agent sees together.

use super::{Capture, Project, Tool};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionKind {
    /// Captures named together on the command line.
    Named,
    /// Captures of one folder that no config loads.
    Folder,
}

pub struct Session {
    pub kind: SessionKind,
    /// The index of each capture's file in the project, and its index in that file.
    pub members: Vec<(usize, usize)>,
}

impl Session {
    pub fn captures<'a>(&'a self, project: &'a Project) -> impl Iterator<Item = &'a Capture> {
        self.members.iter().filter_map(|(file, index)| project.files.get(*file)?.captures.get(*index))
    }

    /// The tools that the agent can call, capture by capture.
    pub fn tools<'a>(&'a self, project: &'a Project) -> impl Iterator<Item = Offered<'a>> {
        self.captures(project).flat_map(|capture| capture.tools.iter().map(move |tool| Offered { capture, tool }))
    }
}

/// A tool, and the capture that it is in.
#[derive(Clone, Copy)]
pub struct Offered<'a> {
    pub capture: &'a Capture,
    pub tool: &'a Tool,
}

impl<'a> Offered<'a> {
    pub fn server(&self) -> &'a str {
        &self.capture.server
    }
}
