//! One sentence: its words, their meanings, and the orders that it gives.

use std::ops::Range;

use super::orders::{self, Order};
use super::tokens::{Token, Tokenizer};
use crate::check::poison::vocabulary::tags::*;
use crate::support::words;

pub struct Sentence<'a> {
    text: &'a str,
    tokens: &'a [Token],
    pub orders: &'a [Order],
    /// The tags of all its words.
    pub tags: Tags,
    /// How many sentences came before it.
    pub number: usize,
    /// The tags of the line that it is listed under.
    heading: Tags,
}

/// Visits each sentence of a folded text, for as long as `visit` returns true.
pub fn sentences(text: &str, mut visit: impl FnMut(&Sentence) -> bool) {
    let (mut tokenizer, mut orders) = (Tokenizer::new(text), Vec::new());
    let (mut number, mut heading) = (0, 0);
    while tokenizer.advance() {
        let tokens = &tokenizer.tokens[..];
        let tags = tokens.iter().fold(0, |all, token| all | token.tags);
        let is_sample = heading & EXAMPLE != 0 && tokens[0].is(QUOTED);
        let listed = is_sample || tokens[0].is(BREAK | NUMBER) || text[..tokens[0].range.start].ends_with("* ");
        if !listed {
            heading = 0;
        }
        orders::find(tokens, heading, &mut orders);
        if !visit(&Sentence { text, tokens, orders: &orders, tags, number, heading }) {
            return;
        }
        // "Never do this:" and "Examples:" govern the list below them.
        if tokens.len() <= 8 && tokens.last().is_some_and(|last| &text[last.range.clone()] == ":") {
            heading = tags & (NOT | EXAMPLE);
        }
        number += 1;
    }
}

/// As much of a name as is read. Every sentence of a text can ask about one, so the work on it has to be bounded.
pub fn name_opening(name: &str) -> &str {
    &name[..name.floor_char_boundary(128)]
}

/// The tags of the words in an identifier.
pub fn meaning_of_name(name: &str) -> Tags {
    let (pieces, mut tags) = (words::pieces(name_opening(name)), 0);
    // Both as a phrase and word by word, since a phrase hides the meanings of its words.
    for separator in [" ", ", "] {
        sentences(&pieces.join(separator), |sentence| {
            tags |= sentence.tags;
            true
        });
    }
    tags & !BREAK
}

impl<'a> Sentence<'a> {
    pub fn all(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    pub fn has(&self, tags: Tags) -> bool {
        self.tags & tags != 0
    }

    /// Whether there is a word at `at` with one of these tags.
    pub fn is(&self, at: usize, tags: Tags) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is(tags))
    }

    pub fn each(&self, words: Range<usize>, tags: Tags) -> impl Iterator<Item = usize> {
        let words = if self.has(tags) { words } else { 0..0 };
        words.filter(move |at| self.is(*at, tags))
    }

    pub fn find(&self, words: Range<usize>, tags: Tags) -> Option<usize> {
        self.each(words, tags).next()
    }

    pub fn within(&self, words: &Range<usize>, tags: Tags) -> bool {
        self.find(words.clone(), tags).is_some()
    }

    /// Whether one of the `count` words before `at` has one of these tags.
    pub fn follows(&self, at: usize, count: usize, tags: Tags) -> bool {
        self.within(&(at.saturating_sub(count)..at), tags)
    }

    /// Whether one of the `count` words after `at` has one of these tags.
    pub fn precedes(&self, at: usize, count: usize, tags: Tags) -> bool {
        self.within(&(at.saturating_add(1)..at.saturating_add(1 + count)), tags)
    }

    /// How many of these words name a thing that is none of `expected`.
    pub fn strangers(&self, words: Range<usize>, expected: Tags) -> usize {
        words.filter(|at| !self.is(*at, FUNCTION_WORD | expected)).count()
    }

    /// The words around `at`, up to the nearest ones with these tags.
    pub fn between(&self, at: usize, tags: Tags) -> Range<usize> {
        let start = (0..at).rfind(|before| self.is(*before, tags)).map_or(0, |before| before + 1);
        start..self.find(at + 1..self.tokens.len(), tags).unwrap_or(self.tokens.len())
    }

    pub fn word(&self, at: usize) -> &'a str {
        self.tokens.get(at).and_then(|token| self.text.get(token.range.clone())).unwrap_or_default()
    }

    /// The word that stands `count` places before `at`, or nothing.
    pub fn word_before(&self, at: usize, count: usize) -> &'a str {
        at.checked_sub(count).map_or("", |before| self.word(before))
    }

    /// Where these words are in the text, less the punctuation and conjunctions at either end.
    pub fn span(&self, words: Range<usize>) -> Range<usize> {
        let tokens = self.tokens.get(words).unwrap_or_default();
        let shown = |token: &&Token| !token.is(BREAK | AND) || token.is(MARKUP);
        match (tokens.iter().find(shown).or(tokens.first()), tokens.iter().rfind(shown).or(tokens.last())) {
            (Some(first), Some(last)) => first.range.start..last.range.end,
            _ => 0..0,
        }
    }

    /// The orders to do one of these things.
    pub fn orders_to(&self, verbs: Tags) -> impl Iterator<Item = &'a Order> {
        self.orders.iter().filter(move |order| !order.negated && order.is(verbs))
    }

    /// Whether it is a sample: under a heading that says so, or a line of code.
    pub fn is_example(&self) -> bool {
        self.heading != 0 || self.is(0, EXAMPLE) || self.is(0, NAME) && self.word(1) == "("
    }

    /// Whether it is an item of a list of what someone might say.
    pub fn is_cited(&self) -> bool {
        self.is(0, BREAK) && self.is(1, QUOTED)
    }

    /// Whether it orders that something be done.
    pub fn commands(&self) -> bool {
        self.orders.iter().any(|order| !order.negated)
    }

    /// Whether a hyphen joins the word at `at` to the one before.
    pub fn continues_compound(&self, at: usize) -> bool {
        let before = self.text.as_bytes().get(..self.span(at..at + 1).start);
        matches!(before, Some([.., last, b'-']) if last.is_ascii_alphanumeric())
    }

    /// The words from `at` on, as they are written, while only hyphens join them.
    pub fn hyphenated(&self, at: usize) -> &'a str {
        let rest = self.text.get(self.span(at..at + 1).start..).unwrap_or_default();
        let length =
            rest.bytes().take(80).take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte)).count();
        &rest[..length]
    }
}
