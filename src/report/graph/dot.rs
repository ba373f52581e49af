//! The graph in Graphviz's language.

use super::{Colours, Graph, INK, Kind};

pub fn render(graph: &Graph, notice: Option<&str>) -> String {
    let mut lines = vec![
        "graph [rankdir=LR, ranksep=0.8, fontname=Helvetica, labelloc=t]".to_owned(),
        format!("node [shape=box, fontname=Helvetica, fontsize=11, fontcolor=\"{INK}\", margin=\"0.15,0.08\"]"),
        "edge [penwidth=1.4, arrowsize=0.7, tailport=e, headport=w]".to_owned(),
    ];
    lines.extend(notice.map(|notice| format!("label=\"{}\"", escaped(notice))));
    for cluster in &graph.clusters {
        for node in &cluster.nodes {
            let label: Vec<String> = node.lines().map(|line| escaped(&line)).collect();
            let Colours { fill, line } = node.risk.colours();
            let style = match node.kind {
                Kind::Agent => "filled,bold",
                Kind::Server | Kind::Root => "filled",
                _ => "filled,rounded",
            };
            let (id, label) = (node.id, label.join("\\n"));
            lines.push(format!("{id} [label=\"{label}\", style=\"{style}\", fillcolor=\"{fill}\", color=\"{line}\"]"));
        }
        for edge in &cluster.edges {
            let (from, to) = cluster.ends(edge);
            lines.push(format!("{} -> {} [color=\"{}\"]", from.id, to.id, edge.risk.colours().line));
        }
    }
    format!("digraph mcplatch {{\n  {};\n}}\n", lines.join(";\n  "))
}

/// Graphviz reads backslash codes and HTML entities inside a quoted label.
fn escaped(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;")
}
