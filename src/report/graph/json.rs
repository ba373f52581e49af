//! The graph as JSON.

use serde::Serialize;

use super::{Graph, Id, Node, Risk};
use crate::report::{Item, Message, Report};

#[derive(Serialize)]
struct Document<'a> {
    schema: u32,
    version: &'static str,
    nodes: Vec<NodeItem<'a>>,
    edges: Vec<EdgeItem>,
    findings: Vec<&'a Item>,
    errors: &'a [Message],
    warnings: &'a [Message],
}

#[derive(Serialize)]
struct NodeItem<'a> {
    #[serde(flatten)]
    node: &'a Node,
    /// Fingerprints.
    findings: Vec<&'a str>,
}

#[derive(Serialize)]
struct EdgeItem {
    from: Id,
    to: Id,
    risk: Risk,
}

pub fn render(graph: &Graph, report: &Report) -> String {
    let nodes = graph.nodes().map(|node| {
        let findings = node.findings.iter().filter_map(|index| report.findings.get(*index));
        NodeItem { node, findings: findings.map(|item| item.fingerprint.as_str()).collect() }
    });
    let edges = graph.clusters.iter().flat_map(|cluster| {
        cluster.edges.iter().map(|edge| {
            let (from, to) = cluster.ends(edge);
            EdgeItem { from: from.id, to: to.id, risk: edge.risk }
        })
    });
    crate::detect::safe::json_pretty(&Document {
        schema: 1,
        version: report.version,
        nodes: nodes.collect(),
        edges: edges.collect(),
        findings: report.findings.iter().filter(|item| Risk::of(item.severity, item.state).is_some()).collect(),
        errors: &report.errors,
        warnings: &report.warnings,
    })
}
