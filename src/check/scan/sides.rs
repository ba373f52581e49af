//! Reading the two sides of a scan: the state under review, and its base.

use crate::detect::secrets::Secret;
use std::collections::HashSet;

use super::Options;
use crate::check::drift::Locks;
use crate::model::Project;
use crate::read::Loader;
use crate::repo::discover::{Finder, Found, Role, Scope, Use};
use crate::repo::sources::Sources;
use crate::support::paths;

type Wanted<'a> = &'a (dyn Fn(&str) -> bool + Sync);

pub fn read(scope: &Scope, sources: &Sources, locks: &Locks, options: &Options) -> (Project, Option<Project>) {
    let Some(base) = &sources.base else { return (head(scope, sources, locks, options, &|_| true), None) };
    let changed: Option<HashSet<String>> =
        sources.changes(&|path| Use::is_candidate(path, scope.source) || path.ends_with(paths::LOCK));
    let is_changed = |path: &str| changed.as_ref().is_none_or(|changed| changed.contains(path));
    let both = |wanted: Wanted| {
        let project = head(scope, sources, locks, options, wanted);
        let paths = project.files.iter().map(|file| file.path()).chain(project.gaps.iter().map(|gap| &*gap.path));
        let read: HashSet<String> = paths.map(|path| scope.in_root(path)).collect();
        let (finder, mut loader) = (sources.finder(scope, base), Loader::default());
        let found = finder.walk(&|path| read.contains(path) || is_changed(path));
        loader.add_tree(&finder, found.join(of_lock(&finder, locks.base_files())));
        (project, Some(loader.finish()))
    };
    if options.mode.staged && !scope.source && !scope.verbose && options.baselines.is_empty() {
        // A file that only its content selects can take part in a new finding only if some config or capture changes.
        let (project, base) = both(&is_changed);
        let files = project.files.iter().chain(base.iter().flat_map(|base| &base.files));
        let mut telling =
            files.filter(|file| file.config.is_some() || !file.captures.is_empty() || file.traffic.is_some());
        let is_own = |path: &String| paths::file_name(path).starts_with("mcplatch.");
        if !telling.any(|file| is_changed(&scope.in_root(file.path()))) && !changed.iter().flatten().any(is_own) {
            return (project, base);
        }
    }
    both(&|_| true)
}

fn head(scope: &Scope, sources: &Sources, locks: &Locks, options: &Options, wanted: Wanted) -> Project {
    let mut loader = Loader::default();
    loader.add_head(scope, sources, wanted, |finder| of_lock(finder, locks.own_files()));
    loader.add(Found { inputs: options.inputs.clone(), ..Found::default() });
    let mut project = loader.finish();
    if scope.is_home {
        // Claude Code keeps its own login beside the user's servers, and many settings files say nothing of agents.
        let is_login = |secret: &Secret| secret.server.is_none() && secret.name.as_deref() == Some("primaryApiKey");
        let logins = project.files.iter_mut().flat_map(|file| file.secrets.extract_if(.., |secret| is_login(secret)));
        project.past_secrets.extend(logins.map(|secret| secret.value));
        project.problems.retain(|problem| problem.fatal || problem.message != crate::read::HOLDS_NOTHING);
    }
    project
}

/// The files that the lock has records from are live, even where git ignores them or a walk would pass them over.
fn of_lock(finder: &Finder, files: Vec<(String, Role)>) -> Found {
    let (mut found, mut requests) = (Found::default(), Vec::new());
    for (path, role) in files.into_iter().filter(|(path, _)| finder.covers(path) && !finder.is_excluded_by_flag(path)) {
        let Some(mut entry) = finder.resolve(&path) else { continue };
        let by_path =
            finder.uses(&path).into_iter().find(|usage| matches!(usage.role, Role::Data | Role::Instructions));
        let usage = match by_path.filter(|_| role == Role::Data) {
            Some(usage) if usage.is_live(&path) && !entry.ignored => continue,
            Some(usage) => {
                Use { known: usage.known, template_for: usage.template_for, ..Use::referenced(usage.role, None) }
            }
            None => Use::referenced(role, None),
        };
        entry.ignored = false;
        requests.extend(finder.requests(&path, entry, vec![usage], &mut found));
    }
    found.join(finder.open(requests))
}
