//! CF19.

use crate::check::rules::{Check, Rule, Sink};
use crate::model::{EntryPackage, PackageState, Project};
use crate::support::severity::Severity::{Low, Medium};

pub static RULE: Rule = Rule {
    code: "CF19",
    name: "unknown-package",
    summary: "The registry lacks an entry's package or version, or has withdrawn it.",
    why: "Anyone can publish a name that is free, and it then runs on every machine that starts this entry. Models make \
        such names up.",
    levels: &[(Medium, "the registry has no such name or version"), (Low, "the version is withdrawn or deprecated")],
    fix: "Take the name and a current version from the server's own documentation.",
    silent: "Every run without `--packages`, and an entry that names a registry which is not yours.",
    cwe: 829,
    owasp: 4,
    checks: &[Check::Project(check)],
};

fn check(project: &Project, out: &mut Sink) {
    for EntryPackage { server, place, label, state } in &project.packages {
        let (severity, message) = match state {
            PackageState::Missing(lack) => (Medium, format!("server `{server}` runs `{label}`: {lack}")),
            PackageState::Read { notice: Some(notice), .. } => {
                (Low, format!("server `{server}` runs `{label}`, which {notice}"))
            }
            PackageState::Read { .. } => continue,
        };
        out.add(severity, place, message).server(server).key(label).harmless();
    }
}
