//! Credentials that a name gives away: `NAME=V`, `Name: V`, `--name V`, `${NAME:-V}`.

use std::ops::Range;

use super::names::{Naming, naming};
use super::{Evidence, Hit, range_in, references, values};
use crate::support::words::listed;

const SCHEMES: &str = "bearer basic token bot apikey api-key key sentry-bearer ssws";
/// What a secret store's client has before a secret's name, and the flag after it that gives the value.
const VALUE_FLAGS: &[(&str, &str)] =
    &[("secret set ", " --body"), ("secret set ", " -b"), ("--name ", " --value"), ("--name ", " --secret-string")];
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
    if crate::support::syntax::looks_like_json(credential) || credential == key {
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
    let mut judged = 0;
    for word in text.split(|character| !in_name(character)).filter(|word| word.len() >= 2) {
        let name = range_in(text, word);
        let before = &text[..name.start];
        let in_path = before.ends_with('/') && !before.ends_with("//");
        if name.start < judged || in_path {
            continue;
        }
        let Some((value, evidence)) = Assignment::at(text, name.clone(), prose).and_then(|found| found.value()) else {
            continue;
        };
        let range = range_in(text, value);
        judged = range.end;
        let name = Some(name).filter(|_| word != "Bearer");
        hits.extend(evidence.map(|evidence| Hit { name, ..Hit::new(range, evidence) }));
    }
    hits
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    /// `=`, or the space after a flag.
    Assigns,
    Colon,
    Space,
}

/// A word that something follows which could be its value.
struct Assignment<'a> {
    text: &'a str,
    before: &'a str,
    name: &'a str,
    name_is_quoted: bool,
    link: Link,
    /// No space stands before a `=`, as in a shell, or the name is a flag.
    tight: bool,
    rest: &'a str,
    prose: bool,
}

impl<'a> Assignment<'a> {
    fn at(text: &'a str, name: Range<usize>, prose: bool) -> Option<Self> {
        let (before, after, name) = (&text[..name.start], &text[name.end..], &text[name]);
        let past_name = after.trim_start_matches(['\\', '"', '\'']);
        let spaced = past_name.trim_start_matches([' ', '\t']);
        let (unspaced, is_flag) = (spaced.len() == past_name.len(), name.starts_with('-'));
        let past_sign = || spaced[1..].trim_start_matches([' ', '\t']);
        let stored = VALUE_FLAGS
            .iter()
            .filter(|(lead, _)| before.ends_with(lead))
            .find_map(|(_, flag)| after.strip_prefix(flag)?.strip_prefix([' ', '=']));
        let takes_next_word = is_flag || name == "Bearer" || !prose && name.contains('_');
        let (link, rest) = match (spaced.as_bytes(), stored) {
            // In `postgres://token:…` the word is a user or a scheme, which the URL's own reading covers.
            _ if before.ends_with("://") => return None,
            (_, Some(value)) => (Link::Assigns, value),
            ([b':', b'/', b'/', ..] | [b':', b':', ..] | [b'=', b'=', ..], _) => return None,
            // One part of an id such as `arn:aws:secretsmanager:…:secret:NAME`.
            ([b':', next, ..], _) if *next != b' ' && after.starts_with(':') && before.ends_with(':') => return None,
            ([b'=', b' ', ..], _) if unspaced && !prose => return None,
            ([b'=', ..], _) => (Link::Assigns, past_sign()),
            ([b':', ..], _) => (Link::Colon, past_sign()),
            // These programs prompt for the password, and take the next word for the database.
            _ if name == "--password" && follows_prompting_program(before) => return None,
            ([first, ..], _) if *first != b'-' && after.starts_with(' ') && takes_next_word => {
                (if is_flag { Link::Assigns } else { Link::Space }, spaced)
            }
            _ => return None,
        };
        let (name_is_quoted, tight) =
            (past_name.len() < after.len(), unspaced || !prose && (is_flag || stored.is_some()));
        Some(Self { text, before, name, name_is_quoted, link, tight, rest, prose })
    }

    /// The value, if the name is a credential's, and whether it is one.
    fn value(&self) -> Option<(&'a str, Option<Evidence>)> {
        if matches!(self.name, "-u" | "--user") {
            let password = unquoted(self.rest).0.split_once(':')?.1;
            let is_group_id = password.parse::<u32>().is_ok();
            return Some((password, values::judge(password, Naming::Password).filter(|_| !is_group_id)));
        }
        let naming = naming(self.name)?;
        let (value, quoted) = unquoted(self.rest);
        let value = match without_scheme(if quoted { value } else { self.rest }) {
            (Some(_), credential) if quoted => credential,
            (Some(_), credential) => unquoted(credential).0,
            (None, _) => value,
        };
        let lead = &self.text[..range_in(self.text, self.rest).start];
        if quoted && closes_a_quote(lead, self.rest) && !values::looks_random(value) {
            return None;
        }
        let evidence = values::judge(value, if self.is_explicit(quoted) { naming } else { Naming::Perhaps });
        Some((value, evidence.filter(|_| !is_pattern(value) && (quoted || !self.is_code(value)))))
    }

    /// A bare word after a colon is usually the rest of a sentence, and one after ` = ` a variable.
    fn is_explicit(&self, quoted: bool) -> bool {
        // On a saved command line, `--secret` is followed by a secret's name more often than by its value.
        if self.name == "--secret" && !self.before.is_empty() {
            return false;
        }
        let assigns = self.link == Link::Assigns;
        let is_literal = quoted && (self.name_is_quoted || assigns);
        let is_header =
            !self.prose && self.link == Link::Colon && (self.before.is_empty() || self.before.ends_with(QUOTES));
        let is_variable = assigns && self.tight && !(self.prose && self.name.contains(char::is_lowercase));
        is_literal || is_header || is_variable
    }

    /// A call, an index or a field: `token=get_token()`, `connect(password=settings.password)`.
    fn is_code(&self, value: &str) -> bool {
        let callee = value.find(['(', '[', '`']).map(|at| value[..at].trim_end_matches('\\'));
        let is_argument = self.before.ends_with(['(', ' ']) && self.name.starts_with(char::is_lowercase);
        callee.is_some_and(|callee| self.prose || values::is_wordy(callee))
            || is_argument && value.contains('.') && values::is_wordy(value)
    }
}

fn follows_prompting_program(before: &str) -> bool {
    const REACH: usize = 256;
    let command =
        before[before.floor_char_boundary(before.len().saturating_sub(REACH))..].rsplit(['|', ';', '&']).next();
    let mut words = command.unwrap_or_default().split([' ', '(', '/']);
    words.any(|word| listed("psql pg_dump pg_restore mysqldump", word))
}

fn is_pattern(value: &str) -> bool {
    [".*", ".+", "[^", "\\s", "\\S", "\\w", "[A-Z", "[a-z", "[0-9"].iter().any(|class| value.contains(class))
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
pub fn unquoted(text: &str) -> (&str, bool) {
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
