use crate::check::rules::{Check, Rule, Sink};
use crate::model::Capture;
use crate::support::phrases::count;
use crate::support::severity::Severity;

pub static RULE: Rule = Rule {
    code: "T12",
    name: "incomplete-capture",
    summary: "A capture stops before the last page of tools.",
    why: "The agent gets every page. Tools on the pages that were not saved have not been checked.",
    levels: &[(Severity::High, "a `nextCursor` was not followed")],
    fix: "Capture the server again with `mcplatch capture`, which follows every page.",
    silent: "A null cursor, and a cursor whose next page is in the same file.",
    cwe: 1059,
    owasp: 8,
    checks: &[Check::Capture(check)],
};

fn check(capture: &Capture, sink: &mut Sink) {
    if let Some(cursor) = &capture.open_cursor {
        let saved = count(capture.tools.len(), "tool");
        let message = format!("the capture of `{}` stops after {saved}, and the server has more", capture.server);
        sink.add(Severity::High, cursor, message).label("this page was not fetched");
    }
}

#[cfg(test)]
mod tests {
    use crate::support::severity::Severity::*;
    use crate::testing::severities;

    #[test]
    fn only_the_last_page_counts() {
        let scan = |text: &str| severities("T12", &[("a.tools.json", text)]);
        let open = r#"{"tools": [{"name": "a", "inputSchema": {}}], "nextCursor": "2"}"#;
        assert_eq!(scan(open), [High]);
        assert_eq!(scan(&format!(r#"[{open}, {{"tools": [], "nextCursor": null}}]"#)), []);
    }
}
