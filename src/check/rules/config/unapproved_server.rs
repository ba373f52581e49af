//! CF14.

use std::sync::OnceLock;

use crate::check::rules::{Check, Rule, Sink};
use crate::detect::command::{Ecosystem, registries};
use crate::detect::secrets::{references, urls};
use crate::model::{File, Server};
use crate::support::patterns::PatternIndex;
use crate::support::severity::Severity::High;
use crate::support::syntax::Text;
use crate::support::words::matches_wildcard;

pub static RULE: Rule = Rule {
    code: "CF14",
    name: "unapproved-server",
    summary: "A server or a plugin's source is not on the policy's allow list, or is on its deny list.",
    why: "The lists in `[servers]` say which packages, images and hosts a team has accepted.",
    levels: &[(
        High,
        "a package, image, registry, URL or local program of a server, or the source of a plugin or marketplace, breaks a list",
    )],
    fix: "Remove the server, or have it added to the allow list in a change of its own.",
    silent: "Everything, where the policy has no list.",
    cwe: 1357,
    owasp: 9,
    checks: &[Check::Server(of_server), Check::File(of_plugins)],
};

/// Patterns of packages, images and URLs.
#[derive(Clone, Default)]
pub struct ServerLists {
    /// A server must be on each of these lists.
    pub allow: Vec<Vec<Text>>,
    pub deny: Vec<Text>,
    /// How many of the first allow lists, and of the first denials, are the organisation's.
    pub central: (usize, usize),
    /// Each pattern in lower case, with its allow list unless it denies, and its position.
    index: OnceLock<PatternIndex<(String, Option<usize>, usize)>>,
}

impl ServerLists {
    /// The allow list and the position of each pattern that names a subject.
    fn naming(&self, subject: &Subject) -> Vec<(Option<usize>, usize)> {
        let index = self.index.get_or_init(|| {
            let mut index = PatternIndex::default();
            for (list, patterns) in (0..).map(Some).zip(&self.allow).chain([(None, &self.deny)]) {
                for (pattern, at) in patterns.iter().map(|pattern| pattern.to_lowercase()).zip(0..) {
                    // An address also matches with more or less at its end.
                    let origin = urls::parse(&pattern)
                        .filter(|url| pattern.starts_with(url.scheme))
                        .map(|url| format!("{}://{}*", url.scheme, url.authority));
                    index.add(origin.as_ref().unwrap_or(&pattern), (pattern.clone(), list, at));
                }
            }
            index
        });
        let of_spelling = |spelling: String| {
            let host = urls::parse(&spelling).map(|url| url.host);
            let candidates = [&*spelling].into_iter().chain(host).flat_map(|name| index.candidates(name));
            Vec::from_iter(
                candidates.filter(|(pattern, ..)| matches(pattern, &spelling)).map(|(_, list, at)| (*list, *at)),
            )
        };
        subject.spellings.iter().map(|spelling| spelling.to_lowercase()).flat_map(of_spelling).collect()
    }
}

/// Something that a server runs or reaches, and each spelling under which a list can name it.
struct Subject<'a> {
    spellings: Vec<String>,
    evidence: &'a Text,
}

fn of_server(server: &Server, out: &mut Sink) {
    check(&format!("server `{}`", server.name), || subjects(server), out);
}

fn of_plugins(file: &File, out: &mut Sink) {
    for plugin in file.config.iter().flat_map(|config| &config.plugins) {
        let Some(source) = &plugin.source else { continue };
        let spellings = || {
            let address =
                if source.address.contains("://") { address(&source.address) } else { source.address.to_string() };
            let short = address
                .trim_end_matches(".git")
                .trim_start_matches("https://github.com/")
                .trim_start_matches("npm:")
                .to_owned();
            vec![address.clone(), address.trim_end_matches(".git").to_owned(), short]
        };
        check(
            &format!("{} `{}`", plugin.kind, plugin.name),
            || vec![Subject { spellings: spellings(), evidence: &source.address }],
            out,
        );
    }
}

