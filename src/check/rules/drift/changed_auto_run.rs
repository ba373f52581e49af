use crate::check::drift::Against;
use crate::check::inventory::{Difference, Kind, Record};
use crate::check::rules::{Check, Rule, Sink};
use crate::model::Project;
use crate::support::severity::Severity::{High, Medium};

pub static RULE: Rule = Rule {
    code: "D08",
    name: "changed-auto-run",
    summary: "A trigger, a script behind one, a skill's script or a plugin is new or has changed.",
    why: "It runs on the machine of everyone who opens the repository, and no client asks again when it changes.",
    levels: &[
        (High, "the lock records agent files, and does not approve this"),
        (Medium, "the change under review adds or edits it; or a skill's text is not what the lock approved"),
    ],
    fix: "Read what it runs. If the repository has a lock, approve it with `mcplatch pin`.",
    silent: "Formatting, line ends, a rotated secret, and what only moved to another of the client's files.",
    cwe: 494,
    owasp: 4,
    checks: &[Check::Project(check)],
};

fn check(_: &Project, sink: &mut Sink) {
    let (differences, against) = sink.context().approvals.agent_files.unapproved();
    for difference in differences {
        let (item, is_new) = match difference {
            Difference::Added(item) => (item, true),
            Difference::Changed { now, .. } => (now, false),
            _ => continue,
        };
        let Record { kind, name, detail, digest, .. } = &item.record;
        let is_code = match kind {
            Kind::Trigger | Kind::Script | Kind::Plugin => true,
            // A new one stands for the scripts that it brings.
            Kind::Skill | Kind::LocalPlugin if is_new && !detail.is_empty() => true,
            Kind::Skill | Kind::LocalPlugin if against == Against::Lock => false,
            _ => continue,
        };
        let verb = if is_new { "was added" } else { "changed" };
        let message = match kind {
            Kind::Trigger => format!("the {name} {verb} {against}; it {detail}"),
            Kind::Script => format!("{name}, {detail}, {verb} {against}"),
            _ if detail.is_empty() || !is_code => format!("the {name} {verb} {against}"),
            _ => format!("the {name}, {detail}, {verb} {against}"),
        };
        let severity = if is_code && against == Against::Lock { High } else { Medium };
        sink.add(severity, &item.place, message).key(format!("{name} {digest}")).help(match against {
            Against::Lock => "read it, and if it is fine, approve it with `mcplatch pin`",
            _ => "read it as you would any code that runs on your machine",
        });
    }
}
