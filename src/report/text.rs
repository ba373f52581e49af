//! The terminal report.

use std::io::{self, Write};

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use rayon::prelude::*;

use super::{Item, Location, Report};
use crate::support::phrases::count;
use crate::support::severity::Severity;

const MOST_PLACES: usize = 20;

pub fn write(report: &Report, colour: bool, out: &mut dyn Write) -> io::Result<()> {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() }.term_width(400);
    let paint = |hue: AnsiColor, text: &str| {
        let style = if colour { hue.on_default().bold() } else { Style::new() };
        format!("{style}{text}{style:#}")
    };
    let new = report.new_findings();
    for batch in new.chunks(1024) {
        let rendered: Vec<String> = batch
            .par_iter()
            .with_min_len(32)
            .map(|(item, others)| without_second_origin(&renderer.render(&[group(item, others)])))
            .collect();
        rendered.iter().try_for_each(|finding| writeln!(out, "{finding}\n"))?;
    }
    if !report.changes.is_empty() {
        writeln!(out, "{}:", paint(AnsiColor::Cyan, super::CHANGES_TITLE))?;
        for change in &report.changes {
            writeln!(out, "  - {}", change.message)?;
            let mut details = change.details.iter().filter(|_| change.shows_details());
            details.try_for_each(|line| writeln!(out, "      {line}"))?;
        }
        writeln!(out)?;
    }
    for change in &report.policy_changes {
        writeln!(out, "{}: this change {change}", paint(AnsiColor::Yellow, "policy"))?;
    }
    for warning in &report.warnings {
        writeln!(out, "{}: {}: {}", paint(AnsiColor::Yellow, "warning"), warning.position(), warning.message)?;
    }
    for error in &report.errors {
        writeln!(out, "{}: {}: {}", paint(AnsiColor::Red, "error"), error.position(), error.message)?;
    }
    if report.summary.blocking > 0 {
        writeln!(out, "{}", report.what_now())?;
    }
    let (read, verdict) = report.last_line();
    writeln!(out, "{read} {}", paint(if report.summary.passed { AnsiColor::Green } else { AnsiColor::Red }, &verdict))
}

/// The renderer gives an excerpt its own empty `:::` line, after a gutter line.
fn without_second_origin(rendered: &str) -> String {
    let mut lines: Vec<&str> = rendered.lines().collect();
    if lines.get(3).is_some_and(|line| anstream::adapter::strip_str(line).to_string().trim() == ":::") {
        lines.remove(3);
    }
    lines.join("\n")
}

/// `others` hold the same secret.
fn group<'a>(item: &'a Item, others: &[&Item]) -> Group<'a> {
    let level = match item.severity {
        Severity::Critical | Severity::High => Level::ERROR,
        Severity::Medium | Severity::Low => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let title = level
        .with_name(item.severity.name())
        .primary_title(item.message.to_string())
        .id(format!("{} {}", item.code, item.rule));
    let at = &item.location;
    // Masking moves the columns of an excerpt, so the position is spelled out and not left to the renderer.
    let origin = Origin::path(at.file.to_string()).line(at.line).char_column(at.column);
    let mut group = Group::with_title(title).element(origin).elements(snippet(at));
    let steps = item.flow.iter().enumerate().map(|(index, step)| (format!("step {}", index + 1), step));
    for (name, other) in steps.chain(item.related.iter().map(|related| ("see".to_owned(), related))) {
        let label = other.label.clone().unwrap_or_default();
        group = group.element(
            Level::NOTE.with_name(name).message(format!("{}:{}:{}: {label}", other.file, other.line, other.column)),
        );
    }
    let places = others
        .iter()
        .take(MOST_PLACES)
        .map(|other| format!("{}:{} ({})", other.location.file, other.location.line, other.short_fingerprint()));
    let more = others.len().checked_sub(MOST_PLACES + 1).map(|more| count(more + 1, "more place"));
    let fingerprint = item.blocking.then(|| Level::NOTE.with_name("fingerprint").message(item.short_fingerprint()));
    group
        .elements(places.chain(more).map(|place| Level::NOTE.with_name("also in").message(place)))
        .elements(item.notes.iter().map(|note| Level::NOTE.message(note.to_string())))
        .element(Level::HELP.message(item.help.to_string()))
        .elements(fingerprint)
}

fn snippet(location: &Location) -> Option<Snippet<'_, Annotation<'_>>> {
    let excerpt = location.excerpt.as_ref()?;
    let underline =
        AnnotationKind::Primary.span(excerpt.evidence.clone()).label(location.label.as_ref().map(ToString::to_string));
    Some(Snippet::source(&excerpt.line).line_start(location.line).annotation(underline))
}
