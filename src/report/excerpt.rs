//! The one line of a file that a finding shows, with all that it need not show masked.

use std::ops::Range;

use crate::detect::safe::Masker;
use crate::detect::secrets::MASK;
use crate::support::syntax::{Place, Span};

const CONTEXT: usize = 48;
const LONGEST_EVIDENCE: usize = 140;
/// How far beyond the excerpt to look for a credential that reaches into it.
const LOOKAROUND: usize = 512;

pub struct Excerpt {
    pub line: String,
    pub evidence: Range<usize>,
}

fn overlapping(spans: &[Span], window: Span) -> impl Iterator<Item = Span> {
    let first = spans.partition_point(|span| span.end() <= window.start());
    spans[first..].iter().copied().take_while(move |span| span.overlaps(window))
}

/// `harmless` evidence shows even where other values are masked, unless it holds a credential.
pub fn of(place: &Place, harmless: bool, masker: &Masker) -> Option<Excerpt> {
    let (excerpt_mask, text) = (place.file.excerpt_mask()?, &place.file.text);
    let line = place.file.line_range(place.span.start());
    let evidence = place.first_line();
    let evidence = evidence.start..text.floor_char_boundary(evidence.end.min(evidence.start + LONGEST_EVIDENCE));
    let widened = |by: usize| {
        text.ceil_char_boundary(evidence.start.saturating_sub(by).max(line.start))
            ..text.floor_char_boundary((evidence.end + by).min(line.end))
    };
    let (shown, searched) = (widened(CONTEXT), widened(LOOKAROUND));
    let window = Span::new(shown.start, shown.end);

    let mut hidden: Vec<Span> = overlapping(&excerpt_mask.secrets, window).collect();
    hidden.extend(
        masker
            .hidden_in(&text[searched.clone()])
            .iter()
            .map(|span| Span::new(searched.start + span.start(), searched.start + span.end())),
    );
    for value in overlapping(&excerpt_mask.values, window) {
        // Evidence that spans several values, such as a whole object, reveals none of them.
        if harmless && value.start() <= place.span.start() && place.span.end() <= value.end() {
            hidden.extend([Span::new(value.start(), evidence.start), Span::new(evidence.end, value.end())]);
        } else {
            hidden.push(value);
        }
    }
    let hidden = Span::merged(hidden);
    let piece = |range: Range<usize>| {
        let (mut masked, mut from) = (String::new(), range.start);
        for span in overlapping(&hidden, Span::new(range.start, range.end)).filter(|_| !range.is_empty()) {
            masked.extend([text.get(from..span.start()).unwrap_or_default(), MASK]);
            from = span.end();
        }
        masked.push_str(text.get(from..range.end).unwrap_or_default());
        masker.text(&masked.replace('\t', "  ")).to_string()
    };
    // Evidence inside a masked value takes that value's one mask.
    let around = |offset: usize| hidden.iter().find(|span| span.start() < offset && offset < span.end());
    let start = around(evidence.start).map_or(evidence.start, |span| span.start().max(shown.start));
    let end = around(evidence.end).map_or(evidence.end, |span| span.end().min(shown.end));
    let cut = |is_cut: bool| if is_cut { "…" } else { "" };
    let before = format!("{}{}", cut(shown.start > line.start), piece(shown.start..start).trim_start());
    let (marked, after) = (piece(start..end), piece(end..shown.end));
    // Each piece is safe alone; together they must not spell a workflow command either.
    let line = format!("{before}{marked}{after}{}", cut(shown.end < line.end))
        .replace("##[", "# [")
        .replace("##vso[", "# vso[");
    let says_something = line.contains(char::is_alphanumeric);
    says_something.then(|| Excerpt { line, evidence: before.len()..before.len() + marked.len() })
}
