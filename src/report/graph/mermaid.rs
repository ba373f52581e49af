//! The graph as a Mermaid flowchart.

use super::{Cluster, INK, Kind, Node, Risk};

/// Whether Mermaid draws this chart with its default limits, which a chart cannot raise.
pub fn fits(chart: &str) -> bool {
    chart.len() <= 50_000 && chart.matches("-->").count() <= 500
}

pub fn render(clusters: &[Cluster], notice: Option<&str>) -> String {
    let mut lines = Vec::new();
    lines.extend(notice.map(|notice| format!("notice[\"{}\"]", escaped(notice))));
    let mut risks = Vec::new();
    for cluster in clusters {
        lines.extend(cluster.nodes.iter().map(node));
        for edge in &cluster.edges {
            let (from, to) = cluster.ends(edge);
            lines.push(format!("{} --> {}", from.id, to.id));
            risks.push(edge.risk);
        }
    }
    for risk in Risk::WORST_FIRST {
        let (fill, line) = (risk.colours().fill, risk.colours().line);
        lines.push(format!("classDef {risk}Risk fill:{fill},stroke:{line},color:{INK}"));
        let edges: Vec<_> = (0..).zip(&risks).filter(|(_, own)| **own == risk).map(|(at, _)| at.to_string()).collect();
        if !edges.is_empty() {
            lines.push(format!("linkStyle {} stroke:{line},stroke-width:2px", edges.join(",")));
        }
    }
    format!("flowchart LR\n  {}\n", lines.join("\n  "))
}

fn node(node: &Node) -> String {
    let (open, close) = match node.kind {
        Kind::Agent => ("[[", "]]"),
        Kind::Server | Kind::Root => ("[", "]"),
        _ => ("(", ")"),
    };
    let lines: Vec<String> = node.lines().map(|line| escaped(&line)).collect();
    format!("{}{open}\"{}\"{close}:::{}Risk", node.id, lines.join("<br>"), node.risk)
}

/// Mermaid reads Markdown, HTML and directives inside a quoted label, so all that could start one becomes an entity code.
fn escaped(text: &str) -> String {
    let (text, mut shown) = (text.trim(), String::new());
    for (at, character) in text.char_indices() {
        let (before, after) = text.split_at(at);
        // Formulas, icons and its own stand-ins for entities are looked for after the codes are decoded.
        let outlives_coding = after.starts_with("$$") || after.starts_with(":fa-") || "°¶".contains(character);
        let plain = match character {
            // Its lexer takes any line that holds `direction LR` for that statement.
            ' ' => !before.ends_with("direction"),
            '-' | '/' | ',' => at > 0,
            _ => character.is_alphanumeric() || "·…".contains(character),
        };
        match () {
            () if outlives_coding => shown += &format!("U+{:04X}", u32::from(character)),
            () if plain => shown.push(character),
            () => shown += &format!("#{};", u32::from(character)),
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_in_a_label_is_syntax() {
        assert_eq!(escaped("a\"] --> b"), "a#34;#93; --#62; b");
        assert_eq!(escaped("- `x` fa:fa-key $$ %%"), "#45; #96;x#96; faU+003Afa-key U+0024#36; #37;#37;");
        assert_eq!(escaped("direction TB"), "direction#32;TB");
        assert_eq!(escaped("büro/日本-1"), "büro/日本-1");
    }
}
