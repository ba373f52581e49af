//! The files of the index and of a commit.

use std::path::Path;

use anyhow::Context;
use gix::bstr::{BStr, ByteSlice};
use gix::index::entry::{Flags, Mode};
use gix::index::extension::Tree as CachedTree;
use gix::objs::tree::EntryRef;

use super::{ObjectId, Reader, plain};
use crate::support::paths::spelled;
use crate::support::syntax::MAX_DEPTH;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    /// From the repository's top, with `/`.
    pub path: String,
    pub id: ObjectId,
    pub is_link: bool,
}

/// Those of the sorted `entries` whose paths start so.
pub fn starting_with<'a>(entries: &'a [Entry], prefix: &str) -> &'a [Entry] {
    let rest = &entries[entries.partition_point(|entry| entry.path.as_str() < prefix)..];
    // Each is checked, since a crafted tree need not be in order.
    &rest[..rest.iter().take_while(|entry| entry.path.starts_with(prefix)).count()]
}

/// A few trees that each hold the next many times would otherwise list without end.
const MAX_ENTRIES: usize = 5_000_000;
/// With long names, they would fill the memory well before that.
const MAX_PATHS_MIB: usize = 512;

/// The files found in a walk of trees, which is bounded in depth and size.
#[derive(Default)]
pub(super) struct Listing {
    pub files: Vec<Entry>,
    entries: usize,
    path_bytes: usize,
}

impl Listing {
    pub fn enter(&mut self, folder: &str, entries: &[EntryRef]) -> anyhow::Result<()> {
        self.entries += entries.len();
        self.path_bytes += entries.iter().map(|entry| folder.len() + entry.filename.len()).sum::<usize>();
        anyhow::ensure!(
            self.path_bytes <= MAX_PATHS_MIB << 20,
            "a commit holds more than {MAX_PATHS_MIB} MiB of paths"
        );
        anyhow::ensure!(self.entries <= MAX_ENTRIES, "a commit holds more than {MAX_ENTRIES} files and folders");
        anyhow::ensure!(folder.matches('/').count() < MAX_DEPTH, "folders are nested deeper than {MAX_DEPTH} levels");
        Ok(())
    }
}

pub struct Index(gix::index::File);

/// Which files to list. Links are always listed, since one can stand for a folder.
pub(super) type Keep<'a> = &'a (dyn Fn(&str) -> bool + Sync);

impl Index {
    pub(super) fn paths(&self) -> impl Iterator<Item = &[u8]> {
        self.0.entries().iter().map(|entry| entry.path(&self.0).as_bytes())
    }

    pub fn find(&self, path: &str) -> Option<Entry> {
        let entry = self.0.entry_by_path(BStr::new(path)).filter(|entry| !entry.mode.is_submodule())?;
        Some(Entry { path: path.to_owned(), id: entry.id, is_link: entry.mode == Mode::SYMLINK })
    }
}

impl Reader {
    /// The repository's index, or the one in another file.
    pub fn index(&self, file: Option<&Path>) -> anyhow::Result<Index> {
        let path = file.map_or_else(|| self.0.index_path(), Path::to_owned);
        let options = gix::index::decode::Options { thread_limit: Some(1), ..Default::default() };
        let index = gix::index::File::at_or_default(path, self.0.object_hash(), true, options);
        index.map(Index).map_err(plain).context("cannot read the git index")
    }

    /// The files that the index holds, sorted by path.
    pub fn staged(&self, index: &Index, keep: Keep) -> anyhow::Result<Vec<Entry>> {
        let mut found = Listing::default();
        for entry in index.0.entries().iter().filter(|entry| !entry.flags.contains(Flags::INTENT_TO_ADD)) {
            let (path, is_link) = (spelled(entry.path(&index.0)), entry.mode == Mode::SYMLINK);
            if entry.mode.is_sparse() {
                self.list(entry.id, &path, None, keep, &mut found)?;
            } else if !entry.mode.is_submodule() && (keep(&path) || is_link) {
                found.files.push(Entry { path: path.into_owned(), id: entry.id, is_link });
            }
        }
        Ok(found.files)
    }

    /// The files of a commit. A folder that the index knows to be the same is taken from the `staged` files,
    /// which is much quicker.
    pub fn committed(
        &self,
        commit: ObjectId,
        staged: Option<(&Index, &[Entry])>,
        keep: Keep,
    ) -> anyhow::Result<Vec<Entry>> {
        let mut found = Listing::default();
        let cached = staged.and_then(|(index, staged)| Some((staged, index.0.tree()?)));
        self.list(self.tree_of(commit)?, "", cached, keep, &mut found)?;
        Ok(found.files)
    }

    pub(super) fn tree_of(&self, commit: ObjectId) -> anyhow::Result<ObjectId> {
        Ok(self.0.find_commit(commit).map_err(plain)?.tree_id().map_err(plain)?.detach())
    }

    fn list(
        &self,
        id: ObjectId,
        folder: &str,
        cached: Option<(&[Entry], &CachedTree)>,
        keep: Keep,
        found: &mut Listing,
    ) -> anyhow::Result<()> {
        if let Some((staged, _)) = cached.filter(|(_, tree)| tree.num_entries.is_some() && tree.id == id) {
            found.files.extend_from_slice(starting_with(staged, folder));
            return Ok(());
        }
        let tree = self.0.find_tree(id).map_err(plain)?;
        let entries = tree.decode().map_err(plain)?.entries;
        found.enter(folder, &entries)?;
        for entry in entries {
            let path = format!("{folder}{}", spelled(entry.filename));
            if entry.mode.is_tree() {
                let is_it = |child: &&CachedTree| child.name.as_slice() == entry.filename.as_bytes();
                let cached = cached.and_then(|(staged, tree)| Some((staged, tree.children.iter().find(is_it)?)));
                self.list(entry.oid.to_owned(), &format!("{path}/"), cached, keep, found)?;
            } else if entry.mode.is_blob_or_symlink() && (keep(&path) || entry.mode.is_link()) {
                found.files.push(Entry { path, id: entry.oid.to_owned(), is_link: entry.mode.is_link() });
            }
        }
        Ok(())
    }
}
