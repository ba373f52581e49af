//! One report, with every string already masked, and the formats that it is written in.
//!
//! A format sees only [`Report`], whose text is [`Safe`], so that adding one cannot leak.

mod build;
pub mod cyclonedx;
mod diff;
mod excerpt;
mod github;
mod gitlab;
pub mod graph;
mod inventory;
pub mod manual;
mod markdown;
pub mod output;
pub mod review;
mod sarif;
mod text;

use std::io::{self, Write};

pub use build::Detail;
pub use diff::masked_diff;
pub use github::write_outputs;
pub use markdown::{SUMMARY_LIMIT, write_summary};
use serde::{Deserialize, Serialize};

use crate::check::drift::page::Topic;
use crate::check::rules::Rule;
use crate::check::rules::State;
use crate::detect::safe::{self, Safe};
use crate::model::{Class, FileKind};
use crate::support::phrases::count;
use crate::support::severity::Severity;

/// This much of a fingerprint is shown, for `accept`.
pub const SHORT_FINGERPRINT: usize = 10;
const CHANGES_TITLE: &str = "What this change gives your agents";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
    Markdown,
    Github,
    Gitlab,
    Cyclonedx,
}

/// Serialised, this is the JSON report.
#[derive(Serialize)]
pub struct Report {
    pub schema: u32,
    pub version: &'static str,
    /// The date of the newest advisory that is built in.
    pub advisories: &'static str,
    pub files: Vec<FileItem>,
    pub servers: Vec<ServerItem>,
    pub captures: Vec<CaptureItem>,
    pub tools: Vec<ToolItem>,
    /// Triggers, scripts, skills, plugins, grants and protections.
    pub agent_files: Vec<AgentFileItem>,
    /// What the change under review gives the agents, worst first.
    pub changes: Vec<ChangeItem>,
    pub findings: Vec<Item>,
    pub errors: Vec<Message>,
    pub warnings: Vec<Message>,
    /// The clients' configs that were passed over because git ignores them.
    pub ignored_files: Vec<Safe>,
    pub policy_changes: Vec<Safe>,
    pub summary: Summary,
    /// A folded drawing for the job summary.
    #[serde(skip)]
    pub graph: Option<String>,
    /// What `mcplatch accept` needs to see the same findings. `None` where it cannot.
    #[serde(skip)]
    pub accept_options: Option<String>,
    #[serde(skip)]
    pub has_excludes: bool,
}

#[derive(Serialize)]
pub struct FileItem {
    pub path: Safe,
    pub kind: FileKind,
    pub client: Option<&'static str>,
}

#[derive(Serialize)]
pub struct ServerItem {
    #[serde(flatten)]
    pub entry: ServerEntry,
    pub clean: bool,
    /// What "clean" covers.
    pub checked: Option<String>,
}

/// What a config says of a server. A fleet's report stores this.
#[derive(Clone, Serialize, Deserialize)]
pub struct ServerEntry {
    pub file: Safe,
    pub name: Safe,
    pub transport: Safe,
    pub disabled: bool,
    pub target: Safe,
    /// What it is: the address behind a bridge, the package, or the script. A stored report may lack it.
    pub server: Option<Safe>,
    /// The package or image, as an allow list spells it.
    pub package: Option<Safe>,
    pub version: Option<Safe>,
}

impl ServerEntry {
    /// What it is, and its version. A bridge's or a runner's version is not the server's.
    pub fn identity(&self) -> (&Safe, Option<&Safe>) {
        let server = self.server.as_ref().or(self.package.as_ref()).unwrap_or(&self.target);
        (server, self.version.as_ref().filter(|_| Some(server) == self.package.as_ref()))
    }
}

#[derive(Serialize)]
pub struct CaptureItem {
    pub file: Safe,
    pub server: Safe,
    /// The release whose code it was read from.
    pub package: Option<Safe>,
    pub complete: bool,
    pub fingerprint: String,
    pub instructions_fingerprint: Option<String>,
    pub tools: usize,
}

