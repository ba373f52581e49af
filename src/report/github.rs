//! Workflow commands and step outputs for GitHub Actions.

use std::io::{self, Write};

use super::{Message, Report};
use crate::check::rules::State;
use crate::support::severity::Severity;

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &impl ToString) -> String {
    data(&text.to_string()).replace(':', "%3A").replace(',', "%2C")
}

/// A step shows only ten annotations of each level, so the worst come first and existing findings get none.
pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    report.errors.iter().try_for_each(|error| problem("error", error, out))?;
    for item in report.findings.iter().filter(|item| item.state == State::New) {
        let level = match item.severity {
            _ if item.blocking => "error",
            Severity::Low | Severity::Info => "notice",
            _ => "warning",
        };
        let (at, (start, end)) = (&item.location, item.location.utf16_columns);
        let title = property(&format!("{} {} ({})", item.code, item.rule, item.severity));
        // The log shows only the message, so it names the place as well.
        let accept = if item.blocking { format!("\nFingerprint: {}", item.short_fingerprint()) } else { String::new() };
        let message = data(&format!("{}:{}: {}\nFix: {}{accept}", at.in_root, at.line, item.message, item.help));
        writeln!(
            out,
            "::{level} file={},line={},col={start},endColumn={end},title={title}::{message}",
            property(&at.in_root),
            at.line
        )?;
    }
    for change in &report.changes {
        let at = change.location.as_ref().map(|at| format!("file={},line={},", property(&at.in_root), at.line));
        let details: String =
            change.details.iter().filter(|_| change.shows_details()).map(|line| format!("\n- {line}")).collect();
        let message = data(&format!("{}{details}", change.message));
        writeln!(out, "::notice {}title={}::{message}", at.unwrap_or_default(), super::CHANGES_TITLE)?;
    }
    for change in &report.policy_changes {
        writeln!(out, "::warning title=mcplatch policy::{}", data(&format!("This change {change}")))?;
    }
    report.warnings.iter().try_for_each(|warning| problem("warning", warning, out))?;
    if report.summary.blocking > 0 {
        writeln!(out, "{}", report.what_now())?;
    }
    let (read, verdict) = report.last_line();
    writeln!(out, "{read} {verdict}")
}

fn problem(level: &str, problem: &Message, out: &mut dyn Write) -> io::Result<()> {
    let message = data(&format!("{}: {}", problem.position(), problem.message));
    writeln!(
        out,
        "::{level} file={},line={},title=mcplatch::{message}",
        property(&problem.in_root),
        problem.line.unwrap_or(1)
    )
}

/// `name=number` lines. Nothing scanned is among them, since a line break would add an output.
pub fn write_outputs(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let (findings, tools) = (report.open_findings().count(), report.tools.len());
    writeln!(
        out,
        "findings={findings}\ncritical={}\nhigh={}\ntools={tools}",
        report.summary.critical, report.summary.high
    )
}
