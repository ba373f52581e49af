//! Helpers for unit tests.

#[path = "../tests/common/tokens.rs"]
mod tokens;

pub use tokens::{github_token, random};

use crate::check::rules::Finding;
use crate::model::Project;
use crate::repo::discover::Input;
use crate::support::severity::Severity;

/// Reads `(path, content)` pairs as if they were named on the command line.
pub fn project(files: &[(&str, &str)]) -> Project {
    crate::read::of_inputs(files.iter().map(|(path, content)| Input::in_memory(path, content.as_bytes())).collect())
}

/// What the rule with this code finds in the files.
pub fn findings(code: &str, files: &[(&str, &str)]) -> Vec<Finding> {
    let project = project(files);
    assert!(project.problems.iter().all(|problem| !problem.fatal), "{:?}", project.problems);
    let mut findings = crate::check::rules::check(&project, &Default::default());
    findings.retain(|finding| finding.rule.code == code);
    findings
}

pub fn severities(code: &str, files: &[(&str, &str)]) -> Vec<Severity> {
    findings(code, files).iter().map(|finding| finding.severity).collect()
}

/// The severities that a rule gives to a capture of this one tool.
pub fn on_tool(code: &str, tool: &serde_json::Value) -> Vec<Severity> {
    severities(code, &[("demo.tools.json", &serde_json::json!({"tools": [tool]}).to_string())])
}

/// The severities that a rule gives to a Claude Code config of this one server.
pub fn on_server(code: &str, entry: &serde_json::Value) -> Vec<Severity> {
    severities(code, &[(".mcp.json", &serde_json::json!({"mcpServers": {"demo": entry}}).to_string())])
}
