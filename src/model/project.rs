//! Everything that one scan read.

use std::sync::Arc;

use serde::Serialize;

use super::traffic::Traffic;
use super::{Capture, Config, Flaw, Server, Session};
use crate::advisories::Advisories;
use crate::policy::ServerLists;
use crate::secrets::Secret;
use crate::syntax::{Document, Position, SyntaxError, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FileKind {
    Config,
    Capture,
    Har,
    Trace,
    /// An agent instruction file.
    Instructions,
    /// A README, guide or template.
    Guide,
    Source,
    /// It does not parse, so only known token formats were looked for.
    Unreadable,
}

pub struct File {
    pub document: Arc<Document>,
    pub kind: FileKind,
    /// Named on the command line, not found in a walk.
    pub named: bool,
    /// Below a test or example folder.
    pub sample: bool,
    /// An agent reads it as instructions, whatever else it holds.
    pub instructs: bool,
    pub secrets: Vec<Secret>,
    pub flaws: Vec<Flaw>,
    pub config: Option<Config>,
    pub captures: Vec<Capture>,
    pub traffic: Option<Traffic>,
}

impl File {
    pub fn new(document: Arc<Document>, kind: FileKind) -> Self {
        let (secrets, captures) = (Vec::new(), Vec::new());
        let instructs = kind == FileKind::Instructions;
        Self {
            document,
            kind,
            named: false,
            sample: false,
            instructs,
            secrets,
            flaws: Vec::new(),
            config: None,
            captures,
            traffic: None,
        }
    }

    pub fn path(&self) -> &str {
        &self.document.path
    }
}

/// Each finding repeats the names of its server and tool, so that without a limit a small file could fill any memory.
pub const MAX_NAME_BYTES: usize = 1024;
pub const NAME_TOO_LONG: &str = "a server's or tool's name is longer than the limit of 1,024 bytes";

/// Something that could not be read. It never quotes the file.
#[derive(Clone, Debug)]
pub struct Problem {
    pub path: String,
    pub position: Option<Position>,
    pub message: String,
    /// An error, which makes the run exit 2, and not a warning.
    pub fatal: bool,
}

impl Problem {
    pub fn error(path: &str, message: impl Into<String>) -> Self {
        Self { path: path.to_owned(), position: None, message: message.into(), fatal: true }
    }

    pub fn warning(path: &str, message: impl Into<String>) -> Self {
        Self { fatal: false, ..Self::error(path, message) }
    }

    pub fn syntax(error: &SyntaxError, fatal: bool) -> Self {
        Self { position: Some(error.place.position()), fatal, ..Self::error(&error.place.file.path, &error.message) }
    }
}

/// What rules judge against, besides the files.
#[derive(Default)]
pub struct Context {
    pub advisories: Arc<Advisories>,
    pub servers: ServerLists,
}

#[derive(Default)]
pub struct Project {
    pub context: Context,
    pub approvals: crate::drift::Approvals,
    /// Secrets that only earlier commits hold. Reports mask them too.
    pub past_secrets: Vec<Text>,
    /// Sorted by path.
    pub files: Vec<File>,
    pub sessions: Vec<Session>,
    pub problems: Vec<Problem>,
}

impl Project {
    pub fn configs(&self) -> impl Iterator<Item = &Config> {
        self.files.iter().filter_map(|file| file.config.as_ref())
    }

    pub fn servers(&self) -> impl Iterator<Item = &Server> {
        self.configs().flat_map(|config| &config.servers)
    }

    pub fn captures(&self) -> impl Iterator<Item = &Capture> {
        self.files.iter().flat_map(|file| &file.captures)
    }

    pub fn file(&self, path: &str) -> Option<&File> {
        self.files.binary_search_by(|file| file.path().cmp(path)).ok().map(|index| &self.files[index])
    }
}
