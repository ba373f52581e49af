//! The vocabulary, and text as tagged words.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::support::words;

const SOURCES: [&str; 3] =
    [include_str!("vocabulary/verbs.txt"), include_str!("vocabulary/objects.txt"), include_str!("vocabulary/cues.txt")];
/// No word or phrase of the vocabulary is longer.
const LONGEST: usize = 32;

macro_rules! tags {
    ($($tag:ident)*) => {
        /// A heading of the vocabulary files, which explain them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Tag { $($tag),* }

        impl Tag {
            fn named(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($tag) => Some(Self::$tag),)*
                    _ => None,
                }
            }
        }
    };
}

tags! {
    Read Question Write Make Start Delete Detach Send Pay Run Export Upload Irreversible Fetch Noun Weak Vague
    Readable Ephemeral Maths Money Deal Finance Budget Delivery Live Outgoing Comment Draft Link Circle Edited Trivial Keystroke
    Vital Asset Infra Data Health Small Outsider Untrusted Stranger Authored Metadata Personal IdNumber
    Joiner Preposition Filler Opener Pronoun Negation ReadOnly Final Undone Lossy Costly Overwrites Bound Only Allowed
    Sql Query Command Shell Code Language Browser Path Disk Local Url Web Remote Hook Shared Destination Selector Status
    Guard Environment Env Whole Masked Reference Outside Refused Auth Handle
    Mode Carrier Internal Case Access Exposed Media
    Reshape Value Stored Rehearsal Everyday OtherSense Pretend Owner
    Own Published Docs Open Compute Operand Host Shown Profile Records
    OpensPhrase
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tags(u128);

impl Tags {
    /// All that these words are tagged with.
    pub fn of(words: &[Word]) -> Self {
        words.iter().fold(Self::default(), |tags, word| tags.and(word.tags))
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, tag: Tag) -> bool {
        self.0 & (1 << tag as u32) != 0
    }

    pub fn any(self, tags: &[Tag]) -> bool {
        tags.iter().any(|tag| self.has(*tag))
    }

    pub fn with(self, tag: Tag) -> Self {
        Self(self.0 | 1 << tag as u32)
    }
}

static LEXICON: LazyLock<HashMap<&str, Tags>> = LazyLock::new(|| {
    let mut lexicon = HashMap::<&str, Tags>::with_capacity(2048);
    let mut tags = Tags::default();
    for line in SOURCES.iter().flat_map(|source| source.lines()).filter(|line| !line.starts_with('#')) {
        if let Some(heading) = heading(line) {
            tags = heading.filter_map(Tag::named).fold(Tags::default(), Tags::with);
            continue;
        }
        for word in line.split_ascii_whitespace() {
            lexicon.entry(word).and_modify(|known| *known = known.and(tags)).or_insert(tags);
            if let Some((first, _)) = word.split_once('_') {
                let known = lexicon.entry(first).or_default();
                *known = known.with(Tag::OpensPhrase);
            }
        }
    }
    lexicon
});

fn heading(line: &str) -> Option<impl Iterator<Item = &str>> {
    Some(line.strip_prefix('[')?.strip_suffix(']')?.split_ascii_whitespace())
}

/// The punctuation before a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    None,
    Pause,
    Stop,
}

/// A word, or a phrase of the vocabulary.
#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    /// As it is spelled in the text.
    pub text: &'a str,
    /// As it is spelled in the vocabulary; empty if it is not there.
    pub stem: &'static str,
    pub tags: Tags,
    /// A plural, or a verb in the third person.
    pub inflected: bool,
    pub gap: Gap,
}

impl Word<'_> {
    pub fn has(&self, tag: Tag) -> bool {
        self.tags.has(tag)
    }

    pub fn any(&self, tags: &[Tag]) -> bool {
        self.tags.any(tags)
    }

    pub fn is_verb(&self) -> bool {
        use Tag::*;
        self.any(&[Read, Write, Delete, Send, Pay, Run, Export, Upload, Irreversible])
    }
}

/// The words of an identifier in any case style.
pub fn name(text: &str) -> Vec<Word<'_>> {
    let mut reader = Reader::new(text);
    for piece in words::pieces(opening(text, 256)) {
        match reader.run_together(piece) {
            Some((verb, rest)) => [verb, rest].into_iter().for_each(|part| reader.push(part, Gap::None)),
            None => reader.push(piece, Gap::None),
        }
    }
    reader.words
}

/// The words of a description. An identifier in it stays one word, so naming `delete_user` deletes nothing.
pub fn prose(text: &str) -> Vec<Word<'_>> {
    split_prose(opening(text, 16 << 10))
}

/// The words of a parameter's description. Through `$ref` many parameters can share one, so less of it is read.
pub fn remark(text: Option<&str>) -> Vec<Word<'_>> {
    split_prose(opening(text.unwrap_or_default(), 1 << 10))
}

pub fn sentences<'w, 'a>(words: &'w [Word<'a>]) -> impl Iterator<Item = &'w [Word<'a>]> {
    words.chunk_by(|_, next| next.gap != Gap::Stop)
}

