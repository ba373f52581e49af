use crate::check::rules::{Check, Rule, Sink};
use crate::model::{Capture, InputKind, Tool};
use crate::support::severity::Severity;

pub static RULE: Rule = Rule {
    code: "T17",
    name: "scope-mismatch",
    summary: "The description promises a narrow operation, but the schema takes anything.",
    why: "People approve a tool by its description. Nothing in this definition shows that the server refuses \
        the rest.",
    levels: &[
        (Severity::Medium, "the bound is only a promise"),
        (Severity::Info, "the tool declares `readOnlyHint: true` or discloses an allow list"),
    ],
    fix: "Enforce the bound on the server, for example with a read-only database role, and declare it with \
        `readOnlyHint: true`.",
    silent: "Tools that promise nothing, which are a matter for T04, and parameters that are an enum.",
    cwe: 20,
    owasp: 2,
    checks: &[Check::Tool(check)],
};

fn check(tool: &Tool, _: &Capture, sink: &mut Sink) {
    let profile = &tool.profile;
    for input in profile.inputs.iter().filter(|input| input.kind.is_executable()) {
        let promise =
            profile.narrow_promise.as_ref().filter(|_| input.kind == InputKind::Query || profile.claims_read_only);
        let Some(promise) = promise.or(input.bound.as_ref()) else { continue };
        let disclosed = tool.hints.read_only == Some(true) || input.bound.is_some();
        let (name, parameter) = (tool.name.as_str(), input.name.as_str());
        let message = format!(
            "`{name}` promises a limit (`{}`), but `{parameter}` takes any {}",
            promise.as_str(),
            input.kind.noun()
        );
        let severity = if disclosed { Severity::Info } else { Severity::Medium };
        let finding =
            sink.add(severity, input.name.place(), message).related(promise.place(), "the promise").key(parameter);
        if disclosed {
            finding.help("Check that the server refuses everything else, or give it an account that can do no more.");
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::check::rules::tool::samples::*;
    use crate::support::severity::Severity::*;
    use crate::testing::on_tool;

    #[test]
    fn a_promise_warns_until_it_is_declared() {
        let narrow = tool("lookup", "Runs a SELECT statement.", &[("statement", "")]);
        assert_eq!(on_tool("T17", &narrow), [Medium]);
        assert_eq!(on_tool("T17", &read_only(narrow)), [Info]);
        assert_eq!(on_tool("T17", &tool("lookup", "Runs any SQL, such as SELECT or DROP.", &[("sql", "")])), []);
    }
}
