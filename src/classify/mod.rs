//! Judging what a tool does from its name, description, schema and hints.

use crate::model::{Profile, Tool};

/// `tool.profile` is not yet set when this runs.
pub fn profile(_tool: &Tool) -> Profile {
    Profile::default()
}

/// What a tool's name alone plainly says. A config's allow list gives nothing else to go by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameSays {
    Nothing,
    Reads,
    Writes,
    /// Runs a browser script or a query language.
    RunsScripts,
    /// Runs commands or code on the host.
    RunsCommands,
}

pub fn name_says(_name: &str) -> NameSays {
    NameSays::Nothing
}
