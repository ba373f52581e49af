use std::collections::{BTreeMap, HashSet};

use super::remedy;
use crate::check::rules::Finding;
use crate::check::rules::{Check, Rule, Sink};
use crate::model::{Legs, Offered, Project, Session, SessionKind};
use crate::support::phrases::{count, some_of};
use crate::support::severity::Severity;

pub static RULE: Rule = Rule {
    code: "S01",
    name: "trifecta",
    summary: "One agent can read private data, read text from outsiders, and send data out.",
    why: "With all three, a planted ticket, mail or page can order the agent to collect private data and send \
        it away. No tool has to be malicious, and no filter on the text stops it reliably. Taking away one \
        of the three does. A tool that runs any command has all three.",
    levels: &[
        (
            Severity::High,
            "the servers of a config, or the captures named together, have all three, or one of them has them alone",
        ),
        (Severity::Medium, "the same, for captures that a walk found and no config loads"),
        (Severity::Info, "`mcplatch pin` accepted the session, and it has gained nothing since"),
    ],
    fix: "Block every tool of one leg, or split the servers between agents. Mark tools that read only public \
        data with `--public`.",
    silent: "Sessions that lack a leg, once the tools that the config blocks are left out. The open web, published \
        documentation and computation are not private data, and a draft is not sent.",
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
    if !session.has_trifecta(project) {
        return;
    }
    let severity = match session.kind {
        _ if sink.context().approvals.accepts(session, project) => Severity::Info,
        SessionKind::Config | SessionKind::Named => Severity::High,
        SessionKind::Folder => Severity::Medium,
    };
    let (blocked, tools): (Vec<_>, Vec<_>) = session.all_tools(project).partition(Offered::is_blocked);
    let config = session.config_file(project);
    let in_config = config.map(|config| format!(" in {}", config.path())).unwrap_or_default();
    let has_leg = |offered: &Offered| offered.tool.profile.legs != Legs::default();
    let mut blocked_of = BTreeMap::<_, Vec<_>>::new();
    for offered in blocked.into_iter().filter(has_leg) {
        [None, Some(offered.server())]
            .into_iter()
            .for_each(|server| blocked_of.entry(server).or_default().push(offered));
    }
    let mut report = |trifecta: &Trifecta, among: &[Offered], server: Option<&str>, message: String| {
        let finding = trifecta.report(severity, message, server, sink);
        let how = config.and_then(|config| remedy::blocking(config, trifecta.shortest().1, among));
        finding.help(trifecta.help(how, server.is_none()));
        if let Some(blocked) = blocked_of.get(&server) {
            finding.note(format!("left out, since the config blocks them: {}", spelled(blocked, server.is_none(), 6)));
        }
        finding.note(match severity {
            Severity::Info => "accepted in mcplatch.lock",
            _ => "`--public TOOL` marks a tool that reads only public data, and `mcplatch pin` accepts the risk",
        });
    };
    // Each capture is judged by itself, since two versions of a server never run together.
    let mut servers = BTreeMap::new();
    for own in tools.chunk_by(|a, b| std::ptr::eq(a.capture, b.capture)).filter(|own| own.iter().any(has_leg)) {
        let found = servers.entry(own[0].server()).or_insert(None);
        *found = found.take().or_else(|| Some((Trifecta::among(own)?, own)));
    }
    if let Some(trifecta) = Trifecta::among(&tools).filter(|_| servers.len() > 1) {
        let names = some_of(servers.keys().map(|server| format!("`{server}`")), 4);
        report(&trifecta, &tools, None, format!("together, {names}{in_config} let one agent {ALL_THREE}"));
    }
    // A named capture that a config loads is judged there, with what the config blocks.
    let others = project.sessions.iter().take_while(|_| session.kind == SessionKind::Named);
    let loaded: HashSet<&str> =
        others.flat_map(|other| other.entries(project)).map(|(_, capture)| capture.path()).collect();
    for (server, (trifecta, own)) in servers.iter().filter_map(|(server, found)| Some((server, found.as_ref()?))) {
        if !loaded.contains(own[0].capture.path()) {
            report(trifecta, own, Some(server), format!("`{server}`{in_config} alone lets an agent {ALL_THREE}"));
        }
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

    /// The leg with the fewest tools.
    fn shortest(&self) -> (&'static str, &[Offered<'a>]) {
        let legs = LEGS.iter().zip(&self.0).map(|(leg, tools)| (leg.does, tools.as_slice()));
        legs.min_by_key(|(_, tools)| tools.len()).unwrap_or_default()
    }

    /// It points at the config's entry where there is one, since that is where the fix goes.
    fn report<'s>(
        &self,
        severity: Severity,
        message: String,
        server: Option<&str>,
        sink: &'s mut Sink,
    ) -> &'s mut Finding {
        let (does, to_block) = self.shortest();
        let (tool, entry) = (&to_block[0].tool.name, to_block[0].entry);
        let finding = sink.add(severity, entry.map_or(tool, |entry| &entry.name), message);
        finding.server = server.map(str::to_owned);
        finding.label(format!("can {does}"));
        if entry.is_some() {
            finding.note(format!("the tools are listed in {}", tool.file().path));
        }
        for (leg, tools) in LEGS.iter().zip(&self.0).rev() {
            finding.note(format!("can {}: {}", leg.does, spelled(tools, server.is_none(), 6)));
        }
        finding
    }

    /// `how` is the step in the client's own syntax.
    fn help(&self, how: Option<String>, qualified: bool) -> String {
        let (does, to_block) = self.shortest();
        let tools = if to_block.len() == 1 { "one tool".to_owned() } else { count(to_block.len(), "tool") };
        match how {
            Some(how) => format!("Block the {tools} that can {does}: {how}."),
            None => format!(
                "Block the {tools} that can {does}, or keep a prompt on every call: {}.",
                spelled(to_block, qualified, 20)
            ),
        }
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
    use crate::check::rules::session::listing;
    use crate::support::severity::Severity::*;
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
    fn a_shell_is_all_three_legs() {
        let shell = r#"{"tools": [{"name": "run_shell", "inputSchema": {"properties": {"command": {}}}}]}"#;
        assert_eq!(severities("S01", &[("a.json", shell)]), [High]);
    }

    #[test]
    fn captures_met_in_a_walk_only_warn() {
        let mut project = project(&[("a.json", &listing("desk", &["list_tickets", "send_mail"]))]);
        project.sessions[0].kind = crate::model::SessionKind::Folder;
        let found = crate::check::rules::check(&project, &Default::default());
        assert_eq!(found.iter().find(|finding| finding.rule.code == "S01").unwrap().severity, Medium);
    }
}
