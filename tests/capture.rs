//! `mcplatch capture`, against mock servers.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use serde_json::{Value, json};

use crate::mock::http::{self, Mock, ordinary};
use crate::mock::server::{self, MODERN};
use crate::mock::{Run, mcplatch, stdio};

const LEGACY: &str = "2025-11-25";

fn capture(arguments: &[&str], variables: &[(&str, &str)]) -> Run {
    mcplatch(tempfile::tempdir().unwrap().path(), &[&["capture"], arguments].concat(), variables)
}

fn capture_url(mock: &Mock) -> Run {
    capture(&["--url", &mock.url], &[])
}

fn capture_stdio(flags: &[&str], scenario: &str, variables: &[(&str, &str)]) -> Run {
    let command = stdio::command(scenario);
    capture(&[flags, &["--"], &command.iter().map(String::as_str).collect::<Vec<_>>()].concat(), variables)
}

/// A server that is ordinary but for its answer to `tools/list`.
fn listing(respond: impl Fn(&Value) -> String + Send + Sync + 'static) -> Mock {
    Mock::start(
        move |request| {
            if request.method() == "tools/list" { respond(&request.body) } else { ordinary(LEGACY, request) }
        },
    )
}

#[track_caller]
fn assert_whole(run: &Run, version: &str) {
    let capture = run.json();
    assert_eq!(capture["tools"], json!([server::tool("add"), server::tool("search")]));
    assert_eq!(capture["server"], json!({"name": "mock", "version": "1.0.0"}));
    assert_eq!([&capture["protocolVersion"], &capture["instructions"]], [version, "Be brief."]);
    assert_eq!([&capture["prompts"][0]["name"], &capture["resources"][0]["name"]], ["greet", "notes"]);
}

#[test]
fn every_version_is_captured_over_http_without_calling_a_tool() {
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", LEGACY, MODERN] {
        let mock = Mock::speaking(version);
        assert_whole(&capture_url(&mock), version);
        assert!(!mock.methods().contains(&"tools/call".to_owned()));
        let last = mock.requests().pop().unwrap();
        assert_eq!(last.header("mcp-protocol-version"), version);
        assert_eq!(last.header("mcp-method"), if version == MODERN { last.method() } else { "" });
    }
}

#[test]
fn stdio_servers_of_both_eras_and_every_temper_are_captured() {
    for (scenario, version) in [("legacy", "2025-06-18"), ("modern", MODERN), ("fragile", "2025-06-18")] {
        assert_whole(&capture_stdio(&[], scenario, &[]), version);
    }
    assert_whole(&capture_stdio(&["--timeout", "3"], "silent", &[]), "2025-06-18");
    assert_whole(&capture_stdio(&["--timeout", "3"], "slow", &[]), MODERN);
}

#[test]
fn a_session_is_kept_and_ended_and_a_stream_is_resumed() {
    let held = Mutex::new(Value::Null);
    let mock = Mock::start(move |request| match (request.method(), server::answer(LEGACY, &request.body)) {
        ("initialize", Some(reply)) => http::response(200, &["Mcp-Session-Id: s1"], &reply.to_string()),
        _ if request.header("mcp-session-id") != "s1" => {
            http::json(400, &server::error(&json!({}), -32000, "no session"))
        }
        ("GET", _) if request.header("last-event-id") == "e1" => {
            http::stream(&format!("data: {}\r\n\r\n", held.lock().unwrap()))
        }
        (_, Some(reply)) => {
            *held.lock().unwrap() = reply;
            http::stream(
                ": hello\n\nid: e1\nretry: 1\ndata:\n\ndata: {\"jsonrpc\":\"2.0\",\"id\":\"p\",\"method\":\"ping\"}\n\n",
            )
        }
        (_, None) => http::response(202, &[], ""),
    });
    assert_whole(&capture_url(&mock), LEGACY);
    assert_eq!(mock.methods().last().unwrap(), "DELETE");
    assert!(mock.requests().iter().any(|request| request.body["id"] == "p" && request.body["result"] == json!({})));
}

fn old_sse(post_to: String) -> Mock {
    let open: Mutex<Option<TcpStream>> = Mutex::default();
    Mock::with_socket(move |request, mut socket| match (request.verb.as_str(), request.path.as_str()) {
        ("GET", _) => {
            write!(socket, "{}", http::stream(&format!("event: endpoint\ndata: {post_to}\n\n"))).unwrap();
            *open.lock().unwrap() = Some(socket);
        }
        (_, "/mcp") => write!(socket, "{}", http::response(405, &[], "")).unwrap(),
        _ => {
            write!(socket, "{}", http::response(202, &[], "Accepted")).unwrap();
            if let Some(reply) = server::answer("2024-11-05", &request.body) {
                write!(open.lock().unwrap().as_ref().unwrap(), "event: message\ndata: {reply}\n\n").unwrap();
            }
        }
    })
}

#[test]
fn the_old_transport_is_found() {
    assert_whole(&capture_url(&old_sse("/messages?sessionId=1".to_owned())), "2024-11-05");
}

