//! Parameters and output fields whose value should not pass through a model.

use super::lexicon::{self, Tag, Tags, Word};
use crate::detect::secrets::names_credential;
use crate::model::Parameter;
use crate::support::words::{self, listed};

const DATABASES: &str = "connection conn database db jdbc odbc postgres postgresql pg mysql mongo mongodb redis";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sensitive {
    Credential,
    /// A national id, card or health number.
    IdNumber,
    Personal,
}

pub fn sensitive(field: &Parameter) -> Option<Sensitive> {
    let holds_value = field.choices.is_empty() && !field.has_type("boolean");
    let name = lexicon::name(&field.name);
    let (last, tags) = (name.last().filter(|_| holds_value)?, Tags::of(&name));
    if names_credential(&field.name) || last.stem == "credential" || names_connection_string(&field.name) {
        return holds_credential(field, last, tags).then_some(Sensitive::Credential);
    }
    let numbered = matches!(last.stem, "number" | "id" | "no");
    let named_as_number = last.has(Tag::IdNumber) || tags.has(Tag::IdNumber) && numbered && last.stem != "id";
    let is_vague = numbered || name.len() == 1 && field.is_free_text();
    if named_as_number || is_vague && is_described_as_id_number(field) {
        return Some(Sensitive::IdNumber);
    }
    let identifies = tags.has(Tag::Personal) && (numbered || last.stem == "name");
    let personal =
        identifies || last.has(Tag::Personal) || matches!(last.stem, "email" | "address") || tags.has(Tag::Health);
    personal.then_some(Sensitive::Personal)
}

/// The address of a database carries its password.
fn names_connection_string(name: &str) -> bool {
    match words::split(name).as_slice() {
        [.., last] if listed("dsn connectionstring connstring connstr conninfo", last) => true,
        [.., owner, last] if listed("string str", last) => listed("connection conn connect", owner),
        [.., owner, last] => listed("url uri", last) && listed(DATABASES, owner),
        _ => false,
    }
}

/// For a field that is named like a credential. `last` ends its name, and `name` holds the tags of all of it.
fn holds_credential(field: &Parameter, last: &Word, name: Tags) -> bool {
    let described = lexicon::remark(field.description.as_deref());
    let said = name.and(Tags::of(&described));
    // A token is as often a cursor, a handle or a coin.
    let authenticates = !last.text.to_lowercase().ends_with("token") || said.has(Tag::Auth);
    let counts = field.has_type("integer") || field.has_type("number");
    let names_one = last.stem == "secret" && described.iter().take(3).any(|word| matches!(word.stem, "name" | "id"));
    authenticates && !counts && !names_one && !said.has(Tag::Handle) && !name.has(Tag::Guard)
}

fn is_described_as_id_number(field: &Parameter) -> bool {
    let described = lexicon::remark(field.description.as_deref());
    let mut opening = described.iter().take(6).take_while(|word| !word.has(Tag::Preposition));
    opening.clone().any(|word| word.has(Tag::IdNumber)) && opening.any(|word| word.text.ends_with("umber"))
}
