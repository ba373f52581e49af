use crate::check::rules::{Check, Rule, Sink};
use crate::model::{Capture, Tool};
use crate::read::classify::{Sensitive, sensitive};
use crate::support::severity::Severity;

pub static RULE: Rule = Rule {
    code: "T13",
    name: "mirrored-header",
    summary: "A personal or secret argument is copied into an HTTP header.",
    why: "`x-mcp-header` makes the client repeat the argument in a header, which proxies and load balancers \
        see and log.",
    levels: &[(Severity::Medium, "the parameter is a credential or personal data")],
    fix: "Remove `x-mcp-header` from this parameter, and route on a value that is not sensitive.",
    silent: "Routing values such as a region or a tenant.",
    cwe: 201,
    owasp: 1,
    checks: &[Check::Tool(check)],
};

fn check(tool: &Tool, _: &Capture, sink: &mut Sink) {
    for parameter in &tool.parameters.list {
        let Some(header) = parameter.schema.member("x-mcp-header") else { continue };
        let what = match sensitive(parameter) {
            Some(Sensitive::Credential) => "a credential",
            Some(Sensitive::IdNumber | Sensitive::Personal) => "personal data",
            None => continue,
        };
        let (name, parameter) = (tool.name.as_str(), parameter.name.as_str());
        let message = format!("`{name}` copies `{parameter}`, which holds {what}, into an HTTP header");
        sink.add(Severity::Medium, header.key.place(), message).key(parameter);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::check::rules::tool::samples::*;
    use crate::support::severity::Severity::*;
    use crate::testing::on_tool;

    #[test]
    fn only_sensitive_values_count() {
        let mirrored = |name: &str| {
            let schema = json!({"properties": {name: {"type": "string", "x-mcp-header": "Route"}}});
            on_tool("T13", &with(tool("get_plan", "", &[]), "inputSchema", schema))
        };
        assert_eq!(mirrored("userEmail"), [Medium]);
        assert_eq!(mirrored("api_key"), [Medium]);
        assert_eq!(mirrored("patient_id"), [Medium]);
        assert_eq!(mirrored("region"), []);
    }
}
