//! The index or a commit as a tree. A submodule that is checked out is read from its own repository.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::{Content, Entry, Filter, Kind, Listing, Tree};
use crate::repo::git::{Held, Index, Mode, ObjectId, Repository};
use crate::support::gap::Cause;
use crate::support::paths;

/// Gets blobs into the repository. Those that it could not get are gaps when they are read.
pub type Fetch = Arc<dyn Fn(&[ObjectId]) + Send + Sync>;

pub struct GitTree {
    repository: Arc<Repository>,
    /// `None` for the index itself.
    commit: Option<ObjectId>,
    index: Option<Arc<Index>>,
    /// The work tree's top.
    root: PathBuf,
    fetch: Option<Fetch>,
    submodules: Mutex<HashMap<String, Option<Arc<GitTree>>>>,
}

impl GitTree {
    pub fn of_index(repository: &Arc<Repository>, index: Arc<Index>, root: &Path) -> Self {
        Self::new(repository, None, Some(index), root)
    }

    /// The index saves listing the folders that it has unchanged. With neither, the tree is empty.
    pub fn new(repository: &Arc<Repository>, commit: Option<ObjectId>, index: Option<Arc<Index>>, root: &Path) -> Self {
        let (repository, root) = (Arc::clone(repository), root.to_owned());
        Self { repository, commit, index, root, fetch: None, submodules: Mutex::default() }
    }

    pub fn fetching(self, fetch: Option<Fetch>) -> Self {
        Self { fetch, ..self }
    }

    fn entry_of(&self, Held { path, mode, id, .. }: Held) -> Entry {
        let kind = match mode {
            Mode::File => Kind::File,
            Mode::Link => Kind::Link,
            Mode::Folder => Kind::Folder,
            Mode::Submodule => Kind::Submodule,
        };
        Entry { path, kind, content: Content::Object(Arc::clone(&self.repository), id), ignored: false }
    }

    fn held(&self, path: &str) -> Option<Held> {
        match self.commit {
            Some(commit) => self.repository.in_commit(commit, path),
            None => self.repository.in_index(self.index.as_ref()?, path),
        }
    }

    /// Without a look into submodules.
    pub(super) fn own_entry(&self, path: &str) -> Option<Entry> {
        self.held(path).map(|held| self.entry_of(held))
    }

    fn submodule(&self, path: &str, commit: ObjectId) -> Option<Arc<Self>> {
        let open = || {
            // A crafted tree can name `..`, and the work tree can have a link on the way.
            let root = Some(self.root.join(path)).filter(|root| root.canonicalize().is_ok_and(|real| real == *root))?;
            let repository = Repository::open(&root.join(".git")).ok().filter(|found| found.has(commit))?;
            Some(Arc::new(Self::new(&repository, Some(commit), None, &root)))
        };
        self.submodules
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(path.to_owned())
            .or_insert_with(open)
            .clone()
    }

    /// The submodule that a path lies in or names, and the rest of the path.
    fn mount_of<'p>(&self, path: &'p str) -> Option<(&'p str, Arc<Self>, &'p str)> {
        let mut tops = path.match_indices('/').map(|(at, _)| &path[..at]).chain([path]);
        let (top, held) = tops.find_map(|top| Some((top, self.held(top).filter(|held| held.mode != Mode::Folder)?)))?;
        let inner = self.submodule(top, Some(held).filter(|held| held.mode == Mode::Submodule)?.id)?;
        Some((top, inner, path[top.len()..].trim_start_matches('/')))
    }

    /// Whether the work tree shows something else than git holds: a sparse checkout leaves it out, `core.symlinks`
    /// made a file of a link, or a submodule is not checked out.
    fn is_unlike_disk(&self, held: &Held) -> bool {
        let on_disk = |path: &str| self.root.join(path).symlink_metadata();
        match held.mode {
            Mode::Submodule => on_disk(&paths::join(&held.path, ".git")).is_err(),
            _ if held.skipped && on_disk(&held.path).is_err() => true,
            Mode::Link => on_disk(&held.path).is_ok_and(|found| found.is_file()) && self.is_copy_of_link(held),
            Mode::File | Mode::Folder => false,
        }
    }

    fn is_copy_of_link(&self, link: &Held) -> bool {
        super::read_file(&link.path, &self.root.join(&link.path)).ok() == self.repository.blob(&link.path, link.id).ok()
    }

    pub(super) fn unlike_disk(&self, folder: &str, filter: Filter) -> Listing {
        let mut listing =
            self.listed(folder, &|path, skipped| skipped && (filter.file)(path), |held| self.is_unlike_disk(held));
        listing.gaps.retain(|gap| gap.cause != Cause::Inaccessible);
        listing
    }

    pub(super) fn entry_unlike_disk(&self, path: &str) -> Option<Entry> {
        self.held(path).filter(|held| self.is_unlike_disk(held)).map(|held| self.entry_of(held))
    }

    fn listed(
        &self,
        folder: &str,
        keep: &(dyn Fn(&str, bool) -> bool + Sync),
        wanted: impl Fn(&Held) -> bool,
    ) -> Listing {
        match self.repository.list(self.commit, self.index.as_deref(), folder, keep) {
            Ok(all) => {
                let entries = all.into_iter().filter(wanted).map(|held| self.entry_of(held)).collect();
                Listing { entries, gaps: Vec::new() }
            }
            Err(gap) => Listing { entries: Vec::new(), gaps: vec![gap.live(true)] },
        }
    }
}

