//! CF15.

use std::sync::LazyLock;

use crate::check::rules::{Check, Rule, Sink};
use crate::detect::command::Ecosystem;
use crate::model::Server;
use crate::support::severity::Severity::Medium;
use crate::support::words::listed;

pub static RULE: Rule = Rule {
    code: "CF15",
    name: "lookalike-package",
    summary: "A package's name is one slip or one scope away from a well-known server's.",
    why: "Anyone can publish under such a name, and a launcher runs it without asking.",
    levels: &[(Medium, "one letter is added, dropped, changed or swapped; or the scope is missing or another")],
    fix: "Check the name against the server's own documentation.",
    silent: "Packages that are well known themselves, and generic names such as `mcp-server` under another scope.",
    cwe: 1357,
    owasp: 4,
    checks: &[Check::Server(check)],
};

/// Below this length, one slip away is often another real name.
const SHORTEST: usize = 9;
const GENERIC: &str = "mcp mcp-server server cli inspector dev-mcp mcp-proxy dbhub";

static WELL_KNOWN: LazyLock<Vec<(Ecosystem, Name)>> = LazyLock::new(|| {
    let lines = include_str!("well_known_servers.txt").lines().filter_map(|line| line.split_once(' '));
    let lists = lines.filter_map(|(ecosystem, names)| Some((Ecosystem::named(ecosystem)?, names)));
    lists.flat_map(|(ecosystem, names)| names.split(' ').map(move |name| (ecosystem, Name::of(name)))).collect()
});

struct Name<'a> {
    whole: &'a str,
    scope: &'a str,
    bare: &'a str,
}

impl<'a> Name<'a> {
    fn of(whole: &'a str) -> Self {
        let (scope, bare) = whole.rsplit_once('/').unwrap_or(("", whole));
        Self { whole, scope: scope.trim_start_matches('@'), bare }
    }

    fn resembles(&self, real: &Name) -> bool {
        let near_scope = || real.scope.len() >= SHORTEST && strsim::osa_distance(self.scope, real.scope) <= 3;
        let rescoped = self.bare == real.bare && (!listed(GENERIC, real.bare) || near_scope());
        let flattened =
            self.whole.strip_suffix(real.bare).and_then(|start| start.strip_suffix('-')) == Some(real.scope);
        rescoped || flattened || real.whole.len() >= SHORTEST && is_one_slip(self.whole, real.whole)
    }
}

fn is_one_slip(name: &str, real: &str) -> bool {
    let start = name.bytes().zip(real.bytes()).take_while(|(a, b)| a == b).count();
    let end = name.bytes().rev().zip(real.bytes().rev()).take_while(|(a, b)| a == b).count();
    start + end + 2 >= real.len() && strsim::osa_distance(name, real) == 1
}

fn check(server: &Server, out: &mut Sink) {
    for package in server.launch.packages().filter(|package| package.is_from_registry()) {
        let name = package.ecosystem.normalize(&package.name);
        let mut known =
            WELL_KNOWN.iter().filter(|(ecosystem, _)| *ecosystem == package.ecosystem).map(|(_, known)| known);
        let name = Name::of(&name);
        let Some(real) = known.clone().find(|real| name.resembles(real)).map(|real| real.whole) else { continue };
        if known.all(|known| known.whole != name.whole) && out.context().advisories.about(package).is_empty() {
            out.add(
                Medium,
                &package.spec,
                format!("server `{}` runs `{}`, which looks like the well-known `{real}`", server.name, package.name),
            )
            .help(format!("write `{real}` if that is what you meant"))
            .key(package.id())
            .harmless();
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::on_server;

    #[test]
    fn one_slip_or_scope_counts() {
        for command in
            ["npx @playwrigth/mcp", "npx server-filesystem", "npx @other/context7-mcp", "uvx mcp-server-fecth"]
        {
            assert_eq!(on_server("CF15", &json!({"command": command})), [Medium], "{command}");
        }
        for command in
            ["npx @playwright/mcp", "npx @acme/mcp", "npx @acme/mcp-server", "uvx mcp_server_fetch", "uvx acme-notes"]
        {
            assert_eq!(on_server("CF15", &json!({"command": command})), [], "{command}");
        }
    }
}
