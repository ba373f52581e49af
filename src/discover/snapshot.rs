//! The index or a commit as a source of files.

use std::path::Path;

use rayon::prelude::*;

use super::scope::{relative, slashed};
use super::select::may_link_client_folder;
use super::{Excludes, Found, Input, Scope, Selection, too_large};
use crate::clients;
use crate::git::{Entry, Reader, Repository};
use crate::model::Problem;

pub const UNHELD_LINK: &str = "is a link to a file that git does not hold, so it was not read";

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

    pub fn select(&self, path: &str) -> Vec<Selection> {
        let whole = format!("{}/{path}", self.root);
        let mut selections = Vec::new();
        for (top, excludes) in &self.tops {
            let below = if top.is_empty() {
                Some(path)
            } else {
                path.strip_prefix(top.as_str()).and_then(|rest| rest.strip_prefix('/'))
            };
            if path == top {
                selections.push(Selection::named(&whole));
            } else if let Some(below) = below.filter(|_| !excludes.covers(path)) {
                selections.extend(Selection::walked(&whole, below, self.scope.source));
            }
        }
        selections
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
    let mut chosen = Vec::new();
    for (link, target) in client_links(&repository.reader(), entries) {
        let folder = if target.is_empty() { target } else { target + "/" };
        let from_folder = &entries[entries.partition_point(|entry| entry.path < folder)..];
        for (entry, rest) in from_folder.iter().map_while(|entry| Some((entry, entry.path.strip_prefix(&folder)?))) {
            chosen.extend(chooser.select(&format!("{link}/{rest}")).into_iter().map(|selection| (entry, selection)));
        }
    }
    chosen.par_extend(entries.par_iter().with_min_len(256).flat_map_iter(|entry| {
        let is_wanted = wanted(entry) || chooser.names(&entry.path) || chooser.is_known(&entry.path);
        is_wanted.then(|| chooser.select(&entry.path)).into_iter().flatten().map(move |selection| (entry, selection))
    }));
    let snapshot = Snapshot { scope, entries };
    let outcomes = chosen
        .par_iter()
        .with_min_len(8)
        .map_init(|| repository.reader(), |reader, (entry, selection)| snapshot.read(reader, entry, *selection));
    let mut found = Found::default();
    outcomes.collect::<Vec<_>>().into_iter().for_each(|outcome| found.add(outcome));
    found.settled()
}

struct Snapshot<'a> {
    scope: &'a Scope,
    entries: &'a [Entry],
}

impl Snapshot<'_> {
    fn find(&self, path: &str) -> Option<&Entry> {
        self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok().map(|at| &self.entries[at])
    }

    fn read(&self, reader: &Reader, entry: &Entry, selection: Selection) -> Result<Option<Input>, Problem> {
        let shown = |entry: &Entry| self.scope.display(&self.scope.root.join(&entry.path));
        let failed = |error| Problem::error(&shown(entry), format!("cannot be read from git: {error:#}"));
        let Some(target) = reader.follow(entry.clone(), |path| Ok(self.find(path).cloned())).map_err(failed)? else {
            let warning = Problem::warning(&shown(entry), UNHELD_LINK);
            return if selection.known.is_some() { Err(warning) } else { Ok(None) };
        };
        let Some(bytes) = reader.blob(target.id).map_err(failed)? else {
            let may_be_unrelated = selection.is_by_content_alone();
            return if may_be_unrelated { Ok(None) } else { Err(too_large(&shown(entry), selection.is_required())) };
        };
        if selection.needs_screening() && !selection.is_cued_by(&bytes) {
            return Ok(None);
        }
        let manifest = |folder: &Path| reader.blob(self.find(&slashed(&folder.join("package.json")))?.id).ok()?;
        let manifests = Path::new(&target.path).ancestors().skip(1).filter_map(manifest);
        Ok(Some(selection.input(shown(&target), bytes).with_dependencies(manifests)))
    }
}

/// The links that stand where a client looks for a file or a folder, each with the path that it leads to.
pub fn client_links<'a>(reader: &Reader, entries: &'a [Entry]) -> Vec<(&'a str, String)> {
    let links = entries.iter().filter(|entry| entry.is_link);
    let links = links.filter(|link| may_link_client_folder(&link.path) || clients::at_path(&link.path).is_some());
    links.filter_map(|link| Some((link.path.as_str(), reader.link_target(link).ok()??))).collect()
}
