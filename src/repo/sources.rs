//! Which states of the repository a scan looks at: the one under review, and its base.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};

use super::discover::{Finder, Found, Scope, Use};
use super::git::{Index, ObjectId, Repository};
use super::tree::{self, GitTree, Tree, WorkTree};
use crate::support::paths::slashed;

/// What the user asked to have compared.
#[derive(Clone, Default)]
pub struct Mode {
    pub staged: bool,
    pub diff_base: Option<String>,
    /// Takes the place of `HEAD` as the base of `--staged`: another parent of a merge.
    pub parent: Option<ObjectId>,
}

pub struct Sources {
    pub head: Arc<dyn Tree>,
    pub base: Option<Arc<dyn Tree>>,
    /// `None` also where the base is what precedes a first commit.
    pub base_commit: Option<ObjectId>,
    is_on_disk: bool,
    root: PathBuf,
    repository: Option<Arc<Repository>>,
    index: Option<Arc<Index>>,
}

const NO_REPOSITORY: &str =
    "--staged, --diff-base, --history and --policy-from need a git repository, and there is none here";

impl Sources {
    pub fn open(scope: &Scope, mode: &Mode) -> anyhow::Result<Self> {
        let (root, compares) = (scope.root.clone(), mode.staged || mode.diff_base.is_some());
        if let Some(archive) = scope.archive.clone().filter(|_| !compares) {
            return Ok(Self {
                head: archive,
                base: None,
                base_commit: None,
                is_on_disk: false,
                root,
                repository: None,
                index: None,
            });
        }
        let opened = scope.git_dir.as_deref().map(Repository::open).transpose();
        if !compares && !scope.is_bare() {
            // A stray `.git` that is no repository tracks nothing.
            let is_stray = || scope.git_dir.as_deref().is_some_and(|git_dir| gix::discover::is_git(git_dir).is_err());
            let repository = opened.or_else(|error| if is_stray() { Ok(None) } else { Err(error) })?;
            let head = Arc::new(WorkTree::new(&root, repository.clone(), None));
            return Ok(Self { head, base: None, base_commit: None, is_on_disk: true, root, repository, index: None });
        }
        let repository = opened?.context(NO_REPOSITORY)?;
        ensure!(!mode.staged || !scope.is_bare(), "a bare repository has nothing staged");
        if let Some(path) = scope.paths.iter().find(|path| path.is_absolute() && !path.starts_with(&root)) {
            anyhow::bail!("{} lies outside the repository, so it has no base to be compared with", scope.display(path));
        }
        // Git runs hooks from the repository's top, and gives this path from there.
        let named = std::env::var_os("GIT_INDEX_FILE").filter(|file| mode.staged && !file.is_empty());
        let (index, base_commit) = rayon::join(
            || (!scope.is_bare()).then(|| repository.index(named.map(|file| root.join(file)).as_deref())).transpose(),
            || match &mode.diff_base {
                Some(revision) => repository.merge_base(revision).context("--diff-base").map(Some),
                None if mode.staged => Ok(mode.parent.or(repository.head()?)),
                None => Ok(None),
            },
        );
        let (index, base_commit) = (index?, base_commit?);
        let head: Arc<dyn Tree> = match &index {
            Some(index) if mode.staged => Arc::new(GitTree::of_index(&repository, Arc::clone(index), &root)),
            Some(_) => Arc::new(WorkTree::new(&root, Some(Arc::clone(&repository)), index.clone())),
            None => {
                let commit = repository.head()?.context("its `HEAD` names no commit")?;
                Arc::new(GitTree::new(&repository, Some(commit), None, &root).fetching(scope.fetch.clone()))
            }
        };
        let base = compares
            .then(|| Arc::new(GitTree::new(&repository, base_commit, base_commit.and(index.clone()), &root)) as _);
        let is_on_disk = !mode.staged && !scope.is_bare();
        Ok(Self { head, base, base_commit, is_on_disk, root, repository: Some(repository), index })
    }

    pub fn repository(&self) -> anyhow::Result<&Arc<Repository>> {
        self.repository.as_ref().context(NO_REPOSITORY)
    }

    pub fn commit(&self, revision: &str) -> anyhow::Result<Arc<dyn Tree>> {
        let repository = self.repository()?;
        Ok(Arc::new(GitTree::new(repository, Some(repository.commit(revision)?), None, &self.root)))
    }

    pub fn finder<'a>(&self, scope: &'a Scope, tree: &Arc<dyn Tree>) -> Finder<'a> {
        Finder::new(scope, Arc::clone(tree), self.root.clone())
    }

    /// A finder for each scanned folder that lies outside the root.
    pub fn outside<'a>(&self, scope: &'a Scope) -> Vec<Finder<'a>> {
        let folders = scope.paths.iter().filter(|path| path.is_dir() && !path.starts_with(&self.root));
        let mut roots: Vec<&Path> = folders.map(|path| Scope::repository_root(path).unwrap_or(path)).collect();
        roots.sort_unstable();
        roots.dedup();
        roots.into_iter().map(|root| Finder::new(scope, Arc::new(WorkTree::at(root)), root.to_owned())).collect()
    }

    /// The files that the user named, read from where they are: standard input, a pipe, a link that leads anywhere.
    pub fn named_on_disk(&self, scope: &Scope, finder: &Finder) -> Found {
        let mut found = Found::default();
        let is_direct = |path: &&PathBuf| self.is_on_disk && !path.is_dir() || *path == Path::new("-");
        for path in scope.paths.iter().filter(is_direct) {
            let (shown, usage) = (scope.display(path), Use::named(&slashed(path)));
            let in_tree = finder.in_root(&shown);
            if in_tree.as_ref().and_then(|path| self.head.entry(path)).is_some_and(|entry| entry.id().is_some()) {
                continue;
            }
            match (tree::read_file(&shown, path), in_tree) {
                (Ok(bytes), Some(path)) => found.inputs.push(finder.input(usage, &path, &path, bytes)),
                (Ok(bytes), None) => found.inputs.push(usage.input(shown.clone(), shown, bytes)),
                (Err(gap), _) => found.gaps.push(gap.live(true)),
            }
        }
        found
    }

    /// The paths at which the index and the base differ. `None` if that is not known.
    pub fn changes(&self) -> Option<HashSet<String>> {
        self.repository.as_ref()?.changes(self.base_commit, self.index.as_ref()?).ok()
    }
}
