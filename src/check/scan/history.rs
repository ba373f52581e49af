//! Secrets that are gone from the files and live on in commits.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::{Options, Source, Sources};
use crate::check::policy::Policy;
use crate::check::rules;
use crate::check::rules::{Finding, State};
use crate::model::Project;
use crate::repo::discover::{self, Role, Scope, Selection};
use crate::repo::git::{Reader, Version};
use crate::support::problem::Problem;
use crate::support::severity::Severity;

/// Under `--history` every earlier commit counts. Otherwise, under `--diff-base`, the commits of the change do.
pub fn findings(
    scope: &Scope,
    sources: &Sources,
    options: &Options,
    policy: &Policy,
    project: &mut Project,
    base: Option<&Project>,
) -> anyhow::Result<Vec<Finding>> {
    let base_commit = match sources.base {
        Some(Source::Commit(commit)) => Some(commit),
        _ => None,
    };
    if !options.history && options.diff_base.is_none() {
        return Ok(Vec::new());
    }
    let reader = sources.repository()?.reader();
    let Some(tip) = reader.head()? else { return Ok(Vec::new()) };
    let known = |project: &Project| {
        project.files.iter().flat_map(|file| &file.secrets).map(|secret| secret.value.to_string()).collect::<Vec<_>>()
    };
    let mut seen: HashSet<String> = known(project).into_iter().collect();
    let mut findings = Vec::new();
    let mut search = |tip, stop, seen: &mut HashSet<String>, state| {
        let versions = sources.repository()?.versions(tip, stop, &|path| Selection::is_candidate(path, false))?;
        let mut found = secrets_in(scope, sources, &versions, project)?;
        found.retain_mut(|finding| {
            finding.secret.iter().all(|secret| seen.insert(secret.to_string())) && policy.grade(finding)
        });
        findings.extend(found.into_iter().map(|finding| Finding { state, ..finding }));
        anyhow::Ok(())
    };
    if let Some(commit) = base_commit.filter(|_| options.history) {
        search(commit, None, &mut seen, State::Existing)?;
    }
    seen.extend(base.map(known).unwrap_or_default());
    search(tip, base_commit, &mut seen, State::New)?;
    // Failing would only teach people to rewrite the branch, which does not take back what was pushed.
    for finding in findings.iter_mut().filter(|finding| base_commit.is_some() && finding.state == State::New) {
        finding.severity = finding.severity.min(Severity::Medium);
    }
    if options.history && reader.is_shallow() {
        let message = "this clone is shallow, so --history cannot see every commit; run `git fetch --unshallow`, or check out with `fetch-depth: 0`";
        project.problems.push(Problem::error(&scope.display(&scope.root.join(".git")), message));
    }
    Ok(findings)
}

/// Oldest first.
fn secrets_in(
    scope: &Scope,
    sources: &Sources,
    versions: &[Version],
    project: &mut Project,
) -> anyhow::Result<Vec<Finding>> {
    let (chooser, repository) = (discover::Chooser::new(scope), sources.repository()?);
    let is_config = |selection: &Selection| selection.role == Role::Data || selection.known.is_some();
    let mut blobs = HashSet::new();
    let mut chosen = Vec::new();
    for (age, version) in versions.iter().enumerate() {
        let selection = chooser.select(&version.entry.path).into_iter().find(is_config);
        chosen.extend(selection.filter(|_| blobs.insert(version.entry.id)).map(|selection| (age, version, selection)));
    }
    if chosen.is_empty() {
        return Ok(Vec::new());
    }
    let reader = repository.reader();
    let storage_order = reader.storage_order();
    chosen.sort_by_cached_key(|(_, version, _)| storage_order(version.entry.id));
    // The threads take turns, which keeps that order.
    let read = chosen.iter().par_bridge().map_init(
        || repository.reader(),
        |reader, (age, version, selection)| Ok((*age, in_version(scope, reader, version, *selection)?)),
    );
    let mut read = read.collect::<anyhow::Result<Vec<_>>>()?;
    read.sort_unstable_by_key(|(age, _)| *age);
    let mut findings = Vec::new();
    for (_, found) in read {
        match found {
            Ok(found) => findings.extend(found),
            Err(problem) => project.problems.push(problem),
        }
    }
    let distinct: HashMap<&str, _> = findings
        .iter()
        .filter(|finding| finding.severity > Severity::Low)
        .filter_map(|finding| finding.secret.as_ref())
        .map(|secret| (secret.as_str(), secret))
        .collect();
    project.past_secrets.extend(distinct.into_values().cloned());
    Ok(findings)
}

/// The inner error is a warning: no later commit could mend it.
fn in_version(
    scope: &Scope,
    reader: &Reader,
    version: &Version,
    selection: Selection,
) -> anyhow::Result<Result<Vec<Finding>, Problem>> {
    let shown = || scope.display(&scope.root.join(&version.entry.path));
    let bytes = match reader.blob(version.entry.id)? {
        Some(bytes) if !selection.needs_screening() || selection.is_cued_by(&bytes) => bytes,
        None if !selection.is_by_content_alone() => {
            let message = format!("in commit {}: {}", version.commit.to_hex_with_len(12), discover::TOO_LARGE);
            return Ok(Err(Problem::warning(&shown(), message)));
        }
        _ => return Ok(Ok(Vec::new())),
    };
    let file = crate::read::file(&selection.input(shown(), bytes)).0.filter(|file| !file.secrets.is_empty());
    Ok(Ok(file.map(|file| rules::secrets_in_commit(&file, &version.commit.to_string())).unwrap_or_default()))
}
