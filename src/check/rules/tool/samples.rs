//! Tool definitions for tests.

use serde_json::{Map, Value, json};

/// A tool with string parameters, each a name and a description.
pub fn tool(name: &str, description: &str, parameters: &[(&str, &str)]) -> Value {
    let property = |(name, text): &(&str, &str)| (name.to_string(), json!({"type": "string", "description": text}));
    let properties: Map<_, _> = parameters.iter().map(property).collect();
    json!({"name": name, "description": description, "inputSchema": {"type": "object", "properties": properties}})
}

/// A tool with an `action` enum.
pub fn actions(name: &str, choices: &[&str]) -> Value {
    json!({"name": name, "inputSchema": {"properties": {"action": {"enum": choices}}}})
}

pub fn with(mut tool: Value, key: &str, value: Value) -> Value {
    tool[key] = value;
    tool
}

pub fn read_only(tool: Value) -> Value {
    with(tool, "annotations", json!({"readOnlyHint": true}))
}
