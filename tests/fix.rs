//! `mcplatch fix`.

use crate::common::{BINARY, Repo, Run, config_with, random};

/// Fixes a file in which each `@` is another secret, and checks that a second run changes nothing.
fn fixed(path: &str, template: &str) -> String {
    let repo = Repo::plain();
    let content: String = template.chars().map(|found| if found == '@' { random(24) } else { found.into() }).collect();
    let run = repo.write(path, content).run(&["fix"]);
    assert_eq!(run.code, 0, "{}", run.output());
    let once = repo.read(path);
    assert_eq!(repo.run(&["fix"]).stdout, "No inline secret to fix.\n");
    assert_eq!(repo.read(path), once);
    once
}

#[test]
fn different_secrets_get_different_variables_and_a_default_is_dropped() {
    assert_eq!(
        fixed(
            ".mcp.json",
            r#"{"a": {"command": "a", "args": ["--token", "@", "--api-key=@"], "env": {"K": "${A_TOKEN:-@}"}}} // kept"#
        ),
        r#"{"a": {"command": "a", "args": ["--token", "${A_MCP_TOKEN}", "--api-key=${A_MCP_TOKEN_2}"], "env": {"K": "${A_TOKEN}"}}} // kept"#
    );
}

#[test]
fn codex_gets_the_key_that_names_a_variable() {
    for (before, after) in [
        (
            "[mcp_servers.a]\ncommand = 'a'\nenv = { R = 'eu', A_TOKEN = '@', B_TOKEN = '@' }\n",
            "[mcp_servers.a]\nenv_vars = [\"A_TOKEN\", \"B_TOKEN\"]\ncommand = 'a'\nenv = { R = 'eu' }\n",
        ),
        (
            "[mcp_servers.a]\r\ncommand = 'a'\r\nenv_vars = ['R']\r\n[mcp_servers.a.env]\r\nA_TOKEN = '@'\r\nL = '1'\r\n",
            "[mcp_servers.a]\r\ncommand = 'a'\r\nenv_vars = [\"A_TOKEN\", 'R']\r\n[mcp_servers.a.env]\r\nL = '1'\r\n",
        ),
        (
            "[mcp_servers]\na = { url = 'https://example.com', http_headers = { Authorization = 'Bearer @', X-Key = '@' } }",
            "[mcp_servers]\na = { bearer_token_env_var = \"A_MCP_TOKEN\", env_http_headers = { \"X-Key\" = \"A_MCP_TOKEN_2\" }, url = 'https://example.com' }",
        ),
        (
            "[mcp_servers.a]\ncommand = 'a'\nenv = { A_TOKEN = '@' }\ncwd = '.'\n",
            "[mcp_servers.a]\nenv_vars = [\"A_TOKEN\"]\ncommand = 'a'\ncwd = '.'\n",
        ),
        (
            "[mcp_servers.a]\ncommand = 'a'\n\n[mcp_servers.a.env]\nA_TOKEN = '@'\n\n[mcp_servers.b]\ncommand = 'b'\n",
            "[mcp_servers.a]\nenv_vars = [\"A_TOKEN\"]\ncommand = 'a'\n\n[mcp_servers.b]\ncommand = 'b'\n",
        ),
        (
            "[mcp_servers.a]\ncommand = 'a'\nenv.A_TOKEN = '@'\nenv.B_TOKEN = '@'",
            "[mcp_servers.a]\nenv_vars = [\"A_TOKEN\", \"B_TOKEN\"]\ncommand = 'a'\n",
        ),
        (
            "[mcp_servers.a]\nurl = 'https://example.com'\nbearer_token = '@'\n",
            "[mcp_servers.a]\nbearer_token_env_var = \"A_MCP_TOKEN\"\nurl = 'https://example.com'\n",
        ),
    ] {
        assert_eq!(fixed(".codex/config.toml", before), after);
    }
}

#[test]
fn goose_lists_the_variable() {
    for envs in ["\n      A_TOKEN: @", " {A_TOKEN: @}"] {
        assert_eq!(
            fixed(
                "goose/config.yaml",
                &format!("extensions:\n  a:\n    type: stdio\n    cmd: a\n    envs:{envs}\n    enabled: true\n")
            ),
            "extensions:\n  a:\n    type: stdio\n    env_keys: [\"A_TOKEN\"]\n    cmd: a\n    enabled: true\n"
        );
    }
}

#[test]
fn a_plain_yaml_value_in_brackets_gets_quotes() {
    let config = |word: &str| format!("mcpServers:\n  - name: a\n    command: a\n    args: [serve, {word}]\n");
    let path = ".continue/mcpServers/a.yaml";
    assert_eq!(fixed(path, &config("--token=@")), config("\"--token=${{ secrets.A_MCP_TOKEN }}\""));
}

