//! SARIF 2.1.0, shaped for GitHub code scanning.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use serde_sarif::sarif::{
    self, ArtifactLocation, CodeFlow, Invocation, MultiformatMessageString, Notification, PhysicalLocation,
    PropertyBag, Region, ReportingConfiguration, ReportingDescriptor, ResultLevel, Run, Sarif, ThreadFlow,
    ThreadFlowLocation, Tool, ToolComponent,
};

use super::{Item, Location, Message, Report, manual};
use crate::check::rules::State;
use crate::check::rules::{self, Rule};
use crate::detect::safe::{self, Safe};
use crate::support::severity::Severity;

/// GitHub keeps no more results than this, and GitLab takes no more.
const MAX_RESULTS: usize = 5000;
/// GitLab skips a result with a longer message.
const MAX_MESSAGE_BYTES: usize = 2000;
/// Leaves room for the rules within both platforms' 10 MB.
const MAX_RESULTS_BYTES: usize = 8 << 20;
const MAX_OTHER_LOCATIONS: usize = 10;
const IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut findings = merged(report);
    findings.sort_by_key(|(item, _)| std::cmp::Reverse((item.blocking, item.severity)));

    // Code scanning takes the severity from the rule, so each severity of a rule is a rule of its own.
    let mut rules: Vec<(&Rule, Severity)> = rules::all()
        .into_iter()
        .flat_map(|rule| rule.levels.iter().map(move |(severity, _)| (rule, *severity)))
        .collect();
    rules.dedup_by_key(|(rule, severity)| (rule.code, *severity));
    let (mut results, mut bytes) = (Vec::new(), 0);
    for (item, others) in findings.iter().take(MAX_RESULTS) {
        let index = rules
            .iter()
            .position(|(rule, severity)| rule.code == item.code && *severity == item.severity)
            .unwrap_or_else(|| {
                rules.push((item.page, item.severity));
                rules.len() - 1
            });
        let result = result(item, others, index);
        // In the log, each of its lines has eight more spaces and a line break.
        bytes += safe::json_pretty(&result).lines().map(|line| line.len() + 9).sum::<usize>();
        if bytes > MAX_RESULTS_BYTES {
            break;
        }
        results.push(result);
    }

    let errors = report.errors.iter().map(|error| notification("error", error));
    let mut notifications: Vec<_> =
        errors.chain(report.warnings.iter().map(|warning| notification("warning", warning))).take(100).collect();
    if results.len() < findings.len() {
        let cut = format!(
            "Only the worst {} of {} results are included, to stay within upload limits.",
            results.len(),
            findings.len()
        );
        crate::report::output::log(&format!("warning: SARIF: {cut}"));
        notifications.push(Notification::builder().level("warning").message(message(&cut)).build());
    }
    let driver = ToolComponent::builder()
        .name("mcplatch")
        .semantic_version(report.version)
        .version(report.version)
        .information_uri(env!("CARGO_PKG_REPOSITORY"))
        .properties(properties(Vec::new(), [("advisories", report.advisories.into())]))
        .rules(rules.into_iter().map(descriptor).collect::<Vec<_>>());
    // Code scanning discards an unsuccessful run whole, so one unread file among others is only a notification.
    let has_read =
        !results.is_empty() || report.files.iter().any(|file| file.kind != crate::model::FileKind::Unreadable);
    let invocation = Invocation::builder()
        .execution_successful(report.errors.is_empty() || has_read)
        .tool_execution_notifications(notifications);
    let run = Run::builder()
        .tool(Tool::builder().driver(driver.build()).build())
        .column_kind("utf16CodeUnits")
        .invocations(vec![invocation.build()])
        .results(results);
    let log = Sarif::builder()
        .schema("https://json.schemastore.org/sarif-2.1.0.json")
        .version("2.1.0")
        .runs(vec![run.build()]);
    safe::write_json(out, &log.build())
}

/// Platforms fold results of one rule on one line into one alert, so the later ones ride along with the first.
fn merged(report: &Report) -> Vec<(&Item, Vec<&Item>)> {
    let mut findings: Vec<(&Item, Vec<&Item>)> = Vec::new();
    let mut seen = HashMap::new();
    for item in report.open_findings() {
        let line = (item.code, item.severity, &item.location.in_root, item.location.line, &item.commit);
        match *seen.entry(line).or_insert(findings.len()) {
            index if index < findings.len() => findings[index].1.push(item),
            _ => findings.push((item, Vec::new())),
        }
    }
    findings
}

fn level(severity: Severity) -> ResultLevel {
    match severity {
        Severity::Critical | Severity::High => ResultLevel::Error,
        Severity::Medium => ResultLevel::Warning,
        Severity::Low | Severity::Info => ResultLevel::Note,
    }
}

