//! A quick look for any of a few fixed words, before costly work.

use std::sync::OnceLock;

use aho_corasick::packed::Searcher;

pub struct Cues {
    words: &'static [&'static str],
    /// `None` on a processor without the vector instructions for it.
    searcher: OnceLock<Option<Searcher>>,
}

impl Cues {
    pub const fn new(words: &'static [&'static str]) -> Self {
        Self { words, searcher: OnceLock::new() }
    }

    pub fn are_in(&self, bytes: &[u8]) -> bool {
        self.any_at(bytes, |_, _| true)
    }

    /// Whether one occurs at a start and an end that count.
    pub fn any_at(&self, bytes: &[u8], counts: impl Fn(usize, usize) -> bool) -> bool {
        let finds = |word: &&str| memchr::memmem::find_iter(bytes, word).any(|at| counts(at, at + word.len()));
        match self.searcher.get_or_init(|| Searcher::new(self.words)) {
            Some(searcher) => searcher.find_iter(bytes).any(|found| counts(found.start(), found.end())),
            None => self.words.iter().any(finds),
        }
    }
}
