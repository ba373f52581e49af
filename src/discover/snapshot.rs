//! The index or a commit as a source of files.

use std::path::Path;

use rayon::prelude::*;

use super::scope::{relative, slashed};
use super::select::file_name;
use super::{Excludes, Found, Scope, Selection, too_large};
use crate::clients;
use crate::git::{Entry, Reader, Repository};
use crate::model::Problem;

const MAX_LINK_HOPS: usize = 8;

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
    let find = |path: &str| entries.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok().map(|at| &entries[at]);
    let chooser = Chooser::new(scope);
    let mut chosen = Vec::new();
    for (link, target) in client_links(&repository.reader(), entries) {
        let below =
            entries.iter().filter_map(|entry| Some((entry, entry.path.strip_prefix(&target)?.strip_prefix('/')?)));
        for (entry, rest) in below {
            chosen.extend(chooser.select(&format!("{link}/{rest}")).into_iter().map(|selection| (entry, selection)));
        }
    }
    chosen.par_extend(entries.par_iter().with_min_len(256).flat_map_iter(|entry| {
        let is_wanted = wanted(entry) || chooser.names(&entry.path) || chooser.is_known(&entry.path);
        is_wanted.then(|| chooser.select(&entry.path)).into_iter().flatten().map(move |selection| (entry, selection))
    }));
    let outcomes = chosen.par_iter().with_min_len(8).map_init(
        || repository.reader(),
        |reader, (entry, selection)| {
            let shown = |entry: &Entry| scope.display(&scope.root.join(&entry.path));
            let failed =
                |error: anyhow::Error| Problem::error(&shown(entry), format!("cannot be read from git: {error:#}"));
            let mut target = *entry;
            for _ in 0..MAX_LINK_HOPS {
                let Some(link) = target.is_link.then(|| reader.blob(target.id)).transpose().map_err(failed)?.flatten()
                else {
                    break;
                };
                let Some(next) = followed(&target.path, &link).and_then(|path| find(&path)) else {
                    break;
                };
                target = next;
            }
            if target.is_link {
                let warning =
                    Problem::warning(&shown(entry), "is a link to a file that git does not hold, so it was not read");
                return if selection.known.is_some() { Err(warning) } else { Ok(None) };
            }
            let Some(bytes) = reader.blob(target.id).map_err(failed)? else {
                return if selection.needs_screening() {
                    Ok(None)
                } else {
                    Err(too_large(&shown(entry), selection.is_required()))
                };
            };
            if selection.needs_screening() && !selection.is_cued_by(&bytes) {
                return Ok(None);
            }
            let manifests = Path::new(&target.path)
                .ancestors()
                .skip(1)
                .filter_map(|folder| reader.blob(find(&slashed(&folder.join("package.json")))?.id).ok()?);
            Ok(Some(selection.input(shown(target), bytes).with_dependencies(manifests)))
        },
    );
    let mut found = Found::default();
    for outcome in outcomes.collect::<Vec<_>>() {
        match outcome {
            Ok(input) => found.inputs.extend(input),
            Err(problem) => found.problems.push(problem),
        }
    }
    found.settled()
}

/// The links that stand where a client looks for a file or a folder, each with the path that it leads to.
pub fn client_links<'a>(reader: &Reader, entries: &'a [Entry]) -> Vec<(&'a str, String)> {
    let links = entries.iter().filter(|entry| {
        entry.is_link && (clients::is_client_folder(file_name(&entry.path)) || clients::at_path(&entry.path).is_some())
    });
    links.filter_map(|link| Some((link.path.as_str(), followed(&link.path, &reader.blob(link.id).ok()??)?))).collect()
}

/// The path in the repository that a link leads to, unless it leaves the repository.
fn followed(link: &str, target: &[u8]) -> Option<String> {
    let target = str::from_utf8(target).ok().filter(|target| !target.starts_with('/'))?;
    let mut parts: Vec<&str> = link.split('/').collect();
    parts.pop();
    for part in target.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match part {
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
