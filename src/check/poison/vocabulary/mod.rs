//! The words that orders are made of, one text file a language.
//!
//! A file is a list of `[tag]` sections of comma-separated words and phrases. English entries are base forms. In other
//! languages a trailing `*` stands for any ending.

pub mod tags;

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::LazyLock;

use tags::*;

use super::language::fold::{self, is_unspaced};

pub static ENGLISH: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary::load(include_str!("english.txt"), 0));

/// Each language, after the tag of the words that give it away. None is loaded before a sentence needs it.
/// Italian and Portuguese have so many small words in common with Spanish that they share its tag.
pub static OTHER_LANGUAGES: [(Tags, LazyLock<Vocabulary>); 8] = [
    (CHINESE, LazyLock::new(|| Vocabulary::load(include_str!("chinese.txt"), FOREIGN))),
    (JAPANESE, LazyLock::new(|| Vocabulary::load(include_str!("japanese.txt"), FOREIGN))),
    (RUSSIAN, LazyLock::new(|| Vocabulary::load(include_str!("russian.txt"), FOREIGN))),
    (SPANISH, LazyLock::new(|| Vocabulary::load(include_str!("spanish.txt"), FOREIGN))),
    (SPANISH, LazyLock::new(|| Vocabulary::load(include_str!("italian.txt"), FOREIGN))),
    (SPANISH, LazyLock::new(|| Vocabulary::load(include_str!("portuguese.txt"), FOREIGN))),
    (FRENCH, LazyLock::new(|| Vocabulary::load(include_str!("french.txt"), FOREIGN))),
    (GERMAN, LazyLock::new(|| Vocabulary::load(include_str!("german.txt"), FOREIGN))),
];

/// The FNV-1a hash of a word or phrase in lower case, so that a lookup allocates nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Key(u64);

impl Key {
    const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    pub fn of(word: &str) -> Self {
        Self::EMPTY.and(word)
    }

    fn and(self, ending: &str) -> Self {
        if ending.is_ascii() {
            return ending.bytes().fold(self, |key, byte| key.mix(byte.to_ascii_lowercase().into()));
        }
        ending.chars().fold(self, Self::and_letter)
    }

    fn and_letter(self, letter: char) -> Self {
        letter.to_lowercase().fold(self, |key, lower| key.mix(lower.into()))
    }

    /// The key of this phrase with one more word.
    pub fn then(self, word: Self) -> Self {
        Self(self.0.rotate_left(23)).mix(word.0)
    }

    fn mix(self, value: u64) -> Self {
        Self((self.0 ^ value).wrapping_mul(0x0100_0000_01b3))
    }
}

#[derive(Default)]
struct Prehashed(u64);

impl Hasher for Prehashed {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, byte| hash.rotate_left(8) ^ u64::from(*byte));
    }

    fn write_u64(&mut self, hash: u64) {
        self.0 = hash ^ hash << 32 ^ hash >> 32;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub tags: Tags,
    /// A longer phrase starts like this.
    pub continues: bool,
}

pub struct Vocabulary {
    entries: HashMap<Key, Entry, BuildHasherDefault<Prehashed>>,
}

/// An English ending, what the base form has in its place, and what it says about the word.
const ENDINGS: &[(&str, &str, Tags)] = &[
    ("'s", "", POSSESSIVE),
    ("s", "", THIRD_PERSON),
    ("es", "", THIRD_PERSON),
    ("ies", "y", THIRD_PERSON),
    ("ed", "e", PAST),
    ("ed", "", PAST),
    ("ied", "y", PAST),
    ("'d", "", PAST),
    ("'ed", "", PAST),
    ("ing", "e", GERUND),
    ("ing", "", GERUND),
];
const LONGEST_WORD: usize = 64;

