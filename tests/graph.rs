//! `mcplatch graph`, through the real binary.

use serde_json::{Value, json};

use crate::common::{Repo, github_token, random};

const FORMATS: [&str; 4] = ["mermaid", "dot", "json", "html"];

fn with_servers(servers: Value) -> Repo {
    let repo = Repo::plain();
    repo.write(".mcp.json", json!({"mcpServers": servers}).to_string());
    repo
}

fn graph(repo: &Repo) -> Value {
    repo.run(&["graph", "--format", "json"]).json()
}

fn node<'a>(graph: &'a Value, key: &str, value: &str) -> &'a Value {
    graph["nodes"].as_array().unwrap().iter().find(|node| node[key] == value).unwrap()
}

/// Each edge as `from > kind to (risk)`, sorted.
fn edges(graph: &Value) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let describe = |edge: &Value| {
        let [from, to] = ["from", "to"].map(|end| node(graph, "id", &text(&edge[end])));
        format!("{} > {} {} ({})", text(&from["label"]), text(&to["kind"]), text(&to["label"]), text(&edge["risk"]))
    };
    let mut edges: Vec<String> = graph["edges"].as_array().unwrap().iter().map(describe).collect();
    edges.sort();
    edges
}

fn capture(tools: &[(&str, &str)]) -> String {
    let tool = |(name, parameter): &(&str, &str)| json!({"name": name, "inputSchema": {"type": "object", "properties": {*parameter: {"type": "string"}}}});
    json!({"tools": tools.iter().map(tool).collect::<Vec<_>>()}).to_string()
}

#[test]
fn each_finding_colours_the_thing_that_it_is_about() {
    let repo = with_servers(json!({
        "files": {"command": "npx", "args": ["-y", "files-server", "/", "./docs"]},
        "wiki": {"type": "http", "url": "http://wiki.example.com/mcp", "headers": {"Authorization": "Bearer ${WIKI_TOKEN}"}},
        "box": {"command": "docker", "args": ["run", "-v", "/var/run/docker.sock:/sock", "box:1"], "env": {"GH": github_token()}},
    }));
    let graph = graph(&repo);
    assert_eq!(graph["schema"], 1);
    assert_eq!(
        edges(&graph),
        [
            "Claude Code > root ./ (none)",
            "Claude Code > server box (critical)",
            "Claude Code > server files (high)",
            "Claude Code > server wiki (high)",
            "box > command docker box:1 (low)",
            "box > folder /var/run/docker.sock (high)",
            "box > secret GH (critical)",
            "files > command npx files-server (low)",
            "files > folder ./docs (none)",
            "files > folder / (high)",
            "wiki > host http://wiki.example.com (high)",
            "wiki > secret WIKI_TOKEN (none)",
        ]
    );
    assert_eq!((&graph["nodes"][0]["risk"], &graph["nodes"][1]["label"]), (&json!("critical"), &json!("box")));
    assert_eq!(graph["nodes"][1]["findings"][0], graph["findings"][0]["fingerprint"]);
}

#[test]
fn a_clients_files_make_one_agent_with_its_roots_and_hooks() {
    let repo = with_servers(json!({"a": {"command": "a"}}));
    let hooks = json!({"Stop": [{"hooks": [{"type": "command", "command": "make lint"}]}]});
    let permissions = json!({"allow": ["Bash"], "additionalDirectories": ["../docs"]});
    repo.write(".claude/settings.json", json!({"permissions": permissions, "hooks": hooks}).to_string());
    repo.write("web/.cursor/mcp.json", json!({"mcpServers": {"b": {"command": "b"}}}).to_string());
    assert_eq!(
        edges(&graph(&repo)),
        [
            "./ > command any command (medium)",
            "./ > command make (none)",
            "Claude Code > root ../docs (none)",
            "Claude Code > root ./ (medium)",
            "Claude Code > server a (none)",
            "Cursor > root web/ (none)",
            "Cursor > server b (none)",
            "a > command a (none)",
            "b > command b (none)",
        ]
    );
}

#[test]
fn each_clients_added_folders_are_roots() {
    let repo = Repo::plain();
    repo.write(".codex/config.toml", "[sandbox_workspace_write]\nwritable_roots = ['../build']\n");
    repo.write(".gemini/settings.json", json!({"context": {"includeDirectories": ["../docs"]}}).to_string());
    let graph = graph(&repo);
    assert_eq!(node(&graph, "label", "../build")["detail"], "writable_roots");
    assert_eq!(node(&graph, "label", "../docs")["detail"], "includeDirectories");
}

#[test]
fn folders_come_from_flags_and_variables_that_name_one() {
    let arguments = ["./main.js", "--root=/srv/a,/srv/b", "--exclude-dir", "/srv/c", "--base-url", "/api"];
    let env = json!({"ALLOWED_DIRS": "~/notes", "PATH": "/usr/bin", "GREETING": "/hello"});
    let edges = edges(&graph(&with_servers(json!({"a": {"command": "node", "args": arguments, "env": env}}))));
    let folders: Vec<_> = edges.iter().filter_map(|edge| edge.strip_prefix("a > folder ")).collect();
    assert_eq!(folders, ["/srv/a (none)", "/srv/b (none)", "~/notes (none)"]);
}

#[test]
fn two_servers_that_share_a_secret_share_its_node() {
    let entry = |url: &str| json!({"type": "http", "url": url, "headers": {"X-API-Key": "${TEAM_KEY}"}});
    let graph = graph(&with_servers(json!({"a": entry("https://a.example.com"), "b": entry("https://b.example.com")})));
    let secret = &node(&graph, "label", "TEAM_KEY")["id"];
    assert_eq!(graph["edges"].as_array().unwrap().iter().filter(|edge| edge["to"] == *secret).count(), 2);
}

