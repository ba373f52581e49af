//! CF01.

use crate::check::rules::{Check, Rule, Sink};
use crate::model::{Project, Server};
use crate::support::severity::Severity::{Critical, High, Info, Low};

pub static RULE: Rule = Rule {
    code: "CF01",
    name: "inline-secret",
    summary: "A config or capture holds a literal credential.",
    why: "Everyone who can read the repository, now or later, can use it, and removing it does not take it out of \
        the history.",
    levels: &[
        (Critical, "the value has a provider's token format, whatever its key is called"),
        (High, "the key, flag or header names a credential, and the value could be one"),
        (Low, "a well-known default password for a local service"),
        (Info, "an `envFile` is named; it is not opened"),
    ],
    fix: "Revoke the credential, then refer to an environment variable. `mcplatch fix` does that where the client \
        has a safe form.",
    silent: "References in any client's or secret manager's syntax, keys that hold a variable's name, values that are \
        a placeholder as a whole, paths, numbers, switches and identifiers that are public by design.",
    cwe: 798,
    owasp: 1,
    checks: &[Check::Project(secrets), Check::Server(env_file)],
};

fn secrets(project: &Project, out: &mut Sink) {
    super::secret_findings::of(project, false).into_iter().for_each(|finding| out.push(finding));
}

fn env_file(server: &Server, out: &mut Sink) {
    if let Some(path) = &server.env_file {
        out.add(Info, path, format!("server `{}` takes variables from a file, which was not opened", server.name))
            .help("keep that file out of the repository");
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{findings, github_token, on_server, random, severities};

    #[test]
    fn severity_follows_the_evidence() {
        let with_env = |env| on_server("CF01", &json!({"command": "crm", "env": env}));
        assert_eq!(with_env(json!({"UPSTREAM": github_token()})), [Critical]);
        assert_eq!(with_env(json!({"CRM_TOKEN": random(24)})), [High]);
        assert_eq!(with_env(json!({"PGHOST": "localhost", "PGPASSWORD": "postgres"})), [Low]);
        assert_eq!(with_env(json!({"PGHOST": "db.example.com", "PGPASSWORD": "postgres"})), [High]);
        assert_eq!(with_env(json!({"CRM_TOKEN": "${CRM_TOKEN}", "CRM_REGION": random(24)})), []);
        assert_eq!(on_server("CF01", &json!({"command": "crm", "envFile": ".env"})), [Info]);
    }

    #[test]
    fn every_place_is_searched() {
        for (path, template) in [
            (".mcp.json", r#"{"mcpServers": {"a": {"command": "a", "args": ["--api-key", "@"]}}}"#),
            (
                ".mcp.json",
                r#"{"mcpServers": {"a": {"command": "a", "env": {"H": "{\"Authorization\": \"Bearer @\"}"}}}}"#,
            ),
            (".mcp.json", r#"{"mcpServers": {"a": {"command": "a", "env": {"TOKEN": "@", "TOKEN": ""}}}}"#),
            (".mcp.json", r#"{"a": {"command": "mcp-proxy", "args": ["-H", "X-Api-Key", "@"]}}"#),
            (
                ".cursor/mcp.json",
                r#"{"mcpServers": {"a": {"disabled": true, "url": "https://a.example.com", "auth": {"CLIENT_SECRET": "@"}}}}"#,
            ),
            (".vscode/mcp.json", r#"{"inputs": [{"id": "crm", "password": true, "default": "@"}], "servers": {}}"#),
            (".vscode/mcp.json", "{\n// \"API_KEY\": \"@\"\n\"servers\": {}}"),
            (".claude/settings.json", r#"{"permissions": {"allow": ["Bash(API_TOKEN=@ make deploy)"]}}"#),
            (".claude/settings.json", r#"{"hooks": {"Stop": [{"command": "notify --token @"}]}}"#),
            (".codex/config.toml", "[mcp_servers.a]\nurl = 'https://a.example.com'\nbearer_token = '@'"),
            (".continue/mcpServers/a.yaml", "mcpServers:\n  - name: a\n    url: https://a.example.com\n    apiKey: @"),
        ] {
            let (secret, content) = (random(24), template);
            let found = findings("CF01", &[(path, &content.replace('@', &secret))]);
            assert_eq!(
                found.iter().map(|finding| finding.place.span.start()).collect::<Vec<_>>(),
                [content.find('@').unwrap()],
                "{template}"
            );
        }
    }

    #[test]
    fn the_rest_of_a_general_purpose_file_is_searched_only_for_known_formats() {
        let settings = |value: String| {
            json!({"database.password": value, "mcp": {"servers": {"a": {"command": "a"}}}}).to_string()
        };
        assert_eq!(severities("CF01", &[(".vscode/settings.json", &settings(random(24)))]), []);
        assert_eq!(severities("CF01", &[(".vscode/settings.json", &settings(github_token()))]), [Critical]);
    }
}
