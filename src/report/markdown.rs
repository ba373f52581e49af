//! The job summary: the verdict, what to do first, the other findings, and the inventory folded below.

use std::io::{self, Write};

use super::{CHANGES_TITLE, ChangeItem, Item, Message, Report};
use crate::check::drift::page::Topic;
use crate::check::rules::State;
use crate::detect::safe;
use crate::support::phrases::{count, some_of};

/// GitHub drops a whole summary that is larger than this.
pub const SUMMARY_LIMIT: usize = 1 << 20;
/// Kept free for closing tags and the note that says what was cut.
const RESERVE: usize = 1024;
const FIRST_STEPS: usize = 5;
const CHANGES_SHOWN: usize = 25;
const DETAILS_SHOWN: usize = 6;
const FINDINGS: &str = "| severity | rule | where | finding | what to do |\n|---|---|---|---|---|";

/// Writes at most `limit` bytes. What matters least comes last, and is cut first.
pub fn write_summary(report: &Report, limit: usize, out: &mut dyn Write) -> io::Result<()> {
    let mut page = Page { text: String::new(), room: limit.saturating_sub(RESERVE), cut: 0 };
    let verdict =
        report.failure().map_or_else(|| "✅ mcplatch passed".to_owned(), |why| format!("❌ mcplatch failed: {why}"));
    page.line(&format!("## {verdict}\n\n{}\n", report.last_line().0));
    page.block("### Could not be read\n", report.errors.iter().map(problem), "");
    let (mut first, mut new) = (Vec::new(), Vec::new());
    for group in report.new_findings() {
        if group.0.blocking && first.len() < FIRST_STEPS { first.push(group) } else { new.push(group) }
    }
    let steps = first.iter().zip(1..).map(|((item, others), number)| step(item, others, number));
    page.block("### Do this first\n", steps, &format!("\n{}\n", report.what_now()));
    let changes = report.policy_changes.iter().map(|change| format!("- This change {}", change.markdown_line()));
    page.block("### Changes to the policy\n", changes, "");
    self::changes(report, &mut page);
    let is_said = |(item, _): &mut (&Item, _)| {
        !report.changes.is_empty()
            && !item.blocking
            && item.code.starts_with('D')
            && !["D07", "D10"].contains(&item.code)
    };
    let said: Vec<String> = new.extract_if(.., is_said).map(|(item, _)| row(item, &[])).collect();
    let title = if first.is_empty() { "Findings" } else { "More findings" };
    page.block(&format!("### {title}\n\n{FINDINGS}"), new.iter().map(|(item, others)| row(item, others)), "");
    page.folded("The changes as findings", FINDINGS, said);
    if let Some(graph) = &report.graph {
        page.line(graph);
    }
    page.block("### Warnings\n", report.warnings.iter().map(problem), "");
    let ignored = report.findings.iter().filter(|item| item.state == State::Ignored);
    page.folded("Ignored by the policy", FINDINGS, ignored.map(|item| row(item, &[])).collect());
    inventory(report, &mut page);

    if page.cut > 0 {
        page.text += &format!(
            "**{} left out to fit the size limit of a job summary.** The JSON report has them all.\n\n",
            count(page.cut, "row")
        );
    }
    page.text += &format!(
        "<sub>mcplatch {}, advisories as of {}. Clean means that no rule fired; it does not mean safe.</sub>\n",
        report.version, report.advisories
    );
    out.write_all(if page.text.len() <= limit { page.text.as_bytes() } else { b"" })
}

fn changes(report: &Report, page: &mut Page) {
    let (shown, more) = report.changes.split_at(report.changes.len().min(CHANGES_SHOWN));
    let open = |change: &ChangeItem| if change.shows_details() { DETAILS_SHOWN } else { 0 };
    page.block(&format!("### {CHANGES_TITLE}\n"), shown.iter().map(|item| change(item, 0..open(item))), "");
    page.folded("More changes", "", more.iter().map(|item| change(item, 0..usize::MAX)).collect());
    let detailed = shown.iter().filter(|item| item.details.len() > open(item));
    page.folded("The changes in detail", "", detailed.map(|item| change(item, open(item)..usize::MAX)).collect());
}

