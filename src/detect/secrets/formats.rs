//! Provider token formats. A pattern is compiled only once its prefix turns up.

use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder};

use super::{Evidence, Hit, encoded, range_in, values};

const SHORTEST_TOKEN: usize = 20;
const LONGEST_TOKEN: usize = 8192;
/// Bounds the work on one endless run of near misses.
const MAX_ATTEMPTS_A_RUN: usize = 256;
const ALPHABETS: &[(&str, &str)] = &[
    ("<uuid>", "<hex>{8}(?:-<hex>{4}){3}-<hex>{12}"),
    ("<alnum>", "[A-Za-z0-9]"),
    ("<urlsafe>", r"[\w-]"),
    ("<hex>", "[0-9a-fA-F]"),
    ("<base64>", "[A-Za-z0-9+/]"),
];

struct Format {
    name: &'static str,
    /// The prefix, or for a format without one a marker inside the token.
    cue: &'static str,
    prefixed: bool,
    pattern: &'static str,
    compiled: OnceLock<Option<Regex>>,
}

static FORMATS: LazyLock<Vec<Format>> = LazyLock::new(|| {
    let mut formats = Vec::new();
    for row in include_str!("formats.tsv").lines().filter(|row| !row.starts_with('#')) {
        let [name, cues, pattern] = row.split('\t').collect::<Vec<_>>()[..] else { continue };
        formats.extend(cues.split(' ').map(|cue| {
            let prefixed = !cue.starts_with('*');
            Format { name, cue: cue.trim_start_matches('*'), prefixed, pattern, compiled: OnceLock::new() }
        }));
    }
    formats
});

/// The formats with a prefix by its first byte, and at 0 those without one.
static BY_FIRST_BYTE: LazyLock<Vec<Vec<&Format>>> = LazyLock::new(|| {
    let mut table = vec![Vec::new(); 256];
    for format in FORMATS.iter() {
        table[usize::from(format.cue.bytes().next().filter(|_| format.prefixed).unwrap_or(0))].push(format);
    }
    table
});

impl Format {
    fn regex(&self) -> Option<&Regex> {
        let compile = || {
            let pattern =
                ALPHABETS.iter().fold(self.pattern.to_owned(), |pattern, (name, set)| pattern.replace(name, set));
            RegexBuilder::new(&format!("^(?:{pattern})")).unicode(false).build().ok()
        };
        self.compiled.get_or_init(compile).as_ref()
    }

    /// The token of this format that `text` starts with.
    fn token<'a>(&self, text: &'a str) -> Option<&'a str> {
        let start = if self.prefixed { self.cue.len() } else { 0 };
        let body = text.as_bytes().get(start..text.len().min(LONGEST_TOKEN))?;
        let end = start + self.regex()?.find(body)?.end();
        let (token, rest) = text.split_at_checked(end)?;
        let whole = end == LONGEST_TOKEN || !rest.starts_with(|next: char| next.is_ascii_alphanumeric());
        (whole && values::is_random_body(&token[start..]) && !is_public_jwt(token)).then_some(token)
    }
}

/// The tokens in a text, and the runs of base64 that hold one.
pub fn find(text: &str) -> Vec<Hit> {
    find_where(text, &|_| true)
}

/// As [`find`], for the tokens that are `wanted`.
pub fn find_where(text: &str, wanted: &dyn Fn(&str) -> bool) -> Vec<Hit> {
    let mut hits = written_out(text);
    hits.retain(|hit| wanted(&text[hit.range.clone()]));
    // Each level of encoding is a quarter shorter, so all levels together take linear time.
    let inside = |(range, inner): (_, String)| Some(Hit::new(range, find_where(&inner, wanted).first()?.evidence));
    hits.extend(
        encoded::blobs(text).filter_map(inside).filter(|hit| !opens_throwaway_cluster(&text[..hit.range.start])),
    );
    super::without_overlaps(hits)
}

/// Whether what follows `before` is the key in the kubeconfig of a cluster that a tool makes on one machine.
fn opens_throwaway_cluster(before: &str) -> bool {
    const REACH: usize = 1 << 13;
    const USERS: &[&str] = &["kind-", "admin@k3d-", "minikube", "docker-desktop"];
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(REACH))..];
    let user = near.strip_suffix("client-key-data: ").and_then(|near| near.rsplit_once("- name: "));
    user.is_some_and(|(_, user)| USERS.iter().any(|start| user.starts_with(start)))
}

