//! Finding credentials by format, by the name they are stored under, and by where they sit in a URL.

mod connection_strings;
mod encoded;
mod formats;
mod free_text;
mod guessable;
mod idioms;
mod lookalikes;
mod names;
pub mod owners;
mod placeholders;
pub mod references;
mod runs;
mod samples;
mod seed_phrase;
mod tree;
pub mod urls;
mod values;
mod whole_files;

use std::ops::Range;

pub use names::names_credential;
pub use placeholders::is_placeholder;
pub use tree::{in_comments, in_tree, known_in_tree};
pub use whole_files::{in_prose, machine_made};

use crate::support::syntax::Text;

/// Why a value is taken for a credential.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// It has this provider's token format.
    Format(&'static str),
    /// The key, flag or query parameter names a credential.
    Name,
    /// It is the password or token before a URL's `@`.
    UserInfo,
    /// The URL of this hosted service is known to be the credential.
    HostedService(&'static str),
    /// A base64 path segment.
    EncodedSegment,
    /// A path segment or nameless query that only looks like a key.
    KeyLike,
    /// A default or guessable password for a local service.
    LocalDefault,
}

/// Where in a file a credential sits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValuePosition {
    Env,
    Header,
    Argument,
    /// A server's address.
    Url,
    /// A command line in one string: a hook, a helper or a permission rule.
    Command,
    Comment,
    /// Any other key.
    Field,
    /// Text that has no structure to go by.
    Text,
}

#[derive(Clone, Debug)]
pub struct Secret {
    pub value: Text,
    pub evidence: Evidence,
    pub in_url: bool,
    pub site: ValuePosition,
    /// The nearest name: a variable, header, flag or query parameter.
    pub name: Option<Text>,
    /// The string that holds the value.
    pub holder: Text,
    pub server: Option<String>,
}

impl Secret {
    /// Whether to mask its value wherever that turns up. A default such as `postgres` is also an ordinary word.
    pub fn is_distinctive(&self) -> bool {
        self.evidence != Evidence::LocalDefault
            || self.value.contains(char::is_numeric) && !guessable::is_stock(&self.value)
    }

    /// Whether the value looks generated, and is no sample. In a guide, no other kind is worth a finding.
    pub fn is_machine_made(&self) -> bool {
        match self.evidence {
            Evidence::Format(_) => !samples::is_sample(&self.value),
            Evidence::LocalDefault => false,
            _ => samples::is_random(&percent_encoding::percent_decode_str(&self.value).decode_utf8_lossy()),
        }
    }
}

/// A credential at a range of a string.
#[derive(Clone, Debug)]
pub struct Hit {
    pub range: Range<usize>,
    pub evidence: Evidence,
    pub in_url: bool,
    pub name: Option<Range<usize>>,
}

impl Hit {
    fn new(range: Range<usize>, evidence: Evidence) -> Self {
        Self { range, evidence, in_url: false, name: None }
    }

    fn locate(self, holder: &Text, key: Option<&Text>, site: ValuePosition) -> Secret {
        let outer = key.filter(|_| matches!(site, ValuePosition::Env | ValuePosition::Header)).cloned();
        Secret {
            name: outer.or_else(|| self.name.map(|name| holder.slice(name))).or_else(|| key.cloned()),
            value: holder.slice(self.range),
            evidence: self.evidence,
            in_url: self.in_url,
            site,
            holder: holder.clone(),
            server: None,
        }
    }
}

/// Credentials in a string that is stored under `key`: an env value, a header, a flag's value, a URL or a command.
pub fn in_value(key: Option<&Text>, value: &Text, site: ValuePosition) -> Vec<Secret> {
    let hits = hits(key.map(Text::as_str), value, matches!(site, ValuePosition::Comment | ValuePosition::Text));
    let mut secrets: Vec<Secret> = hits.into_iter().map(|hit| hit.locate(value, key, site)).collect();
    if site == ValuePosition::Command && !secrets.is_empty() {
        let mut surroundings = guessable::Surroundings::default();
        surroundings.read("", value);
        surroundings.settle(secrets.iter_mut().collect());
    }
    secrets
}

/// Only the known token formats in a string.
pub fn known_in(text: &Text) -> Vec<Secret> {
    formats::find(text).into_iter().map(|hit| hit.locate(text, None, ValuePosition::Text)).collect()
}

/// The ranges of prose or code that an output must mask. Sorted and disjoint.
pub fn ranges_in(text: &str) -> Vec<Range<usize>> {
    hits(None, text, true).into_iter().map(|hit| hit.range).collect()
}

/// Words that could be a key although nothing says so: long, in mixed case, and not made of other words.
pub fn random_words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mixed = |word: &&str| word.contains(char::is_uppercase) && word.contains(char::is_lowercase);
    let long = text.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| word.len() >= 20);
    long.filter(mixed).filter(|word| values::looks_random(word)).map(|word| range_in(text, word))
}

/// Sorted and disjoint. In `prose`, a word after "token:" needs to look random before it counts.
fn hits(key: Option<&str>, text: &str, prose: bool) -> Vec<Hit> {
    let blanked = references::blanked(text);
    let addresses = urls::find(&blanked);
    let mut found = formats::find(text);
    found.extend(addresses.iter().flat_map(|url| urls::credentials(url, &blanked)));
    found.extend(free_text::reference_defaults(key, text));
    // A connection string's own grammar says where its password ends.
    let passwords = connection_strings::find(&blanked);
    let name_start = |hit: &Hit| hit.name.as_ref().map(|name| name.start);
    let is_unread = |hit: &Hit| passwords.binary_search_by_key(&name_start(hit), name_start).is_err();
    found.extend(free_text::assignments(&blanked, prose).into_iter().filter(is_unread));
    found.extend(passwords);
    found.extend(idioms::find(&blanked).into_iter().chain(seed_phrase::find(key, text)));
    if found.iter().all(|hit| matches!(hit.evidence, Evidence::Format(_))) {
        found.extend(key.and_then(|key| free_text::whole_value(key, &blanked)));
    }
    found.extend(encoded::settings(text.trim()).map(|evidence| Hit::new(range_in(text, text.trim()), evidence)));
    let mut found = without_overlaps(found);
    for hit in &mut found {
        let holder = addresses.partition_point(|url| url.whole.end <= hit.range.start);
        hit.in_url |= addresses.get(holder).is_some_and(|url| url.whole.start <= hit.range.start);
    }
    found
}

/// Joins overlapping hits into one that covers them all and has the strongest evidence.
fn without_overlaps(mut hits: Vec<Hit>) -> Vec<Hit> {
    let strength = |hit: &Hit| match hit.evidence {
        Evidence::Format(_) => 3,
        Evidence::KeyLike => 1,
        Evidence::LocalDefault => 0,
        _ => 2,
    };
    hits.sort_by_key(|hit| hit.range.start);
    hits.dedup_by(|next, kept| {
        if next.range.start >= kept.range.end {
            return false;
        }
        if strength(next) > strength(kept) {
            kept.evidence = next.evidence;
        }
        // A URL's own grammar says where a value ends; an assignment read from the same text can only guess.
        if !kept.in_url || next.in_url {
            kept.range.end = kept.range.end.max(next.range.end);
        }
        kept.name = kept.name.take().or(next.name.take());
        kept.in_url |= next.in_url;
        true
    });
    hits
}

/// Where `part`, which was borrowed from `whole`, lies in it.
fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr().saturating_sub(whole.as_ptr().addr()).min(whole.len());
    start..(start + part.len()).min(whole.len())
}

/// Stands for a hidden value in any output.
pub const MASK: &str = "****";

#[cfg(test)]
mod tests;
