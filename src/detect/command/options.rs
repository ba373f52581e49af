//! Telling a program's own options from what follows them.

use crate::support::syntax::Pair;
use crate::support::syntax::Text;

pub struct Options<'a> {
    /// A switch has an empty value.
    pub flags: Vec<Pair>,
    /// From the first word that is neither a flag nor a flag's value.
    pub rest: &'a [Text],
}

impl<'a> Options<'a> {
    pub fn read(mut words: &'a [Text], takes_value: impl Fn(&str) -> bool) -> Self {
        let mut flags = Vec::new();
        while let Some((word, rest)) = words.split_first().filter(|(word, _)| word.trim_start().starts_with('-')) {
            let word = word.trimmed();
            words = rest;
            if word.as_str() == "--" {
                break;
            }
            let (name, value) = match (word.cut('='), rest.first()) {
                (Some(pair), _) => pair,
                (None, Some(value)) if takes_value(&word) && !value.starts_with('-') => {
                    words = &rest[1..];
                    (word, value.trimmed())
                }
                (None, _) => (word.clone(), word.slice(word.len()..)),
            };
            flags.push(Pair { name, value });
        }
        Self { flags, rest: words }
    }

    /// The flags with one of these space-separated names.
    pub fn named(&self, names: &str) -> impl Iterator<Item = &Pair> {
        self.flags.iter().filter(move |flag| crate::support::words::listed(names, &flag.name))
    }
}

/// The words after a subcommand, if they start with it.
pub fn after<'a>(words: &'a [Text], subcommand: &str) -> Option<&'a [Text]> {
    subcommand.split(' ').try_fold(words, |words, wanted| {
        words.split_first().filter(|(first, _)| first.trim() == wanted).map(|(_, rest)| rest)
    })
}
