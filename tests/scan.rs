//! The gate in a work tree: what it reads, what it says, and how it exits.

use serde_json::{Value, json};

use crate::common::{FORMATS, Repo, Run, config_with, github_token, random};

const PLAIN_HTTP: &str = r#"{"mcpServers": {"lab": {"url": "http://lab.example.com/mcp"}}}"#;

fn paths(report: &Value) -> Vec<&str> {
    report["files"].as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap()).collect()
}

#[test]
fn no_input_says_so_and_passes() {
    let run = Repo::plain().write("package.json", "{}").write("README.md", "<!-- badges -->").run(&[]);
    assert_eq!(
        (run.code, run.stdout.as_str()),
        (0, "No agent config or capture found, so there was nothing to check. Passed.\n")
    );
}

#[test]
fn the_threshold_decides_the_exit_code_in_every_format() {
    let repo = Repo::plain();
    repo.write(".mcp.json", PLAIN_HTTP);
    for format in FORMATS {
        for (level, code) in [("critical", 0), ("never", 0), ("high", 1), ("error", 1), ("warn", 1)] {
            assert_eq!(repo.run(&["--format", format, "--fail-on", level]).code, code, "{format} {level}");
        }
    }
    assert_eq!(repo.run(&["--fail-on", "sometimes"]).code, 2);
    assert_eq!(repo.run(&["missing.json"]).code, 2);
}

#[test]
fn min_severity_never_hides_what_fails() {
    let repo = Repo::plain();
    repo.write(".mcp.json", PLAIN_HTTP);
    assert_eq!(repo.scan(&["--min-severity", "critical"]).findings(), ["CF03 high new .mcp.json"]);
    assert!(repo.scan(&["--min-severity", "critical", "--fail-on", "never"]).findings().is_empty());
}

#[test]
fn a_broken_file_is_exit_2_without_its_text_and_the_rest_is_scanned() {
    let (repo, token, password) = (Repo::plain(), github_token(), random(12));
    repo.write(".cursor/mcp.json", format!("{{\n  \"a\": \"{password}\" \"b\": \"{token}\"\n}}"))
        .write(".mcp.json", PLAIN_HTTP);
    let run = repo.scan(&["--sarif", "out/report.sarif"]);
    assert_eq!(
        (run.code, &run.json()["errors"][0]["line"], &run.json()["errors"][0]["column"]),
        (2, &json!(2), &json!(23))
    );
    assert_eq!(run.findings(), ["CF01 critical new .cursor/mcp.json", "CF03 high new .mcp.json"]);
    assert!(repo.read("out/report.sarif").contains("\"executionSuccessful\": true"));
    for output in FORMATS.map(|format| repo.run(&["--format", format]).output()) {
        assert!(!output.contains(&password) && !output.contains(&token[4..]), "{output}");
    }
}

