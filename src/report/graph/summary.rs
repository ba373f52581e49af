//! The worst part of the graph, small enough for a job summary.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::{Cluster, Edge, Graph, Kind, mermaid};
use crate::check::scan::Outcome;
use crate::detect::safe::Masker;
use crate::support::order::Order;
use crate::support::phrases::count;

/// More is unreadable at the width of a summary. Even in entity codes, this many stay within Mermaid's limits.
const MOST_NODES: usize = 30;

/// A folded block of Markdown. `None` where there is no server to draw.
pub fn summary_section(outcome: &Outcome, masker: &Masker) -> Option<String> {
    let graph = Graph::new(outcome, masker);
    let servers = |clusters: &[Cluster]| {
        clusters.iter().flat_map(|cluster| &cluster.nodes).filter(|node| node.kind == Kind::Server).count()
    };
    let size = |clusters: &[Cluster]| clusters.iter().map(|cluster| cluster.nodes.len()).sum::<usize>();
    if servers(&graph.clusters) == 0 {
        return None;
    }
    let (shown, worst_left_out) = worst_part(&graph);
    let left_out = worst_left_out.map(|worst| {
        let nodes = count(size(&graph.clusters) - size(&shown), "node");
        let servers = count(servers(&graph.clusters) - servers(&shown), "server");
        format!("Left out: {nodes}, {servers} among them (worst risk: {worst}). `mcplatch graph` draws them all.\n\n")
    });
    let chart = mermaid::render(&shown, None);
    Some(format!(
        "<details><summary>What the agents can reach</summary>\n\n```mermaid\n{chart}```\n\n{}</details>\n",
        left_out.unwrap_or_default()
    ))
}

/// Also the risk of the worst node that did not fit.
fn worst_part(graph: &Graph) -> (Vec<Cluster>, Option<super::Risk>) {
    let mut edges: Vec<(usize, &Edge)> =
        (0..).zip(&graph.clusters).flat_map(|(at, cluster)| cluster.edges.iter().map(move |edge| (at, edge))).collect();
    // A server is at least as risky as its edges, so it comes before them.
    edges.order_by_key(|(_, edge)| (Reverse(edge.risk), edge.from != 0));
    let mut kept = BTreeSet::new();
    for (at, edge) in edges {
        let missing: BTreeSet<_> = [(at, 0), (at, edge.from), (at, edge.to)].into();
        if kept.len() + missing.difference(&kept).count() <= MOST_NODES {
            kept.extend(missing);
        }
    }
    let (mut clusters, mut worst) = (Vec::new(), None);
    for (at, cluster) in graph.clusters.iter().enumerate() {
        let (inside, outside): (Vec<_>, Vec<_>) =
            (0..cluster.nodes.len()).partition(|node| kept.contains(&(at, *node)));
        // A session that reaches nothing is not missed.
        let missed = outside.iter().filter(|_| !cluster.edges.is_empty());
        worst = worst.max(missed.map(|node| cluster.nodes[*node].risk).max());
        let moved: HashMap<usize, usize> = inside.iter().copied().zip(0..).collect();
        let moved_edge = |edge: &Edge| Some(Edge { from: *moved.get(&edge.from)?, to: *moved.get(&edge.to)?, ..*edge });
        let nodes = inside.iter().map(|node| cluster.nodes[*node].clone()).collect();
        clusters.push(Cluster { nodes, edges: cluster.edges.iter().filter_map(moved_edge).collect() });
    }
    (clusters, worst)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::check::scan::{self, Options};
    use crate::repo::discover::Scope;

    fn section(config: &serde_json::Value) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(".mcp.json"), config.to_string()).unwrap();
        let outcome = scan::run(Scope::new(folder.path(), &[]).unwrap(), &Options::default()).unwrap();
        summary_section(&outcome, &outcome.masker)
    }

    #[test]
    fn a_large_graph_keeps_its_worst_part_and_says_what_is_missing() {
        let long = "\u{1F600}".repeat(250);
        let entry = |at| (format!("{at}{long}"), json!({"command": format!("{long}{at}")}));
        let mut servers: serde_json::Map<_, _> = (0..100).map(entry).collect();
        servers.insert("wiki".into(), json!({"url": "http://wiki.example.com/mcp"}));
        let section = section(&json!({"mcpServers": servers})).unwrap();
        assert_eq!(section.matches(":::").count(), MOST_NODES);
        assert!(section.contains("host · high<br>http#58;//wiki#46;example#46;com") && mermaid::fits(&section));
        assert!(section.contains("Left out: 174 nodes, 73 servers among them (worst risk: none)"), "{section}");
    }

    #[test]
    fn a_small_graph_is_whole_and_an_empty_one_is_absent() {
        assert!(!section(&json!({"mcpServers": {"a": {"command": "a"}}})).unwrap().contains("Left out"));
        assert_eq!(section(&json!({"mcpServers": {}})), None);
    }
}
