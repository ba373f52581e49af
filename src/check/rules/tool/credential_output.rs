use crate::check::rules::{Check, Rule, Sink};
use crate::model::{Capture, Tool};
use crate::read::classify::{Sensitive, sensitive};
use crate::support::severity::Severity;

pub static RULE: Rule = Rule {
    code: "T14",
    name: "credential-output",
    summary: "A tool returns a credential.",
    why: "A result goes to the model's provider and into transcripts, and any outward tool can pass it on.",
    levels: &[(Severity::Medium, "a field of the output schema is a credential")],
    fix: "Leave the field out, or return a masked form or a handle.",
    silent: "Page tokens, counts, and switches such as `has_password`.",
    cwe: 200,
    owasp: 1,
    checks: &[Check::Tool(check)],
};

fn check(tool: &Tool, _: &Capture, sink: &mut Sink) {
    for field in tool.outputs.list.iter().filter(|field| sensitive(field) == Some(Sensitive::Credential)) {
        let message =
            format!("`{}` returns a credential to the model in `{}`", tool.name.as_str(), field.name.as_str());
        sink.add(Severity::Medium, field.name.place(), message).key(field.name.as_str());
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::check::rules::tool::samples::*;
    use crate::support::severity::Severity::*;
    use crate::testing::on_tool;

    #[test]
    fn only_credentials_count() {
        let returning = |name: &str| {
            let schema = json!({"properties": {"app": {"properties": {name: {"type": "string"}}}}});
            on_tool("T14", &with(tool("get_app", "", &[]), "outputSchema", schema))
        };
        assert_eq!(returning("clientSecret"), [Medium]);
        assert_eq!(returning("next_page_token"), []);
    }
}
