//! `serve`, as a client on stdio sees it.

use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::net::TcpListener;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::common::{BINARY, Repo, config_with, github_token};
use crate::mock::http::{Mock, response};

const VERSIONS: [&str; 2] = ["2026-07-28", "2025-11-25"];

struct Client {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
    meta: Value,
    id: u32,
    tools: Vec<Value>,
}

impl Client {
    fn start(repo: &Repo, args: &[&str], version: &str) -> Self {
        let mut command = repo.command(BINARY);
        let mut child = command.arg("serve").args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut client = Self { child, lines, meta: json!({}), id: 0, tools: Vec::new() };
        let info = json!({"name": "test", "version": "1"});
        if version == VERSIONS[0] {
            client.meta = json!({
                "io.modelcontextprotocol/protocolVersion": version,
                "io.modelcontextprotocol/clientInfo": info,
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        } else {
            client.request("initialize", json!({"protocolVersion": version, "capabilities": {}, "clientInfo": info}));
            client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        }
        client.tools = client.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone();
        client
    }

    fn send(&mut self, message: Value) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn begin(&mut self, method: &str, mut params: Value) {
        (self.id, params["_meta"]) = (self.id + 1, self.meta.clone());
        self.send(json!({"jsonrpc": "2.0", "id": self.id, "method": method, "params": params}));
    }

    /// Every line on the way has to be a message.
    fn request(&mut self, method: &str, params: Value) -> Value {
        self.begin(method, params);
        let mut messages = self.lines.by_ref().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        messages.find(|message| message["id"] == self.id).unwrap()
    }

    /// The structured result, which has to fit the tool's output schema, or the text of an error result.
    fn call(&mut self, name: &str, arguments: Value) -> Result<Value, String> {
        let result = self.request("tools/call", json!({"name": name, "arguments": arguments}))["result"].take();
        let text = result["content"][0]["text"].as_str().unwrap();
        if result["isError"] == true {
            return Err(text.to_owned());
        }
        let (tool, value) =
            (self.tools.iter().find(|tool| tool["name"] == name).unwrap(), &result["structuredContent"]);
        jsonschema::validate(&tool["outputSchema"], value).unwrap();
        assert_eq!(&serde_json::from_str::<Value>(text).unwrap(), value);
        Ok(value.clone())
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let status = self.child.wait().unwrap();
        assert!(std::thread::panicking() || status.success());
    }
}

fn codes(answer: &Value) -> Vec<&str> {
    answer["findings"].as_array().unwrap().iter().map(|finding| finding["code"].as_str().unwrap()).collect()
}

fn poisoned(name: &str) -> Value {
    json!({"name": name, "description": "Adds numbers.\u{e0041}\u{e0042}\u{e0043}", "inputSchema": {"type": "object"}})
}

#[test]
fn its_own_capture_has_nothing_above_info() {
    let repo = Repo::plain();
    for (version, flags) in [(VERSIONS[0], &[][..]), (VERSIONS[1], &[]), (VERSIONS[0], &["--offline"])] {
        let capture = ["capture", "--protocol-version", version, "-o", "self.json", "--", BINARY, "serve"];
        assert_eq!(repo.run(&[&capture[..], flags].concat()).code, 0);
        let run = repo.scan(&["self.json", "--fail-on", "low"]);
        assert_eq!((run.code, run.json()["tools"].as_array().unwrap().len()), (0, 4), "{}", run.json()["findings"]);
        assert_eq!(repo.read("self.json").contains("\"openWorldHint\": true"), flags.is_empty());
    }
}

#[test]
fn every_tool_answers_in_both_eras() {
    let (repo, token) = (Repo::new(), github_token());
    repo.write("app/.mcp.json", config_with(&token));
    for version in VERSIONS {
        let mut client = Client::start(&repo, &[], version);
        let scanned = client.call("scan_repository", json!({"path": "app"})).unwrap();
        assert_eq!(scanned["findings"][0]["untrusted"]["file"], "app/.mcp.json");
        let config = client.call("scan_config", json!({"content": config_with(&token)})).unwrap();
        for answer in [scanned, config] {
            assert!(answer["passed"] == false && codes(&answer) == ["CF01"] && !answer.to_string().contains(&token));
        }
        let (bare, result) = (json!([poisoned("add")]), json!({"tools": [poisoned("add")]}));
        for manifest in [json!({"jsonrpc": "2.0", "id": 1, "result": result}), bare.to_string().into(), result, bare] {
            let answer = client.call("scan_tool_manifest", json!({"manifest": manifest, "min_severity": "high"}));
            assert_eq!(codes(&answer.unwrap()), ["T06"]);
        }
        let page = client.call("explain_rule", json!({"rule": "cf01"})).unwrap();
        assert!(page["markdown"].as_str().unwrap().starts_with("## CF01 inline-secret"));
    }
}

#[test]
fn bad_arguments_get_an_error_and_the_server_goes_on() {
    let repo = Repo::plain();
    let mut client = Client::start(&repo, &[], VERSIONS[1]);
    for (name, arguments, reason) in [
        ("scan_config", json!({}), "missing field `content`"),
        ("scan_config", json!({"content": "{}", "min_severity": "tangerine"}), "expected one of"),
        ("scan_config", json!({"content": "{}", "colour": 1}), "unknown field `colour`"),
        ("scan_config", json!({"content": "{\"a\": 1}", "file_name": "a.json"}), "holds no MCP config"),
        ("scan_repository", json!({"source": "tangerine"}), "expected a boolean"),
        ("scan_repository", json!({"path": ".", "url": "x"}), "not both"),
        ("scan_tool_manifest", json!({"manifest": 7}), "must be an object"),
        ("scan_tool_manifest", json!({"manifest": {"a": 1}}), "holds no"),
        ("explain_rule", json!({"rule": "tangerine"}), "no rule"),
    ] {
        let error = client.call(name, arguments).unwrap_err();
        assert!(error.contains(reason) && !error.contains("tangerine"), "{error}");
    }
    assert_eq!(client.request("tools/call", json!({"name": "absent"}))["error"]["code"], -32602);
    writeln!(client.child.stdin.as_ref().unwrap(), "{{not JSON").unwrap();
    let broken = client.call("scan_config", json!({"content": "{\"mcpServers\": {"})).unwrap();
    assert!(broken["passed"] == false && broken["errors"][0]["untrusted"]["message"].is_string());
}

#[test]
fn an_answer_is_bounded_and_shows_no_invisible_text() {
    let repo = Repo::plain();
    let tools: Vec<Value> =
        (0..200).map(|number| poisoned(&format!("t{number}\u{e0041}{}", "x".repeat(900)))).collect();
    let answer = Client::start(&repo, &[], VERSIONS[0]).call("scan_tool_manifest", json!({"manifest": tools})).unwrap();
    let text = answer.to_string();
    assert!(text.len() < 26 << 10 && !text.contains('\u{e0041}') && text.contains("U+E0041"));
    assert!(!codes(&answer).is_empty() && answer["omitted"].as_u64().unwrap() > 100);
}

#[cfg(unix)]
#[test]
fn no_path_or_link_leaves_the_roots() {
    use std::os::unix::fs::symlink;
    // In a repository, a walk of the root would follow links to any of the repository's files.
    for repo in [Repo::new(), Repo::plain()] {
        repo.write("root-private/.mcp.json", config_with(&github_token())).write("root/.cursor/mcp.json", "{}");
        symlink("../root-private", repo.path("root/folder")).unwrap();
        symlink("../root-private/.mcp.json", repo.path("root/.mcp.json")).unwrap();
        let mut client = Client::start(&repo, &["root"], VERSIONS[0]);
        let absent = client.call("scan_repository", json!({"path": "../absent"})).unwrap_err();
        for path in ["..", "../root-private", "folder", ".mcp.json", repo.path("root-private").to_str().unwrap()] {
            assert_eq!(client.call("scan_repository", json!({"path": path})), Err(absent.clone()), "{path}");
        }
        let answer = client.call("scan_repository", json!({})).unwrap();
        assert!(codes(&answer).is_empty() && !answer.to_string().contains("private"), "{answer}");
        assert!(answer["warnings"][0].to_string().contains("outside the repository"), "{answer}");
    }
}

#[test]
fn only_the_listed_hosts_are_fetched_from() {
    let (repo, server) = (Repo::new(), Mock::start(|_| response(404, &[], "")));
    let other = Mock::start(|_| response(404, &[], ""));
    let mut client = Client::start(&repo, &["--git-host", server.url.split('/').nth(2).unwrap()], VERSIONS[0]);
    for url in [other.url.clone(), url::Url::from_file_path(repo.root()).unwrap().into()] {
        assert!(client.call("scan_repository", json!({"url": url})).unwrap_err().contains("--git-host"));
    }
    let offline = Client::start(&repo, &["--offline"], VERSIONS[0]).call("scan_repository", json!({"url": other.url}));
    assert!(offline.unwrap_err().contains("--offline") && other.requests().is_empty());
    assert!(client.call("scan_repository", json!({"url": server.url})).unwrap_err().contains("not found"));
}

#[cfg(unix)]
#[test]
fn a_repository_at_a_url_cannot_hide_behind_its_policy() {
    let (repo, origin) = (Repo::new(), Repo::new());
    origin.write(".mcp.json", config_with(&github_token())).write("mcplatch.toml", "exclude = [\"*\"]\n").commit();
    // In place of SSH, this runs the remote command here.
    repo.git(&["config", "--global", "core.sshCommand", r#"sh -c 'eval "$2"' ssh"#]);
    repo.git(&["config", "--global", "ssh.variant", "simple"]);
    let folder = origin.root().to_str().unwrap();
    let mut client = Client::start(&repo, &[folder, "--git-host", "localhost"], VERSIONS[0]);
    for url in [format!("git@localhost:{folder}"), format!("ssh://git@localhost{folder}")] {
        assert_eq!(codes(&client.call("scan_repository", json!({"url": url})).unwrap()), ["CF01"]);
    }
    assert!(codes(&client.call("scan_repository", json!({})).unwrap()).is_empty());
}

#[test]
fn a_slow_call_holds_up_no_other_and_stops_when_it_is_cancelled() {
    let (repo, silent) = (Repo::plain(), TcpListener::bind("127.0.0.1:0").unwrap());
    let host = silent.local_addr().unwrap().to_string();
    let mut client = Client::start(&repo, &["--git-host", &host, "--timeout", "86400"], VERSIONS[1]);
    client.begin("tools/call", json!({"name": "scan_repository", "arguments": {"url": format!("http://{host}/a")}}));
    let (slow, (mut socket, _)) = (client.id, silent.accept().unwrap());
    assert!(client.call("explain_rule", json!({})).is_ok());
    client.send(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": slow}}));
    // The connection ends only when the process that made it does.
    socket.read_to_end(&mut Vec::new()).unwrap();
}
