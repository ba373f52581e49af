use crate::check::rules::{Check, Rule, Sink};
use crate::model::File;
use crate::support::severity::Severity::Medium;

pub static RULE: Rule = Rule {
    code: "H01",
    name: "argument-mismatch",
    summary: "A recorded call's arguments break the tool's input schema.",
    why: "Either the client sends what the server never offered to take, or the schema hides what the tool accepts. \
          It is a reason to look, not proof of a defect: a test may send bad input on purpose.",
    levels: &[(
        Medium,
        "An earlier `tools/list` of the same endpoint, version, authorization and session gave the schema.",
    )],
    fix: "Correct the caller, or make the tool's `inputSchema` say what it really accepts.",
    silent: "Calls with no earlier listing, and keywords that could not be checked. H04 lists those.",
    cwe: 20,
    owasp: 8,
    checks: &[Check::File(check)],
};

fn check(file: &File, sink: &mut Sink) {
    let message = |tool: &str, problem: &str| format!("a call to `{tool}` breaks its input schema: {problem}");
    super::mismatches::report(file, sink, |call| &call.argument_mismatches, message);
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::read::traffic::testing::*;

    #[test]
    fn one_problem_is_one_finding_that_points_at_the_value() {
        let text = har(&[listing(), call("add", json!({"n": "seven"})), call("add", json!({"n": "eight"}))]);
        let [finding] = &crate::testing::findings("H01", &[("a.har", &text)])[..] else { panic!() };
        assert_eq!(finding.message, "a call to `add` breaks its input schema: `n` is not of type integer");
        assert_eq!(&text[finding.place.span.range()], r#"\"seven\""#);
        assert!(finding.notes[0].starts_with("2 calls"));
    }

    #[test]
    fn absent_arguments_are_an_empty_object() {
        assert!(messages("H01", &[listing(), call("add", json!(null))])[0].ends_with("`n` is missing"));
    }

    #[test]
    fn valid_calls_and_calls_before_the_listing_are_left_alone() {
        assert!(messages("H01", &[call("add", json!({})), listing(), call("add", json!({"n": 1}))]).is_empty());
    }
}