fn check<'a>(name: &str, subjects: impl FnOnce() -> Vec<Subject<'a>>, out: &mut Sink) {
    let lists = &out.context().servers;
    if lists.allow.is_empty() && lists.deny.is_empty() {
        return;
    }
    for subject in subjects() {
        let shown = &subject.spellings[0];
        let naming = lists.naming(&subject);
        let denial = naming.iter().filter(|(list, _)| list.is_none()).map(|(_, at)| *at).min();
        let unlisted = (0..lists.allow.len()).find(|wanted| naming.iter().all(|(list, _)| *list != Some(*wanted)));
        let is_central =
            unlisted.is_some_and(|at| at < lists.central.0) || denial.is_some_and(|at| at < lists.central.1);
        if let Some(pattern) = denial.map(|at| &lists.deny[at]) {
            out.add(High, subject.evidence, format!("{name} uses `{shown}`, which the policy denies"))
                .related(pattern, "denied here")
                .help("remove it")
                .key(shown)
                .breaks_central_list = is_central;
        } else if unlisted.is_some() {
            out.add(
                High,
                subject.evidence,
                format!("{name} uses `{shown}`, which is not on the policy's allow list"),
            )
            .key(shown)
            .breaks_central_list = is_central;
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
        if package.ecosystem == Ecosystem::Image {
            for name in image_names(&package.name) {
                spellings.extend(["oci:", "docker:", "image:"].map(|prefix| format!("{prefix}{name}")));
            }
        }
        subjects.push(Subject { spellings, evidence: &package.spec });
    }
    // An allowed name on another registry is another package.
    for registry in registries::unusual(&server.launch, server.variables()) {
        subjects.push(Subject { spellings: vec![address(&registry.url)], evidence: registry.setting });
    }
    for endpoint in server.endpoints() {
        subjects.push(Subject { spellings: vec![address(endpoint)], evidence: endpoint });
    }
    let local = server.launch.programs.iter().filter(|program| program.packages.is_empty() && !program.is_builtin());
    subjects.extend(
        local.map(|program| Subject { spellings: vec![format!("command:{}", program.name)], evidence: &program.word }),
    );
    subjects
}

/// Dot segments and default ports are resolved as a client would.
fn address(url: &str) -> String {
    let resolved = url::Url::parse(url).ok().filter(|_| references::find(url).is_empty());
    urls::redacted(resolved.as_ref().map_or(url, url::Url::as_str))
}

/// An image on Docker Hub can be named with or without the host, and an official one without `library/`.
fn image_names(name: &str) -> Vec<String> {
    let path = name.strip_prefix("docker.io/").or_else(|| name.strip_prefix("index.docker.io/")).unwrap_or(name);
    let full = match path.split_once('/') {
        Some((host, _)) if host.contains(['.', ':', '$']) || host == "localhost" => return vec![name.to_owned()],
        Some(_) => path.to_owned(),
        None => format!("library/{path}"),
    };
    vec![name.to_owned(), full.trim_start_matches("library/").to_owned(), format!("docker.io/{full}"), full]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn blocked(policy: &str, entry: &serde_json::Value) -> bool {
        let project = crate::testing::project(&[(".mcp.json", &json!({"a": entry}).to_string())]);
        let servers =
            crate::check::policy::parse("mcplatch.toml", format!("[servers]\n{policy}").as_bytes()).unwrap().servers;
        crate::check::rules::check(&project, &crate::check::rules::Context { servers, ..Default::default() })
            .iter()
            .any(|finding| finding.rule.code == "CF14" && finding.severity == High)
    }

    #[test]
    fn every_part_of_a_server_must_be_allowed() {
        let policy = "allow = ['npm:@acme/*', 'npm:mcp-remote', 'https://*.example.com/mcp/*', 'command:node']";
        for (entry, expected) in [
            (json!({"command": "npx @acme/notes@1.0.0"}), false),
            (json!({"command": "node server.js"}), false),
            (json!({"url": "https://wiki.example.com/mcp"}), false),
            (json!({"command": "sh -c 'set -e; cd app && node server.js'"}), false),
            (json!({"command": "npx -p @acme/notes -c 'notes --stdio'"}), false),
            (json!({"command": "npx -p @acme/notes -c 'npx other'"}), true),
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

    #[test]
    fn another_registry_must_be_allowed_too() {
        let policy = "allow = ['npm:@acme/*', 'pypi:notes', 'npm.example.com']";
        for (entry, expected) in [
            (json!({"command": "npx --registry https://example.org @acme/notes"}), true),
            (json!({"command": "npx --@acme:registry=https://example.org @acme/notes"}), true),
            (json!({"command": "uvx notes", "env": {"UV_INDEX": "own=https://example.org/simple"}}), true),
            (json!({"command": "npx --registry https://npm.example.com @acme/notes"}), false),
            (json!({"command": "npx --registry https://registry.npmjs.org/ @acme/notes"}), false),
        ] {
            assert_eq!(blocked(policy, &entry), expected, "{entry}");
        }
    }

    #[test]
    fn docker_hub_is_implied() {
        assert!(!blocked("allow = ['oci:acme/*']", &json!({"command": "docker run docker.io/acme/notes"})));
        assert!(blocked("allow = ['oci:acme/*']", &json!({"command": "docker run ghcr.io/acme/notes"})));
        assert!(blocked("deny = ['oci:docker.io/library/notes']", &json!({"command": "docker run notes"})));
    }
}
