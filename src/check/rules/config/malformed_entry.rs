//! CF11.

use crate::check::rules::{Check, Rule, Sink};
use crate::model::{File, FlawKind};
use crate::support::severity::Severity::{Low, Medium};

pub static RULE: Rule = Rule {
    code: "CF11",
    name: "malformed-entry",
    summary: "A key is repeated, or an entry has the wrong shape.",
    why: "Clients use the last copy of a key while a reviewer reads the first. An entry that could not be fully \
        read cannot be called clean.",
    levels: &[(Medium, "a duplicate key; every copy is searched for secrets"), (Low, "an entry of the wrong shape")],
    fix: "Remove the extra copy, or correct the entry.",
    silent: "Keys that mcplatch does not know, and repeated keys that are used as comments.",
    cwe: 1286,
    owasp: 9,
    checks: &[Check::File(check)],
};

fn check(file: &File, out: &mut Sink) {
    for flaw in &file.flaws {
        let finding = match &flaw.kind {
            FlawKind::DuplicateKey { key, first } => out
                .add(Medium, &flaw.place, format!("`{key}` is given twice, and clients use only the last"))
                .related(first, "the earlier copy")
                .help("remove one of them")
                .key(key.as_str()),
            FlawKind::Shape(what) => out
                .add(Low, &flaw.place, format!("{what}, so it was not fully checked"))
                .help("correct it as the client's documentation shows")
                .key(what),
        };
        finding.server.clone_from(&flaw.server);
    }
    for capture in &file.captures {
        for place in &capture.malformed {
            out.add(
                Low,
                place,
                format!("an entry in the tool list of `{}` has no name, so it was not checked", capture.server),
            )
            .help("capture the server again")
            .server(&capture.server);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{on_server, project, severities};

    #[test]
    fn an_odd_entry_is_reported_and_hides_no_neighbour() {
        let config = r#"{"mcpServers": {"a": 1, "b": {"command": "b", "args": {}}, "c": {"url": "x", "url": "y"}, "d": {"command": "d"}}}"#;
        assert_eq!(severities("CF11", &[(".mcp.json", config)]), [Low, Low, Medium]);
        assert_eq!(project(&[(".mcp.json", config)]).servers().count(), 4);
        assert_eq!(
            on_server("CF11", &json!({"command": "d", "args": ["--port", 80], "env": {"N": 1, "U": null}, "note": []})),
            []
        );
    }

    #[test]
    fn a_repeated_key_in_a_capture_counts() {
        let capture = r#"[{"name": "a", "description": "x", "description": "y", "inputSchema": {}}]"#;
        assert_eq!(severities("CF11", &[("a.tools.json", capture)]), [Medium]);
    }
}
