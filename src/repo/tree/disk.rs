//! The work tree: the tracked files, even if ignored or outside a sparse checkout, and the untracked ones.

use std::collections::HashMap;
use std::fs::{self, FileType};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::prelude::*;

use super::ignores::Ignores;
use super::{Content, Entry, Filter, GitTree, Kind, Listing, Tree};
use crate::detect::clients;
use crate::repo::git::{Index, Repository};
use crate::support::gap::{Cause, Gap};
use crate::support::paths::{self, spelled};

pub struct WorkTree {
    root: PathBuf,
    /// `None` outside git.
    repository: Option<Arc<Repository>>,
    /// Loaded beside the walk, which seldom needs it.
    index: OnceLock<Result<Option<GitTree>, Gap>>,
    /// The state of each folder that a lookup has passed through.
    folders: Mutex<HashMap<String, Folder>>,
}

#[derive(Clone, Default)]
struct Folder {
    /// Those of the folders above it.
    ignores: Ignores,
    ignored: bool,
}

impl WorkTree {
    pub fn new(root: &Path, repository: Option<Arc<Repository>>, index: Option<Arc<Index>>) -> Self {
        let tree = Self { root: root.to_owned(), repository, index: OnceLock::new(), folders: Mutex::default() };
        if let Some((repository, index)) = tree.repository.as_ref().zip(index) {
            tree.index.get_or_init(|| Ok(Some(GitTree::of_index(repository, index, root))));
        }
        tree
    }

    /// A folder that may be a repository's top. A stray `.git` that is no repository makes none.
    pub fn at(root: &Path) -> Self {
        Self::new(root, Repository::open(&root.join(".git")).ok(), None)
    }

    fn loaded(&self) -> &Result<Option<GitTree>, Gap> {
        self.index.get_or_init(|| {
            let Some(repository) = &self.repository else { return Ok(None) };
            let index = repository.index(None).map_err(|error| {
                let message = format!("cannot list the tracked files, so ignored ones were not read: {error:#}");
                Gap::new(".git", Cause::Inaccessible, message).live(true)
            })?;
            Ok(Some(GitTree::of_index(repository, index, &self.root)))
        })
    }

    fn staged(&self) -> Option<&GitTree> {
        self.loaded().as_ref().ok()?.as_ref()
    }

    fn tracks(&self, path: &str) -> bool {
        self.staged().is_some_and(|staged| staged.entry(path).is_some())
    }

    fn folder(&self, path: &str) -> Folder {
        let known = || self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(folder) = known().get(path) {
            return folder.clone();
        }
        let folder = match &self.repository {
            None => Folder::default(),
            Some(repository) if path.is_empty() => {
                Folder { ignores: Ignores::default().with(&self.root, &repository.exclude_file()), ignored: false }
            }
            Some(_) => {
                let outer = self.inside(paths::folder(path));
                Folder { ignored: outer.ignores(&self.root.join(path), true), ..outer }
            }
        };
        known().insert(path.to_owned(), folder.clone());
        folder
    }

    /// A folder's state with its own rules added.
    fn inside(&self, path: &str) -> Folder {
        self.with_own_rules(self.folder(path), &self.root.join(path))
    }

    fn with_own_rules(&self, folder: Folder, on_disk: &Path) -> Folder {
        match self.repository {
            Some(_) => Folder { ignores: folder.ignores.with(on_disk, &on_disk.join(".gitignore")), ..folder },
            None => folder,
        }
    }

