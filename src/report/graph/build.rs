//! From a scan's outcome to its graph. This is where scanned text is masked, once, for every format.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::reach::{self, Capability};
use super::roster::{self, Agent, Member, Offer};
use super::{Cluster, Edge, Graph, Id, Kind, Node, Risk, Tool};
use crate::check::rules::Finding;
use crate::check::scan::Outcome;
use crate::detect::clients;
use crate::detect::safe::{Masker, Safe};
use crate::model::{Bundle, Consequence, InputKind, Project};
use crate::support::order::Order;
use crate::support::phrases::{count, some_of};
use crate::support::syntax::{Place, Span};
use crate::support::words::listed;

/// The rules whose findings colour each kind of node in the last column.
const RULES: [(Kind, &str); 4] = [
    (Kind::Command, "CF04 CF05 CF06 CF08 CF09 CF12 CF14 CF15 CF17 A02 D06 D08"),
    (Kind::Folder, "CF07 CF08"),
    (Kind::Host, "CF03 CF12 CF14 CF18 A02 D06"),
    (Kind::Secret, "CF01 CF02 CF18"),
];

/// A server or a root, and what it reaches.
struct Branch {
    node: Node,
    leaves: Vec<Node>,
}

struct Builder<'a> {
    project: &'a Project,
    findings: &'a [Finding],
    masker: &'a Masker,
    /// Where the findings of each risk lie, by file and by the kind of node that they colour. Sorted and disjoint.
    marks: HashMap<(&'a str, Kind, Risk), Vec<Span>>,
}

impl Graph {
    pub fn new(outcome: &Outcome, masker: &Masker) -> Self {
        let builder =
            Builder { project: &outcome.project, findings: &outcome.findings, masker, marks: marks(&outcome.findings) };
        let mut clusters: Vec<Cluster> =
            roster::agents(outcome).iter().filter_map(|agent| builder.cluster(agent)).collect();
        clusters.extend(builder.bundles());
        clusters.order_by_key(|cluster| Reverse(cluster.nodes[0].risk));
        clusters.iter_mut().flat_map(|cluster| &mut cluster.nodes).zip(1..).for_each(|(node, id)| node.id = Id(id));
        Self { clusters }
    }
}

fn marks(findings: &[Finding]) -> HashMap<(&str, Kind, Risk), Vec<Span>> {
    let mut marks = HashMap::<_, Vec<Span>>::new();
    for finding in findings {
        for (kind, _) in RULES.iter().filter(|(_, codes)| listed(codes, finding.rule.code)) {
            marks.entry((finding.path(), *kind, risk_of(finding))).or_default().push(finding.place.span);
        }
    }
    marks.into_iter().map(|(key, spans)| (key, Span::merged(spans))).collect()
}

fn risk_of(finding: &Finding) -> Risk {
    Risk::of(finding.severity, finding.state)
}

