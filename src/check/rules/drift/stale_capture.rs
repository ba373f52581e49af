use crate::check::rules::{Check, Rule, Sink};
use crate::model::Project;
use crate::support::severity::Severity::Medium;

pub static RULE: Rule = Rule {
    code: "D10",
    name: "stale-capture",
    summary: "A capture was taken from another version or address than its entry now names.",
    why: "The tool rules, the lock and a review then speak of a server that nobody runs.",
    levels: &[(
        Medium,
        "no entry of that name starts the package version, or reaches the address, that `capture` recorded",
    )],
    fix: "Capture the server again with `mcplatch capture --server NAME`.",
    silent: "A capture that does not say where it was taken from, and an entry whose target a variable fills in.",
    cwe: 672,
    owasp: 4,
    checks: &[Check::Project(check)],
};

fn check(project: &Project, sink: &mut Sink) {
    for (capture, entry) in project.stale_captures() {
        let Some(source) = &capture.source else { continue };
        let (name, now) = (&capture.server, entry.source().unwrap_or_else(|| entry.target()));
        let message = format!("the capture of `{name}` was taken from `{source}`, and its entry now names `{now}`");
        sink.add(Medium, source, message).server(name).key(now).related(entry.name.place(), "the entry");
    }
}
