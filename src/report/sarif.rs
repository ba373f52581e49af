//! SARIF 2.1.0, shaped for GitHub code scanning.

use std::collections::HashMap;
use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Item, Location, Message, Report, manual};
use crate::check::rules::State;
use crate::check::rules::{self, Rule};
use crate::detect::safe::{self, Safe};
use crate::support::order::Order;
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
    findings.order_by_key(|(item, _)| std::cmp::Reverse((item.blocking, item.severity)));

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
        notifications.push(json!({"level": "warning", "message": message(&cut)}));
    }
    let driver = json!({
        "name": "mcplatch",
        "semanticVersion": report.version,
        "version": report.version,
        "properties": {"advisories": report.advisories},
        "rules": Value::from_iter(rules.into_iter().map(descriptor)),
    });
    // Code scanning discards an unsuccessful run whole, so one unread file among others is only a notification.
    let has_read =
        !results.is_empty() || report.files.iter().any(|file| file.kind != crate::model::FileKind::Unreadable);
    let invocation = json!({"executionSuccessful": report.errors.is_empty() || has_read, "toolExecutionNotifications": notifications});
    let mut run = json!({"tool": {"driver": driver}, "columnKind": "utf16CodeUnits", "invocations": [invocation]});
    run["results"] = results.into();
    let mut log = json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0"});
    log["runs"] = vec![run].into();
    safe::write_json(out, &log)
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

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical | Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low | Severity::Info => "note",
    }
}

/// An object without its members that are null or an empty list. SARIF has no nulls.
fn present(mut object: Value) -> Value {
    let says_something = |value: &Value| !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty());
    object.as_object_mut().into_iter().for_each(|members| members.retain(|_, value| says_something(value)));
    object
}

fn descriptor((rule, severity): (&Rule, Severity)) -> Value {
    let score = match severity {
        Severity::Critical => "9.5",
        Severity::High => "8.0",
        Severity::Medium => "5.5",
        Severity::Low => "2.0",
        Severity::Info => "0.0",
    };
    // GitHub reads the first spelling of the weakness, and GitLab the second.
    let tags = [
        "security".to_owned(),
        format!("external/cwe/cwe-{}", rule.cwe),
        format!("cwe-{}", rule.cwe),
        format!("owasp-{}", manual::owasp_id(rule)),
    ];
    json!({
        "id": format!("{}/{severity}", rule.code),
        "name": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.why},
        "help": {"text": format!("{} {}", rule.summary, rule.fix), "markdown": manual::page(rule)},
        "defaultConfiguration": {"level": level(severity)},
        "properties": {"tags": tags, "precision": "high", "security-severity": score},
    })
}

/// In SARIF, braces are placeholders and `[text](target)` is a link, even in plain text.
fn message(text: &str) -> Value {
    json!({"text": text[..text.floor_char_boundary(MAX_MESSAGE_BYTES)].replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}

fn physical(path: &Safe, region: Option<Value>) -> Value {
    // A file outside the repository has no address in it, and `..` would fail the upload.
    let uri =
        utf8_percent_encode(path.unescaped().trim_start_matches("../").trim_start_matches('/'), IN_URI).to_string();
    present(json!({"artifactLocation": {"uri": uri}, "region": region}))
}

fn location(at: &Location, text: Option<&Safe>) -> Value {
    let (start, end) = at.utf16_columns;
    let region =
        json!({"startLine": at.line, "endLine": at.line, "startColumn": start, "endColumn": end.max(start + 1)});
    present(
        json!({"physicalLocation": physical(&at.in_root, Some(region)), "message": text.map(|text| message(&text.to_string()))}),
    )
}

fn result(item: &Item, others: &[&Item], rule_index: usize) -> Value {
    let related = item.related.iter().map(|at| location(at, at.label.as_ref()));
    let related = related.chain(others.iter().map(|other| location(&other.location, Some(&other.message))));
    let mut related: Vec<Value> = related.take(MAX_OTHER_LOCATIONS).collect();
    related.iter_mut().zip(1..).for_each(|(at, id)| at["id"] = id.into());
    let steps = item.flow.iter().take(100).map(|step| json!({"location": location(step, step.label.as_ref())}));
    let flows = (!item.flow.is_empty()).then(|| json!([{"threadFlows": [{"locations": Value::from_iter(steps)}]}]));
    let more = if others.is_empty() { String::new() } else { format!(" (and {} more on this line)", others.len()) };
    let notes: String = item.notes.iter().map(|note| format!("\nNote: {note}")).collect();
    present(json!({
        "ruleId": format!("{}/{}", item.code, item.severity),
        "ruleIndex": rule_index,
        "level": level(item.severity),
        "message": message(&format!("{}{more}.\nFix: {}{notes}", item.message, item.help)),
        "locations": [location(&item.location, None)],
        "partialFingerprints": {"mcplatch/v1": item.fingerprint},
        "properties": present(json!({"server": item.server, "tool": item.tool, "commit": item.commit})),
        "baselineState": (item.state == State::Existing).then_some("unchanged"),
        "relatedLocations": related,
        "codeFlows": flows,
    }))
}

fn notification(level: &str, problem: &Message) -> Value {
    let place = physical(&problem.in_root, problem.line.map(|line| json!({"startLine": line})));
    json!({"level": level, "message": message(&problem.message.to_string()), "locations": [{"physicalLocation": place}]})
}
