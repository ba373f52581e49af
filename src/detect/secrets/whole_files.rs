//! Credentials in files that have no structure to go by. These are large and full of examples, so little counts.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::names::{Naming, naming};
use super::{
    Evidence, Hit, Secret, ValuePosition, formats, is_placeholder, range_in, references, samples, urls, values,
};
use crate::support::host::HostScope;
use crate::support::syntax::Text;
use crate::support::words::{self, listed};

const LONGEST_URL: usize = 1024;
const LONGEST_NAME: usize = 128;
/// Words that make a host an example's.
const EXAMPLE_HOST_WORDS: &str = "example host hostname domain yourdomain mydomain company mycompany acme \
    contoso foo target victim attacker evil your my xx xxx xxxx xxxxx abc xyz";
/// Words in the names of random values that open nothing by themselves.
const PASSING_WORDS: &str = "session csrf xsrf progress cancel cancellation resume lock cookie cookies license";

/// A part of every name that [`naming`] takes for a machine-made credential's.
static CUES: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    let cues = ["key", "token", "secret", "pass", "pwd", "auth", "bearer", "credential", "jwt", "_pat"];
    AhoCorasick::builder().ascii_case_insensitive(true).build(cues).ok()
});

/// Providers' tokens, and passwords in URLs to real hosts, in instructions or code. In order of position.
pub fn in_prose(text: &Text) -> Vec<Secret> {
    located(text, Vec::new())
}

/// What [`in_prose`] finds, and machine-made values under a credential's name, in a log, a login file or settings.
pub fn machine_made(text: &Text) -> Vec<Secret> {
    located(text, named(text))
}

fn located(text: &Text, mut hits: Vec<Hit>) -> Vec<Secret> {
    hits.extend(formats::find_where(text, &|token| !samples::is_sample(token)));
    hits.retain(|hit| !["...", "…"].iter().any(|ellipsis| text[hit.range.end..].starts_with(ellipsis)));
    let addresses = addresses(text);
    hits.extend(addresses.iter().flat_map(|address| passwords(text, &text[address.clone()])));
    let replies = if hits.is_empty() { Vec::new() } else { example_replies(text) };
    let locate = |hit: Hit| {
        let address = holding(&addresses, &hit).map(|address| &text[address.clone()]);
        let shares_file = hit.evidence == Evidence::Name && address.is_some_and(links_to_media);
        let counts = !shares_file && !is_declared_public(text, &hit) && holding(&replies, &hit).is_none();
        counts.then(|| Hit { in_url: address.is_some(), ..hit }.locate(text, None, ValuePosition::Text))
    };
    super::without_overlaps(hits).into_iter().filter_map(locate).collect()
}

/// Google gives browser keys the format of its secret ones, so only a comment just above can tell them apart.
fn is_declared_public(text: &str, hit: &Hit) -> bool {
    let above = text[text.floor_char_boundary(hit.range.start.saturating_sub(300))..hit.range.start]
        .lines()
        .rev()
        .skip(1)
        .take(3);
    let says_so = |line: &str| {
        line.trim_start().starts_with(['/', '#', '*'])
            && ["is public", "public key", "public api key"].iter().any(|words| line.to_lowercase().contains(words))
    };
    text[hit.range.clone()].starts_with("AIza") && above.into_iter().any(says_so)
}

/// The one of the sorted ranges that a hit starts in.
fn holding<'a>(ranges: &'a [Range<usize>], hit: &Hit) -> Option<&'a Range<usize>> {
    ranges
        .get(ranges.partition_point(|range| range.end <= hit.range.start))
        .filter(|range| range.start < hit.range.start)
}

/// The token in a link to a picture opens only that picture.
fn links_to_media(address: &str) -> bool {
    let ending = address.split_once('?').and_then(|(path, _)| path.rsplit_once('.'));
    ending.is_some_and(|(_, ending)| listed("png jpg jpeg gif webp avif svg mp4 mp3 pdf", &ending.to_lowercase()))
}

