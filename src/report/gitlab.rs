//! GitLab's code quality report, which every tier shows in merge requests.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::Report;
use crate::detect::safe::{self, Safe};
use crate::support::severity::Severity;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let errors = report.errors.iter().map(|error| {
        let fingerprint = crate::support::fingerprint::hex(format!("{}\0{}", error.in_root, error.message).as_bytes());
        issue(
            "unreadable-input",
            &error.message.to_string(),
            &fingerprint,
            "blocker",
            &error.in_root,
            error.line.unwrap_or(1),
        )
    });
    let findings = report.open_findings().map(|item| {
        let severity = match item.severity {
            Severity::Critical => "blocker",
            Severity::High => "critical",
            Severity::Medium => "major",
            Severity::Low => "minor",
            Severity::Info => "info",
        };
        let (check, description) =
            (format!("{} {}", item.code, item.rule), format!("{}. Fix: {}", item.message, item.help));
        issue(&check, &description, &item.fingerprint, severity, &item.location.in_root, item.location.line)
    });
    safe::write_json(out, &errors.chain(findings).collect::<Vec<_>>())
}

fn issue(check: &str, description: &str, fingerprint: &str, severity: &str, path: &Safe, line: usize) -> Value {
    json!({
        "check_name": check,
        "description": description,
        "fingerprint": fingerprint,
        "severity": severity,
        "location": {"path": path, "lines": {"begin": line}},
    })
}
