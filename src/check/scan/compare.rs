//! Telling what a change adds from what its base already had.

use std::collections::{HashMap, HashSet};

use super::Outcome;
use crate::check::rules::{Finding, State};
use crate::model::Project;
use crate::support::order::Order;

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
    let mut unmatched = HashMap::<Identity, Vec<&Finding>>::new();
    for finding in before {
        unmatched.entry(identity(finding, project)).or_default().push(finding);
    }
    unmatched.values_mut().for_each(|earlier| earlier.order_by_key(|finding| finding.severity));
    let slot = |finding: &Finding| (finding.server.clone(), finding.key.clone());
    let secret_slots: HashSet<_> = before.iter().filter(|finding| finding.secret.is_some()).map(slot).collect();
    // Worst first, so that each takes the base's worst.
    let mut in_order: Vec<&mut Finding> = findings.iter_mut().collect();
    in_order.order_by_key(|finding| std::cmp::Reverse(finding.severity));
    for finding in in_order {
        let covers = |earlier: &&Finding| {
            let known: HashSet<&String> = earlier.evidence.iter().collect();
            earlier.severity >= finding.severity && finding.evidence.iter().all(|part| known.contains(part))
        };
        // The search is bounded, so that many alike findings stay linear. Past the bound they count as new.
        let take = |left: &mut Vec<&Finding>| {
            let from_end = left.iter().rev().take(256).position(covers)?;
            Some(left.remove(left.len() - 1 - from_end).severity)
        };
        let earlier = unmatched.get_mut(&identity(finding, base)).and_then(take);
        if earlier.is_some() {
            finding.state = State::Existing;
        } else {
            finding.replaces_secret = finding.secret.is_some() && secret_slots.contains(&slot(finding));
        }
    }
}

/// A merge adds only what neither parent has. `other` is the same scan with another parent as its base.
pub fn excuse_what_parent_has(outcome: &mut Outcome, other: &Outcome) {
    let states: HashMap<&str, State> =
        other.findings.iter().map(|finding| (&*finding.fingerprint, finding.state)).collect();
    for finding in outcome.findings.iter_mut().filter(|finding| finding.state == State::New) {
        finding.state = states.get(&*finding.fingerprint).copied().unwrap_or(State::Existing);
    }
    let failing: HashSet<&str> =
        other.project.problems.iter().filter(|problem| problem.fatal).map(|problem| &*problem.path).collect();
    outcome.project.problems.iter_mut().for_each(|problem| problem.fatal &= failing.contains(&*problem.path));
}
