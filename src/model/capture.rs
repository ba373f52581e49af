//! What one server offers: from a saved listing, recorded traffic or its source code.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Passage, Tool};
use crate::support::syntax::{Node, Place, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaptureOrigin {
    /// A saved `tools/list` result.
    Listing,
    /// A listing inside recorded traffic.
    Recording,
    /// A listing deep inside other data, such as the report of a test run. No agent gets its tools from there.
    Quoted,
    Source,
}

/// A prompt, resource or resource template.
#[derive(Clone, Debug)]
pub struct Offering {
    /// `prompt`, `resource` or `resource template`.
    pub kind: &'static str,
    pub name: Text,
    pub passages: Vec<Passage>,
    pub definition: Node,
}

/// For each tool name of a session, the servers that have it.
pub type ToolOwners = HashMap<String, Vec<String>>;

#[derive(Clone)]
pub struct Capture {
    pub server: String,
    /// What the server calls itself, where `capture` saved it under its entry's name.
    pub reported_name: Option<Text>,
    /// Where findings about the whole server point.
    pub place: Place,
    pub origin: CaptureOrigin,
    pub version: Option<Text>,
    /// The package and version, or the address, that `capture` took it from.
    pub source: Option<Text>,
    /// The package whose code it was read from. Such a capture belongs to its entry's file.
    pub package: Option<super::EntryPackage>,
    pub instructions: Option<Text>,
    /// The server's own name, title and description.
    pub passages: Vec<Passage>,
    pub tools: Vec<Tool>,
    pub offerings: Vec<Offering>,
    /// A `nextCursor` that was not followed.
    pub open_cursor: Option<Place>,
    /// Entries of the tool list that are not tools, so that they could not be read.
    pub malformed: Vec<Place>,
    /// The tools of each session that this capture is part of.
    pub sessions: Vec<Arc<ToolOwners>>,
    tool_names: HashSet<String>,
}

impl Capture {
    pub fn new(server: String, place: Place, origin: CaptureOrigin, tools: Vec<Tool>) -> Self {
        Self {
            server,
            place,
            origin,
            reported_name: None,
            version: None,
            source: None,
            package: None,
            instructions: None,
            passages: Vec::new(),
            tool_names: tools.iter().map(|tool| tool.name.to_string()).collect(),
            tools,
            offerings: Vec::new(),
            open_cursor: None,
            malformed: Vec::new(),
            sessions: Vec::new(),
        }
    }

    pub fn path(&self) -> &str {
        &self.place.file.path
    }

    /// The file of the repository that it belongs to.
    pub fn home(&self) -> &Place {
        self.package.as_ref().map_or(&self.place, |package| &package.place)
    }

    /// Whether it comes from the same text or the same release, which is quick to tell.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        match (&self.package, &other.package) {
            (Some(own), Some(other)) => own.label == other.label,
            _ => self.place.file.text == other.place.file.text,
        }
    }

    /// The name that stands in where a capture does not give its server's.
    pub fn file_stem(&self) -> &str {
        crate::support::paths::stem(self.path())
    }

    pub fn has_tool(&self, name: &str) -> bool {
        self.tool_names.contains(name)
    }

    /// Another server in one of this capture's sessions that has a tool of this name.
    pub fn neighbour_with(&self, tool: &str) -> Option<&str> {
        let mut owners = self.sessions.iter().filter_map(|session| session.get(tool)).flatten();
        owners.find(|owner| **owner != self.server).map(String::as_str)
    }
}
