//! Secrets that are gone from the files and live on in commits.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::{Options, judge};
use crate::check::policy::{self, Policy};
use crate::check::rules::{self, Finding, State};
use crate::model::Project;
use crate::repo::discover::{Finder, Role, Scope, Use};
use crate::repo::git::{Repository, Version};
use crate::repo::sources::Sources;
use crate::support::gap::{Cause, Gap};
use crate::support::problem::Problem;

/// What the commits hold, each with the age of the first commit that does.
#[derive(Default)]
pub struct Past {
    /// Every secret's finding, oldest first, also where the files still hold it.
    secrets: Vec<(usize, Finding)>,
    /// The text of each version of the policy.
    policies: Vec<(usize, String)>,
    ages: usize,
}

impl Past {
    /// Under `--history` every earlier commit counts. Otherwise, under `--diff-base`, the commits of the change do.
    pub fn read(scope: &Scope, sources: &Sources, options: &Options, project: &mut Project) -> anyhow::Result<Self> {
        let mut past = Self::default();
        if !options.history && options.mode.diff_base.is_none() {
            return Ok(past);
        }
        let (repository, finder) = (sources.repository()?, sources.finder(scope, &sources.head));
        let Some(tip) = repository.head()? else { return Ok(past) };
        // A file that is live through a link or a reference has no telling path of its own.
        let live: HashSet<String> = project.files.iter().map(|file| scope.in_root(file.path())).collect();
        let keep = |path: &str| Use::is_candidate(path, false) || live.contains(path);
        let old = sources.base_commit.filter(|_| options.history).map(|base| (base, None, State::Existing));
        for (tip, stop, state) in old.into_iter().chain([(tip, sources.base_commit, State::New)]) {
            past.add(repository, &finder, &repository.versions(tip, stop, &keep)?, state, project);
        }
        let values = past.secrets.iter().filter_map(|(_, finding)| finding.secret.as_ref());
        let distinct: HashMap<&str, _> = values.map(|secret| (secret.as_str(), secret)).collect();
        project.past_secrets.extend(distinct.into_values().cloned());
        if options.history && repository.is_shallow() {
            let message = "this clone is shallow, so --history cannot see every commit; run `git fetch --unshallow`, or check out with `fetch-depth: 0`";
            project.problems.push(Problem::error(&finder.shown(".git"), message));
        }
        Ok(past)
    }

    fn add(
        &mut self,
        repository: &Repository,
        finder: &Finder,
        versions: &[Version],
        state: State,
        project: &mut Project,
    ) {
        let (mut blobs, mut chosen) = (HashSet::new(), Vec::new());
        for version in versions {
            if policy::PATHS.contains(&&*version.path) {
                let text =
                    repository.blob(&version.path, version.id).map(|bytes| crate::support::syntax::decode(&bytes));
                self.policies.extend(text.ok().map(|text| (self.ages + version.age, text)));
            }
            let mut uses = finder.uses(&version.path);
            uses.extend(project.file(&finder.shown(&version.path)).and_then(|file| file.use_by_reference()));
            uses.retain(|usage| {
                usage.role != Role::Code && blobs.insert((version.id, usage.role, usage.known.is_some()))
            });
            chosen.extend((!uses.is_empty()).then_some((version, uses)));
        }
        // For a few versions, opening each pack's index costs more than their order saves.
        if chosen.len() > 50 {
            let place = repository.storage_order();
            chosen.sort_by_cached_key(|(version, _)| place(version.id));
        }
        // The threads take turns, which keeps the order.
        let read =
            chosen.iter().par_bridge().map(|(version, uses)| (*version, in_version(repository, finder, version, uses)));
        let mut read: Vec<_> = read.collect();
        read.sort_unstable_by_key(|(version, _)| (version.age, &version.path));
        for (version, found) in read {
            match found {
                Ok(found) => self
                    .secrets
                    .extend(found.into_iter().map(|finding| (self.ages + version.age, Finding { state, ..finding }))),
                Err(gap) => project.gaps.extend(gap),
            }
        }
        self.ages += versions.last().map_or(0, |last| last.age + 1);
    }

    /// The findings about secrets that the project no longer holds, once each. `current` are the project's own findings.
    ///
    /// A finding in a file has a fingerprint without a commit. An ignore that names it stays with the secret that it
    /// was written for, also once that is removed, and covers no other secret in the same place.
    pub fn findings(
        self,
        current: &mut [Finding],
        sides: (&Project, Option<&Project>),
        policy: &Policy,
        scope: &Scope,
    ) -> Vec<Finding> {
        let ignored: HashSet<&str> = policy.ignores.iter().filter_map(|ignore| ignore.fingerprint.as_deref()).collect();
        let mut meant = HashMap::<String, String>::new();
        for (age, finding) in self.secrets.iter().filter(|_| !ignored.is_empty()) {
            let slot = judge::fingerprint_in_file(finding, scope);
            let written = || self.policies.iter().find(|(_, text)| text.contains(&slot)).map(|(age, _)| age);
            if ignored.contains(&*slot)
                && (!meant.contains_key(&slot) || written().is_none_or(|written| age <= written))
            {
                meant.extend(finding.secret.as_ref().map(|secret| (slot, secret.to_string())));
            }
        }
        let is_committed = |slot: &str| self.policies.iter().any(|(_, text)| text.contains(slot));
        for finding in current.iter_mut().filter(|finding| finding.secret.is_some()) {
            let other =
                meant.get(&finding.fingerprint).filter(|meant| Some(meant.as_str()) != finding.secret.as_deref());
            finding.outlived_ignore = other.is_some() && is_committed(&finding.fingerprint);
        }
        let values = |project: &'_ Project| -> HashSet<String> {
            project.files.iter().flat_map(|file| &file.secrets).map(|secret| secret.value.to_string()).collect()
        };
        let (mut seen, in_base) = (values(sides.0), sides.1.map(values).unwrap_or_default());
        let mut findings = Vec::new();
        for (_, mut finding) in self.secrets {
            let value = finding.secret.as_deref().unwrap_or_default().to_owned();
            if finding.state == State::New && in_base.contains(&value)
                || !seen.insert(value.clone())
                || !policy.grade(&mut finding)
            {
                continue;
            }
            let slot = judge::fingerprint_in_file(&finding, scope);
            finding.former_fingerprint = (meant.get(&slot) == Some(&value)).then_some(slot);
            findings.push(finding);
        }
        findings
    }
}

/// No later commit could mend a gap here, so none is live.
fn in_version(
    repository: &Repository,
    finder: &Finder,
    version: &Version,
    uses: &[Use],
) -> Result<Vec<Finding>, Option<Gap>> {
    let (shown, commit) = (finder.shown(&version.path), version.commit.to_string());
    let bytes = repository.blob(&shown, version.id).map_err(|gap| {
        let is_bulk = gap.cause == Cause::Limit && uses.iter().all(|usage| usage.may_be_unrelated(&shown));
        (!is_bulk).then(|| Gap { message: format!("in commit {}: {}", &commit[..12], gap.message), ..gap })
    })?;
    let cued = uses.iter().filter(|usage| !usage.needs_screening(&shown) || usage.is_cued_by(&bytes));
    let files =
        cued.filter_map(|usage| crate::read::file(&usage.input(shown.clone(), shown.clone(), bytes.clone())).file);
    let file = files.reduce(|mut file, other| {
        file.absorb(other);
        file
    });
    Ok(file.map(|file| rules::secrets_in_commit(&file, &commit)).unwrap_or_default())
}
