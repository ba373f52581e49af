//! Adding to a config, with its comments and layout left as they are.

use std::ops::Range;

use anyhow::{Context, anyhow};
use serde_json::{Value, json};

use crate::support::syntax::{self, Document, Member, Node, Syntax, Text};

/// A range of the text, and what takes its place.
pub type Edit = (Range<usize>, String);

pub fn parse(text: &str, syntax: Syntax) -> anyhow::Result<Vec<Node>> {
    syntax::parse(&Text::of(&Document::new("", text)), syntax)
        .map_err(|error| anyhow!("line {}: {}", error.place.position().line, error.message))
}

/// Configs have too many layouts to trust an edit, so this takes the first after which the text means what it should.
pub fn first_sound(text: &str, edits: Vec<Edit>, is_sound: impl Fn(&str) -> bool) -> anyhow::Result<String> {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut edited = edits.into_iter().map(|(range, insert)| {
        let mut edited = text.to_owned();
        edited.replace_range(range, &insert.replace('\n', line_end));
        edited
    });
    edited.find(|edited| is_sound(edited)).context("mcplatch cannot be added to its layout safely")
}

/// Whole lines, at the start of a line or the end of the text.
pub fn lines_at(text: &str, at: usize, lines: &str) -> Edit {
    let unfinished = at == text.len() && !text.is_empty() && !text.ends_with('\n');
    (at..at, format!("{}{lines}", if unfinished { "\n" } else { "" }))
}

pub fn indented(lines: &str, indent: &str) -> String {
    lines.lines().map(|line| format!("{indent}{line}\n")).collect()
}

/// The `block` of YAML below a chain of keys.
pub fn nested(keys: &[&str], block: &str) -> String {
    keys.iter().rfold(block.to_owned(), |inner, key| format!("{key}:\n{}", indented(&inner, "  ")))
}

/// The config with the mapping that `block` spells in YAML below `keys`, in its last document.
pub fn mapping(text: &str, syntax: Syntax, keys: &[&str], block: &str) -> anyhow::Result<String> {
    let roots = parse(text, syntax)?;
    let value: Value = parse(block, Syntax::Yaml)?.pop().context("there is nothing to add")?.to_json();
    let meaning = |roots: &[Node]| Vec::from_iter(roots.iter().map(Node::to_json));
    let mut wanted = meaning(&roots);
    let mut last = wanted.pop().unwrap_or_default();
    let slot =
        keys.iter().try_fold(&mut last, |outer, key| (outer.is_object() || outer.is_null()).then(|| &mut outer[*key]));
    *slot.filter(|slot| slot.is_null()).context("it does not have the shape that was expected")? = value.clone();
    wanted.push(last);

    // The innermost of the keys that the config has, and the ones that it lacks.
    let (mut owner, mut table, mut missing) = (None, roots.last(), keys);
    while let [key, rest @ ..] = missing
        && let Some(member) = table.and_then(|table| table.members().iter().find(|member| member.key.as_str() == *key))
    {
        (owner, table, missing) = (Some(member), Some(&member.value), rest);
    }
    let is_flow = |table: &&Node| text[table.place.span.start()..].starts_with('{');
    let edit = match (syntax, table.filter(is_flow), owner) {
        (Syntax::Toml, ..) => {
            let pairs = value.as_object().into_iter().flatten().map(|(key, value)| format!("{key} = {value}\n"));
            at_end(text, &format!("[{}]\n{}", keys.join("."), pairs.collect::<String>()))
        }
        (_, Some(table), _) => {
            into_braces(text, table, &missing.iter().rfold(value, |inner, key| json!({*key: inner})))
        }
        (_, _, Some(owner)) => below(text, owner, &nested(missing, block)),
        _ => at_end(text, &nested(missing, block)),
    };
    first_sound(text, vec![edit], |edited| parse(edited, syntax).is_ok_and(|roots| meaning(&roots) == wanted))
}

fn at_end(text: &str, lines: &str) -> Edit {
    lines_at(text, text.len(), &format!("{}{lines}", if text.is_empty() { "" } else { "\n" }))
}

fn into_braces(text: &str, table: &Node, object: &Value) -> Edit {
    let (at, object) = (table.place.span.start() + 1, object.to_string());
    let space = text[at..].chars().take_while(|found| found.is_whitespace()).filter(|found| *found != '\r');
    let comma = if table.members().is_empty() { "" } else { "," };
    (at..at, format!("{}{}{comma}", String::from_iter(space), &object[1..object.len() - 1]))
}

fn below(text: &str, owner: &Member, lines: &str) -> Edit {
    let indent_of = |member: &Member| {
        let line = &text[member.key.file().line_range(member.key.span().start())];
        line[..line.len() - line.trim_start().len()].to_owned()
    };
    let indent = owner.value.members().first().map_or_else(|| indent_of(owner) + "  ", indent_of);
    let start = owner.key.span().start();
    lines_at(text, text[start..].find('\n').map_or(text.len(), |found| start + found + 1), &indented(lines, &indent))
}
