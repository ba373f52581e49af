//! Helpers for unit tests.

use std::sync::atomic::{AtomicU32, Ordering};

use crate::discover::Input;
use crate::finding::{Finding, Severity};
use crate::model::Project;

/// Letters and digits that look random. Made at test time, so that no committed file holds a credential.
pub fn random(length: usize) -> String {
    static SEED: AtomicU32 = AtomicU32::new(1);
    let alphabets: [&[u8]; 3] = [b"bdfhkmpqtwz", b"CGJLNRSVXZ", b"2579"];
    let mut state = SEED.fetch_add(1, Ordering::Relaxed);
    let pick = |index: usize| {
        state = state.wrapping_mul(1_103_515_245).wrapping_add(12_345);
        let alphabet = alphabets[index % 3];
        char::from(alphabet[(state >> 16) as usize % alphabet.len()])
    };
    (0..length).map(pick).collect()
}

pub fn github_token() -> String {
    format!("ghp_{}", random(36))
}

/// Reads `(path, content)` pairs as if they were named on the command line.
pub fn project(files: &[(&str, &str)]) -> Project {
    crate::scan::load(files.iter().map(|(path, content)| Input::in_memory(path, content.as_bytes())).collect())
}

/// What the rule with this code finds in the files.
pub fn findings(code: &str, files: &[(&str, &str)]) -> Vec<Finding> {
    let project = project(files);
    assert!(project.problems.iter().all(|problem| !problem.fatal), "{:?}", project.problems);
    let mut findings = crate::rules::check(&project);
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
