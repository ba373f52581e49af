//! Telling what a change adds from what its base already had.

use std::collections::{HashMap, HashSet};

use crate::check::rules::{Finding, State};
use crate::model::{File, FileKind, Project};
use crate::support::severity::Severity;

#[derive(PartialEq, Eq, Hash)]
struct Identity {
    /// `None` for a file that only one side has, which may have been renamed.
    path: Option<String>,
    what: [String; 4],
}

/// A secret is the same while its value and file are. Other findings are the same while what they are about is.
fn identity(finding: &Finding, other_side: &Project) -> Identity {
    let path = other_side.file(finding.path()).map(|_| finding.path().to_owned());
    let what = match &finding.secret {
        Some(secret) => ["secret", secret, "", ""],
        None => {
            // A capture without a name is called after its file, and so changes name with it.
            let named_by_file =
                |server: &&str| path.is_none() && crate::support::paths::stem(finding.path()) == *server;
            let server = finding.server.as_deref().filter(|server| !named_by_file(server)).unwrap_or_default();
            [finding.rule.code, server, finding.tool.as_deref().unwrap_or_default(), &finding.key]
        }
    };
    Identity { what: what.map(str::to_owned), path }
}

pub fn mark_existing(findings: &mut [Finding], project: &Project, before: &[Finding], base: &Project) {
    let mut unmatched = HashMap::<Identity, Vec<Severity>>::new();
    for finding in before {
        unmatched.entry(identity(finding, project)).or_default().push(finding.severity);
    }
    unmatched.values_mut().for_each(|severities| severities.sort_unstable());
    let slot = |finding: &Finding| (finding.server.clone(), finding.key.clone());
    let secret_slots: HashSet<_> = before.iter().filter(|finding| finding.secret.is_some()).map(slot).collect();
    // Worst first, so that each takes the base's worst.
    let mut in_order: Vec<&mut Finding> = findings.iter_mut().collect();
    in_order.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    for finding in in_order {
        let severity = finding.severity;
        let earlier =
            unmatched.get_mut(&identity(finding, base)).and_then(|left| left.pop_if(|earlier| *earlier >= severity));
        if earlier.is_some() {
            finding.state = State::Existing;
        } else {
            finding.replaces_secret = finding.secret.is_some() && secret_slots.contains(&slot(finding));
        }
    }
}

/// A file that the base could not read either, and that the change leaves as it is, only warns.
pub fn forgive_old_breakage(project: &mut Project, base: &Project) {
    let broken_before: HashSet<&str> = base.problems.iter().map(|problem| problem.path.as_str()).collect();
    // A checkout may have changed the line ends.
    let content = |file: &File| file.document.text.replace('\r', "");
    let old_texts: HashSet<String> = base
        .files
        .iter()
        .filter(|file| file.kind == FileKind::Unreadable || broken_before.contains(file.path()))
        .map(content)
        .collect();
    let unchanged: HashSet<String> = project
        .problems
        .iter()
        .filter_map(|problem| project.file(&problem.path))
        .filter(|file| old_texts.contains(&content(file)))
        .map(|file| file.path().to_owned())
        .collect();
    for problem in project.problems.iter_mut().filter(|problem| problem.fatal && unchanged.contains(&problem.path)) {
        problem.fatal = false;
        problem.message.push_str(" (as in the base)");
    }
}
