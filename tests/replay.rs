//! `mcplatch replay`, against mock servers.

use serde_json::{Value, json};

use crate::mock::http::{self, Mock, ordinary};
use crate::mock::server::{self, MODERN};
use crate::mock::{Run, fixture, mcplatch};

const LEGACY: &str = "2025-06-18";
const EXECUTE: [&str; 2] = ["--execute", "--confirm-test-environment"];

fn case(tool: &str, expect: &str, version: &str) -> Value {
    json!({"tool": tool, "expect": expect, "protocolVersion": version, "arguments": {"region": "eu"}})
}

/// With the JUnit report.
fn run_with(flags: &[&str], mock: &Mock, cases: &[Value]) -> (Run, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("cases.json"), json!({"schema": 1, "cases": cases}).to_string()).unwrap();
    let arguments = [&["replay", "run", "cases.json", "--junit", "junit.xml"], flags].concat();
    let run = mcplatch(folder.path(), &arguments, &[("MCP_TEST_URL", &mock.url), ("MCP_AUTH_TOKEN", "tangerine")]);
    let junit = std::fs::read_to_string(folder.path().join("junit.xml")).unwrap_or_default();
    for hidden in ["tangerine", "private reply"] {
        assert!(!run.printed().contains(hidden) && !junit.contains(hidden));
    }
    (run, junit)
}

fn execute(mock: &Mock, cases: &[Value]) -> Run {
    run_with(&EXECUTE, mock, cases).0
}

fn on_call(respond: impl Fn(&Value) -> String + Send + Sync + 'static) -> Mock {
    Mock::start(
        move |request| {
            if request.method() == "tools/call" { respond(&request.body) } else { ordinary(LEGACY, request) }
        },
    )
}

#[test]
fn export_keeps_only_the_calls_and_never_replaces_edits() {
    let folder = tempfile::tempdir().unwrap();
    let har = fixture("shop.har");
    let export = |flags: &[&str]| {
        mcplatch(folder.path(), &[&["replay", "export", &har, "-o", "cases.json"], flags].concat(), &[])
    };
    export(&[]).expect(0, "personal data");
    let written = std::fs::read_to_string(folder.path().join("cases.json")).unwrap();
    assert_eq!(written, std::fs::read_to_string(fixture("shop.cases.json")).unwrap().replace('\r', ""));
    export(&["--call", "1,2"]).expect(2, "--force");
    export(&["--call", "1,2", "--force"]).expect(0, "wrote 2 cases");
}

#[test]
fn nothing_is_sent_without_both_flags_and_a_confirmed_case() {
    let mock = Mock::speaking(LEGACY);
    let confirmed = [case("add", "success", LEGACY)];
    run_with(&[], &mock, &confirmed).0.expect(0, "would be sent");
    run_with(&EXECUTE[..1], &mock, &confirmed).0.expect(2, EXECUTE[1]);
    run_with(&EXECUTE[1..], &mock, &confirmed).0.expect(2, EXECUTE[0]);
    execute(&mock, &[case("add", "observe", LEGACY)]).expect(2, "nothing was tested");
    let mut masked = case("add", "success", LEGACY);
    (masked["arguments"]["region"], masked["masked"]) = (json!("****"), json!(["/region"]));
    execute(&mock, &[masked]).expect(2, "still masked");
    assert!(mock.requests().is_empty());
}

#[test]
fn older_versions_get_a_handshake_a_case_and_the_newest_none() {
    let handshake = ["initialize", "notifications/initialized", "tools/call"];
    for (version, each) in [(LEGACY, &handshake[..]), (MODERN, &handshake[2..])] {
        let mock = Mock::speaking(version);
        let cases = [("add", "success"), ("break", "error"), ("absent", "error"), ("add", "observe")];
        execute(&mock, &cases.map(|(tool, expect)| case(tool, expect, version)))
            .expect(0, "3 passed, 0 failed, 0 to review, 1 skipped");
        assert_eq!(mock.methods(), each.repeat(3));
        assert!(mock.requests().iter().all(|request| request.header("authorization") == "Bearer tangerine"));
    }
}

#[test]
fn another_version_is_never_negotiated() {
    let older = Mock::speaking("2025-03-26");
    execute(&older, &[case("add", "error", LEGACY)]).expect(1, "does not speak protocol version 2025-06-18");
    assert!(!older.methods().contains(&"tools/call".to_owned()));
    let refusing = on_call(|request| http::json(400, &server::error(request, -32022, "private reply")));
    execute(&refusing, &[case("add", "error", MODERN)]).expect(1, "does not speak");
    assert_eq!(refusing.methods(), ["tools/call"]);
}

#[test]
fn a_failure_outranks_a_review_and_both_reach_junit() {
    let mock = Mock::speaking(MODERN);
    execute(&mock, &[case("ask", "success", MODERN)]).expect(2, "1 to review");
    let cases = [case("ask", "error", MODERN), case("add", "error", MODERN), case("<b>\u{1b}", "success", MODERN)];
    let (run, junit) = run_with(&EXECUTE, &mock, &cases);
    run.expect(1, "expected error, but the call completed");
    assert!(junit.contains(r#"tests="3" failures="2" errors="1" skipped="0""#) && junit.contains("&lt;b&gt;U+001B"));
}

#[test]
fn an_outage_or_a_refused_login_is_not_an_expected_error() {
    for status in [401, 403, 429, 500, 503] {
        let mock = on_call(move |request| http::json(status, &server::error(request, -32603, "private reply")));
        execute(&mock, &[case("add", "error", LEGACY)]).expect(1, &format!("HTTP {status}"));
    }
    let lost_session = on_call(|_| http::json(404, &server::error(&json!({}), -32001, "private reply")));
    execute(&lost_session, &[case("add", "error", LEGACY)]).expect(1, "HTTP 404");
    let large = on_call(|request| http::json(200, &server::reply(request, json!({"content": "a".repeat(1 << 20)}))));
    execute(&large, &[case("add", "success", LEGACY)]).expect(1, "1 MiB");
}

#[test]
fn an_error_that_follows_a_question_to_the_user_needs_review() {
    let mock = on_call(|request| {
        let question = json!({"jsonrpc": "2.0", "id": 9, "method": "elicitation/create"});
        http::stream(&format!("data: {question}\n\ndata: {}\n\n", server::reply(request, json!({"isError": true}))))
    });
    execute(&mock, &[case("add", "error", LEGACY)]).expect(2, "asks for more input");
}

#[test]
fn arguments_are_mirrored_into_headers_where_the_server_demands_it() {
    let mock = Mock::start(|request| match (request.header("mcp-name"), request.header("mcp-param-region")) {
        ("search", "") => http::json(400, &server::error(&request.body, -32020, "private reply")),
        _ => ordinary(MODERN, request),
    });
    execute(&mock, &[case("search", "success", MODERN)]).expect(0, "1 passed");
    assert_eq!(mock.requests().last().unwrap().header("mcp-param-region"), "eu");
}
