//! Where the lock lives, and how it spells the paths of other files.

use crate::repo::discover::Scope;

#[derive(Clone)]
pub struct LockRoot {
    /// Its root is the lock's folder.
    pub scope: Scope,
    /// From the scan's own root to that folder, with a closing `/` unless it is empty.
    prefix: String,
}

impl LockRoot {
    pub fn of(scope: &Scope) -> Self {
        let has_lock = |folder: &std::path::Path| folder.join(crate::support::paths::LOCK).exists();
        match scope.lone_folder().filter(|(folder, _)| has_lock(folder) || !has_lock(&scope.root)) {
            Some((folder, prefix)) => Self { scope: Scope { root: folder.to_owned(), ..scope.clone() }, prefix },
            None => Self { scope: scope.clone(), prefix: String::new() },
        }
    }

    /// A report's path as the lock stores it. Empty for a file that lies elsewhere, or nowhere.
    pub fn stored(&self, shown: &str) -> String {
        let path = self.scope.in_root(shown);
        if is_inside(&path) { path } else { String::new() }
    }

    /// Whether the scan would have read a file at this stored path.
    pub fn is_scanned(&self, stored: &str) -> bool {
        let path = self.scope.root.join(stored);
        let is_excluded = self.scope.flag_excludes.covers(&self.source_path(stored));
        self.scope.paths.iter().any(|top| path == *top || path.starts_with(top) && !is_excluded)
    }

    /// A stored path as reports give it.
    pub fn shown(&self, stored: &str) -> String {
        self.scope.display(&self.scope.root.join(stored))
    }

    /// A stored path from the scan's own root.
    pub fn source_path(&self, stored: &str) -> String {
        format!("{}{stored}", self.prefix)
    }
}

pub fn is_inside(path: &str) -> bool {
    path != "-" && !path.contains(":/") && path.split('/').all(|part| !matches!(part, "" | ".."))
}
