use crate::check::drift::Against;
use crate::check::inventory::{self, Difference, Kind};
use crate::check::rules::{Check, Rule, Sink};
use crate::model::Project;
use crate::support::phrases::quoted;
use crate::support::severity::Severity::Medium;

pub static RULE: Rule = Rule {
    code: "D09",
    name: "protection-removed",
    summary: "A deny or ask rule, a guard hook or a sandbox is gone or was widened.",
    why: "A deleted line is easy to miss in a review, and nothing fails when a protection goes.",
    levels: &[(Medium, "the base of the change had the protection, or the lock records it")],
    fix: "Put it back, or say in the change why it is no longer needed.",
    silent: "A rule that only moved or that a broader one replaces, and the rules of a server that is gone.",
    cwe: 693,
    owasp: 2,
    checks: &[Check::Project(check)],
};

fn check(project: &Project, sink: &mut Sink) {
    let (differences, against) = sink.context().approvals.agent_files.unapproved();
    for difference in differences {
        let item = difference.item();
        let (what, place) = match (difference.lost_protection(), difference) {
            (Some(lost), _) => {
                let place = project.file(&item.place.file.path).map_or_else(|| item.place.clone(), inventory::start_of);
                (format!("{} lost {lost}", quoted(&item.record.file)), place)
            }
            (None, Difference::Added(_)) if matches!(item.record.kind, Kind::Opening | Kind::SandboxHole) => {
                (format!("{}, which is new", item.record.name), item.place.clone())
            }
            _ => continue,
        };
        let finding = sink.add(Medium, place, format!("{what} {against}")).key(what);
        if against == Against::Lock {
            finding.help("put it back, or approve the change with `mcplatch pin`");
        }
    }
}
