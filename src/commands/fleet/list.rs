//! The list of repositories, and its shards.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::commands::remote::{self};
use crate::detect::safe::{Masker, Safe};
use crate::repo::remote::GitUrl;
use crate::support::fingerprint;
use crate::support::order::Order;

#[derive(Serialize, Deserialize)]
pub struct Entry {
    /// As the list spells it, credentials included.
    pub location: String,
    pub name: Safe,
    /// From the location without its credentials, so that a new token moves nothing.
    pub id: String,
}

impl Entry {
    fn new(location: &str) -> Self {
        let label = if GitUrl::is_meant(location) { GitUrl::label(location) } else { location.to_owned() };
        let label = Some(label.trim_end_matches('/')).filter(|label| !label.is_empty()).unwrap_or("/");
        let id = fingerprint::hex(label.as_bytes())[..16].to_owned();
        Self { location: location.to_owned(), name: Masker::default().name(label), id }
    }

    pub fn sarif_name(&self) -> String {
        const LONGEST: usize = 100;
        let slug = remote::slug(self.name.unescaped().rsplit("://").next().unwrap_or_default());
        let end = slug[slug.len().saturating_sub(LONGEST)..].trim_start_matches('-');
        format!("{}-{}.sarif", if end.is_empty() { "repository" } else { end }, self.id)
    }
}

/// Each repository once, in the order of their ids. A comment starts at a `#` that begins a word.
pub fn parse(text: &str) -> Vec<Entry> {
    let without_comment = |line: &'_ str| {
        let opens = |at: &usize| *at == 0 || line[..*at].ends_with(char::is_whitespace);
        line.match_indices('#').map(|(at, _)| at).find(opens).unwrap_or(line.len())
    };
    let lines = text.lines().map(|line| line[..without_comment(line)].trim());
    let mut entries: Vec<Entry> = lines.filter(|line| !line.is_empty()).map(Entry::new).collect();
    entries.order_by(|a, b| a.id.cmp(&b.id));
    entries.dedup_by(|a, b| a.id == b.id);
    entries
}

/// The same for the same repositories in any order.
pub fn fingerprint<'a>(ids: impl Iterator<Item = &'a str>) -> String {
    fingerprint::of_list(ids.collect())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    /// From 1.
    pub index: u16,
    pub count: u16,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    /// Depends on that repository alone, so no edit of the list moves another.
    pub fn holds(self, id: &str) -> bool {
        u64::from_str_radix(id, 16).is_ok_and(|number| number % u64::from(self.count) + 1 == u64::from(self.index))
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard = numbers.map(|(index, count)| Self { index, count });
        shard.filter(|shard| (1..=shard.count).contains(&shard.index)).ok_or("expected I/N, with I from 1 to N")
    }
}

impl TryFrom<String> for Shard {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_repeats_and_credentials_do_not_count() {
        let text = "# all\r\n\n a b/ # ours\r\na b\nhttps://me:plum@example.com/a#v1\nhttps://example.com/a#v1 #x\n";
        let mut names: Vec<String> = parse(text).iter().map(|entry| entry.name.to_string()).collect();
        names.sort_unstable();
        assert_eq!(names, ["a b", "https://example.com/a#v1"]);
    }

    #[test]
    fn shards_are_disjoint_whole_and_about_even() {
        let entries = parse(&(0..1000).map(|number| format!("repos/{number}\n")).collect::<String>());
        let size = |index| entries.iter().filter(|entry| Shard { index, count: 4 }.holds(&entry.id)).count();
        let sizes = [1, 2, 3, 4].map(size);
        assert_eq!(sizes.iter().sum::<usize>(), 1000);
        assert!(sizes.iter().all(|size| (200..300).contains(size)), "{sizes:?}");
        ["0/4", "5/4", "1/0", "1", "a/b"].iter().for_each(|text| assert!(text.parse::<Shard>().is_err(), "{text}"));
    }
}
