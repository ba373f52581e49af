//! One state of a repository. The work tree, the index, a commit, a remote and an archive are all read through [`Tree`].

mod archive;
mod content;
mod disk;
mod git;
mod ignores;
mod links;

use std::path::PathBuf;
use std::sync::Arc;

pub use archive::{Archive, MAX_PACKED_BYTES};
pub use content::{read, read_file};
pub use disk::WorkTree;
pub use git::{Fetch, GitTree};
pub use links::resolve;

use super::git::{ObjectId, Repository};
use crate::support::gap::Gap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Link,
    Folder,
    /// One that is not checked out. The others are folders.
    Submodule,
    /// A FIFO or a device.
    Special,
}

#[derive(Clone)]
pub enum Content {
    Disk(PathBuf),
    Object(Arc<Repository>, ObjectId),
    Memory(Arc<[u8]>),
}

#[derive(Clone)]
pub struct Entry {
    /// From the tree's root, with `/`.
    pub path: String,
    pub kind: Kind,
    pub content: Content,
    /// Git neither tracks it nor would add it.
    pub ignored: bool,
}

impl Entry {
    pub fn id(&self) -> Option<ObjectId> {
        match self.content {
            Content::Object(_, id) => Some(id),
            Content::Disk(_) | Content::Memory(_) => None,
        }
    }
}

/// Which paths a listing is after.
#[derive(Clone, Copy)]
pub struct Filter<'a> {
    pub file: &'a (dyn Fn(&str) -> bool + Sync),
    /// Only saves work: a listing may still hold files from a folder that this refuses.
    pub folder: &'a (dyn Fn(&str) -> bool + Sync),
}

#[derive(Default)]
pub struct Listing {
    pub entries: Vec<Entry>,
    pub gaps: Vec<Gap>,
}

impl Listing {
    fn join(mut self, other: Self) -> Self {
        self.entries.extend(other.entries);
        self.gaps.extend(other.gaps);
        self
    }
}

/// Paths are from the root, with `/`, and the root itself is the empty path. No method follows a link.
pub trait Tree: Sync + Send {
    /// The files at any depth below a folder that the filter takes, and every link and submodule. In no order.
    fn list(&self, folder: &str, filter: Filter) -> Listing;

    fn entry(&self, path: &str) -> Option<Entry>;

    /// Whether its files are meant for others: not so in a folder outside git.
    fn is_shared(&self) -> bool {
        true
    }

    /// Announces reads, so that a remote fetches them in one request.
    fn prefetch(&self, _entries: &mut dyn Iterator<Item = &Entry>) {}

    /// The work tree's copy of a blob, where git has recorded that it is the same file.
    fn checked_out(&self, _entry: &Entry) -> Option<PathBuf> {
        None
    }

    /// The same, by the stricter test of [`Tree::is_unedited`].
    fn unedited_copy(&self, _entry: &Entry) -> Option<PathBuf> {
        None
    }

    /// Whether the work tree's file is as it was staged.
    fn is_unedited(&self, _path: &str) -> bool {
        false
    }
}
