//! The index, and what it knows of the work tree and of trees.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use gix::bstr::{BStr, ByteSlice};
use gix::index::Entry;
use gix::index::entry::{Mode, Stat};
use gix::index::extension::Tree as CachedTree;

use super::{ObjectId, Repository, plain};
use crate::support::syntax::MAX_DEPTH;

pub struct Index(pub(super) gix::index::File);

impl Index {
    /// The entries whose paths start so.
    pub(super) fn starting_with(&self, prefix: &str) -> &[Entry] {
        self.0.prefixed_entries(BStr::new(prefix)).unwrap_or_default()
    }

    /// Whether a folder is staged as the tree `id`. Git's record of that, `cached`, is absent after some commands.
    pub(super) fn has_tree(&self, prefix: &str, id: ObjectId, cached: Option<&CachedTree>) -> bool {
        match cached {
            Some(tree) => tree.num_entries.is_some() && tree.id == id,
            None => self.tree_id(self.starting_with(prefix), prefix.len(), MAX_DEPTH) == Some(id),
        }
    }

    /// The id of the tree that holds `entries`, less `stem` bytes of each path. Hashing is quicker than reading a pack.
    fn tree_id(&self, mut entries: &[Entry], stem: usize, levels: usize) -> Option<ObjectId> {
        let mut tree = Vec::new();
        while let [first, ..] = entries {
            let path = first.path(&self.0).as_bytes();
            let (mode, end, id, count) = match path.get(stem..)?.find_byte(b'/').map(|at| stem + at) {
                None => (first.mode, path.len(), first.id, 1),
                Some(end) => {
                    let count =
                        entries.iter().take_while(|entry| entry.path(&self.0).starts_with(&path[..=end])).count();
                    let id = self.tree_id(&entries[..count], end + 1, levels.checked_sub(1)?)?;
                    (Mode::DIR, end, id, count)
                }
            };
            write!(tree, "{:o} ", mode.bits()).ok()?;
            tree.extend([&path[stem..end], b"\0", id.as_bytes()].into_iter().flatten());
            entries = &entries[count..];
        }
        gix::objs::compute_hash(self.0.object_hash(), gix::objs::Kind::Tree, &tree).ok()
    }

    /// Whether the index has this blob at `path`, and git recorded `file`, as it is now, as that blob's source.
    pub fn is_checked_out(&self, path: &str, id: ObjectId, file: &Path) -> bool {
        let metadata = gix::index::fs::Metadata::from_path_no_follow(file).ok().filter(|found| found.is_file());
        let now = metadata.and_then(|found| Stat::from_fs(&found).ok());
        let recorded = self.0.entry_by_path(BStr::new(path)).filter(|entry| entry.id == id);
        now.zip(recorded).is_some_and(|(now, entry)| (now.mtime, now.size) == (entry.stat.mtime, entry.stat.size))
    }

    /// The blob of a tracked file that, by the test that git itself makes, has not been edited since it was staged.
    pub fn unedited(&self, path: &str, file: &Path) -> Option<ObjectId> {
        let options = gix::index::entry::stat::Options { use_nsec: true, ..Default::default() };
        let entry =
            self.0.entry_by_path(BStr::new(path)).filter(|entry| !entry.stat.is_racy(self.0.timestamp(), options));
        entry.map(|entry| entry.id).filter(|id| self.is_checked_out(path, *id, file))
    }
}

impl Repository {
    /// The repository's index, or the one in another file.
    pub fn index(&self, file: Option<&Path>) -> anyhow::Result<Arc<Index>> {
        let (own, hash) = self.with(|git| (git.index_path(), git.object_hash()));
        let options = gix::index::decode::Options { thread_limit: Some(1), ..Default::default() };
        let index = gix::index::File::at_or_default(file.unwrap_or(&own), hash, true, options);
        index.map(|index| Arc::new(Index(index))).map_err(plain).context("cannot read the git index")
    }
}
