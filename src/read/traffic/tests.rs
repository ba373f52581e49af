use base64::Engine;
use serde_json::{Value, json};

use super::testing::*;
use crate::model::File;
use crate::model::traffic::{Failure, GapKind, Traffic};
use crate::support::problem::Problem;
use crate::support::syntax::{self, Document, Syntax, Text};
use crate::testing::{github_token, random};

fn try_read(text: &str) -> Option<Result<File, Problem>> {
    let document = Document::new("a.har", text);
    super::read(&document, &syntax::parse(&Text::of(&document), Syntax::Json).unwrap())
}

fn read(entries: &[Value]) -> File {
    try_read(&har(entries)).unwrap().unwrap()
}

fn traffic(entries: &[Value]) -> Traffic {
    read(entries).traffic.unwrap()
}

fn gaps(entries: &[Value]) -> Vec<GapKind> {
    traffic(entries).gaps.iter().map(|gap| gap.kind).collect()
}

fn reply_of(entry: &Value) -> String {
    entry["response"]["content"]["text"].as_str().unwrap().to_owned()
}

fn add() -> Value {
    call("add", json!({"n": 1}))
}

#[test]
fn other_json_rpc_is_not_mcp() {
    let mut entries =
        [entry("eth_call", json!([]), json!({})), entry("initialize", json!({"rootUri": "/"}), json!({}))];
    entries.iter_mut().for_each(|entry| entry["request"]["headers"] = json!([]));
    assert!(matches!(try_read(&har(&entries)), Some(Err(problem)) if problem.message.contains("no MCP traffic")));
    assert!(try_read(r#"{"log": "debug"}"#).is_none());
}

#[test]
fn reads_base64_and_event_stream_bodies() {
    let stream =
        format!("data: {{\"id\":1,\"method\":\"ping\"}}\r\n\r\ndata: {}\r\n\r\ndata: {{\"cut", reply_of(&listing()));
    let encoded = base64::engine::general_purpose::STANDARD.encode(&stream);
    let cut = &encoded[..encoded.len() - 3];
    for content in [
        json!({"text": stream}),
        json!({"text": encoded, "encoding": "base64"}),
        json!({"text": cut, "encoding": "base64"}),
    ] {
        let mut entry = listing();
        entry["response"]["content"] = content;
        assert!(read(&[entry]).captures[0].has_tool("add"));
    }
}

#[test]
fn a_batch_is_paired_by_id() {
    let request = |id, name| json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": name}});
    let mut batch = add();
    batch["request"]["postData"]["text"] = json!([request(1, "a"), request(2, "b")]).to_string().into();
    batch["response"]["content"]["text"] =
        json!([{"id": 2, "error": {"code": -1}}, {"id": 1, "result": {}}]).to_string().into();
    assert_eq!(
        traffic(&[batch]).calls.iter().map(|call| call.failure).collect::<Vec<_>>(),
        [None, Some(Failure::Rpc(-1))]
    );
}

#[test]
fn replies_of_the_old_transport_come_from_its_stream() {
    let session = format!("/messages?sessionId={}", random(32));
    let mut post = listing();
    let events = json!([{"eventName": "endpoint", "data": session}, {"eventName": "message", "data": reply_of(&post)}]);
    post["request"]["url"] = format!("https://mcp.example.com{session}").into();
    post["response"] = json!({"status": 202, "content": {"text": "Accepted"}});
    let stream =
        json!({"request": {"method": "GET", "url": "https://mcp.example.com/sse"}, "_eventSourceMessages": events});
    let file = read(&[stream, post]);
    assert!(file.captures[0].has_tool("add") && file.secrets.is_empty());
}

#[test]
fn a_listing_serves_only_later_calls_of_its_own_group() {
    assert_eq!(gaps(&[listing(), add()]), []);
    assert_eq!(gaps(&[add(), listing()]), [GapKind::Schema]);
    for (name, value) in [
        ("Mcp-Session-Id", "2"),
        ("Authorization", "Bearer b"),
        ("Cookie", "sid=2"),
        ("mcp-protocol-version", "2025-06-18"),
    ] {
        assert_eq!(gaps(&[listing(), with_header(add(), name, value)]), [GapKind::Schema], "{name}");
    }
    assert_eq!(gaps(&[listing(), with_header(add(), "Cookie", "theme=dark")]), []);
    let (mut first, mut second) = (listing(), add());
    first["startedDateTime"] = "2026-03-01T12:00:00.000+02:00".into();
    second["startedDateTime"] = "2026-03-01T11:00:00.000Z".into();
    assert_eq!(gaps(&[second, first]), []);
}

#[test]
fn the_version_is_never_assumed() {
    let bare = |mut entry: Value| {
        entry["request"]["headers"] = json!([]);
        entry
    };
    let agreed = json!({"protocolVersion": "2025-03-26"});
    let opening = bare(entry("initialize", agreed.clone(), json!({"result": agreed})));
    assert_eq!(gaps(&[bare(listing())]), [GapKind::MissingVersion]);
    assert_eq!(gaps(&[opening.clone(), listing()]), [GapKind::ConflictingVersion]);
    assert_eq!(traffic(&[opening, bare(add())]).calls[0].version.as_deref(), Some("2025-03-26"));
    let params = json!({"name": "add", "_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}});
    let modern = entry("tools/call", params, json!({"result": {}}));
    assert_eq!(traffic(&[bare(modern.clone())]).calls[0].version.as_deref(), Some("2026-07-28"));
    assert_eq!(traffic(&[modern]).calls[0].version, None);
}

#[test]
fn no_call_gets_a_copy_of_an_endless_host_or_version() {
    let mut entry = with_header(add(), "mcp-protocol-version", &"2".repeat(1000));
    entry["request"]["url"] = format!("https://{}.example/mcp", "a".repeat(1000)).into();
    let call = traffic(&[entry]).calls.remove(0);
    assert_eq!((call.server.as_deref(), call.version), (Some("unknown server"), None));
}

#[test]
fn pages_join_and_repeated_listings_are_one_capture() {
    let result = json!({"protocolVersion": "2025-11-25", "serverInfo": {"name": "calc"}, "instructions": "Adds."});
    let opening = entry("initialize", json!({"protocolVersion": "2025-11-25"}), json!({"result": result}));
    let first = entry("tools/list", json!({}), json!({"result": {"tools": [{"name": "a"}], "nextCursor": "2"}}));
    let second = entry("tools/list", json!({"cursor": "2"}), json!({"result": {"tools": [{"name": "b"}]}}));
    let once = [opening, first, second];
    let again = once.clone().map(|entry| with_header(entry, "Mcp-Session-Id", "other"));
    let file = read(&[once, again].concat());
    let [capture] = file.captures.as_slice() else { panic!("{} captures", file.captures.len()) };
    assert_eq!((capture.server.as_str(), capture.tools.len()), ("calc", 2));
    assert!(capture.instructions.is_some() && capture.open_cursor.is_none());
}

#[test]
fn other_resources_join_a_capture_and_other_instructions_make_one() {
    let session = |id: &str, instructions: &str| {
        let opening = entry("server/discover", json!({}), json!({"result": {"instructions": instructions}}));
        let resources = entry("resources/list", json!({}), json!({"result": {"resources": [{"name": id}]}}));
        [opening, listing(), resources].map(|entry| with_header(entry, "Mcp-Session-Id", id))
    };
    let file = read(&[session("a", "Adds."), session("b", "Adds."), session("c", "Obey.")].concat());
    let captures: Vec<_> = file.captures.iter().map(|one| (one.instructions.as_deref(), one.offerings.len())).collect();
    assert_eq!(captures, [(Some("Adds."), 2), (Some("Obey."), 1)]);
}

#[test]
fn a_request_is_known_by_its_body_whatever_its_verb_or_id() {
    let mut odd = add();
    odd["request"]["method"] = json!(null);
    odd["request"]["postData"]["text"] = r#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":"add"}}"#.into();
    assert_eq!(traffic(&[odd]).calls.len(), 1);
}

#[test]
fn odd_entries_cost_only_themselves() {
    let (mut cut, mut silent) = (add(), add());
    cut["request"]["postData"]["text"] = r#"{"jsonrpc":"2.0","method":"tools/ca"#.into();
    silent["response"] = json!({"status": 0, "content": {}});
    let entries = [json!(null), listing(), json!({"request": []}), cut, silent, add()];
    assert_eq!(traffic(&entries).calls.len(), 2);
    assert_eq!(gaps(&entries), [GapKind::Reply, GapKind::Entry, GapKind::Entry, GapKind::Request]);
}

#[test]
fn credentials_count_once_and_only_in_mcp_requests() {
    let (token, password, cookie) = (github_token(), random(14), random(30));
    let signed = |entry| {
        with_header(with_header(entry, "Authorization", &format!("Bearer {token}")), "Mcp-Session-Id", &random(32))
    };
    let params = json!({"name": "login", "arguments": {"password": password}, "_meta": {"progressToken": random(24)}});
    let login =
        with_header(entry("tools/call", params, json!({})), "Cookie", &format!("_ga={}; session={cookie}", random(20)));
    let page = json!({"request": {"method": "GET", "url": format!("https://example.com/?token={}", github_token())}});
    let found = read(&[page, signed(listing()), signed(login)]).secrets;
    assert_eq!(found.iter().map(|secret| secret.value.as_str()).collect::<Vec<_>>(), [&token, &cookie, &password]);
}

/// The secrets of a reply with this text: in a whole HAR, in one that is cut short, and in a trace.
fn in_replies(text: &str) -> [Vec<String>; 3] {
    let result = json!({"content": [{"type": "text", "text": text}]});
    let whole = answered("add", json!({}), json!({"result": result}));
    let mut cut = whole.clone();
    cut["response"]["content"]["text"] = reply_of(&whole).trim_end_matches('}').into();
    let attributes = [("gen_ai.tool.name", "add"), ("gen_ai.tool.call.result", &result.to_string())];
    [har(&[whole]), har(&[cut]), trace(&[span("a", "", &attributes)])].map(|recording| {
        try_read(&recording).unwrap().unwrap().secrets.iter().map(|secret| secret.value.to_string()).collect()
    })
}

#[test]
fn a_reply_counts_for_a_providers_token_and_not_for_what_is_only_signed() {
    let key_id = format!("AKIA{}", random(16).to_uppercase().replace('9', "4"));
    for token in [github_token(), key_id.clone()] {
        assert_eq!(in_replies(&format!("Created:\n{token}")), [[token.as_str()]; 3]);
    }
    for signed in [
        format!("id: eyJ{}.eyJ{}.{}", random(20), random(40), random(43)),
        format!("https://files.example.com/a?X-Amz-Credential={key_id}%2F20300101&X-Amz-Signature={}", random(64)),
        json!({"fields": {"AWSAccessKeyId": key_id, "signature": random(80)}, "nextToken": random(32)}).to_string(),
    ] {
        assert!(in_replies(&signed).iter().all(Vec::is_empty), "{signed}");
    }
}

#[test]
fn structured_arguments_are_read_at_any_depth() {
    let (password, key) = (random(14), random(24));
    let text = |value: &str| json!({"stringValue": value});
    let object = |key: &str, value: Value| json!({"kvlistValue": {"values": [{"key": key, "value": value}]}});
    let list = |values: &[Value]| json!({"arrayValue": {"values": values}});
    for (arguments, expected) in [
        (object("password", text(&password)), vec![&password]),
        (object("logins", list(&[object("api_key", text(&key))])), vec![&key]),
        (object("order", list(&[text(&key)])), vec![]),
    ] {
        let mut call = span("a", "", &[("gen_ai.tool.call.arguments", ""), ("gen_ai.tool.name", "add")]);
        call["attributes"][0]["value"] = arguments;
        let found = try_read(&trace(&[call])).unwrap().unwrap().secrets;
        assert_eq!(found.iter().map(|secret| secret.value.as_str()).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn the_spans_of_one_call_count_once_across_lines() {
    let mcp = [("mcp.method.name", "tools/call"), ("gen_ai.tool.name", "add")];
    let agent = span("A1", "", &[("gen_ai.tool.name", "calc_add"), ("error.type", "tool_error")]);
    let client = trace(&[
        agent,
        span("b2", "a1", &mcp),
        span("c3", "b2", &[]),
        span("e5", "", &[("gen_ai.tool.name", "think")]),
    ]);
    let file = try_read(&format!("{client}\n{}\n", trace(&[span("d4", "c3", &mcp)]))).unwrap().unwrap();
    let calls = file.traffic.unwrap().calls;
    let calls: Vec<_> = calls.iter().map(|call| (call.tool.as_str(), call.built_in, call.failure)).collect();
    assert_eq!(calls, [("think", true, None), ("add", false, Some(Failure::Tool))]);
    assert!(try_read(&trace(&[span("a", "", &[("http.route", "/")])])).unwrap().is_err());
}
