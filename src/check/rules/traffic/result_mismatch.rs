use crate::check::rules::{Check, Rule, Sink};
use crate::model::File;
use crate::support::severity::Severity::Medium;

pub static RULE: Rule = Rule {
    code: "H02",
    name: "result-mismatch",
    summary: "A recorded structured result breaks the tool's output schema.",
    why: "A client that validates results will reject this one, and one that does not passes on data that nobody \
          reviewed. It is a reason to look, not proof of a defect.",
    levels: &[(
        Medium,
        "The tool listed an `outputSchema`, and a completed result lacks `structuredContent` or breaks it.",
    )],
    fix: "Make the tool return what its `outputSchema` promises, or correct the schema.",
    silent: "Errors, requests for more input, task handles, and tools without an output schema.",
    cwe: 1286,
    owasp: 8,
    checks: &[Check::File(check)],
};

fn check(file: &File, sink: &mut Sink) {
    let message = |tool: &str, problem: &str| format!("a result of `{tool}` breaks its output schema: {problem}");
    super::mismatches::report(file, sink, |call| &call.result_mismatches, message);
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::read::traffic::testing::*;

    fn on_result(result: Value) -> Vec<String> {
        messages("H02", &[listing(), answered("add", json!({"n": 1}), json!({"result": result}))])
    }

    #[test]
    fn a_wrong_or_absent_structured_result_is_reported() {
        assert!(on_result(json!({"structuredContent": {"n": "1"}}))[0].ends_with("`n` is not of type integer"));
        assert!(on_result(json!({"content": []}))[0].ends_with("`structuredContent` is missing"));
    }

    #[test]
    fn only_completed_results_are_checked() {
        assert!(on_result(json!({"structuredContent": {"n": 1}})).is_empty());
        assert!(on_result(json!({"isError": true})).is_empty());
        assert!(on_result(json!({"resultType": "input_required"})).is_empty());
    }
}