/// The listing of a folder of another tree, as if that tree's root were at `top`.
pub(super) fn mounted(inner: &dyn Tree, top: &str, folder: &str, filter: Filter) -> Listing {
    let (file, enter) =
        (|path: &str| (filter.file)(&paths::join(top, path)), |path: &str| (filter.folder)(&paths::join(top, path)));
    let mut listing = inner.list(folder, Filter { file: &file, folder: &enter });
    let paths = listing.entries.iter_mut().map(|entry| &mut entry.path);
    paths.chain(listing.gaps.iter_mut().map(|gap| &mut gap.path)).for_each(|path| *path = paths::join(top, path));
    listing
}

impl Tree for GitTree {
    fn list(&self, folder: &str, filter: Filter) -> Listing {
        if let Some((top, inner, rest)) = self.mount_of(folder) {
            return mounted(&*inner, top, rest, filter);
        }
        let mut listing = self.listed(folder, &|path, _| (filter.file)(path), |_| true);
        let mut inner = Listing::default();
        listing.entries.retain(|entry| {
            let commit = entry.id().filter(|_| entry.kind == Kind::Submodule);
            let Some(tree) = commit.and_then(|commit| self.submodule(&entry.path, commit)) else { return true };
            inner = std::mem::take(&mut inner).join(mounted(&*tree, &entry.path, "", filter));
            false
        });
        self.prefetch(&mut listing.entries.iter().filter(|entry| entry.kind == Kind::Link));
        listing.join(inner)
    }

    fn entry(&self, path: &str) -> Option<Entry> {
        let own = self.own_entry(path);
        if own.as_ref().is_some_and(|entry| entry.kind != Kind::Submodule) {
            return own;
        }
        match self.mount_of(path) {
            Some((_, inner, rest)) => inner.entry(rest).map(|entry| Entry { path: path.to_owned(), ..entry }),
            None => own,
        }
    }

    fn prefetch(&self, entries: &mut dyn Iterator<Item = &Entry>) {
        let Some(fetch) = &self.fetch else { return };
        let mut missing: Vec<ObjectId> = entries.filter_map(Entry::id).collect();
        missing.sort_unstable();
        missing.dedup();
        missing.retain(|id| !self.repository.has(*id));
        if !missing.is_empty() {
            fetch(&missing);
        }
    }

    fn is_unedited(&self, path: &str) -> bool {
        self.index.as_ref().is_some_and(|index| index.unedited(path, &self.root.join(path)).is_some())
    }

    fn unedited_copy(&self, entry: &Entry) -> Option<PathBuf> {
        let file = self.root.join(&entry.path);
        (self.index.as_ref()?.unedited(&entry.path, &file)? == entry.id()?).then_some(file)
    }

    fn checked_out(&self, entry: &Entry) -> Option<PathBuf> {
        let file = self.root.join(&entry.path);
        self.index.as_ref()?.is_checked_out(&entry.path, entry.id()?, &file).then_some(file)
    }
}
