use serde_json::{Value, json};

use super::{NameSays, name_says};
use crate::model::Profile;
use crate::testing::project;

fn profile(tool: &Value) -> Profile {
    let project = project(&[("demo.tools.json", &json!({"tools": [tool]}).to_string())]);
    project.files[0].captures[0].tools[0].profile.clone()
}

/// Each line of the fixture is `class | legs | name | description | parameters`. A `?` leaves the legs open.
#[test]
fn tools_get_their_class_and_legs() {
    let mut wrong = Vec::new();
    for line in include_str!("../../../fixtures/tools/classes.txt").lines().filter(|line| !line.starts_with('#')) {
        let fields: Vec<_> = line.split('|').map(str::trim).collect();
        let parameters = fields.get(4).into_iter().flat_map(|names| names.split_whitespace());
        let properties: serde_json::Map<_, _> = parameters.map(|name| (name.to_owned(), json!({}))).collect();
        let found =
            profile(&json!({"name": fields[2], "description": fields[3], "inputSchema": {"properties": properties}}));
        let legs = found.legs.names().join(" ");
        if found.class.to_string() != fields[0] || fields[1] != "?" && legs != fields[1] {
            wrong.push(format!("{line}\n    {} [{legs}]: {}", found.class, found.reason));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_reader_of_what_a_sibling_fetches_is_not_private() {
    let is_private = |reader: &str, sibling: &str| {
        let sibling = json!({"name": sibling, "inputSchema": {"properties": {"url": {"type": "string"}}}});
        let capture = json!({"tools": [{"name": reader, "inputSchema": {}}, sibling]}).to_string();
        project(&[("demo.tools.json", &capture)]).files[0].captures[0].tools[0].profile.legs.private
    };
    assert!(!is_private("get_page_text", "navigate") && is_private("get_page_text", "add_bookmark"));
    assert!(!is_private("list_formats", "fetch") && is_private("list_formats", "add_bookmark"));
    for reader in ["get_cookies", "list_customers", "read_file", "get_invoice"] {
        assert!(is_private(reader, "navigate") && is_private(reader, "fetch"), "{reader}");
    }
}

#[test]
fn hints_settle_only_unclear_names() {
    let class =
        |name, hints| profile(&json!({"name": name, "inputSchema": {}, "annotations": hints})).class.to_string();
    assert_eq!(class("widgets", json!({"readOnlyHint": true})), "read");
    assert_eq!(class("widgets", json!({"readOnlyHint": false})), "write");
    assert_eq!(class("widgets", json!({"destructiveHint": true})), "destructive");
    assert_eq!(class("list_widgets", json!({"destructiveHint": true})), "read");
    assert_eq!(class("wipe_widgets", json!({"readOnlyHint": true})), "destructive");
}

#[test]
fn a_name_alone_says_what_is_plain() {
    for (says, names) in [
        (
            NameSays::RunsCommands,
            "run_command executeShellCommand bash exec start_process run_python ssh_exec terminal",
        ),
        (NameSays::RunsScripts, "browser_evaluate execute_sql query evaluate_script run_query browser_run_code"),
        (
            NameSays::Writes,
            "write_file git_commit createIssue push_files merge_pull_request update_status find_or_add_tag run_code_review",
        ),
        (NameSays::Reads, "get_command_history list_processes git_status read_query run_report deploy_status"),
        (NameSays::Nothing, "browser_navigate sequentialthinking weather * 検索"),
    ] {
        for name in names.split(' ') {
            assert_eq!(name_says(name), says, "{name}");
        }
    }
}

proptest::proptest! {
    #[test]
    fn any_text_is_judged(name in "(get|and|run|drop|_|[ -~]|é|İ){0,12}", text in "(Deletes |all |env |or |\\. |\\PC){0,30}") {
        name_says(&name);
        let found = profile(&json!({"name": name, "description": text, "inputSchema": {}}));
        proptest::prop_assert!(!found.acts.is_empty() && !found.reason.is_empty());
    }
}