#[test]
fn no_variable_is_named_that_its_platform_withholds() {
    let config = |value: &str| {
        format!(r#"{{"mcpServers": {{"github": {{"command": "a", "env": {{"GITHUB_TOKEN": "{value}"}}}}}}}}"#)
    };
    for path in [".mcp.json", ".github/mcp.json"] {
        for secret in ["@", "${GITHUB_TOKEN:-@}"] {
            assert_eq!(fixed(path, &config(secret)), config("${GITHUB_MCP_TOKEN}"));
        }
    }
    assert_eq!(fixed(".cursor/mcp.json", &config("@")), config("${env:GITHUB_TOKEN}"));
    let workflow = |value: &str| {
        format!(
            "jobs:\n  a:\n    steps:\n      - uses: ./agent\n        with:\n          mcp_config: '{}'\n",
            config(value)
        )
    };
    assert_eq!(fixed(".github/workflows/a.yml", &workflow("@")), workflow("${{ secrets.MCP_GITHUB_TOKEN }}"));
}

#[test]
fn a_secret_stays_where_a_reference_would_not_work_and_the_advice_can_be_followed() {
    let local = serde_json::json!({"command": "a", "args": ["--token", random(24)], "env": {"A_TOKEN": random(24)}});
    let remote = serde_json::json!({"url": "https://example.com", "headers": {"X-Api-Key": random(24)}});
    let agent = |servers: String| format!("---\nname: a\n{servers}\n---\n");
    for (path, content, replaced, advice) in [
        (".claude/agents/a.md", agent(format!("mcpServers:\n  - a: {local}\n  - b: {remote}")), 1, "in `.mcp.json`"),
        (".gemini/agents/a.md", agent(format!("mcp_servers:\n  a: {local}\n  b: {remote}")), 0, "settings.json"),
        (".kiro/settings/mcp.json", format!(r#"{{"mcpServers": {{"a": {local}}}}}"#), 1, "then move it to `env`"),
        (".agents/plugins/a/.mcp.json", format!(r#"{{"mcpServers": {{"a": {local}}}}}"#), 0, "secret manager"),
    ] {
        let repo = Repo::plain();
        let run = repo.write(path, content).run(&["fix"]);
        assert!(run.code == 1 && run.stdout.contains(advice), "{}", run.output());
        assert_eq!(repo.read(path).matches("${").count(), replaced, "{path}");
    }
}

#[test]
fn the_encoding_is_kept() {
    let utf16 = |text: String| {
        [0xFF, 0xFE]
            .into_iter()
            .chain(format!("// é\r\n{text}").encode_utf16().flat_map(u16::to_le_bytes))
            .collect::<Vec<_>>()
    };
    let repo = Repo::plain();
    assert_eq!(repo.write(".mcp.json", utf16(config_with(&random(24)))).run(&["fix"]).code, 0);
    assert_eq!(std::fs::read(repo.path(".mcp.json")).unwrap(), utf16(config_with("${CRM_MCP_TOKEN}")));
}

#[test]
fn a_dry_run_shows_a_masked_diff_and_writes_nothing() {
    let (repo, secret) = (Repo::plain(), random(24));
    let run = repo.write(".mcp.json", config_with(&secret)).run(&["fix", "--dry-run"]);
    assert!(
        run.stdout.contains("-   6 | \"API_KEY\": \"****\"\n+   6 | \"API_KEY\": \"${CRM_MCP_TOKEN}\"\n"),
        "{}",
        run.stdout
    );
    assert!(run.stdout.contains("set CRM_MCP_TOKEN") && run.stdout.contains("Revoke"));
    assert_eq!(repo.read(".mcp.json"), config_with(&secret));
}

#[test]
fn a_dry_run_shows_the_variable_that_codex_is_to_forward() {
    let config = format!("[mcp_servers.crm]\ncommand = 'crm'\nenv = {{ CRM_TOKEN = '{}' }}\n", random(24));
    let run = Repo::plain().write(".codex/config.toml", config).run(&["fix", "--dry-run"]);
    assert!(run.stdout.contains("| env_vars = [\"CRM_TOKEN\"]"), "{}", run.stdout);
}

#[cfg(unix)]
#[test]
fn permissions_and_links_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let repo = Repo::plain();
    repo.write("shared/servers.txt", config_with(&random(24)));
    std::fs::set_permissions(repo.path("shared/servers.txt"), PermissionsExt::from_mode(0o600)).unwrap();
    symlink("shared/servers.txt", repo.path(".mcp.json")).unwrap();
    let run = repo.run(&["fix"]);
    assert_eq!(repo.read(".mcp.json"), config_with("${CRM_MCP_TOKEN}"), "{}", run.output());
    assert!(repo.path(".mcp.json").is_symlink());
    assert_eq!(repo.path("shared/servers.txt").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

fn server_with(name: &str, value: &str) -> String {
    serde_json::json!({"mcpServers": {name: {"command": "hub", "env": {"HUB_TOKEN": value}}}}).to_string()
}

#[test]
fn one_plan_covers_the_project_and_the_help_lines_follow_it() {
    let (repo, shared) = (Repo::new(), random(24));
    let files = [".cursor/mcp.json", ".mcp.json", ".roo/mcp.json"];
    repo.write(files[0], server_with("home", &shared)).write(files[2], server_with("home", &shared));
    let report = repo.write(files[1], server_with("work", &random(24))).scan(&[]).json();
    let help = |index: usize| report["findings"][index]["help"].as_str().unwrap();
    assert!(help(0).contains("${env:HUB_TOKEN}") && help(1).contains("${WORK_MCP_TOKEN}"), "{report}");
    assert_eq!(repo.run(&["fix", files[1]]).code, 0);
    assert_eq!(repo.read(files[1]), server_with("work", "${WORK_MCP_TOKEN}"));
    assert_eq!(repo.read(files[0]), server_with("home", &shared));
    assert_eq!(repo.run(&["fix"]).code, 0);
    assert_eq!([repo.read(files[0]), repo.read(files[2])], [server_with("home", "${env:HUB_TOKEN}").as_str(); 2]);
}

#[test]
fn a_variable_that_is_read_already_gets_no_other_value() {
    for (path, reader) in [
        (".cursor/mcp.json", server_with("home", "${env:HUB_TOKEN}")),
        (".codex/config.toml", "[mcp_servers.home]\ncommand = 'hub'\nenv_vars = ['HUB_TOKEN']".to_owned()),
        ("app/.mcp.json", r#"{"home": {"command": "docker", "args": ["run", "-e", "HUB_TOKEN", "hub"]}}"#.to_owned()),
        (".claude/settings.json", r#"{"apiKeyHelper": "echo $HUB_TOKEN"}"#.to_owned()),
    ] {
        let repo = Repo::plain();
        repo.write(path, reader).write(".mcp.json", server_with("work", &random(24))).run(&["fix"]);
        assert_eq!(repo.read(".mcp.json"), server_with("work", "${WORK_MCP_TOKEN}"), "{path}");
    }
    let own = r#"{"a": {"command": "docker", "args": ["run", "-e", "HUB_TOKEN", "hub"], "env": {"HUB_TOKEN": "@"}}}"#;
    assert_eq!(fixed(".mcp.json", own), own.replace('@', "${HUB_TOKEN}"));
}

#[test]
fn two_defaults_of_one_variable_part_ways() {
    let config = |a: &str, b: &str| {
        format!(r#"{{"a": {{"command": "a", "env": {{"K": "{a}"}}}}, "b": {{"command": "b", "env": {{"K": "{b}"}}}}}}"#)
    };
    assert_eq!(
        fixed(".mcp.json", &config("${HUB_TOKEN:-@}", "${HUB_TOKEN:-@}")),
        config("${HUB_TOKEN}", "${B_MCP_TOKEN}")
    );
}

#[test]
fn a_variable_that_cannot_be_renamed_chooses_first() {
    let repo = Repo::plain();
    let codex = || format!("[mcp_servers.a]\ncommand = 'a'\nenv = {{ HUB_TOKEN = '{}' }}\n", random(24));
    repo.write(".claude.json", server_with("work", &random(24)));
    let run = repo.write(".codex/config.toml", codex()).write("b/.codex/config.toml", codex()).run(&["fix"]);
    assert!(run.code == 1 && run.stdout.contains("b/.codex/config.toml:3: not changed"), "{}", run.output());
    assert!(repo.read(".codex/config.toml").contains("env_vars") && repo.read(".claude.json").contains("WORK_MCP"));
}

#[test]
fn a_file_that_cannot_be_written_back_exactly_is_left_alone() {
    let (repo, latin) = (Repo::plain(), [b"// caf\xE9\n", config_with(&random(24)).as_bytes()].concat());
    let run = repo.write(".mcp.json", &latin).run(&["fix"]);
    assert!(run.code == 2 && run.stderr.contains("UTF-8") && run.stdout.contains("1 left"), "{}", run.output());
    assert_eq!(std::fs::read(repo.path(".mcp.json")).unwrap(), latin);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_or_is_killed_leaves_the_file_whole_and_no_copy() {
    for (limit, code) in [("trap '' XFSZ; ulimit -f 0", 2), ("ulimit -c 0; ulimit -f 1", -1)] {
        let (repo, config) = (Repo::plain(), config_with(&random(24)) + &" ".repeat(4000));
        let script = format!("{limit}; exec \"$0\" fix");
        let run = Run::of(repo.write(".mcp.json", &config).command("sh").args(["-c", &script, BINARY]));
        assert!(run.code == code && !run.stdout.contains("No inline secret"), "{}", run.output());
        assert_eq!((repo.read(".mcp.json"), repo.root().read_dir().unwrap().count()), (config, 1));
    }
}

#[cfg(unix)]
#[test]
fn a_file_with_two_names_is_changed_once_unless_its_readers_disagree() {
    for (other, code) in [("app/.mcp.json", 0), (".cursor/mcp.json", 1)] {
        let (repo, before) = (Repo::plain(), config_with(&random(24)));
        std::fs::create_dir(repo.write(".mcp.json", &before).path(other).parent().unwrap()).unwrap();
        std::fs::hard_link(repo.path(".mcp.json"), repo.path(other)).unwrap();
        assert_eq!(repo.run(&["fix"]).code, code);
        let after = if code == 0 { config_with("${CRM_MCP_TOKEN}") } else { before };
        assert_eq!([repo.read(".mcp.json"), repo.read(other)], [after.as_str(); 2]);
    }
}
