//! The versions of files that commits brought in.

use std::collections::HashSet;

use gix::odb::pack::index::File as PackIndex;
use rayon::prelude::*;

use super::listing::{Keep, Listing};
use super::{Entry, ObjectId, Reader, Repository, plain};

pub struct Version {
    pub entry: Entry,
    /// The oldest commit that has this content at this path.
    pub commit: ObjectId,
}

impl Repository {
    /// Each version that a commit reachable from `tip`, and not from `base`, added. Oldest first.
    pub fn versions(&self, tip: ObjectId, base: Option<ObjectId>, keep: Keep) -> anyhow::Result<Vec<Version>> {
        let reader = self.reader();
        let mut commits = Vec::new();
        for info in reader.0.rev_walk([tip]).with_hidden(base).all().map_err(plain)? {
            let info = info.map_err(plain)?;
            commits.push((info.id, info.parent_ids.to_vec()));
        }
        let added = commits.par_iter().with_min_len(512).map_init(
            || self.reader(),
            |reader, (commit, parents)| {
                // The parents of a shallow clone's oldest commits are missing.
                let parents: Vec<ObjectId> = parents.iter().filter_map(|parent| reader.tree_of(*parent).ok()).collect();
                let mut found = Listing::default();
                reader.added(reader.tree_of(*commit)?, &parents, "", keep, &mut found)?;
                Ok(found.files.into_iter().map(|entry| Version { entry, commit: *commit }).collect::<Vec<_>>())
            },
        );
        let added = added.collect::<anyhow::Result<Vec<_>>>()?;
        let mut seen = HashSet::new();
        Ok(added.into_iter().rev().flatten().filter(|version| seen.insert(version.entry.clone())).collect())
    }
}

impl Reader {
    /// A key that sorts objects as they lie in their packs, where a delta follows its base. Read in that order, each is
    /// inflated once; in any other, each inflates its whole chain of bases.
    pub fn storage_order(&self) -> impl Fn(ObjectId) -> Option<(usize, u64)> {
        let files = std::fs::read_dir(self.0.objects.store_ref().path().join("pack")).into_iter().flatten().flatten();
        let paths = files.map(|file| file.path()).filter(|path| path.extension().is_some_and(|ending| ending == "idx"));
        let packs: Vec<_> = paths.filter_map(|path| PackIndex::at(path, self.0.object_hash()).ok()).collect();
        move |id| {
            packs.iter().enumerate().find_map(|(at, pack)| Some((at, pack.pack_offset_at_index(pack.lookup(id)?))))
        }
    }

    /// The files of a tree that none of the `parents` has in the same place.
    fn added(
        &self,
        id: ObjectId,
        parents: &[ObjectId],
        folder: &str,
        keep: Keep,
        found: &mut Listing,
    ) -> anyhow::Result<()> {
        let tree = self.0.find_tree(id).map_err(plain)?;
        let parents = parents
            .iter()
            .map(|parent| self.0.find_tree(*parent).map_err(plain))
            .collect::<anyhow::Result<Vec<_>>>()?;
        let parents =
            parents.iter().map(|parent| parent.decode().map_err(plain)).collect::<anyhow::Result<Vec<_>>>()?;
        let entries = tree.decode().map_err(plain)?.entries;
        found.enter(folder, &entries)?;
        for (position, entry) in entries.into_iter().enumerate() {
            if parents.iter().any(|parent| parent.entries.get(position) == Some(&entry)) {
                continue;
            }
            let before = parents.iter().filter_map(|parent| parent.bisect_entry(entry.filename, entry.mode.is_tree()));
            let before: Vec<ObjectId> = before.map(|earlier| earlier.oid.to_owned()).collect();
            if before.iter().any(|earlier| *earlier == entry.oid) {
                continue;
            }
            let path = format!("{folder}{}", crate::support::paths::spelled(entry.filename));
            if entry.mode.is_tree() {
                self.added(entry.oid.to_owned(), &before, &format!("{path}/"), keep, found)?;
            } else if entry.mode.is_blob() && keep(&path) {
                found.files.push(Entry { path, id: entry.oid.to_owned(), is_link: false });
            }
        }
        Ok(())
    }
}
