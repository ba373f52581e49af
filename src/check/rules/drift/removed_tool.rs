use super::{report, subject};
use crate::check::drift::Change;
use crate::check::rules::{Check, Rule, Sink};
use crate::model::Project;
use crate::support::severity::Severity::Low;

pub static RULE: Rule = Rule {
    code: "D02",
    name: "removed-tool",
    summary: "A tool, a capture or a server that was there before is gone.",
    why: "Rules and prompts that name it no longer do anything. Without its capture, nothing notices when a server changes.",
    levels: &[(Low, "a tool is gone from a capture, or a file no longer holds what the lock approved in it")],
    fix: "Check that this is meant, then run `mcplatch pin`.",
    silent: "Files outside the scanned paths, a file that only moved, and a capture that is only one page of the list.",
    cwe: 494,
    owasp: 3,
    checks: &[Check::Project(check)],
};

fn check(_: &Project, sink: &mut Sink) {
    for drift in &sink.context().approvals.drift {
        let server = &drift.server;
        let (message, review) = match &drift.change {
            Change::RemovedTool => {
                (format!("{} was removed {}", subject(drift), drift.against), "Check that nothing relies on it")
            }
            Change::VanishedCapture(file) => (
                format!("the approved capture of `{server}` is gone from {file}"),
                "Capture the server again if it is still in use",
            ),
            Change::VanishedEntry(file) => {
                (format!("the approved server `{server}` is gone from {file}"), "Check that the removal is meant")
            }
            _ => continue,
        };
        report(sink, drift, Low, message, review);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::rules::drift::samples::*;
    use crate::check::rules::tool::samples::tool;

    #[test]
    fn a_tool_is_missed_only_in_a_whole_list() {
        let tools = [tool("list_deals", "", &[]), tool("list_leads", "", &[])];
        assert_eq!(levels(since_baseline("D02", &tools, &tools[..1])), [Low]);
        let page = serde_json::json!({"tools": tools[..1], "nextCursor": "2"}).to_string();
        assert_eq!(levels(found("D02", crate::check::drift::against_baseline(&capture(&tools), &page))), []);
    }
}
