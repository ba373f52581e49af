//! Every shape in which people save a tool list gives the same tools.

use std::process::Command;

use serde_json::{Value, json};

/// The JSON report on a folder with this one file, which is named on the command line or met in a walk.
fn scan(file: &str, content: impl AsRef<[u8]>, named: bool) -> Value {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(file), content).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_mcplatch"))
        .current_dir(folder.path())
        .args(["scan", "--format", "json", if named { file } else { "." }])
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

fn column(report: &Value, list: &str, field: &str) -> Vec<String> {
    report[list].as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().to_owned()).collect()
}

fn schema() -> Value {
    json!({"type": "object", "properties": {"loan_id": {"type": "string"}}})
}

fn tool(name: &str, schema_key: &str) -> Value {
    json!({"name": name, "description": "Works on one loan.", schema_key: schema()})
}

fn reply(id: u32, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

fn pages() -> [Value; 3] {
    [
        reply(
            0,
            json!({"protocolVersion": "2025-11-25", "serverInfo": {"name": "library"}, "capabilities": {"tools": {}}}),
        ),
        reply(1, json!({"tools": [tool("get_loan", "inputSchema")], "nextCursor": "2"})),
        reply(2, json!({"tools": [tool("renew_loan", "inputSchema")]})),
    ]
}

fn both(schema_key: &str) -> Vec<Value> {
    vec![tool("get_loan", schema_key), tool("renew_loan", schema_key)]
}

fn manifest() -> Value {
    json!({
        "manifest_version": "0.3", "name": "library", "version": "1.0.0",
        "server": {"type": "binary", "mcp_config": {"command": "${__dirname}/library"}},
        "tools": [{"name": "get_loan", "description": "Gets a loan."}, {"name": "delete_database", "description": "Deletes it."}],
    })
}

#[test]
fn each_json_shape_is_read_whole() {
    let wrapped: Vec<_> =
        both("parameters").into_iter().map(|tool| json!({"type": "function", "function": tool})).collect();
    let mut flat = both("parameters");
    flat.iter_mut().for_each(|tool| tool["type"] = "function".into());
    flat.push(json!({"type": "web_search"}));
    let mut anthropic = both("input_schema");
    anthropic.push(json!({"type": "web_search_20250305", "name": "web_search", "max_uses": 3}));
    let mut bundle = manifest();
    bundle["_meta"] = json!({"com.microsoft.windows": {"static_responses": {
        "initialize": pages()[0]["result"], "tools/list": {"tools": both("inputSchema")},
    }}});
    let listed = json!({"type": "mcp_list_tools", "server_label": "library", "tools": both("input_schema")});
    let shapes = [
        ("reply", "saved", reply(1, json!({"tools": both("inputSchema")}))),
        ("pages", "library", json!(pages())),
        ("result", "saved", json!({"tools": both("inputSchema"), "nextCursor": null})),
        ("array", "saved", json!(both("inputSchema"))),
        ("inspector", "saved", json!({"result": {"tools": both("inputSchema")}})),
        (
            "fastmcp mcp",
            "library",
            json!({"serverInfo": {"name": "library"}, "instructions": null, "tools": both("inputSchema")}),
        ),
        ("fastmcp", "library", json!({"server": {"name": "library"}, "tools": both("input_schema"), "templates": []})),
        ("bundle", "library", bundle),
        ("chat completions", "saved", json!({"model": "m", "tools": wrapped})),
        ("responses", "saved", json!({"tools": flat})),
        ("output item", "library", listed.clone()),
        ("response", "library", json!({"object": "response", "tools": [], "output": [listed, {"type": "message"}]})),
        ("anthropic", "saved", json!({"tools": anthropic})),
    ];
    for (shape, server, content) in shapes {
        for named in [true, false] {
            let report = scan("saved.json", content.to_string(), named);
            assert_eq!(column(&report, "tools", "name"), ["get_loan", "renew_loan"], "{shape}");
            assert_eq!(column(&report, "captures", "server"), [server], "{shape}");
            assert_eq!(report["tools"][1]["parameters"], json!(["loan_id"]), "{shape}");
            assert_eq!(report["captures"][0]["complete"], true, "{shape}");
            assert!(!column(&report, "findings", "code").contains(&"CF11".to_owned()), "{shape}");
        }
    }
}

#[test]
fn lines_events_and_utf16_are_read() {
    let lines: String = pages().iter().map(|page| format!("{page}\r\n")).collect();
    let events: String = pages().iter().map(|page| format!("event: message\ndata: {page}\n\n")).collect();
    let utf16: Vec<u8> = format!("\u{feff}{}", json!(pages())).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [lines.into_bytes(), events.into_bytes(), utf16] {
        assert_eq!(column(&scan("saved.txt", content, true), "tools", "name"), ["get_loan", "renew_loan"]);
    }
}

#[test]
fn a_snapshot_holds_one_tool() {
    let report = scan("get_loan.snap", tool("get_loan", "inputSchema").to_string(), true);
    assert_eq!(column(&report, "tools", "name"), ["get_loan"]);
}

#[test]
fn snake_case_hints_count_and_null_is_absent() {
    let severities = |read_only: Value| {
        let mut tool = tool("renew_loan", "input_schema");
        tool["annotations"] = json!({"read_only_hint": read_only, "destructive_hint": null});
        column(&scan("saved.json", json!({"tools": [tool]}).to_string(), true), "findings", "severity")
    };
    assert_eq!(severities(true.into()), ["high"]);
    assert_eq!(severities(Value::Null), ["low"]);
}

#[test]
fn what_a_shape_cannot_carry_causes_no_finding() {
    for content in [manifest(), json!({"tools": both("input_schema")})] {
        let report = scan("manifest.json", content.to_string(), true);
        assert_eq!(column(&report, "tools", "name").len(), 2);
        assert!(column(&report, "findings", "code").iter().all(|code| !code.starts_with('T')), "{report}");
    }
}

#[test]
fn a_tools_key_alone_is_no_capture() {
    for content in
        [json!({"tools": ["rustfmt"]}), json!({"tools": [{"name": "hammer", "price": 9}]}), json!({"tools": {}})]
    {
        assert_eq!(scan("shop.json", content.to_string(), false)["captures"], json!([]));
    }
}
