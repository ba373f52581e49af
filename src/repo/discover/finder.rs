//! Applying a scope to a tree. Every mode finds and opens its files here, so that all see the same ones.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::scope::relative;
use super::{Excludes, Found, Input, Role, Scope, Use, uses};
use crate::detect::clients;
use crate::repo::tree::{self, Content, Entry, Filter, Kind, Tree};
use crate::support::gap::{Cause, Gap};
use crate::support::paths::{self, slashed};

/// Links that hold links multiply. This many folders are listed through them.
const MAX_LINKED_FOLDERS: usize = 10_000;
const MAX_LINKED_ENTRIES: usize = 1_000_000;
const LEADS_OUT: &str = "is a link to something outside the repository, or to nothing, so it was not read";
const SUBMODULE: &str = "is a submodule that is not checked out, so it was not read; run `git submodule update --init`";
const STRAY_SUBMODULE: &str = "is a submodule that `.gitmodules` does not list, so it was not read; run `git rm` on it";

/// One use of what stands at a path.
pub struct Request {
    /// From the tree's root.
    pub seen_as: String,
    /// With no link left to follow.
    pub entry: Entry,
    pub usage: Use,
}

pub struct Finder<'a> {
    scope: &'a Scope,
    tree: Arc<dyn Tree>,
    /// Where the tree's root is on disk, and the same with `/`.
    root: (PathBuf, String),
    /// Each scanned path from the root, with the excludes that hold below it.
    tops: Vec<(String, Excludes)>,
    dependencies: Mutex<HashMap<String, Option<Arc<HashSet<String>>>>>,
}

impl<'a> Finder<'a> {
    /// Covers those of the scope's paths that lie in the tree.
    pub fn new(scope: &'a Scope, tree: Arc<dyn Tree>, root: PathBuf) -> Self {
        let is_own =
            |path: &&PathBuf| path.starts_with(&root) && (root == scope.root || !path.starts_with(&scope.root));
        let tops = scope.paths.iter().filter(is_own).map(|path| relative(&root, path));
        let tops = tops.map(|top| (top.clone(), scope.excludes.for_walk_of(&top))).collect();
        Self { scope, tree, root: (root.clone(), slashed(&root)), tops, dependencies: Mutex::default() }
    }

    /// A path from the root, as reports give it.
    pub fn shown(&self, path: &str) -> String {
        match path {
            _ if !path.is_empty() && self.root.0 == self.scope.cwd => path.to_owned(),
            _ => Some(self.scope.display(&self.root.0.join(path)))
                .filter(|shown| !shown.is_empty())
                .unwrap_or(".".into()),
        }
    }

    /// A report's path from the root. `None` outside the tree.
    pub fn in_root(&self, shown: &str) -> Option<String> {
        let path = self.scope.absolute(shown);
        (shown != "-" && path.starts_with(&self.root.0)).then(|| relative(&self.root.0, &path))
    }

    /// Whether a path is one of the scanned ones or lies below one, excluded or not.
    pub fn covers(&self, path: &str) -> bool {
        self.tops.iter().any(|(top, _)| paths::below(top, path).is_some())
    }

