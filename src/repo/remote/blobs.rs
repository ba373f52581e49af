//! Which of a commit's files a scan could read, and so have to be fetched.

use std::path::Path;

use crate::repo::discover::{Chooser, Held, Scope, may_link_client_folder};
use crate::repo::git::{Entry, ObjectId, Repository};
use crate::support::paths::LOCK;
use crate::support::paths::file_name;

/// Has `fetch` get the blobs that are missing: one batch, and one more for what links lead to. False if it could not.
pub fn complete(
    git_dir: &Path,
    commit: ObjectId,
    source: bool,
    fetch: impl Fn(&[ObjectId]) -> anyhow::Result<bool>,
) -> anyhow::Result<bool> {
    // Opened anew each time, since a fetch adds packs.
    let reader = || Repository::open(git_dir).map(|repository| repository.reader());
    let get = |batch: Vec<&Entry>| -> anyhow::Result<bool> {
        let mut ids: Vec<ObjectId> = batch.iter().map(|entry| entry.id).collect();
        ids.sort_unstable();
        ids.dedup();
        let reader = reader()?;
        Ok(ids.iter().all(|id| reader.blob(*id).is_ok()) || fetch(&ids)?)
    };
    let scope = Scope { source, ..Scope::of_bare_repository(git_dir) };
    let chooser = Chooser::new(&scope);
    let is_read = |path: &str| file_name(path) == LOCK || !chooser.select(path).is_empty();
    let entries = reader()?.committed(commit, None, &|_| true)?;
    // Any link can lie on the way of one that is followed.
    let follows_links =
        entries.iter().any(|entry| entry.is_link && (is_read(&entry.path) || may_link_client_folder(&entry.path)));
    if !get(entries.iter().filter(|entry| follows_links && entry.is_link || is_read(&entry.path)).collect())? {
        return Ok(false);
    }
    if !follows_links {
        return Ok(true);
    }
    let reader = reader()?;
    let held = Held::new(&reader, &entries);
    let targets = held.targets(&reader, is_read);
    let in_folders = held.in_linked_folders().filter(|(path, _)| is_read(path)).map(|(_, entry)| entry);
    get(targets.iter().filter_map(|path| held.find(path)).chain(in_folders).collect())
}
