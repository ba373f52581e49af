//! The files of the index or a commit, at the paths where a checkout would show them.

use std::collections::VecDeque;

use super::folder_links::Followed;
use crate::repo::git::{Entry, Reader, starting_with};

pub struct Held<'a> {
    /// Sorted by path.
    entries: &'a [Entry],
    links: Vec<Entry>,
    /// Each path at which a client sees a linked folder, with the real folder.
    folders: Vec<(String, String)>,
    /// The links that may stand for a client's folder, and leave the repository or go in circles.
    pub(super) lost: Vec<Entry>,
}

impl<'a> Held<'a> {
    pub fn new(reader: &Reader, entries: &'a [Entry]) -> Self {
        let links = entries.iter().filter(|entry| entry.is_link).cloned().collect();
        let mut held = Self { entries, links, folders: Vec::new(), lost: Vec::new() };
        let mut pending: VecDeque<_> = held.links.iter().map(|link| (link.path.clone(), link)).collect();
        let mut followed = Followed::default();
        while let Some((seen_as, link)) = pending.pop_front() {
            if !followed.admit(&link.path, &seen_as) {
                continue;
            }
            let Some(target) = held.target(reader, link) else {
                held.lost.push(link.clone());
                continue;
            };
            pending.extend(below(&held.links, &target, &seen_as));
            held.folders.push((seen_as, target));
        }
        held
    }

    pub fn find(&self, path: &str) -> Option<&'a Entry> {
        self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok().map(|at| &self.entries[at])
    }

    fn target(&self, reader: &Reader, link: &Entry) -> Option<String> {
        reader.link_target(link, |path| Ok(self.find(path).cloned())).ok()?
    }

    /// The entries in linked folders, each with the path at which a client sees it.
    pub fn in_linked_folders(&self) -> impl Iterator<Item = (String, &'a Entry)> {
        self.folders.iter().flat_map(|(seen_as, target)| below(self.entries, target, seen_as))
    }

    /// Where the links lead that stand at a path which `is_read`.
    pub fn targets(&self, reader: &Reader, is_read: impl Fn(&str) -> bool) -> Vec<String> {
        let linked = self.folders.iter().flat_map(|(seen_as, target)| below(&self.links, target, seen_as));
        let linked = linked.filter(|(path, _)| is_read(path)).map(|(_, link)| link);
        let direct = self.links.iter().filter(|link| is_read(&link.path));
        direct.chain(linked).filter_map(|link| self.target(reader, link)).collect()
    }
}

/// Those of the sorted `entries` that lie in a folder, with their paths if it were called `seen_as`.
fn below<'e>(entries: &'e [Entry], folder: &str, seen_as: &str) -> impl Iterator<Item = (String, &'e Entry)> {
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    starting_with(entries, &prefix)
        .iter()
        .map(move |entry| (format!("{seen_as}/{}", &entry.path[prefix.len()..]), entry))
}