#[derive(Serialize)]
pub struct ToolItem {
    pub file: Safe,
    pub server: Safe,
    pub name: Safe,
    pub class: Class,
    pub legs: Vec<&'static str>,
    pub parameters: Vec<Safe>,
    pub fingerprint: String,
    pub clean: bool,
}

#[derive(Serialize, Deserialize)]
pub struct AgentFileItem {
    pub file: Safe,
    pub line: usize,
    pub kind: crate::check::inventory::Kind,
    pub name: Safe,
    pub detail: Safe,
    pub fingerprint: String,
}

#[derive(Serialize)]
pub struct ChangeItem {
    pub topic: Topic,
    pub message: Safe,
    /// `None` for what is gone.
    #[serde(flatten)]
    pub location: Option<Location>,
    pub details: Vec<Safe>,
    /// The message's first words, and the rest.
    #[serde(skip)]
    pub parts: (Safe, Safe),
}

#[derive(Serialize)]
pub struct Item {
    pub code: &'static str,
    pub rule: &'static str,
    pub severity: Severity,
    pub message: Safe,
    pub help: Safe,
    #[serde(flatten)]
    pub location: Location,
    pub server: Option<Safe>,
    pub tool: Option<Safe>,
    pub fingerprint: String,
    pub state: State,
    /// Whether it fails the run.
    pub blocking: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Safe>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<Location>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flow: Vec<Location>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    #[serde(skip)]
    pub page: &'static Rule,
    /// The same for the findings of one secret.
    #[serde(skip)]
    pub secret: Option<usize>,
}

#[derive(Serialize)]
pub struct Location {
    pub file: Safe,
    pub line: usize,
    pub column: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<Safe>,
    /// Relative to the repository's root.
    #[serde(skip)]
    pub in_root: Safe,
    /// The start and one past the end, in UTF-16 code units, on the same line.
    #[serde(skip)]
    pub utf16_columns: (usize, usize),
    #[serde(skip)]
    pub excerpt: Option<excerpt::Excerpt>,
}

#[derive(Serialize)]
pub struct Message {
    pub file: Safe,
    pub line: Option<usize>,
    pub column: Option<usize>,
    pub message: Safe,
    /// Why a file was not read.
    pub cause: Option<crate::support::gap::Cause>,
    #[serde(skip)]
    pub in_root: Safe,
}

/// The counts by severity leave out ignored findings, and do not obey `--min-severity`.
#[derive(Default, Serialize)]
pub struct Summary {
    pub critical: usize,
    pub high: usize,
    pub medium: usize,
    pub low: usize,
    pub info: usize,
    pub passed: bool,
    pub blocking: usize,
    /// Above info.
    pub existing: usize,
    pub ignored: usize,
    pub fail_on: String,
    /// The new findings of each severity, worst first, where there is a base.
    #[serde(skip)]
    pub new: Option<[usize; 5]>,
}

