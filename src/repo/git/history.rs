//! The versions of files that commits brought in.

use std::collections::HashSet;

use gix::odb::pack::index::File as PackIndex;
use rayon::prelude::*;

use super::listing::Budget;
use super::{ObjectId, Repository, plain};
use crate::support::paths::spelled;

type Keep<'a> = &'a (dyn Fn(&str) -> bool + Sync);

pub struct Version {
    pub path: String,
    pub id: ObjectId,
    /// The oldest commit that has this content at this path.
    pub commit: ObjectId,
    /// That commit's place in the history; the oldest has 0.
    pub age: usize,
}

impl Repository {
    /// Each version that a commit reachable from `tip`, and not from `base`, added. Oldest first.
    pub fn versions(&self, tip: ObjectId, base: Option<ObjectId>, keep: Keep) -> anyhow::Result<Vec<Version>> {
        let commits = self.with(|git| -> anyhow::Result<Vec<_>> {
            let walk = git.rev_walk([tip]).with_hidden(base).all().map_err(plain)?;
            walk.map(|info| info.map(|info| (info.id, info.parent_ids.to_vec())).map_err(plain)).collect()
        })?;
        let added = commits.par_iter().rev().enumerate().with_min_len(512).map(|(age, (commit, parents))| {
            self.with(|git| {
                let tree_of =
                    |commit| anyhow::Ok(git.find_commit(commit).map_err(plain)?.tree_id().map_err(plain)?.detach());
                // The parents of a shallow clone's oldest commits are missing.
                let parents: Vec<ObjectId> = parents.iter().filter_map(|parent| tree_of(*parent).ok()).collect();
                let mut search = Search { git, keep, budget: Budget::default(), found: Vec::new() };
                search.added(tree_of(*commit)?, &parents, "")?;
                Ok(search.found.into_iter().map(|(path, id)| Version { path, id, commit: *commit, age }).collect())
            })
        });
        let (added, mut seen) = (added.collect::<anyhow::Result<Vec<Vec<_>>>>()?, HashSet::new());
        Ok(added.into_iter().flatten().filter(|version| seen.insert((version.path.clone(), version.id))).collect())
    }

    /// A key that sorts objects as they lie in their packs, where a delta follows its base. Read in that order, each is
    /// inflated once; in any other, each inflates its whole chain of bases.
    pub fn storage_order(&self) -> impl Fn(ObjectId) -> Option<(usize, u64)> {
        let (folder, hash) = self.with(|git| (git.objects.store_ref().path().join("pack"), git.object_hash()));
        let files = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let paths = files.map(|file| file.path()).filter(|path| path.extension().is_some_and(|ending| ending == "idx"));
        let packs: Vec<_> = paths.filter_map(|path| PackIndex::at(path, hash).ok()).collect();
        move |id| {
            packs.iter().enumerate().find_map(|(at, pack)| Some((at, pack.pack_offset_at_index(pack.lookup(id)?))))
        }
    }
}

struct Search<'a> {
    git: &'a gix::Repository,
    keep: Keep<'a>,
    budget: Budget,
    found: Vec<(String, ObjectId)>,
}

impl Search<'_> {
    /// Finds the files of a tree that none of the `parents` has in the same place.
    fn added(&mut self, id: ObjectId, parents: &[ObjectId], folder: &str) -> anyhow::Result<()> {
        let open =
            |id| self.git.find_tree(id).ok().ok_or_else(|| plain(format!("a commit's tree {}", super::NOT_FETCHED)));
        let tree = open(id)?;
        let parents = parents.iter().copied().map(open).collect::<anyhow::Result<Vec<_>>>()?;
        let parents =
            parents.iter().map(|parent| parent.decode().map_err(plain)).collect::<anyhow::Result<Vec<_>>>()?;
        let entries = tree.decode().map_err(plain)?.entries;
        self.budget.spend(folder, &entries).map_err(|gap| plain(gap.message))?;
        for (position, entry) in entries.into_iter().enumerate() {
            if parents.iter().any(|parent| parent.entries.get(position) == Some(&entry)) {
                continue;
            }
            let before = parents.iter().filter_map(|parent| parent.bisect_entry(entry.filename, entry.mode.is_tree()));
            let before: Vec<ObjectId> = before.map(|earlier| earlier.oid.to_owned()).collect();
            if before.iter().any(|earlier| *earlier == entry.oid) {
                continue;
            }
            let path = format!("{folder}{}", spelled(entry.filename));
            if entry.mode.is_tree() {
                self.added(entry.oid.to_owned(), &before, &format!("{path}/"))?;
            } else if entry.mode.is_blob() && (self.keep)(&path) {
                self.found.push((path, entry.oid.to_owned()));
            }
        }
        Ok(())
    }
}
