//! What a fleet's report keeps of one repository's scan.

use serde::{Deserialize, Serialize};

use super::list::Entry;
use crate::check::rules::State;
use crate::check::scan::Outcome;
use crate::detect::safe::{self, Safe};
use crate::report::{AgentFileItem, Item, Message, Report, ServerEntry};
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
    pub servers: Vec<ServerEntry>,
    #[serde(default)]
    pub agent_files: Vec<AgentFileItem>,
    pub findings: Vec<Finding>,
    pub errors: Vec<Safe>,
    pub warnings: Vec<Safe>,
    /// How it differs from the baseline, where there is one.
    #[serde(flatten)]
    pub since: Option<Since>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Since {
    pub fixed: Vec<Finding>,
    pub came: Vec<ServerEntry>,
    pub went: Vec<ServerEntry>,
    /// What the baseline had and this scan could not see. It is kept for the next run.
    pub unseen_findings: Vec<Finding>,
    pub unseen_servers: Vec<ServerEntry>,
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

#[derive(Clone, Serialize, Deserialize)]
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
    /// From CODEOWNERS.
    #[serde(default)]
    pub owners: Vec<Safe>,
}

impl Record {
    pub fn of(entry: &Entry, report: Report, outcome: &Outcome) -> Self {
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
            servers: report.servers.into_iter().map(|server| server.entry).collect(),
            agent_files: report.agent_files,
            findings: report.findings.into_iter().map(|item| Finding::of(item, outcome)).collect(),
            errors: lines(&report.errors),
            warnings: lines(&report.warnings),
            since: None,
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
            since: None,
        }
    }

    /// Worst first.
    pub fn open_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.state != State::Ignored)
    }

    /// All that are not ignored, unless there is a baseline.
    pub fn new_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.state == State::New)
    }

    pub fn fixed(&self) -> &[Finding] {
        self.since.as_ref().map_or(&[], |since| &since.fixed)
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

impl Finding {
    fn of(item: Item, outcome: &Outcome) -> Self {
        let Item { severity, message, help, location, server, tool, fingerprint, state, blocking, .. } = item;
        let (code, rule) = (safe::line(item.code), safe::line(item.rule));
        let owners = outcome
            .owners
            .of(location.in_root.unescaped())
            .into_iter()
            .map(|owner| outcome.masker.name(owner))
            .collect();
        let (file, line, column) = (location.file, location.line, location.column);
        Self {
            code,
            rule,
            severity,
            message,
            help,
            file,
            line,
            column,
            server,
            tool,
            fingerprint,
            state,
            blocking,
            owners,
        }
    }

    pub fn position(&self) -> Safe {
        safe::line(&format!("{}:{}", self.file, self.line))
    }

    pub fn owners(&self) -> String {
        self.owners.iter().map(Safe::to_string).collect::<Vec<_>>().join(" ")
    }
}
