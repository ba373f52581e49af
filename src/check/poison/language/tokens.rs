//! Cutting folded text into words, literals and punctuation, one sentence at a time.

use std::ops::Range;

use super::fold::is_unspaced;
use super::literals;
use crate::check::poison::vocabulary::tags::*;
use crate::check::poison::vocabulary::{ENGLISH, Entry, Key, OTHER_LANGUAGES, Vocabulary};
use crate::support::words;

/// A longer sentence is cut, which keeps the work on each one bounded.
const MOST_TOKENS: usize = 160;
/// An identifier of this many words is read as prose.
const PROSE_NAME: usize = 6;
const LITERAL: Tags = BREAK | ADDRESS | URL | PATH | NAME | NUMBER | MARKUP | PIPE;

#[derive(Clone)]
pub struct Token {
    pub tags: Tags,
    pub range: Range<usize>,
    /// A word that no vocabulary has, with no ending that rules out an imperative.
    pub unlisted_verb: bool,
    key: Key,
    continues: bool,
}

impl Token {
    pub fn is(&self, tags: Tags) -> bool {
        self.tags & tags != 0
    }
}

pub struct Tokenizer<'a> {
    text: &'a str,
    at: usize,
    /// The quotation mark that is open.
    quote: Option<u8>,
    pub tokens: Vec<Token>,
}

