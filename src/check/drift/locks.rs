//! The lock of the state under review, and its base's.

use std::sync::Arc;

use super::lock::Lock;
use super::lock_root::LockRoot;
use crate::repo::discover::{Role, Scope};
use crate::repo::sources::Sources;
use crate::support::paths::LOCK;
use crate::support::problem::Problem;
use crate::support::syntax;

pub struct Locks {
    pub(super) root: LockRoot,
    /// What the project is judged by. Where the change deletes the lock, that is the base's.
    pub(super) own: Option<Arc<Lock>>,
    pub(super) base: Option<Arc<Lock>>,
    pub(super) is_removed: bool,
    pub(super) problems: Vec<Problem>,
}

impl Locks {
    pub fn read(scope: &Scope, sources: &Sources, disregard: bool) -> Self {
        let root = LockRoot::of(scope);
        let text_in = |tree| {
            let bytes = if disregard { Ok(None) } else { sources.finder(scope, tree).file(&root.source_path(LOCK)) };
            bytes
                .map(|bytes| bytes.map(|bytes| syntax::decode(&bytes)))
                .map_err(|gap| Problem::error(&gap.path, gap.message))
        };
        let parse = |text: &str| Lock::parse(&root, text).map(Arc::new);
        let text = text_in(&sources.head);
        let own = text.clone().and_then(|text| text.as_deref().map(parse).transpose());
        // A broken lock in the base must not block the change that mends it.
        let base = sources.base.as_ref().and_then(|base| text_in(base).ok()?).and_then(|earlier| match (&text, &own) {
            (Ok(Some(text)), Ok(own)) if *text == earlier => own.clone(),
            _ => parse(&earlier).ok(),
        });
        let is_removed = matches!(own, Ok(None)) && base.is_some();
        let removal =
            || Problem::warning(&root.shown(LOCK), "this change deletes the lock; the base's lock still applies to it");
        let problems = own.as_ref().err().cloned().or_else(|| is_removed.then(removal)).into_iter().collect();
        let own = if is_removed { base.clone() } else { own.unwrap_or_default() };
        Self { root, own, base, is_removed, problems }
    }

    /// The files that the lock has records from, by their paths from the scan's root.
    pub fn own_files(&self) -> Vec<(String, Role)> {
        self.files(self.own.as_deref())
    }

    pub fn base_files(&self) -> Vec<(String, Role)> {
        self.files(self.base.as_deref())
    }

    fn files(&self, lock: Option<&Lock>) -> Vec<(String, Role)> {
        let records = lock.into_iter().flat_map(Lock::files).filter(|(file, ..)| !file.is_empty());
        let files: std::collections::BTreeSet<_> = records.map(|(file, _, is_capture)| (file, is_capture)).collect();
        let role = |is_capture| if is_capture { Role::Capture } else { Role::Data };
        files.into_iter().map(|(file, is_capture)| (self.root.source_path(file), role(is_capture))).collect()
    }
}
