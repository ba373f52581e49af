//! `mcplatch fix`.

use crate::common::{Repo, config_with, random};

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
            "[mcp_servers]\na = { bearer_token_env_var = \"A_MCP_TOKEN\", env_http_headers = { \"X-Key\" = \"A_MCP_TOKEN_2\" }, url = 'https://example.com', http_headers = {  } }",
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
    assert_eq!(
        fixed(
            "goose/config.yaml",
            "extensions:\n  a:\n    type: stdio\n    cmd: a\n    envs:\n      A_TOKEN: @\n    enabled: true\n"
        ),
        "extensions:\n  a:\n    type: stdio\n    env_keys: [\"A_TOKEN\"]\n    cmd: a\n    enabled: true\n"
    );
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
