//! A policy's effect on findings.

use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::civil::Date;

use super::{Ignore, Policy};
use crate::check::rules::stale_ignore;
use crate::check::rules::{Finding, State};
use crate::repo::discover::Scope;
use crate::support::patterns::PatternIndex;
use crate::support::problem::Problem;
use crate::support::severity::Severity;

impl Policy {
    /// Gives a finding the severity that the policy sets for its rule. False if the rule is off.
    pub fn grade(&self, finding: &mut Finding) -> bool {
        let Some(level) = self.rules.get(finding.rule.code) else { return true };
        let Some(severity) = level.set.unwrap_or(Some(finding.severity)).max(level.floor) else { return false };
        // Raising `unpinned-package` must not raise its note that a package is pinned.
        let is_note = finding.severity == Severity::Info && finding.rule.worst() > Severity::Info;
        if !is_note {
            finding.severity = severity;
        }
        true
    }

    fn refusal(&self, ignore: &Ignore, today: Date) -> Option<String> {
        self.limits.refusal(ignore.rule, ignore.expires, today).filter(|_| !ignore.shared)
    }

    /// A warning for each ignore that the limits refuse.
    pub fn refused(&self, today: Date) -> impl Iterator<Item = Problem> {
        self.ignores.iter().filter_map(move |ignore| {
            let message = format!("this ignore is not applied: {}", self.refusal(ignore, today)?);
            Some(Problem {
                position: Some(ignore.place.position()),
                ..Problem::warning(&ignore.place.file.path, message)
            })
        })
    }

    /// Marks the findings that an ignore covers, and returns findings about the ignores that have gone stale.
    ///
    /// An ignore counts as matching nothing only if the scan `looked_for` all that it could cover.
    pub fn ignore(
        &self,
        findings: &mut [Finding],
        scope: &Scope,
        today: Date,
        fail_on: super::FailOn,
        looked_for: impl Fn(&Ignore) -> bool,
    ) -> Vec<Finding> {
        let expiry = |ignore: &Ignore| ignore.expires.filter(|end| *end < today);
        // By the narrowest key that each gives, so that a finding is not compared with every ignore.
        let mut live = HashMap::<_, PatternIndex<usize>>::new();
        for (at, ignore) in self.ignores.iter().enumerate().filter(|(_, ignore)| expiry(ignore).is_none()) {
            let key = ignore.fingerprint.as_ref().or(ignore.tool.as_ref()).or(ignore.server.as_ref());
            live.entry((ignore.rule.code, key.cloned())).or_default().add(&format!("{}*", ignore.path_start()), at);
        }
        let mut matched = HashSet::new();
        for finding in findings.iter_mut().filter(|_| !live.is_empty()) {
            let keys = [
                Some(finding.fingerprint.clone()),
                finding.former_fingerprint.clone(),
                finding.tool.clone(),
                finding.server.clone(),
                None,
            ];
            let (path, alike) = (scope.in_root(finding.path()), keys.map(|key| live.get(&(finding.rule.code, key))));
            let candidates: BTreeSet<_> =
                alike.iter().flatten().flat_map(|by_path| by_path.candidates(&path)).collect();
            for at in candidates {
                if self.ignores[*at].matches(finding, scope) {
                    matched.insert(*at);
                    match self.refusal(&self.ignores[*at], today) {
                        Some(refusal) => _ = finding.note(format!("an ignore matches, but {refusal}")),
                        None => self.ignores[*at].cover(finding, scope, fail_on),
                    }
                }
            }
        }
        let stale = self.ignores.iter().enumerate().filter_map(|(at, ignore)| match expiry(ignore) {
            Some(end) => Some(stale_ignore::expired(&ignore.to_string(), &ignore.place, end)),
            None => (!matched.contains(&at) && !ignore.shared && looked_for(ignore))
                .then(|| stale_ignore::unused(&ignore.to_string(), &ignore.place)),
        });
        stale.collect()
    }
}

impl Finding {
    /// Why no ignore can cover it, or none that `is_added` by the change under review.
    pub fn bar_to_ignores(&self, is_added: bool) -> Option<&'static str> {
        match () {
            () if self.replaces_secret => Some("no ignore covers a secret that the change replaced"),
            () if is_added && self.severity == Severity::Critical && self.commit.is_none() => {
                Some("an ignore that the change adds cannot cover a critical finding")
            }
            () => None,
        }
    }
}

impl Ignore {
    fn cover(&self, finding: &mut Finding, scope: &Scope, fail_on: super::FailOn) {
        let is_own_excuse =
            self.added && !self.shared && finding.state == State::New && fail_on.is_met_by(finding.severity);
        let refusal = match () {
            () if let Some(refusal) = finding.bar_to_ignores(self.added) => refusal,
            () if finding.outlived_ignore && self.fingerprint.is_some() => {
                "it was written for an earlier secret in this place"
            }
            () if finding.breaks_central_list && !self.shared => {
                "a repository's ignore cannot lift the organisation's list"
            }
            () if is_own_excuse && !self.singles_out(finding, scope) => {
                "one that the change adds must name the fingerprint, or the exact path with the server or tool"
            }
            () => {
                finding.state = State::Ignored;
                finding.note(format!("ignored: {}", self.reason));
                return;
            }
        };
        finding.note(format!("an ignore matches, but {refusal}"));
    }

    /// What it covers, in words that a reviewer can follow: a fingerprint alone says nothing.
    pub fn described(&self, findings: &HashMap<&str, &Finding>, scope: &Scope) -> String {
        let Some(found) = self.fingerprint.as_deref().and_then(|fingerprint| findings.get(fingerprint)) else {
            return self.to_string();
        };
        let path = Some((scope.in_root(found.path()), Default::default()));
        Self { path, server: found.server.clone(), tool: found.tool.clone(), fingerprint: None, ..self.clone() }
            .to_string()
    }

    /// What every path that it covers starts with.
    fn path_start(&self) -> &str {
        let pattern =
            self.path.as_ref().map(|(pattern, _)| pattern.trim().trim_start_matches("./").trim_end_matches('/'));
        let anchored = pattern.filter(|pattern| pattern.contains('/')).unwrap_or_default().trim_start_matches('/');
        anchored.split(['*', '?', '[', '{', '\\']).next().unwrap_or_default().trim_end_matches('/')
    }

    fn singles_out(&self, finding: &Finding, scope: &Scope) -> bool {
        let path = self.path.as_ref().map(|(pattern, _)| pattern.trim_start_matches("./").trim_start_matches('/'));
        let is_exact = path == Some(&scope.in_root(finding.path()));
        self.fingerprint.is_some() || is_exact && (self.server.is_some() || self.tool.is_some())
    }

    fn matches(&self, finding: &Finding, scope: &Scope) -> bool {
        let agrees = |wanted: &Option<String>, found: &Option<String>| wanted.is_none() || wanted == found;
        self.rule.code == finding.rule.code
            && agrees(&self.server, &finding.server)
            && agrees(&self.tool, &finding.tool)
            && self
                .fingerprint
                .as_ref()
                .is_none_or(|named| *named == finding.fingerprint || Some(named) == finding.former_fingerprint.as_ref())
            && self.path.as_ref().is_none_or(|(_, pattern)| pattern.covers(&scope.in_root(finding.path())))
    }
}
