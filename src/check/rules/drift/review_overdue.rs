use super::report;
use crate::check::drift::Change;
use crate::check::rules::{Check, Rule, Sink};
use crate::model::Project;
use crate::support::severity::Severity::Medium;

pub static RULE: Rule = Rule {
    code: "D07",
    name: "review-overdue",
    summary: "A server's approval is past its review-by date.",
    why: "A publisher, a role's rights and the need for a server all change without a trace in its definitions.",
    levels: &[(Medium, "the lock's `reviewBy` is before today (UTC)")],
    fix: "Capture and review the server again, then run `mcplatch pin`.",
    silent: "Servers that the scanned paths do not hold.",
    cwe: 672,
    owasp: 9,
    checks: &[Check::Project(check)],
};

fn check(_: &Project, sink: &mut Sink) {
    for drift in &sink.context().approvals.drift {
        let Change::Overdue(date) = drift.change else { continue };
        let message = format!("the approval of `{}` was due for review on {date}", drift.server);
        report(sink, drift, Medium, message, "Capture and review the server again");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::rules::drift::samples::*;

    #[test]
    fn only_a_past_date_on_a_scanned_server_counts() {
        let text = capture(&[]);
        let files = [("a.json", text.as_str())];
        let due = |date, now| levels(found("D07", crate::check::drift::against_lock(&files, date, now)));
        let past = jiff::civil::date(2020, 1, 1);
        assert_eq!(due(past, &files), [Medium]);
        assert_eq!(due(FAR, &files), []);
        assert_eq!(due(past, &[]), []);
    }
}
