//! Where a URL's user information ends. People paste passwords with `/`, `?`, `#`, `@` and quotes unescaped, so the
//! standard's reading is only the first guess.

use url::Host;

use super::{host_of, split_authority, word_end};
use crate::detect::secrets::references;

/// Keeps the work on one URL linear.
const MAX_AT_SIGNS: usize = 64;
const LONGEST_QUOTED: usize = 256;

/// How surely a name is a host's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Hostness {
    /// One word, as a user's name is.
    Word,
    /// `example.com`, but also `john.doe`.
    Likely,
    Sure,
}

/// The `@` that ends the user information in what follows `://`, and where the host starts. The host starts before
/// that `@` if a client would connect to it, so that no path can pass for the host.
pub fn bounds(scheme: &str, rest: &str) -> (Option<usize>, usize) {
    let head_end = rest.len() - split_authority(rest).1.len();
    let mut end = rest[..head_end].rfind('@');
    let past = |end: Option<usize>| end.map_or(0, |at| at + 1);
    let standard_start = past(end);
    if !scheme.ends_with("file") {
        for (at, _) in rest[head_end..].match_indices('@').take(MAX_AT_SIGNS) {
            let (before, after) = (&rest[past(end)..head_end + at], &rest[head_end + at + 1..]);
            if !lies_after_host(scheme, &rest[..past(end)], before, split_authority(after).0) {
                end = Some(head_end + at);
            }
        }
    }
    let standard = split_authority(&rest[standard_start..]).0;
    let connects = has_valid_port(standard) && hostness(host_of(standard)) > Hostness::Word;
    (end, if connects { standard_start } else { past(end) })
}

/// Whether the `@` between `before` and `next` belongs to a path or a query, given the `login` read so far.
fn lies_after_host(scheme: &str, login: &str, before: &str, next: &str) -> bool {
    let (authority, path) = split_authority(before);
    let (host, names_host) = (hostness(host_of(authority)), is_host_and_no_revision(next));
    if path.is_empty() {
        return false;
    }
    if !has_valid_port(authority) {
        // `git@example.com:team/tool.git@main`
        return !login.is_empty() && host > Hostness::Word && !names_host;
    }
    let in_parameter = path.split_once('?').is_some_and(|(path, query)| {
        query.contains('=') && (host > Hostness::Word || !path.is_empty() || !login.is_empty() && !names_host)
    });
    let is_mailbox =
        path.matches('/').count() > 1 && path.bytes().all(|byte| byte.is_ascii_lowercase() || b"/._-".contains(&byte));
    let has_password = login.contains(':') || authority.contains(':');
    match host {
        _ if in_parameter || is_mailbox => true,
        Hostness::Sure => true,
        Hostness::Likely => !(has_password && names_host),
        Hostness::Word => {
            let is_package = scheme.starts_with("git") || path.ends_with(".git") || path.ends_with('/');
            !names_host && (!has_password || is_package || is_version(next))
        }
    }
}

fn has_valid_port(authority: &str) -> bool {
    let is_port = |port: &str| port.is_empty() || port.parse::<u16>().is_ok() || references::is_reference(port);
    authority.starts_with('[') || authority.rsplit_once(':').is_none_or(|(_, port)| is_port(port))
}

fn hostness(host: &str) -> Hostness {
    match Host::parse(host) {
        _ if references::is_reference(host) => Hostness::Likely,
        Ok(Host::Domain(name)) => match name.trim_end_matches('.').split('.').count() {
            1 if name != "localhost" => Hostness::Word,
            2 => Hostness::Likely,
            _ => Hostness::Sure,
        },
        // A short number parses as an address in 0.0.0.0/8.
        Ok(Host::Ipv4(address)) if address.octets()[0] == 0 && !host.contains('.') => Hostness::Word,
        Ok(_) => Hostness::Sure,
        Err(_) => Hostness::Word,
    }
}

fn is_host_and_no_revision(authority: &str) -> bool {
    let host = host_of(authority);
    let has_port = host.len() + 1 < authority.len() && has_valid_port(authority);
    let is_address = host.parse::<std::net::Ipv4Addr>().is_ok() || host.starts_with('[');
    has_port || is_address || hostness(host) > Hostness::Word && !is_version(host) && !references::is_reference(host)
}

fn is_version(text: &str) -> bool {
    let major = text.trim_start_matches(['v', '^', '~']).split(['.', 'x']).next().unwrap_or(text);
    let is_commit = text.len() >= 7 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    major.parse::<u32>().is_ok() || is_commit || text == "latest"
}

/// How far into `after`, which follows `://`, a password reaches that the quote or space at `stop` would cut in two.
/// Only a URL that `opens_text` can hold a space.
pub fn past_quotes(after: &str, stop: usize, opens_text: bool) -> usize {
    let (word, rest) = after.split_at(stop);
    let authority = split_authority(word).0;
    let Some((user, port)) = authority.split_once(':').filter(|_| !word.contains('@') && !word.starts_with('[')) else {
        return 0;
    };
    let Some((password, host)) = rest[..rest.floor_char_boundary(LONGEST_QUOTED)].split_once('@') else { return 0 };
    let is_address = !port.is_empty() && has_valid_port(authority);
    let is_whole_value = opens_text && !host.contains(char::is_whitespace) && hostness(user) == Hostness::Word;
    // These join strings in code, or part the members of JSON.
    let leaves_string = ["\"+", "'+", "\",", "',", "://", "\n", "\\n"].iter().any(|mark| password.contains(mark));
    let fits = is_whole_value || !is_address && !password.contains(char::is_whitespace);
    if fits && !leaves_string && word_end(host) > 0 { stop + password.len() } else { 0 }
}