impl Builder<'_> {
    /// `None` for settings that give the agent nothing to draw.
    fn cluster(&self, agent: &Agent) -> Option<Cluster> {
        let mut branches: Vec<Branch> = agent.members.iter().map(|member| self.server(member)).collect();
        branches.order_by_key(|branch| Reverse(branch.node.risk));
        let roots = self.roots(agent);
        let files: Vec<Safe> = agent.configs.iter().map(|file| self.masker.name(file.path())).collect();
        let (label, detail) = match agent.client {
            Some(client) => (
                client_name(client),
                match agent.configs.as_slice() {
                    [only] => only.path().to_owned(),
                    several => count(several.len(), "config file"),
                },
            ),
            None => ("No config".to_owned(), "captures alone".to_owned()),
        };
        let node = Node { files, ..self.judged(self.node(Kind::Agent, &label, &detail), &agent.findings) };
        let bare = roots.len() <= 1 && roots.iter().all(|root| root.leaves.is_empty());
        let worth_drawing = !branches.is_empty() || !bare || node.risk.is_some();
        worth_drawing.then(|| join(node, branches.into_iter().chain(roots)))
    }

    /// The skills and plugins in the repository, which any client may load. Those of plain text are only counted.
    fn bundles(&self) -> Option<Cluster> {
        let mut by_file = HashMap::<&str, Vec<usize>>::new();
        self.findings.iter().zip(0..).for_each(|(finding, at)| by_file.entry(finding.path()).or_default().push(at));
        let branch = |bundle: &Bundle| {
            let files = bundle.files.iter().chain([&bundle.path]);
            let findings: Vec<usize> = files.filter_map(|path| by_file.get(path.as_str())).flatten().copied().collect();
            let scripts = bundle
                .scripts
                .iter()
                .flat_map(|index| reach::of_script(&self.project.scripts[*index], "a script that comes with it"));
            let node = Node {
                files: vec![self.masker.name(&bundle.path)],
                ..self.node(Kind::Root, &bundle.name, bundle.kind)
            };
            Branch { node: self.judged(node, &findings), leaves: self.leaves(scripts.collect()) }
        };
        let all = &self.project.bundles;
        let mut branches: Vec<Branch> =
            all.iter().map(branch).filter(|branch| branch.node.risk.is_some() || !branch.leaves.is_empty()).collect();
        branches.order_by_key(|branch| Reverse(branch.node.risk));
        let detail = format!("{} in all, {} of plain text", all.len(), all.len() - branches.len());
        (!all.is_empty()).then(|| join(self.node(Kind::Agent, "Skills and plugins", &detail), branches.into_iter()))
    }

    fn server(&self, member: &Member) -> Branch {
        let tools = self.tools(member);
        let mut facts: Vec<String> = member.entry.iter().map(|entry| entry.transport.to_string()).collect();
        let blocked = member.tools.iter().filter(|offer| offer.blocked).count();
        facts.push(match member.entry {
            Some(entry) if entry.disabled => "disabled".to_owned(),
            _ if member.captures.is_empty() => "tools unknown".to_owned(),
            _ if blocked > 0 => format!("{}, {blocked} blocked", count(tools.len(), "tool")),
            _ => count(tools.len(), "tool"),
        });
        let files = member.entry.map(|entry| entry.path()).into_iter().chain(member.captures.iter().map(|c| c.path()));
        let mut leaves = self.leaves(
            member.entry.map(|entry| reach::of_server(entry, &member.secrets, self.project)).unwrap_or_default(),
        );
        leaves.extend(self.open_ended(&member.tools, &tools));
        let node = Node {
            files: files.map(|path| self.masker.name(path)).collect(),
            tools: (!member.captures.is_empty()).then_some(tools),
            ..self.judged(self.node(Kind::Server, member.name, &facts.join(" · ")), &member.findings)
        };
        Branch { node, leaves }
    }

    fn tools(&self, member: &Member) -> Vec<Tool> {
        let mut risks = HashMap::<&str, Risk>::new();
        for finding in member.findings.iter().map(|index| &self.findings[*index]) {
            if let Some(tool) = &finding.tool {
                let worst = risks.entry(tool).or_default();
                *worst = risk_of(finding).max(*worst);
            }
        }
        let tool = |Offer { tool, blocked }: &Offer| Tool {
            name: self.masker.name(&tool.name),
            class: tool.profile.class,
            legs: tool.profile.legs.names(),
            blocked: *blocked,
            risk: risks.get(tool.name.as_str()).copied().unwrap_or_default(),
        };
        member.tools.iter().map(tool).collect()
    }

    /// What the model chooses, through a parameter that takes any value of its kind.
    fn open_ended(&self, offers: &[Offer], tools: &[Tool]) -> Vec<Node> {
        let mut found = BTreeMap::<_, Vec<&Tool>>::new();
        for (offer, tool) in offers.iter().zip(tools).filter(|(offer, _)| !offer.blocked) {
            for input in &offer.tool.profile.inputs {
                let (kind, any, some) = match input.kind {
                    InputKind::Command | InputKind::Code => {
                        (Kind::Command, "any command or code", "some commands or code")
                    }
                    InputKind::Path => (Kind::Folder, "any path", "some paths"),
                    InputKind::Url => (Kind::Host, "any URL", "some URLs"),
                    InputKind::Query | InputKind::Formula => continue,
                };
                found.entry((kind, if input.bound.is_some() { some } else { any })).or_default().push(tool);
            }
        }
        let node = |((kind, label), mut tools): ((Kind, &str), Vec<&Tool>)| {
            tools.dedup_by_key(|tool| &tool.name);
            tools.order_by_key(|tool| Reverse(tool.risk));
            let detail = format!("through {}", some_of(tools.iter().map(|tool| tool.name.unescaped()), 1));
            Node { risk: tools[0].risk, ..self.node(kind, label, &detail) }
        };
        let mut nodes: Vec<Node> = found.into_iter().map(node).collect();
        // "any" sorts before "some", and includes it.
        nodes.dedup_by(|some, any| some.kind == any.kind && some.risk <= any.risk);
        nodes
    }

    /// The project's folder holds what the client runs, calls and keeps for itself.
    fn roots(&self, agent: &Agent) -> Vec<Branch> {
        let settings = agent.configs.iter().flat_map(|file| &file.config).flat_map(|config| &config.settings);
        let mut reaches: Vec<Capability> = settings.clone().flat_map(reach::of_setting).collect();
        for config in agent.configs.iter().flat_map(|file| &file.config) {
            reaches.extend(config.triggers.iter().flat_map(|trigger| reach::of_trigger(trigger, self.project)));
            reaches.extend(config.plugins.iter().map(reach::of_plugin));
        }
        let secrets = agent.configs.iter().flat_map(|file| &file.secrets).filter(|secret| secret.server.is_none());
        reaches.extend(secrets.map(reach::literal));
        let leaves = self.leaves(reaches);
        let own = (agent.folder.is_some() || !leaves.is_empty()).then(|| Branch {
            node: self.node(Kind::Root, &format!("{}/", agent.folder.unwrap_or(".")), "where the agent works"),
            leaves,
        });
        let added = settings.filter_map(|setting| match &setting.consequence {
            Consequence::AddsFolder(folder) => {
                Some(Branch { node: self.node(Kind::Root, folder, &setting.key), leaves: Vec::new() })
            }
            _ => None,
        });
        own.into_iter().chain(added).collect()
    }

    fn leaves(&self, reaches: Vec<Capability>) -> Vec<Node> {
        let leaf = |Capability { kind, label, detail, evidence }| Node {
            risk: evidence.iter().map(|place| self.risk_at(kind, place)).max().unwrap_or_default(),
            ..self.node(kind, &label, &detail)
        };
        reaches.into_iter().map(leaf).collect()
    }

    fn risk_at(&self, kind: Kind, place: &Place) -> Risk {
        let marked = |risk: &Risk| {
            let spans = self.marks.get(&(place.file.path.as_str(), kind, *risk)).map_or(&[][..], Vec::as_slice);
            let first = spans.partition_point(|span| span.end() <= place.span.start());
            spans.get(first).is_some_and(|span| span.overlaps(place.span))
        };
        Risk::WORST_FIRST.into_iter().find(marked).unwrap_or_default()
    }

    fn node(&self, kind: Kind, label: &str, detail: &str) -> Node {
        let (label, detail) = (self.masker.value(label), self.masker.value(detail));
        let (id, risk) = Default::default();
        Node { id, kind, label, detail, risk, files: Vec::new(), tools: None, findings: Vec::new() }
    }

    fn judged(&self, node: Node, findings: &[usize]) -> Node {
        let risk = |index: &usize| risk_of(&self.findings[*index]);
        let mut findings: Vec<usize> = findings.iter().copied().filter(|index| risk(index).is_some()).collect();
        findings.order_by_key(|index| Reverse(risk(index)));
        Node { risk: findings.first().map(risk).unwrap_or_default(), findings, ..node }
    }
}