/// Its line, with some of its details below it.
fn change(change: &ChangeItem, details: std::ops::Range<usize>) -> String {
    let (title, text) = (change.parts.0.markdown_line(), change.parts.1.markdown_line());
    let bold = if change.topic < Topic::Instructions { "**" } else { "" };
    let details = change.details.iter().take(details.end).skip(details.start);
    // A detail starts with scanned text, which a leading word keeps from being a heading or a list.
    let details: String = details.map(|line| format!("\n  - diff: {}", line.markdown_line())).collect();
    format!("- {bold}{title}{bold}{text}{details}")
}

fn problem(problem: &Message) -> String {
    format!("- {}: {}", safe::line(&problem.position()).code(), problem.message.markdown_line())
}

fn position(item: &Item) -> String {
    safe::line(&format!("{}:{}", item.location.file, item.location.line)).code()
}

/// `others` hold the same secret.
fn notes(item: &Item, others: &[&Item], separator: &str) -> String {
    let places =
        some_of(others.iter().map(|other| format!("{} (`{}`)", position(other), other.short_fingerprint())), 20);
    let also = (!others.is_empty()).then(|| format!("the same secret is also in {places}"));
    also.into_iter()
        .chain(item.notes.iter().map(|note| note.markdown()))
        .map(|note| format!("{separator}{note}"))
        .collect()
}

fn step(item: &Item, others: &[&Item], number: usize) -> String {
    let Item { severity, code, rule, .. } = item;
    let (message, help, notes) =
        (item.message.markdown_line(), item.help.markdown_line(), notes(item, others, "\n   - Note: "));
    format!(
        "{number}. **{severity}** at {} ({code} {rule}, fingerprint `{}`): {message}\n   - Fix: {help}{notes}",
        position(item),
        item.short_fingerprint()
    )
}

fn row(item: &Item, others: &[&Item]) -> String {
    let severity = if item.blocking {
        format!("**{}** `{}`", item.severity, item.short_fingerprint())
    } else {
        item.severity.to_string()
    };
    format!(
        "| {severity} | {} {} | {} | {}{} | {} |",
        item.code,
        item.rule,
        position(item),
        item.message.markdown(),
        notes(item, others, "<br>"),
        item.help.markdown()
    )
}

fn inventory(report: &Report, page: &mut Page) {
    let servers = report.servers.iter().map(|server| {
        let state =
            server.checked.as_ref().map_or_else(|| "see findings".to_owned(), |checked| format!("clean: {checked}"));
        format!(
            "| {} | {} | {} | {state} |",
            server.entry.name.code(),
            server.entry.file.code(),
            server.entry.target.code()
        )
    });
    page.folded("Servers", "| server | file | runs or reaches | state |\n|---|---|---|---|", servers.collect());
    let tools = report.tools.iter().map(|tool| {
        let state = if tool.clean { "clean" } else { "see findings" };
        format!(
            "| {} | {} | {} | {} | {state} |",
            tool.server.code(),
            tool.name.code(),
            tool.class,
            tool.legs.join(", ")
        )
    });
    page.folded("Tools", "| server | tool | class | legs | state |\n|---|---|---|---|---|", tools.collect());
    let paths = report
        .files
        .iter()
        .map(|file| (file.path.code(), file.client.map(|client| format!(" ({client})")).unwrap_or_default()));
    page.folded("Files read", "", paths.map(|(path, client)| format!("- {path}{client}")).collect());
}

struct Page {
    text: String,
    room: usize,
    /// How many rows did not fit.
    cut: usize,
}

impl Page {
    fn line(&mut self, line: &str) -> bool {
        let fits = self.cut == 0 && self.text.len() + line.len() < self.room;
        if fits {
            self.text.extend([line, "\n"]);
        } else {
            self.cut += 1;
        }
        fits
    }

    /// Nothing if there are no rows.
    fn block(&mut self, opening: &str, rows: impl Iterator<Item = String>, closing: &str) {
        let mut opened = false;
        for row in rows {
            opened |= self.line(&if opened { row } else { format!("{opening}\n{row}") });
        }
        if opened {
            self.text.extend([closing, "\n"]);
        }
    }

    fn folded(&mut self, title: &str, header: &str, rows: Vec<String>) {
        self.block(
            &format!("<details><summary>{title} ({})</summary>\n\n{header}", rows.len()),
            rows.into_iter(),
            "\n</details>\n",
        );
    }
}
