//! The one link resolver.

use std::path::Path;

use super::{Content, Entry, Kind, Tree};
use crate::support::paths::{self, slashed, spelled};

/// As many as Linux follows.
const MAX_HOPS: usize = 40;
/// No system makes a longer link.
const MAX_TARGET_BYTES: usize = 4096;

/// What stands at a path once every link on the way is followed, or the submodule in which the way ends.
/// `None` where nothing does, or where the way leaves the tree, whose root is at `root` on disk.
pub fn resolve(tree: &dyn Tree, root: &Path, path: &str) -> Option<Entry> {
    let mut pending: Vec<String> = path.rsplit('/').map(str::to_owned).collect();
    let (mut reached, mut last, mut hops) = (String::new(), None, 0);
    while let Some(part) = pending.pop() {
        match part.as_str() {
            "" | "." => continue,
            ".." if reached.is_empty() => return None,
            ".." => (reached, last) = (paths::folder(&reached).to_owned(), None),
            // On Windows these would lead anywhere.
            _ if cfg!(windows) && part.contains(['\\', ':']) => return None,
            _ => {
                let entry = tree.entry(&paths::join(&reached, &part))?;
                match entry.kind {
                    Kind::Submodule => return Some(entry),
                    Kind::Link if hops == MAX_HOPS => return None,
                    Kind::Link => {
                        let target = target(tree, &entry)?;
                        let from_root = target.strip_prefix(&slashed(root)).filter(|rest| rest.starts_with('/'));
                        if from_root.is_some() {
                            reached.clear();
                        } else if Path::new(&target).has_root() {
                            return None;
                        }
                        pending.extend(from_root.unwrap_or(&target).rsplit('/').map(str::to_owned));
                        (hops, last) = (hops + 1, None);
                    }
                    _ => (reached, last) = (entry.path.clone(), Some(entry)),
                }
            }
        }
    }
    last.or_else(|| tree.entry(&reached))
}

fn target(tree: &dyn Tree, link: &Entry) -> Option<String> {
    match &link.content {
        Content::Disk(path) => Some(slashed(&path.read_link().ok()?)),
        Content::Memory(_) => None,
        Content::Object(repository, id) => {
            tree.prefetch(&mut std::iter::once(link));
            let bytes = repository.blob(&link.path, *id).ok().filter(|bytes| bytes.len() <= MAX_TARGET_BYTES)?;
            Some(spelled(&bytes).into_owned())
        }
    }
}
