//! Reading the two sides of a scan: the state under review, and its base.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use super::Options;
use crate::check::drift::Locks;
use crate::detect::clients;
use crate::detect::secrets::Secret;
use crate::model::Project;
use crate::read::{Loader, Readings};
use crate::repo::discover::{Finder, Found, Role, Scope, Use, syntax_of};
use crate::repo::sources::Sources;
use crate::repo::tree::{Filter, Kind, Tree};
use crate::support::paths;

type Wanted<'a> = &'a (dyn Fn(&str) -> bool + Sync);

/// What the state under review is compared with.
pub enum Base {
    None,
    /// The change touches nothing that is read, so the project is its own base.
    Same,
    Other(Box<Project>),
}

/// The paths at which the index and the base differ. Where those are not known, every path counts as changed.
#[derive(Clone)]
struct Changes(Option<HashSet<String>>);

impl Changes {
    fn include(&self, path: &str) -> bool {
        self.0.as_ref().is_none_or(|changed| changed.contains(path))
    }

    fn may_include(&self, is_meant: impl Fn(&str) -> bool) -> bool {
        self.0.as_ref().is_none_or(|changed| changed.iter().any(|path| is_meant(path)))
    }
}

fn is_own(path: &str) -> bool {
    paths::file_name(path).starts_with("mcplatch.")
}

pub fn read(scope: &Scope, sources: &Sources, locks: &Locks, options: &Options) -> (Project, Base) {
    let Some(base) = &sources.base else {
        return (head(Loader::default(), scope, sources, locks, options, &|_| true), Base::None);
    };
    let sides = Sides { scope, sources, base, locks, options, readings: &Readings::kept() };
    if !options.mode.staged || scope.source || scope.verbose || !options.baselines.is_empty() {
        return sides.read(&|_| true, None);
    }
    let changes = Changes(sources.changes());
    // Samples meet only one another, so they matter to a commit only if it changes one.
    let skips_test_data = scope.paths == [scope.root.as_path()] && !changes.may_include(Use::may_be_sample);
    let sides = Sides { scope: &Scope { skips_test_data, ..scope.clone() }, ..sides };
    // A file that only its content selects can take part in a new finding only if some config or capture changes.
    let tells = |side: &Project| {
        let mut telling = side
            .files
            .iter()
            .filter(|file| file.config.is_some() || !file.captures.is_empty() || file.traffic.is_some());
        telling.any(|file| changes.include(&scope.in_root(file.path())))
    };
    if !changes.may_include(|path| is_own(path) || clients::at_path(path).is_some() && syntax_of(path).is_some()) {
        let (project, base) = sides.read(&|path| changes.include(path), Some(&changes));
        if !tells(&project) && !matches!(&base, Base::Other(base) if tells(base)) {
            return (project, base);
        }
    }
    sides.read(&|path| changes.include(path) || syntax_of(path).is_some(), Some(&changes))
}

struct Sides<'a> {
    scope: &'a Scope,
    sources: &'a Sources,
    base: &'a Arc<dyn Tree>,
    locks: &'a Locks,
    options: &'a Options,
    readings: &'a Readings,
}

impl Sides<'_> {
    /// Changes that are not yet `known` are worked out beside the head's walk.
    fn read(&self, wanted: Wanted, known: Option<&Changes>) -> (Project, Base) {
        let Self { scope, sources, base, locks, options, readings } = *self;
        let (finder, is_staged) = (sources.finder(scope, base), options.mode.staged);
        let (project, (may_be_same, changes)) = rayon::join(
            || head(Loader::sharing(readings), scope, sources, locks, options, wanted),
            || {
                let changes = known.map_or_else(|| Cow::Owned(Changes(sources.changes())), Cow::Borrowed);
                (self.base_has_no_more(&finder, &changes), changes)
            },
        );
        let paths = project.files.iter().map(|file| file.path()).chain(project.gaps.iter().map(|gap| &*gap.path));
        let read: HashSet<String> = paths.map(|path| scope.in_root(path)).collect();
        if may_be_same && read.iter().all(|path| !changes.include(path) && (is_staged || base.is_unedited(path))) {
            return (project, Base::Same);
        }
        let matters = |path: &str| read.contains(path) || changes.include(path);
        // The index has every unchanged file of the base, so what gave nothing there gives nothing here.
        let found = if is_staged && !scope.source { finder.walk_among(&matters) } else { finder.walk(&matters) };
        let mut loader = Loader::sharing(readings);
        loader.add_tree(&finder, found.join(of_lock(&finder, locks.base_files())));
        (project, Base::Other(Box::new(loader.finish())))
    }

    /// Whether the base has nothing to read beyond the files that the head reads.
    fn base_has_no_more(&self, finder: &Finder, changes: &Changes) -> bool {
        let Self { locks, options, .. } = *self;
        let has_other_input = !options.baselines.is_empty() || !options.inputs.is_empty() || options.source;
        !has_other_input
            && !changes.may_include(is_own)
            && (options.mode.staged || locks.own_files().is_empty())
            && self.gives_base_nothing(finder, changes)
            && (options.mode.staged || self.live_files_are_unedited(finder, changes))
    }

    /// Whether the changed paths are plain files from which the base would read nothing.
    fn gives_base_nothing(&self, finder: &Finder, changes: &Changes) -> bool {
        let Changes(Some(changed)) = changes else { return false };
        let is_plain = |path: &String| {
            let kinds = [&self.sources.head, self.base].map(|side| side.entry(path).map(|entry| entry.kind));
            let steers = [".gitignore", ".gitmodules", "package.json"].contains(&paths::file_name(path));
            let may_have_run = kinds[0].is_none() && crate::read::conduct::language_of_name(path).is_some();
            !steers && !may_have_run && kinds.iter().flatten().all(|kind| *kind == Kind::File)
        };
        // Each path costs two lookups, so past this many it is quicker to read the base.
        if changed.len() > 500 || !changed.iter().all(is_plain) {
            return false;
        }
        let mut found = Found::default();
        let before = changed.iter().filter_map(|path| Some((path, self.base.entry(path)?)));
        let requests =
            before.flat_map(|(path, entry)| finder.requests(path, entry, finder.uses(path), &mut found)).collect();
        let before = crate::read::of_found(found.join(finder.open(requests)));
        before.files.is_empty() && before.gaps.is_empty()
    }

    /// Whether the work tree still has each file that a client loads from the base, apart from the changed ones.
    fn live_files_are_unedited(&self, finder: &Finder, changes: &Changes) -> bool {
        let is_telling = |path: &str| Use::is_candidate(path, false) && Use::is_telling(path) && !changes.include(path);
        let is_live = |path: &str| finder.uses(path).iter().any(|usage| usage.is_live(path));
        let telling = self.base.list("", Filter { file: &is_telling, folder: &|_| true }).entries;
        telling
            .iter()
            .all(|entry| entry.kind != Kind::File || !is_live(&entry.path) || self.base.is_unedited(&entry.path))
    }
}

fn head(
    mut loader: Loader,
    scope: &Scope,
    sources: &Sources,
    locks: &Locks,
    options: &Options,
    wanted: Wanted,
) -> Project {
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