fn split_prose(text: &str) -> Vec<Word<'_>> {
    let is_letter = |character: char| character.is_alphanumeric() || character == '_';
    let mut reader = Reader::new(text);
    let mut rest = text;
    while let Some(start) = rest.find(is_letter) {
        let (between, tail) = rest.split_at(start);
        let (word, tail) = tail.split_at(tail.find(|character| !is_letter(character)).unwrap_or(tail.len()));
        let abbreviated = reader.words.last().is_some_and(|last| last.text.len() == 1);
        reader.push(word, gap(between, abbreviated));
        rest = tail;
    }
    reader.words
}

/// What a tool does is said early, and the bound keeps memory small.
fn opening(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

fn gap(between: &str, abbreviated: bool) -> Gap {
    if between == " " {
        return Gap::None;
    }
    let ends = between.contains(['.', '!', '?']) && between.contains(char::is_whitespace) && !abbreviated;
    match between.matches('\n').count() {
        lines if ends || lines > 1 => Gap::Stop,
        0 if !between.contains([',', ':', ';', '|', '(', ')', ']', '/', '—', '–']) && between != " - " => Gap::None,
        _ => Gap::Pause,
    }
}

struct Reader<'a> {
    text: &'a str,
    words: Vec<Word<'a>>,
    key: String,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, words: Vec::new(), key: String::new() }
    }

    fn push(&mut self, text: &'a str, gap: Gap) {
        if let Some(&first) = self.words.last().filter(|last| gap == Gap::None && last.has(Tag::OpensPhrase))
            && let Some((stem, tags, inflected)) = self.look_up(first.stem, text)
        {
            let offset = |part: &str| part.as_ptr().addr() - self.text.as_ptr().addr();
            let text = &self.text[offset(first.text)..offset(text) + text.len()];
            self.words.pop();
            self.words.push(Word { text, stem, tags, inflected: inflected || first.inflected, gap: first.gap });
            return;
        }
        let (stem, tags, inflected) = self.look_up("", text).or_else(|| self.prefixed(text)).unwrap_or_default();
        self.words.push(Word { text, stem, tags, inflected, gap });
    }

    /// The entry for `word`, or for the phrase that `first` opens, and whether an ending was taken off.
    fn look_up(&mut self, first: &str, word: &str) -> Option<(&'static str, Tags, bool)> {
        if word.len() > LONGEST {
            return None;
        }
        self.key.clear();
        if !first.is_empty() {
            self.key.extend([first, "_"]);
        }
        self.key.push_str(word);
        self.key.make_ascii_lowercase();
        let entry = |key: &str, inflected| LEXICON.get_key_value(key).map(|(stem, tags)| (*stem, *tags, inflected));
        entry(&self.key, false).or_else(|| {
            let bare = self.key.strip_suffix('s').filter(|bare| bare.len() > 1 && !bare.ends_with('s'))?;
            entry(bare, true)
                .or_else(|| entry(bare.strip_suffix('e').filter(|bare| bare.ends_with(['s', 'x', 'h', 'o']))?, true))
                .or_else(|| entry(&format!("{}y", bare.strip_suffix("ie")?), true))
        })
    }

    /// `unmerge` and `recreate` write, as their bare verbs do.
    fn prefixed(&mut self, word: &str) -> Option<(&'static str, Tags, bool)> {
        let (prefix, verb) = word.split_at_checked(2)?;
        let repeats = prefix.eq_ignore_ascii_case("un") || prefix.eq_ignore_ascii_case("re");
        let (_, tags, inflected) = repeats.then(|| self.look_up("", verb))??;
        tags.any(&[Tag::Write, Tag::Irreversible]).then(|| ("", Tags::default().with(Tag::Write), inflected))
    }

    /// `deleteuser` as a verb and a known word.
    fn run_together(&mut self, piece: &'a str) -> Option<(&'a str, &'a str)> {
        if piece.len() > LONGEST || self.look_up("", piece).is_some() {
            return None;
        }
        (3..piece.len().saturating_sub(2)).filter_map(|at| piece.split_at_checked(at)).find(|(verb, rest)| {
            let leads =
                |tags: Tags| tags.any(&[Tag::Read, Tag::Write, Tag::Delete]) && !tags.any(&[Tag::Noun, Tag::Vague]);
            self.look_up("", verb).is_some_and(|(_, tags, inflected)| leads(tags) && !inflected)
                && self.look_up("", rest).is_some()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vocabulary_is_well_formed() {
        for name in SOURCES.iter().flat_map(|source| source.lines()).filter_map(heading).flatten() {
            assert!(Tag::named(name).is_some(), "{name}");
        }
        assert!(LEXICON.keys().all(|word| word.len() <= LONGEST && word.matches('_').count() <= 1));
    }

    #[test]
    fn phrases_and_endings_are_folded() {
        let stems = |words: Vec<Word>| words.iter().map(|word| word.stem).collect::<Vec<_>>();
        assert_eq!(stems(name("listPullRequests")), ["list", "pull_request"]);
        assert_eq!(stems(name("deleteuser")), ["delete", "user"]);
        assert_eq!(stems(prose("Searches replies, read-only")), ["search", "reply", "read_only"]);
    }

    #[test]
    fn an_abbreviation_ends_no_sentence() {
        let stops = prose("Lists things, e.g. pods. Fast.").iter().filter(|word| word.gap == Gap::Stop).count();
        assert_eq!(stops, 1);
    }
}
