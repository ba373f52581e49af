//! CF10.

use std::collections::HashMap;

use crate::check::rules::{Check, Rule, Sink};
use crate::detect::secrets::urls;
use crate::model::{Project, Server};
use crate::support::severity::Severity::Medium;

pub static RULE: Rule = Rule {
    code: "CF10",
    name: "duplicate-name",
    summary: "One server name stands for different things in the files of one project.",
    why: "Approvals and reviews go by name, so what was checked for one client is not what another one runs.",
    levels: &[(Medium, "the package, version, arguments or URL differ")],
    fix: "Make the entries agree, or give them different names.",
    silent: "Entries that differ only in secrets, references, wrappers or a bridge to the same URL; templates; \
        disabled servers.",
    cwe: 706,
    owasp: 9,
    checks: &[Check::Project(check)],
};

fn check(project: &Project, out: &mut Sink) {
    let mut first_seen = HashMap::<_, &Server>::new();
    for config in project.configs().filter(|config| config.project.is_some()) {
        for server in config
            .servers
            .iter()
            .filter(|server| !server.disabled && (server.url.is_some() || !server.command.is_empty()))
        {
            let first = *first_seen.entry((&config.project, server.name.trim())).or_insert(server);
            if first.path() == server.path() {
                continue;
            }
            if identity(server) != identity(first) {
                let message = match (server.subject(), first.subject()) {
                    _ if server.target() != first.target() => {
                        format!("is `{}` here, but `{}`", server.target(), first.target())
                    }
                    (here, there) if here != there => format!("is `{here}` here, but `{there}`"),
                    _ => "has other arguments here than".to_owned(),
                };
                out.add(Medium, &server.name, format!("server `{}` {message} in {}", server.name, first.path()))
                    .related(&first.name, "the other entry")
                    .server(&server.name)
                    .harmless();
            }
        }
    }
}

fn identity(server: &Server) -> String {
    server
        .endpoints()
        .next()
        .map_or_else(|| server.identity(), |url| urls::redacted(url).trim_end_matches('/').to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{random, severities};

    #[test]
    fn only_a_different_target_in_the_same_project_counts() {
        let config = |command: &str| json!({"mcpServers": {"crm": {"command": command}}}).to_string();
        let first = config(&format!("npx crm@1.0.0 --token {} serve", random(20)));
        for (path, command, expected) in [
            (".cursor/mcp.json", "npx crm@2.0.0 --token ${env:T} serve", &[Medium][..]),
            (".cursor/mcp.json", "npx crm@1.0.0 --token ${env:T} debug", &[Medium]),
            (".cursor/mcp.json", "cmd /c npx -y crm@1.0.0 --token ${env:T} serve", &[]),
            ("other/.cursor/mcp.json", "npx crm@2.0.0", &[]),
        ] {
            assert_eq!(severities("CF10", &[(".mcp.json", &first), (path, &config(command))]), expected, "{command}");
        }
    }
}
