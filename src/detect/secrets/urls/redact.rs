//! A URL as outputs and locks show it: built from the parts that are known to be harmless.

use std::ops::Range;

use super::Url;
use super::credentials::secret_segments;
use crate::detect::secrets::names::naming;
use crate::detect::secrets::references::{self, Reference};
use crate::detect::secrets::{MASK, formats, random_words, range_in, values};

/// A URL's scheme, host and path, without any segment or reference's default that could hold a key.
pub fn redacted(text: &str) -> String {
    let blanked = references::blanked(text);
    let Some(url) = super::find(&blanked).into_iter().next() else { return "(not a URL)".to_owned() };
    let mut shown = format!("{}://", url.scheme);
    if url.ambiguous {
        return shown + MASK;
    }
    let url = Url { path: without_parameters(url.path), ..url };
    let (authority, references) = (range_in(&blanked, url.authority), references::find(text));
    let keys: Vec<_> = secret_segments(&url).iter().map(|(key, _)| range_in(&blanked, key).start).collect();
    let mut goes_on = push_part(&mut shown, text, authority.clone(), &references);
    // After a driver's `;name=value` settings, a slash is a part of a value.
    goes_on &= range_in(&blanked, url.path).start == authority.end;
    for segment in url.path.split('/').skip(1) {
        if !goes_on {
            break;
        }
        shown.push('/');
        let range = range_in(&blanked, segment);
        let holds_key = keys.get(keys.partition_point(|key| *key < range.start)).is_some_and(|key| range.contains(key));
        if holds_key || could_be_key(segment) {
            shown.push_str(MASK);
            goes_on = !text[range].contains(['?', '#']);
        } else {
            goes_on = push_part(&mut shown, text, range, &references);
        }
    }
    shown
}

/// `/mcp;key=…` and `/mcp&key=…` are queries in all but their first character.
fn without_parameters(path: &str) -> &str {
    path.split_once([';', '&']).filter(|(_, rest)| rest.contains('=')).map_or(path, |(path, _)| path)
}

fn could_be_key(segment: &str) -> bool {
    let is_random = |literal: &str| values::looks_random(literal) && !literal.contains(['.', '@']);
    let is_named = segment.split_once('=').is_some_and(|(name, _)| naming(name).is_some());
    references::literals(segment).any(is_random) || is_named || !formats::find(segment).is_empty()
}

/// Appends a part of `text` with its references made safe. Returns false if one of them may have opened the query.
fn push_part(shown: &mut String, text: &str, part: Range<usize>, references: &[Reference]) -> bool {
    let first = references.partition_point(|reference| reference.range.start < part.start);
    let mut from = part.start;
    for reference in references[first..].iter().take_while(|reference| reference.range.end <= part.end) {
        let written = &text[reference.range.clone()];
        shown.push_str(&text[from..reference.range.start]);
        match reference.default.clone() {
            Some(default) if is_harmless_default(&text[reference.name.clone()], &text[default.clone()]) => {
                shown.push_str(written);
            }
            Some(default) => shown.extend([&text[reference.range.start..default.start], MASK, "}"]),
            None if only_names(written) => shown.push_str(written),
            None => shown.push_str(MASK),
        }
        if written.contains(['?', '#']) {
            return false;
        }
        from = reference.range.end;
    }
    shown.push_str(&text[from..part.end]);
    true
}

/// A host, a port or a path of plain words, for a variable that is no credential's. It may be another reference.
fn is_harmless_default(variable: &str, default: &str) -> bool {
    if let Some(inner) = default.strip_prefix("${") {
        let (name, default) = inner.split_once(":-").unwrap_or((inner, ""));
        return only_names(name) && is_plain_default(name, default) && is_plain_default(variable, default);
    }
    is_plain_default(variable, default)
}

fn is_plain_default(variable: &str, default: &str) -> bool {
    let is_plain = |segment: &str| {
        let name = segment.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
        name.map_or(segment, |(name, _)| name).chars().all(|c| c.is_alphanumeric() || "._-~$".contains(c))
            && !could_be_key(segment)
    };
    default.is_empty() || naming(variable).is_none() && default.split('/').all(is_plain)
}

/// Whether a reference in any syntax holds a name, perhaps after a scope such as `env:`, and no value.
fn only_names(reference: &str) -> bool {
    let inner = reference.trim_matches(['$', '{', '}', '%', '(', '\\', ' ']);
    let (scope, name) = inner.split_once(':').unwrap_or(("", inner));
    // `${TOKEN-value}` and `${TOKEN:value}` give a default.
    let variable = inner.split_once(['-', ':']).map(|(variable, _)| variable);
    let gives_default = variable.is_some_and(|name| !name.contains(char::is_lowercase) && naming(name).is_some());
    [scope, name].concat().chars().all(|c| c.is_alphanumeric() || "._-/~ ".contains(c))
        && !gives_default
        && random_words(inner).next().is_none()
}