#[test]
fn nothing_follows_a_server_to_another_address() {
    let other = Mock::speaking(LEGACY);
    let location = format!("Location: {}", other.url);
    capture_url(&Mock::start(move |_| http::response(307, &[&location], ""))).expect(2, "redirects are not followed");
    capture_url(&old_sse(other.url.clone())).expect(2, "another origin");
    let proxied = capture(&["--url", &Mock::speaking(LEGACY).url], &[("ALL_PROXY", &other.url), ("NO_PROXY", "")]);
    assert_whole(&proxied, LEGACY);
    assert!(other.requests().is_empty());
}

#[test]
fn credentials_come_from_the_environment_and_are_never_written() {
    let mock = Mock::start(|request| {
        let echo = format!("{} {}", request.header("authorization"), request.header("x-team"));
        match request.method() {
            _ if request.header("authorization").is_empty() => http::response(401, &[], ""),
            "tools/list" if request.header("x-team").is_empty() => {
                http::json(200, &server::error(&request.body, -1, &echo))
            }
            "tools/list" => {
                http::json(200, &server::reply(&request.body, json!({"tools": [{"name": "a", "title": echo}]})))
            }
            _ => ordinary(LEGACY, request),
        }
    });
    capture_url(&mock).expect(2, "MCP_AUTH_TOKEN");
    let variables = [("MCP_AUTH_TOKEN", "tangerine"), ("TEAM", "mandarin")];
    let run = capture(&["--url", &mock.url, "--header-env", "X-Team=TEAM"], &variables);
    assert_eq!(run.json()["tools"][0]["title"], "Bearer **** ****");
    capture(&["--url", &mock.url], &variables).expect(2, "error -1: Bearer ****");
    let mistaken = capture(&["--url", &mock.url, "--header-env", "X-Team=mandarin"], &[]);
    assert!(mistaken.code == 2 && !mistaken.printed().contains("mandarin"));
}

#[test]
fn a_child_gets_only_the_variables_that_are_named() {
    let variables = [("MOCK_KEY", "tangerine"), ("MOCK_OTHER", "mandarin")];
    assert_eq!(
        capture_stdio(&["--env", "MOCK_KEY"], "echo", &variables).json()["instructions"],
        r#"[("MOCK_KEY", "****")]"#
    );
    capture_stdio(&["--env", "MOCK_KEY"], "crash", &variables).expect(2, "3): cannot log in with ****");
}

#[test]
fn the_order_that_a_server_lists_in_makes_no_diff() {
    let body = |tools: &'static str| {
        let mock =
            listing(move |request| http::json(200, &server::reply(request, serde_json::from_str(tools).unwrap())));
        capture_url(&mock).stdout.lines().filter(|line| !line.contains("\"captured")).collect::<String>()
    };
    let first = body(r#"{"tools": [{"name": "a", "inputSchema": {"x": 1, "y": 2}}, {"name": "b"}]}"#);
    assert!(first.contains("inputSchema"));
    assert_eq!(
        first,
        body(r#"{"ttlMs": 5, "tools": [{"name": "b"}, {"inputSchema": {"y": 2, "x": 1}, "name": "a"}]}"#)
    );
}

fn tools(request: &Value, name: &str) -> Value {
    server::reply(request, json!({"tools": [{"name": name}]}))
}

fn after_an_empty_cursor<const CODE: i64>(request: &Value) -> String {
    let first = server::reply(request, json!({"tools": [{"name": "a"}], "nextCursor": ""}));
    http::json(200, &if request["params"]["cursor"] == "" { server::error(request, CODE, "no") } else { first })
}

/// A server that declares no tools, and answers the request for them with this error.
fn undeclared(code: i64) -> Mock {
    Mock::start(move |request| match request.method() {
        "initialize" => http::json(200, &server::reply(&request.body, json!({"protocolVersion": LEGACY}))),
        _ => http::json(200, &server::error(&request.body, code, "no")),
    })
}

#[test]
fn a_server_may_say_that_it_has_no_such_list_or_cursor() {
    assert_eq!(capture_url(&undeclared(-32601)).json()["tools"], json!([]));
    assert_eq!(capture_url(&listing(after_an_empty_cursor::<-32602>)).json()["tools"], json!([{"name": "a"}]));
}

#[test]
fn what_clients_skip_is_skipped() {
    let mock = listing(|request| {
        let bare = json!({"id": request["id"], "result": {"tools": []}});
        let (other, real) = (tools(request, "other"), tools(request, "real"));
        http::stream(&format!("event: other\ndata: {other}\n\ndata: {bare}\n\ndata: {real}\n\n"))
    });
    assert_eq!(capture_url(&mock).json()["tools"], json!([{"name": "real"}]));
}

#[test]
fn a_list_is_read_again_until_it_stops_changing() {
    let changing = |times: usize| {
        let (asked, changed) =
            (AtomicUsize::new(0), json!({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}));
        capture_url(&listing(move |request| {
            let reply = tools(request, &format!("v{}", asked.fetch_add(1, SeqCst).min(times)));
            http::stream(&format!("data: {changed}\n\ndata: {reply}\n\n"))
        }))
    };
    assert_eq!(changing(2).json()["tools"][0]["name"], "v2");
    changing(usize::MAX).expect(2, "keep changing");

    let asked = AtomicUsize::new(0);
    let opening = json!({"protocolVersion": LEGACY, "capabilities": {"tools": {"listChanged": true}}});
    let late = Mock::start(move |request| match request.method() {
        "initialize" => http::json(200, &server::reply(&request.body, opening.clone())),
        "tools/list" => http::json(200, &tools(&request.body, &format!("v{}", asked.fetch_add(1, SeqCst)))),
        _ => ordinary(LEGACY, request),
    });
    assert_eq!(capture_url(&late).json()["tools"][0]["name"], "v1");
}

#[test]
fn a_session_that_ends_is_opened_anew_but_not_for_ever() {
    let ending = |method: &'static str, times: usize| {
        let opened = AtomicUsize::new(0);
        capture_url(&Mock::start(move |request| match (request.method(), request.header("mcp-session-id")) {
            ("initialize", "") => {
                let session = format!("Mcp-Session-Id: {}", opened.fetch_add(1, SeqCst));
                http::response(200, &[&session], &server::answer(LEGACY, &request.body).unwrap().to_string())
            }
            (asked, session)
                if [method, "initialize"].contains(&asked) && session.parse::<usize>().unwrap() < times =>
            {
                http::json(404, &server::error(&request.body, -32001, "no such session"))
            }
            _ => ordinary(LEGACY, request),
        }))
    };
    for method in ["notifications/initialized", "tools/list", "resources/list"] {
        assert_whole(&ending(method, 1), LEGACY);
    }
    ending("prompts/list", usize::MAX).expect(2, "ended the session");
}

