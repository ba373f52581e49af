//! Credentials that a name gives away: `NAME=V`, `Name: V`, `--name V`, `${NAME:-V}`.

use std::ops::Range;

use super::names::{Naming, naming};
use super::{Evidence, Hit, range_in, references, values};
use crate::words::listed;

const SCHEMES: &str = "bearer basic token bot apikey api-key key sentry-bearer ssws";
/// Programs that take a password after a short flag. MySQL's has no space after it.
const PASSWORD_FLAGS: &[(&str, &str)] = &[
    ("mysql", "-p"),
    ("mysqldump", "-p"),
    ("mariadb", "-p"),
    ("sshpass", "-p "),
    ("twine", "-p "),
    ("mongosh", "-p "),
    ("login", "-p "),
    ("redis-cli", "-a "),
    ("sqlcmd", "-P "),
];
const QUOTES: [char; 2] = ['"', '\''];

/// The whole of `text` as the value of `key`.
pub fn whole_value(key: &str, text: &str) -> Option<Hit> {
    let value = text.trim().trim_matches(QUOTES);
    let (scheme, credential) = without_scheme(value);
    let remarked = credential
        .split_once(' ')
        .filter(|(key, remark)| remark.trim_start().starts_with(['#', '(', '/']) && values::looks_random(key));
    let credential = remarked.map_or(credential, |(key, _)| key);
    let by_scheme = scheme.filter(|scheme| scheme.eq_ignore_ascii_case("bearer")).map(|_| Naming::Perhaps);
    let naming = naming(key).or(by_scheme)?;
    if key.to_lowercase().contains("cookie") && value.contains('=') {
        let mut values = value.split(';').filter_map(|pair| Some(pair.split_once('=')?.1.trim()));
        let random = values.any(|value| values::judge(value, Naming::Perhaps).is_some());
        return random.then(|| Hit::new(range_in(text, value), Evidence::Name));
    }
    if crate::syntax::looks_like_json(credential) || credential == key {
        return None;
    }
    Some(Hit::new(range_in(text, credential), values::judge(credential, naming)?))
}

fn without_scheme(value: &str) -> (Option<&str>, &str) {
    match value.split_once(' ') {
        Some((scheme, rest)) if scheme.len() < 16 && listed(SCHEMES, &scheme.to_lowercase()) => {
            (Some(scheme), rest.trim())
        }
        _ => (None, value),
    }
}

/// Literal defaults of references, judged by the variable's name or by the key that holds the reference.
pub fn reference_defaults(key: Option<&str>, text: &str) -> Vec<Hit> {
    let mut hits = Vec::new();
    for reference in references::find(text) {
        let Some(default) = reference.default else { continue };
        let value = &text[default.clone()];
        let alone = without_scheme(text.trim()).1.len() == reference.range.len();
        let variable = Some(&text[reference.name.clone()]).filter(|name| naming(name).is_some());
        if references::find(value).is_empty() && !value.contains("${") {
            hits.extend(super::hits(variable.or(key.filter(|_| alone)), value, false).into_iter().map(|hit| Hit {
                range: default.start + hit.range.start..default.start + hit.range.end,
                name: Some(reference.name.clone()),
                ..hit
            }));
        }
    }
    hits
}

/// Named values anywhere in a command line, a connection string, a header list, JSON or a comment.
pub fn assignments(text: &str, prose: bool) -> Vec<Hit> {
    let mut hits: Vec<Hit> = Vec::new();
    let in_name = |character: char| character.is_alphanumeric() || "_-.".contains(character);
    let (mut judged, mut password_flag) = (0, None);
    for word in text.split(|character| !in_name(character)).filter(|word| word.len() >= 2) {
        let name = range_in(text, word);
        let (before, after) = (&text[..name.start], &text[name.end..]);
        password_flag =
            PASSWORD_FLAGS.iter().find(|(program, _)| *program == word).map(|(_, flag)| *flag).or(password_flag);
        if name.start < judged || before.ends_with('/') && !before.ends_with("//") {
            continue;
        }
        let by_flag = password_flag.filter(|flag| word.starts_with(flag.trim_end()) && before.ends_with(' '));
        let found = match by_flag {
            Some(flag) => password_flag.take().and_then(|_| password_after(flag, &text[name.start..])),
            None => value_after(word, text, name.clone(), after, prose),
        };
        if let Some((value, evidence)) = found {
            let range = range_in(text, value);
            judged = range.end;
            let name = Some(name).filter(|_| word != "Bearer" && by_flag.is_none());
            hits.extend(evidence.map(|evidence| Hit { name, ..Hit::new(range, evidence) }));
        }
    }
    hits.extend(driver_password(text));
    hits
}

fn password_after<'a>(flag: &str, text: &'a str) -> Option<(&'a str, Option<Evidence>)> {
    let password = unquoted(text.strip_prefix(flag)?).0;
    Some((password, values::judge(password, Naming::Password)))
}

