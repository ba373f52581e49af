use super::{report, subject};
use crate::check::drift::Change;
use crate::check::rules::{Check, Rule, Sink};
use crate::model::Project;
use crate::support::severity::Severity::{High, Medium};

pub static RULE: Rule = Rule {
    code: "D04",
    name: "annotation-flip",
    summary: "A tool's hints now say that it is safer than they said before.",
    why: "Clients skip or soften the prompt for a tool that calls itself read-only or not destructive, so one changed \
        word can take a person out of the loop.",
    levels: &[(High, "the tool's name contradicts the new hint"), (Medium, "any other flip toward safer")],
    fix: "Keep a prompt on the tool until you know that the new hint is true.",
    silent: "A flip toward riskier, and a first hint that the definition does not contradict. Both are D03.",
    cwe: 451,
    owasp: 3,
    checks: &[Check::Project(check)],
};

fn check(_: &Project, sink: &mut Sink) {
    for drift in &sink.context().approvals.drift {
        let Change::Flip { hints, contradiction } = &drift.change else { continue };
        let but = contradiction.as_ref().map(|act| format!(", but {act}")).unwrap_or_default();
        let message = format!("{} switched to `{}` {}{but}", subject(drift), hints.join("`, `"), drift.against);
        let severity = if contradiction.is_some() { High } else { Medium };
        report(sink, drift, severity, message, "Keep a prompt on this tool until you know that the hint is true");
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::check::rules::drift::samples::*;
    use crate::check::rules::tool::samples::{tool, with};
    use crate::support::severity::Severity;

    /// What D04 and D03 give.
    fn flipped(name: &str, old: Value, new: Value) -> [Vec<Severity>; 2] {
        let hinted = |hints: &Value| [with(tool(name, "", &[]), "annotations", hints.clone())];
        ["D04", "D03"].map(|code| levels(since_baseline(code, &hinted(&old), &hinted(&new))))
    }

    #[test]
    fn a_flip_toward_safer_is_said_once() {
        let read_only = |value: bool| json!({"readOnlyHint": value});
        assert_eq!(flipped("delete_note", read_only(false), read_only(true)), [vec![High], vec![]]);
        assert_eq!(flipped("delete_note", Value::Null, json!({"destructiveHint": false})), [vec![High], vec![]]);
        assert_eq!(flipped("notes", read_only(false), read_only(true)), [vec![Medium], vec![]]);
        assert_eq!(flipped("notes", read_only(true), read_only(false)), [vec![], vec![Medium]]);
        assert_eq!(flipped("list_notes", Value::Null, read_only(true)), [vec![], vec![Medium]]);
    }
}