fn written_out(text: &str) -> Vec<Hit> {
    if text.len() < SHORTEST_TOKEN {
        return Vec::new();
    }
    let mut hits = private_keys(text);
    let is_token_byte = |byte: &u8| {
        byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'~' | b'+' | b'/' | b'=' | b':' | b'%')
    };
    let next = |at| super::runs::next(text.as_bytes(), at, SHORTEST_TOKEN, is_token_byte);
    for run in std::iter::successors(next(0), |run| next(run.end)) {
        let (before, run) = (&text[..run.start], &text[run]);
        // In text that was not decoded, the `n` of `\n` is not part of the word after it.
        let run = if before.ends_with('\\') && run.starts_with(['n', 'r', 't']) { &run[1..] } else { run };
        if !before.ends_with(";base64,") && run.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase()) {
            tokens_in(run, &mut |name, token| hits.push(Hit::new(range_in(text, token), Evidence::Format(name))));
        }
    }
    hits
}

fn tokens_in<'a>(run: &'a str, found: &mut impl FnMut(&'static str, &'a str)) {
    let marked: Vec<&Format> = BY_FIRST_BYTE[0].iter().copied().filter(|format| run.contains(format.cue)).collect();
    let (mut at, mut attempts) = (0, 0);
    while run.len() - at >= SHORTEST_TOKEN && attempts < MAX_ATTEMPTS_A_RUN {
        let rest = &run[at..];
        let prefixed = BY_FIRST_BYTE[usize::from(rest.as_bytes()[0])].iter();
        let mut cued = prefixed.filter(|format| rest.starts_with(format.cue)).chain(&marked).peekable();
        let token = (cued.peek().is_some() && starts_word(&run[..at]))
            .then(|| cued.inspect(|_| attempts += 1).find_map(|format| Some((format, format.token(rest)?))));
        at += token.flatten().map_or(1, |(format, token)| {
            // A cue such as `AccountKey=` names the secret and is not part of it.
            found(format.name, if format.cue.ends_with('=') { &token[format.cue.len()..] } else { token });
            attempts = 0;
            token.len()
        });
    }
}

/// Whether a token can start after `before`: not inside a word, nor by chance inside a blob of base64.
fn starts_word(before: &str) -> bool {
    const BLOB: usize = 32;
    match before.as_bytes() {
        [] | [.., b'%', _, _] | [.., b'.' | b'=' | b':' | b'~'] => true,
        [.., last] if last.is_ascii_alphanumeric() => false,
        _ => {
            let lead = &before[before.len().saturating_sub(BLOB)..];
            lead.len() < BLOB || lead.contains(['.', '=', ':']) || values::is_wordy(lead)
        }
    }
}

/// Supabase's `anon` key is meant for browsers, and its `supabase-demo` keys ship with every local install.
fn is_public_jwt(token: &str) -> bool {
    jwt_claims(token).is_some_and(|claims| claims["role"] == "anon" || claims["iss"] == "supabase-demo")
}

pub fn jwt_claims(token: &str) -> Option<serde_json::Value> {
    serde_json::from_str(&encoded::decoded(token.strip_prefix("eyJ")?.split('.').nth(1)?)?).ok()
}

fn private_keys(text: &str) -> Vec<Hit> {
    const OPENING: &str = "-----BEGIN ";
    let Some(first) = memchr::memmem::find(text.as_bytes(), OPENING.as_bytes()) else { return Vec::new() };
    let blocks = text[first..].split(OPENING).skip(1).filter_map(|block| {
        let (label, rest) = block.split_once("-----")?;
        let body = rest.split("-----").next()?;
        let mut lines = body.split(|character: char| !character.is_ascii_alphanumeric() && !"+/=".contains(character));
        let last = lines.rfind(|line| line.len() >= 32 && values::is_random_body(line));
        let closing = rest[body.len()..].strip_prefix("-----END ").and_then(|end| end.get(..label.len() + 5));
        let end = range_in(text, closing.or(last)?).end;
        let is_key = label.contains("PRIVATE KEY") && last.is_some();
        is_key.then(|| Hit::new(range_in(text, block).start - OPENING.len()..end, Evidence::Format("private key")))
    });
    blocks.collect()
}

#[cfg(test)]
mod tests {
    use proptest::strategy::{Strategy, ValueTree};
    use proptest::test_runner::TestRunner;

    use super::*;

    #[test]
    fn every_format_finds_a_token_made_from_its_pattern_and_not_its_first_half() {
        let mut runner = TestRunner::deterministic();
        for format in FORMATS.iter() {
            let regex = format.regex().unwrap_or_else(|| panic!("{} does not compile", format.name));
            let ascii = format!("(?-u){}", &regex.as_str()[1..]).replace(r"[\w-]", "[A-Za-z0-9]");
            let body = proptest::string::string_regex(&ascii).unwrap().new_tree(&mut runner).unwrap().current();
            let prefix = if format.prefixed { format.cue } else { "" };
            let hits = find(&format!("use {prefix}{body} here"));
            assert!(matches!(&hits[..], [hit] if hit.range.end == 4 + prefix.len() + body.len()), "{}", format.cue);
            assert!(find(&format!("use {prefix}{} here", &body[..12])).is_empty(), "{}", format.cue);
        }
    }
}
