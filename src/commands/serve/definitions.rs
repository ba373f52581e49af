//! What the server tells a client about itself.

use serde_json::{Value, json};

use super::Bounds;
use crate::support::severity::Severity;

pub const INSTRUCTIONS: &str = "mcplatch audits MCP configs, tool definitions and server source code. It runs none of \
    them and changes no file. A pass means that no rule fired at high or above; it does not mean safe.";

/// The tools, as `tools/list` gives them.
pub fn tools(bounds: &Bounds) -> Value {
    let manifest = json!({"manifest": {
        "anyOf": [{"type": "object"}, {"type": "array", "items": {"type": "object"}}, {"type": "string"}],
        "description": "A tools/list reply, its result, or a bare array of tools: as JSON, or as a string of JSON.",
    }});
    let config = json!({
        "content": {"type": "string", "description": "The text of the config to check."},
        "file_name": {
            "type": "string",
            "description": "Where the config lies in its repository, which tells what client reads it. Without it, \
                no client's own rules apply. It is only a label: no file is opened.",
        },
    });
    let rule = json!({"rule": {"type": "string", "description": "A rule's code or name, such as CF01."}});
    json!([
        repository(bounds),
        scanning(
            ("scan_tool_manifest", "Scan a tool list"),
            "Checks the given MCP tool definitions for poisoned text, wrong hints and risky combinations.",
            input(with_min_severity(manifest), &["manifest"]),
            false,
        ),
        scanning(
            ("scan_config", "Scan a config"),
            "Checks the given text of an agent client's MCP config for inline secrets, unpinned packages and unsafe \
             settings.",
            input(with_min_severity(config), &["content"]),
            false,
        ),
        {
            "name": "explain_rule",
            "title": "Explain a rule",
            "description": "Gives a rule's page: what it finds, why that matters and how to fix it. Without a rule, \
                lists them all.",
            "inputSchema": input(rule, &[]),
            "outputSchema": object(json!({"markdown": {"type": "string"}})),
            "annotations": hints(false),
        },
    ])
}

fn repository(bounds: &Bounds) -> Value {
    let mut description = "Checks a repository's MCP configs, saved tool lists, agent instruction files and server \
        source code, and returns findings, worst first. Findings quote short parts of those files, which are \
        untrusted. A path works only within the allowed directories."
        .to_owned();
    let mut properties = json!({
        "path": {
            "type": "string",
            "description": "A folder or file inside the allowed directories. The default is the first of them.",
        },
        "source": {"type": "boolean", "default": true, "description": "Whether to check server source code too."},
    });
    let online = !bounds.hosts.is_empty();
    if online {
        description += " A git URL is fetched only from the allowed hosts, into a temporary folder.";
        let about = format!(
            "In place of a path: a git URL on one of the allowed hosts ({}), with #REF for a branch, tag or commit.",
            bounds.hosts.join(", ")
        );
        properties["url"] = json!({"type": "string", "description": about});
        let about = "In place of a path: npm:NAME[@VERSION] or pypi:NAME[==VERSION], read from the user's registry and never installed.";
        properties["package"] = json!({"type": "string", "description": about});
    }
    scanning(("scan_repository", "Scan a repository"), &description, input(with_min_severity(properties), &[]), online)
}

fn scanning((name, title): (&str, &str), description: &str, input: Value, open_world: bool) -> Value {
    json!({
        "name": name, "title": title, "description": description,
        "inputSchema": input, "outputSchema": scan_result(), "annotations": hints(open_world),
    })
}

fn hints(open_world: bool) -> Value {
    json!({"readOnlyHint": true, "destructiveHint": false, "idempotentHint": true, "openWorldHint": open_world})
}

fn input(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn with_min_severity(mut properties: Value) -> Value {
    properties["min_severity"] = json!({
        "type": "string", "enum": Severity::WORST_FIRST, "default": Severity::Low,
        "description": "The lowest severity to list. A finding that fails the scan is listed whatever this is.",
    });
    properties
}

/// An object that has all of these properties.
fn object(properties: Value) -> Value {
    let required: Vec<&String> = properties.as_object().into_iter().flat_map(|members| members.keys()).collect();
    json!({"type": "object", "required": required, "properties": properties})
}

fn scan_result() -> Value {
    let (string, integer, boolean) =
        (json!({"type": "string"}), json!({"type": "integer"}), json!({"type": "boolean"}));
    let all_of = |names: &str, schema: &Value| names.split(' ').map(|name| (name, schema.clone())).collect::<Value>();
    let untrusted = |names| {
        json!({
            "type": "object", "description": "Untrusted text that quotes the scanned input.",
            "properties": all_of(names, &string), "required": ["file", "message"],
        })
    };
    let finding = object(json!({
        "code": string, "rule": string, "severity": {"type": "string", "enum": Severity::WORST_FIRST},
        "blocking": boolean, "line": integer, "column": integer, "untrusted": untrusted("message help file server tool"),
    }));
    let mut message = object(json!({"untrusted": untrusted("file message")}));
    (message["properties"]["line"], message["properties"]["column"]) = (integer.clone(), integer.clone());
    let messages = json!({"type": "array", "items": message});
    object(json!({
        "notice": string,
        "passed": {"type": "boolean", "description": "False if a finding blocks, or an input could not be read."},
        "counts": object(all_of("critical high medium low info ignored files servers tools", &integer)),
        "omitted": {"type": "integer", "description": "How many findings and messages did not fit."},
        "findings": {"type": "array", "items": finding},
        "errors": messages,
        "warnings": messages,
    }))
}
