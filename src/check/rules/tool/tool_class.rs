use crate::check::rules::{Check, Rule, Sink};
use crate::model::{Capture, Class, Tool};
use crate::support::severity::Severity;

pub static RULE: Rule = Rule {
    code: "T01",
    name: "tool-class",
    summary: "Whether a tool reads, writes or is destructive.",
    why: "The class tells you which tools can be allowed without a prompt. A write can be reversed. A \
        destructive tool deletes, sends, publishes, shares, exports, spends, or runs whatever SQL, command \
        or code it is given.",
    levels: &[(Severity::Info, "every tool, with the reason for its class")],
    fix: "Keep a prompt on write and destructive tools.",
    silent: "Nothing: this is inventory. A hint settles an unclear name, and never overrules a plain one.",
    cwe: 250,
    owasp: 2,
    checks: &[Check::Tool(check)],
};

fn check(tool: &Tool, _: &Capture, sink: &mut Sink) {
    let (class, help) = match tool.profile.class {
        Class::Read => ("a read tool", "Allow it without a prompt only if the agent may see all that it returns."),
        Class::Write => ("a write tool", "Keep a prompt on it, unless its changes are easy to review afterwards."),
        Class::Destructive => {
            ("destructive", "Keep a prompt on every call, or block it if the agent does not need it.")
        }
    };
    sink.add(
        Severity::Info,
        tool.name.place(),
        format!("`{}` is {class}: {}", tool.name.as_str(), tool.profile.reason),
    )
    .help(help);
}

#[cfg(test)]
mod tests {
    use crate::testing::findings;

    #[test]
    fn gives_the_class_and_the_reason() {
        let capture =
            r#"{"tools": [{"name": "purgeQueue", "inputSchema": {}}, {"name": "getPurgeLog", "inputSchema": {}}]}"#;
        let found = findings("T01", &[("q.tools.json", capture)]);
        assert_eq!(found[0].message, "`purgeQueue` is destructive: it deletes (`purge` in its name)");
        assert_eq!(found[1].message, "`getPurgeLog` is a read tool: it reads (`get` in its name)");
    }
}
