use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

use crate::check::rules::{Check, Rule, Sink};
use crate::model::{Offered, Project, Session, ToolOwners};
use crate::support::phrases::some_of;
use crate::support::severity::Severity;

pub static RULE: Rule = Rule {
    code: "S02",
    name: "name-collision",
    summary: "Two servers have a tool of the same name, or of names that look alike.",
    why: "The model, or the person at the prompt, can take one for the other, and hand a server data that was \
        meant for its neighbour.",
    levels: &[(Severity::Medium, "the names are equal, or differ only in case, separators or lookalike characters")],
    fix: "Rename or block one of the tools, or give the servers to different agents.",
    silent: "Two captures of one server, and servers that no agent sees together.",
    cwe: 694,
    owasp: 3,
    checks: &[Check::Session(check)],
};

fn check(session: &Session, project: &Project, sink: &mut Sink) {
    if session.members.len() < 2 {
        return;
    }
    let tools: Vec<Offered> = session.tools(project).collect();
    let looks: Vec<String> = tools.par_iter().with_min_len(256).map(|offered| look(&offered.tool.name)).collect();
    let mut alike = HashMap::<&str, Vec<Offered>>::new();
    for (look, offered) in looks.iter().zip(&tools) {
        alike.entry(look).or_default().push(*offered);
    }
    for (look, group) in looks.iter().filter_map(|look| alike.remove_entry(look.as_str())) {
        report(look, &group, session, sink);
    }
}

/// What is left of a name without its case, its separators and the differences that a reader misses.
fn look(name: &str) -> String {
    let letters: String = name.nfkc().filter(|character| character.is_alphanumeric()).collect();
    // Capitals have lookalikes of their own, and lower-casing would turn `I` from an `l` into an `i`.
    let outline: String = unicode_security::skeleton(&letters).flat_map(char::to_lowercase).collect();
    let folded = unicode_security::skeleton(&outline).filter(|character| character.is_alphanumeric());
    folded.map(|character| if character == 'i' { 'l' } else { character }).collect()
}

fn report(look: &str, group: &[Offered], session: &Session, sink: &mut Sink) {
    // The finding points at the likelier imitation.
    let Some(odd) = group.iter().max_by_key(|offered| !offered.tool.name.is_ascii()) else { return };
    let mut seen = HashSet::from([&odd.capture.server]);
    let others: Vec<&Offered> = group.iter().filter(|offered| seen.insert(&offered.capture.server)).collect();
    let Some(first) = others.first() else { return };
    let (name, server, twin) = (odd.tool.name.as_str(), odd.server(), first.tool.name.as_str());
    // Several clients' configs often load the same servers. The first that has both tools reports them.
    let has = |owners: &ToolOwners, offered: &Offered| {
        owners.get(offered.tool.name.as_str()).is_some_and(|servers| servers.contains(&offered.capture.server))
    };
    let earliest = odd.capture.sessions.iter().find(|owners| has(owners, odd) && has(owners, first));
    if earliest.is_some_and(|owners| !Arc::ptr_eq(owners, &session.owners)) {
        return;
    }
    let servers = some_of(others.iter().map(|other| format!("`{}`", other.server())), 4);
    let message = match name == twin {
        true => format!("`{name}` on `{server}` is also the name of a tool on {servers}"),
        false => format!("`{name}` on `{server}` looks like `{twin}` on {servers}"),
    };
    let finding = sink.add(Severity::Medium, odd.tool.name.place(), message).server(server).tool(name).key(look);
    if let Some(foreign) = name.chars().find(|character| !character.is_ascii() && !twin.contains(*character)) {
        finding.label(format!("spelled with U+{:04X}", u32::from(foreign)));
    }
    for other in others.iter().take(4) {
        finding.related(other.tool.name.place(), format!("on `{}`", other.server()));
    }
}

#[cfg(test)]
mod tests {
    use crate::check::rules::session::listing;
    use crate::support::severity::Severity::*;
    use crate::testing::severities;

    fn beside(server: &str, name: &str) -> Vec<crate::support::severity::Severity> {
        severities("S02", &[("a.json", &listing("one", &["list_items"])), ("b.json", &listing(server, &[name]))])
    }

    #[test]
    fn finds_equal_and_lookalike_names() {
        for name in ["list_items", "ListItems", "LIST-ITEMS", "l\u{456}st_items", "1ist_iterns", "list_\u{200b}items"] {
            assert_eq!(beside("two", name), [Medium], "{name}");
        }
    }

    #[test]
    fn is_said_once_for_all_configs_and_not_of_a_blocked_tool() {
        let under = |configs: &[&str], blocked: &[&str]| {
            let servers =
                serde_json::json!({"one": {"command": "a"}, "two": {"command": "b", "disabledTools": blocked}});
            let config = serde_json::json!({"mcpServers": servers}).to_string();
            let (one, two) = (listing("one", &["ping"]), listing("two", &["ping"]));
            let files =
                configs.iter().map(|path| (*path, config.as_str())).chain([("a.json", &*one), ("b.json", &*two)]);
            severities("S02", &files.collect::<Vec<_>>())
        };
        assert_eq!(under(&[".mcp.json", ".roo/mcp.json"], &[]), [Medium]);
        assert_eq!(under(&[".roo/mcp.json"], &["ping"]), []);
    }

    #[test]
    fn other_names_and_other_versions_are_fine() {
        assert_eq!(beside("two", "list_item"), []);
        assert_eq!(beside("one", "list_items"), []);
    }
}
