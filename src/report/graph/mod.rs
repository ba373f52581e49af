//! The permission graph: each agent, its servers and roots, and what each of those can reach.
//!
//! A format sees only [`Graph`] and the [`Report`], whose text is [`Safe`], so that adding one cannot leak.

mod build;
mod dot;
mod html;
mod json;
mod mermaid;
pub mod reach;
pub mod roster;
mod summary;

use std::fmt;

pub use mermaid::fits as fits_mermaid;
use serde::Serialize;
pub use summary::summary_section;

use crate::check::rules::State;
use crate::detect::safe::Safe;
use crate::model::Class;
use crate::report::Report;
use crate::support::severity::Severity;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Mermaid,
    Dot,
    Json,
    Html,
}

pub struct Graph {
    /// Worst first.
    pub clusters: Vec<Cluster>,
}

/// One agent and all that hangs from it. Two agents share no node.
pub struct Cluster {
    /// The agent first. Each server or root is followed by what no earlier one reaches, worst first.
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Agent,
    Server,
    Root,
    Command,
    Folder,
    Host,
    Secret,
}

#[derive(Clone, Serialize)]
pub struct Node {
    pub id: Id,
    pub kind: Kind,
    pub label: Safe,
    pub detail: Safe,
    pub risk: Risk,
    /// The configs of an agent; the config and captures of a server.
    pub files: Vec<Safe>,
    /// `None` unless this is a server with a capture.
    pub tools: Option<Vec<Tool>>,
    /// Indices into the outcome's findings, worst first.
    #[serde(skip)]
    pub findings: Vec<usize>,
}

#[derive(Clone, Serialize)]
pub struct Tool {
    pub name: Safe,
    pub class: Class,
    pub legs: Vec<&'static str>,
    pub blocked: bool,
    pub risk: Risk,
}

/// Its ends are indices into the cluster's nodes.
#[derive(Clone, Copy)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub risk: Risk,
}

/// Generated, so that no scanned text is ever an identifier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Id(usize);

/// The severity of the worst finding above info. To have none does not mean safe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Risk(Option<Severity>);

/// Dark text is readable on each fill, whatever the page around the graph looks like.
struct Colours {
    fill: &'static str,
    line: &'static str,
}

const INK: &str = "#1c2330";

impl Graph {
    /// `report` must hold every finding of the outcome that the graph was made from.
    pub fn render(&self, format: Format, report: &Report) -> String {
        match format {
            Format::Mermaid => mermaid::render(&self.clusters, notice(report).as_deref()),
            Format::Dot => dot::render(self, notice(report).as_deref()),
            Format::Json => json::render(self, report),
            Format::Html => html::render(self, report),
        }
    }

    fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.clusters.iter().flat_map(|cluster| &cluster.nodes)
    }
}

/// What a drawing has to say of itself, since it may be seen without the log.
fn notice(report: &Report) -> Option<String> {
    match (report.errors.len(), report.servers.len() + report.captures.len()) {
        (0, 0) => Some("No MCP server found".to_owned()),
        (0, _) => None,
        (errors, _) => {
            Some(format!("Incomplete: {} in reading the input", crate::support::phrases::count(errors, "error")))
        }
    }
}

impl Cluster {
    fn ends(&self, edge: &Edge) -> (&Node, &Node) {
        (&self.nodes[edge.from], &self.nodes[edge.to])
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Agent => "agent",
            Self::Server => "server",
            Self::Root => "root",
            Self::Command => "command",
            Self::Folder => "folder",
            Self::Host => "host",
            Self::Secret => "secret",
        }
    }

    /// Counted from the left.
    fn column(self) -> usize {
        match self {
            Self::Agent => 0,
            Self::Server | Self::Root => 1,
            _ => 2,
        }
    }
}

impl Node {
    /// The kind and the risk in words, for those who cannot tell the colours apart.
    fn caption(&self) -> String {
        self.risk.0.map_or_else(|| self.kind.name().to_owned(), |worst| format!("{} · {worst}", self.kind.name()))
    }

    /// The text of its box in a drawing that sizes boxes to fit.
    fn lines(&self) -> impl Iterator<Item = String> {
        const WIDTH: usize = 56;
        let lines = [self.caption(), clipped(&self.label, WIDTH), clipped(&self.detail, WIDTH)];
        lines.into_iter().filter(|line| !line.trim().is_empty())
    }
}

/// At most `most` characters. The middle goes, since a version or a file name is at the end.
fn clipped(text: &Safe, most: usize) -> String {
    let characters: Vec<char> = text.to_string().chars().collect();
    if characters.len() <= most {
        return characters.into_iter().collect();
    }
    let (head, tail) = (most.saturating_sub(1) / 2, most / 2);
    characters[..head].iter().chain(&['…']).chain(&characters[characters.len() - tail..]).collect()
}

impl Risk {
    const WORST_FIRST: [Self; 5] = [
        Self(Some(Severity::Critical)),
        Self(Some(Severity::High)),
        Self(Some(Severity::Medium)),
        Self(Some(Severity::Low)),
        Self(None),
    ];

    pub fn of(severity: Severity, state: State) -> Self {
        Self(Some(severity).filter(|_| severity > Severity::Info && state != State::Ignored))
    }

    pub fn is_some(self) -> bool {
        self.0.is_some()
    }

    fn name(self) -> &'static str {
        self.0.map_or("none", Severity::name)
    }

    fn colours(self) -> Colours {
        let (fill, line) = match self.0 {
            Some(Severity::Critical) => ("#f9c4cd", "#b3123a"),
            Some(Severity::High) => ("#ffdcc7", "#d9480f"),
            Some(Severity::Medium) => ("#fff1bf", "#b78103"),
            Some(Severity::Low) => ("#dcebff", "#3b76c4"),
            _ => ("#f2f4f7", "#8691a1"),
        };
        Colours { fill, line }
    }
}

impl fmt::Display for Risk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for Risk {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "n{}", self.0)
    }
}

impl Serialize for Id {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
