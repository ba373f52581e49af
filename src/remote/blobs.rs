//! Which of a commit's files a scan could read, and so have to be fetched.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use anyhow::anyhow;

use super::git::Git;
use crate::discover::{Chooser, Scope, client_links, may_link_client_folder};
use crate::drift::LOCK;
use crate::git::{Entry, ObjectId, Repository};

const MAX_FILES: usize = 2_000_000;

/// Has `fetch` get the blobs that are missing: one batch, and one more for each step of links. False if it could not.
pub fn complete(
    git: &Git,
    commit: ObjectId,
    source: bool,
    fetch: impl Fn(&[ObjectId]) -> anyhow::Result<bool>,
) -> anyhow::Result<bool> {
    let scope = Scope { source, ..Scope::of_bare_repository(git.git_dir) };
    let chooser = Chooser::new(&scope);
    let mut rest = listing(git, commit)?;
    let is_read = |path: &str| !chooser.select(path).is_empty();
    let is_needed = |entry: &mut Entry| {
        last_part(&entry.path) == LOCK || entry.is_link && may_link_client_folder(&entry.path) || is_read(&entry.path)
    };
    let mut batch: Vec<Entry> = rest.extract_if(.., is_needed).collect();
    while !batch.is_empty() {
        let mut ids: Vec<ObjectId> = batch.iter().map(|entry| entry.id).collect();
        ids.sort_unstable();
        ids.dedup();
        let before = Repository::open(git.git_dir)?.reader();
        if ids.iter().any(|id| before.blob(*id).is_err()) && !fetch(&ids)? {
            return Ok(false);
        }
        let reader = Repository::open(git.git_dir)?.reader();
        let targets = batch.iter().filter(|entry| entry.is_link).filter_map(|link| reader.blob(link.id).ok()?);
        // The scan resolves each link. Every file of its target's name is enough for that.
        let names: HashSet<String> =
            targets.map(|target| last_part(&String::from_utf8_lossy(&target)).to_owned()).collect();
        let mut folders: HashMap<String, Vec<&str>> = HashMap::new();
        for (link, target) in client_links(&reader, &batch) {
            folders.entry(target).or_default().push(link);
        }
        let is_read_through_link = |path: &str| {
            path.match_indices('/').map(|(slash, _)| path.split_at(slash)).any(|(folder, below)| {
                folders.get(folder).into_iter().flatten().any(|link| is_read(&format!("{link}{below}")))
            })
        };
        let is_reached =
            |entry: &mut Entry| names.contains(last_part(&entry.path)) || is_read_through_link(&entry.path);
        batch = rest.extract_if(.., is_reached).collect();
        if git.time_left().is_zero() {
            return Err(git.too_slow());
        }
    }
    Ok(true)
}

/// A link's target may end in `/` or `/.`.
fn last_part(path: &str) -> &str {
    path.rsplit('/').find(|part| !matches!(*part, "" | ".")).unwrap_or_default()
}

/// A few trees that name each other can spell out billions of paths, so this gives up on the thread that lists them.
fn listing(git: &Git, commit: ObjectId) -> anyhow::Result<Vec<Entry>> {
    let repository = Repository::open(git.git_dir)?;
    let (sender, listed) = mpsc::channel();
    std::thread::spawn(move || {
        let seen = AtomicUsize::new(0);
        let keep = |_: &str| {
            let earlier = seen.fetch_add(1, Ordering::Relaxed);
            if earlier == MAX_FILES {
                let _ = sender.send(Err(anyhow!("the commit has more files than the limit of {MAX_FILES}")));
            }
            earlier < MAX_FILES
        };
        let _ = sender.send(repository.reader().committed(commit, None, &keep));
    });
    listed.recv_timeout(git.time_left()).map_err(|_| git.too_slow())?
}
