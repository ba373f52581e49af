//! `mcplatch scan` on recorded traffic.

use std::path::Path;

use crate::mock::{Run, fixture, mcplatch};

fn scan(folder: &Path, paths: &[&str]) -> Run {
    mcplatch(folder, &[&["scan", "--format", "json", "--min-severity", "info"], paths].concat(), &[])
}

/// The code and the tool of each finding about traffic or a credential.
fn found(run: &Run) -> Vec<String> {
    let report = run.json();
    let lines =
        report["findings"].as_array().unwrap().iter().map(|finding| {
            format!("{} {}", finding["code"].as_str().unwrap(), finding["tool"].as_str().unwrap_or("-"))
        });
    let mut lines: Vec<String> = lines.filter(|line| line.starts_with(['H', 'X', 'C'])).collect();
    lines.sort();
    lines
}

#[test]
fn a_har_is_a_capture_and_its_calls_are_checked() {
    let run = scan(Path::new(&fixture("")), &["shop.har"]);
    let expected =
        ["CF01 -", "CF01 -", "H01 find_orders", "H02 get_order", "H03 sign_in", "H04 sign_in", "X02 sign_in", "X03 -"];
    assert_eq!(found(&run), expected);
    run.expect(1, "header `Authorization`");
    assert_eq!((run.code, run.json()["captures"][0]["server"].as_str()), (1, Some("shop")));
}

#[test]
fn no_format_shows_a_credential_an_argument_or_a_reply() {
    for format in ["text", "json", "sarif", "markdown", "github", "gitlab"] {
        let run =
            mcplatch(Path::new(&fixture("")), &["scan", "shop.har", "--min-severity", "info", "--format", format], &[]);
        run.expect(1, "find_orders");
        for hidden in ["demo-not-real", "Winter2031", "dana@example.com", "Wrong password"] {
            assert!(!run.printed().contains(hidden), "{format} shows {hidden}");
        }
    }
}

#[test]
fn a_trace_is_compared_with_the_captures_beside_it() {
    let run = scan(Path::new(&fixture("")), &["agent.otlp.jsonl", "shop.tools.json"]);
    assert_eq!(found(&run), ["H03 export_orders", "X02 export_orders", "X03 -"]);
}

#[test]
fn a_har_without_mcp_says_so_only_when_named() {
    let folder = tempfile::tempdir().unwrap();
    let entry =
        r#"{"request": {"method": "GET", "url": "https://example.com/mcp/tools/list"}, "response": {"status": 200}}"#;
    std::fs::write(folder.path().join("page.har"), format!(r#"{{"log": {{"entries": [{entry}]}}}}"#)).unwrap();
    mcplatch(folder.path(), &["scan", "page.har"], &[]).expect(0, "holds no MCP traffic");
    let walked = mcplatch(folder.path(), &["scan"], &[]);
    assert!(walked.code == 0 && !walked.printed().contains("page.har"));
    std::fs::copy(fixture("shop.har"), folder.path().join("shop.har")).unwrap();
    std::fs::copy(fixture("agent.otlp.jsonl"), folder.path().join("agent.otlp.jsonl")).unwrap();
    let report = scan(folder.path(), &[]).json();
    assert_eq!([&report["files"][0]["kind"], &report["files"][1]["kind"]], ["trace", "har"]);
}
