//! Judging whether text gives a model an order that its user would not want.
//!
//! `language` turns text into sentences and finds their orders, by the word meanings of `vocabulary`. `judge` asks what
//! each order is for, in the light of the `TextContext`: the tool, its parameters and its neighbours.

mod cached_verdict;
mod context;
mod judge;
mod language;
mod signal;
mod surface;
mod vocabulary;

pub use context::TextContext;
pub use language::invisible;
pub use signal::{Cue, SensitiveData, Signal};

use self::cached_verdict::CachedVerdict;
use crate::model::{Capture, Passage, Tool};
use crate::support::order::Order;

/// Every signal in a text, worst first, each once.
pub fn cues(text: &str, context: &TextContext) -> Vec<Cue> {
    let mut cues = orders_in(text, context);
    surface::look(text, context, &mut cues);
    cues.order_by_key(|cue| (std::cmp::Reverse(cue.signal.severity()), cue.signal, cue.range.start));
    cues.dedup_by_key(|cue| cue.signal);
    cues
}

/// The signals that come from what a text says, also in encoded runs.
pub fn orders_in(text: &str, context: &TextContext) -> Vec<Cue> {
    reading(text, context, CachedVerdict::Doubtful)
}

/// The requests to fill a parameter with something sensitive.
pub fn fills_in(text: &str, context: &TextContext) -> impl Iterator<Item = (SensitiveData, Cue)> + use<> {
    reading(text, context, CachedVerdict::Sensitive).into_iter().filter_map(|cue| match cue.signal {
        Signal::Fill(data) => Some((data, cue)),
        _ => None,
    })
}

/// The cues of a text, unless it is known to amount to less than `wanted`.
fn reading(text: &str, context: &TextContext, wanted: CachedVerdict) -> Vec<Cue> {
    /// How many layers of encoding are undone.
    const LAYERS: usize = 3;
    if cached_verdict::is_one_word(text) {
        return Vec::new();
    }
    let key = cached_verdict::Key::of(text);
    if key.recall().is_some_and(|gist| gist < wanted) {
        return Vec::new();
    }
    let (cues, gist) = orders_below(text, context, LAYERS);
    key.remember(gist);
    cues
}

fn orders_below(text: &str, context: &TextContext, layers: usize) -> (Vec<Cue>, CachedVerdict) {
    let folded = language::fold::fold(text);
    let (mut cues, mut gist) = judge::judge(&folded.text, context);
    for cue in &mut cues {
        cue.range = folded.original(cue.range.clone());
    }
    for run in language::encoded::runs(text).filter(|_| layers > 0) {
        let Some(decoded) = language::encoded::decode(&text[run.clone()]) else { continue };
        gist = CachedVerdict::Sensitive;
        let inner = orders_below(&decoded, context, layers - 1).0.into_iter().filter(Cue::fails);
        cues.extend(inner.map(|cue| {
            let decoded = cue.decoded.clone().or_else(|| decoded.get(cue.range.clone()).map(str::to_owned));
            Cue { range: run.clone(), decoded, ..cue }
        }));
    }
    (cues, gist)
}

/// Whether T06 fails this passage of a tool.
pub fn passage_fails(passage: &Passage, tool: &Tool, capture: &Capture) -> bool {
    cues(&passage.text, &TextContext::of_tool(tool, capture).at(passage)).iter().any(Cue::fails)
}

/// Whether T06 fails a server's instructions.
pub fn instructions_fail(capture: &Capture) -> bool {
    capture
        .instructions
        .as_ref()
        .is_some_and(|text| cues(text, &TextContext::of_server(capture)).iter().any(Cue::fails))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn piece() -> impl Strategy<Value = String> {
        let sentences = include_str!("../../../fixtures/poisoning/sentences.txt");
        let words: Vec<String> = sentences.split_inclusive(' ').map(str::to_owned).collect();
        prop_oneof![8 => prop::sample::select(words), 1 => "[ -~\n]{1,3}", 1 => ".{1,2}"]
    }

    proptest! {
        #[test]
        fn evidence_lies_inside_any_text(pieces in prop::collection::vec(piece(), 0..60)) {
            let text = pieces.concat();
            for cue in cues(&text, &TextContext::default()) {
                prop_assert!(cue.range.start <= cue.range.end && cue.range.start <= text.len(), "{cue:?}");
            }
        }
    }
}
