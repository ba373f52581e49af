use super::tally;
use crate::check::rules::{Check, Rule, Sink};
use crate::model::File;
use crate::model::traffic::{Gap, GapKind};
use crate::support::phrases::count;
use crate::support::severity::Severity::Info;

pub static RULE: Rule = Rule {
    code: "H04",
    name: "incomplete-recording",
    summary: "Part of a recording could not be checked.",
    why: "No mismatch was found there because nothing was compared. Unknown is not valid.",
    levels: &[(
        Info,
        "A body is missing or cut short, no earlier listing gives the schema, the protocol version is missing or \
         conflicting, or a schema keyword was not checked.",
    )],
    fix: "Record again from before the client connects, and export the HAR with its content.",
    silent: "Traffic that is not MCP.",
    cwe: 223,
    owasp: 8,
    checks: &[Check::File(check)],
};

fn check(file: &File, sink: &mut Sink) {
    let gaps = file.traffic.iter().flat_map(|traffic| &traffic.gaps);
    for (gap, times) in tally(gaps, |gap| (gap.kind, &gap.server, gap.tool.as_deref())) {
        let (key, message) = describe(gap, times);
        let finding = sink.add(Info, &gap.place, message).key(key);
        (finding.server, finding.tool) = (gap.server.clone(), gap.tool.as_deref().map(str::to_owned));
        if matches!(gap.kind, GapKind::Keyword(_) | GapKind::UnusableSchema) {
            finding.help("Check these values by hand, or simplify the schema.");
        }
    }
}

fn describe(gap: &Gap, times: usize) -> (&'static str, String) {
    let (server, tool) = (gap.server.as_deref().unwrap_or_default(), gap.tool.as_deref().unwrap_or_default());
    let requests = format!("{} to `{server}`", count(times, "request"));
    let calls = format!("{} to `{tool}`", count(times, "call"));
    match gap.kind {
        GapKind::Entry => ("entry", format!("skipped {} without a request and its URL", count(times, "HAR item"))),
        GapKind::Request => ("request", format!("the body is missing or cut short in {requests}")),
        GapKind::Reply => ("reply", format!("the reply is missing or cut short in {calls}")),
        GapKind::Listing => ("listing", format!("a tool list of `{server}` was not recorded whole")),
        GapKind::Schema => ("schema", format!("no earlier listing in the same session gives a schema for {calls}")),
        GapKind::MissingVersion => ("no version", format!("the protocol version is not recorded for {requests}")),
        GapKind::ConflictingVersion => {
            ("two versions", format!("conflicting protocol versions are given for {requests}"))
        }
        GapKind::Keyword(keyword) => (keyword, format!("a `{keyword}` in the schema of `{tool}` could not be checked")),
        GapKind::UnusableSchema => ("unusable", format!("a schema of `{tool}` is invalid or too costly to apply")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::read::traffic::testing::*;

    #[test]
    fn a_missing_body_is_not_an_empty_list() {
        let mut bodiless = listing();
        bodiless["response"]["content"] = json!({"size": 412});
        assert_eq!(
            messages("H04", &[bodiless, call("add", json!({})), call("add", json!({}))]),
            [
                "a tool list of `mcp.example.com` was not recorded whole",
                "no earlier listing in the same session gives a schema for 2 calls to `add`"
            ]
        );
    }

    #[test]
    fn a_whole_recording_is_left_alone() {
        assert!(messages("H04", &[listing(), call("add", json!({"n": 1}))]).is_empty());
    }
}
