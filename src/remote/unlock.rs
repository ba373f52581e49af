//! A fetched commit without its lock, in which a repository could approve its own trifecta.

use std::path::Path;

use crate::git::ObjectId;

pub const LOCK: &str = "mcplatch.lock";

/// Writes a copy of the commit into the temporary repository, if it has a lock.
pub fn without_lock(git_dir: &Path, commit: ObjectId) -> anyhow::Result<ObjectId> {
    let failed = |error: &dyn std::fmt::Display| anyhow::anyhow!("cannot set the repository's lock aside: {error}");
    let repository = gix::open_opts(git_dir, gix::open::Options::isolated()).map_err(|error| failed(&error))?;
    let tree =
        repository.find_commit(commit).map_err(|error| failed(&error))?.tree().map_err(|error| failed(&error))?;
    let mut tree: gix::objs::Tree = tree.decode().map_err(|error| failed(&error))?.into();
    // A folder of that name may hold configs.
    if tree.entries.extract_if(.., |entry| entry.filename == LOCK && !entry.mode.is_tree()).count() == 0 {
        return Ok(commit);
    }
    tree.entries.sort();
    let copy = gix::objs::Commit {
        tree: repository.write_object(&tree).map_err(|error| failed(&error))?.detach(),
        parents: Default::default(),
        author: Default::default(),
        committer: Default::default(),
        encoding: None,
        message: Default::default(),
        extra_headers: Vec::new(),
    };
    Ok(repository.write_object(&copy).map_err(|error| failed(&error))?.detach())
}
