//! The fleet's report as one page that needs no network, with tables to sort and filter.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use super::record::{Finding, Record};
use super::report::{FleetReport, Usage};
use crate::detect::safe::{self, Safe};
use crate::support::order::Order;
use crate::support::severity::Severity;

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

pub fn write(report: &FleetReport, out: &mut dyn Write) -> io::Result<()> {
    let script = SCRIPT.replace('\r', "");
    // Only this very script may run, whatever a repository's text holds.
    let policy = format!(
        "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{}'; base-uri 'none'; form-action 'none'",
        BASE64_STANDARD.encode(Sha256::digest(&script))
    );
    let (class, verdict) =
        report.failure().map_or_else(|| ("passed", "Passed".to_owned()), |why| ("failed", format!("Failed: {why}")));
    write!(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{policy}\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>mcplatch fleet</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n\
         <header><h1>mcplatch fleet <span class=\"badge {class}\">{verdict}</span></h1><p>{}</p></header>\n\
         <nav><span id=\"tabs\"></span><input id=\"filter\" type=\"search\" aria-label=\"Filter\" \
         placeholder=\"Filter by repository, owner, server, rule or state\"></nav>\n<main>\n",
        report.tally()
    )?;
    let mut findings: Vec<_> =
        report.repositories.iter().flat_map(|record| record.findings.iter().map(move |one| (record, one))).collect();
    findings.order_by_key(|(_, one)| (one.state, std::cmp::Reverse(one.severity)));
    let fixed =
        report.repositories.iter().flat_map(|record| record.fixed().iter().map(|one| finding(record, "fixed", one)));
    let findings = findings.into_iter().map(|(record, one)| finding(record, one.state.name(), one)).chain(fixed);
    table(out, "Findings", &["state", "severity", "repository", "owners", "rule", "where", "finding"], findings)?;
    let columns =
        ["repository", "status", "new", "critical", "high", "medium", "low", "ignored", "errors and warnings"];
    table(out, "Repositories", &columns, report.repositories.iter().map(repository))?;
    let lists = [("came", &report.came), ("went", &report.went), ("in use", &report.servers)];
    let servers = lists.into_iter().flat_map(|(state, list)| list.iter().map(move |usage| server(state, usage)));
    table(out, "Servers", &["state", "server", "version", "repositories", "where"], servers)?;
    let (version, advisories) = (report.run.version.html(), report.run.advisories.html());
    write!(
        out,
        "</main>\n<footer>mcplatch {version}, advisories as of {advisories}.</footer>\n<script>{script}</script>\n</body>\n</html>\n"
    )
}

fn table(out: &mut dyn Write, title: &str, columns: &[&str], mut rows: impl Iterator<Item = String>) -> io::Result<()> {
    let heads: String = columns.iter().map(|column| format!("<th><button>{column}</button></th>")).collect();
    writeln!(
        out,
        "<table class=\"{}\"><caption>{title}</caption><thead><tr>{heads}</tr></thead><tbody>",
        title.to_lowercase()
    )?;
    rows.try_for_each(|row| writeln!(out, "<tr>{row}</tr>"))?;
    writeln!(out, "</tbody></table>")
}

fn cell(html: impl std::fmt::Display) -> String {
    format!("<td>{html}</td>")
}

fn badge(word: &str, rank: usize) -> String {
    format!("<td data-rank=\"{rank}\"><span class=\"badge {word}\">{word}</span></td>")
}

fn number(number: usize) -> String {
    format!("<td data-rank=\"{number}\">{number}</td>")
}

fn finding(record: &Record, state: &str, finding: &Finding) -> String {
    let rank = [Severity::Low, Severity::Medium, Severity::High, Severity::Critical]
        .iter()
        .filter(|level| **level <= finding.severity)
        .count();
    let cells = [
        badge(state, usize::from(state == "new")),
        badge(finding.severity.name(), rank),
        cell(record.name.html()),
        cell(safe::line(&finding.owners()).html()),
        cell(format!("{} {}", finding.code.html(), finding.rule.html())),
        cell(finding.position().html()),
        cell(format!("{} <small>{}</small>", finding.message.prose_html(), finding.help.prose_html())),
    ];
    cells.concat()
}

fn repository(record: &Record) -> String {
    let problems: String = record
        .errors
        .iter()
        .chain(&record.warnings)
        .map(|problem| format!("<small>{} </small>", problem.prose_html()))
        .collect();
    let counts = record.counts.named().map(|(_, count)| number(count)).concat();
    [
        cell(record.name.html()),
        badge(record.status.name(), record.status as usize),
        number(record.new_findings().count()),
        counts,
        cell(problems),
    ]
    .concat()
}

fn server(state: &str, Usage { server, version, repositories }: &Usage) -> String {
    let names = repositories.iter().map(Safe::html).collect::<Vec<_>>().join(", ");
    let version = version.as_ref().map(Safe::html).unwrap_or_default();
    [
        cell(state),
        cell(server.html()),
        cell(version),
        number(repositories.len()),
        cell(format!("<div class=\"list\">{names}</div>")),
    ]
    .concat()
}
