//! From a scan's outcome to its report. This is where scanned text is masked, once, for every format.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::{ChangeItem, FileItem, Item, Location, Message, Report, Summary, excerpt, inventory};
use crate::check::drift::page;
use crate::check::rules::{Finding, Related, State};
use crate::check::scan::Outcome;
use crate::detect::safe::Masker;
use crate::model::FileKind;
use crate::support::problem::Problem;
use crate::support::severity::Severity;
use crate::support::syntax::Place;

/// What to put in a report. The parts that only some formats show are costly for large inputs.
#[derive(Clone, Copy)]
pub struct Detail {
    pub min_severity: Severity,
    pub excerpts: bool,
    pub fingerprints: bool,
    pub agent_files: bool,
    pub graph: bool,
}

impl Detail {
    pub fn plain(min_severity: Severity) -> Self {
        Self { min_severity, excerpts: false, fingerprints: false, agent_files: false, graph: false }
    }
}

struct Builder<'a> {
    outcome: &'a Outcome,
    masker: &'a Masker,
    detail: Detail,
    /// A number for each distinct secret.
    secrets: HashMap<&'a str, usize>,
}

impl Report {
    pub fn new(outcome: &Outcome, detail: Detail) -> Self {
        let project = &outcome.project;
        let masker = &outcome.masker;
        let secrets = outcome.findings.iter().filter_map(|finding| finding.secret.as_deref()).zip(0..).collect();
        let builder = Builder { outcome, masker, detail, secrets };
        let shown = outcome
            .findings
            .par_iter()
            .with_min_len(64)
            .filter(|finding| finding.severity >= detail.min_severity || outcome.blocks(finding));
        let messages = |fatal| {
            project
                .problems
                .iter()
                .filter(|problem| problem.fatal == fatal)
                .map(|problem| builder.message(problem))
                .collect()
        };
        // Nearly every repository has a README, which is no sign that it has anything to do with MCP.
        let flagged: HashSet<&str> = outcome.findings.iter().map(Finding::path).collect();
        let files = project
            .files
            .iter()
            .filter(|file| {
                !matches!(file.kind, FileKind::Guide | FileKind::State) || file.named || flagged.contains(file.path())
            })
            .map(|file| FileItem {
                path: masker.name(file.path()),
                kind: file.kind,
                client: file.config.as_ref().map(|config| config.client.id),
            });
        let (captures, tools) = inventory::tools(outcome, masker, detail.fingerprints);
        Self {
            schema: 1,
            version: env!("CARGO_PKG_VERSION"),
            advisories: crate::detect::advisories::DATE,
            files: files.collect(),
            servers: inventory::servers(outcome, masker),
            captures,
            tools,
            agent_files: if detail.agent_files { inventory::agent_files(outcome) } else { Vec::new() },
            changes: page::rows(outcome).iter().map(|row| builder.change(row)).collect(),
            findings: shown.map(|finding| builder.item(finding)).collect(),
            errors: messages(true),
            warnings: messages(false),
            ignored_files: std::collections::BTreeSet::from_iter(project.ignored.iter().map(|path| masker.name(path)))
                .into_iter()
                .collect(),
            policy_changes: outcome.policy_changes.iter().map(|change| masker.text(change)).collect(),
            summary: summary(outcome),
            graph: detail.graph.then(|| super::graph::summary_section(outcome, masker)).flatten(),
            accept_options: None,
            has_excludes: !outcome.scope.excludes.is_empty(),
        }
    }
}

