//! The files of the index and of a commit.

use std::path::{Path, PathBuf};

use anyhow::Context;
use gix::bstr::{BStr, ByteSlice};
use gix::index::entry::{Flags, Mode};
use gix::index::extension::Tree as CachedTree;

use super::{ObjectId, Reader, plain};
use crate::syntax::MAX_DEPTH;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    /// From the repository's top, with `/`.
    pub path: String,
    pub id: ObjectId,
    pub is_link: bool,
}

pub struct Index(gix::index::File);

pub(super) type Keep<'a> = &'a (dyn Fn(&str) -> bool + Sync);

impl Index {
    pub fn paths(&self, keep: impl Fn(&str) -> bool) -> Vec<PathBuf> {
        let paths = self.0.entries().iter().map(|entry| entry.path(&self.0));
        paths
            .filter(|path| keep(&path.to_str_lossy()))
            .filter_map(|path| Some(path.to_path().ok()?.to_owned()))
            .collect()
    }

    pub fn find(&self, path: &str) -> Option<ObjectId> {
        self.0.entry_by_path(BStr::new(path)).map(|entry| entry.id)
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

    /// The files that the index holds below `folder`, which is empty or ends with `/`.
    pub fn staged(&self, index: &Index, folder: &str, keep: Keep) -> anyhow::Result<Vec<Entry>> {
        let mut found = Vec::new();
        let entries =
            if folder.is_empty() { Some(index.0.entries()) } else { index.0.prefixed_entries(BStr::new(folder)) };
        for entry in entries.unwrap_or_default().iter().filter(|entry| !entry.flags.contains(Flags::INTENT_TO_ADD)) {
            let path = entry.path(&index.0).to_str_lossy();
            if entry.mode.is_sparse() {
                self.list(entry.id, &path, None, keep, &mut found)?;
            } else if !entry.mode.is_submodule() && keep(&path) {
                found.push(Entry { path: path.into_owned(), id: entry.id, is_link: entry.mode == Mode::SYMLINK });
            }
        }
        Ok(found)
    }

    /// The files of a commit. Folders that the index knows to be the same are taken from it, which is much quicker.
    pub fn committed(&self, commit: ObjectId, index: Option<&Index>, keep: Keep) -> anyhow::Result<Vec<Entry>> {
        let mut found = Vec::new();
        let cached = index.and_then(|index| Some((index, index.0.tree()?)));
        self.list(self.tree_of(commit)?, "", cached, keep, &mut found)?;
        Ok(found)
    }

    pub(super) fn tree_of(&self, commit: ObjectId) -> anyhow::Result<ObjectId> {
        Ok(self.0.find_commit(commit).map_err(plain)?.tree_id().map_err(plain)?.detach())
    }

    fn list(
        &self,
        id: ObjectId,
        folder: &str,
        cached: Option<(&Index, &CachedTree)>,
        keep: Keep,
        found: &mut Vec<Entry>,
    ) -> anyhow::Result<()> {
        if let Some((index, _)) = cached.filter(|(_, tree)| tree.num_entries.is_some() && tree.id == id) {
            found.extend(self.staged(index, folder, keep)?);
            return Ok(());
        }
        anyhow::ensure!(folder.matches('/').count() < MAX_DEPTH, "folders are nested deeper than {MAX_DEPTH} levels");
        for entry in self.0.find_tree(id).map_err(plain)?.decode().map_err(plain)?.entries {
            let path = format!("{folder}{}", entry.filename);
            if entry.mode.is_tree() {
                let is_it = |child: &&CachedTree| child.name.as_slice() == entry.filename.as_bytes();
                let cached = cached.and_then(|(index, tree)| Some((index, tree.children.iter().find(is_it)?)));
                self.list(entry.oid.to_owned(), &format!("{path}/"), cached, keep, found)?;
            } else if entry.mode.is_blob_or_symlink() && keep(&path) {
                found.push(Entry { path, id: entry.oid.to_owned(), is_link: entry.mode.is_link() });
            }
        }
        Ok(())
    }
}