    fn walk(&self, path: &str, on_disk: &Path, mut folder: Folder, is_top: bool, filter: Filter) -> Listing {
        let named = |child: fs::DirEntry| Ok((child.file_name(), child.file_type()?));
        let children = fs::read_dir(on_disk).and_then(|all| all.map(|child| child.and_then(named)).collect());
        let children: Vec<_> = match children {
            Ok(children) => children,
            Err(error) => {
                return Listing { gaps: vec![Gap::inaccessible(path, &error).live(true)], ..Listing::default() };
            }
        };
        let has = |wanted: &str| children.iter().any(|(name, _)| name == wanted);
        if let Some(nested) = (!is_top && has(".git")).then(|| self.nested(path, on_disk, filter)).flatten() {
            return nested;
        }
        if has(".gitignore") {
            folder = self.with_own_rules(folder, on_disk);
        }
        let (mut listing, mut folders) = (Listing::default(), Vec::new());
        let mut inner = if path.is_empty() { String::new() } else { format!("{path}/") };
        let stem = inner.len();
        for (name, kind) in children.iter().filter(|(name, _)| name != ".git") {
            inner.replace_range(stem.., &spelled(name.as_encoded_bytes()));
            if !(if kind.is_dir() { (filter.folder)(&inner) } else { kind.is_symlink() || (filter.file)(&inner) }) {
                continue;
            }
            let file = on_disk.join(name);
            let ignored = folder.ignores(&file, kind.is_dir());
            let is_untracked = ignored && !self.tracks(&inner);
            if !kind.is_dir() {
                listing.entries.push(on_disk_entry(inner.clone(), file, *kind, is_untracked));
            } else if !is_untracked || name.to_str().is_some_and(clients::is_client_folder) {
                // A client's ignored folder is listed, so that the report can count what it passed over.
                folders.push((inner.clone(), file, Folder { ignores: folder.ignores.clone(), ignored }));
            }
        }
        let below = folders.into_par_iter().map(|(path, file, folder)| self.walk(&path, &file, folder, false, filter));
        below.reduce(Listing::default, Listing::join).join(listing)
    }

    /// The listing of a folder that has a `.git`. `None` where it is an ordinary folder all the same.
    fn nested(&self, path: &str, on_disk: &Path, filter: Filter) -> Option<Listing> {
        let nested = Some(Self::at(on_disk)).filter(|nested| nested.repository.is_some())?;
        match self.staged().map(|staged| staged.own_entry(path).map(|entry| entry.kind)) {
            // Another branch's worktree, or a clone that only lies here.
            Some(None) => Some(Listing::default()),
            Some(Some(Kind::Folder)) => None,
            _ => Some(super::git::mounted(&nested, path, "", filter)),
        }
    }
}

impl Folder {
    fn ignores(&self, child: &Path, is_folder: bool) -> bool {
        self.ignored || is_folder && child.ends_with("node_modules") || self.ignores.cover(child, is_folder)
    }
}

fn on_disk_entry(path: String, file: PathBuf, kind: FileType, ignored: bool) -> Entry {
    let kind = match () {
        () if kind.is_file() => Kind::File,
        () if kind.is_symlink() => Kind::Link,
        () if kind.is_dir() => Kind::Folder,
        () => Kind::Special,
    };
    Entry { path, kind, content: Content::Disk(file), ignored }
}

impl Tree for WorkTree {
    fn list(&self, folder: &str, filter: Filter) -> Listing {
        let on_disk = self.root.join(folder);
        // Who names an ignored folder wants it read.
        let state = Folder { ignored: false, ..self.folder(folder) };
        let walk =
            || if on_disk.is_dir() { self.walk(folder, &on_disk, state, true, filter) } else { Listing::default() };
        let (mut listing, unseen) =
            rayon::join(walk, || self.staged().map(|staged| staged.unlike_disk(folder, filter)).unwrap_or_default());
        listing.gaps.extend(self.loaded().as_ref().err().cloned());
        if unseen.entries.iter().any(|entry| entry.kind == Kind::Link) {
            let links: std::collections::HashSet<&str> = unseen.entries.iter().map(|entry| &*entry.path).collect();
            listing.entries.retain(|entry| !links.contains(&*entry.path));
        }
        listing.join(unseen)
    }

    fn is_shared(&self) -> bool {
        self.repository.is_some()
    }

    fn entry(&self, path: &str) -> Option<Entry> {
        if path.split('/').any(|part| part == ".git") {
            return None;
        }
        let file = self.root.join(path);
        if let Some(entry) = self.staged().and_then(|staged| staged.entry_unlike_disk(path)) {
            return Some(entry);
        }
        let kind = file.symlink_metadata().ok()?.file_type();
        let ignored =
            !path.is_empty() && !self.tracks(path) && self.inside(paths::folder(path)).ignores(&file, kind.is_dir());
        Some(on_disk_entry(path.to_owned(), file, kind, ignored))
    }
}