fn properties<const N: usize>(tags: Vec<String>, others: [(&str, Value); N]) -> PropertyBag {
    let others = others.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.to_owned(), value));
    PropertyBag { tags: Some(tags).filter(|tags| !tags.is_empty()), additional_properties: others.collect() }
}

fn descriptor((rule, severity): (&Rule, Severity)) -> ReportingDescriptor {
    let score = match severity {
        Severity::Critical => "9.5",
        Severity::High => "8.0",
        Severity::Medium => "5.5",
        Severity::Low => "2.0",
        Severity::Info => "0.0",
    };
    let text = |text: &str| MultiformatMessageString::builder().text(text).build();
    // GitHub reads the first spelling of the weakness, and GitLab the second.
    let tags = [
        "security".to_owned(),
        format!("external/cwe/cwe-{}", rule.cwe),
        format!("cwe-{}", rule.cwe),
        format!("owasp-{}", manual::owasp_id(rule)),
    ];
    ReportingDescriptor::builder()
        .id(format!("{}/{severity}", rule.code))
        .name(rule.name)
        .short_description(text(rule.summary))
        .full_description(text(rule.why))
        .help(
            MultiformatMessageString::builder()
                .text(format!("{} {}", rule.summary, rule.fix))
                .markdown(manual::page(rule))
                .build(),
        )
        .default_configuration(ReportingConfiguration::builder().level(level(severity).to_string()).build())
        .properties(properties(tags.into(), [("security-severity", score.into()), ("precision", "high".into())]))
        .build()
}

/// In SARIF, braces are placeholders and `[text](target)` is a link, even in plain text.
fn message(text: &str) -> sarif::Message {
    let text =
        text[..text.floor_char_boundary(MAX_MESSAGE_BYTES)].replace('{', "{{").replace('}', "}}").replace("](", "] (");
    sarif::Message::builder().text(text).build()
}

fn physical(path: &Safe, region: Option<Region>) -> PhysicalLocation {
    // A file outside the repository has no address in it, and `..` would fail the upload.
    let uri =
        utf8_percent_encode(path.unescaped().trim_start_matches("../").trim_start_matches('/'), IN_URI).to_string();
    PhysicalLocation {
        region,
        ..PhysicalLocation::builder().artifact_location(ArtifactLocation::builder().uri(uri).build()).build()
    }
}

fn location(at: &Location, text: Option<&Safe>) -> sarif::Location {
    let (line, (start, end)) = (at.line as i64, at.utf16_columns);
    let region = Region::builder()
        .start_line(line)
        .end_line(line)
        .start_column(start as i64)
        .end_column(end.max(start + 1) as i64);
    let location = sarif::Location::builder().physical_location(physical(&at.in_root, Some(region.build()))).build();
    sarif::Location { message: text.map(|text| message(&text.to_string())), ..location }
}

fn result(item: &Item, others: &[&Item], rule_index: usize) -> sarif::Result {
    let related = item.related.iter().map(|at| location(at, at.label.as_ref()));
    let related = related.chain(others.iter().map(|other| location(&other.location, Some(&other.message))));
    let related: Vec<_> =
        related.zip(1..).take(MAX_OTHER_LOCATIONS).map(|(at, id)| sarif::Location { id: Some(id), ..at }).collect();
    let steps = item
        .flow
        .iter()
        .take(100)
        .map(|step| ThreadFlowLocation::builder().location(location(step, step.label.as_ref())).build());
    let flow = ThreadFlow::builder().locations(steps.collect::<Vec<_>>()).build();
    let more = if others.is_empty() { String::new() } else { format!(" (and {} more on this line)", others.len()) };
    let notes: String = item.notes.iter().map(|note| format!("\nNote: {note}")).collect();
    let result = sarif::Result::builder()
        .rule_id(format!("{}/{}", item.code, item.severity))
        .rule_index(rule_index as i64)
        .level(level(item.severity))
        .message(message(&format!("{}{more}.\nFix: {}{notes}", item.message, item.help)))
        .locations(vec![location(&item.location, None)])
        .partial_fingerprints(BTreeMap::from([("mcplatch/v1".to_owned(), item.fingerprint.clone())]))
        .properties(properties(
            Vec::new(),
            [("server", json!(item.server)), ("tool", json!(item.tool)), ("commit", json!(item.commit))],
        ))
        .build();
    sarif::Result {
        baseline_state: (item.state == State::Existing).then(|| "unchanged".into()),
        related_locations: Some(related).filter(|related| !related.is_empty()),
        code_flows: (!item.flow.is_empty()).then(|| vec![CodeFlow::builder().thread_flows(vec![flow]).build()]),
        ..result
    }
}

fn notification(level: &str, problem: &Message) -> Notification {
    let region = problem.line.map(|line| Region::builder().start_line(line as i64).build());
    let location = sarif::Location::builder().physical_location(physical(&problem.in_root, region)).build();
    Notification::builder()
        .level(level)
        .message(message(&problem.message.to_string()))
        .locations(vec![location])
        .build()
}