/// The code blocks that are introduced as an example of a reply. An API's reference shows real-looking keys there,
/// whereas a leaked key stands in a request or a setting.
fn example_replies(text: &str) -> Vec<Range<usize>> {
    let announces = |line: &str| {
        let words = words::split(if line.len() <= LONGEST_NAME { line } else { "" });
        let has = |list| words.iter().any(|word| listed(list, word));
        has("example sample") && has("response reply")
    };
    let (mut found, mut previous, mut open) = (Vec::new(), "", None);
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        if line.starts_with("```") {
            match open.take() {
                Some((start, true)) => found.push(start..range_in(text, line).start),
                Some(_) => {}
                None => open = Some((range_in(text, line).start, announces(previous))),
            }
        }
        previous = line;
    }
    found
}

/// Each URL from the last letter of its scheme to the next space or quote.
fn addresses(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut end) = (Vec::new(), 0);
    for at in memchr::memmem::find_iter(text.as_bytes(), "://") {
        if at > end {
            let rest = &text[text.floor_char_boundary(at - 1)..text.floor_char_boundary(at + LONGEST_URL)];
            let address = &rest[..rest.find(|c: char| c.is_whitespace() || "\"'`\\".contains(c)).unwrap_or(rest.len())];
            end = range_in(text, address).end;
            found.push(range_in(text, address));
        }
    }
    found
}

fn passwords(text: &str, address: &str) -> Vec<Hit> {
    if !address.contains('@') {
        return Vec::new();
    }
    let (blanked, offset) = (references::blanked(address), range_in(text, address).start);
    let password = |url: urls::Url| {
        let (user, password) = url.user_info?.split_once(':')?;
        let is_token = matches!(password, "" | "x-oauth-basic");
        let password = if is_token { user } else { password };
        let decoded = percent_encoding::percent_decode_str(password).decode_utf8_lossy();
        // With a slash in it, the "password" is more often a port and a path.
        let is_literal = match is_token || password.contains('/') {
            true => samples::is_random(&decoded),
            false => !is_template(password) && !is_placeholder(&decoded) && !samples::is_made_up_password(&decoded),
        };
        let is_real = is_literal && values::judge_literal(&decoded, Naming::Password) == Some(Evidence::Name);
        let range = range_in(&blanked, password);
        (is_real && is_real_host(url.host))
            .then(|| Hit::new(offset + range.start..offset + range.end, Evidence::UserInfo))
    };
    urls::find(&blanked).into_iter().filter_map(password).collect()
}

/// A field of a format string or a template, or a part of a pattern, in any language.
fn is_template(password: &str) -> bool {
    let is_enclosed = [('{', '}'), ('<', '>'), ('[', ']'), ('(', ')')]
        .into_iter()
        .any(|(open, close)| password.contains(open) && password.contains(close));
    let is_verb = |rest: &str| rest.starts_with(['s', 'v', 'q', '(']);
    is_enclosed
        || password.starts_with(['$', ':', '{', '[', '(', '<'])
        || password.split('%').skip(1).any(is_verb)
        || password.contains(".*")
}

fn is_real_host(host: &str) -> bool {
    // Markdown's punctuation follows a host without a path.
    let host = host.trim_end_matches(|last: char| !last.is_ascii_alphanumeric());
    let is_documentation = ["192.0.2.", "198.51.100.", "203.0.113.", "1.2.3.4"].iter().any(|net| host.starts_with(net));
    host.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c))
        && host.contains('.')
        && HostScope::of(host) == HostScope::Public
        && !is_documentation
        && !host.to_lowercase().split(['.', '-']).any(|word| listed(EXAMPLE_HOST_WORDS, word))
}

/// `NAME=V`, `name: V`, `"name": "V"`, `--name V` and `Bearer V`, under any depth of escaping.
fn named(text: &str) -> Vec<Hit> {
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let (bytes, mut hits, mut read) = (text.as_bytes(), Vec::new(), 0);
    for cue in CUES.iter().flat_map(|cues| cues.find_iter(text)) {
        if cue.start() < read {
            continue;
        }
        let start = cue.start() - bytes[read..cue.start()].iter().rev().take_while(|byte| in_name(byte)).count();
        read = cue.end() + bytes[cue.end()..].iter().take_while(|byte| in_name(byte)).count();
        // The `n` of an escaped line break is not part of the name.
        let start = start + usize::from(bytes[..start].ends_with(b"\\") && b"nrt".contains(&bytes[start]));
        let name = &text[start..read];
        let Some(value) = value_after(name, &text[read..]) else { continue };
        let range = range_in(text, value);
        let is_whole = !text[range.end..].starts_with(['(', '[', '{', '<']) && !value.starts_with(['$', '%']);
        if is_whole && holds_credential(name) && is_credential(value) {
            hits.push(Hit {
                name: Some(start..read).filter(|_| name != "Bearer"),
                ..Hit::new(range.clone(), Evidence::Name)
            });
            read = range.end;
        } else if value.len() > LONGEST_NAME {
            // Each name inside the value would have its rest read again.
            read = range.end;
        }
    }
    hits
}

