//! Everything that one scan read.

use std::sync::Arc;

use serde::Serialize;

use super::traffic::Traffic;
use super::{Capture, Config, Flaw, Server, Session};
use crate::detect::safe::Masker;
use crate::support::problem::Problem;

use crate::detect::secrets::Secret;
use crate::support::syntax::{Document, Text};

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

#[derive(Default)]
pub struct Project {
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

/// Knows every secret of these projects, whether or not its finding is reported.
pub fn masker_of<'a>(projects: impl IntoIterator<Item = &'a Project>) -> Masker {
    Masker::new(projects.into_iter().flat_map(|project| {
        let secrets = project.files.iter().flat_map(|file| &file.secrets);
        let values = secrets.filter(|secret| secret.is_distinctive()).map(|secret| &secret.value);
        values.chain(&project.past_secrets).map(|value| value.as_str())
    }))
}
