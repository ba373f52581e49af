//! Listing and comparing what the index and a commit hold.

use std::collections::HashSet;

use gix::bstr::{BStr, ByteSlice};
use gix::index::entry::{Flags, Mode as IndexMode};
use gix::index::extension::Tree as CachedTree;
use gix::objs::tree::{EntryMode, EntryRef};
use rayon::prelude::*;

use super::{Index, ObjectId, Repository};
use crate::support::gap::{Cause, Gap};
use crate::support::paths::{self, spelled};
use crate::support::syntax::MAX_DEPTH;

/// A few trees that each hold the next many times would otherwise list without end.
const MAX_ENTRIES: usize = 5_000_000;
/// With long names, they would fill the memory well before that.
const MAX_PATHS_MIB: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    File,
    Link,
    Folder,
    Submodule,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Held {
    /// From the repository's top, with `/`.
    pub path: String,
    pub mode: Mode,
    pub id: ObjectId,
    /// A sparse checkout may leave it out of the work tree.
    pub skipped: bool,
}

impl Held {
    fn staged(entry: &gix::index::Entry, path: &str) -> Self {
        let mode = match entry.mode {
            IndexMode::SYMLINK => Mode::Link,
            IndexMode::COMMIT => Mode::Submodule,
            IndexMode::DIR => Mode::Folder,
            _ => Mode::File,
        };
        Self { path: path.to_owned(), mode, id: entry.id, skipped: entry.flags.contains(Flags::SKIP_WORKTREE) }
    }
}

impl From<EntryMode> for Mode {
    fn from(mode: EntryMode) -> Self {
        match () {
            () if mode.is_tree() => Self::Folder,
            () if mode.is_link() => Self::Link,
            () if mode.is_commit() => Self::Submodule,
            () => Self::File,
        }
    }
}

/// Keeps a walk of trees within the limits.
#[derive(Default)]
pub(super) struct Budget {
    entries: usize,
    path_bytes: usize,
}

impl Budget {
    pub fn spend(&mut self, folder: &str, entries: &[EntryRef]) -> Result<(), Gap> {
        self.entries += entries.len();
        self.path_bytes += entries.iter().map(|entry| folder.len() + entry.filename.len()).sum::<usize>();
        let message = match () {
            () if self.path_bytes > MAX_PATHS_MIB << 20 => {
                format!("a commit holds more than {MAX_PATHS_MIB} MiB of paths")
            }
            () if self.entries > MAX_ENTRIES => format!("a commit holds more than {MAX_ENTRIES} files and folders"),
            () if folder.matches('/').count() >= MAX_DEPTH => {
                format!("folders are nested deeper than {MAX_DEPTH} levels")
            }
            () => return Ok(()),
        };
        Err(Gap::new("", Cause::Limit, message))
    }
}

/// One listing in progress.
struct Lister<'a> {
    objects: &'a gix::Repository,
    /// Takes a file's path, and whether a sparse checkout may leave it out.
    keep: &'a (dyn Fn(&str, bool) -> bool + Sync),
    budget: Budget,
    found: Vec<Held>,
    /// Where present, the folders that the index has unchanged are noted here and not listed.
    same: Option<Vec<String>>,
}

impl Lister<'_> {
    fn index(&mut self, index: &Index, prefix: &str) -> Result<(), Gap> {
        match &mut self.same {
            Some(same) => same.push(prefix.to_owned()),
            None => self.entries(index, index.starting_with(prefix))?,
        }
        Ok(())
    }

    fn entries(&mut self, index: &Index, entries: &[gix::index::Entry]) -> Result<(), Gap> {
        let keep = self.keep;
        let is_listed = |entry: &&gix::index::Entry| {
            let is_plain = entry.mode == IndexMode::FILE || entry.mode == IndexMode::FILE_EXECUTABLE;
            // `git add -N` stages no content.
            !entry.flags.contains(Flags::INTENT_TO_ADD)
                && (!is_plain || keep(&spelled(entry.path(&index.0)), entry.flags.contains(Flags::SKIP_WORKTREE)))
        };
        for entry in entries.par_iter().with_min_len(1024).filter(is_listed).collect::<Vec<_>>() {
            let path = spelled(entry.path(&index.0));
            if entry.mode.is_sparse() {
                self.tree(entry.id, &path, None, true)?;
            } else {
                self.found.push(Held::staged(entry, &path));
            }
        }
        Ok(())
    }

    /// `prefix` is empty or ends with `/`. A folder that the index knows to be the same is listed from there.
    fn tree(
        &mut self,
        id: ObjectId,
        prefix: &str,
        staged: Option<(&Index, Option<&CachedTree>)>,
        skipped: bool,
    ) -> Result<(), Gap> {
        if let Some((index, _)) = staged.filter(|(index, cached)| index.has_tree(prefix, id, *cached)) {
            return self.index(index, prefix);
        }
        let missing = || Gap::new(prefix.trim_end_matches('/'), Cause::NotFetched, super::NOT_FETCHED);
        let tree = self.objects.find_tree(id).map_err(|_| missing())?;
        let entries = tree.decode().map_err(|_| missing())?.entries;
        self.budget.spend(prefix, &entries)?;
        for entry in entries {
            let (path, mode) = (format!("{prefix}{}", spelled(entry.filename)), Mode::from(entry.mode));
            if mode == Mode::Folder {
                let is_it = |child: &&CachedTree| child.name.as_slice() == entry.filename.as_bytes();
                // The index is searched by `path`, which spells other bytes differently.
                let staged = staged.filter(|_| entry.filename.is_utf8());
                let staged =
                    staged.map(|(index, cached)| (index, cached.and_then(|tree| tree.children.iter().find(is_it))));
                self.tree(entry.oid.to_owned(), &format!("{path}/"), staged, skipped)?;
            } else if mode != Mode::File || (self.keep)(&path, skipped) {
                self.found.push(Held { path, mode, id: entry.oid.to_owned(), skipped });
            }
        }
        Ok(())
    }
}

