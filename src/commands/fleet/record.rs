//! What a fleet's report keeps of one repository's scan.

use serde::{Deserialize, Serialize};

use super::list::Entry;
use crate::check::rules::State;
use crate::detect::safe::{self, Safe};
use crate::report::{AgentFileItem, Item, Message, Report, ServerItem};
use crate::support::severity::Severity;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    /// It, or a file in it, could not be read.
    Error,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub name: Safe,
    pub id: String,
    /// Absent for a work tree.
    pub commit: Option<Safe>,
    pub status: Status,
    #[serde(flatten)]
    pub counts: Counts,
    pub files: usize,
    pub tools: usize,
    /// The name of its file in `--sarif-dir`.
    pub sarif: Option<Safe>,
    pub servers: Vec<Server>,
    #[serde(default)]
    pub agent_files: Vec<AgentFileItem>,
    pub findings: Vec<Finding>,
    pub errors: Vec<Safe>,
    pub warnings: Vec<Safe>,
}

/// In the order that ranks repositories.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Counts {
    pub critical: usize,
    pub high: usize,
    pub medium: usize,
    pub low: usize,
    pub ignored: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Server {
    pub file: Safe,
    pub name: Safe,
    pub transport: Safe,
    pub disabled: bool,
    pub target: Safe,
    pub package: Option<Safe>,
    pub version: Option<Safe>,
}

#[derive(Serialize, Deserialize)]
pub struct Finding {
    pub code: Safe,
    pub rule: Safe,
    pub severity: Severity,
    pub message: Safe,
    pub help: Safe,
    pub file: Safe,
    pub line: usize,
    pub column: usize,
    pub server: Option<Safe>,
    pub tool: Option<Safe>,
    pub fingerprint: String,
    pub state: State,
    pub blocking: bool,
}

impl Record {
    pub fn of(entry: &Entry, report: Report) -> Self {
        let crate::report::Summary { critical, high, medium, low, ignored, blocking, .. } = report.summary;
        let lines = |messages: &[Message]| {
            messages.iter().map(|each| safe::line(&format!("{}: {}", each.position(), each.message))).collect()
        };
        Self {
            name: entry.name.clone(),
            id: entry.id.clone(),
            commit: None,
            status: match () {
                () if !report.errors.is_empty() => Status::Error,
                () if blocking > 0 => Status::Failed,
                () => Status::Passed,
            },
            counts: Counts { critical, high, medium, low, ignored },
            files: report.files.len(),
            tools: report.tools.len(),
            sarif: None,
            servers: report.servers.into_iter().map(Server::from).collect(),
            agent_files: report.agent_files,
            findings: report.findings.into_iter().map(Finding::from).collect(),
            errors: lines(&report.errors),
            warnings: lines(&report.warnings),
        }
    }

    pub fn unscanned(entry: &Entry, error: &anyhow::Error) -> Self {
        Self {
            name: entry.name.clone(),
            id: entry.id.clone(),
            commit: None,
            status: Status::Error,
            counts: Counts::default(),
            files: 0,
            tools: 0,
            sarif: None,
            servers: Vec::new(),
            agent_files: Vec::new(),
            findings: Vec::new(),
            errors: vec![safe::line(&format!("{error:#}"))],
            warnings: Vec::new(),
        }
    }

    /// Worst first.
    pub fn open_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.state != State::Ignored)
    }

    /// Whether there is nothing to say of it.
    pub fn is_quiet(&self) -> bool {
        self.status == Status::Passed && self.counts == Counts::default() && self.findings.is_empty()
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Error => "error",
        }
    }
}

impl Counts {
    pub fn plus(self, other: Self) -> Self {
        Self {
            critical: self.critical.saturating_add(other.critical),
            high: self.high.saturating_add(other.high),
            medium: self.medium.saturating_add(other.medium),
            low: self.low.saturating_add(other.low),
            ignored: self.ignored.saturating_add(other.ignored),
        }
    }

    pub fn named(self) -> [(&'static str, usize); 5] {
        let Self { critical, high, medium, low, ignored } = self;
        [("critical", critical), ("high", high), ("medium", medium), ("low", low), ("ignored", ignored)]
    }
}

impl From<ServerItem> for Server {
    fn from(ServerItem { file, name, transport, disabled, target, package, version, .. }: ServerItem) -> Self {
        Self { file, name, transport: safe::line(&transport), disabled, target, package, version }
    }
}

impl From<Item> for Finding {
    fn from(item: Item) -> Self {
        let Item { severity, message, help, location, server, tool, fingerprint, state, blocking, .. } = item;
        let (code, rule) = (safe::line(item.code), safe::line(item.rule));
        let (file, line, column) = (location.file, location.line, location.column);
        Self { code, rule, severity, message, help, file, line, column, server, tool, fingerprint, state, blocking }
    }
}
