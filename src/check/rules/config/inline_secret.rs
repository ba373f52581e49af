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
        (Critical, "the value has a provider's token format, whatever its key is called, also in base64"),
        (High, "the key, flag or header names a credential, and the value could be one"),
        (Low, "a stock login, a plain word or the project's name as the password of a local service"),
        (Info, "an `envFile` is named; it is read only if git tracks it or would add it"),
    ],
    fix: "Revoke the credential, then refer to an environment variable. `mcplatch fix` does that where the client \
        has a safe form.",
    silent: "References in any syntax, variables' names, placeholders, paths, switches, numbers other than a PIN, \
        dates, versions, hosts, model ids, and keys that are public by design, such as `NEXT_PUBLIC_…`.",
    cwe: 798,
    owasp: 1,
    checks: &[Check::Project(secrets), Check::Server(env_file)],
};

fn secrets(project: &Project, out: &mut Sink) {
    super::secret_findings::of(project, false).into_iter().for_each(|finding| out.push(finding));
}

fn env_file(server: &Server, out: &mut Sink) {
    if let Some(path) = &server.env_file {
        out.add(Info, path, format!("server `{}` takes variables from a file", server.name))
            .help("keep that file out of the repository");
    }
}

#[cfg(test)]
mod tests {
    use base64::Engine;
    use base64::engine::general_purpose::STANDARD;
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
    fn a_guessable_password_is_low_only_for_a_local_service() {
        let with_env = |env| on_server("CF01", &json!({"command": "crm", "env": env}));
        for (host, expected) in [("localhost", Low), ("db.example.com", High)] {
            assert_eq!(with_env(json!({"DB_HOST": host, "DB_NAME": "atlas", "DB_PASS": "Atlas2026!"})), [expected]);
            assert_eq!(with_env(json!({"DB_HOST": host, "DB_PASS": "root", "A_URL": "http://[::1]"})), [expected]);
            assert_eq!(with_env(json!({"DB_HOST": host, "DB_PASS": "root", "A_URL": "https://a.com"})), [expected]);
            let args = ["--host", host, "--password", "atlas123"];
            assert_eq!(on_server("CF01", &json!({"command": "crm", "args": args})), [expected]);
            let headers = json!({"Authorization": format!("Basic {}", STANDARD.encode("guest:guest"))});
            assert_eq!(on_server("CF01", &json!({"url": format!("https://{host}"), "headers": headers})), [expected]);
        }
        assert_eq!(with_env(json!({"DB_HOST": "localhost", "DB_PASS": "Summer2024!"})), [High]);
        assert_eq!(with_env(json!({"MAIL_USER": "dana@example.com", "MAIL_PASSWORD": "dana123"})), [High]);
        for (command, expected) in [
            ("PGPASSWORD=atlas123 psql -U atlas:*", Low),
            ("docker exec db mysql -u app -pAtlas_2026 atlas", Low),
            ("PGPASSWORD=atlas psql -h db.example.com -d atlas", High),
            ("docker run -e POSTGRES_DB=atlas -e POSTGRES_PASSWORD=atlas1 postgres", Low),
            ("curl -u dana:dana123 localhost:8000/users/dana", Low),
            ("PGPASSWORD=atlas psql -hdb.example.com", High),
            ("PGPASSWORD=atlas psql postgres://db.example.com/atlas", High),
            ("PGPASSWORD=atlas psql -h $DB_HOST -d atlas", High),
            ("PGPASSWORD=Summer2024! psql -h localhost", High),
            ("curl -u admin:admin https://ci.example.com", High),
        ] {
            let settings = json!({"permissions": {"allow": [format!("Bash({command})")]}}).to_string();
            assert_eq!(severities("CF01", &[(".claude/settings.json", &settings)]), [expected], "{command}");
        }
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
