//! URLs inside strings.
//!
//! The `url` crate rewrites what it parses and refuses references, so positions come from this splitter.

mod credentials;
mod redact;
mod user_info;

use std::ops::Range;

pub(super) use credentials::{credentials, judge_password};
pub use redact::redacted;

use super::range_in;

/// A URL's parts, borrowed from the text that it was found in.
#[derive(Clone, Debug)]
pub struct Url<'a> {
    pub whole: Range<usize>,
    pub scheme: &'a str,
    pub user_info: Option<&'a str>,
    pub host: &'a str,
    /// The host with its port.
    pub authority: &'a str,
    pub path: &'a str,
    /// The query and the fragment.
    pub query: &'a str,
    /// A client would connect to `host`, yet the author may have meant it as a part of `user_info`.
    ambiguous: bool,
}

/// The URLs in a string, in order.
pub fn find(text: &str) -> Vec<Url<'_>> {
    let mut found: Vec<Url> = Vec::new();
    for at in memchr::memmem::find_iter(text.as_bytes(), "://") {
        let from = found.last().map_or(0, |last| last.whole.end);
        let Some(before) = text.get(from..at) else { continue };
        let start = from + before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '+').len();
        if start == at {
            continue;
        }
        let after = &text[at + 3..];
        let login = user_info::past_quotes(after, word_end(after), start == 0);
        let rest = &after[..login + word_end(&after[login..])];
        let rest = rest.trim_end_matches([')', ',', ';', '.']).trim_end_matches(":*");
        if !rest.is_empty() {
            found.push(split(start..range_in(text, rest).end, &text[start..at], rest));
        }
    }
    found
}

/// The URL that a string is, stray spaces aside.
pub fn parse(text: &str) -> Option<Url<'_>> {
    find(text).into_iter().next().filter(|url| text[..url.whole.start].trim().is_empty())
}

fn word_end(text: &str) -> usize {
    text.find(|next: char| next.is_whitespace() || "\"'`\\".contains(next)).unwrap_or(text.len())
}

fn split<'a>(whole: Range<usize>, scheme: &'a str, rest: &'a str) -> Url<'a> {
    let (login_end, host_start) = user_info::bounds(scheme, rest);
    let (authority, after) = split_authority(&rest[host_start..]);
    let (path, query) = after.split_at(after.find(['?', '#']).unwrap_or(after.len()));
    let (user_info, ambiguous) = (login_end.map(|at| &rest[..at]), login_end.is_some_and(|at| at >= host_start));
    Url { whole, scheme, user_info, host: host_of(authority), authority, path, query, ambiguous }
}

/// The host with its port, and what follows from the path on. A driver's `;name=value` settings are in neither.
fn split_authority(text: &str) -> (&str, &str) {
    let (head, rest) = text.split_at(text.find(['/', '?', '#']).unwrap_or(text.len()));
    (head.split(';').next().unwrap_or(head), rest)
}

fn host_of(authority: &str) -> &str {
    &authority[..authority.find(']').map(|end| end + 1).or(authority.find(':')).unwrap_or(authority.len())]
}

#[cfg(test)]
mod tests;
