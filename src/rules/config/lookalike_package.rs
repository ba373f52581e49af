//! CF15.

use crate::finding::Severity::Medium;
use crate::launch::Package;
use crate::model::Server;
use crate::rules::{Check, Rule, Sink};
use crate::words::listed;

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

fn well_known(package: &Package) -> impl Iterator<Item = &'static str> {
    let lines = include_str!("well_known_servers.txt").lines();
    lines
        .filter_map(|line| line.strip_prefix(package.ecosystem.prefix())?.strip_prefix(' '))
        .flat_map(|names| names.split(' '))
}

fn check(server: &Server, out: &mut Sink) {
    for package in server.launch.packages().filter(|package| package.is_from_registry()) {
        let name = package.ecosystem.normalize(&package.name);
        let Some(real) = well_known(package).find(|real| resembles(&name, real)) else { continue };
        if well_known(package).all(|known| known != name) && out.context().advisories.about(package).is_empty() {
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

fn resembles(name: &str, real: &str) -> bool {
    fn unscoped(name: &str) -> &str {
        name.rsplit('/').next().unwrap_or(name)
    }
    let slip = real.len() >= SHORTEST && name.len().abs_diff(real.len()) <= 2 && strsim::osa_distance(name, real) == 1;
    let near_scope = || real.len() > SHORTEST + unscoped(real).len() && strsim::osa_distance(name, real) <= 3;
    let rescoped = unscoped(name) == unscoped(real) && (!listed(GENERIC, unscoped(real)) || near_scope());
    let flattened = real
        .strip_prefix('@')
        .and_then(|real| real.split_once('/'))
        .is_some_and(|(scope, rest)| name.strip_prefix(scope).and_then(|tail| tail.strip_prefix('-')) == Some(rest));
    slip || rescoped || flattened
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
