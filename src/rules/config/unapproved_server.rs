//! CF14.

use crate::finding::Severity::High;
use crate::model::Server;
use crate::rules::{Check, Rule, Sink};
use crate::secrets::{references, urls};
use crate::syntax::Text;
use crate::words::matches_wildcard;

pub static RULE: Rule = Rule {
    code: "CF14",
    name: "unapproved-server",
    summary: "A server is not on the policy's allow list, or is on its deny list.",
    why: "The lists in `[servers]` say which packages, images and hosts a team has accepted.",
    levels: &[(High, "a package, image, URL or local program of the server breaks a list")],
    fix: "Remove the server, or have it added to the allow list in a change of its own.",
    silent: "Everything, where the policy has no list.",
    cwe: 1357,
    owasp: 9,
    checks: &[Check::Server(check)],
};

/// Something that a server runs or reaches, and each spelling under which a list can name it.
struct Subject<'a> {
    spellings: Vec<String>,
    evidence: &'a Text,
}

fn check(server: &Server, out: &mut Sink) {
    let lists = &out.context().servers;
    if lists.allow.is_empty() && lists.deny.is_empty() {
        return;
    }
    for subject in subjects(server) {
        let (name, shown) = (&server.name, &subject.spellings[0]);
        let names_it = |pattern: &&Text| {
            subject.spellings.iter().any(|spelling| matches(&pattern.to_lowercase(), &spelling.to_lowercase()))
        };
        if let Some(pattern) = lists.deny.iter().find(names_it) {
            out.add(High, subject.evidence, format!("server `{name}` uses `{shown}`, which the policy denies"))
                .related(pattern, "denied here")
                .help("remove the server")
                .key(shown);
        } else if lists.allow.iter().any(|list| !list.iter().any(|pattern| names_it(&pattern))) {
            out.add(
                High,
                subject.evidence,
                format!("server `{name}` uses `{shown}`, which is not on the policy's allow list"),
            )
            .key(shown);
        }
    }
}

/// A `*` in a URL's host stays within the host.
fn matches(pattern: &str, spelling: &str) -> bool {
    match (urls::parse(pattern), urls::parse(spelling)) {
        (Some(wanted), Some(url)) if pattern.starts_with(wanted.scheme) => {
            let same_path = wanted.path.is_empty()
                || [url.path.to_owned(), format!("{}/", url.path)]
                    .iter()
                    .any(|path| matches_wildcard(wanted.path, path));
            wanted.scheme == url.scheme && matches_wildcard(wanted.authority, url.authority) && same_path
        }
        (None, Some(url)) => pattern == "*" || matches_wildcard(pattern, url.host),
        _ => matches_wildcard(pattern, spelling),
    }
}

fn subjects(server: &Server) -> Vec<Subject<'_>> {
    let mut subjects = Vec::new();
    for package in server.launch.packages() {
        let prefix = package.ecosystem.prefix();
        let normal = format!("{prefix}:{}", package.ecosystem.normalize(&package.name));
        let mut spellings = vec![package.id(), format!("{prefix}:{package}"), normal, package.name.clone()];
        spellings.extend(
            ["docker", "image"].iter().filter(|_| prefix == "oci").map(|alias| format!("{alias}:{}", package.name)),
        );
        subjects.push(Subject { spellings, evidence: &package.spec });
    }
    for endpoint in server.endpoints() {
        // Dot segments and default ports are resolved as a client would.
        let resolved = url::Url::parse(endpoint).ok().filter(|_| references::find(endpoint).is_empty());
        subjects.push(Subject {
            spellings: vec![urls::redacted(resolved.as_ref().map_or(endpoint.as_str(), url::Url::as_str))],
            evidence: endpoint,
        });
    }
    let local = server.launch.programs.iter().filter(|program| program.packages.is_empty() && program.name != "cd");
    subjects.extend(
        local.map(|program| Subject { spellings: vec![format!("command:{}", program.name)], evidence: &program.word }),
    );
    subjects
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn blocked(policy: &str, entry: &serde_json::Value) -> bool {
        let mut project = crate::testing::project(&[(".mcp.json", &json!({"a": entry}).to_string())]);
        project.context.servers =
            crate::policy::parse("mcplatch.toml", format!("[servers]\n{policy}").as_bytes()).unwrap().servers;
        crate::rules::check(&project).iter().any(|finding| finding.rule.code == "CF14" && finding.severity == High)
    }

    #[test]
    fn every_part_of_a_server_must_be_allowed() {
        let policy = "allow = ['npm:@acme/*', 'npm:mcp-remote', 'https://*.example.com/mcp/*', 'command:node']";
        for (entry, expected) in [
            (json!({"command": "npx @acme/notes@1.0.0"}), false),
            (json!({"command": "node server.js"}), false),
            (json!({"url": "https://wiki.example.com/mcp"}), false),
            (json!({"command": "npx notes"}), true),
            (json!({"command": "npx @acme/notes@npm:other"}), true),
            (json!({"command": "npx @acme/notes@other/notes"}), true),
            (json!({"command": "npx @acme/notes@github:other/notes"}), true),
            (json!({"command": "npx other/notes#npm:@acme/notes"}), true),
            (json!({"command": "npx mcp-remote https://example.org/mcp"}), true),
            (json!({"url": "https://example.org/.example.com/mcp/"}), true),
            (json!({"url": "https://wiki.example.com/mcp/../admin"}), true),
        ] {
            assert_eq!(blocked(policy, &entry), expected, "{entry}");
        }
    }

    #[test]
    fn a_deny_list_blocks_only_what_it_names() {
        assert!(blocked("deny = ['pypi:old-notes']", &json!({"command": "uvx Old_Notes==1.0"})));
        assert!(!blocked("deny = ['pypi:old-notes']", &json!({"command": "uvx notes"})));
    }
}