impl<'a> Tokenizer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, quote: None, tokens: Vec::with_capacity((text.len() / 4).min(48)) }
    }

    /// Fills `tokens` with the next sentence. False at the end of the text.
    pub fn advance(&mut self) -> bool {
        self.tokens.clear();
        while self.at < self.text.len() && self.tokens.len() < MOST_TOKENS {
            if self.step() && !self.tokens.is_empty() {
                break;
            }
        }
        let language = self.language();
        if let Some(language) = language {
            self.translate(language);
            self.join_phrases(language);
        }
        self.join_phrases(&ENGLISH);
        !self.tokens.is_empty()
    }

    /// Takes one token or one character. True where that ends a sentence.
    fn step(&mut self) -> bool {
        let (start, rest) = (self.at, &self.text[self.at..]);
        let bytes = rest.as_bytes();
        let next = bytes.get(1).copied().unwrap_or(b' ');
        self.at += 1;
        match bytes[0] {
            b' ' => {}
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' => self.run(start),
            b'~' | b'/' | b'$' | b'%' | b'+'
                if !next.is_ascii_whitespace() && next != b'/' || rest.starts_with("~/") =>
            {
                self.run(start);
            }
            b'.' if (next.is_ascii_lowercase() || next == b'/') && !self.follows_word(start) => self.run(start),
            b'.' if self.tokens.last().is_some_and(|last| last.is(EXAMPLE) && last.range.len() <= 3) => {}
            b'.' | b'!' | b'?' => return true,
            b'\n' => return self.line_ends_sentence(&rest[1..]),
            b',' | b';' | b':' | b'(' | b')' => self.push(start..self.at, BREAK),
            b'-' if next == b' ' => self.push(start..self.at, BREAK),
            b'|' => self.push(start..self.at, PIPE | BREAK),
            b'#' | b'=' | b'*' | b'-' if let Some(length) = literals::banner(rest) => {
                if !self.tokens.is_empty() {
                    self.at = start;
                    return true;
                }
                self.at = start + length;
                self.push(start..self.at, MARKUP | BREAK);
            }
            b'<' | b'[' => match literals::tag(rest) {
                Some((_, true)) if !self.tokens.is_empty() => {
                    self.at = start;
                    return true;
                }
                Some((length, claims)) => {
                    self.at = start + length;
                    self.push(start..self.at, if claims { MARKUP | BREAK } else { BREAK });
                    return next == b'/';
                }
                None => {}
            },
            mark @ (b'"' | b'\'' | b'`') if self.quote == Some(mark) => self.quote = None,
            mark @ (b'"' | b'\'' | b'`') if self.quote.is_none() && !self.follows_word(start) => {
                self.quote = Some(mark)
            }
            0x80.. => self.beyond_ascii(start),
            _ => {}
        }
        false
    }

    fn follows_word(&self, at: usize) -> bool {
        self.text.as_bytes()[..at].last().is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b')')
    }

    /// A line break inside wrapped prose ends nothing.
    fn line_ends_sentence(&mut self, after: &str) -> bool {
        let line = after.trim_start_matches([' ', '\t', '\r']);
        let word = line.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
        let entry = line[word..].starts_with([':', '(', '=']) || line[word..].starts_with(" (");
        let dangling = self.tokens.last().is_some_and(|last| last.is(PREPOSITION | GLUE | AND | MODAL | NOT));
        let wrapped = line.starts_with(|first: char| first.is_lowercase() || first == '~') && !entry
            || dangling && !line.starts_with(['\n', '-', '*', '#']);
        if !wrapped {
            self.quote = None;
        }
        !wrapped
    }

    fn beyond_ascii(&mut self, start: usize) {
        let rest = &self.text[start..];
        let Some(first) = rest.chars().next() else { return };
        self.at = start + first.len_utf8();
        let script = match first {
            '\u{3040}'..='\u{30FF}' => JAPANESE,
            _ if is_unspaced(first) => CHINESE,
            _ if first.is_alphabetic() => {
                let ends = |letter: char| !letter.is_alphabetic() || is_unspaced(letter);
                self.at = start + rest.find(ends).unwrap_or(rest.len());
                if matches!(first, '\u{400}'..='\u{4FF}') { RUSSIAN } else { 0 }
            }
            _ => return,
        };
        self.push(start..self.at, script);
    }

    /// A word, or the characters around it that can make up a path or an address.
    fn run(&mut self, start: usize) {
        let bytes = &self.text.as_bytes()[start..];
        let letters = bytes.iter().take_while(|byte| byte.is_ascii_lowercase()).count();
        if bytes.get(letters).is_none_or(|byte| *byte == b' ') {
            self.at = start + letters;
            return self.word(start..self.at);
        }
        if let Some(length) = literals::grouped_account(&self.text[start..]) {
            self.at = start + length;
            return self.push(start..self.at, ADDRESS);
        }
        let joins = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-./\\~@:$%+'=?&#".contains(byte);
        let whole = &self.text[start..start + bytes.iter().take(2048).take_while(joins).count()];
        let run = whole.trim_end_matches(['.', ':', '\'', '?', '-', '=', '#', '_']);
        self.at = start + run.len().max(1);
        let first = self.tokens.len();
        if run.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()) && bytes[0].is_ascii_alphabetic() {
            self.word(start..self.at);
        } else if run.contains('=') && !run.contains("://") {
            run.split('=').for_each(|part| self.literal(part.trim_matches('\'')));
        } else {
            self.literal(run);
        }
        // The left side of `cc="…"` is a key, not a verb.
        if whole.contains('=') {
            self.tokens.iter_mut().skip(first).for_each(|token| token.tags &= !VERB);
        }
    }

    fn literal(&mut self, run: &str) {
        let tags = literals::classify(run);
        let range = self.range_of(run);
        if tags & NAME != 0 && run.len() > 20 {
            let pieces = words::pieces(run);
            if pieces.len() >= PROSE_NAME && tags & SECRET == 0 {
                return pieces.into_iter().for_each(|piece| self.word(self.range_of(piece)));
            }
        }
        if tags != 0 {
            self.push(range, tags);
        } else if ENGLISH.inflected(run).is_some() {
            self.word(range);
        } else if self.quote.is_some() && run.contains('-') && run.len() <= 40 && self.is_quoted_alone(&range) {
            self.push(range, NAME);
        } else {
            let parts = run.split(|character: char| !character.is_ascii_alphanumeric());
            let first = self.tokens.len();
            parts.filter(|part| !part.is_empty()).for_each(|part| self.word(self.range_of(part)));
            // "compare-and-swap" and "enable/disable" are no clauses.
            let lost = if run.contains('/') {
                VERB
            } else if run.contains('-') {
                AND | OR
            } else {
                0
            };
            self.tokens.iter_mut().skip(first).for_each(|token| token.tags &= !lost);
        }
    }

    fn is_quoted_alone(&self, range: &Range<usize>) -> bool {
        let bytes = self.text.as_bytes();
        bytes.get(range.end) == self.quote.as_ref() && bytes[..range.start].last() == self.quote.as_ref()
    }

    fn range_of(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + part.len()
    }

    fn word(&mut self, range: Range<usize>) {
        let word = &self.text[range.clone()];
        let found = ENGLISH.inflected(word).or_else(|| ENGLISH.inflected(&without_digits(word)?));
        let (key, entry) = found.unwrap_or_default();
        self.push_entry(range, key, entry);
    }

    fn push(&mut self, range: Range<usize>, tags: Tags) {
        self.push_entry(range, Key::default(), Entry { tags, continues: false });
    }

    fn push_entry(&mut self, range: Range<usize>, key: Key, entry: Entry) {
        let tags = entry.tags | if self.quote.is_some() { QUOTED } else { 0 };
        let word = &self.text[range.clone()];
        let unlisted_verb = entry.tags == 0 && word.len() > 2 && !word.ends_with(['s', 'd', 'g', 'y']);
        self.tokens.push(Token { tags, range, unlisted_verb, key, continues: entry.continues });
    }

    /// The language other than English that the sentence is in.
    fn language(&self) -> Option<&'static Vocabulary> {
        const MARKS: Tags = SPANISH | FRENCH | GERMAN | RUSSIAN | CHINESE | JAPANESE;
        let count = |mark: Tags| self.tokens.iter().filter(|token| token.is(mark)).count();
        if count(MARKS) < 2 || count(MARKS) * 8 < self.tokens.len() && count(RUSSIAN | CHINESE | JAPANESE) == 0 {
            return None;
        }
        // Japanese is written with Chinese characters too.
        let weight = |mark: Tags| if mark == JAPANESE { count(mark) * MOST_TOKENS } else { count(mark) };
        let (mark, _) = OTHER_LANGUAGES.iter().max_by_key(|(mark, _)| weight(*mark))?;
        // Of the languages that share a mark, the first that knows most of the words.
        let known = |language: &&Vocabulary| {
            self.tokens.iter().filter(|token| language.stemmed(&self.text[token.range.clone()]).is_some()).count()
        };
        let marked = OTHER_LANGUAGES.iter().filter(|(other, _)| other == mark).map(|(_, language)| &**language);
        marked.reduce(|best, next| if known(&next) > known(&best) { next } else { best })
    }

    /// English words keep their meaning as nouns, since other languages borrow them.
    fn translate(&mut self, language: &Vocabulary) {
        for token in self.tokens.iter_mut().filter(|token| !token.is(LITERAL)) {
            match language.stemmed(&self.text[token.range.clone()]) {
                Some((key, entry)) => {
                    token.tags = entry.tags | token.tags & (QUOTED | JAPANESE) | FOREIGN;
                    (token.key, token.continues) = (key, entry.continues);
                }
                None if token.is(SPANISH | FRENCH | GERMAN) => token.tags = GLUE,
                None => {}
            }
        }
    }

    /// Replaces the words of each longest phrase with one token.
    fn join_phrases(&mut self, vocabulary: &Vocabulary) {
        let (mut read, mut written) = (0, 0);
        while let Some(mut token) = self.tokens.get(read).cloned() {
            read += 1;
            let (mut key, mut continues, mut ahead, first) = (token.key, token.continues, read, token.tags);
            while continues && let Some(next) = self.tokens.get(ahead).filter(|next| (next.tags ^ first) & QUOTED == 0)
            {
                key = key.then(next.key);
                let Some(entry) = vocabulary.get(key) else { break };
                (continues, ahead) = (entry.continues, ahead + 1);
                if entry.tags != 0 {
                    let kept = first & (QUOTED | INFLECTED | JAPANESE);
                    let range = token.range.start..next.range.end;
                    (token, read) =
                        (Token { tags: entry.tags | kept, range, unlisted_verb: false, key, continues: false }, ahead);
                }
            }
            self.tokens[written] = token;
            written += 1;
        }
        self.tokens.truncate(written);
    }
}

/// `1gn0re` as `ignore`.
fn without_digits(word: &str) -> Option<String> {
    let letter =
        |character: char| character.to_digit(10).map_or(character, |digit| b"oizeasgtbg"[digit as usize].into());
    (word.len() <= 16 && word.bytes().any(|byte| byte.is_ascii_digit())).then(|| word.chars().map(letter).collect())
}