impl Report {
    pub fn write(&self, format: Format, colour: bool, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Text => text::write(self, colour, out),
            Format::Json => safe::write_json(out, self),
            Format::Sarif => sarif::write(self, out),
            Format::Markdown => write_summary(self, SUMMARY_LIMIT, out),
            Format::Github => github::write(self, out),
            Format::Cyclonedx => {
                let mut inventory = cyclonedx::Inventory::default();
                inventory.add(None, self.servers.iter().map(|server| &server.entry), &self.agent_files);
                inventory.write(out)
            }
            Format::Gitlab => gitlab::write(self, out),
        }
    }

    /// The findings that a platform should show: all but the ignored ones.
    fn open_findings(&self) -> impl Iterator<Item = &Item> {
        self.findings.iter().filter(|item| item.state != State::Ignored)
    }

    /// The new findings, each with the other places that hold the same secret.
    fn new_findings(&self) -> Vec<(&Item, Vec<&Item>)> {
        let (mut groups, mut first_of) = (Vec::<(&Item, Vec<&Item>)>::new(), std::collections::HashMap::new());
        for item in self.findings.iter().filter(|item| item.state == State::New) {
            match item
                .secret
                .map(|secret| *first_of.entry((secret, item.blocking)).or_insert(groups.len()))
                .and_then(|at| groups.get_mut(at))
            {
                Some((_, others)) => others.push(item),
                None => groups.push((item, Vec::new())),
            }
        }
        groups
    }

    /// `2 high, 1 low (1 ignored)`, or with a base `1 new high (3 existing)`.
    pub fn tally(&self) -> String {
        let Summary { critical, high, medium, low, info, existing, ignored, new, .. } = self.summary;
        let listed = |counts: &[(usize, &str)], adjective: &str| {
            let present = counts.iter().filter(|(number, _)| *number > 0);
            present.map(|(number, name)| format!("{number} {adjective}{name}")).collect::<Vec<_>>().join(", ")
        };
        let adjective = if new.is_some() { "new " } else { "" };
        let [critical, high, medium, low, info] = new.unwrap_or([critical, high, medium, low, info]);
        let info = if self.findings.iter().any(|item| item.severity == Severity::Info) { info } else { 0 };
        let severities = listed(
            &[(critical, "critical"), (high, "high"), (medium, "medium"), (low, "low"), (info, "info")],
            adjective,
        );
        let severities = if severities.is_empty() { format!("no {adjective}findings") } else { severities };
        match listed(&[(existing, "existing"), (ignored, "ignored")], "") {
            states if states.is_empty() => severities,
            states => format!("{severities} ({states})"),
        }
    }

    /// Why the run failed; `None` if it passed.
    pub fn failure(&self) -> Option<String> {
        let blocking = format!("{} at or above {}", count(self.summary.blocking, "finding"), self.summary.fail_on);
        let errors = format!("{} in reading the input", count(self.errors.len(), "error"));
        match (self.summary.blocking, self.errors.len()) {
            (0, 0) => None,
            (_, 0) => Some(blocking),
            (0, _) => Some(errors),
            _ => Some(format!("{errors}, and {blocking}")),
        }
    }

    /// What to do about a run that findings failed.
    fn what_now(&self) -> String {
        let accept = self.accept_options.as_ref().map(|options| {
            format!(" To accept what is not, run `mcplatch accept FINGERPRINT --reason TEXT{options}`.")
        });
        format!(
            "Mend what is wrong.{} `docs/check-failed.md` in mcplatch's repository has the steps.",
            accept.unwrap_or_default()
        )
    }

    /// What was read and found, and the verdict.
    fn last_line(&self) -> (String, String) {
        let [files, servers, tools] =
            [(self.files.len(), "file"), (self.servers.len(), "server"), (self.tools.len(), "tool")]
                .map(|(number, noun)| count(number, noun));
        let read = match self.files.len() + self.findings.len() + self.errors.len() {
            0 if !self.ignored_files.is_empty() => "Nothing to check.".to_owned(),
            0 if self.has_excludes => "No agent config or capture found outside the excluded paths.".to_owned(),
            0 => "No agent config or capture found, so there was nothing to check.".to_owned(),
            _ => format!("Read {files} ({servers}, {tools}): {}.", self.tally()),
        };
        let skipped = match self.ignored_files.len() {
            0 => String::new(),
            number => format!(" Skipped {} that git ignores (--no-ignore reads such files).", count(number, "config")),
        };
        (read + &skipped, self.failure().map_or_else(|| "Passed.".to_owned(), |why| format!("Failed: {why}.")))
    }
}

impl Item {
    fn short_fingerprint(&self) -> &str {
        self.fingerprint.get(..SHORT_FINGERPRINT).unwrap_or_default()
    }
}

impl ChangeItem {
    /// Whether its details are few and telling enough to stand on the page.
    fn shows_details(&self) -> bool {
        self.topic == Topic::Tool
    }
}

impl Message {
    /// `file:line:column`, as far as that is known.
    pub fn position(&self) -> String {
        match (self.line, self.column) {
            (Some(line), Some(column)) => format!("{}:{line}:{column}", self.file),
            _ => self.file.to_string(),
        }
    }
}
