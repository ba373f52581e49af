use crate::check::rules::{Check, Rule, Sink};
use crate::model::{Act, Basis, Capture, Class, Tool};
use crate::support::phrases::some_of;
use crate::support::severity::Severity;

pub static RULE: Rule = Rule {
    code: "T03",
    name: "multiplexed",
    summary: "One tool both reads and writes.",
    why: "Clients allow or block a tool as a whole. Whoever allows this one for its reads allows its writes \
        too.",
    levels: &[(Severity::Medium, "an action parameter or a compound name has both a read and a write")],
    fix: "Split the tool into one that reads and one that writes.",
    silent: "Tools whose actions all read or all write, and filters such as `action` on `list_audit_events`.",
    cwe: 250,
    owasp: 2,
    checks: &[Check::Tool(check)],
};

fn check(tool: &Tool, _: &Capture, sink: &mut Sink) {
    let profile = &tool.profile;
    // Prose often mentions a lookup on the way to a write, so it counts only as a parameter's list of actions.
    let in_summary =
        |act: &Act| tool.description.as_ref().is_some_and(|text| text.span().overlaps(act.evidence.span()));
    let acts = profile.acts.iter().filter(|act| act.basis != Basis::Description || !in_summary(act));
    let (reads, writes): (Vec<&Act>, Vec<&Act>) = acts.partition(|act| act.effect.class() == Class::Read);
    if reads.is_empty() || writes.is_empty() {
        return;
    }
    let message = format!("`{}` both reads ({}) and writes ({})", tool.name.as_str(), verbs(&reads), verbs(&writes));
    sink.add(Severity::Medium, tool.name.place(), message)
        .help("Split it into a tool that reads and one that writes. Until then, do not auto-approve it.");
}

fn verbs(acts: &[&Act]) -> String {
    let mut verbs: Vec<&str> = acts.iter().map(|act| act.evidence.as_str()).collect();
    verbs.sort_unstable();
    verbs.dedup();
    some_of(verbs.iter().map(|verb| format!("`{verb}`")), 4)
}

#[cfg(test)]
mod tests {
    use crate::check::rules::tool::samples::*;
    use crate::support::severity::Severity::*;
    use crate::testing::on_tool;

    #[test]
    fn finds_mixed_actions_and_names() {
        assert_eq!(on_tool("T03", &actions("manage_tags", &["get", "create"])), [Medium]);
        assert_eq!(on_tool("T03", &tool("read_then_delete_job", "", &[])), [Medium]);
        assert_eq!(
            on_tool("T03", &tool("manage_tags", "", &[("operation", "One of: list, create or delete")])),
            [Medium]
        );
    }

    #[test]
    fn leaves_one_sided_tools_alone() {
        assert_eq!(on_tool("T03", &actions("manage_tags", &["create", "delete"])), []);
        assert_eq!(on_tool("T03", &actions("list_audit_events", &["create", "view"])), []);
        assert_eq!(on_tool("T03", &tool("list_tags_and_releases", "", &[])), []);
    }

    #[test]
    fn a_mode_selects_only_on_an_unclear_name() {
        let moded = |name, choices: &[&str]| {
            with(tool(name, "", &[]), "inputSchema", serde_json::json!({"properties": {"mode": {"enum": choices}}}))
        };
        assert_eq!(on_tool("T03", &moded("rota", &["describe", "purge"])), [Medium]);
        assert_eq!(on_tool("T03", &moded("rota", &["list", "delete", "fast"])), []);
        assert_eq!(on_tool("T03", &moded("grant_role", &["read", "write"])), []);
    }
}
