//! Each client's files: the server is found, its secret blocks, and `fix` writes that client's own reference.

use crate::common::{Repo, random};

const MAP: &str = r#"{"mcpServers": {"crm": {"command": "crm", "env": {"CRM_TOKEN": "@"}}}}"#;
const SERVERS: &str = r#"{"servers": {"crm": {"command": "crm", "env": {"CRM_TOKEN": "@"}}}}"#;
const OPENCODE: &str = r#"{"mcp": {"crm": {"type": "local", "command": ["crm"], "environment": {"CRM_TOKEN": "@"}}}}"#;
const WORKFLOW: &str = r#"on: push
jobs:
  agent:
    steps:
      - uses: anthropics/claude-code-action@v1
        with:
          claude_args: |
            # one server
            --mcp-config '{"mcpServers": {"crm": {"command": "crm", "timeout": ${{ vars.T }}, "env": {"CRM_TOKEN": "§"}}}}'
"#;
const HERE_DOCUMENT: &str = r#"jobs:
  agent:
    steps:
      - run: |
          cat > mcp.json <<'END'
          {"mcpServers": {"crm": {"command": "crm", "env": {"CRM_TOKEN": "@"}}}}
          END
"#;

/// A path, its content with `@` or `§` for the secret, and what `fix` writes there if it can.
const FILES: &[(&str, &str, Option<&str>)] = &[
    (".mcp.json", MAP, Some("${CRM_TOKEN}")),
    (".claude-plugin/plugin.json", MAP, Some("${CRM_TOKEN}")),
    (
        ".claude.json",
        r#"{"projects": {"/src": {"mcpServers": {"crm": {"command": "crm", "args": ["--token=@"]}}}}}"#,
        Some("${CRM_MCP_TOKEN}"),
    ),
    (
        ".claude/agents/a.md",
        "---\ndescription: Use: always\nmcpServers:\n  - other\n  - crm:\n      command: crm\n      env:\n        CRM_TOKEN: @\n---\nText.",
        None,
    ),
    ("claude_desktop_config.json", MAP, None),
    (".vscode/mcp.json", SERVERS, Some("${env:CRM_TOKEN}")),
    (
        ".vscode/settings.json",
        r#"{"mcp.servers": {"crm": {"command": "crm", "env": {"CRM_TOKEN": "@"}}}}"#,
        Some("${env:CRM_TOKEN}"),
    ),
    (
        "a.code-workspace",
        r#"{"settings": {"mcp": {"servers": {"crm": {"command": "crm", "env": {"CRM_TOKEN": "@"}}}}}}"#,
        Some("${env:CRM_TOKEN}"),
    ),
    (
        ".devcontainer/devcontainer.json",
        r#"{"customizations": {"vscode": {"mcp": {"servers": {"crm": {"command": "crm", "env": {"CRM_TOKEN": "@"}}}}}}}"#,
        None,
    ),
    (".vs/mcp.json", SERVERS, None),
    (".github/mcp.json", MAP, Some("${CRM_TOKEN}")),
    (
        ".github/agents/a.md",
        "---\nmcp-servers:\n  crm: {command: crm, env: {CRM_TOKEN: @}}\n---\n",
        Some("\"${{ secrets.COPILOT_MCP_CRM_TOKEN }}\""),
    ),
    (".github/workflows/a.yml", WORKFLOW, Some("${{ secrets.CRM_TOKEN }}")),
    (".github/workflows/a.yml", HERE_DOCUMENT, Some("${{ secrets.CRM_TOKEN }}")),
    (
        ".github/workflows/a.md",
        "---\nmcp-servers:\n  crm:\n    container: crm\n    env:\n      CRM_TOKEN: @\n---\n",
        Some("${{ secrets.CRM_TOKEN }}"),
    ),
    (".Cursor/MCP.json", MAP, Some("${env:CRM_TOKEN}")),
    (
        ".codeium/windsurf/mcp_config.json",
        r#"{"mcpServers": {"crm": {"serverUrl": "https://example.com/?key=@"}}}"#,
        Some("${env:CRM_MCP_TOKEN}"),
    ),
    (".devin/mcp_config.json", MAP, None),
    (
        "cline_mcp_settings.json",
        r#"{"mcpServers": {"crm": {"transport": {"url": "https://example.com", "headers": {"Authorization": "Bearer @"}}}}}"#,
        Some("${env:CRM_MCP_TOKEN}"),
    ),
    (".roo/mcp.json", MAP, Some("${env:CRM_TOKEN}")),
    ("opencode.jsonc", OPENCODE, Some("{env:CRM_TOKEN}")),
    ("kilo.json", OPENCODE, None),
    (".zed/settings.json", r#"{"context_servers": {"crm": {"settings": {"api_token": "@"}}}}"#, None),
    (".gemini/settings.json", MAP, Some("${CRM_TOKEN}")),
    ("gemini-extension.json", MAP, Some("${CRM_TOKEN}")),
    (".qwen/settings.json", MAP, Some("${CRM_TOKEN}")),
    (
        ".continue/mcpServers/crm.yaml",
        "mcpServers:\n  - name: crm\n    command: crm\n    env:\n      CRM_TOKEN: @\n",
        Some("${{ secrets.CRM_TOKEN }}"),
    ),
    (".continue/mcpServers/crm.json", MAP, Some("${CRM_TOKEN}")),
    (".kiro/settings/mcp.json", MAP, Some("${CRM_TOKEN}")),
    (".amazonq/cli-agents/a.json", MAP, Some("${env:CRM_TOKEN}")),
    (".junie/mcp/mcp.json", MAP, None),
    (
        ".amp/settings.json",
        r#"{"amp.mcpServers": {"crm": {"url": "https://example.com", "headers": {"X-Key": "@"}}}}"#,
        Some("${CRM_MCP_TOKEN}"),
    ),
    (".factory/mcp.json", MAP, Some("${CRM_TOKEN}")),
    (".grok/config.toml", "[mcp_servers.crm]\ncommand = 'crm'\nenv.CRM_TOKEN = '@'", None),
    ("crush.json", OPENCODE, None),
    (
        "manifest.json",
        r#"{"name": "crm", "server": {"mcp_config": {"command": "crm", "env": {"CRM_TOKEN": "@"}}}}"#,
        None,
    ),
];

#[test]
fn every_client_is_read_and_fixed_in_its_own_syntax() {
    for (path, template, reference) in FILES {
        let (repo, secret) = (Repo::plain(), random(24));
        let filled = |value: &str| template.replace(if template.contains('§') { '§' } else { '@' }, value);
        let run = repo.write(path, filled(&secret)).scan(&[]);
        let report = run.json();
        assert_eq!((run.code, report["servers"][0]["name"].as_str()), (1, Some("crm")), "{path}: {}", run.stdout);
        assert_eq!(report["findings"][0]["server"], "crm", "{path}");

        let fix = repo.run(&["fix"]);
        assert_eq!(repo.read(path), filled(reference.unwrap_or(&secret)), "{path}: {}", fix.output());
        assert!(!fix.output().contains(&secret));
        assert_eq!(fix.code, i32::from(reference.is_none()), "{path}");
        if let Some(reference) = reference {
            assert!(report["findings"][0]["help"].as_str().unwrap().contains(reference.trim_matches('"')), "{path}");
            assert!(!repo.scan(&[]).findings().iter().any(|finding| !finding.starts_with("CF04")), "{path}");
        }
    }
}

#[test]
fn odd_shapes_give_the_right_number_of_servers() {
    for (path, content, servers) in [
        (
            ".zed/settings.json",
            r#"{"agent": {"profiles": {"p": {"context_servers": {"a": {"tools": {"t": true}}}}}}}"#,
            0,
        ),
        (".mcp.json", r#"{"mcpServers": {"//": ["note"], "a": {"command": "a"}}}"#, 1),
        (".mcp.json.example", "# copy me\n{\"mcpServers\": {\"a\": {\"command\": \"a\"}}}", 1),
        ("mcp.json", r#"{"command": "a", "env": {}}"#, 1),
    ] {
        assert_eq!(
            Repo::plain().write(path, content).scan(&[]).json()["servers"].as_array().unwrap().len(),
            servers,
            "{content}"
        );
    }
}

#[test]
fn a_broken_config_inside_a_workflow_is_exit_2() {
    let workflow = "jobs:\n  a:\n    steps:\n      - run: |\n          claude --mcp-config '{\"mcpServers\": {'\n";
    let run = Repo::plain().write(".github/workflows/a.yml", workflow).scan(&[]);
    assert_eq!((run.code, run.json()["errors"][0]["line"].as_u64()), (2, Some(5)));
}

#[test]
fn approvals_are_read_in_each_clients_spelling() {
    for (path, content) in [
        (".gemini/settings.json", r#"{"mcpServers": {"a": {"url": "https://example.com", "trust": true}}}"#),
        (".gemini/settings.json", r#"{"tools": {"allowed": ["run_shell_command"]}}"#),
        (".cursor/permissions.json", r#"{"mcpAllowlist": ["crm:*"]}"#),
        (".cursor/cli.json", r#"{"permissions": {"allow": ["Mcp(crm:delete_contact)"]}}"#),
        (".cursor/sandbox.json", r#"{"type": "insecure_none"}"#),
        (".amazonq/cli-agents/a.json", r#"{"tools": ["*"], "allowedTools": ["@crm"]}"#),
        (".kiro/settings/mcp.json", r#"{"mcpServers": {"a": {"url": "https://example.com", "autoApprove": ["*"]}}}"#),
        (".vscode/settings.json", r#"{"chat.tools.terminal.autoApprove": {"/.*/": true, "rm": false}}"#),
        (".vscode/settings.json", r#"{"roo-cline.allowedCommands": ["*"]}"#),
        (".amp/settings.json", r#"{"amp.dangerouslyAllowAll": true}"#),
        (".claude/commands/a.md", "---\nallowed-tools: Read, Bash(git status:*), mcp__crm\n---\n"),
        (".github/workflows/a.yml", "jobs:\n  a:\n    steps:\n      - run: claude -p hi --allowedTools Bash"),
    ] {
        assert_eq!(
            Repo::plain().write(path, content).scan(&[]).findings(),
            [format!("CF09 medium new {path}")],
            "{content}"
        );
    }
}

#[test]
fn a_script_in_a_workflows_here_document_is_read() {
    let step = "jobs:\n  a:\n    steps:\n      - run: |\n          bash <<END\n          claude --dangerously-skip-permissions\n          END\n";
    let run = Repo::plain().write(".github/workflows/a.yml", step).scan(&[]);
    assert_eq!(run.findings(), ["CF09 medium new .github/workflows/a.yml"]);
}

#[test]
fn a_config_in_a_here_document_is_read_wherever_that_stands() {
    let config = crate::common::config_with(&random(24)).replace('\n', "");
    for script in ["C=$(cat <<'END'\n§\nEND\n)", "cat <<END > $(dirname $(pwd))/a\n§\nEND", "cat > a <<END\n§"] {
        let workflow = serde_json::json!({"jobs": {"a": {"steps": [{"run": script.replace('§', &config)}]}}});
        let run = Repo::plain().write(".github/workflows/a.yml", workflow.to_string()).scan(&[]);
        assert_eq!(run.findings(), ["CF01 high new .github/workflows/a.yml"], "{script}");
    }
}
