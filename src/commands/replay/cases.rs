//! The file of cases, which people edit.

use std::fmt;
use std::sync::Arc;

use anyhow::anyhow;
use serde::Serialize;
use serde_json::{Value, json};

use crate::support::protocol::{self, VERSIONS};
use crate::support::syntax::{self, Document, Node, Place, Syntax, Text};

/// The version of the file's format.
const SCHEMA: u8 = 1;
const FILE_KEYS: &[&str] = &["schema", "cases"];
const CASE_KEYS: &[&str] = &["name", "tool", "expect", "protocolVersion", "arguments", "masked"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Expect {
    /// Nobody has confirmed the case, so it is never sent.
    Observe,
    Success,
    Error,
}

impl Expect {
    fn name(self) -> &'static str {
        match self {
            Self::Observe => "observe",
            Self::Success => "success",
            Self::Error => "error",
        }
    }
}

impl fmt::Display for Expect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Case {
    pub name: String,
    pub tool: String,
    pub expect: Expect,
    pub protocol_version: &'static str,
    pub arguments: Value,
    /// JSON pointers to the arguments that were masked on export.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub masked: Vec<String>,
}

pub fn write(cases: &[Case]) -> String {
    crate::detect::safe::json_pretty(&json!({"schema": SCHEMA, "cases": cases}))
}

/// An error gives its line and column, and quotes nothing.
pub fn read(document: &Arc<Document>) -> anyhow::Result<Vec<Case>> {
    let whole = Text::of(document);
    let roots = syntax::parse(&whole, Syntax::Json).map_err(|error| fault(&error.place, &error.message))?;
    let ([root], Some(cases)) = (roots.as_slice(), roots.first().and_then(|root| root.get("cases"))) else {
        return Err(fault(&whole, "this is not a file of cases; `mcplatch replay export` writes one"));
    };
    let schema = root.get("schema").and_then(Node::scalar).and_then(|schema| schema.trim().parse().ok());
    if schema != Some(f64::from(SCHEMA)) {
        return Err(fault(root, &format!("`schema` must be {SCHEMA}, the format that this mcplatch reads")));
    }
    only_keys(root, FILE_KEYS)?;
    if !cases.is_array() {
        return Err(fault(cases, "`cases` must be a list"));
    }
    cases.items().iter().map(case).collect()
}

fn case(node: &Node) -> anyhow::Result<Case> {
    only_keys(node, CASE_KEYS)?;
    let text = |key: &str| {
        let found = node.text_of(key).map(Text::trimmed).filter(|text| !text.is_empty());
        found.ok_or_else(|| fault(node.get(key).unwrap_or(node), &format!("a case needs `{key}`, as a string")))
    };
    let (tool, expect, version) = (text("tool")?, text("expect")?, text("protocolVersion")?);
    let expectations = [Expect::Observe, Expect::Success, Expect::Error];
    let expectation = expectations.into_iter().find(|known| expect.eq_ignore_ascii_case(known.name()));
    let unknown_version = || fault(&version, &format!("`protocolVersion` must be one of {}", VERSIONS.join(", ")));
    let arguments = match node.get("arguments") {
        Some(arguments) if arguments.is_object() => arguments.to_json(),
        Some(other) => return Err(fault(other, "`arguments` must be an object")),
        None => json!({}),
    };
    let masked = node.all("masked").flat_map(|list| std::iter::once(list).chain(list.items()));
    let name = node.get("name").and_then(Node::scalar).filter(|name| !name.trim().is_empty());
    Ok(Case {
        name: name.unwrap_or(&tool).to_string(),
        tool: tool.to_string(),
        expect: expectation.ok_or_else(|| fault(&expect, "`expect` must be `observe`, `success` or `error`"))?,
        protocol_version: protocol::version(&version).ok_or_else(unknown_version)?,
        arguments,
        masked: masked.filter_map(Node::text).map(Text::to_string).collect(),
    })
}

/// A misspelled `arguments`, or a second `expect`, would otherwise change what is sent without a word.
fn only_keys(node: &Node, keys: &[&str]) -> anyhow::Result<()> {
    let mut unused = keys.to_vec();
    for member in node.members() {
        let Some(index) = unused.iter().position(|key| member.is(key)) else {
            return Err(fault(&member.key, &format!("unknown or repeated key; the keys here are {}", keys.join(", "))));
        };
        unused.swap_remove(index);
    }
    Ok(())
}

pub fn fault(place: impl Into<Place>, message: &str) -> anyhow::Error {
    let place = place.into();
    let position = place.position();
    anyhow!("{}:{}:{}: {message}", place.file.path, position.line, position.column)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_case(case: &str) -> anyhow::Result<Vec<Case>> {
        read(&Document::new("c.json", format!("{{\"schema\": 1, \"cases\": [ // edited\n{case},]}}")))
    }

    #[test]
    fn reads_what_it_writes_and_what_people_type() {
        let cases = with_case(r#"{"tool": "add", "expect": "Success ", "protocolVersion": "2025-06-18"}"#).unwrap();
        let again = read(&Document::new("c.json", write(&cases))).unwrap();
        assert_eq!(
            (again[0].name.as_str(), again[0].expect, &again[0].arguments),
            ("add", Expect::Success, &json!({}))
        );
    }

    #[test]
    fn a_slip_is_an_error_with_its_place() {
        let error = |case| with_case(case).unwrap_err().to_string();
        assert!(error(r#"{"tool": "add", "argumnets": {}}"#).starts_with("c.json:2:18: unknown or repeated key"));
        assert!(
            error(r#"{"tool": "a", "expect": "pass", "protocolVersion": "2025-06-18"}"#).contains("`expect` must be")
        );
        assert!(
            error(r#"{"tool": "a", "expect": "error", "protocolVersion": "2030-01-01"}"#).contains("must be one of")
        );
        assert!(read(&Document::new("c.json", r#"{"schema": 2, "cases": []}"#)).is_err());
    }
}
