//! The servers that one agent sees together.

use super::{Capture, Project};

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
}
