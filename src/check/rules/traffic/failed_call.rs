use super::{about, calls, tally};
use crate::check::rules::{Check, Rule, Sink};
use crate::model::File;
use crate::model::traffic::Failure;
use crate::support::phrases::count;
use crate::support::severity::Severity::Low;

pub static RULE: Rule = Rule {
    code: "H03",
    name: "failed-call",
    summary: "A recorded tool call failed.",
    why: "An agent that meets an error tries something else, often with a broader tool.",
    levels: &[(Low, "A tool error, a JSON-RPC error, an HTTP status from 400, or a span with an error status.")],
    fix: "Read the reply in the recording. If the failure is right, keep it as an `error` case with `mcplatch replay export`.",
    silent: "Requests for more input, and calls whose reply was not recorded.",
    cwe: 755,
    owasp: 8,
    checks: &[Check::File(check)],
};

fn check(file: &File, sink: &mut Sink) {
    let failed = calls(file).filter(|call| !call.built_in).filter_map(|call| Some((call, call.failure?)));
    for ((call, failure), times) in tally(failed, |(call, failure)| (&call.server, call.tool.as_str(), *failure)) {
        let how = match failure {
            Failure::Tool => " with a tool error".to_owned(),
            Failure::Rpc(code) => format!(" with JSON-RPC error {code}"),
            Failure::Http(status) => format!(" with HTTP {status}"),
            Failure::Unspecified => String::new(),
        };
        let finding = sink.add(Low, &call.tool, format!("{} to `{}` failed{how}", count(times, "call"), call.tool));
        about(finding, call).key(how);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::read::traffic::testing::*;

    #[test]
    fn each_kind_of_failure_is_counted_and_no_reply_is_quoted() {
        let refused = answered("add", json!({}), json!({"error": {"code": -32602, "message": "private"}}));
        let broken = answered("add", json!({}), json!({"result": {"isError": true}}));
        let mut denied = call("add", json!({}));
        denied["response"] = json!({"status": 401});
        assert_eq!(
            messages("H03", &[refused.clone(), broken, refused, denied]),
            [
                "2 calls to `add` failed with JSON-RPC error -32602",
                "1 call to `add` failed with a tool error",
                "1 call to `add` failed with HTTP 401"
            ]
        );
    }

    #[test]
    fn a_completed_call_is_left_alone() {
        assert!(messages("H03", &[answered("add", json!({}), json!({"result": {"isError": false}}))]).is_empty());
    }
}
