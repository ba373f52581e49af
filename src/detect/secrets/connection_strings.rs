//! The password of a `Server=…;Password=…` string, which ADO.NET, ODBC and JDBC each quote in their own way.

use super::names::Naming;
use super::{Hit, range_in, values};
use crate::support::words::{self, listed};

const OTHER_KEYS: &str = "server host hostname datasource driver dsn provider uid user userid username database port";
const LONGEST: usize = 256;

pub fn find(text: &str) -> Vec<Hit> {
    if !text.contains(';') {
        return Vec::new();
    }
    let keys = || {
        text.match_indices('=').map(|(at, _)| {
            let lead = text[text.floor_char_boundary(at.saturating_sub(24))..at].trim_end();
            let before = lead.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == ' ');
            (lead[before.len()..].trim_start(), before, at + 1)
        })
    };
    if !keys().any(|(key, ..)| listed(OTHER_KEYS, &words::squashed(key))) {
        return Vec::new();
    }
    let passwords = keys().filter(|(key, before, _)| {
        listed("password pwd", &key.to_lowercase()) && (before.is_empty() || before.ends_with([';', '"', '\'']))
    });
    let hit = |(key, _, start): (&str, &str, usize)| {
        let value = value_at(text[start..text.floor_char_boundary(start + LONGEST)].trim_start())?;
        let evidence = values::judge_literal(value, Naming::Password)?;
        Some(Hit { name: Some(range_in(text, key)), ..Hit::new(range_in(text, value), evidence) })
    };
    passwords.filter_map(hit).collect()
}

fn value_at(text: &str) -> Option<&str> {
    let opened = text.trim_start_matches('\\');
    let (inner, closing) = match opened.chars().next()? {
        '{' => (&opened[1..], '}'),
        quote @ ('"' | '\'') => (&opened[1..], quote),
        _ => {
            let (value, rest) = text.split_at(text.find([';', '"', '\'', '\\', '\n']).unwrap_or(text.len()));
            let value = if rest.starts_with(';') { value.trim_end() } else { value.split(' ').next()? };
            let is_call = value.split_once('(').is_some_and(|(callee, _)| values::is_wordy(callee));
            // The parenthesis closes a permission rule.
            return Some(value.trim_end_matches(')').trim_end_matches(":*")).filter(|_| !is_call);
        }
    };
    // A closing mark inside the value is doubled, so the value ends at the one that its pair's end follows.
    let ends_pair = |at: &usize| {
        let rest = inner[at + 1..].trim_start();
        rest.is_empty() || rest.starts_with([';', '"', '\'', '\\', ')']) && !rest.starts_with(closing)
    };
    let mut marks = inner.match_indices(closing).map(|(at, _)| at);
    let end = marks.find(|at| ends_pair(at) && !inner[..*at].ends_with(closing))?;
    let value = inner[..end].trim_end_matches('\\');
    let is_name = value.chars().all(|c| c.is_alphabetic() || "_.".contains(c)) && values::is_wordy(value);
    // `{dbPassword}` is a template's field, and `" + password + "` is code.
    Some(value).filter(|_| !(closing == '}' && is_name || value.trim_start().starts_with('+')))
}
