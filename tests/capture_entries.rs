//! `mcplatch capture --server` and `--all-remote`, against mock servers.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::mock::http::Mock;
use crate::mock::server::MODERN;
use crate::mock::{mcplatch, stdio};

fn repository(files: &[(&str, String)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    folder
}

fn servers(entries: Value) -> String {
    json!({"mcpServers": entries}).to_string()
}

fn saved(folder: &TempDir, name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(folder.path().join(name)).unwrap()).unwrap()
}

#[test]
fn an_entry_is_shown_and_needs_a_yes() {
    let mock = Mock::speaking(MODERN);
    let entry = json!({"type": "http", "url": mock.url, "headers": {"Authorization": "Bearer ${CRM_TOKEN}"}});
    let folder = repository(&[(".mcp.json", servers(json!({"crm": entry})))]);
    let capture = |flags: &[&str], token| {
        mcplatch(folder.path(), &[&["capture", "--server"], flags].concat(), &[("CRM_TOKEN", token)])
    };
    let asked = capture(&["crm"], "tangerine");
    asked.expect(2, "add --yes");
    assert!(
        asked.stderr.contains(&mock.url) && asked.stderr.contains("CRM_TOKEN") && !asked.stderr.contains("tangerine")
    );
    capture(&["crm", "--yes"], "").expect(2, "`CRM_TOKEN`, which is not set");
    capture(&["cmr", "--yes"], "tangerine").expect(2, "there are: crm");
    assert!(mock.requests().is_empty());

    capture(&["crm", "--yes"], "tangerine").expect(0, "2 tools");
    assert_eq!(mock.requests()[0].header("authorization"), "Bearer tangerine");
    assert_eq!(
        saved(&folder, "crm.tools.json")["server"],
        json!({"name": "crm", "version": "1.0.0", "reportedName": "mock"})
    );
    let report = mcplatch(folder.path(), &["scan", "--format", "json"], &[]).json();
    assert_eq!(report["captures"][0]["server"], "crm");
}

#[test]
fn a_stdio_entry_gets_the_variables_that_it_names_and_no_others() {
    let command = stdio::command("echo");
    let env = json!({"MOCK_KEY": "${OUTER_KEY}", "MOCK_MODE": "${UNSET_MODE:-fast}", "MOCK_PASSWORD": "Clementine42"});
    let folder =
        repository(&[(".mcp.json", servers(json!({"db": {"command": command[0], "args": command[1..], "env": env}})))]);
    let variables = [("OUTER_KEY", "tangerine"), ("MOCK_OTHER", "mandarin")];
    let run = mcplatch(folder.path(), &["capture", "--server", "db", "--yes", "-o", "-"], &variables);
    assert_eq!(
        run.json()["instructions"],
        r#"[("MOCK_KEY", "****"), ("MOCK_MODE", "fast"), ("MOCK_PASSWORD", "****")]"#
    );
    assert!(run.stderr.contains("scenario=echo") && !run.stderr.contains("Clementine42"));
}

#[test]
fn all_remote_goes_on_after_a_failure_and_keeps_the_token_to_itself() {
    let (mock, untouched) = (Mock::speaking(MODERN), Mock::speaking(MODERN));
    let broken = Mock::start(|_| crate::mock::http::response(500, &[], ""));
    let codex = format!(
        "[mcp_servers.wiki]\nurl = '{}'\nenv_http_headers = {{ X-Team = 'TEAM' }}\n[mcp_servers.off]\nurl = '{}'\nenabled = false\n",
        mock.url, untouched.url
    );
    let folder = repository(&[
        (".mcp.json", servers(json!({"broken": {"type": "http", "url": broken.url}, "local": {"command": "absent"}}))),
        (".codex/config.toml", codex),
        ("examples/.mcp.json", servers(json!({"sample": {"type": "http", "url": untouched.url}}))),
    ]);
    let variables = [("MCP_AUTH_TOKEN", "tangerine"), ("TEAM", "core")];
    let run = mcplatch(folder.path(), &["capture", "--all-remote", "--yes", "-o", "captures"], &variables);
    run.expect(2, "`broken`: cannot connect");
    assert_eq!(saved(&folder, "captures/wiki.tools.json")["server"]["name"], "wiki");
    assert_eq!((mock.requests()[0].header("authorization"), mock.requests()[0].header("x-team")), ("", "core"));
    assert!(untouched.requests().is_empty() && !run.stderr.contains("local"));
}

#[test]
fn a_name_with_two_targets_has_to_be_settled() {
    let (first, second) = (Mock::speaking(MODERN), Mock::speaking(MODERN));
    let folder = repository(&[
        (".mcp.json", servers(json!({"crm": {"type": "http", "url": first.url}}))),
        (".cursor/mcp.json", servers(json!({"crm": {"url": second.url}}))),
    ]);
    mcplatch(folder.path(), &["capture", "--server", "crm", "--yes"], &[]).expect(2, "--from");
    mcplatch(folder.path(), &["capture", "--server", "crm", "--yes", "--from", ".cursor/mcp.json"], &[])
        .expect(0, "crm.tools.json");
    assert!(first.requests().is_empty());
}
