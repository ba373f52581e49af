//! One agent's graph as inline SVG. It is nearly a tree, so that rows in node order leave few edges crossing.

use crate::detect::safe::{self, Safe};
use crate::report::graph::{Cluster, Kind, Node, clipped};
use crate::support::order::Order;

/// The left edge and the width of each column.
const COLUMNS: [(usize, usize); 3] = [(2, 160), (212, 226), (498, 300)];
const WIDTH: usize = 800;
const BOX: usize = 58;
const ROW: usize = 66;
/// Between the rows of one server and those of the next.
const GAP: usize = 14;
const PADDING: usize = 13;
/// The agent stays in the first screen of a tall drawing.
const LOWEST_AGENT: usize = 4 * ROW;

pub fn render(cluster: &Cluster) -> String {
    let tops = tops(&cluster.nodes);
    let height = tops.iter().max().unwrap_or(&0) + BOX + 4;
    let mut svg = format!("<svg viewBox=\"0 -2 {WIDTH} {height}\" role=\"group\" aria-label=\"Permission graph\">\n");
    let mut edges: Vec<_> = cluster.edges.iter().collect();
    edges.order_by_key(|edge| edge.risk);
    for edge in edges {
        let (from, to) = cluster.ends(edge);
        let shared = if edge.to < edge.from { " shared" } else { "" };
        let (left, width) = COLUMNS[from.kind.column()];
        let (x1, x2) = (left + width, COLUMNS[to.kind.column()].0 - 7);
        let (y1, y2, bend) = (tops[edge.from] + BOX / 2, tops[edge.to] + BOX / 2, x1.midpoint(x2));
        svg += &format!(
            "<g class=\"edge {}{shared}\"><path d=\"M{x1} {y1}C{bend} {y1} {bend} {y2} {x2} {y2}\"/>\
             <path class=\"tip\" d=\"M{x2} {y2}v-4l7 4l-7 4z\"/></g>\n",
            edge.risk
        );
    }
    let mut card = cluster.nodes[0].id;
    for (node, top) in cluster.nodes.iter().zip(tops) {
        card = match node.kind {
            Kind::Server => node.id,
            Kind::Root => cluster.nodes[0].id,
            _ => card,
        };
        svg += &format!("<a href=\"#{card}\" class=\"node {}\">{}</a>\n", node.risk, boxed(node, top));
    }
    svg + "</svg>"
}

/// Each server sits in the middle of the rows that follow it.
fn tops(nodes: &[Node]) -> Vec<usize> {
    let (mut tops, mut next) = (vec![0], 0);
    for group in nodes.get(1..).unwrap_or_default().chunk_by(|_, node| node.kind.column() == 2) {
        let rows = group.len() - 1;
        tops.push(next + rows.saturating_sub(1) * ROW / 2);
        tops.extend((0..rows).map(|row| next + row * ROW));
        next += rows.max(1) * ROW + GAP;
    }
    tops[0] = (next.saturating_sub(ROW + GAP) / 2).min(LOWEST_AGENT);
    tops
}

fn boxed(node: &Node, top: usize) -> String {
    let (left, width) = COLUMNS[node.kind.column()];
    let room = width - 2 * PADDING;
    let (label, detail) = (fitted(&node.label, room * 10 / 76), fitted(&node.detail, room * 10 / 57));
    let (x, caption) = (PADDING + 17, node.caption());
    // A nested `svg` clips what an unusually wide font would push over the edge.
    format!(
        "<title>{}\n{}</title><rect x=\"{left}\" y=\"{top}\" width=\"{width}\" height=\"{BOX}\" rx=\"9\"/>\
         <svg x=\"{left}\" y=\"{top}\" width=\"{}\" height=\"{BOX}\">\
         <path class=\"icon\" transform=\"translate({PADDING} 7)\" d=\"{}\"/>\
         <text class=\"caption\" x=\"{x}\" y=\"17\">{caption}</text>\
         <text class=\"label\" x=\"{PADDING}\" y=\"34\">{label}</text>\
         <text class=\"detail\" x=\"{PADDING}\" y=\"49\">{detail}</text></svg>",
        node.label.html(),
        node.detail.html(),
        width - 4,
        icon(node.kind)
    )
}

/// Escaped, and cut to about this many narrow characters. East Asian letters and emoji take two.
fn fitted(text: &Safe, cells: usize) -> String {
    let wide = clipped(text, cells).chars().filter(|character| *character >= '\u{2E80}').count();
    safe::line(&clipped(text, cells - wide.min(cells / 2))).html()
}

/// An outline in a square of 12.
fn icon(kind: Kind) -> &'static str {
    match kind {
        Kind::Agent => "M1 4h10v7H1zM6 4V1M4 7v1M8 7v1",
        Kind::Server => "M1 1.5h10v4H1zM1 7h10v4H1zM3 3.5h1M3 9h1",
        Kind::Root => "M1 6l5-5l5 5M2.5 5v6h7V5",
        Kind::Command => "M1 2.5l4 3.5l-4 3.5M6.5 10H11",
        Kind::Folder => "M1 2h3.5L6 4h5v6.5H1z",
        Kind::Host => "M6 1a5 5 0 1 0 0 10A5 5 0 1 0 6 1M1 6h10M6 1Q2 6 6 11Q10 6 6 1",
        Kind::Secret => "M2 5.5h8V11H2zM3.5 5.5v-2a2.5 2.5 0 0 1 5 0v2",
    }
}
