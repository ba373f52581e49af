//! CF05.

use crate::check::rules::{Check, Rule, Sink};
use crate::detect::advisories::{Advisory, Kind, WayOut};
use crate::detect::command::Launch;
use crate::model::Server;
use crate::support::order::Order;
use crate::support::severity::Severity::{Critical, High, Low, Medium};

pub static RULE: Rule = Rule {
    code: "CF05",
    name: "known-vulnerable",
    summary: "A server's package has a known flaw, is malicious, or is no longer maintained.",
    why: "The list is built in and dated, and `--advisories` adds OSV records to it. It is a selection, so a \
        package's absence proves nothing.",
    levels: &[
        (Critical, "a malicious release, or a flaw that is rated critical"),
        (High, "a flaw that is rated high or has no rating"),
        (Medium, "a flaw that is rated medium, or that only a third party reports"),
        (Low, "a flaw that is rated low; an archived package"),
    ],
    fix: "Move to the version that the finding names.",
    silent: "An unpinned package, which is CF04, unless all that it can resolve to is affected.",
    cwe: 1395,
    owasp: 4,
    checks: &[Check::Server(of_server), Check::Trigger(|trigger, out| packages(&trigger.launch, out))],
};

fn of_server(server: &Server, out: &mut Sink) {
    packages(&server.launch, out);
}

fn packages(launch: &Launch, out: &mut Sink) {
    let advisories = &out.context().advisories;
    for package in launch.packages().filter(|package| package.is_from_registry()) {
        let (archived, mut flaws): (Vec<Advisory>, Vec<_>) =
            advisories.affecting(package).into_iter().partition(|advisory| advisory.kind == Kind::Archived);
        flaws.order_by_key(|flaw| std::cmp::Reverse(flaw.severity()));
        let successor = archived.first().map(|advisory| match advisory.successor.as_str() {
            "" => "replace it with a maintained server".to_owned(),
            successor => format!("move to its successor, {successor}"),
        });
        let Some(worst) = flaws.first() else {
            if let Some(help) = successor {
                out.add(Low, &package.spec, format!("`{package}` is archived and gets no more fixes"))
                    .help(help)
                    .key(package.id())
                    .harmless();
            }
            continue;
        };
        let mut seen = std::collections::HashSet::new();
        let ids: Vec<&str> =
            flaws.iter().flat_map(|flaw| &flaw.ids).map(String::as_str).filter(|id| seen.insert(*id)).collect();
        let evidence = ids.clone();
        let ids = if ids.is_empty() { String::new() } else { format!(": {}", ids.join(", ")) };
        let kinds = kinds_of(&flaws);
        let way_out = advisories.way_out(package);
        let (what, help) = match (worst.kind, &way_out) {
            (Kind::Malicious, _) => (
                format!("is a malicious release{kinds}"),
                "remove it, and replace every credential on the machines that ran it".to_owned(),
            ),
            (_, Some(WayOut { version, is_renumbered })) => {
                let why_lower =
                    if *is_renumbered { "; the package was renumbered, so that is the newer one" } else { "" };
                (
                    format!("has known flaws{kinds}, fixed in {version}"),
                    format!("move to {version} or later{why_lower}"),
                )
            }
            (_, None) => (
                match ids.is_empty() {
                    true => format!("has a publicly reported flaw{kinds} with no advisory id"),
                    false => format!("has known flaws{kinds}"),
                },
                successor.unwrap_or_else(|| {
                    "no fixed version is listed: look for a newer release, or stop using it".to_owned()
                }),
            ),
        };
        let finding = out
            .add(worst.severity(), &package.spec, format!("`{package}` {what}{ids}"))
            .help(help)
            .key(package.id())
            .evidence(evidence)
            .harmless();
        if worst.kind == Kind::Unconfirmed {
            finding.note("the worst of these is known only from a third party's report");
        }
    }
}

/// The worst few kinds of flaw, in brackets.
fn kinds_of(advisories: &[Advisory]) -> String {
    const SHOWN: usize = 3;
    let mut seen = std::collections::HashSet::new();
    let mut kinds =
        advisories.iter().flat_map(|advisory| &advisory.flaws).map(String::as_str).filter(|kind| seen.insert(*kind));
    let shown = kinds.by_ref().take(SHOWN).collect::<Vec<_>>().join(", ");
    let more = if kinds.next().is_some() { " and more" } else { "" };
    if shown.is_empty() { shown } else { format!(" ({shown}{more})") }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{findings, on_server};

    #[test]
    fn a_spec_counts_only_if_all_that_it_resolves_to_is_affected() {
        for (command, expected) in [
            ("npx mcp-remote@0.1.15", &[Critical][..]),
            ("npx mcp-remote@^0.0.9", &[Critical]),
            ("npx postmark-mcp", &[Critical]),
            ("uvx MCP_Server.Git==2026.1.14", &[High]),
            ("uvx mcp-server-git<2026", &[High]),
            ("npx mcp-remote@0.1.16", &[Medium]),
            ("docker run docker.io/mcp/sqlite", &[Low]),
            ("npx mcp-remote@0.16.6", &[]),
            ("npx mcp-remote@^0.1.0", &[]),
            ("npx mcp-remote", &[]),
            ("npx postmark-mcp@1.0.15", &[]),
            ("npx mcp-server-git@1.0.0", &[]),
        ] {
            let (program, arguments) = command.split_once(' ').unwrap();
            assert_eq!(
                on_server("CF05", &json!({"command": program, "args": arguments.split(' ').collect::<Vec<_>>()})),
                expected,
                "{command}"
            );
        }
    }

    #[test]
    fn a_finding_names_the_flaw_and_explains_a_fix_that_sorts_lower() {
        let on = |package: &str| {
            let config = json!({"a": {"command": format!("npx {package}")}}).to_string();
            findings("CF05", &[(".mcp.json", &config)]).remove(0)
        };
        let dated = on("@modelcontextprotocol/server-filesystem@2025.3.28");
        assert!(dated.message.contains("flaws (escape from the allowed folders, "), "{}", dated.message);
        assert!(dated.help.unwrap().starts_with("move to 2.4.0 or later; the package was renumbered"));
        assert_eq!(on("@modelcontextprotocol/server-filesystem@2.0.0").help.unwrap(), "move to 2.4.0 or later");
        assert!(on("mcp-remote@0.1.15").message.contains("(command execution by a hostile server)"));
    }
}
