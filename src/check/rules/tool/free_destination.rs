use crate::check::rules::{Check, Rule, Sink};
use crate::model::{Capture, Tool};
use crate::support::severity::Severity;

pub static RULE: Rule = Rule {
    code: "T05",
    name: "free-destination",
    summary: "An outward tool delivers to wherever its caller says.",
    why: "Planted text can name its own address, channel or URL, and receive whatever the agent has read.",
    levels: &[(Severity::Info, "the recipient, channel or URL is the caller's choice")],
    fix: "Limit the destinations on the server, or check the destination at each prompt.",
    silent: "Tools that do not send, and destinations that are an enum.",
    cwe: 201,
    owasp: 10,
    checks: &[Check::Tool(check)],
};

fn check(tool: &Tool, _: &Capture, sink: &mut Sink) {
    if let Some(evidence) = &tool.profile.destination {
        let message = format!(
            "`{}` reaches whatever destination the caller gives in `{}`",
            tool.name.as_str(),
            evidence.as_str()
        );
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
        assert_eq!(on_tool("T05", &tool("send_sms", "", &[("toNumber", "")])), [Info]);
        assert_eq!(on_tool("T05", &tool("fetch_page", "", &[("url", "")])), [Info]);
    }

    #[test]
    fn leaves_near_misses_alone() {
        assert_eq!(on_tool("T05", &tool("list_messages", "", &[("channel", "")])), []);
        assert_eq!(on_tool("T05", &tool("publish_site", "", &[("site_id", "")])), []);
    }

    #[test]
    fn an_id_can_name_the_addressee() {
        assert_eq!(on_tool("T05", &tool("send_alert", "", &[("user_id", "")])), [Info]);
        assert_eq!(on_tool("T05", &tool("share_album", "", &[("share_with", "")])), [Info]);
        assert_eq!(on_tool("T05", &tool("share_album", "", &[("album_id", "")])), []);
    }
}