#[test]
fn captures_add_tools_and_what_they_can_reach() {
    let repo = with_servers(json!({"ops": {"command": "ops"}, "bare": {"command": "bare"}}));
    repo.write("ops.tools.json", capture(&[("run_command", "command"), ("fetch_page", "url")]));
    repo.write("stray.tools.json", capture(&[("get_time", "zone")]));
    let open = graph(&repo);
    assert_eq!(node(&open, "label", "any command or code")["detail"], "through run_command");
    assert_eq!(node(&open, "label", "ops")["tools"][0]["class"], "destructive");
    assert_eq!(node(&open, "label", "bare")["tools"], Value::Null);
    assert!(edges(&open).iter().any(|edge| edge.starts_with("No config > server stray")));

    repo.write(".claude/settings.json", json!({"permissions": {"deny": ["mcp__ops__run_command"]}}).to_string());
    let blocked = graph(&repo);
    assert_eq!(node(&blocked, "label", "ops")["tools"][0]["blocked"], true);
    assert!(!blocked["nodes"].to_string().contains("any command") && blocked["nodes"].to_string().contains("any URL"));
}

#[test]
fn an_ignored_finding_gives_no_colour() {
    let repo = with_servers(json!({"lab": {"type": "http", "url": "http://lab.example.com"}}));
    repo.write("mcplatch.toml", "[[ignore]]\nrule = \"CF03\"\nreason = \"Only inside the VPN.\"\n");
    assert!(edges(&graph(&repo)).iter().all(|edge| edge.ends_with("(none)")));
}

#[test]
fn no_format_shows_a_value() {
    let values =
        [github_token(), random(24), random(24), random(24), "plainword".into(), "otherword".into(), "dbhost".into()];
    let [token, password, query, segment, argument, variable, host] = &values;
    let repo = with_servers(json!({
        "local": {"command": "srv", "args": [format!("/{query}"), "--mode", format!("/{argument}"), "--token", format!("/{segment}")],
                  "env": {"MODE": variable, "DATABASE_URL": format!("postgres://me:{password}@{host}.example.com/db")}},
        "remote": {"type": "http", "url": format!("https://me:{password}@api.example.com/{segment}/mcp?x={query}")},
        token: {"command": token},
        "stray": {"command": format!("--mode={variable}")},
    }));
    repo.write("mcplatch.toml", "[rules]\ninline-secret = \"off\"\ncredential-in-url = \"off\"\n");
    for format in FORMATS {
        let output = repo.run(&["graph", "--format", format]).output().to_lowercase();
        assert!(output.contains("database") && output.contains("remote"), "{format}");
        values.iter().for_each(|value| assert!(!output.contains(&value.to_lowercase()), "{format} shows {value}"));
    }
}

#[test]
fn names_stay_text() {
    let repo = with_servers(json!({"\"]; <img src=x> \\N &lt;\n```\u{202e}": {"command": "a"}}));
    let [mermaid, dot, _, html] = FORMATS.map(|format| repo.run(&["graph", "--format", format]).stdout);
    assert!(mermaid.contains("#34;#93;#59; #60;img src#61;x#62;") && !mermaid.contains('`'));
    assert!(dot.contains(r#"\"]; <img src=x> \\N &amp;lt;U+000A```U+202E"#));
    assert!(html.contains("&quot;]; &lt;img src=x&gt; \\N &amp;lt;U+000A```U+202E") && !html.contains("<img"));
}

#[test]
fn the_page_is_one_file_that_loads_nothing() {
    let repo = with_servers(json!({"wiki": {"type": "http", "url": "http://wiki.example.com"}}));
    repo.write("wiki.tools.json", capture(&[("get_page", "id")]));
    let run = repo.run(&["graph", "--format", "html", "-o", "out/graph.html"]);
    assert_eq!((run.code, run.stdout.as_str()), (0, ""));
    let page = repo.read("out/graph.html");
    assert!(
        page.contains("default-src 'none'")
            && page.contains("<svg")
            && page.contains("CF03")
            && page.contains("get_page")
    );
    assert!(["<script", "<link", "src=", "url(", "@import"].iter().all(|loads| !page.contains(loads)));
    assert_eq!(page.matches("href=").count(), page.matches("href=\"#").count());
}

#[test]
fn unreadable_input_is_exit_2_and_the_graph_says_so() {
    let repo = with_servers(json!({"crm": {"command": "crm"}}));
    repo.write(".cursor/mcp.json", "{\"mcpServers\": ");
    for format in FORMATS {
        let run = repo.run(&["graph", "--format", format]);
        assert_eq!(run.code, 2);
        assert!(run.stderr.contains("error: .cursor/mcp.json:1:") && run.stdout.contains("crm"), "{}", run.output());
        assert!(run.stdout.contains(if format == "json" { ".cursor/mcp.json" } else { "Incomplete" }));
    }
}

#[test]
fn an_empty_graph_and_an_oversized_one_say_so() {
    let empty = Repo::plain().run(&["graph"]);
    assert!(empty.code == 0 && empty.stdout.contains("No MCP server found"));
    let servers = (0..300).map(|at| (format!("s{at}"), json!({"command": format!("p{at}")}))).collect();
    assert!(with_servers(Value::Object(servers)).run(&["graph"]).stderr.contains("larger than Mermaid draws"));
}
