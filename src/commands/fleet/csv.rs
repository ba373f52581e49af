//! The fleet's findings for a spreadsheet.

use std::io::{self, Write};

use super::record::{Finding, Record};
use super::report::FleetReport;
use crate::detect::safe::Safe;

const COLUMNS: [&str; 13] = [
    "repository",
    "state",
    "severity",
    "code",
    "rule",
    "file",
    "line",
    "server",
    "tool",
    "owners",
    "message",
    "help",
    "fingerprint",
];

/// A row a finding, and one for each error, so that a repository that was not read does not look clean.
pub fn write(report: &FleetReport, out: &mut dyn Write) -> io::Result<()> {
    let mut table = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(out);
    table.write_record(COLUMNS)?;
    for record in &report.repositories {
        let findings = record.findings.iter().map(|finding| row(record, finding.state.name(), finding));
        let errors = record.errors.iter().map(|error| {
            COLUMNS.map(|column| match column {
                "repository" => record.name.to_string(),
                "state" => "error".to_owned(),
                "message" => error.to_string(),
                _ => String::new(),
            })
        });
        let mut rows = errors.chain(findings).chain(record.fixed().iter().map(|finding| row(record, "fixed", finding)));
        rows.try_for_each(|cells| table.write_record(cells.map(as_text)))?;
    }
    table.flush()
}

fn row(record: &Record, state: &str, finding: &Finding) -> [String; 13] {
    let Finding { severity, code, rule, file, line, message, help, fingerprint, .. } = finding;
    let [server, tool] =
        [&finding.server, &finding.tool].map(|name| name.as_ref().map(Safe::to_string).unwrap_or_default());
    let cells: [&dyn ToString; 13] = [
        &record.name,
        &state,
        severity,
        code,
        rule,
        file,
        line,
        &server,
        &tool,
        &finding.owners(),
        message,
        help,
        fingerprint,
    ];
    cells.map(ToString::to_string)
}

/// A spreadsheet takes a cell that starts with one of these for a formula.
fn as_text(cell: String) -> String {
    if cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
        format!("'{cell}")
    } else {
        cell
    }
}
