//! A validation error in our own words. The validator's messages quote the value, which may be anyone's data.

use std::collections::HashSet;

use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};

use crate::support::syntax::{Node, Place};

/// Where the offending part of `value` is, and what is wrong with it.
pub fn describe(error: &ValidationError, value: &Node, declared: &HashSet<String>) -> (Place, String) {
    let (mut node, mut path) = (value, String::new());
    for segment in error.instance_path().segments().map(|segment| segment.to_string()) {
        if node.is_array() {
            node = segment.parse().ok().and_then(|index: usize| node.items().get(index)).unwrap_or(node);
            path.push_str("[]");
        } else {
            node = node.members().iter().rfind(|member| *member.key == segment).map_or(node, |member| &member.value);
            // The keys of a map are data.
            path = below(&path, if declared.contains(&segment) { &segment } else { "*" });
        }
    }
    let subject = if path.is_empty() { "the whole value".to_owned() } else { format!("`{path}`") };
    let problem = match error.kind() {
        Kind::Required { property } => format!("`{}` is missing", below(&path, property.as_str().unwrap_or("*"))),
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            let name = unexpected.first().filter(|name| is_identifier(name)).map_or("*", String::as_str);
            format!("`{}` is not declared", below(&path, name))
        }
        Kind::Type { kind: TypeKind::Single(wanted) } => format!("{subject} is not of type {wanted}"),
        Kind::Type { kind: TypeKind::Multiple(wanted) } => {
            let wanted: Vec<String> = wanted.iter().map(|kind| kind.to_string()).collect();
            format!("{subject} is not of type {}", wanted.join(" or "))
        }
        Kind::Enum { .. } | Kind::Constant { .. } => format!("{subject} is not one of the allowed values"),
        Kind::AnyOf { .. } | Kind::OneOfNotValid { .. } => format!("{subject} has none of the allowed shapes"),
        Kind::Format { format } => format!("{subject} is not in the format {format}"),
        Kind::FalseSchema => format!("{subject} is not allowed"),
        kind => format!("{subject} breaks its `{}`", kind.keyword()),
    };
    (node.place.clone(), problem)
}

fn below(path: &str, name: &str) -> String {
    let name = &name[..name.floor_char_boundary(80)];
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

fn is_identifier(name: &str) -> bool {
    name.len() <= 32 && name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
}
