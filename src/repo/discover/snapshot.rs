//! The index or a commit as a source of files.

use std::path::Path;

use rayon::prelude::*;

use super::scope::{relative, slashed};
use super::{Excludes, Found, Held, Input, Scope, Selection, too_large};
use crate::detect::clients;
use crate::repo::git::{Entry, Reader, Repository};
use crate::support::problem::Problem;

pub const UNHELD_LINK: &str = "is a link to something that git does not hold, so it was not read";

/// Applies a scope to paths that git gives.
pub struct Chooser<'a> {
    scope: &'a Scope,
    root: String,
    /// Each scanned path from the root, with the excludes that hold below it.
    tops: Vec<(String, Excludes)>,
}

impl<'a> Chooser<'a> {
    pub fn new(scope: &'a Scope) -> Self {
        let tops = scope.paths.iter().map(|path| relative(&scope.root, path));
        Self {
            scope,
            root: slashed(&scope.root),
            tops: tops.map(|top| (top.clone(), scope.excludes.for_walk_of(&top))).collect(),
        }
    }

    fn names(&self, path: &str) -> bool {
        self.tops.iter().any(|(top, _)| top == path)
    }

    fn is_known(&self, path: &str) -> bool {
        clients::at_path(&[&self.root, path].join("/")).is_some()
    }

    /// The path from each scanned folder that holds it and does not exclude it.
    fn below_tops<'p>(&self, path: &'p str) -> impl Iterator<Item = &'p str> {
        self.tops.iter().filter_map(move |(top, excludes)| {
            let below = if top.is_empty() { path } else { path.strip_prefix(top.as_str())?.strip_prefix('/')? };
            Some(below).filter(|_| !excludes.covers(path))
        })
    }

    pub fn select(&self, path: &str) -> Vec<Selection> {
        let whole = format!("{}/{path}", self.root);
        let walked = self.below_tops(path).flat_map(|below| Selection::walked(&whole, below, self.scope.source));
        self.names(path).then(|| Selection::named(&whole)).into_iter().chain(walked).collect()
    }
}

/// Reads those of the sorted `entries` that the scope covers. `wanted` can pass over a file that only its content selects.
pub fn snapshot(
    scope: &Scope,
    repository: &Repository,
    entries: &[Entry],
    wanted: impl Fn(&Entry) -> bool + Sync,
) -> Found {
    let chooser = Chooser::new(scope);
    let held = Held::new(&repository.reader(), entries);
    let mut chosen = Vec::new();
    for (path, entry) in held.in_linked_folders() {
        chosen.extend(chooser.select(&path).into_iter().map(|selection| (entry, selection)));
    }
    chosen.par_extend(entries.par_iter().with_min_len(256).flat_map_iter(|entry| {
        let is_wanted = wanted(entry) || chooser.names(&entry.path) || chooser.is_known(&entry.path);
        is_wanted.then(|| chooser.select(&entry.path)).into_iter().flatten().map(move |selection| (entry, selection))
    }));
    let snapshot = Snapshot { scope, held };
    let outcomes = chosen
        .par_iter()
        .with_min_len(8)
        .map_init(|| repository.reader(), |reader, (entry, selection)| snapshot.read(reader, entry, *selection));
    let mut found = Found::default();
    let lost = snapshot.held.lost.iter().filter(|link| chooser.below_tops(&link.path).next().is_some());
    found.problems.extend(lost.map(|link| Problem::warning(&snapshot.shown(link), UNHELD_LINK)));
    outcomes.collect::<Vec<_>>().into_iter().for_each(|outcome| found.add(outcome));
    found.settled()
}

struct Snapshot<'a> {
    scope: &'a Scope,
    held: Held<'a>,
}

impl Snapshot<'_> {
    fn shown(&self, entry: &Entry) -> String {
        self.scope.display(&self.scope.root.join(&entry.path))
    }

    fn read(&self, reader: &Reader, entry: &Entry, selection: Selection) -> Result<Option<Input>, Problem> {
        let failed = |error| Problem::error(&self.shown(entry), format!("cannot be read from git: {error:#}"));
        let Some(target) = reader.follow(entry, |path| Ok(self.held.find(path).cloned())).map_err(failed)? else {
            let warning = Problem::warning(&self.shown(entry), UNHELD_LINK);
            return if selection.known.is_some() { Err(warning) } else { Ok(None) };
        };
        let Some(bytes) = reader.blob(target.id).map_err(failed)? else {
            let may_be_unrelated = selection.is_by_content_alone();
            return if may_be_unrelated {
                Ok(None)
            } else {
                Err(too_large(&self.shown(entry), selection.is_required()))
            };
        };
        if selection.needs_screening() && !selection.is_cued_by(&bytes) {
            return Ok(None);
        }
        let manifest = |folder: &Path| reader.blob(self.held.find(&slashed(&folder.join("package.json")))?.id).ok()?;
        let manifests = Path::new(&target.path).ancestors().skip(1).filter_map(manifest);
        Ok(Some(selection.input(self.shown(&target), bytes).with_dependencies(manifests)))
    }
}
