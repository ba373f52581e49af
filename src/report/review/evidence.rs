//! All that a scan knows about one server name, across the agents that use it. Its text is raw.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::check::rules::Finding;
use crate::check::scan::Outcome;
use crate::model::{Basis, Capture, CaptureOrigin, Class, Legs, Project, Server};
use crate::report::graph::reach::{self, Capability};
use crate::report::graph::roster::{self, Member, Offer};

#[derive(Default)]
pub struct Evidence<'a> {
    pub entries: Vec<&'a Server>,
    pub captures: Vec<&'a Capture>,
    pub reaches: Vec<Capability>,
    pub tools: BTreeMap<&'a str, Facts>,
    pub findings: Vec<&'a Finding>,
    /// Some config's session has its captures, which settles what is blocked.
    loaded: bool,
}

/// The worst that any capture says of a tool.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub class: Class,
    /// Some agent can call it.
    pub reachable: bool,
    pub personal: bool,
    pub untrusted: bool,
    pub outward: bool,
    /// It counts as a read only because nothing says otherwise.
    pub unclear: bool,
}

pub fn by_server(outcome: &Outcome) -> BTreeMap<&str, Evidence<'_>> {
    let agents = roster::agents(outcome);
    let is_sample = |member: &Member| {
        let path = member.entry.map(Server::path).or(member.captures.first().map(|capture| capture.path()));
        path.and_then(|path| outcome.project.file(path)).is_some_and(|file| file.sample)
    };
    let members = agents.iter().flat_map(|agent| &agent.members);
    let live: HashSet<&str> = members.filter(|member| !is_sample(member)).map(|member| member.name).collect();
    let mut servers = BTreeMap::<&str, (Evidence, BTreeSet<usize>)>::new();
    for agent in &agents {
        let is_trifecta = |index: &&usize| outcome.findings[**index].rule.code == "S01";
        let trifectas: Vec<&usize> = agent.findings.iter().filter(is_trifecta).collect();
        // A fixture says nothing about the real server of its name.
        for member in agent.members.iter().filter(|member| !is_sample(member) || !live.contains(member.name)) {
            let (evidence, findings) = servers.entry(member.name).or_default();
            // A capture that no config loads, beside one that is loaded, is a copy or a recording.
            let is_copy = member.entry.is_none() && evidence.loaded;
            evidence.add(member, is_copy, &outcome.project);
            findings.extend(member.findings.iter().filter(|index| !is_copy || !is_trifecta(index)));
            if !is_copy && member.tools.iter().any(|offer| !offer.blocked && offer.tool.profile.legs != Legs::default())
            {
                findings.extend(trifectas.iter().copied());
            }
        }
    }
    let finished = servers.into_iter().map(|(name, (mut evidence, findings))| {
        let mut seen = HashSet::new();
        evidence.captures.retain(|capture| seen.insert(std::ptr::from_ref(*capture)));
        evidence.findings = findings.into_iter().map(|index| &outcome.findings[index]).collect();
        (name, evidence)
    });
    finished.collect()
}

impl<'a> Evidence<'a> {
    fn add(&mut self, member: &Member<'a>, is_copy: bool, project: &Project) {
        self.entries.extend(member.entry);
        self.captures.extend(&member.captures);
        self.reaches.extend(member.entry.iter().flat_map(|entry| reach::of_server(entry, &member.secrets, project)));
        self.loaded |= member.entry.is_some() && !member.captures.is_empty();
        for Offer { tool, blocked } in &member.tools {
            let settled = is_copy && self.tools.contains_key(tool.name.as_str());
            let (facts, profile) = (self.tools.entry(tool.name.as_str()).or_default(), &tool.profile);
            facts.class = facts.class.max(profile.class);
            facts.reachable |= !blocked && !settled;
            facts.personal |= profile.personal_data.is_some();
            facts.untrusted |= profile.legs.untrusted;
            facts.outward |= profile.legs.outward;
            facts.unclear |= profile.acts.iter().all(|act| act.basis == Basis::Nothing);
        }
    }

    /// The names of the tools that an agent can call and that pass the test.
    pub fn reachable(&self, test: impl Fn(&Facts) -> bool) -> Vec<&'a str> {
        self.tools.iter().filter(|(_, facts)| facts.reachable && test(facts)).map(|(name, _)| *name).collect()
    }

    pub fn is_blocked(&self, tool: &str) -> bool {
        self.tools.get(tool).is_some_and(|facts| !facts.reachable)
    }

    /// Why the list of tools may not be whole, with what to do about it.
    pub fn gaps(&self) -> Vec<String> {
        let capture_it = "Save its tools with `mcplatch capture`, and draft this record again.";
        if self.captures.is_empty() {
            return vec![format!("There is no capture, so its tools are unknown. {capture_it}")];
        }
        let partial = self.captures.iter().filter_map(|capture| {
            let why = match () {
                () if capture.open_cursor.is_some() => "stops before the last page of the tool list",
                () if !capture.malformed.is_empty() => "holds entries that could not be read as tools",
                () => return None,
            };
            Some(format!("`{}` {why}. {capture_it}", capture.path()))
        });
        let inferred =
            self.captures.iter().all(|capture| capture.origin == CaptureOrigin::Source && capture.package.is_none());
        let inferred =
            inferred.then(|| format!("Its tools were read from source code, which can hide some. {capture_it}"));
        partial.chain(inferred).collect()
    }
}