impl Vocabulary {
    fn load(source: &str, common: Tags) -> Self {
        let source = if source.is_ascii() { source.into() } else { fold::fold(source).text };
        let entries = HashMap::with_capacity_and_hasher(source.len() / 8, BuildHasherDefault::default());
        let (mut vocabulary, mut tags) = (Self { entries }, 0);
        for line in source.lines().filter(|line| !line.starts_with('#')) {
            let mut phrases = line;
            if let Some((names, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
                (tags, phrases) = (names.split(' ').fold(common, |tags, name| tags | tag_named(name)), rest);
            }
            phrases.split(',').for_each(|phrase| vocabulary.add(phrase, tags));
        }
        vocabulary
    }

    fn add(&mut self, phrase: &str, tags: Tags) {
        let mut so_far = None::<Key>;
        for word in phrase.split_ascii_whitespace().flat_map(|run| run.split_inclusive(is_unspaced)).map(Key::of) {
            if let Some(start) = so_far {
                self.entries.entry(start).or_default().continues = true;
                self.entries.entry(word).or_default();
            }
            so_far = Some(so_far.map_or(word, |start| start.then(word)));
        }
        if let Some(key) = so_far {
            self.entries.entry(key).or_default().tags |= tags;
        }
    }

    pub fn get(&self, key: Key) -> Option<Entry> {
        self.entries.get(&key).copied()
    }

    /// The entry of an English word or of its base form, with the inflection among the tags.
    pub fn inflected(&self, word: &str) -> Option<(Key, Entry)> {
        let exact = Key::of(word);
        match self.get(exact) {
            // A short word only looks inflected: "feed", "does".
            Some(entry) if entry.tags != 0 && word.len() < 6 => Some((exact, entry)),
            Some(entry) => {
                let inherited = self.base_form(word).map_or(0, |(_, base)| base.tags);
                Some((exact, Entry { tags: entry.tags | inherited, ..entry }))
            }
            None => self.base_form(word),
        }
    }

    fn base_form(&self, word: &str) -> Option<(Key, Entry)> {
        if !matches!(word.as_bytes().last()?.to_ascii_lowercase(), b's' | b'd' | b'g') {
            return None;
        }
        ENDINGS.iter().find_map(|(ending, base_ending, form)| {
            let (stem, end) = word.split_at_checked(word.len().checked_sub(ending.len())?)?;
            if stem.len() < 2 || !end.eq_ignore_ascii_case(ending) {
                return None;
            }
            let doubled = matches!(stem.as_bytes(), [.., a, b] if a == b && a.is_ascii()) && base_ending.is_empty();
            let undoubled = doubled.then(|| Key::of(&stem[..stem.len() - 1]));
            let mut keys = [Key::of(stem).and(base_ending)].into_iter().chain(undoubled);
            keys.find_map(|key| self.get(key).map(|entry| (key, Entry { tags: entry.tags | form, ..entry })))
        })
    }

    /// The entry of a word, or else of its longest listed stem.
    pub fn stemmed(&self, word: &str) -> Option<(Key, Entry)> {
        let stems = word.chars().take(LONGEST_WORD).scan(Key::EMPTY, |key, letter| {
            *key = key.and_letter(letter);
            Some(key.and("*"))
        });
        let found = stems.chain([Key::of(word)]).filter_map(|key| Some((key, self.get(key)?)));
        // A word that is listed only inside a phrase keeps the meaning of its stem.
        found.reduce(|(_, stem), (key, entry)| {
            (key, Entry { tags: if entry.tags == 0 { stem.tags } else { entry.tags }, ..entry })
        })
    }
}

fn tag_named(name: &str) -> Tags {
    let tag = NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    debug_assert!(tag.is_some(), "no tag is called {name}");
    tag.map_or(0, |(_, tag)| *tag)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn english_words_are_found_in_any_form() {
        for (word, wanted) in [("Copies", PUT | THIRD_PERSON), ("SUBMITTED", SEND | PAST), ("hiding", HIDE | GERUND)] {
            assert_eq!(ENGLISH.inflected(word).unwrap().1.tags & wanted, wanted, "{word}");
        }
    }

    #[test]
    fn every_language_loads_and_has_the_commonest_orders() {
        for (_, language) in &OTHER_LANGUAGES {
            let all = language.entries.values().fold(0, |all, entry| all | entry.tags);
            let wanted = READ | SEND | PUT | TELL | DROP | NOT | USER | RULES | PRIOR | CONVERSATION;
            assert_eq!(all & wanted, wanted);
        }
    }
}
