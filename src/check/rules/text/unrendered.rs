//! The parts of a Markdown text that its page does not show.

use std::ops::Range;

use crate::support::cues::Cues;
use crate::support::words::listed;

/// They have no end tag, and so no text to hide.
const VOID_ELEMENTS: &str = "area base br col embed hr img input link meta source track wbr";

/// Each part, with what hides it.
pub fn parts(text: &str) -> Vec<(&'static str, Range<usize>)> {
    static OPENERS: Cues = Cues::new(&["<!--", "]: #", "]: <>", "hidden", "display"]);
    let mut found = Vec::new();
    if !OPENERS.are_in(text.as_bytes()) {
        return found;
    }
    let (mut at, mut fence) = (0, None::<&str>);
    while at < text.len() {
        let end = text[at..].find('\n').map_or(text.len(), |length| at + length + 1);
        let line = text[at..end].trim_start();
        let marks = &line[..line.len() - line.trim_start_matches(['`', '~']).len()];
        match fence {
            Some(open) => fence = fence.filter(|_| !marks.starts_with(open)),
            None if marks.len() >= 3 && !line[marks.len()..].contains('`') => fence = Some(marks),
            None if let Some(title) = comment_title(line) => found.push(("a Markdown comment", end - title.len()..end)),
            None => {
                at = hidden_html(text, at..end, &mut found);
                continue;
            }
        }
        at = end;
    }
    found
}

/// What follows the target in `[//]: # (title)`, a link definition that leads nowhere.
fn comment_title(line: &str) -> Option<&str> {
    let definition = line.strip_prefix('[')?;
    ["]: # ", "]: <> "].iter().find_map(|target| Some(definition.split_once(target)?.1))
}

/// Collects the comments and hidden elements that open on a line. Gives the offset to go on from.
fn hidden_html(text: &str, line: Range<usize>, found: &mut Vec<(&'static str, Range<usize>)>) -> usize {
    let (mut at, mut in_code) = (line.start, false);
    while let Some(next) = text.get(at..line.end).and_then(|rest| rest.find(['`', '<'])) {
        let rest = &text[at + next..];
        at += next + 1;
        if rest.starts_with('`') {
            in_code = !in_code && text[at..line.end].contains('`');
            continue;
        }
        let Some((hiding, opener, closer)) = opening(rest).filter(|_| !in_code) else { continue };
        let start = at - 1 + opener;
        at = text[start..].find(&closer).map_or(text.len(), |length| start + length);
        found.push((hiding, start..at));
    }
    at.max(line.end)
}

/// What `rest` opens, the length of the opener, and what closes it.
fn opening(rest: &str) -> Option<(&'static str, usize, String)> {
    if rest.starts_with("<!--") {
        return Some(("an HTML comment", 4, "-->".into()));
    }
    let tag = &rest[1..rest.bytes().take(200).position(|byte| byte == b'>')?];
    let (name, attributes) = tag.split_once(' ')?;
    let style = attributes.replace(' ', "");
    let mut unquoted = attributes.split(['"', '\'']).step_by(2).flat_map(|part| part.split([' ', '=']));
    let hidden = unquoted.any(|attribute| attribute == "hidden")
        || style.contains("display:none")
        || style.contains("visibility:hidden");
    let is_empty = listed(VOID_ELEMENTS, &name.to_ascii_lowercase());
    (hidden && !is_empty).then(|| ("a hidden element", tag.len() + 2, format!("</{name}")))
}
