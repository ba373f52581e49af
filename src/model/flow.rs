//! A path from a tool's argument to a dangerous call.

use crate::support::syntax::Place;

/// What the argument reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hazard {
    Shell,
    /// The path of a file-system call.
    Path,
    /// The host of an HTTP request.
    Host,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub place: Place,
    pub label: String,
}

#[derive(Clone, Debug)]
pub struct Flow {
    pub hazard: Hazard,
    pub argument: String,
    /// The function that is called, such as `child_process.exec`.
    pub callee: String,
    pub call: Place,
    /// The way from the argument up to the call.
    pub steps: Vec<Step>,
    /// Where the value is tested or made safe on the way.
    pub check: Option<Place>,
    /// The argument opens the command, path or URL, and does not just fill a gap in it.
    pub leads: bool,
}
