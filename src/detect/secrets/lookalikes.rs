//! Values whose own form says that they are no credential, whatever they are stored under.

use super::values::is_wordy;
use crate::support::words::{self, listed};

const TOP_DOMAINS: &str =
    "com net org edu gov int io ai app dev cloud tech info biz xyz local internal lan example test";
const MODEL_FAMILIES: &str = "claude gpt chatgpt o gemini gemma llama codellama mistral mixtral codestral devstral qwen \
    deepseek grok kimi glm phi command nova titan sonar minimax whisper embedding embed voyage bge";

pub fn is_lookalike(value: &str) -> bool {
    is_date(value) || is_version(value) || is_host(value) || is_model(value) || is_package(value)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether each run of letters and digits is a word, a number, or a short name such as `4o` or `OAuth2`.
fn has_no_random_run(text: &str) -> bool {
    let is_name = |run: &str| run.len() <= 4 || run.len() <= 8 && words::pieces(run).into_iter().any(is_word);
    runs(text).all(|run| is_name(run) || is_number(run) || is_wordy(run))
}

fn is_word(run: &str) -> bool {
    let is_hex = run.bytes().all(|byte| byte.is_ascii_hexdigit());
    run.len() >= 3 && !is_hex && run.chars().all(char::is_alphabetic) && run.contains(['a', 'e', 'i', 'o', 'u', 'y'])
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric()).filter(|run| !run.is_empty())
}

/// `2026-03-31`, with a time or a label such as `-preview` after it; `31.03.2026`; `20260331T120000Z`.
fn is_date(value: &str) -> bool {
    let is_compact = |(day, time): (&str, &str)| day.len() == 8 && is_number(day) && time.len() == 6 && is_number(time);
    if value.trim_end_matches('Z').split_once('T').is_some_and(is_compact) {
        return true;
    }
    let Some((date, rest)) = value.split_at_checked(10) else { return false };
    let is_year = |part: &str| part.parse().is_ok_and(|year: u16| (1970..2200).contains(&year));
    let is_day = |part: &str| part.parse().is_ok_and(|day: u8| (1..=31).contains(&day));
    let is_time = rest.bytes().all(|byte| byte.is_ascii_digit() || b"TZUC :.+-_".contains(&byte));
    let is_label = rest.starts_with(['-', '.']) && is_wordy(rest);
    match date.split(['-', '/', '.']).collect::<Vec<_>>()[..] {
        [year, first, second] | [first, second, year] if is_year(year) && is_day(first) && is_day(second) => {
            is_time || is_label
        }
        _ => false,
    }
}

/// `4.12.0`, `v2.3.1-beta.4`, `^1.2`.
fn is_version(value: &str) -> bool {
    let bare = value.trim_start_matches(['v', '^', '~', '>', '=']);
    let (numbers, label) = bare.split_at(bare.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(bare.len()));
    let parts = || numbers.trim_end_matches('.').split('.');
    let is_short = |part: &str| is_number(part) && part.len() <= 4;
    let is_label = label.chars().all(|c| c.is_ascii_alphanumeric() || "-+.".contains(c)) && has_no_random_run(label);
    let is_set_off = label.is_empty() || label.starts_with(['-', '+']) || label.ends_with(char::is_numeric);
    is_set_off && parts().all(is_short) && parts().count() >= if bare.len() < value.len() { 2 } else { 3 } && is_label
}

/// A name in DNS or an address, perhaps with a port and a plain path.
fn is_host(value: &str) -> bool {
    let (authority, path) = value.split_once('/').unwrap_or((value, ""));
    let with_port = authority.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let host = with_port.map_or(authority, |(host, _)| host);
    let is_spelled_so = host.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'));
    let is_named = host.rsplit_once('.').is_some_and(|(name, top)| {
        let is_country = top.len() == 2 && top.bytes().all(|byte| byte.is_ascii_lowercase());
        listed(TOP_DOMAINS, top) || is_country && (name.contains('.') || with_port.is_some())
    });
    let is_address = host == "localhost" || host.parse::<std::net::Ipv4Addr>().is_ok();
    is_spelled_so && (is_named || is_address) && has_no_random_run(path)
}

/// `gpt-4o-mini`, `vendor/Llama-3.1-70B`: a family, a release, and nothing random.
fn is_model(value: &str) -> bool {
    let is_family = |run: &str| {
        let family = run.trim_end_matches(char::is_numeric).to_lowercase();
        run.len() > 1 && listed(MODEL_FAMILIES, &family)
    };
    let is_release = |run: &str| run.contains(char::is_numeric) && run.matches(char::is_numeric).count() <= 2;
    let is_spelled_so = value.chars().all(|c| c.is_ascii_alphanumeric() || "-./:@".contains(c)) && value.contains('-');
    is_spelled_so && runs(value).take(3).any(is_family) && runs(value).any(is_release) && has_no_random_run(value)
}

/// `@scope/name`, `name@1.2.0`: what follows a flag that takes no value.
fn is_package(value: &str) -> bool {
    let pinned = value.rsplit_once('@').or(value.split_once("=="));
    let pinned = pinned.filter(|(_, version)| *version == "latest" || is_version(version));
    let name = pinned.map_or(value, |(name, _)| name);
    let is_spelled_so = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.' | b'@' | b'/'));
    (pinned.is_some() || name.starts_with('@') && name.contains('/')) && is_spelled_so && has_no_random_run(name)
}

/// Words and numbers joined by punctuation, as in an article's address or a resource's name.
pub fn is_slug(value: &str) -> bool {
    let is_joined = value.chars().all(|c| c.is_alphanumeric() || "-_./:+".contains(c));
    let words: usize = runs(value).filter(|run| is_word(run)).map(str::len).sum();
    is_joined && words >= 6 && words * 4 >= value.len() && has_no_random_run(value)
}