fn summary(outcome: &Outcome) -> Summary {
    let mut summary = Summary { fail_on: outcome.fail_on.to_string(), ..Summary::default() };
    for finding in &outcome.findings {
        *match (finding.state, finding.severity) {
            (State::Ignored, _) => &mut summary.ignored,
            (_, Severity::Critical) => &mut summary.critical,
            (_, Severity::High) => &mut summary.high,
            (_, Severity::Medium) => &mut summary.medium,
            (_, Severity::Low) => &mut summary.low,
            (_, Severity::Info) => &mut summary.info,
        } += 1;
        summary.existing += usize::from(finding.state == State::Existing && finding.severity > Severity::Info);
        summary.blocking += usize::from(outcome.blocks(finding));
    }
    let new = |severity| {
        outcome.findings.iter().filter(|finding| finding.state == State::New && finding.severity == severity).count()
    };
    let severities = [Severity::Critical, Severity::High, Severity::Medium, Severity::Low, Severity::Info];
    summary.new = outcome.has_base.then(|| severities.map(new));
    summary.passed = summary.blocking == 0 && outcome.project.problems.iter().all(|problem| !problem.fatal);
    summary
}

/// A rule's page speaks in sentences; a help line starts in lower case and has no full stop.
fn as_clause(sentence: &str) -> String {
    let mut clause = sentence.trim_end_matches('.').to_owned();
    let is_capitalised = clause.chars().nth(1).is_some_and(char::is_lowercase);
    if let Some(first) = clause.get_mut(..1).filter(|_| is_capitalised) {
        first.make_ascii_lowercase();
    }
    clause
}

impl Builder<'_> {
    fn item(&self, finding: &Finding) -> Item {
        let name = |name: &Option<String>| name.as_deref().map(|name| self.masker.name(name));
        let places =
            |places: &[Related]| places.iter().map(|other| self.location(&other.place, Some(&other.label))).collect();
        let excerpt =
            self.detail.excerpts.then(|| excerpt::of(&finding.place, finding.harmless, self.masker)).flatten();
        Item {
            code: finding.rule.code,
            rule: finding.rule.name,
            severity: finding.severity,
            message: self.masker.text(&finding.message),
            // Advice names settings and tools, which must not be taken for random words.
            help: self.masker.name(&as_clause(finding.help.as_deref().unwrap_or(finding.rule.fix))),
            location: Location { excerpt, ..self.location(&finding.place, finding.label.as_deref()) },
            server: name(&finding.server),
            tool: name(&finding.tool),
            fingerprint: finding.fingerprint.clone(),
            state: finding.state,
            blocking: self.outcome.blocks(finding),
            notes: finding.notes.iter().map(|note| self.masker.text(note)).collect(),
            related: places(&finding.related),
            flow: places(&finding.flow),
            commit: finding.commit.clone(),
            page: finding.rule,
            secret: finding.secret.as_deref().and_then(|secret| self.secrets.get(secret)).copied(),
        }
    }

    fn change(&self, row: &page::Row) -> ChangeItem {
        ChangeItem {
            topic: row.topic,
            message: self.masker.text(&format!("{}{}", row.title, row.text)),
            location: row.place.as_ref().map(|place| self.location(place, None)),
            details: row.details.iter().map(|line| self.masker.text(line)).collect(),
            parts: (self.masker.text(&row.title), self.masker.text(&row.text)),
        }
    }

    fn location(&self, place: &Place, label: Option<&str>) -> Location {
        let range = place.first_line();
        let (start, end) = (place.file.position(range.start), place.file.position(range.end));
        Location {
            file: self.masker.name(&place.file.path),
            line: start.line,
            column: start.column,
            label: label.map(|label| self.masker.text(label)),
            in_root: self.masker.name(&self.outcome.scope.in_root(&place.file.path)),
            utf16_columns: (start.utf16_column, end.utf16_column),
            excerpt: None,
        }
    }

    fn message(&self, problem: &Problem) -> Message {
        Message {
            file: self.masker.name(&problem.path),
            line: problem.position.map(|position| position.line),
            column: problem.position.map(|position| position.column),
            message: self.masker.text(&problem.message),
            cause: problem.cause,
            in_root: self.masker.name(&self.outcome.scope.in_root(&problem.path)),
        }
    }
}
