//! From the rules' findings to the ones that are reported.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::check::policy::Policy;
use crate::check::rules::Finding;
use crate::model::Project;
use crate::repo::discover::Scope;
use crate::support::severity::Severity;

pub fn findings(project: &Project, context: &crate::check::rules::Context, policy: &Policy) -> Vec<Finding> {
    let mut findings = super::package_findings::settle(crate::check::rules::check(project, context), project, context);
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
