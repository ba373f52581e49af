//! Results as JUnit XML.

use super::run::{Row, Status, with_status};
use crate::detect::safe::Masker;

/// A case that needs review is an `error`, so that no CI shows it as passed.
pub fn report(suite: &str, rows: &[Row], masker: &Masker) -> String {
    // XML allows neither of these two characters, even escaped.
    let text = |text: &str| masker.text(text).html().replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}");
    let [failures, errors, skipped] =
        [Status::Failed, Status::Review, Status::Skipped].map(|status| with_status(rows, status));
    let totals = format!(r#"tests="{}" failures="{failures}" errors="{errors}" skipped="{skipped}""#, rows.len());
    let mut lines = vec![
        r#"<?xml version="1.0" encoding="UTF-8"?>"#.to_owned(),
        "<testsuites>".to_owned(),
        format!(r#"  <testsuite name="{}" {totals}>"#, text(suite)),
    ];
    for Row { case, verdict, time } in rows {
        let (name, tool, seconds) = (text(&case.name), text(&case.tool), time.as_secs_f64());
        let detail = match verdict.status {
            Status::Passed => None,
            Status::Failed => Some("failure"),
            Status::Review => Some("error"),
            Status::Skipped => Some("skipped"),
        };
        let detail = detail.map(|tag| format!(r#"<{tag} message="{}"/>"#, text(&verdict.reason))).unwrap_or_default();
        lines
            .push(format!(r#"    <testcase name="{name}" classname="{tool}" time="{seconds:.3}">{detail}</testcase>"#));
    }
    lines.join("\n") + "\n  </testsuite>\n</testsuites>\n"
}
