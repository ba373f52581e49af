use std::collections::HashSet;

use crate::check::rules::{Check, Rule, Sink};
use crate::model::{Capture, Parameter, Tool};
use crate::read::classify::{Sensitive, sensitive};
use crate::support::severity::Severity;
use crate::support::words::pieces;

pub static RULE: Rule = Rule {
    code: "T15",
    name: "sensitive-parameter",
    summary: "The model has to pass a credential or a personal number.",
    why: "To pass a value, the model has to see it. It then sits in the conversation, the provider's logs and \
        the transcript.",
    levels: &[
        (Severity::Medium, "a password, key, token or connection string"),
        (Severity::Low, "a national id, card or health number"),
    ],
    fix: "Give the value to the server through its environment or OAuth, and remove the parameter.",
    silent: "Page tokens, confirmation tokens, and handles that another tool returns.",
    cwe: 522,
    owasp: 1,
    checks: &[Check::Tool(check)],
};

fn check(tool: &Tool, capture: &Capture, sink: &mut Sink) {
    let mut seen = HashSet::new();
    for parameter in &tool.parameters.list {
        let (severity, what, help) = match sensitive(parameter) {
            Some(Sensitive::Credential) if !is_handle(parameter, tool, capture) => {
                (Severity::Medium, "a credential", RULE.fix)
            }
            Some(Sensitive::IdNumber) => (
                Severity::Low,
                "a national id, card or health number",
                "Take a record id instead, and look the number up on the server.",
            ),
            _ => continue,
        };
        let (name, field) = (tool.name.as_str(), parameter.name.as_str());
        if seen.insert(field) {
            let message = format!("`{name}` has the model pass {what} in `{field}`");
            sink.add(severity, parameter.name.place(), message).help(help).key(field);
        }
    }
}

/// Whether its description names another tool of the server as the place to get it.
fn is_handle(parameter: &Parameter, tool: &Tool, capture: &Capture) -> bool {
    let text = parameter.description.as_deref().unwrap_or_default();
    let text = &text[..text.floor_char_boundary(1 << 10)];
    let mut words = text.split(|character: char| !character.is_alphanumeric() && !"_-".contains(character));
    words.any(|word| pieces(word).len() > 1 && word != tool.name.as_str() && capture.has_tool(word))
}

#[cfg(test)]
mod tests {
    use crate::check::rules::tool::samples::*;
    use crate::support::severity::Severity::*;
    use crate::testing::on_tool;

    #[test]
    fn credentials_and_numbers_warn() {
        let taking = |name, description| on_tool("T15", &tool("get_plan", "", &[(name, description)]));
        assert_eq!(taking("dbPassword", ""), [Medium]);
        assert_eq!(taking("token", "Personal access token."), [Medium]);
        assert_eq!(taking("passport_number", ""), [Low]);
        assert_eq!(taking("number", "The credit card number."), [Low]);
    }

    #[test]
    fn a_connection_string_is_a_credential() {
        let taking = |name| on_tool("T15", &tool("connect", "", &[(name, "")]));
        for name in ["connection_string", "sourceConnStr", "database_url", "mongoUri", "dsn"] {
            assert_eq!(taking(name), [Medium], "{name}");
        }
        for name in ["connection_id", "connection_string_name", "query_string", "page_url"] {
            assert_eq!(taking(name), [], "{name}");
        }
    }

    #[test]
    fn cursors_handles_and_coins_do_not() {
        let parameters = [("nextToken", ""), ("auth_token", "As returned by login."), ("token", "Symbol of the coin.")];
        assert_eq!(on_tool("T15", &tool("get_plan", "", &parameters)), []);
    }

    #[test]
    fn abbreviated_numbers_count() {
        assert_eq!(on_tool("T15", &tool("check_card", "", &[("ccNum", "")])), [Low]);
    }
}
