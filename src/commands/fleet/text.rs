//! The fleet's report for a terminal.

use std::io::{self, Write};

use super::report::{FleetReport, Usage, repositories};
use crate::support::phrases::{count, some_of};

const FINDINGS_SHOWN: usize = 3;
const USERS_SHOWN: usize = 3;

pub fn write(report: &FleetReport, out: &mut dyn Write) -> io::Result<()> {
    let ranked: Vec<_> = report.repositories.iter().filter(|record| !record.is_quiet()).collect();
    if !ranked.is_empty() {
        writeln!(out, "rank  status  critical  high  medium  low  ignored  repository")?;
    }
    for (rank, record) in (1..).zip(&ranked) {
        let counts = record.counts.named().map(|(name, number)| format!("{number:>0$}", name.len())).join("  ");
        writeln!(out, "{rank:>4}  {:<6}  {counts}  {}", record.status.name(), record.name)?;
        for finding in record.new_findings().take(FINDINGS_SHOWN) {
            let (severity, code, message) = (finding.severity, &finding.code, &finding.message);
            let new = if record.since.is_some() { "new " } else { "" };
            let owners = if finding.owners.is_empty() { String::new() } else { format!(" ({})", finding.owners()) };
            writeln!(out, "        {new}{severity}[{code}]: {}: {message}{owners}", finding.position())?;
        }
        if let more @ 1.. = record.new_findings().skip(FINDINGS_SHOWN).count() {
            writeln!(out, "        and {}", count(more, "more finding"))?;
        }
    }
    if let quiet @ 1.. = report.repositories.len() - ranked.len() {
        writeln!(out, "{} with no findings", repositories(quiet))?;
    }
    let fixed =
        report.repositories.iter().flat_map(|record| record.fixed().iter().map(|finding| (&record.name, finding)));
    for (index, (name, finding)) in fixed.enumerate() {
        let title = if index == 0 { "\nFixed:\n" } else { "" };
        writeln!(
            out,
            "{title}        {name}: {}[{}]: {}: {}",
            finding.severity, finding.code, finding.file, finding.message
        )?;
    }
    for (title, servers) in
        [("Servers in use", &report.servers), ("Servers that came", &report.came), ("Servers that went", &report.went)]
    {
        if !servers.is_empty() {
            writeln!(out, "\n{title}:")?;
        }
        for Usage { server, version, repositories: users } in servers {
            let version = version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
            writeln!(out, "{:>6}  {server}{version}: {}", users.len(), some_of(users, USERS_SHOWN))?;
        }
    }
    writeln!(out)?;
    report.warnings().try_for_each(|(name, warning)| writeln!(out, "warning: {name}: {warning}"))?;
    report.errors().try_for_each(|(name, error)| writeln!(out, "error: {name}: {error}"))?;
    let verdict = report.failure().map_or_else(|| "Passed.".to_owned(), |why| format!("Failed: {why}."));
    writeln!(out, "{} {verdict}", report.tally())
}
