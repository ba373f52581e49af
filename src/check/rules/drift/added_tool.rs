use super::{report, severity, subject};
use crate::check::drift::{Change, Drift};
use crate::check::rules::{Check, Rule, Sink};
use crate::model::{Class, Project};
use crate::support::phrases::count;
use crate::support::severity::Severity::{High, Medium};

pub static RULE: Rule = Rule {
    code: "D01",
    name: "added-tool",
    summary: "A server offers a tool that it did not have before.",
    why: "Clients offer a server's new tools to the model without asking, and an allow rule for the whole server \
        covers them too.",
    levels: &[
        (High, "the tool is destructive or sends data out, or the lock approved the server without it"),
        (
            Medium,
            "any other new tool, or one in a list among the server's own sources; once for a capture that the lock has no record of",
        ),
    ],
    fix: "Review the tool. Block it in the client's config, or approve it with `mcplatch pin`.",
    silent: "A new order of tools, and the tools of a server that has no earlier capture.",
    cwe: 494,
    owasp: 3,
    checks: &[Check::Project(check)],
};

fn check(project: &Project, sink: &mut Sink) {
    for drift in &sink.context().approvals.drift {
        match &drift.change {
            Change::AddedTool { class, outward, reason } => {
                let sends = if *outward { " that can send data out" } else { "" };
                let message = format!("{} is new {}: a {class} tool{sends}", subject(drift), drift.against);
                // A list among a server's own sources changes with every tool that its authors write.
                let is_own_work =
                    drift.place.file.path.split('/').any(|folder| folder == "src" || folder.starts_with("__"))
                        && !is_loaded(drift, project);
                let severity = severity(drift, (*outward || *class == Class::Destructive) && !is_own_work);
                let finding =
                    report(sink, drift, severity, message, "Review the tool, and block it if agents do not need it");
                finding.notes.extend((*class != Class::Read).then(|| reason.clone()));
            }
            Change::UnapprovedTools(tools) => {
                let message = format!("the lock has no record of the {} of `{}`", count(*tools, "tool"), drift.server);
                report(sink, drift, Medium, message, "Review the capture");
            }
            _ => {}
        }
    }
}

fn is_loaded(drift: &Drift, project: &Project) -> bool {
    let mut loaded = project.sessions.iter().flat_map(|session| session.entries(project));
    loaded.any(|(_, capture)| capture.path() == drift.place.file.path)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::rules::drift::samples::*;
    use crate::check::rules::tool::samples::tool;

    #[test]
    fn severity_follows_what_the_tool_can_do() {
        let added = |name| {
            levels(since_baseline("D01", &[tool("ping", "", &[])], &[tool(name, "", &[]), tool("ping", "", &[])]))
        };
        assert_eq!(added("delete_deal"), [High]);
        assert_eq!(added("reply_to_ticket"), [High]);
        assert_eq!(added("list_deals"), [Medium]);
        assert_eq!(added("ping"), []);
    }

    #[test]
    fn against_the_lock_any_tool_fails_and_an_unknown_server_warns_once() {
        let tools = [tool("list_deals", "", &[]), tool("list_leads", "", &[])];
        assert_eq!(levels(since_lock("D01", "a.json", &capture(&tools[..1]), &capture(&tools))), [High]);
        let other = capture(&tools).replace("crm", "other");
        let project = crate::check::drift::against_lock(&[("a.json", &capture(&tools))], FAR, &[("b.json", &other)]);
        assert_eq!(levels(found("D01", project)), [Medium]);
    }

    #[test]
    fn a_new_name_does_not_shed_the_approval() {
        let renamed = capture(&[tool("list_deals", "", &[])]).replace("crm", "other");
        assert_eq!(levels(since_lock("D01", "a.json", &capture(&[tool("ping", "", &[])]), &renamed)), [High]);
    }
}
