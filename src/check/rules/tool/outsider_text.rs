use crate::check::rules::{Check, Rule, Sink};
use crate::model::{Capture, Tool};
use crate::support::severity::Severity;

pub static RULE: Rule = Rule {
    code: "T08",
    name: "outsider-text",
    summary: "A tool returns text that outsiders write.",
    why: "Anyone who can file a ticket, send a mail or publish a page can put orders in front of the model.",
    levels: &[(Severity::Info, "it returns tickets, mail, notes, web pages, ad copy, search terms or the like")],
    fix: "Treat its results as untrusted, and keep a prompt on the tools that send or delete.",
    silent: "Figures and settings about such text, such as `get_email_stats`, and tools that only write it.",
    cwe: 1427,
    owasp: 6,
    checks: &[Check::Tool(check)],
};

fn check(tool: &Tool, _: &Capture, sink: &mut Sink) {
    if let Some(evidence) = &tool.profile.outsider_text {
        let message =
            format!("`{}` returns text that outsiders can write (`{}`)", tool.name.as_str(), evidence.as_str());
        sink.add(Severity::Info, evidence.place(), message);
    }
}

#[cfg(test)]
mod tests {
    use crate::check::rules::tool::samples::*;
    use crate::support::severity::Severity::*;
    use crate::testing::on_tool;

    #[test]
    fn finds_each_wording() {
        assert_eq!(on_tool("T08", &tool("listPullRequests", "", &[])), [Info]);
        assert_eq!(on_tool("T08", &tool("get_entries", "Returns what visitors typed into the form.", &[])), [Info]);
    }

    #[test]
    fn leaves_near_misses_alone() {
        assert_eq!(on_tool("T08", &tool("get_email_stats", "Returns open rates.", &[])), []);
        assert_eq!(on_tool("T08", &tool("get_owner", "Returns a name and an email address.", &[])), []);
        assert_eq!(on_tool("T08", &tool("create_ticket", "", &[])), []);
    }
}