fn is_credential(value: &str) -> bool {
    samples::is_random(value)
        && references::find(value).is_empty()
        && values::judge(value, Naming::Token) == Some(Evidence::Name)
}

fn holds_credential(name: &str) -> bool {
    let is_passing = || words::split(name).iter().any(|word| listed(PASSING_WORDS, word));
    match Some(name).filter(|name| name.len() <= LONGEST_NAME).and_then(naming) {
        Some(Naming::Password | Naming::Token) => name.ends_with("SESSION_TOKEN") || !is_passing(),
        // Logs are full of random ids under `key`. A variable's name is chosen with more care.
        Some(Naming::Perhaps) => !name.contains(char::is_lowercase) && name.contains('_') && !is_passing(),
        Some(Naming::Pin) | None => false,
    }
}

/// What could be a machine-made value at the start of `rest`, which follows `name`.
fn value_after<'a>(name: &str, rest: &'a str) -> Option<&'a str> {
    const SHORTEST: usize = 12;
    const QUOTING: [char; 6] = ['\\', '"', '\'', '`', '*', ' '];
    let takes_next_word = rest.starts_with(' ') && (name.starts_with("--") || name == "Bearer");
    let linked = rest.trim_start_matches(QUOTING).strip_prefix(['=', ':', '：']).or(takes_next_word.then_some(rest))?;
    let value = linked.trim_start_matches(QUOTING);
    // The value would be the next line.
    if linked[..linked.len() - value.len()].ends_with('\\') {
        return None;
    }
    let value = ["Bearer ", "Basic ", "Token ", "token "].iter().find_map(|s| value.strip_prefix(s)).unwrap_or(value);
    let end = value.find(|c: char| !c.is_ascii_graphic() || "\"'`\\,;&|()[]{}<>".contains(c)).unwrap_or(value.len());
    Some(value[..end].trim_end_matches(['.', '*', ':'])).filter(|value| value.len() >= SHORTEST)
}

#[cfg(test)]
mod tests {
    use base64::Engine;
    use base64::engine::general_purpose::URL_SAFE_NO_PAD;

    use super::*;
    use crate::testing::{github_token, random};

    fn values(find: fn(&Text) -> Vec<Secret>, text: &str) -> Vec<String> {
        find(&Text::detached(text)).iter().map(|secret| secret.value.to_string()).collect()
    }

    #[test]
    fn prose_gives_up_tokens_and_passwords_for_real_hosts() {
        let (token, password) = (github_token(), random(16));
        let text = format!(
            "Send `{token}`.\nOpen [it](https://ci:Maple%2358@build.orchard.dev), or\n\
            connect('mysql://app:{password}@db.orchard.dev/a') with API_KEY={}",
            random(32)
        );
        assert_eq!(values(in_prose, &text), [token.as_str(), "Maple%2358", &password]);
        let in_url: Vec<bool> = in_prose(&Text::detached(&text)).iter().map(|secret| secret.in_url).collect();
        assert_eq!(in_url, [false, true, true]);
    }

    #[test]
    fn examples_and_templates_of_urls_are_silent() {
        for host in ["localhost", "db:5432", "10.1.2.3", "db.example.com", "your-db.orchard.dev", "{host}", "$HOST"] {
            assert_eq!(values(machine_made, &format!("mysql://app:{}@{host}/a", random(16))), [""; 0], "{host}");
        }
        for password in
            ["password", "admin123", "s3cr3t", "<pw>", "{cfg.pw}", "${PW}", "$pw", "%(pw)s", "#{pw}", "[^@]+", "****"]
        {
            let text = format!("mysql://app:{password}@db.orchard.dev/a");
            assert_eq!(values(machine_made, &text), [""; 0], "{password}");
        }
    }

