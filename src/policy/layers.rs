//! Combining policies, so that neither a change nor a repository can switch off the gate above it.

use super::{FailOn, Ignore, Policy};
use crate::rules;
use crate::syntax::Text;

impl Policy {
    /// The policy for reviewing a change: the base's, with the change's own ignores.
    pub fn for_change(base: &Self, changed: &Self) -> Self {
        let ignores = changed
            .ignores
            .iter()
            .map(|ignore| Ignore { added: !base.ignores.iter().any(|old| old.includes(ignore)), ..ignore.clone() });
        Self { ignores: ignores.collect(), ..base.clone() }
    }

    /// This organisation's policy, with a repository's ignores and whatever of its settings is stricter.
    pub fn tightened_by(mut self, repository: Self) -> Self {
        self.ignores.iter_mut().for_each(|ignore| ignore.shared = true);
        self.fail_on = self.fail_on.or(Some(FailOn::DEFAULT)).min(repository.fail_on.or(Some(FailOn::Never)));
        for (code, level) in repository.rules {
            self.rules.entry(code).or_default().floor = level.set.flatten();
        }
        self.servers.allow.extend(repository.servers.allow);
        self.servers.deny.extend(repository.servers.deny);
        self.ignores.extend(repository.ignores);
        self
    }

    /// Each way in which this policy asks for less than `stricter`, ignores aside.
    pub fn loosenings_of(&self, stricter: &Self) -> Vec<String> {
        let mut found = Vec::new();
        let before = stricter.fail_on.unwrap_or(FailOn::DEFAULT);
        let after = self.fail_on.unwrap_or(FailOn::DEFAULT);
        found.extend((after > before).then(|| format!("`fail-on` goes from {before} to {after}")));
        found.extend(
            self.exclude
                .iter()
                .filter(|glob| !stricter.exclude.contains(glob))
                .map(|glob| format!("`{glob}` is excluded")),
        );
        let public = self.public_tools.iter().filter(|tool| !stricter.public_tools.contains(tool));
        found.extend(public.map(|tool| format!("tool `{tool}` counts as public")));
        for rule in rules::all() {
            let level =
                |policy: &Self| policy.rules.get(rule.code).and_then(|level| level.set).unwrap_or(Some(rule.worst()));
            if level(self) < level(stricter) {
                let now = level(self).map_or("off", |severity| severity.name());
                found.push(format!("{} ({}) is {now}", rule.code, rule.name));
            }
        }
        let lacks = |list: &[Text], pattern: &Text| list.iter().all(|other| other.as_str() != pattern.as_str());
        let denied = stricter.servers.deny.iter().filter(|pattern| lacks(&self.servers.deny, pattern));
        found.extend(denied.map(|pattern| format!("`{pattern}` is no longer denied")));
        for list in &stricter.servers.allow {
            found.extend(self.servers.allow.is_empty().then(|| "the allow list of servers is gone".to_owned()));
            found.extend(
                self.servers
                    .allow
                    .iter()
                    .flatten()
                    .filter(|pattern| lacks(list, pattern))
                    .map(|pattern| format!("`{pattern}` is allowed")),
            );
        }
        found
    }
}

impl Ignore {
    /// Whether this entry covers all that `other` does, for at least as long.
    fn includes(&self, other: &Self) -> bool {
        let lasts = self.expires.is_none_or(|end| other.expires.is_some_and(|other| other <= end));
        lasts && self.to_string() == other.to_string()
    }
}
