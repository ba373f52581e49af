//! Tool calls recorded in a HAR file or a trace.

use crate::support::syntax::{Node, Place, Text};

#[derive(Clone, Default)]
pub struct Traffic {
    /// In the order that they were made.
    pub calls: Vec<Call>,
    pub gaps: Vec<Gap>,
}

#[derive(Clone)]
pub struct Call {
    pub tool: Text,
    /// The name that the server gave itself, or else its host. A trace names no server.
    pub server: Option<String>,
    /// A trace shows this call beside MCP calls, but not as one: the tool is the agent's own.
    pub built_in: bool,
    /// Repeats an earlier call, with the input that the server asked for.
    pub continues: bool,
    pub arguments: Option<Node>,
    /// `None` where the recording gives none, or more than one.
    pub version: Option<String>,
    pub failure: Option<Failure>,
    pub argument_mismatches: Vec<Mismatch>,
    pub result_mismatches: Vec<Mismatch>,
}

impl Call {
    pub fn of(tool: Text) -> Self {
        Self {
            tool,
            server: None,
            built_in: false,
            continues: false,
            arguments: None,
            version: None,
            failure: None,
            argument_mismatches: Vec::new(),
            result_mismatches: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Failure {
    /// The tool ran and set `isError`.
    Tool,
    Rpc(i64),
    Http(u16),
    /// The recording says no more than that it failed.
    Unspecified,
}

/// A value that breaks its schema.
#[derive(Clone)]
pub struct Mismatch {
    pub place: Place,
    /// A clause such as "`limit` is above its maximum". It holds names, and never a value.
    pub problem: String,
    /// The schema that it breaks.
    pub schema: Place,
}

/// Something that could not be checked.
#[derive(Clone)]
pub struct Gap {
    pub kind: GapKind,
    pub place: Place,
    pub server: Option<String>,
    pub tool: Option<Text>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GapKind {
    /// An entry of the file is not an HTTP exchange.
    Entry,
    /// A request's body is missing or cut short.
    Request,
    /// The reply to a call is missing or cut short.
    Reply,
    /// The same for a listing, or its first page.
    Listing,
    /// No earlier listing gives the tool's schema.
    Schema,
    MissingVersion,
    ConflictingVersion,
    /// A keyword that was not checked.
    Keyword(&'static str),
    /// The schema is invalid, or too costly to apply.
    UnusableSchema,
}
