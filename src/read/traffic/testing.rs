//! Recordings for unit tests.

use serde_json::{Value, json};

pub const URL: &str = "https://mcp.example.com/mcp";

/// A POST under protocol version 2025-11-25. `reply` holds `result` or `error`.
pub fn entry(method: &str, params: Value, mut reply: Value) -> Value {
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    reply["id"] = 1.into();
    let headers = [json!({"name": "MCP-Protocol-Version", "value": "2025-11-25"})];
    json!({
        "request": {"method": "POST", "url": URL, "headers": headers, "postData": {"text": request.to_string()}},
        "response": {"status": 200, "content": {"mimeType": "application/json", "text": reply.to_string()}},
    })
}

/// Lists `add`, which takes and gives an integer `n`, and `reset`.
pub fn listing() -> Value {
    let schema = json!({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]});
    let add = json!({"name": "add", "inputSchema": schema, "outputSchema": schema});
    entry("tools/list", json!({}), json!({"result": {"tools": [add, {"name": "reset", "inputSchema": {}}]}}))
}

pub fn call(tool: &str, arguments: Value) -> Value {
    answered(tool, arguments, json!({"result": {"structuredContent": {"n": 1}}}))
}

pub fn answered(tool: &str, arguments: Value, reply: Value) -> Value {
    entry("tools/call", json!({"name": tool, "arguments": arguments}), reply)
}

pub fn with_header(mut entry: Value, name: &str, value: &str) -> Value {
    entry["request"]["headers"].as_array_mut().unwrap().insert(0, json!({"name": name, "value": value}));
    entry
}

pub fn har(entries: &[Value]) -> String {
    json!({"log": {"version": "1.2", "entries": entries}}).to_string()
}

/// The messages that a rule gives to a HAR of these entries.
pub fn messages(code: &str, entries: &[Value]) -> Vec<String> {
    crate::testing::findings(code, &[("a.har", &har(entries))]).into_iter().map(|finding| finding.message).collect()
}

pub fn span(id: &str, parent: &str, attributes: &[(&str, &str)]) -> Value {
    let attributes: Vec<_> =
        attributes.iter().map(|(key, text)| json!({"key": key, "value": {"stringValue": text}})).collect();
    json!({"traceId": "ab", "spanId": id, "parentSpanId": parent, "attributes": attributes})
}

pub fn trace(spans: &[Value]) -> String {
    json!({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}).to_string()
}

/// A trace of one MCP call to each of these tools.
pub fn trace_calling(tools: &[&str]) -> String {
    let call = |tool: &&str| span(tool, "", &[("mcp.method.name", "tools/call"), ("gen_ai.tool.name", tool)]);
    trace(&tools.iter().map(call).collect::<Vec<_>>())
}