    /// The path from each scanned folder that holds it and does not exclude it.
    fn below_tops<'p>(&self, path: &'p str) -> impl Iterator<Item = &'p str> {
        self.tops.iter().filter_map(move |(top, excludes)| paths::below(top, path).filter(|_| !excludes.covers(path)))
    }

    pub fn is_excluded(&self, path: &str) -> bool {
        self.covers(path) && self.below_tops(path).next().is_none()
    }

    /// A policy's excludes do not hide what is live, but the user's own may.
    pub fn is_excluded_by_flag(&self, path: &str) -> bool {
        self.is_excluded(path) && self.scope.flag_excludes.covers(path)
    }

    /// What the path alone says about how a file there is used.
    pub fn uses(&self, path: &str) -> Vec<Use> {
        let whole = format!("{}/{path}", self.root.1);
        let of_top = |below| match below {
            "" => vec![Use::named(&whole)],
            _ if self.scope.is_home => Use::walked(&whole, path, false),
            below => Use::walked(&whole, below, self.scope.source),
        };
        let named = self.tops.iter().any(|(top, _)| top == path).then_some("");
        named.into_iter().chain(self.below_tops(path).filter(|below| !below.is_empty())).flat_map(of_top).collect()
    }

    pub fn is_archive(&self) -> bool {
        self.scope.archive.is_some()
    }

    pub fn is_shared(&self) -> bool {
        self.tree.is_shared()
    }

    /// Whether a scan reads this entry, which git may ignore.
    pub fn reads(&self, entry: &Entry) -> bool {
        !entry.ignored || self.scope.no_ignore
    }

    /// What stands at a path, behind any links.
    pub fn resolve(&self, path: &str) -> Option<Entry> {
        tree::resolve(&*self.tree, &self.root.0, path)
    }

    /// Finds and reads the files below the scanned paths. `wanted` can pass over one that only its content selects.
    pub fn walk(&self, wanted: &(dyn Fn(&str) -> bool + Sync)) -> Found {
        let source = self.scope.source;
        self.walk_where(&|path| Use::is_candidate(path, source) && (source || wanted(path) || Use::is_telling(path)))
    }

    /// The same, but `wanted` can pass over any file.
    pub fn walk_among(&self, wanted: &(dyn Fn(&str) -> bool + Sync)) -> Found {
        self.walk_where(&|path| wanted(path) && Use::is_candidate(path, self.scope.source))
    }

    fn walk_where(&self, keep: &(dyn Fn(&str) -> bool + Sync)) -> Found {
        let keep = &|path: &str| !(self.scope.skips_test_data && Use::is_test_data(path)) && keep(path);
        let (mut found, mut seen) = (Found::default(), Vec::new());
        for (top, _) in &self.tops {
            match self.tree.entry(top) {
                Some(entry) if entry.kind == Kind::Folder => {
                    seen.extend(self.files_below(top, top, keep, &mut found.gaps));
                }
                // A file that is named on disk is opened as it is, since it may be a pipe.
                Some(entry) if entry.id().is_some() => seen.push((top.clone(), entry)),
                _ => {}
            }
        }
        let choose = |(seen_as, entry): (String, Entry)| {
            let (mut found, uses) = (Found::default(), self.uses(&seen_as));
            (self.requests(&seen_as, entry, uses, &mut found), found)
        };
        let join = |(mut requests, found): (Vec<_>, Found), (more, other)| {
            requests.extend(more);
            (requests, found.join(other))
        };
        let (requests, chosen) = seen.into_par_iter().with_min_len(256).map(choose).reduce(Default::default, join);
        found.join(chosen).join(self.open(requests))
    }

    /// The files below a folder, and below the links in it that stand for a client's folder. Each has the path at which
    /// it is seen if that folder is seen as `seen_as`.
    pub fn files_below(
        &self,
        folder: &str,
        seen_as: &str,
        keep: &(dyn Fn(&str) -> bool + Sync),
        gaps: &mut Vec<Gap>,
    ) -> Vec<(String, Entry)> {
        let (mut files, mut folders, mut linked) = (Vec::new(), 0, 0);
        let mut pending = vec![(folder.to_owned(), seen_as.to_owned(), Vec::<String>::new())];
        while let Some((folder, seen_as, links)) = pending.pop() {
            let moved = |path: &str| paths::join(&seen_as, paths::below(&folder, path).unwrap_or(path));
            let is_moved = folder != seen_as;
            let file = |path: &str| if is_moved { keep(&moved(path)) } else { keep(path) };
            let enter = |path: &str| self.scope.excludes.is_empty() || !self.is_excluded(&moved(path));
            let listing = self.tree.list(&folder, Filter { file: &file, folder: &enter });
            gaps.extend(listing.gaps.into_iter().map(|gap| Gap { path: self.shown(&gap.path), ..gap }));
            (folders, linked) = (folders + 1, linked + if links.is_empty() { 0 } else { listing.entries.len() });
            if folders > MAX_LINKED_FOLDERS || linked > MAX_LINKED_ENTRIES {
                let message = "too many files lie behind links to folders, so some were not read";
                gaps.push(Gap::new(&self.shown(&links[0]), Cause::Limit, message).live(true));
                break;
            }
            for entry in listing.entries {
                let path = moved(&entry.path);
                let may_hold_files = matches!(entry.kind, Kind::Link | Kind::Submodule) && !entry.ignored;
                if !may_hold_files || self.is_excluded(&path) {
                    files.push((path, entry));
                } else if entry.kind == Kind::Submodule {
                    gaps.push(self.submodule(&entry, uses::may_be_client_folder(&path)));
                } else if !uses::may_be_client_folder(&path) {
                    files.push((path, entry));
                } else if !links.contains(&entry.path) {
                    match self.resolve(&entry.path) {
                        Some(target) if target.kind == Kind::Folder => {
                            pending.push((target.path, path, [&links[..], &[entry.path]].concat()));
                        }
                        Some(_) => files.push((path, entry)),
                        None => gaps.push(Gap::new(&self.shown(&entry.path), Cause::NotSupplied, LEADS_OUT).live(true)),
                    }
                }
            }
        }
        files
    }

    pub fn submodule(&self, entry: &Entry, live: bool) -> Gap {
        let list = self.file(".gitmodules").ok().flatten().unwrap_or_default();
        let names_it =
            |line: &str| line.split_once('=').is_some_and(|(_, path)| path.trim().trim_matches('"') == entry.path);
        let (cause, message) = match String::from_utf8_lossy(&list).lines().any(names_it) {
            true => (Cause::Submodule, SUBMODULE),
            false => (Cause::StraySubmodule, STRAY_SUBMODULE),
        };
        // A skill or extension that was cloned into place and added by mistake has no address, so no one can fetch it.
        let is_at_hand = matches!(&entry.content, Content::Object(repository, commit) if repository.has(*commit));
        let can_load =
            cause == Cause::Submodule || is_at_hand || clients::is_client_folder(paths::file_name(&entry.path));
        let gap = Gap::new(&self.shown(&entry.path), cause, message).live(live && can_load);
        entry.id().into_iter().fold(gap, |gap, commit| gap.of_content(commit.as_bytes()))
    }

    /// The requests for some uses of an entry. What cannot be opened is noted in `found`.
    pub fn requests(&self, seen_as: &str, entry: Entry, uses: Vec<Use>, found: &mut Found) -> Vec<Request> {
        if uses.is_empty() {
            if self.scope.verbose && self.is_excluded(seen_as) {
                self.note(found, seen_as, || "skipped: excluded".to_owned());
            }
            return Vec::new();
        }
        let live = uses.iter().any(|usage| usage.is_live(seen_as));
        let (ignored, link) = (entry.ignored, entry.path.clone());
        let target = if entry.kind == Kind::Link && !ignored { self.resolve(&link) } else { Some(entry) };
        let not_supplied = |message| live.then(|| Gap::new(&self.shown(&link), Cause::NotSupplied, message).live(true));
        match target {
            Some(entry) if entry.ignored && !self.scope.no_ignore => {
                let is_config = |usage: &Use| usage.known.is_some_and(|known| !known.shared) && !usage.sample;
                found.ignored.extend(uses.iter().any(is_config).then(|| self.shown(seen_as)));
                self.note(found, seen_as, || "skipped: git ignores it".to_owned());
            }
            Some(entry) if entry.kind == Kind::File => {
                let request = |usage| Request { seen_as: seen_as.to_owned(), entry: entry.clone(), usage };
                return uses.into_iter().map(request).collect();
            }
            Some(entry) if entry.kind == Kind::Submodule => found.gaps.push(self.submodule(&entry, live)),
            Some(_) => found.gaps.extend(not_supplied("is not a regular file, so it was not read")),
            None => found.gaps.extend(not_supplied(LEADS_OUT)),
        }
        Vec::new()
    }

    pub fn open(&self, requests: Vec<Request>) -> Found {
        self.tree.prefetch(&mut requests.iter().map(|request| &request.entry));
        let open = |mut found: Found, request: Request| {
            self.open_one(request, &mut found);
            found
        };
        requests.into_par_iter().with_min_len(8).fold(Found::default, open).reduce(Found::default, Found::join)
    }

    fn open_one(&self, Request { seen_as, entry, usage }: Request, found: &mut Found) {
        let is_cued = |bytes: &[u8]| usage.is_cued_by(bytes);
        let screen = usage.needs_screening(&seen_as).then_some(&is_cued as _);
        match tree::read(&*self.tree, &entry, screen) {
            Ok(Some(bytes)) => {
                self.note(found, &seen_as, || format!("read: {}", usage.reason(&seen_as)));
                found.inputs.push(self.input(usage, &entry.path, &seen_as, bytes));
            }
            Ok(None) => self.note(found, &seen_as, || format!("skipped: {}", usage.lack())),
            Err(gap) => {
                self.note(found, &seen_as, || format!("skipped: {}", gap.message));
                let is_bulk = matches!(gap.cause, Cause::Lfs | Cause::Encrypted | Cause::Limit);
                // Large and stored-away files are common, and nothing says that this one is an agent's.
                if !(is_bulk && usage.may_be_unrelated(&seen_as)) {
                    found.gaps.push(Gap { path: self.shown(&entry.path), ..gap }.live(usage.is_live(&seen_as)));
                }
            }
        }
    }

    /// Adds what only the file's surroundings can tell.
    pub fn input(&self, usage: Use, path: &str, seen_as: &str, bytes: Vec<u8>) -> Input {
        let mut input = usage.input(self.shown(path), self.shown(seen_as), bytes);
        if let Some(known) = usage.known {
            let above_client = self.root.0.join(seen_as).ancestors().nth(known.depth).map(PathBuf::from);
            input.user_level = self.scope.is_home || above_client.is_some() && above_client == std::env::home_dir();
        }
        let launches = |launcher| memchr::memmem::find(&input.bytes, launcher).is_some();
        if (usage.known.is_some() || usage.role == Role::Data) && (launches(b"npx") || launches(b"bun")) {
            input.dependencies = paths::folders_above(seen_as).filter_map(|folder| self.dependencies(folder)).collect();
        }
        input
    }

    fn dependencies(&self, folder: &str) -> Option<Arc<HashSet<String>>> {
        let read = || {
            let bytes = self.file(&paths::join(folder, "package.json")).ok()??;
            let manifest: serde_json::Value = serde_json::from_str(&crate::support::syntax::decode(&bytes)).ok()?;
            let tables = ["dependencies", "devDependencies"].into_iter().filter_map(|key| manifest[key].as_object());
            Some(Arc::new(tables.flat_map(|table| table.keys().cloned()).collect()))
        };
        let mut known = self.dependencies.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(folder.to_owned()).or_insert_with(read).clone()
    }

    /// One file, by its path from the root. `None` only where nothing is at that path.
    pub fn file(&self, path: &str) -> Result<Option<Vec<u8>>, Gap> {
        match self.resolve(path) {
            Some(entry) if entry.kind == Kind::File => {
                self.tree.prefetch(&mut std::iter::once(&entry));
                tree::read(&*self.tree, &entry, None).map_err(|gap| Gap { path: self.shown(path), ..gap })
            }
            None if self.tree.entry(path).is_none() => Ok(None),
            _ => Err(Gap::new(
                &self.shown(path),
                Cause::NotSupplied,
                "is not a file inside the repository, so it was not read",
            )),
        }
    }

    fn note(&self, found: &mut Found, seen_as: &str, verdict: impl FnOnce() -> String) {
        if self.scope.verbose {
            found.trace.push((self.shown(seen_as), verdict()));
        }
    }
}
