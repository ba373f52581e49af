//! From the evidence about a server to its tier, blockers and conditions. Its text is raw.

use super::Tier;
use super::evidence::{Evidence, Facts};
use crate::check::rules::{Finding, State};
use crate::model::{Class, Offered, Project, Session};
use crate::support::phrases::{count, some_of};
use crate::support::severity::Severity;
use crate::support::words::listed;

pub const MISSING_EVIDENCE: &str = "Missing evidence";
const MOST_NAMES: usize = 30;

/// Titles, each with its lines, in the order in which they were first used.
#[derive(Default)]
pub struct Points(pub Vec<(&'static str, Vec<String>)>);

#[derive(Default)]
pub struct Assessment {
    pub drift: Points,
    pub blockers: Points,
    pub conditions: Points,
    pub ignored: Vec<String>,
}

struct Topic {
    codes: &'static str,
    /// From which severity a finding blocks, and under what title.
    blocker: Option<(Severity, &'static str)>,
    condition: &'static str,
}

const TOPICS: &[Topic] = &[
    Topic { codes: POISON, blocker: Some((Severity::High, "Poisoned definition")), condition: "Definition text" },
    Topic { codes: "S01", blocker: None, condition: "Trifecta" },
    Topic {
        codes: "X01",
        blocker: Some((Severity::High, "Destructive tool without a prompt")),
        condition: "Auto-approval",
    },
    Topic { codes: "CF07", blocker: None, condition: "Folders" },
    Topic {
        codes: "CF01 CF02",
        blocker: Some((Severity::High, "Literal credential")),
        condition: "Possible credential",
    },
    Topic { codes: "CF03", blocker: Some((Severity::Medium, "Plain HTTP or unverified TLS")), condition: "Transport" },
    Topic { codes: "CF05 I01 I02 I03", blocker: Some((Severity::Medium, "Known flaw")), condition: "Upkeep" },
    Topic { codes: "CF04", blocker: None, condition: "Pinning" },
    Topic { codes: "T02", blocker: None, condition: "Missing or untrustworthy hints" },
    Topic { codes: "T03", blocker: None, condition: "Multiplexed tools" },
];
const OTHER: Topic =
    Topic { codes: "", blocker: Some((Severity::High, "Other serious findings")), condition: "Other findings" };
/// These show what the publisher intends, so that blocking the tool does not settle them.
const POISON: &str = "T06 T07";
/// The record says these in its own words: destructive tools, and a capture that is not whole.
const SAID_ELSEWHERE: &str = "T10 T12";

impl Points {
    fn add(&mut self, title: &'static str, line: String) {
        match self.0.iter_mut().find(|(known, _)| *known == title) {
            Some((_, lines)) => lines.push(line),
            None => self.0.push((title, vec![line])),
        }
    }
}

pub fn tier(evidence: &Evidence) -> Tier {
    let any = |test: fn(&Facts) -> bool| !evidence.reachable(test).is_empty();
    let reading = if any(|tool| tool.personal || tool.untrusted) { 2 } else { 1 };
    match () {
        () if evidence.captures.is_empty() => Tier::Unknown,
        () if any(|tool| tool.class != Class::Read) => Tier::Is(3),
        () if any(|tool| tool.unclear) || !evidence.gaps().is_empty() => Tier::AtLeast(reading),
        () => Tier::Is(reading),
    }
}

pub fn assess(evidence: &Evidence, project: &Project) -> Assessment {
    let mut assessment = Assessment::default();
    evidence.findings.iter().for_each(|finding| assessment.weigh(finding, evidence));
    assessment.weigh_tools(evidence, project);
    evidence.gaps().into_iter().for_each(|gap| assessment.blockers.add(MISSING_EVIDENCE, gap));
    doubts(evidence, project).into_iter().for_each(|doubt| assessment.conditions.add(MISSING_EVIDENCE, doubt));
    assessment
}

impl Assessment {
    fn weigh(&mut self, finding: &Finding, evidence: &Evidence) {
        let (code, severity) = (finding.rule.code, finding.severity);
        let out_of_reach =
            finding.tool.as_deref().is_some_and(|tool| evidence.is_blocked(tool)) && !listed(POISON, code);
        let says = format!("{severity} {code} in `{}`: {}.", finding.path(), finding.message);
        let line = format!("{says} {}", sentence(finding.help.as_deref().unwrap_or(finding.rule.fix)));
        let topic = TOPICS.iter().find(|topic| listed(topic.codes, code)).unwrap_or(&OTHER);
        // Keeping a tool from the agent mends what it can do, but not a flaw in its server.
        let can_be_blocked = finding.tool.as_deref().is_some_and(|tool| match code {
            "X01" => evidence.tools.get(tool).is_some_and(|facts| facts.class != Class::Destructive),
            _ => topic.codes.is_empty(),
        });
        match topic.blocker {
            _ if severity == Severity::Info && code != "S01" => {}
            _ if finding.state == State::Ignored => self.ignored.push(says),
            _ if code == "D10" => self.blockers.add(MISSING_EVIDENCE, line),
            _ if code.starts_with('D') => self.drift.add("Since the approval", line),
            _ if out_of_reach || listed(SAID_ELSEWHERE, code) => {}
            Some((least, title)) if severity >= least && !can_be_blocked => self.blockers.add(title, line),
            _ => self.conditions.add(topic.condition, line),
        }
    }

    fn weigh_tools(&mut self, evidence: &Evidence, project: &Project) {
        let names = |test: fn(&Facts) -> bool| {
            let tools = evidence.reachable(test);
            (!tools.is_empty()).then(|| some_of(tools.iter().map(|name| format!("`{name}`")), MOST_NAMES))
        };
        if let Some(tools) = names(|tool| tool.class == Class::Destructive) {
            let line = format!("Block these in the client, or use a role that cannot run them: {tools}.");
            for line in [line].into_iter().chain(how_to_block(evidence, project)) {
                self.conditions.add("Destructive tools within reach", line);
            }
        }
        if let Some(tools) = names(|tool| tool.class == Class::Write) {
            self.conditions
                .add("Writes to block", format!("Block each of these that the work does not need: {tools}."));
        }
        if let Some(tools) = names(|tool| tool.class == Class::Read && tool.unclear) {
            let line = format!("Nothing shows whether these read or write; find out, or block them: {tools}.");
            self.conditions.add("Tools of unknown effect", line);
        }
        if let Some(tools) = names(|tool| tool.personal) {
            let line = format!("Make sure that the model's provider may receive what these return: {tools}.");
            self.conditions.add("Personal data", line);
        }
        let why = match (names(|tool| tool.untrusted), names(|tool| tool.class != Class::Read)) {
            (Some(tools), _) => format!("these return text that outsiders write: {tools}"),
            (None, Some(_)) => "it can write".to_owned(),
            (None, None) => return,
        };
        self.conditions.add("Attended use", format!("Keep a person at the prompt, since {why}."));
    }
}

/// For each config that loads the server, the lines that keep its destructive tools from the agent.
fn how_to_block(evidence: &Evidence, project: &Project) -> Vec<String> {
    let is_its = |offered: &Offered| {
        offered.entry.is_some_and(|entry| evidence.entries.iter().any(|own| std::ptr::eq(*own, entry)))
    };
    let of_session = |session: &Session| {
        let (config, offered) = (session.config_file(project)?, Vec::from_iter(session.tools(project).filter(is_its)));
        let unwanted =
            Vec::from_iter(offered.iter().copied().filter(|offered| offered.tool.profile.class == Class::Destructive));
        let how = (!unwanted.is_empty()).then(|| crate::check::rules::blocking(config, &unwanted, &offered))??;
        Some(format!("For `{}`, {how}.", config.path()))
    };
    project.sessions.iter().filter_map(of_session).collect()
}

fn sentence(help: &str) -> String {
    let (first, rest) = help.split_at(help.ceil_char_boundary(1));
    format!("{}{}.", first.to_uppercase(), rest.trim_end_matches('.'))
}

/// What the scan could not judge, besides the list of tools.
fn doubts(evidence: &Evidence, project: &Project) -> Vec<String> {
    let mut doubts = Vec::new();
    if evidence.entries.is_empty() {
        let unchecked = "how it starts, its transport, its credentials and its known flaws were not checked";
        doubts.push(format!("No config has an entry for it, so {unchecked}. Draft this record again with the entry."));
    } else if evidence.entries.iter().all(|entry| entry.disabled) {
        doubts.push(
            "Its entry is disabled, which lowers its findings. Draft this record again once it is on.".to_owned(),
        );
    }
    if evidence.captures.iter().any(|capture| capture.package.is_some()) {
        doubts.push(
            "Its tools were read from its package's code, which can hide some. `mcplatch capture` shows them all."
                .to_owned(),
        );
    }
    let paths = evidence.entries.iter().map(|entry| entry.path()).chain(evidence.captures.iter().map(|c| c.path()));
    for path in paths.filter(|path| project.file(path).is_some_and(|file| file.sample)) {
        doubts
            .push(format!("`{path}` is below a test or example folder, which lowers its findings. Name it as a PATH."));
    }
    let unread: Vec<_> = project.problems.iter().filter(|problem| problem.fatal).collect();
    if !unread.is_empty() {
        let files = some_of(unread.iter().map(|problem| format!("`{}`", problem.path)), 3);
        let errors = count(unread.len(), "error");
        doubts.push(format!(
            "The scan met {errors} in reading {files}, which may bear on it. Repair the input, and draft again."
        ));
    }
    doubts
}
