//! From the rules' findings to the ones that are reported.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::check::policy::Policy;
use crate::check::rules::{self, Context, Finding};
use crate::model::Project;
use crate::repo::discover::Scope;
use crate::support::severity::Severity;

type Side<'a> = (&'a Project, &'a Context);

/// Those of a project, and those of its base.
pub fn findings(head: Side, base: Option<Side>, policy: &Policy) -> (Vec<Finding>, Vec<Finding>) {
    let Some(base) = base else { return (graded(rules::check(head.0, head.1), head, policy), Vec::new()) };
    let (of_head, of_base) = rules::check_both(head, base);
    rayon::join(|| graded(of_head, head, policy), || graded(of_base, base, policy))
}

fn graded(findings: Vec<Finding>, (project, context): Side, policy: &Policy) -> Vec<Finding> {
    let mut findings = super::package_findings::settle(findings, project, context);
    findings.retain_mut(|finding| policy.grade(finding));
    for finding in findings.iter_mut().filter(|finding| finding.secret.is_none() && finding.severity > Severity::Low) {
        if project.file(finding.path()).is_some_and(|file| file.sample) {
            finding
                .note(format!("lowered from {}, since the file is a test, an example or a backup", finding.severity));
            finding.severity = Severity::Low;
        }
    }
    findings
}

/// A fingerprint comes from what a finding is about, never from a position or a secret.
pub fn fingerprint(findings: &mut [Finding], scope: &Scope) {
    let mut seen = HashMap::<String, usize>::new();
    for finding in findings {
        let identity = identity(finding, finding.commit.as_deref(), scope);
        let repeat = seen.entry(identity.clone()).or_default();
        finding.fingerprint = digest(&identity, *repeat);
        *repeat += 1;
    }
}

/// What a past secret's fingerprint was while its file held it.
pub fn fingerprint_in_file(finding: &Finding, scope: &Scope) -> String {
    digest(&identity(finding, None, scope), 0)
}

fn identity(finding: &Finding, commit: Option<&str>, scope: &Scope) -> String {
    let [server, tool] = [&finding.server, &finding.tool].map(|part| part.as_deref().unwrap_or_default());
    [finding.rule.code, &scope.in_root(finding.path()), server, tool, commit.unwrap_or_default(), &finding.key]
        .join("\0")
}

fn digest(identity: &str, repeat: usize) -> String {
    crate::support::fingerprint::hex(format!("{identity}\0{repeat}").as_bytes())[..32].to_owned()
}

pub fn sort(findings: &mut [Finding]) {
    fn order(finding: &Finding) -> impl Ord {
        (finding.state, Reverse(finding.severity), finding.path(), finding.place.span, finding.rule.code)
    }
    findings.sort_by(|a, b| order(a).cmp(&order(b)));
}