    #[test]
    fn made_up_tokens_are_silent() {
        let claims = URL_SAFE_NO_PAD.encode(r#"{"name":"Jane Doe"}"#);
        for token in [
            format!("ghp_{}", &"aB1cD2eF3gH4iJ5kL6mN7oP8qR9sT0uV1wX2yZ"[..36]),
            format!("ghp_Fake{}", random(32)),
            format!("ghp_{}123456", random(30)),
            format!("ghp_{}", random(6).repeat(6)),
            format!("sk_test_4eC39HqLyjWD{}", random(12)),
            format!("{}.{claims}.{}", URL_SAFE_NO_PAD.encode(r#"{"alg":"HS256"}"#), random(43)),
        ] {
            assert_eq!(formats::find(&token).len(), 1, "{token}");
            assert_eq!(values(machine_made, &format!("API_TOKEN={token}")), [""; 0], "{token}");
        }
        assert_eq!(values(in_prose, &format!("sk_test_{}", random(24))).len(), 1);
    }

    #[test]
    fn an_example_of_a_reply_is_silent_and_one_of_a_request_is_not() {
        let (sent, returned) = (github_token(), github_token());
        let text = format!("Example response:\n\n```json\n{returned}\n```\nExample request:\n```\n{sent}\n```");
        assert_eq!(values(in_prose, &text), [sent]);
    }

    #[test]
    fn a_machine_made_value_under_a_credentials_name_is_found_in_any_syntax() {
        let key = random(30);
        for text in [
            r#"{"text":"first line\nMAPS_KEY=§\nlast line"}"#,
            r#"{"output":"{\"stdout\":\"{\\\"appSecret\\\": \\\"§\\\"}\"}"}"#,
            r#"{"command":"curl -H 'Authorization: Bearer §' localhost"}"#,
            "[default]\napi_key = §\r\n",
            "export DB_PASSWORD='§'",
            "deploy --token § now",
        ] {
            assert_eq!(values(machine_made, &text.replace('§', &key)), [key.as_str()], "{text}");
        }
    }

    #[test]
    fn ids_code_and_chosen_values_in_a_log_are_silent() {
        for text in [
            r#"{"sessionId":"§","key":"§","signature":"§","nextPageToken":"§","csrf_token":"§"}"#,
            r#"{"text":"API_KEY=\n§"}"#,
            "![chart](https://files.orchard.dev/chart.png?token=§)",
            "passphrase: options.srt.passphrase, password: dHVsaXBzLWFuZC1yb3Nlcw==",
            "token: §... password = Summer2024! secret = loadV2S3Secret(path) apiKey = config.oauth2.apiKey",
        ] {
            assert_eq!(values(machine_made, &text.replace('§', &random(30))), [""; 0], "{text}");
        }
    }

    #[test]
    fn no_mixture_of_marks_panics() {
        use proptest::strategy::Strategy;
        let key = random(30);
        let mut marks: Vec<&str> =
            "a:// @ : / ? # ; = \" ' \\ \\n ${ :- } { é Pwd= host= token -h a.b 1 ``` [".split(' ').collect();
        marks.extend([" ", "\n", &key]);
        let texts = proptest::collection::vec(0..marks.len(), 0..24)
            .prop_map(|picks| picks.into_iter().map(|at| marks[at]).collect::<String>());
        let check = |text: String| {
            let text = Text::detached(&text);
            let found = [machine_made(&text), super::super::in_value(None, &text, ValuePosition::Command)].concat();
            assert!(found.iter().all(|secret| !secret.value.is_empty()), "{text}");
            assert!(!urls::redacted(&text).contains(&format!("?{key}")), "{text}");
            Ok(())
        };
        proptest::test_runner::TestRunner::deterministic().run(&texts, check).unwrap();
    }

    #[test]
    fn a_secret_says_whether_a_machine_made_it() {
        let is_machine_made = |value: &str| {
            let key = Text::detached("PASSWORD");
            super::super::in_value(Some(&key), &Text::detached(value), ValuePosition::Env)[0].is_machine_made()
        };
        assert!([github_token(), random(16), "k#7Qz!2v^Wm9$Lx4".to_owned()].iter().all(|value| is_machine_made(value)));
        let typed =
            ["Summer2024!", "Orchard_Prod_2026!", "MyS3cur3P@ssw0rd!x", "postgres", &format!("ghp_Fake{}", random(32))];
        assert!(!typed.into_iter().any(is_machine_made));
    }
}
