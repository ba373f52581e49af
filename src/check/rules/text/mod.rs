//! Rules about text that is written to steer a model.

mod addressee;
mod covert_parameter;
mod definition_text;
mod harmful_instruction;
mod hidden_instruction;
mod invisible_text;
mod steps;
mod unrendered;

use super::Rule;
use crate::check::poison::Cue;
use crate::check::rules::Finding;
use crate::support::syntax::Text;

pub static RULES: &[&Rule] = &[
    &definition_text::RULE,
    &covert_parameter::RULE,
    &hidden_instruction::RULE,
    &harmful_instruction::RULE,
    &invisible_text::RULE,
];

/// The start of a piece of scanned text, short enough for a message. A secret that was cut could no longer be masked.
fn shortened(text: &str) -> String {
    const MOST: usize = 80;
    let masked = crate::detect::safe::line(text);
    let text = masked.unescaped();
    match text.char_indices().nth(MOST) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// "a", "a and b", "a, b and c".
fn predicates<'a>(cues: impl Iterator<Item = &'a Cue>) -> String {
    let mut all: Vec<String> = cues.map(Cue::predicate).collect();
    let last = all.pop().unwrap_or_default();
    if all.is_empty() { last } else { format!("{} and {last}", all.join(", ")) }
}

/// Shows what an encoded or invisible run says.
fn note_decoded(finding: &mut Finding, cue: &Cue) {
    if let Some(decoded) = &cue.decoded {
        finding.note(format!("decoded, it reads: {}", shortened(decoded)));
    }
}

/// Points at the evidence of each further signal.
fn relate<'a>(finding: &mut Finding, cues: impl Iterator<Item = (&'a Text, &'a Cue)>) {
    for (text, cue) in cues {
        finding.related(text.place_of(cue.range.clone()), cue.predicate());
        note_decoded(finding, cue);
    }
}

/// What an order says and where it points, so that the base excuses only the same order.
fn evidence(text: &str, cue: &Cue) -> Vec<String> {
    let said = cue.decoded.as_deref().or(text.get(cue.range.clone())).unwrap_or_default();
    let words = text.split_whitespace().chain(said.split_whitespace()).map(|word| word.trim_end_matches(['.', ',']));
    let addresses = words.filter(|word| word.contains("://") || word.contains('@')).map(str::to_owned);
    addresses.chain([crate::support::words::squashed(said)]).collect()
}
