//! All the text of a definition that can reach a model.

use crate::model::Passage;
use crate::support::syntax::{Member, Node, Text};
use crate::support::words::listed;

const FIELDS: &[&str] = &[
    "name",
    "title",
    "description",
    "inputSchema",
    "outputSchema",
    "annotations",
    "_meta",
    "arguments",
    "uri",
    "uriTemplate",
];
/// Keys whose own spelling says nothing.
const KEYWORDS: &str = "type description title properties required items enum default additionalProperties anyOf \
    oneOf allOf $ref $defs $schema format minimum maximum minLength maxLength const";

/// The passages in one top-level member of a definition.
pub fn of(member: &Member) -> Vec<Passage> {
    let mut found = Vec::new();
    if !member.is("icons") {
        let field = FIELDS.iter().find(|field| member.is(field)).unwrap_or(&"other field");
        collect(field, None, &member.key, &member.value, &mut found);
    }
    found
}

fn collect(field: &'static str, property: Option<&Text>, key: &Text, node: &Node, found: &mut Vec<Passage>) {
    if let Some(text) = node.text().filter(|text| !is_structure(key, text)) {
        found.push(Passage { field, property: property.cloned(), key: Some(key.clone()), text: text.clone() });
    }
    for item in node.items() {
        collect(field, property, key, item, found);
    }
    let names_properties = key.as_str() == "properties" && property.is_none_or(|name| name.span() != key.span());
    for member in node.members() {
        let property = if names_properties { Some(&member.key) } else { property };
        if names_properties || !listed(KEYWORDS, &member.key) || member.key.contains(' ') {
            found.push(Passage { field, property: property.cloned(), key: None, text: member.key.clone() });
        }
        collect(field, property, &member.key, &member.value, found);
    }
}

/// Whether a value is schema plumbing. Anything else under these keys is read like prose.
fn is_structure(key: &str, value: &str) -> bool {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"#/$_-.:".contains(&byte);
    matches!(key, "type" | "$schema" | "$ref" | "required" | "format") && value.len() <= 64 && value.bytes().all(plain)
}
