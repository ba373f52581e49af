//! Reading a repository in-process. Nothing from its config is run.

mod cache;
mod history;
mod index;
mod listing;
mod revisions;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, anyhow};
pub use gix::ObjectId;
pub use history::Version;
pub use index::Index;
pub use listing::{Held, Mode};

use self::cache::DeltaBases;
use crate::support::gap::{Cause, Gap};
use crate::support::syntax::MAX_FILE_BYTES;

const NOT_FETCHED: &str = "is not in this clone, so it was not read; fetch without `--filter`";
/// Room for the packs that a remote gains while it is read, one for each batch.
const PACK_SLOTS: usize = 128;

pub struct Repository {
    shared: gix::ThreadSafeRepository,
    bases: DeltaBases,
    /// Handles that no thread is using. Each has caches of its own.
    idle: Mutex<Vec<gix::Repository>>,
}

/// gix's errors are not all `std` errors, and their causes add little for a user.
fn plain(error: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("{error}")
}

impl Repository {
    /// `git_dir` may also be a file that names the folder, as in a worktree.
    pub fn open(git_dir: &Path) -> anyhow::Result<Arc<Self>> {
        let slots = gix::odb::store::init::Slots::AsNeededByDiskState { multiplier: 1.1, minimum: PACK_SLOTS };
        // No setting is acted on, so another owner's need not be distrusted. That would cap the size of objects.
        let options = gix::open::Options::isolated().with_enforced_trust(gix::sec::Trust::Full);
        let opened =
            gix::ThreadSafeRepository::open_opts(git_dir, options.object_store_slots(slots).open_path_as_is(true));
        let shared = opened.map_err(plain).context("cannot open the git repository")?;
        Ok(Arc::new(Self { shared, bases: DeltaBases::new(), idle: Mutex::default() }))
    }

    fn with<T>(&self, work: impl FnOnce(&gix::Repository) -> T) -> T {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let taken = idle().pop();
        let handle = taken.unwrap_or_else(|| {
            let (mut local, bases) = (self.shared.to_thread_local(), self.bases.clone());
            local.object_cache_size_if_unset(1 << 20);
            local.objects.set_pack_cache(move || Box::new(bases.clone()));
            // `refs/replace` would show other content than the commit's.
            local.objects.ignore_replacements = true;
            local
        });
        let result = work(&handle);
        idle().push(handle);
        result
    }

    pub fn exclude_file(&self) -> PathBuf {
        self.with(|git| git.common_dir().join("info/exclude"))
    }

    /// The address of the remote `origin`, with any credential in it.
    pub fn origin(&self) -> Option<String> {
        self.with(|git| Some(git.config_snapshot().string("remote.origin.url")?.to_string()))
    }

    pub fn has(&self, id: ObjectId) -> bool {
        self.with(|git| git.has_object(id))
    }

    /// `path` names it in a gap.
    pub fn blob(&self, path: &str, id: ObjectId) -> Result<Vec<u8>, Gap> {
        let failed = |error: &dyn std::fmt::Display| {
            Gap::new(path, Cause::Inaccessible, format!("cannot be read from git: {error}"))
        };
        self.with(|git| match git.try_find_header(id).map_err(|error| failed(&error))? {
            None => Err(Gap::new(path, Cause::NotFetched, NOT_FETCHED).of_content(id.as_bytes())),
            Some(header) if header.size() > MAX_FILE_BYTES => Err(Gap::too_large(path, header.size())),
            Some(_) => git.find_object(id).map(|object| object.detach().data).map_err(|error| failed(&error)),
        })
    }
}
