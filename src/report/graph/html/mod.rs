//! One page that needs no script and no network: each agent's graph, with its findings and tools beside it.

mod drawing;

use std::collections::HashSet;

use super::{Cluster, Graph, Kind, Node, Risk, Tool};
use crate::detect::safe;
use crate::model::Class;
use crate::report::{Item, Message, Report};
use crate::support::phrases::count;

const STYLE: &str = include_str!("page.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

pub fn render(graph: &Graph, report: &Report) -> String {
    let legend: String = Risk::WORST_FIRST.iter().map(|risk| tally(*risk, report)).collect();
    let servers = graph.nodes().filter(|node| node.kind == Kind::Server).count();
    let read = [(graph.clusters.len(), "agent"), (servers, "server"), (report.tools.len(), "tool")]
        .map(|(number, noun)| count(number, noun))
        .join(" · ");
    let mut body = problems("Incomplete: some input could not be read", "critical", &report.errors);
    body += &problems("Warnings", "medium", &report.warnings);
    if graph.clusters.is_empty() {
        body += "<section class=\"notice none\"><h2>No MCP config or capture found</h2></section>\n";
    }
    body.extend(graph.clusters.iter().map(|cluster| agent(cluster, report)));
    body += &unplaced(graph, report);
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>What the agents can reach</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n\
         <header><div><h1>What the agents can reach</h1><p>{read}</p></div><ul class=\"legend\">{legend}</ul></header>\n\
         <main>\n{body}</main>\n\
         <footer>mcplatch {}, advisories as of {}. Grey means that no rule fired; it does not mean safe. \
         A local server runs with the user's rights, whatever its entry hands it.</footer>\n</body>\n</html>\n",
        report.version, report.advisories
    )
}

fn tally(risk: Risk, report: &Report) -> String {
    if !risk.is_some() {
        return "<li class=\"badge none\">no finding</li>".to_owned();
    }
    let number = report.findings.iter().filter(|item| Risk::of(item.severity, item.state) == risk).count();
    format!("<li class=\"badge {risk}\">{number} {risk}</li>")
}

fn problems(title: &str, class: &str, messages: &[Message]) -> String {
    if messages.is_empty() {
        return String::new();
    }
    let row = |problem: &Message| {
        format!("<li><code>{}</code> {}</li>", safe::line(&problem.position()).html(), problem.message.prose_html())
    };
    let rows: String = messages.iter().map(row).collect();
    format!("<section class=\"notice {class}\"><h2>{title}</h2><ul>{rows}</ul></section>\n")
}

fn agent(cluster: &Cluster, report: &Report) -> String {
    let Some(agent) = cluster.nodes.first() else { return String::new() };
    let cards: String = cluster
        .nodes
        .iter()
        .filter(|node| matches!(node.kind, Kind::Agent | Kind::Server))
        .map(|node| card(node, report))
        .collect();
    format!(
        "<section class=\"agent\"><h2>{} <small>{}</small></h2>\n<div class=\"panes\">\
         <div class=\"drawing\">{}</div>\n<div class=\"cards\"><div>\n{cards}</div></div></div></section>\n",
        agent.label.html(),
        agent.detail.html(),
        drawing::render(cluster)
    )
}

fn card(node: &Node, report: &Report) -> String {
    let files: String = node.files.iter().map(|file| format!(" <code>{}</code>", file.html())).collect();
    let findings: String = node.findings.iter().filter_map(|index| report.findings.get(*index)).map(finding).collect();
    let tools = match &node.tools {
        Some(tools) => table(tools),
        None if node.kind == Kind::Server => "<p>No capture, so its tools are unknown.</p>".to_owned(),
        None => String::new(),
    };
    format!(
        "<article id=\"{}\" class=\"{}\"><h3>{}</h3><p>{}{files}</p><ul class=\"findings\">{findings}</ul>{tools}</article>\n",
        node.id,
        node.risk,
        node.label.html(),
        node.kind.name()
    )
}

fn finding(item: &Item) -> String {
    let Item { severity, code, rule, location, .. } = item;
    let notes: String = item.notes.iter().map(|note| format!("<p>{}</p>", note.prose_html())).collect();
    format!(
        "<li><details><summary><span class=\"badge {severity}\">{severity}</span> <span>{}</span></summary>\
         <p class=\"help\">{}</p>{notes}<p>{code} {rule} at <code>{}:{}</code></p></details></li>",
        item.message.prose_html(),
        item.help.prose_html(),
        location.file.html(),
        location.line
    )
}

fn table(tools: &[Tool]) -> String {
    let row = |tool: &Tool| {
        let (risk, name, class, legs) = (tool.risk, tool.name.html(), tool.class, tool.legs.join(", "));
        let badge = if risk.is_some() { format!("<span class=\"badge {risk}\">{risk}</span>") } else { String::new() };
        let class = if tool.blocked { format!("<s>{class}</s> blocked") } else { class.to_string() };
        format!("<tr><td><code>{name}</code></td><td>{class}</td><td>{legs}</td><td>{badge}</td></tr>")
    };
    let classes = [Class::Destructive, Class::Write, Class::Read].into_iter().filter_map(|class| {
        let number = tools.iter().filter(|tool| tool.class == class && !tool.blocked).count();
        (number > 0).then(|| format!(" · {number} {class}"))
    });
    format!(
        "<details class=\"tools\"><summary>{}{}</summary><table>\
         <tr><th>tool</th><th>class</th><th>legs</th><th>risk</th></tr>{}</table></details>",
        count(tools.len(), "tool"),
        classes.collect::<String>(),
        tools.iter().map(row).collect::<String>()
    )
}

/// The findings that are about no agent or server, such as those in instruction files.
fn unplaced(graph: &Graph, report: &Report) -> String {
    let placed: HashSet<usize> = graph.nodes().flat_map(|node| node.findings.iter().copied()).collect();
    let counts =
        |(index, item): &(usize, &Item)| !placed.contains(index) && Risk::of(item.severity, item.state).is_some();
    match report.findings.iter().enumerate().filter(counts).map(|(_, item)| finding(item)).collect::<String>() {
        rows if rows.is_empty() => rows,
        rows => {
            format!("<section class=\"other\"><h2>Other findings</h2><ul class=\"findings\">{rows}</ul></section>\n")
        }
    }
}
