//! The fleet's report as a job summary.

use std::io::{self, Write};

use super::record::{Finding, Record};
use super::report::{FleetReport, Usage};
use crate::detect::safe::Safe;
use crate::support::phrases::{count, some_of};

/// Kept free for the last lines.
const RESERVE: usize = 512;
const USERS_SHOWN: usize = 10;
const RANKING: &str = "Repositories, worst first\n\n\
    | rank | repository | status | critical | high | medium | low | ignored |\n|--:|---|---|--:|--:|--:|--:|--:|";
const SERVERS: &str = "\n\n| server | version | repositories | where |\n|---|---|--:|---|";
const FINDINGS: &str = "\n\n\
    | repository | owners | severity | rule | where | finding | what to do |\n|---|---|---|---|---|---|---|";

/// Writes at most `limit` bytes. Each section has an equal share of what the ones before it left.
pub fn write(report: &FleetReport, limit: usize, out: &mut dyn Write) -> io::Result<()> {
    let verdict = report.failure().map_or_else(|| "✅ passed".to_owned(), |why| format!("❌ failed: {why}"));
    let mut page = format!("## mcplatch fleet {verdict}\n\n{}\n", report.tally());
    let item = |(name, text): (&Safe, &Safe)| format!("- {}: {}", name.code(), text.markdown_line());
    let failing = findings(report, |record| record.findings.iter().filter(|finding| finding.blocking).collect());
    let other_new = findings(report, |record| {
        record.new_findings().filter(|finding| record.since.is_some() && !finding.blocking).collect()
    });
    let mut sections: Vec<(String, Vec<String>)> = vec![
        ("Could not be read\n".to_owned(), report.errors().map(item).collect()),
        (format!("Findings that fail the run{FINDINGS}"), failing),
        (format!("Other new findings{FINDINGS}"), other_new),
        (format!("Servers and versions that came{SERVERS}"), servers(&report.came)),
        (format!("Servers and versions that went{SERVERS}"), servers(&report.went)),
        (format!("Fixed{FINDINGS}"), findings(report, |record| record.fixed().iter().collect())),
        (RANKING.to_owned(), ranking(report)),
        (format!("Servers in use{SERVERS}"), servers(&report.servers)),
        ("Warnings\n".to_owned(), report.warnings().map(item).collect()),
    ];
    sections.retain(|(_, rows)| !rows.is_empty());
    let mut cut = 0;
    for (index, (opening, rows)) in sections.iter().enumerate() {
        let share = limit.saturating_sub(RESERVE + page.len()) / (sections.len() - index);
        let (mut section, mut shown) = (format!("\n### {opening}\n"), 0);
        while let Some(row) = rows.get(shown).filter(|row| section.len() + row.len() < share) {
            section.extend([row, "\n"]);
            shown += 1;
        }
        page.extend((shown > 0).then_some(section));
        cut += rows.len() - shown;
    }
    if cut > 0 {
        page += &format!("\n**{} left out to fit a job summary.** The JSON report has them all.\n", count(cut, "row"));
    }
    let (version, advisories) = (report.run.version.markdown(), report.run.advisories.markdown());
    page += &format!("\n<sub>mcplatch {version}, advisories as of {advisories}.</sub>\n");
    out.write_all(if page.len() <= limit { page.as_bytes() } else { b"" })
}

fn ranking(report: &FleetReport) -> Vec<String> {
    let ranked = report.repositories.iter().filter(|record| !record.is_quiet());
    let rows = ranked.zip(1..).map(|(record, rank)| {
        let counts = record.counts.named().map(|(_, number)| number.to_string()).join(" | ");
        format!("| {rank} | {} | {} | {counts} |", record.name.code(), record.status.name())
    });
    rows.collect()
}

fn servers(servers: &[Usage]) -> Vec<String> {
    let rows = servers.iter().map(|usage| {
        let version = usage.version.as_ref().map(Safe::code).unwrap_or_default();
        let users = some_of(usage.repositories.iter().map(Safe::code), USERS_SHOWN);
        format!("| {} | {version} | {} | {users} |", usage.server.code(), usage.repositories.len())
    });
    rows.collect()
}

fn findings(report: &FleetReport, chosen: fn(&Record) -> Vec<&Finding>) -> Vec<String> {
    let rows = report.repositories.iter().flat_map(|record| {
        chosen(record).into_iter().map(|finding| {
            let cells = [
                record.name.code(),
                some_of(finding.owners.iter().map(Safe::code), USERS_SHOWN),
                finding.severity.to_string(),
                format!("{} {}", finding.code.markdown(), finding.rule.markdown()),
                finding.position().code(),
                finding.message.markdown(),
                finding.help.markdown(),
            ];
            format!("| {} |", cells.join(" | "))
        })
    });
    rows.collect()
}

#[cfg(test)]
mod tests {
    use super::super::list::{self, Shard};
    use super::super::record::Record;
    use super::super::report::Run;
    use super::*;

    #[test]
    fn a_long_report_keeps_to_the_limit_and_keeps_each_section() {
        let entries = list::parse(&(0..500).map(|number| format!("repos/{number}\n")).collect::<String>());
        let records = entries.iter().map(|entry| Record::unscanned(entry, &anyhow::anyhow!("gone"))).collect();
        let run = Run { version: Safe::default(), advisories: Safe::default(), list: "".into(), options: "".into() };
        let mut page = Vec::new();
        write(&FleetReport::new(run, Shard::WHOLE, records), 4000, &mut page).unwrap();
        let page = String::from_utf8(page).unwrap();
        assert!(page.len() <= 4000 && page.contains("| 1 | `repos/0` | error |") && page.contains("rows left out"));
    }
}