/// A node is as risky as the worst that lies behind it. Leaves that read the same become one node.
fn join(agent: Node, branches: impl Iterator<Item = Branch>) -> Cluster {
    let (mut nodes, mut edges) = (vec![agent], Vec::new());
    let mut known = HashMap::new();
    for Branch { mut node, mut leaves } in branches {
        leaves.order_by_key(|leaf| (Reverse(leaf.risk), leaf.kind));
        node.risk = node.risk.max(leaves.first().map(|leaf| leaf.risk).unwrap_or_default());
        nodes[0].risk = nodes[0].risk.max(node.risk);
        let from = nodes.len();
        edges.push(Edge { from: 0, to: from, risk: node.risk });
        nodes.push(node);
        for leaf in leaves {
            // Two servers that both run `node` do not run the same thing.
            let owner = (leaf.kind == Kind::Command).then_some(from);
            let (key, risk) = ((leaf.kind, owner, leaf.label.clone(), leaf.detail.clone()), leaf.risk);
            let (to, reached_by) = known.entry(key).or_insert_with(|| {
                nodes.push(leaf);
                (nodes.len() - 1, 0)
            });
            if std::mem::replace(reached_by, from) != from {
                nodes[*to].risk = nodes[*to].risk.max(risk);
                edges.push(Edge { from, to: *to, risk });
            }
        }
    }
    Cluster { nodes, edges }
}

/// The table spells names for the middle of a sentence.
fn client_name(client: &clients::Client) -> String {
    if client.is(&clients::UNKNOWN) {
        return "Unknown client".to_owned();
    }
    ["a ", "the "].iter().find_map(|article| client.name.strip_prefix(article)).unwrap_or(client.name).to_owned()
}