/// The paths that two listings do not hold alike. Git sorts both; an entry that is out of order counts as changed.
fn differing(before: Vec<Held>, after: Vec<Held>) -> HashSet<String> {
    let (mut before, mut changed) = (before.into_iter().peekable(), HashSet::new());
    for now in after {
        changed.extend(std::iter::from_fn(|| before.next_if(|then| then.path < now.path)).map(|gone| gone.path));
        if before.next_if(|then| (&then.path, then.mode, then.id) == (&now.path, now.mode, now.id)).is_none() {
            changed.insert(now.path);
        }
    }
    changed.extend(before.map(|gone| gone.path));
    changed
}

impl Repository {
    /// The files below a folder that `keep` takes, with every link and submodule: of a commit, or else of the index.
    pub fn list(
        &self,
        commit: Option<ObjectId>,
        index: Option<&Index>,
        folder: &str,
        keep: &(dyn Fn(&str, bool) -> bool + Sync),
    ) -> Result<Vec<Held>, Gap> {
        let top = match (commit, index) {
            (Some(commit), _) => self.in_commit(commit, folder),
            (None, Some(index)) => self.in_index(index, folder),
            (None, None) => None,
        };
        let Some(top) = top.filter(|top| top.mode == Mode::Folder) else {
            let is_damaged = commit.is_some() && folder.is_empty();
            return if is_damaged { Err(Gap::new("", Cause::NotFetched, super::NOT_FETCHED)) } else { Ok(Vec::new()) };
        };
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        self.with(|objects| {
            let mut lister = Lister { objects, keep, budget: Budget::default(), found: Vec::new(), same: None };
            match index {
                Some(index) if top.id.is_null() => lister.index(index, &prefix)?,
                _ => {
                    let staged = index.filter(|_| folder.is_empty()).map(|index| (index, index.0.tree()));
                    lister.tree(top.id, &prefix, staged, top.skipped)?;
                }
            }
            Ok(lister.found)
        })
    }

    /// The paths at which the index and a commit differ.
    pub fn changes(&self, commit: Option<ObjectId>, index: &Index) -> Result<HashSet<String>, Gap> {
        let top = commit.and_then(|commit| self.in_commit(commit, ""));
        self.with(|objects| {
            let mut lister = Lister {
                objects,
                keep: &|_, _| true,
                budget: Budget::default(),
                found: Vec::new(),
                same: Some(Vec::new()),
            };
            top.map_or(Ok(()), |top| lister.tree(top.id, "", Some((index, index.0.tree())), false))?;
            let (before, mut rest) = (std::mem::take(&mut lister.found), index.0.entries());
            for prefix in lister.same.take().unwrap_or_default() {
                let unlike = rest.split_off(..rest.partition_point(|entry| entry.path(&index.0) < prefix.as_bytes()));
                lister.entries(index, unlike.unwrap_or_default())?;
                rest = &rest[rest.partition_point(|entry| entry.path(&index.0).starts_with(prefix.as_bytes()))..];
            }
            lister.entries(index, rest)?;
            Ok(differing(before, lister.found))
        })
    }

    pub fn in_commit(&self, commit: ObjectId, path: &str) -> Option<Held> {
        let tree = self.with(|git| Some(git.find_commit(commit).ok()?.tree_id().ok()?.detach()))?;
        self.in_tree(tree, "", path)
    }

    /// A folder that only its files' paths imply has the null id.
    pub fn in_index(&self, index: &Index, path: &str) -> Option<Held> {
        if let Some(entry) = index.0.entry_by_path(BStr::new(path)) {
            return (!entry.flags.contains(Flags::INTENT_TO_ADD)).then(|| Held::staged(entry, path));
        }
        let inside = format!("{path}/");
        if index.0.is_sparse() {
            let mut tops = inside.match_indices('/').map(|(at, _)| &inside[..=at]);
            if let Some((top, entry)) = tops.find_map(|top| Some((top, index.0.entry_by_path(BStr::new(top))?))) {
                let held =
                    self.in_tree(entry.id, top.trim_end_matches('/'), inside[top.len()..].trim_end_matches('/'))?;
                return Some(Held { skipped: true, ..held });
            }
        }
        let skipped = match index.starting_with(&inside) {
            [] if !path.is_empty() => return None,
            files => files.first().is_some_and(|first| first.flags.contains(Flags::SKIP_WORKTREE)),
        };
        Some(Held { path: path.to_owned(), mode: Mode::Folder, id: index.0.object_hash().null(), skipped })
    }

    fn in_tree(&self, tree: ObjectId, top: &str, path: &str) -> Option<Held> {
        let (mode, id) = match path {
            "" => (Mode::Folder, tree),
            _ => self.with(|git| {
                let entry = git.find_tree(tree).ok()?.lookup_entry(path.split('/')).ok()??;
                Some((entry.mode().into(), entry.object_id()))
            })?,
        };
        Some(Held { path: paths::join(top, path), mode, id, skipped: false })
    }
}
