//! Rules about the servers that one agent sees together.

mod name_collision;
pub mod remedy;
mod trifecta;

use super::Rule;

pub static RULES: &[&Rule] = &[&trifecta::RULE, &name_collision::RULE];

/// A capture of a server whose tools have only names.
#[cfg(test)]
fn listing(server: &str, names: &[&str]) -> String {
    let tools: Vec<_> = names.iter().map(|name| super::tool::samples::tool(name, "", &[])).collect();
    serde_json::json!({"server": {"name": server}, "tools": tools}).to_string()
}
