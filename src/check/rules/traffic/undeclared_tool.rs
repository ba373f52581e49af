use std::collections::HashSet;

use super::declarations::Declarations;
use super::{about, calls, tally};
use crate::check::rules::{Check, Rule, Sink};
use crate::model::Project;
use crate::support::phrases::count;
use crate::support::severity::Severity::Medium;

pub static RULE: Rule = Rule {
    code: "X02",
    name: "undeclared-tool",
    summary: "A trace or HAR calls a tool that no capture declares.",
    why: "The agent reaches a tool that was never reviewed: the server has changed, hides a tool, or is not one of \
          those that were captured.",
    levels: &[(Medium, "No capture in the scan has a tool of that name.")],
    fix: "Find the server that has this tool, capture it again with `mcplatch capture`, and review it.",
    silent: "A scan without captures; a client's prefixed spelling of a declared tool; the agent's own tools, where a \
             trace tells them from MCP calls; a server whose capture lacks pages.",
    cwe: 912,
    owasp: 9,
    checks: &[Check::Project(check)],
};

fn check(project: &Project, sink: &mut Sink) {
    for declarations in Declarations::of(project) {
        let partial = declarations.captures.iter().filter(|capture| capture.open_cursor.is_some());
        let partial: HashSet<&str> = partial.map(|capture| capture.server.as_str()).collect();
        for file in &declarations.recordings {
            let judged =
                calls(file).filter(|call| !call.built_in && !partial.contains(call.server.as_deref().unwrap_or("")));
            let undeclared = judged.filter(|call| declarations.matching(call).is_none());
            for (call, times) in tally(undeclared, |call| (&call.server, call.tool.as_str())) {
                let message = format!("`{}` is called {}, but no capture declares it", call.tool, count(times, "time"));
                about(sink.add(Medium, &call.tool, message), call);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::read::traffic::testing::*;
    use crate::testing::findings;

    const CAPTURE: (&str, &str) = ("crm.tools.json", r#"{"tools": [{"name": "search", "inputSchema": {}}]}"#);

    #[test]
    fn a_call_that_nothing_declares_is_reported() {
        let found = findings("X02", &[CAPTURE, ("t.json", &trace_calling(&["search", "export", "deep_search"]))]);
        assert_eq!(found.iter().flat_map(|finding| &finding.tool).collect::<Vec<_>>(), ["export", "deep_search"]);
        let entries = [listing(), call("wipe", json!({})), call("wipe", json!({})), call("reset", json!({}))];
        assert_eq!(messages("X02", &entries), ["`wipe` is called 2 times, but no capture declares it"]);
    }

    #[test]
    fn prefixed_names_own_tools_and_scans_without_captures_are_left_alone() {
        let prefixed = trace_calling(&["mcp__sales__search", "crm.search", "mcp_crm_search"]);
        let own =
            trace(&[span("1", "", &[("mcp.method.name", "ping")]), span("2", "", &[("gen_ai.tool.name", "think")])]);
        assert!(findings("X02", &[CAPTURE, ("a.json", &prefixed), ("b.json", &own)]).is_empty());
        assert!(findings("X02", &[("a.json", &prefixed)]).is_empty());
    }
}
