//! Text that names a value kept elsewhere, in any client's or secret manager's syntax.

use std::borrow::Cow;
use std::ops::Range;

use super::values;

const LONGEST: usize = 2048;
/// Stands for each byte of a reference in [`blanked`] text.
const BLANK: &str = "\u{1}";
const MANAGERS: &[&str] = &[
    "op://",
    "pass://",
    "keeper://",
    "vault:",
    "ref+",
    "secretref+",
    "arn:aws:secretsmanager:",
    "projects/",
    "sm://",
    "berglas://",
    "@Microsoft.KeyVault(",
    "se://",
    "keychain:",
    "keyring:",
    "os.environ",
    "process.env",
    "env:",
    "file:",
    "encrypted:",
    "@secret:",
    "#{",
    "ENC[",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `${NAME}`
    Braced,
    /// `${NAME:-default}`
    WithDefault,
    /// `$NAME`
    Bare,
    /// `${env:NAME}`
    EnvPrefixed,
    /// `${input:id}`
    Input,
    /// `{env:NAME}`
    EnvWithoutDollar,
    /// `${{ secrets.NAME }}`
    Expression,
    /// `%NAME%`
    Percent,
    /// A command substitution, a template, or a variable that is not the environment's.
    Other,
}

#[derive(Clone, Debug)]
pub struct Reference {
    pub range: Range<usize>,
    pub form: Form,
    pub name: Range<usize>,
    pub default: Option<Range<usize>>,
}

/// The references in a string, in order.
pub fn find(text: &str) -> Vec<Reference> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(skipped) = memchr::memchr3(b'$', b'{', b'%', &text.as_bytes()[at..]) {
        at += skipped;
        match starting_at(text, at) {
            Some(reference) => at = found.push_mut(reference).range.end,
            None => at += 1,
        }
    }
    found
}

fn starting_at(text: &str, start: usize) -> Option<Reference> {
    let rest = &text[start..text.floor_char_boundary(start + LONGEST)];
    let reference = |length: usize, form, name: &str, default: Option<&str>| {
        let (name, default) = (super::range_in(text, name), default.map(|part| super::range_in(text, part)));
        Some(Reference { range: start..start + length, form, name, default })
    };
    let enclosed = |open: &str, close: &str| {
        let inner = rest.strip_prefix(open)?.split_once(close)?.0;
        Some((open.len() + inner.len() + close.len(), inner))
    };
    if let Some((length, inner)) = enclosed("${{", "}}") {
        return reference(length, Form::Expression, inner.trim().rsplit('.').next()?, None);
    }
    if let Some((length, inner)) = enclosed("${", "}") {
        let (name, after) = inner.split_at(identifier(inner).len());
        return match (name, after.strip_prefix(':')) {
            _ if after.is_empty() => reference(length, Form::Braced, name, None),
            (_, Some(default)) if default.starts_with(['-', '=']) => {
                reference(length, Form::WithDefault, name, Some(&default[1..]))
            }
            ("env", Some(variable)) => reference(length, Form::EnvPrefixed, variable, None),
            ("input", Some(id)) => reference(length, Form::Input, id, None),
            _ => reference(length, Form::Other, inner, None),
        };
    }
    if let Some((length, name)) = enclosed("{env:", "}") {
        return reference(length, Form::EnvWithoutDollar, name, None);
    }
    let others = [("{file:", "}"), ("{keychain:", "}"), ("{{", "}}")];
    if let Some((length, inner)) = others.into_iter().find_map(|(open, close)| enclosed(open, close)) {
        return reference(length, Form::Other, inner, None);
    }
    // Claude Code escapes the parenthesis when it saves a command.
    if let Some(opening) = ["$(", r"$\("].into_iter().find(|opening| rest.starts_with(opening)) {
        // Only the opening counts, so that a credential inside the command is still seen.
        return reference(opening.len(), Form::Other, &rest[..0], None);
    }
    if let Some(name) = rest.strip_prefix("$env:").map(identifier) {
        let assigned = rest[5 + name.len()..].trim_start().starts_with('=');
        return reference(5 + name.len(), Form::Other, name, None).filter(|_| !assigned);
    }
    let name = identifier(&rest[1..]);
    let shouted = !name.contains(char::is_lowercase);
    // `NEO4J_PASSWORD` is a name although its first part is no word.
    let has_word = || shouted && name.split('_').skip(1).any(|part| part.len() >= 3 && values::is_wordy(part));
    let is_name = name.starts_with(|first: char| !first.is_ascii_digit()) && (values::is_wordy(name) || has_word());
    match rest.as_bytes()[0] {
        b'%' if is_name && name.len() > 2 && rest[1 + name.len()..].starts_with('%') => {
            reference(name.len() + 2, Form::Percent, name, None)
        }
        // The `$` of `pa$word` starts no reference that its author meant.
        b'$' if is_name && (shouted && name.len() > 2 || !text[..start].ends_with(char::is_alphanumeric)) => {
            reference(name.len() + 1, Form::Bare, name, None)
        }
        _ => None,
    }
}

fn identifier(text: &str) -> &str {
    &text[..text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()]
}

/// The text with each reference overwritten, so that its punctuation cannot be misread. Offsets stay the same.
pub fn blanked(text: &str) -> Cow<'_, str> {
    let mut result = Cow::Borrowed(text);
    for reference in find(text) {
        result.to_mut().replace_range(reference.range.clone(), &BLANK.repeat(reference.range.len()));
    }
    result
}

/// What lies between the references in a part of [`blanked`] text.
pub fn literals(blanked: &str) -> impl Iterator<Item = &str> {
    blanked.split(BLANK).filter(|literal| !literal.is_empty())
}

/// Whether a part of [`blanked`] text holds a reference, or points into a secret manager.
pub fn is_reference(value: &str) -> bool {
    let command = value.starts_with(['!', '`']) && value.contains(' ');
    let managed = MANAGERS.iter().any(|prefix| value.starts_with(prefix)) && !value.starts_with("ref+echo://");
    // ToolHive and `docker build` take a secret's name and where it goes.
    let mounted = value.contains(",target=") || value.starts_with("id=") || value.ends_with(":latest");
    value.contains(BLANK) || command || managed || mounted
}
