use std::collections::{BTreeMap, HashSet};

use crate::finding::Severity;
use crate::model::{Legs, Offered, Project, Session, SessionKind};
use crate::rules::{Check, Rule, Sink};
use crate::words::{count, some_of};

pub static RULE: Rule = Rule {
    code: "S01",
    name: "trifecta",
    summary: "One agent can read private data, read text from outsiders, and send data out.",
    why: "With all three, a planted ticket, mail or page can order the agent to collect private data and send \
        it away. No tool has to be malicious, and no filter on the text stops it reliably. Taking away one \
        of the three does.",
    levels: &[
        (Severity::High, "a session has all three, or one server has them alone"),
        (Severity::Medium, "the same, for captures that a walk found and no config loads"),
    ],
    fix: "Block every tool of one leg, or split the servers between agents. Mark tools that read only public \
        data with `--public`.",
    silent: "Sessions that lack a leg. Searching or fetching the open web does not count as reading private data.",
    cwe: 1427,
    owasp: 6,
    checks: &[Check::Session(check)],
};

struct Leg {
    does: &'static str,
    has: fn(Legs) -> bool,
}

/// Where two legs are equally short, the earlier one is proposed for blocking.
const LEGS: [Leg; 3] = [
    Leg { does: "send data out", has: |legs| legs.outward },
    Leg { does: "read outsiders' text", has: |legs| legs.untrusted },
    Leg { does: "read private data", has: |legs| legs.private },
];
const ALL_THREE: &str = "read private data, read outsiders' text and send data out";

fn check(session: &Session, project: &Project, sink: &mut Sink) {
    let severity = match session.kind {
        SessionKind::Named => Severity::High,
        SessionKind::Folder => Severity::Medium,
    };
    let has_leg = |offered: &Offered| offered.tool.profile.legs != Legs::default();
    let tools: Vec<Offered> = session.tools(project).filter(has_leg).collect();
    // Each capture is judged by itself, since two versions of a server never run together.
    let mut servers = BTreeMap::new();
    for own in tools.chunk_by(|a, b| std::ptr::eq(a.capture, b.capture)) {
        let found = servers.entry(own[0].server()).or_insert(None);
        *found = found.take().or_else(|| Trifecta::among(own));
    }
    if let Some(trifecta) = Trifecta::among(&tools).filter(|_| servers.len() > 1) {
        let names = some_of(servers.keys().map(|server| format!("`{server}`")), 4);
        let message = format!("the servers {names} together let one agent {ALL_THREE}");
        trifecta.report(severity, message, None, sink);
    }
    for (server, trifecta) in servers.iter().filter_map(|(server, found)| Some((server, found.as_ref()?))) {
        trifecta.report(severity, format!("`{server}` alone lets an agent {ALL_THREE}"), Some(server), sink);
    }
}

/// The tools of each of [`LEGS`]. None is empty.
struct Trifecta<'a>([Vec<Offered<'a>>; 3]);

impl<'a> Trifecta<'a> {
    fn among(tools: &[Offered<'a>]) -> Option<Self> {
        let legs = LEGS.map(|leg| {
            let mut seen = HashSet::new();
            let members = tools.iter().filter(|offered| (leg.has)(offered.tool.profile.legs));
            members
                .filter(|offered| seen.insert((offered.server(), offered.tool.name.as_str())))
                .copied()
                .collect::<Vec<_>>()
        });
        legs.iter().all(|leg| !leg.is_empty()).then_some(Self(legs))
    }

    fn report(&self, severity: Severity, message: String, server: Option<&str>, sink: &mut Sink) {
        let legs = || LEGS.iter().zip(&self.0);
        let Some((shortest, to_block)) = legs().min_by_key(|(_, tools)| tools.len()) else { return };
        let qualified = server.is_none();
        let finding = sink.add(severity, to_block[0].tool.name.place(), message);
        finding.server = server.map(str::to_owned);
        finding.label(format!("can {}", shortest.does));
        finding.help(format!(
            "Block the {} that can {}, or keep a prompt on every call: {}.",
            if to_block.len() == 1 { "one tool".to_owned() } else { count(to_block.len(), "tool") },
            shortest.does,
            spelled(to_block, qualified, 20)
        ));
        for (leg, tools) in legs().rev() {
            finding.note(format!("can {}: {}", leg.does, spelled(tools, qualified, 6)));
        }
        finding.note("`--public TOOL` marks a tool that reads only public data");
    }
}

/// Tools as a reader would look for them. Across servers, each name is `qualified` with its server's.
fn spelled(tools: &[Offered], qualified: bool, most: usize) -> String {
    let spell = |offered: &Offered| match qualified {
        true => format!("`{}` ({})", offered.tool.name.as_str(), offered.server()),
        false => format!("`{}`", offered.tool.name.as_str()),
    };
    some_of(tools.iter().map(spell), most)
}

#[cfg(test)]
mod tests {
    use crate::finding::Severity::*;
    use crate::rules::session::listing;
    use crate::testing::{findings, project, severities};

    #[test]
    fn is_found_for_the_session_and_for_each_whole_server() {
        let desk = listing("desk", &["list_tickets", "get_ticket", "reply_to_ticket"]);
        let found = findings("S01", &[("a.json", &desk), ("b.json", &listing("bank", &["get_balance"]))]);
        assert_eq!(
            found.iter().map(|f| (f.severity, f.server.as_deref())).collect::<Vec<_>>(),
            [(High, None), (High, Some("desk"))]
        );
        assert!(found[1].help.as_ref().unwrap().ends_with(": `reply_to_ticket`."));
        assert_eq!(findings("S01", &[("a.json", &desk)]).len(), 1);
    }

    #[test]
    fn needs_all_three_legs_at_once() {
        let reader = listing("desk", &["list_tickets"]);
        assert_eq!(severities("S01", &[("a.json", &reader), ("b.json", &listing("mail", &["send_mail"]))]), [High]);
        assert_eq!(severities("S01", &[("a.json", &reader), ("b.json", &listing("mail", &["draft_mail"]))]), []);
        assert_eq!(severities("S01", &[("a.json", &reader), ("b.json", &listing("desk", &["send_mail"]))]), []);
    }

    #[test]
    fn captures_met_in_a_walk_only_warn() {
        let mut project = project(&[("a.json", &listing("desk", &["list_tickets", "send_mail"]))]);
        project.sessions[0].kind = crate::model::SessionKind::Folder;
        let found = crate::rules::check(&project);
        assert_eq!(found.iter().find(|finding| finding.rule.code == "S01").unwrap().severity, Medium);
    }
}
