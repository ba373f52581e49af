//! Taking out of a schema what cannot be checked, so that the rest still can be.

use std::collections::HashSet;

use jsonschema::Draft;
use serde_json::{Value, json};

use super::MAX_PATTERNS;
use crate::support::words::listed;

/// Each keyword that may be taken out, and the mark that is left in its place.
pub const MARKS: [(&str, &str); 5] = [
    ("pattern", "x-unchecked-pattern"),
    ("format", "x-unchecked-format"),
    ("$ref", "x-unchecked-ref"),
    ("$dynamicRef", "x-unchecked-dynamic-ref"),
    ("$recursiveRef", "x-unchecked-recursive-ref"),
];
const MAPS_OF_SCHEMAS: &str = "properties patternProperties dependentSchemas dependencies $defs definitions";
const SCHEMAS: &str = "allOf anyOf oneOf not if then else items prefixItems additionalItems contains \
    additionalProperties propertyNames unevaluatedItems unevaluatedProperties";

/// Gives the property names that the schema declares. `None` where no part of it can be checked.
///
/// `patterns` counts those of all the file's schemas.
pub fn prepare(root: &mut Value, patterns: &mut usize) -> Option<HashSet<String>> {
    root.as_object_mut().map(|root| root.shift_remove("$id"));
    let mut names = HashSet::new();
    let mut pending = vec![root];
    while let Some(schema) = pending.pop() {
        let keywords = match schema {
            Value::Object(keywords) if keywords.contains_key("$id") => return None,
            Value::Object(keywords) => keywords,
            Value::Array(schemas) => {
                pending.extend(schemas);
                continue;
            }
            _ => continue,
        };
        let keyed = keywords.get("patternProperties").and_then(Value::as_object).map_or(0, |keyed| keyed.len());
        *patterns += keyed + usize::from(keywords.contains_key("pattern"));
        let affordable = *patterns <= MAX_PATTERNS;
        if keyed > 0 && !affordable {
            return None;
        }
        for (keyword, mark) in MARKS {
            let is_over_budget = keyword == "pattern" && !affordable;
            if keywords.get(keyword).is_some_and(|value| is_over_budget || !is_checkable(keyword, value)) {
                keywords.shift_remove(keyword);
                keywords.insert(mark.to_owned(), true.into());
            }
        }
        names.extend(
            keywords.get("properties").and_then(Value::as_object).into_iter().flat_map(|all| all.keys().cloned()),
        );
        for (keyword, value) in keywords {
            if listed(MAPS_OF_SCHEMAS, keyword) {
                pending.extend(value.as_object_mut().into_iter().flat_map(|schemas| schemas.values_mut()));
            } else if listed(SCHEMAS, keyword) {
                pending.push(value);
            }
        }
    }
    Some(names)
}

fn is_checkable(keyword: &str, value: &Value) -> bool {
    match (keyword, value.as_str()) {
        // Look-around and back-references have no linear-time match.
        ("pattern", Some(pattern)) => super::options().build(&json!({"pattern": pattern})).is_ok(),
        ("format", Some(format)) => super::options().is_known_format(Draft::Draft202012, format),
        ("$ref", Some(reference)) => reference == "#" || reference.starts_with("#/"),
        _ => false,
    }
}
