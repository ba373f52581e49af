use crate::check::rules::{Check, Rule, Sink};
use crate::model::{Capture, Tool};
use crate::support::severity::Severity;

pub static RULE: Rule = Rule {
    code: "T11",
    name: "mcp-app",
    summary: "A tool renders HTML that the server supplies.",
    why: "The page runs inside the client, where it can imitate the client's own prompts and call the server's \
        tools. It can change with no change to the tool's definition.",
    levels: &[(Severity::Medium, "the tool names an MCP Apps resource")],
    fix: "Review the page, and the domains and permissions that its resource asks for.",
    silent: "A server that only advertises the extension.",
    cwe: 829,
    owasp: 4,
    checks: &[Check::Tool(check)],
};

const MARKERS: [&[&str]; 3] =
    [&["_meta", "ui", "resourceUri"], &["_meta", "ui/resourceUri"], &["_meta", "openai/outputTemplate"]];

fn check(tool: &Tool, _: &Capture, sink: &mut Sink) {
    if let Some(uri) = MARKERS.iter().find_map(|path| tool.definition.at(path)?.text()) {
        let message = format!("`{}` renders the server's own HTML inside the client", tool.name.as_str());
        sink.add(Severity::Medium, uri.place(), message);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::check::rules::tool::samples::*;
    use crate::support::severity::Severity::*;
    use crate::testing::on_tool;

    #[test]
    fn needs_a_resource() {
        let app = |meta| on_tool("T11", &with(tool("show_map", "", &[]), "_meta", meta));
        assert_eq!(app(json!({"ui": {"resourceUri": "ui://maps/view"}})), [Medium]);
        assert_eq!(app(json!({"ui/resourceUri": "ui://maps/view"})), [Medium]);
        assert_eq!(app(json!({"ui": {"visibility": ["model"]}})), []);
    }
}
