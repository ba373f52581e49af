//! Reading a repository in-process. Nothing from its config is run, and no git program is needed.

mod cache;
mod history;
mod links;
mod listing;
mod tracked;

use std::path::Path;

use anyhow::{Context, anyhow};
pub use gix::ObjectId;

pub use history::Version;
pub use listing::{Entry, Index, starting_with};
#[cfg(fuzzing)]
pub use tracked::streamed as streamed_index;
pub use tracked::tracked_paths;

use self::cache::DeltaBases;
use crate::support::syntax::MAX_FILE_BYTES;

pub struct Repository {
    shared: gix::ThreadSafeRepository,
    bases: DeltaBases,
}

/// One thread's access to the objects.
pub struct Reader(gix::Repository);

/// gix's errors are not all `std` errors, and their causes add little for a user.
fn plain(error: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("{error}")
}

impl Repository {
    pub fn open(root: &Path) -> anyhow::Result<Self> {
        let opened = gix::ThreadSafeRepository::open_opts(root, gix::open::Options::isolated());
        Ok(Self { shared: opened.map_err(plain).context("cannot open the git repository")?, bases: DeltaBases::new() })
    }

    pub fn reader(&self) -> Reader {
        let (mut local, bases) = (self.shared.to_thread_local(), self.bases.clone());
        local.object_cache_size_if_unset(4 << 20);
        local.objects.set_pack_cache(move || Box::new(bases.clone()));
        Reader(local)
    }
}

impl Reader {
    /// `None` past the size limit.
    pub fn blob(&self, id: ObjectId) -> anyhow::Result<Option<Vec<u8>>> {
        if self.0.find_header(id).map_err(plain)?.size() > MAX_FILE_BYTES {
            return Ok(None);
        }
        Ok(Some(self.0.find_object(id).map_err(plain)?.detach().data))
    }

    /// `None` before the first commit.
    pub fn head(&self) -> anyhow::Result<Option<ObjectId>> {
        let unborn = self.0.head().map_err(plain)?.is_unborn();
        if unborn { Ok(None) } else { self.commit("HEAD").map(Some) }
    }

    pub fn commit(&self, revision: &str) -> anyhow::Result<ObjectId> {
        let find = || Some(self.0.rev_parse_single(revision).ok()?.object().ok()?.peel_to_commit().ok()?.id);
        find().ok_or_else(|| anyhow!("cannot find the commit `{revision}`; {}", self.remedy()))
    }

    /// The merge base of `HEAD` and a revision.
    pub fn merge_base(&self, revision: &str) -> anyhow::Result<ObjectId> {
        let (head, other) = (self.commit("HEAD")?, self.commit(revision)?);
        let base = self.0.merge_base(head, other).ok().flatten().map(gix::Id::detach);
        base.ok_or_else(|| anyhow!("HEAD and `{revision}` have no commit in common; {}", self.remedy()))
    }

    pub fn is_shallow(&self) -> bool {
        self.0.is_shallow().unwrap_or(false)
    }

    fn remedy(&self) -> &'static str {
        if self.is_shallow() {
            "this clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
        } else {
            "check the name, or fetch it first with `git fetch origin BRANCH`"
        }
    }

    /// The file or link at a path in a commit.
    pub fn entry_in(&self, commit: ObjectId, path: &str) -> anyhow::Result<Option<Entry>> {
        let tree = self.0.find_commit(commit).map_err(plain)?.tree().map_err(plain)?;
        let entry = tree.lookup_entry_by_path(path).map_err(plain)?.filter(|entry| entry.mode().is_blob_or_symlink());
        Ok(entry.map(|entry| Entry { path: path.to_owned(), id: entry.object_id(), is_link: entry.mode().is_link() }))
    }
}
