//! Who uses what: each agent's config entries, joined with their captures and findings. Its text is raw.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ptr;

use crate::check::rules::Check;
use crate::check::rules::Finding;
use crate::check::scan::Outcome;
use crate::detect::clients::{self, Client};
use crate::detect::secrets::Secret;
use crate::model::{Capture, CaptureOrigin, Config, File, Project, Server, Tool};

/// One client in one project folder, or the captures that no config loads.
#[derive(Default)]
pub struct Agent<'a> {
    pub client: Option<&'static Client>,
    /// Where the client runs, if the paths of its files show that.
    pub folder: Option<&'a str>,
    pub configs: Vec<&'a File>,
    pub members: Vec<Member<'a>>,
    /// Those about no single server, as indices into the outcome's findings.
    pub findings: Vec<usize>,
}

/// A server as one agent has it: an entry, captures, or both.
#[derive(Default)]
pub struct Member<'a> {
    pub name: &'a str,
    pub entry: Option<&'a Server>,
    /// The credentials that are written in the entry.
    pub secrets: Vec<&'a Secret>,
    pub captures: Vec<&'a Capture>,
    pub tools: Vec<Offer<'a>>,
    pub findings: Vec<usize>,
}

pub struct Offer<'a> {
    pub tool: &'a Tool,
    /// The client keeps it from the agent.
    pub blocked: bool,
}

/// Those with a config come first.
pub fn agents(outcome: &Outcome) -> Vec<Agent<'_>> {
    let (project, index) = (&outcome.project, Index::new(outcome));
    let mut agents = configured(project);
    for agent in &mut agents {
        let files = agent.configs.iter().map(|file| file.path());
        agent.findings = index.about(files.flat_map(|file| [Subject::File(file), Subject::Session(file)]));
    }
    let loaded = project.sessions.iter().flat_map(|session| session.entries(project));
    let loaded: HashSet<*const Capture> = loaded.map(|(_, capture)| ptr::from_ref(capture)).collect();
    for session in project.sessions.iter().filter(|session| session.config.is_none()) {
        let mut members = BTreeMap::<&str, Member>::new();
        for capture in session.captures(project).filter(|capture| !loaded.contains(&ptr::from_ref(*capture))) {
            let member = members.entry(&capture.server).or_default();
            member.name = &capture.server;
            member.captures.push(capture);
            member.tools.extend(capture.tools.iter().map(|tool| Offer { tool, blocked: false }));
        }
        let findings = index.about(session.captures(project).map(|capture| Subject::Session(capture.path())));
        agents.push(Agent { members: members.into_values().collect(), findings, ..Agent::default() });
    }
    for agent in &mut agents {
        agent.members.iter_mut().for_each(|member| member.findings = index.of_member(member, &agent.configs));
    }
    agents
}

fn configured(project: &Project) -> Vec<Agent<'_>> {
    let mut loads = HashMap::<*const Server, Member>::new();
    for session in &project.sessions {
        for (entry, capture) in session.entries(project) {
            loads.entry(entry).or_default().captures.push(capture);
        }
        for (entry, offered) in session.all_tools(project).filter_map(|offered| Some((offered.entry?, offered))) {
            loads.entry(entry).or_default().tools.push(Offer { tool: offered.tool, blocked: offered.is_blocked() });
        }
    }
    let mut agents = BTreeMap::<_, Agent>::new();
    for (file, config) in project.files.iter().filter_map(|file| Some((file, file.config.as_ref()?))) {
        let folder = project_folder(config);
        let agent = agents.entry((folder.unwrap_or(file.path()), config.client.id)).or_default();
        (agent.client, agent.folder) = (Some(config.client), folder);
        agent.configs.push(file);
        let mut secrets = HashMap::<Option<&str>, Vec<&Secret>>::new();
        file.secrets.iter().for_each(|secret| secrets.entry(secret.server.as_deref()).or_default().push(secret));
        agent.members.extend(config.servers.iter().map(|server| Member {
            name: &server.name,
            entry: Some(server),
            secrets: secrets.remove(&Some(server.name.as_str())).unwrap_or_default(),
            ..loads.remove(&ptr::from_ref(server)).unwrap_or_default()
        }));
    }
    agents.into_values().collect()
}

/// `None` for a file that is an agent by itself, and whose path does not say where it runs.
fn project_folder(config: &Config) -> Option<&str> {
    let alone = [&clients::UNKNOWN, &clients::WORKFLOW, &clients::CLAUDE_DESKTOP];
    let folder = config.project.as_deref().filter(|_| !alone.iter().any(|client| config.client.is(client)))?;
    Some(if folder.is_empty() { "." } else { folder })
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject<'a> {
    Server {
        file: &'a str,
        name: &'a str,
    },
    /// From the lock, a trace or source code, where only the name says which server is meant.
    Name(&'a str),
    File(&'a str),
    /// The session of the config or capture in this file.
    Session(&'a str),
}

struct Index<'a>(HashMap<Subject<'a>, Vec<usize>>);

impl<'a> Index<'a> {
    fn new(outcome: &'a Outcome) -> Self {
        let mut index = HashMap::<_, Vec<_>>::new();
        for (at, finding) in outcome.findings.iter().enumerate() {
            index.entry(subject(finding, &outcome.project)).or_default().push(at);
        }
        Self(index)
    }

    fn about(&self, subjects: impl Iterator<Item = Subject<'a>>) -> Vec<usize> {
        let found: BTreeSet<usize> = subjects.filter_map(|subject| self.0.get(&subject)).flatten().copied().collect();
        found.into_iter().collect()
    }

    /// A capture may know its server by another name than the entry does.
    fn of_member(&self, member: &Member<'a>, configs: &[&'a File]) -> Vec<usize> {
        let name = member.name;
        let in_configs = configs.iter().map(|file| Subject::Server { file: file.path(), name });
        let in_captures = member.captures.iter().flat_map(|capture| {
            let (file, name) = (capture.path(), capture.server.as_str());
            [Subject::Server { file, name }, Subject::Name(name), Subject::File(file)]
        });
        self.about(in_configs.chain(in_captures).chain([Subject::Name(name)]))
    }
}

fn subject<'a>(finding: &'a Finding, project: &Project) -> Subject<'a> {
    let file = finding.path();
    let declares = |file: &File| {
        file.config.is_some() || file.captures.first().is_some_and(|capture| capture.origin != CaptureOrigin::Source)
    };
    match finding.server.as_deref() {
        Some(name) if project.file(file).is_some_and(declares) => Subject::Server { file, name },
        Some(name) => Subject::Name(name),
        None if finding.rule.checks.iter().any(|check| matches!(check, Check::Session(_))) => Subject::Session(file),
        None => Subject::File(file),
    }
}
