//! Combining policies, so that neither a change nor a repository can switch off the gate above it.

use std::collections::HashMap;

use jiff::civil::Date;

use super::{FailOn, Ignore, Policy};
use crate::check::rules;
use crate::support::syntax::Text;

impl Policy {
    /// The policy for reviewing a change: the base's, with the change's own ignores.
    pub fn for_change(base: &Self, changed: &Self) -> Self {
        // For what each of the base's ignores covers, the last day on which one does.
        let mut covered = HashMap::new();
        for ignore in &base.ignores {
            let until = covered.entry(ignore.to_string()).or_insert(Date::MIN);
            *until = ignore.last_day().max(*until);
        }
        let is_added =
            |ignore: &Ignore| covered.get(&ignore.to_string()).is_none_or(|until| *until < ignore.last_day());
        let ignores = changed.ignores.iter().map(|ignore| Ignore { added: is_added(ignore), ..ignore.clone() });
        Self { ignores: ignores.collect(), ..base.clone() }
    }

    /// This organisation's policy, with a repository's ignores and whatever of its settings is stricter.
    pub fn tightened_by(mut self, repository: Self) -> Self {
        self.ignores.iter_mut().for_each(|ignore| ignore.shared = true);
        self.fail_on = self.fail_on.or(Some(FailOn::DEFAULT)).min(repository.fail_on.or(Some(FailOn::Never)));
        for (code, level) in repository.rules {
            self.rules.entry(code).or_default().floor = level.set.flatten();
        }
        self.servers.central = (self.servers.allow.len(), self.servers.deny.len());
        self.servers.allow.extend(repository.servers.allow);
        self.servers.deny.extend(repository.servers.deny);
        self.ignores.extend(repository.ignores);
        self.limits.forbid.extend(repository.limits.forbid);
        self.limits.max_days = self.limits.max_days.into_iter().chain(repository.limits.max_days).min();
        self
    }

    /// Drops the ignores that are meant for other repositories than the one with these names.
    pub fn narrow_to(&mut self, names: &[String]) {
        let names = names
            .iter()
            .map(|name| name.trim_end_matches('/').trim_end_matches(".git").replace(':', "/").to_lowercase());
        // A pattern may leave out the host or the folders above.
        let endings = |name: String| {
            Vec::from_iter(name.match_indices('/').map(|(at, _)| at + 1).chain([0]).map(|at| name[at..].to_owned()))
        };
        let names: Vec<String> = names.flat_map(endings).collect();
        let fits = |pattern: &String| {
            let pattern = pattern.trim_end_matches(".git").replace(':', "/").to_lowercase();
            names.iter().any(|name| crate::support::words::matches_wildcard(&pattern, name))
        };
        self.ignores.retain(|ignore| ignore.repository.as_ref().is_none_or(fits));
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
    fn last_day(&self) -> Date {
        self.expires.unwrap_or(Date::MAX)
    }
}