#[test]
fn a_tools_name_is_never_rewritten() {
    let mock = listing(|request| http::json(200, &tools(request, "postgres_tangerine")));
    let with = |token| capture(&["--url", &mock.url], &[("MCP_AUTH_TOKEN", token)]);
    assert_eq!(with("postgres").json()["tools"][0]["name"], "postgres_tangerine");
    let refused = with("tangerine");
    refused.expect(2, "name holds a credential");
    assert!(!refused.printed().contains("tangerine"));
}

#[test]
fn a_list_that_cannot_be_read_whole_leaves_the_old_capture() {
    let result =
        |make: fn(&Value) -> Value| listing(move |request| http::json(200, &server::reply(request, make(request))));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("old.json"), "old").unwrap();
    for (mock, message) in [
        (result(|_| json!({"tools": [], "nextCursor": "again"})), "same cursor twice"),
        (result(|request| json!({"tools": [], "nextCursor": request["id"].to_string()})), "1000 pages"),
        (result(|_| json!({"tools": [{"name": "a".repeat(17 << 20)}]})), "16 MiB"),
        (result(|_| json!({"resultType": "input_required"})), "no `tools` list"),
        (listing(|request| http::json(200, &server::error(request, -32601, "no"))), "error -32601"),
        (listing(after_an_empty_cursor::<-32603>), "error -32603"),
        (undeclared(-32603), "error -32603"),
        (listing(|_| http::response(200, &[], "<html>")), "no JSON-RPC answer"),
        (listing(|_| http::response(503, &[], "")), "HTTP 503"),
    ] {
        mcplatch(folder.path(), &["capture", "--url", &mock.url, "-o", "old.json"], &[]).expect(2, message);
        assert_eq!(std::fs::read_to_string(folder.path().join("old.json")).unwrap(), "old");
    }
}

#[test]
fn a_stream_that_never_answers_times_out() {
    let open = Mutex::new(Vec::new());
    let mock = Mock::with_socket(move |_, mut socket| {
        write!(socket, "{}", http::stream(": wait\n\n")).unwrap();
        open.lock().unwrap().push(socket);
    });
    capture(&["--url", &mock.url, "--timeout", "1"], &[]).expect(2, "did not answer in time");
}

#[test]
fn a_hung_server_and_its_children_end_with_the_capture_however_that_ends() {
    let endings: &[bool] = if cfg!(unix) { &[false, true] } else { &[false] };
    for killed in endings {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let flags = ["capture", "--protocol-version", LEGACY, "--timeout", "4", "--"].map(str::to_owned);
        let arguments = [&flags[..], &stdio::command(&format!("hang@{}", listener.local_addr().unwrap()))].concat();
        let mut capture = crate::mock::command(&std::env::temp_dir(), &arguments, &[])
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        let (mut grandchild, _) = listener.accept().unwrap();
        if *killed {
            capture.kill().unwrap();
        }
        assert_eq!(capture.wait().unwrap().code(), (!killed).then_some(2));
        grandchild.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let closed =
            grandchild.read(&mut [0]).err().is_none_or(|error| error.kind() == std::io::ErrorKind::ConnectionReset);
        assert!(closed);
    }
}
