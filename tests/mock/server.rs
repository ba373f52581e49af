//! What the mock server answers, whatever the transport.

use serde_json::{Value, json};

pub const MODERN: &str = "2026-07-28";

/// A server that speaks only `version`. `None` for a message that needs no answer.
pub fn answer(version: &str, message: &Value) -> Option<Value> {
    let (method, params) = (message["method"].as_str()?, &message["params"]);
    message.get("id")?;
    let identity = json!({"name": "mock", "version": "1.0.0"});
    let capabilities = json!({"tools": {}, "prompts": {}, "resources": {}});
    let has_metadata = params["_meta"]["io.modelcontextprotocol/protocolVersion"] == MODERN;
    let result = match (method, params["name"].as_str()) {
        _ if version == MODERN && !has_metadata => return Some(error(message, -32022, "unsupported version")),
        ("server/discover", _) if version == MODERN => json!({
            "supportedVersions": [MODERN], "capabilities": capabilities, "instructions": "Be brief.",
            "_meta": {"io.modelcontextprotocol/serverInfo": identity},
        }),
        ("initialize", _) => json!({
            "protocolVersion": version, "capabilities": capabilities, "instructions": "Be brief.", "serverInfo": identity,
        }),
        ("tools/list", _) if params["cursor"] == "" => json!({"tools": [tool("search"), tool("add")]}),
        ("tools/list", _) => json!({"tools": [tool("search")], "nextCursor": ""}),
        ("prompts/list", _) => json!({"prompts": [{"name": "greet"}]}),
        ("resources/list", _) => json!({"resources": [{"name": "notes", "uri": "mock://notes"}]}),
        ("tools/call", Some("add" | "search")) => json!({"content": [{"type": "text", "text": "private reply"}]}),
        ("tools/call", Some("break")) => {
            json!({"content": [{"type": "text", "text": "private reply"}], "isError": true})
        }
        ("tools/call", Some("ask")) => json!({"resultType": "input_required", "requestState": "1"}),
        ("tools/call", _) => return Some(error(message, -32602, "private reply")),
        _ => return Some(error(message, -32601, "no such method")),
    };
    Some(reply(message, result))
}

pub fn tool(name: &str) -> Value {
    let schema = json!({"type": "object", "properties": {"region": {"type": "string", "x-mcp-header": "Region"}}});
    json!({"x-vendor": {"b": 1, "a": 2}, "inputSchema": schema, "name": name})
}

pub fn reply(request: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": request["id"], "result": result})
}

pub fn error(request: &Value, code: i64, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": request["id"], "error": {"code": code, "message": message}})
}
