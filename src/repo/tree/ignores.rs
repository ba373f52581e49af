//! A repository's own ignore rules. A user's global ones must not change the verdict.

use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::support::syntax::MAX_FILE_BYTES;

/// The rules in force in one folder, innermost first.
#[derive(Clone, Default)]
pub struct Ignores(Option<Arc<(Gitignore, Ignores)>>);

impl Ignores {
    /// With the rules of a file that govern `folder`. Like git, it reads no link, which could lead to `/dev/zero`.
    pub fn with(&self, folder: &Path, file: &Path) -> Self {
        if !file.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() <= MAX_FILE_BYTES) {
            return self.clone();
        }
        let mut builder = GitignoreBuilder::new(folder);
        // A faulty pattern only widens the walk.
        let _ = builder.add(file);
        builder.build().map_or_else(|_| self.clone(), |rules| Self(Some(Arc::new((rules, self.clone())))))
    }

    pub fn cover(&self, path: &Path, is_folder: bool) -> bool {
        let levels = std::iter::successors(self.0.as_deref(), |(_, outer)| outer.0.as_deref());
        let mut verdicts = levels.map(|(rules, _)| rules.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}
