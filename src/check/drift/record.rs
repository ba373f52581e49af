//! A server's state in the one form that a lock, a baseline and a base all give.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde_json::{Map, Value};

use super::lock_root::LockRoot;
use crate::detect::safe::{self, Masker};
use crate::detect::secrets;
use crate::detect::secrets::MASK;
use crate::detect::secrets::references::{self, Form};
use crate::model::{Capture, Known, Project, Server, Session, Tool};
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

/// What a capture showed.
pub struct Listing {
    pub complete: bool,
    pub instructions: Instructions,
    pub tools: Vec<ToolRecord>,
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
        Self { complete: capture.open_cursor.is_none(), instructions, tools }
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

/// What a config's entry runs or connects to.
pub struct Target {
    pub shown: String,
    pub fingerprint: String,
}

impl Target {
    pub fn of(server: &Server, masker: &Masker) -> Self {
        Self { shown: masked_text(&server.target(), masker), fingerprint: Self::fingerprint(server) }
    }

    /// Of the command's words and the address as they are written, once the entry's own secrets are masked.
    /// Unlike `Server::identity`, it covers wrappers, a launcher's own flags and chained commands. Locks store it, so
    /// it must not depend on how a later version reads a launcher either.
    pub fn fingerprint(server: &Server) -> String {
        let secrets = secrets::in_tree(None, &server.entry);
        let secrets = secrets.iter().filter(|secret| {
            matches!(
                secret.site,
                secrets::ValuePosition::Argument | secrets::ValuePosition::Url | secrets::ValuePosition::Command
            )
        });
        let masker = Masker::new(secrets.map(|secret| secret.value.as_str()));
        fingerprint::of_json(
            &server.command.iter().chain(&server.url).map(|word| respelled(&masked_text(word, &masker))).collect(),
        )
    }
}

/// With each client's spelling of a plain reference as `${NAME}`.
fn respelled(word: &str) -> String {
    let (mut plain, mut from) = (String::new(), 0);
    let is_plain = |form| matches!(form, Form::Braced | Form::Bare | Form::EnvPrefixed | Form::EnvWithoutDollar);
    for reference in references::find(word).into_iter().filter(|reference| is_plain(reference.form)) {
        plain.extend([&word[from..reference.range.start], "${", &word[reference.name], "}"]);
        from = reference.range.end;
    }
    plain + &word[from..]
}

/// Which servers one agent sees together, and which of their tools it is kept from.
pub struct Combination {
    pub config: Option<String>,
    pub servers: BTreeMap<String, BTreeSet<String>>,
}

impl Combination {
    pub fn of(session: &Session, project: &Project, lock_root: &LockRoot) -> Self {
        let name = |name: &str| safe::line(name).unescaped().to_owned();
        let mut servers: BTreeMap<_, BTreeSet<_>> =
            session.captures(project).map(|capture| (name(&capture.server), BTreeSet::new())).collect();
        for blocked in session.blocked(project) {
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
