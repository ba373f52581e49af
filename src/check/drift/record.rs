//! A server's state in the one form that a lock, a baseline and a base all give.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde_json::{Map, Value};

use super::lock_root::LockRoot;
use crate::detect::safe::{self, Masker};
use crate::detect::secrets;
use crate::detect::secrets::MASK;
use crate::model::{Capture, Known, Offering, Project, Session, Tool};
use crate::support::fingerprint;
use crate::support::syntax::Node;

pub struct ToolRecord {
    pub name: String,
    pub fingerprint: String,
    pub known: Known,
    pub definition: Node,
}

impl ToolRecord {
    pub fn of(tool: &Tool) -> Self {
        let fingerprint = fingerprint::of_json(&value_of(&tool.definition));
        Self { name: tool.name.to_string(), fingerprint, known: tool.known, definition: tool.definition.clone() }
    }
}

#[derive(PartialEq, Eq)]
pub enum Instructions {
    /// The capture's format has no room for them.
    Unknown,
    Absent,
    Given {
        text: String,
        fingerprint: String,
    },
}

/// A prompt, resource or resource template.
pub struct OfferingRecord {
    /// With its kind, as in "prompt `weekly`".
    pub name: String,
    pub fingerprint: String,
    pub definition: Node,
}

impl OfferingRecord {
    pub fn of(offering: &Offering) -> Self {
        let (name, definition) = (format!("{} `{}`", offering.kind, offering.name), offering.definition.clone());
        Self { name, fingerprint: fingerprint::of_json(&value_of(&definition)), definition }
    }
}

/// What a capture showed.
pub struct Listing {
    pub complete: bool,
    pub instructions: Instructions,
    pub tools: Vec<ToolRecord>,
    /// `None` where the capture's format has no room for them, or the lock does not record them.
    pub offerings: Option<Vec<OfferingRecord>>,
}

impl Listing {
    pub fn of(capture: &Capture) -> Self {
        let instructions = match capture.instructions.as_deref().filter(|text| !text.is_empty()) {
            Some(text) => {
                Instructions::Given { text: text.to_owned(), fingerprint: fingerprint::of_json(&text.into()) }
            }
            None if has_handshake(capture) || capture.instructions.is_some() => Instructions::Absent,
            None => Instructions::Unknown,
        };
        let tools = capture.tools.par_iter().with_min_len(16).map(ToolRecord::of).collect();
        let offerings = Some(capture.offerings.iter().map(OfferingRecord::of).collect::<Vec<_>>())
            .filter(|all| !all.is_empty() || has_handshake(capture));
        Self { complete: capture.open_cursor.is_none(), instructions, tools, offerings }
    }
}

/// A bare `tools/list` result holds neither the server's name nor its instructions.
fn has_handshake(capture: &Capture) -> bool {
    !capture.passages.is_empty() || capture.version.is_some()
}

/// Whether the capture's server is called anything but what its file is called.
pub fn has_own_name(capture: &Capture) -> bool {
    has_handshake(capture) || capture.server != capture.file_stem()
}

/// Which servers one agent sees together, and which of their tools it is kept from.
pub struct Combination {
    pub config: Option<String>,
    pub servers: BTreeMap<String, BTreeSet<String>>,
}

impl Combination {
    pub fn of(session: &Session, project: &Project, lock_root: &LockRoot) -> Self {
        let name = |name: &str| safe::line(name).unescaped().to_owned();
        // An approval must hold with and without `--packages`.
        let is_certain = session.has_certain_trifecta(project);
        let counts = |capture: &Capture| capture.package.is_none() || !is_certain;
        let captures = session.captures(project).filter(|capture| counts(capture));
        let mut servers: BTreeMap<_, BTreeSet<_>> =
            captures.map(|capture| (name(&capture.server), BTreeSet::new())).collect();
        for blocked in session.blocked(project).filter(|blocked| counts(blocked.capture)) {
            servers.entry(name(&blocked.capture.server)).or_default().insert(name(&blocked.tool.name));
        }
        Self { config: session.config_file(project).map(|file| lock_root.stored(file.path())), servers }
    }
}

/// A definition without places. A repeated key is kept under a numbered name: which copy counts is up to the client.
pub fn value_of(node: &Node) -> Value {
    if node.is_array() {
        return node.items().iter().map(value_of).collect();
    }
    if !node.is_object() {
        return node.to_json();
    }
    let mut members = Map::new();
    for (index, member) in node.members().iter().enumerate() {
        let repeated = members.contains_key(member.key.as_str());
        let key = if repeated { format!("{} ({})", member.key, index + 1) } else { member.key.to_string() };
        members.insert(key, value_of(&member.value));
    }
    members.into()
}

pub fn masked_text(text: &str, masker: &Masker) -> String {
    masker.name(text).unescaped().to_owned()
}

/// The value with its secrets masked: by their look, and by the name that they are stored under.
pub fn masked(value: &Value, masker: &Masker) -> Value {
    masked_under("", value, masker)
}

fn masked_under(name: &str, value: &Value, masker: &Masker) -> Value {
    const SAMPLES: [&str; 5] = ["default", "const", "enum", "example", "examples"];
    match value {
        Value::String(text) if secrets::names_credential(name) && !secrets::is_placeholder(text) => MASK.into(),
        Value::String(text) => masked_text(text, masker).into(),
        Value::Array(items) => items.iter().map(|item| masked_under(name, item, masker)).collect(),
        Value::Object(members) => {
            let member = |(key, value): (&String, &Value)| {
                let name = if SAMPLES.contains(&key.as_str()) { name } else { key };
                (masked_text(key, masker), masked_under(name, value, masker))
            };
            members.iter().map(member).collect()
        }
        other => other.clone(),
    }
}
