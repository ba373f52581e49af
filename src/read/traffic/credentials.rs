//! Credentials in recorded MCP traffic.

use std::collections::HashSet;

use super::entry::{Entry, pairs};
use super::exchanges::Exchange;
use crate::detect::secrets::{self, Evidence, Secret, ValuePosition};
use crate::support::syntax::{Node, Text};
use crate::support::words::{self, listed};

/// Headers that hold no credential of the request, or repeat what is read elsewhere.
const SKIPPED_HEADERS: &str = ":path :authority cookie mcp-session-id origin referer";
/// Where a request that AWS signed gives the id of its key.
const SIGNER_FIELDS: [&str; 2] = ["credential", "awsaccesskeyid"];
const LOGIN_COOKIE_WORDS: &str = "session sessionid sid jsessionid phpsessid auth";

/// Each distinct value once, where it first appears.
pub fn in_har(entries: &[Entry], exchanges: &[Exchange]) -> Vec<Secret> {
    let mut found = Vec::new();
    // Nearly every request repeats the address and headers of the one before.
    let mut read = HashSet::new();
    for entry in entries {
        let first = found.len();
        if read.insert((String::new(), entry.url.to_string())) {
            let in_url = secrets::in_value(None, entry.url, ValuePosition::Url);
            found.extend(in_url.into_iter().filter(|secret| !names_mcp_session(secret)));
        }
        let headers =
            pairs(entry.request, "headers").filter(|(name, _)| !listed(SKIPPED_HEADERS, &name.to_lowercase()));
        for (name, value) in headers.map(|(name, value)| (name.clone(), value.clone())).chain(cookies(entry)) {
            if read.insert((name.to_string(), value.to_string())) {
                let in_header = secrets::in_value(Some(&name), &value, ValuePosition::Header).into_iter();
                found.extend(in_header.map(|secret| Secret { name: Some(name.clone()), ..secret }));
            }
        }
        for message in &entry.sent {
            found.extend(message.at(&["params", "arguments"]).into_iter().flat_map(in_arguments));
            found.extend(secrets::known_in_tree(message));
        }
        if entry.sent.is_empty() {
            found.extend(entry.posted().iter().flat_map(secrets::known_in));
        }
        if found.len() > first {
            let host = entry.host();
            found[first..].iter_mut().for_each(|secret| secret.server = Some(host.to_owned()));
        }
    }
    // A listing is a capture, where known formats count too.
    let listings = exchanges.iter().filter(|exchange| exchange.opens() || exchange.method.ends_with("/list"));
    found.extend(listings.filter_map(Exchange::result).flat_map(secrets::known_in_tree));
    for entry in entries {
        let unparsed = entry.unparsed.iter().flat_map(secrets::known_in).filter(is_providers_token);
        let in_replies = entry.received.iter().flat_map(in_reply).chain(unparsed);
        found.extend(in_replies.map(|secret| Secret { server: Some(entry.host().to_owned()), ..secret }));
    }
    distinct(found)
}

/// A reply is data of any kind, so no key's name counts there, and only a provider's own token format does.
pub fn in_reply(reply: &Node) -> impl Iterator<Item = Secret> + use<> {
    secrets::known_in_tree(reply).into_iter().filter(is_providers_token)
}

/// Replies carry signed statements and signed links as a matter of course. Neither holds the key that signed it.
fn is_providers_token(secret: &Secret) -> bool {
    let is_signed_statement = secret.value.starts_with("eyJ") && secret.value.contains(".eyJ");
    let names_signer = || {
        let holder = secret.holder.as_str();
        let start = secret.value.as_ptr().addr().wrapping_sub(holder.as_ptr().addr());
        let before = holder.get(..start).unwrap_or_default().trim_end_matches(['"', '\\', ':', '=', ' ']);
        let before = before.strip_suffix("%3D").unwrap_or(before);
        let name = if start == 0 { secret.name.as_deref().unwrap_or_default() } else { before };
        let ending = name[name.floor_char_boundary(name.len().saturating_sub(16))..].to_lowercase();
        let is_signing_field = SIGNER_FIELDS.iter().any(|field| ending.ends_with(field));
        is_signing_field && ["AKIA", "ASIA"].iter().any(|prefix| secret.value.starts_with(prefix))
    };
    !is_signed_statement && !names_signer()
}

/// Arguments are full of ids and links, so a path segment that only looks like a key does not count.
pub fn in_arguments(arguments: &Node) -> Vec<Secret> {
    let mut found = secrets::in_tree(None, arguments);
    found.retain(|secret| secret.evidence != Evidence::KeyLike);
    found
}

pub fn distinct(mut secrets: Vec<Secret>) -> Vec<Secret> {
    let mut seen = HashSet::new();
    secrets.retain(|secret| seen.insert(secret.value.to_string()));
    secrets
}

/// The values that say who is asking. Other cookies change too often to tell users apart.
pub fn authorization<'a>(entry: &Entry<'a>) -> Vec<&'a str> {
    let headers = pairs(entry.request, "headers").filter(|(name, _)| secrets::names_credential(name));
    let jar = entry.header("cookie").into_iter().flat_map(|jar| jar.split(';')).filter_map(|pair| pair.split_once('='));
    let logins = jar.filter(|(name, _)| {
        secrets::names_credential(name) || words::split(name).iter().any(|word| listed(LOGIN_COOKIE_WORDS, word))
    });
    let mut values: Vec<&str> = headers.map(|(_, value)| value.trim()).chain(logins.map(|(_, value)| value)).collect();
    values.sort_unstable();
    values
}

fn cookies(entry: &Entry) -> Vec<(Text, Text)> {
    let jars = pairs(entry.request, "headers").filter(|(name, _)| name.eq_ignore_ascii_case("cookie"));
    let in_header = jars.flat_map(|(_, jar)| jar.split(';').filter_map(|pair| jar.locate(pair.trim()).cut('=')));
    in_header.chain(pairs(entry.request, "cookies").map(|(name, value)| (name.clone(), value.clone()))).collect()
}

/// HTTP+SSE keeps its session id in the address. The protocol forbids using it for authentication.
fn names_mcp_session(secret: &Secret) -> bool {
    secret.evidence == Evidence::Name
        && secret.name.as_ref().is_some_and(|name| words::split(name).concat() == "sessionid")
}
