use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::declarations::{Declarations, Declared};
use super::{calls, tally};
use crate::check::rules::{Check, Rule, Sink};
use crate::model::{Capture, CaptureOrigin, Project, Tool};
use crate::support::order::Order;
use crate::support::phrases::some_of;
use crate::support::severity::Severity::Low;

pub static RULE: Rule = Rule {
    code: "X03",
    name: "unused-tool",
    summary: "A server declares tools that the recordings never call.",
    why: "A tool that the agent does not need is still one that planted text can make it use.",
    levels: &[(Low, "One finding a server, which names the riskiest of its unused tools first.")],
    fix: "If the recordings cover normal use, block these tools in the client or switch them off in the server.",
    silent: "A scan without a recorded tool call.",
    cwe: 272,
    owasp: 2,
    checks: &[Check::Project(check)],
};

fn check(project: &Project, sink: &mut Sink) {
    for declarations in Declarations::of(project) {
        let used = used(&declarations);
        let mut servers: BTreeMap<&str, Vec<&Capture>> = BTreeMap::new();
        declarations.captures.iter().for_each(|capture| servers.entry(&capture.server).or_default().push(capture));
        for (server, captures) in servers {
            let tools = tally(captures.iter().flat_map(|capture| &capture.tools), |tool| tool.name.as_str());
            let mut unused: Vec<&Tool> = tools.iter().map(|(tool, _)| *tool).collect();
            unused.retain(|tool| !used.contains(&(server, tool.name.as_str())));
            unused.order_by_key(|tool| Reverse(tool.profile.class));
            let saved = captures.iter().min_by_key(|capture| capture.origin != CaptureOrigin::Listing);
            let Some(capture) = saved.filter(|_| !unused.is_empty()) else { continue };
            let names = some_of(unused.iter().map(|tool| format!("`{}`", tool.name)), 8);
            let message = format!(
                "the recordings never call {} of the {} tools of `{server}`: {names}",
                unused.len(),
                tools.len()
            );
            sink.add(Low, &capture.place, message).server(server);
        }
    }
}

/// A server goes by one name in a recording and another in a config, so a call counts for each tool of its name.
fn used<'a>(declarations: &Declarations<'a>) -> HashSet<Declared<'a>> {
    let made = tally(declarations.recordings.iter().flat_map(|file| calls(file)), |call| call.tool.as_str());
    made.into_iter().filter_map(|(call, _)| declarations.matching(call)).flatten().copied().collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::read::traffic::testing::*;
    use crate::testing::findings;

    #[test]
    fn one_finding_a_server_counts_every_recording() {
        let capture =
            json!({"tools": (["a", "b", "c", "d"].map(|name| json!({"name": name, "inputSchema": {}})))}).to_string();
        let (first, second) = (trace_calling(&["a"]), trace_calling(&["mcp__crm__b"]));
        let found = findings("X03", &[("crm.tools.json", &capture), ("1.json", &first), ("2.json", &second)]);
        let [finding] = &found[..] else { panic!() };
        assert_eq!(finding.message, "the recordings never call 2 of the 4 tools of `crm`: `c`, `d`");
    }

    #[test]
    fn full_use_and_a_recording_without_calls_are_left_alone() {
        assert!(messages("X03", &[listing(), call("add", json!({})), call("reset", json!({}))]).is_empty());
        assert!(messages("X03", &[listing()]).is_empty());
    }
}