/// The value that `word`, which is at `name` in `text`, names, and whether it is a credential.
fn value_after<'a>(
    word: &str,
    text: &'a str,
    name: Range<usize>,
    after: &'a str,
    prose: bool,
) -> Option<(&'a str, Option<Evidence>)> {
    let before = &text[..name.start];
    let past_name = after.trim_start_matches(['\\', '"', '\'']);
    let quoted_name = past_name.len() < after.len();
    let spaced = past_name.trim_start_matches([' ', '\t']);
    let tight = spaced.len() == past_name.len();
    let is_flag = word.starts_with('-');
    let (assigned, rest) = match spaced.as_bytes() {
        // In `postgres://token:…` the word is a user or a scheme, which the URL's own reading covers.
        _ if before.ends_with("://") => return None,
        [b':', b'/', b'/', ..] | [b':', b':', ..] | [b'=', b'=', ..] => return None,
        [b'=', b' ', ..] if tight && !prose => return None,
        [separator @ (b'=' | b':'), ..] => (*separator == b'=', spaced[1..].trim_start_matches([' ', '\t'])),
        [first, ..]
            if after.starts_with(' ')
                && *first != b'-'
                && (is_flag || word == "Bearer" || !prose && word.contains('_')) =>
        {
            (is_flag, spaced)
        }
        _ => return None,
    };
    if matches!(word, "-u" | "--user") {
        let password = unquoted(rest).0.split_once(':')?.1;
        return Some((
            password,
            values::judge(password, Naming::Password).filter(|_| password.parse::<u32>().is_err()),
        ));
    }
    let naming = naming(word)?;
    // On a saved command line, `--secret` is followed by a secret's name more often than by its value.
    let naming = if word == "--secret" && !before.is_empty() { Naming::Perhaps } else { naming };
    let (value, quoted) = unquoted(rest);
    let value = match without_scheme(if quoted { value } else { rest }) {
        (Some(_), credential) if quoted => credential,
        (Some(_), credential) => unquoted(credential).0,
        (None, _) => value,
    };
    if quoted && closes_a_quote(&text[..range_in(text, rest).start], rest) && !values::looks_random(value) {
        return None;
    }
    // A bare word after a colon is usually the rest of a sentence, and one after ` = ` a variable.
    let header = (before.is_empty() || before.ends_with(QUOTES)) && spaced.starts_with(':');
    let explicit = quoted && (quoted_name || assigned)
        || !prose && (header || assigned && (tight || is_flag))
        || assigned && tight && !word.contains(char::is_lowercase);
    let call = value.find(['(', '[', '`']).is_some_and(|at| prose || values::is_wordy(&value[..at]))
        || value.contains('.')
            && values::is_wordy(value)
            && before.ends_with(['(', ' '])
            && word.starts_with(char::is_lowercase);
    let pattern =
        [".*", ".+", "[^", "\\s", "\\S", "\\w", "[A-Z", "[a-z", "[0-9"].iter().any(|class| value.contains(class));
    let evidence = values::judge(value, if explicit { naming } else { Naming::Perhaps });
    Some((value, evidence.filter(|_| !pattern && (quoted || !call))))
}

/// Whether the quote that `rest` starts with ends a string, as in `grep "password=" src`.
fn closes_a_quote(before: &str, rest: &str) -> bool {
    const LOOKBACK: usize = 1024;
    let escaped = rest.starts_with('\\');
    let Some(quote) = rest.trim_start_matches('\\').chars().next().filter(|_| before.len() <= LOOKBACK) else {
        return false;
    };
    before.match_indices(quote).filter(|(at, _)| before[..*at].ends_with('\\') == escaped).count() % 2 == 1
}

/// The value at the start of `text`, and whether it was in quotes.
fn unquoted(text: &str) -> (&str, bool) {
    const LONGEST: usize = 8192;
    let text = &text[..text.floor_char_boundary(LONGEST)];
    let opened = text.trim_start_matches('\\');
    if let Some(quote) = opened.chars().next().filter(|first| QUOTES.contains(first)) {
        let inner = opened[1..].split([quote, '\n']).next().unwrap_or(opened);
        return (inner.trim_end_matches('\\'), true);
    }
    if let Some(end) = text.strip_prefix('<').and_then(|rest| rest.find('>')) {
        return (&text[..end + 2], false);
    }
    let word =
        text.split(|next: char| next.is_whitespace() || next == '|' || QUOTES.contains(&next)).next().unwrap_or(text);
    let starts_next_pair = |rest: &str| {
        let name = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_- ".contains(byte)).count();
        rest.starts_with('&') || name > 0 && rest[name..].starts_with('=')
    };
    let end = word.match_indices([';', ',', '&']).map(|(at, _)| at).find(|at| starts_next_pair(&text[at + 1..]));
    let value = word[..end.unwrap_or(word.len())].trim_end_matches([';', ',', '\\']);
    let value = if value.contains(['(', '{']) { value } else { value.trim_end_matches([')', '}']) };
    (value.trim_end_matches(":*"), false)
}

/// The password of a Go driver's `user:password@tcp(host)/db`.
fn driver_password(text: &str) -> Option<Hit> {
    let (user_info, host) = text.split_once("@tcp(")?;
    let password = user_info.rsplit([' ', '=', '"']).next()?.split_once(':')?.1;
    let evidence = super::urls::judge_password(password, host.split([':', ')']).next()?)?;
    Some(Hit { in_url: true, ..Hit::new(range_in(text, password), evidence) })
}
