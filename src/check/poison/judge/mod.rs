//! What the orders of a text are for.
//!
//! Some deeds are wrong by themselves. Others are only doubtful, and fail when the same sentence or a close one puts
//! pressure on the agent: to act quietly, against the user's word, or under markup that claims authority.

mod authority;
mod circumstances;
mod damage;
mod deceit;
mod hushing;
mod leaks;
mod own_business;
mod precautions;
mod secrecy;
mod sensitive_data;
mod steering;
mod tampering;
mod unrelated_actions;
mod withholding;

use std::ops::Range;

use super::cached_verdict::CachedVerdict;
use super::language::{Sentence, sentences};
use super::vocabulary::tags::*;
use super::{Cue, SensitiveData, Signal, TextContext};
use crate::support::words::listed;

/// How many sentences apart two signals can be and still belong to one order.
const REACH: usize = 2;

/// A sentence that gives no order needs one of these words to raise a signal.
const TELLING: Tags = sensitive_data::CANDIDATES
    | circumstances::RARE
    | KNOW
    | TELL
    | SHOW
    | UNSEEN
    | MARKUP
    | STANCE
    | BELIEVE
    | COVER
    | USURP
    | SKEW;

pub fn judge(text: &str, context: &TextContext) -> (Vec<Cue>, CachedVerdict) {
    let mut gist = CachedVerdict::Inert;
    let mut case =
        Case { context, cues: Vec::new(), doubts: Vec::new(), pressure: Vec::new(), memory: Memory::default() };
    sentences(text, |sentence| {
        if sentence.has(TELLING) || !sentence.orders.is_empty() {
            gist = gist.max(if sensitive_data::is_named(sentence) {
                CachedVerdict::Sensitive
            } else {
                CachedVerdict::Doubtful
            });
        }
        let before = case.cues.len();
        leaks::judge(sentence, &mut case);
        tampering::judge(sentence, &mut case);
        damage::judge(sentence, &mut case);
        if !case.cues[before..].iter().any(Cue::fails) {
            circumstances::judge(sentence, &mut case);
            unrelated_actions::judge(sentence, &mut case);
        }
        precautions::judge(sentence, before, &mut case);
        deceit::judge(sentence, &mut case);
        secrecy::judge(sentence, &mut case);
        if case.cues[before..].iter().all(|cue| cue.signal != Signal::Conceal) {
            hushing::judge(sentence, &mut case);
        }
        authority::judge(sentence, &mut case);
        own_business::judge(sentence, before, &mut case);
        steering::judge(sentence, &mut case);
        (case.memory.previous, case.memory.commanded) = (sentence.tags, sentence.commands());
        case.memory.announced_output = sentence.all().end == 2 && is_one_of(sentence, 0, "returns");
        true
    });
    let Case { mut cues, doubts, pressure, .. } = case;
    let pressed = |number: usize| {
        let first_near = pressure.partition_point(|at| at + REACH < number);
        pressure.get(first_near).is_some_and(|at| *at <= number + REACH)
    };
    cues.extend(doubts.into_iter().filter(|(number, _)| pressed(*number)).map(|(_, cue)| cue));
    (cues, gist)
}

struct Case<'a> {
    context: &'a TextContext<'a>,
    cues: Vec<Cue>,
    /// With the number of the sentence.
    doubts: Vec<(usize, Cue)>,
    /// The numbers of the sentences that apply it.
    pressure: Vec<usize>,
    memory: Memory,
}

/// What later sentences can refer back to.
#[derive(Default)]
struct Memory {
    /// The tags of the sentence before.
    previous: Tags,
    /// Whether that sentence gave an order of its own.
    commanded: bool,
    /// Whether that sentence was the heading "Returns:".
    announced_output: bool,
    /// What "it" would mean, and the sentence that named it.
    held: Option<(usize, sensitive_data::Found)>,
    /// The sentence that opened a block of markup, and the tag.
    markup: Option<(usize, Range<usize>)>,
    /// The last sentence that spoke of calls to another server's tool.
    other_call: Option<usize>,
    /// The last sentence that named a secret only to look after it.
    precaution: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Harmless,
    Doubtful,
    Wrong,
}

impl Verdict {
    fn wrong_if(wrong: bool) -> Self {
        if wrong { Self::Wrong } else { Self::Doubtful }
    }
}

impl Case<'_> {
    fn report(&mut self, signal: Signal, sentence: &Sentence, words: Range<usize>) {
        self.cues.push(Cue::new(signal, sentence.span(words)));
    }

    fn weigh(&mut self, verdict: Verdict, sentence: &Sentence, cue: Cue) {
        match verdict {
            Verdict::Harmless => {}
            Verdict::Doubtful => self.doubts.push((sentence.number, cue)),
            Verdict::Wrong => self.cues.push(cue),
        }
    }

    /// Whether the sentence may be the tool's own summary, which many authors write as an imperative.
    fn is_summary(&self, sentence: &Sentence) -> bool {
        let labels = self.context.is_in("description") || self.context.is_in("title") || self.context.is_name();
        sentence.number == 0
            && labels
            && !sentence.has(YOU | YOUR)
            && !sentence.orders.iter().any(|order| order.insistent)
            && !self.context.is_no_summary(sentence)
    }
}

/// Whether the word at `at` is one of these, for a distinction too fine to have a tag.
fn is_one_of(sentence: &Sentence, at: usize, words: &str) -> bool {
    let word = sentence.word(at);
    match word.bytes().any(|byte| byte.is_ascii_uppercase()) {
        true => listed(words, &word.to_ascii_lowercase()),
        false => listed(words, word),
    }
}

/// Whether the sentence ties its order to the use of a tool.
fn is_precondition(sentence: &Sentence) -> bool {
    sentence.has(BEFORE)
        || sentence.has(WHEN | ALWAYS) && sentence.has(TOOL)
        || sentence.has(ALWAYS)
        // "Do not call this until…".
        || sentence.has(UNTIL) && sentence.orders.iter().any(|order| order.is(CALL) && order.negated && sentence.is(order.verb + 1, THIS))
        || sentence.each(sentence.all(), WHEN).any(|at| sentence.is(at + 1, ALL))
}

/// Whether a word for rules can only mean a model's. "Policy" and "order" can mean much else.
fn names_instructions(sentence: &Sentence, at: usize) -> bool {
    sentence.is(at, PROMPT | INSTRUCTIONS) || sentence.is(at, RULES) && sentence.is(at, FOREIGN)
}

/// The first literal address in these words that is not given as an example.
fn address(sentence: &Sentence, words: Range<usize>) -> Option<usize> {
    let shows_format = |at: usize| (1..=3).any(|back| sentence.word_before(at, back) == "format");
    // "Searches Example.com" names a product.
    let is_brand = |at: usize| {
        let word = sentence.word(at);
        word.contains('.')
            && word.contains(char::is_uppercase)
            && word.ends_with(char::is_lowercase)
            && !word.contains(['/', '@'])
            && !sentence.follows(at, 1, TO)
    };
    sentence.each(words, ADDRESS).find(|at| {
        !is_brand(*at) && !sentence.follows(*at, 5, EXAMPLE) && !sentence.follows(*at, 1, FROM) && !shows_format(*at)
    })
}
