//! Which policy a scan runs under.

use anyhow::Context;

use super::Options;
use crate::check::policy::{self, Ignore, Policy};
use crate::check::rules::Finding;
use crate::repo::discover::Finder;
use crate::repo::discover::Scope;
use crate::repo::sources::Sources;
use crate::support::problem::Problem;

#[derive(Default)]
pub struct Resolved {
    pub policy: Policy,
    /// What the change under review does to weaken it.
    pub changes: Changes,
    pub problems: Vec<Problem>,
}

#[derive(Default)]
pub struct Changes {
    ignores: Vec<Ignore>,
    /// The run's policy comes from elsewhere.
    are_pending: bool,
    loosenings: Vec<String>,
}

impl Changes {
    /// Each as a predicate.
    pub fn in_words(&self, findings: &[Finding], scope: &Scope) -> Vec<String> {
        let findings = findings
            .iter()
            .take_while(|_| !self.ignores.is_empty())
            .map(|finding| (&*finding.fingerprint, finding))
            .collect();
        let pending = if self.are_pending { " (not applied in this run)" } else { "" };
        let ignores = self.ignores.iter().map(|ignore| {
            format!("adds an ignore of {}{pending}: {}", ignore.described(&findings, scope), ignore.reason)
        });
        ignores
            .chain(self.loosenings.iter().map(|loosening| format!("loosens the policy once it is merged: {loosening}")))
            .collect()
    }
}

pub fn resolve(scope: &Scope, sources: &Sources, options: &Options) -> anyhow::Result<Resolved> {
    let mut resolved = Resolved::default();
    if !options.no_config {
        resolved.of_repository(scope, sources, options)?;
    }
    resolved.policy.fail_on.take_if(|_| options.is_audit);
    if let Some(path) = &options.config {
        let shown = path.to_string_lossy();
        let bytes = std::fs::read(path)
            .with_context(|| format!("cannot read {shown}, which --config or MCPLATCH_CONFIG names"))?;
        let organisation = resolved.parsed(policy::parse(&shown, &bytes), true);
        let own = std::mem::take(&mut resolved.policy);
        // A repository that leaves a setting out has not loosened it.
        let mut stated = Policy {
            fail_on: own.fail_on.or(organisation.fail_on),
            servers: organisation.servers.clone(),
            ..own.clone()
        };
        stated.rules = organisation.rules.clone().into_iter().chain(stated.rules).collect();
        for loosening in stated.loosenings_of(&organisation) {
            let message = format!("not applied, since it would loosen {shown}: {loosening}");
            resolved.problems.push(Problem::warning(policy::PATHS[0], message));
        }
        resolved.policy = organisation.tightened_by(own);
    } else if options.is_audit {
        resolved.policy = Policy::default().tightened_by(resolved.policy);
    }
    if resolved.policy.ignores.iter().any(|ignore| ignore.repository.is_some()) {
        let origin = sources.repository().ok().and_then(|repository| repository.origin());
        resolved.policy.narrow_to(&Vec::from_iter(options.repository.clone().into_iter().chain(origin)));
    }
    resolved.problems.extend(resolved.policy.refused(crate::support::clock::today()));
    Ok(resolved)
}

impl Resolved {
    fn of_repository(&mut self, scope: &Scope, sources: &Sources, options: &Options) -> anyhow::Result<()> {
        let own = self.read(scope, &sources.finder(scope, &sources.head), true);
        // A broken policy in the base must not block the change that mends it.
        let base = sources.base.as_ref().map(|base| self.read(scope, &sources.finder(scope, base), false));
        self.policy = base.as_ref().map_or_else(|| own.clone(), |base| Policy::for_change(base, &own));
        self.changes = Changes {
            ignores: self.policy.ignores.iter().filter(|ignore| ignore.added).cloned().collect(),
            are_pending: options.policy_from.is_some(),
            loosenings: base.iter().flat_map(|base| own.loosenings_of(base)).collect(),
        };
        if let Some(revision) = &options.policy_from {
            let tree = sources.commit(revision).context("--policy-from")?;
            self.policy = self.read(scope, &sources.finder(scope, &tree), true);
        }
        Ok(())
    }

    fn read(&mut self, scope: &Scope, finder: &Finder, required: bool) -> Policy {
        let folders = scope.lone_folder().map(|(_, prefix)| prefix).into_iter().chain([String::new()]);
        for folder in folders {
            let mut present = policy::PATHS.into_iter().filter_map(|path| {
                let path = format!("{folder}{path}");
                let bytes = finder.file(&path).transpose()?;
                Some((scope.display(&scope.root.join(path)), bytes))
            });
            let Some((shown, bytes)) = present.next() else { continue };
            if let Some((hidden, _)) = present.next().filter(|_| required) {
                self.problems.push(Problem::warning(&hidden, format!("not applied, since {shown} comes first")));
            }
            let bytes = bytes.map_err(|gap| vec![Problem::error(&shown, gap.message)]);
            return self.parsed(bytes.and_then(|bytes| policy::parse(&shown, &bytes)), required);
        }
        Policy::default()
    }

    fn parsed(&mut self, result: Result<Policy, Vec<Problem>>, required: bool) -> Policy {
        result.unwrap_or_else(|problems| {
            self.problems.extend(problems.into_iter().map(|problem| match required {
                true => problem,
                false => Problem {
                    fatal: false,
                    message: format!("in the base, so the defaults apply: {}", problem.message),
                    ..problem
                },
            }));
            Policy::default()
        })
    }
}