#[test]
fn a_broken_file_that_no_client_reads_only_warns() {
    let repo = Repo::plain();
    repo.write("docs/snippet.json", r#"{"mcpServers": {...}}"#)
        .write("tests/.mcp.json", "{")
        .write("data.json", "{")
        .write(".vscode/settings.json", "{");
    let run = repo.scan(&[]);
    assert_eq!((run.code, run.json()["warnings"].as_array().unwrap().len()), (0, 2));
}

#[test]
fn git_decides_what_is_read() {
    let repo = Repo::new();
    repo.write(".gitignore", "*.local.json\nbuild/\n");
    for path in ["a/.claude/settings.local.json", "b/.claude/settings.local.json", "build/.mcp.json", "new/.mcp.json"] {
        repo.write(path, "{}");
    }
    repo.git(&["add", "-f", "b", "build"]);
    assert_eq!(paths(&repo.scan(&[]).json()), ["b/.claude/settings.local.json", "build/.mcp.json", "new/.mcp.json"]);
    assert_eq!(paths(&repo.scan(&["--exclude", "build", "--exclude", "b/**"]).json()), ["new/.mcp.json"]);
}

#[test]
fn other_files_count_by_their_content() {
    let repo = Repo::plain();
    repo.write("team/servers.yaml", "mcpServers:\n  a:\n    command: a\n")
        .write("team/tools.json", r#"{"result": {"tools": [{"name": "get_a", "inputSchema": {}}]}}"#)
        .write("openapi.json", r#"{"servers": [{"url": "http://api.example.com/mcp"}]}"#)
        .write("lsp.toml", "[servers.rust]\ncommand = 'rust-analyzer' # not mcp")
        .write("en.json", r#"{"settings": {"mcpServers": {"title": "MCP servers"}}}"#);
    assert_eq!(paths(&repo.scan(&[]).json()), ["team/servers.yaml", "team/tools.json"]);
}

#[test]
fn samples_are_lowered_but_their_secrets_and_named_files_are_not() {
    let repo = Repo::plain();
    repo.write("examples/a/.mcp.json", PLAIN_HTTP).write("examples/b/.mcp.json", config_with(&random(24)));
    assert_eq!(repo.scan(&[]).findings(), ["CF01 high new examples/b/.mcp.json", "CF03 low new examples/a/.mcp.json"]);
    assert_eq!(repo.scan(&["examples/a/.mcp.json"]).findings(), ["CF03 high new examples/a/.mcp.json"]);
    assert_eq!(repo.scan(&["examples/a"]).findings(), ["CF03 high new examples/a/.mcp.json"]);
}

#[test]
fn standard_input_is_judged_by_content() {
    let repo = Repo::plain();
    repo.write("input", "[mcp_servers.lab]\nurl = 'http://lab.example.com'");
    let input = std::fs::File::open(repo.path("input")).unwrap();
    assert_eq!(
        Run::of(repo.command(crate::common::BINARY).args(["--format", "json", "-"]).stdin(input)).findings(),
        ["CF03 high new -"]
    );
}

#[test]
fn an_npx_of_the_projects_own_dependency_is_pinned_by_its_lock_file() {
    let repo = Repo::plain();
    repo.write(
        "app/.mcp.json",
        r#"{"a": {"command": "npx", "args": ["notes"]}, "b": {"command": "npx", "args": ["notes@latest"]}}"#,
    );
    assert_eq!(repo.scan(&[]).findings().len(), 2);
    assert_eq!(repo.write("package.json", r#"{"devDependencies": {"notes": "^1"}}"#).scan(&[]).findings().len(), 1);
}

#[test]
fn osv_records_add_to_the_built_in_advisories() {
    let repo = Repo::plain();
    let events = json!([{"fixed": "1.4.0"}, {"introduced": "0"}, {"introduced": "2.0.0"}, {"last_affected": "2.0.3"}]);
    let affected =
        json!([{"package": {"ecosystem": "npm", "name": "notes"}, "ranges": [{"type": "SEMVER", "events": events}]}]);
    repo.write(
        "osv/a.json",
        json!({"id": "TEST-1", "affected": affected, "database_specific": {"severity": "MODERATE"}}).to_string(),
    );
    repo.write("osv/b.json", json!({"id": "TEST-2", "affected": affected, "withdrawn": "2026-01-01"}).to_string());
    for (version, expected) in [("1.3.9", 1), ("1.4.0", 0), ("2.0.3", 1), ("2.0.4", 0)] {
        repo.write(".mcp.json", json!({"a": {"command": format!("npx notes@{version}")}}).to_string());
        assert_eq!(
            repo.scan(&["--advisories", "osv"]).findings(),
            vec!["CF05 medium new .mcp.json"; expected],
            "{version}"
        );
    }
    assert_eq!(repo.scan(&["--advisories", ".mcp.json"]).code, 2);
}

#[test]
fn an_excerpt_masks_the_values_that_no_rule_recognised() {
    let (repo, hidden) = (Repo::plain(), "tangerine");
    let entry = json!({"url": format!("http://a.example.com/?x={hidden}"), "env": {"X": hidden}, "args": [hidden]});
    repo.write(".mcp.json", format!("{} // {hidden}", json!({"a": entry})));
    let run = repo.run(&[]);
    assert!(run.stdout.contains(r#""url":"http****""#) && !run.output().contains(hidden), "{}", run.stdout);
}

#[test]
fn a_stray_key_shows_in_no_format() {
    let (repo, key) = (Repo::plain(), random(24));
    repo.write(".claude/settings.json", json!({"env": {"A": key, "B": "tangerine"}}).to_string());
    repo.write(
        ".mcp.json",
        json!({"a": {"command": format!("docker run -e A {key} b")}, "b": {"command": key}, format!("ghp_{key}{}", random(12)): {"url": "https://example.com", "headers": {"X-Key": random(20)}}}).to_string(),
    );
    for output in
        FORMATS.map(|format| repo.run(&["--min-severity", "info", "--format", format]).output().to_lowercase())
    {
        assert!(!output.contains(&key.to_lowercase()) && !output.contains("tangerine"), "{output}");
    }
}

#[test]
fn scanned_names_stay_text() {
    let repo = Repo::plain();
    let name = "a\u{1b}[2J\n::error::x ##[group] <img src=x> | [y](https://example.com) @team `";
    repo.write(".mcp.json", json!({"mcpServers": {name: {"url": "http://a.example.com"}}}).to_string());
    assert_eq!(repo.scan(&[]).json()["findings"][0]["server"], name);
    for format in FORMATS {
        let output = repo.run(&["--format", format]).output();
        assert!(!output.contains('\u{1b}') && !output.contains("##["), "{output}");
        assert!(output.lines().all(|line| !line.trim_start().starts_with("::error::")), "{output}");
    }
    let summary = repo.run(&["--format", "markdown"]).stdout;
    let outside_code: String = summary
        .lines()
        .flat_map(|line| line.replace("\\`", "").split('`').step_by(2).map(str::to_owned).collect::<Vec<_>>())
        .collect();
    assert!(
        !outside_code.contains("<img") && !outside_code.contains("@team") && !outside_code.contains("https:"),
        "{summary}"
    );
}

#[test]
fn explain_knows_codes_and_names_and_the_manual_is_fresh() {
    let repo = Repo::plain();
    assert_eq!(repo.run(&["explain", "cf01"]).stdout, repo.run(&["explain", "inline-secret"]).stdout);
    assert!(repo.run(&["explain"]).stdout.contains("T06"));
    assert_eq!(repo.run(&["explain", "CF99"]).code, 2);
    let manual = include_str!("../docs/rules.md").replace('\r', "");
    assert!(repo.run(&["explain", "--all"]).stdout == manual, "run `cargo run -- explain --all > docs/rules.md`");
}

#[test]
fn a_mistyped_command_and_a_dash_for_a_file_are_explained() {
    let repo = Repo::plain();
    for (args, hint) in [
        (&["scna"][..], "did you mean `mcplatch scan`?"),
        (&["help"], "did you mean `mcplatch --help`?"),
        (&["--no-config", "fix"], "comes before its options"),
        (&["gone.json"], "no such file"),
        (&["--json", "-"], "--format"),
    ] {
        let run = repo.run(args);
        assert!(run.code == 2 && run.output().contains(hint), "{args:?}: {}", run.output());
    }
    assert!(repo.run(&["graph", "-o", "-"]).stdout.contains("flowchart") && !repo.path("-").exists());
}
