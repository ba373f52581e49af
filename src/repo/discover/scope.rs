//! What a scan covers, and how its paths are spelled.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use globset::{GlobBuilder, GlobMatcher};

use crate::repo::tree::{Archive, Fetch};
use crate::support::paths::{slashed, spelled};

/// Patterns in the style of `.gitignore`, relative to the root. One that matches a folder covers all below it.
#[derive(Clone, Default)]
pub struct Excludes(Vec<GlobMatcher>);

impl Excludes {
    pub fn add(&mut self, pattern: &str) -> Result<(), globset::Error> {
        let pattern = pattern.trim().trim_start_matches("./").trim_end_matches('/');
        let anchored =
            if pattern.contains('/') { pattern.trim_start_matches('/').to_owned() } else { format!("**/{pattern}") };
        self.0.push(GlobBuilder::new(&anchored).literal_separator(true).build()?.compile_matcher());
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn covers(&self, path: &str) -> bool {
        self.0.iter().any(|pattern| covers(pattern, path))
    }

    /// Without the patterns that cover `path` or all that is in it: who names a folder wants it scanned.
    pub(super) fn for_walk_of(&self, path: &str) -> Self {
        Self(
            self.0
                .iter()
                .filter(|pattern| path.is_empty() || !covers(pattern, &format!("{path}/\0")))
                .cloned()
                .collect(),
        )
    }
}

fn covers(pattern: &GlobMatcher, path: &str) -> bool {
    pattern.is_match(path) || path.match_indices('/').any(|(at, _)| pattern.is_match(&path[..at]))
}

#[derive(Clone, Default)]
pub struct Scope {
    /// Reports give paths relative to this.
    pub cwd: PathBuf,
    /// The repository's top folder. Outside git, the working directory or the folder that is scanned.
    pub root: PathBuf,
    /// The same as `root` for a bare repository.
    pub git_dir: Option<PathBuf>,
    /// Supplies the blobs that a remote's repository still lacks.
    pub fetch: Option<Fetch>,
    /// What is scanned in place of the folder at `root`.
    pub archive: Option<Arc<Archive>>,
    /// Absolute, apart from `-`.
    pub paths: Vec<PathBuf>,
    pub excludes: Excludes,
    /// Those of them that `--exclude` gave.
    pub flag_excludes: Excludes,
    pub source: bool,
    /// Also read the files that git ignores.
    pub no_ignore: bool,
    pub verbose: bool,
    /// A walk passes over the data below `test` and `tests` folders.
    pub skips_test_data: bool,
    /// The root is a home folder, and the paths are its clients' own.
    pub is_home: bool,
}

impl Scope {
    pub fn new(cwd: &Path, paths: &[PathBuf]) -> anyhow::Result<Self> {
        let cwd = cwd.canonicalize().context("cannot find the working directory")?;
        let paths: Vec<PathBuf> =
            if paths.is_empty() { vec![cwd.clone()] } else { paths.iter().map(|path| resolved(&cwd, path)).collect() };
        let first = paths.first().filter(|path| path.is_absolute()).unwrap_or(&cwd);
        let found = Self::repository_root(first);
        // Inside a work tree, a change could commit what looks like a bare repository to hide a folder's files.
        let may_be_bare = found.is_none() || first.as_os_str().as_encoded_bytes().ends_with(b".git");
        if paths.len() == 1 && may_be_bare && !first.join(".git").exists() && gix::discover::is_git(first).is_ok() {
            return Ok(Self::of_bare_repository(first));
        }
        let (root, git_dir) = match (from_environment(&cwd, first, found), found) {
            (Some((root, git_dir)), _) => (root, Some(git_dir)),
            (None, Some(root)) => (root.to_owned(), Some(root.join(".git"))),
            (None, None) if first.is_dir() && !first.starts_with(&cwd) => (first.clone(), None),
            (None, None) => (cwd.clone(), None),
        };
        Ok(Self { root, git_dir, cwd, paths, ..Self::default() })
    }

    /// The commit at `HEAD` of a repository that has no work tree. Its paths are given from its top.
    pub fn of_bare_repository(git_dir: &Path) -> Self {
        let root = git_dir.to_owned();
        Self { cwd: root.clone(), paths: vec![root.clone()], git_dir: Some(root.clone()), root, ..Self::default() }
    }

    /// Nothing on disk. Nothing can lie below a file, so this root is empty without a folder being made for it.
    pub fn empty() -> anyhow::Result<Self> {
        let root = std::env::current_exe()?;
        Ok(Self { cwd: root.clone(), root, ..Self::default() })
    }

    /// An archive's files, which reports give below `folder`. Its bundled dependencies are left out.
    pub fn of_archive(archive: Arc<Archive>, folder: &str) -> anyhow::Result<Self> {
        let mut scope = Self { archive: Some(archive), source: true, ..Self::empty()? };
        scope.root.extend(folder.split('/').filter(|part| !part.is_empty()));
        scope.paths = vec![scope.root.clone()];
        scope.excludes.add("node_modules")?;
        Ok(scope)
    }

    pub fn is_bare(&self) -> bool {
        self.git_dir.as_ref() == Some(&self.root)
    }

    pub fn repository_root(path: &Path) -> Option<&Path> {
        path.ancestors().find(|folder| folder.join(".git").exists())
    }

    /// Outside git, the one folder that is scanned is the nearest thing to a repository. `None` where that is the root.
    /// Gives the folder, and its path from the root with a closing `/`.
    pub fn lone_folder(&self) -> Option<(&Path, String)> {
        let [only] = &self.paths[..] else { return None };
        (self.git_dir.is_none() && only.is_dir() && *only != self.root)
            .then(|| (&**only, relative(&self.root, only) + "/"))
    }

    pub fn covers_root(&self) -> bool {
        self.paths.contains(&self.root)
    }

    /// A path as reports give it.
    pub fn display(&self, path: &Path) -> String {
        relative(&self.cwd, path)
    }

    /// The file that a report's path stands for.
    pub fn absolute(&self, shown: &str) -> PathBuf {
        let mut path = self.cwd.clone();
        for component in Path::new(shown).components() {
            match component {
                Component::ParentDir => drop(path.pop()),
                other => path.push(other),
            }
        }
        path
    }

    /// A report's path, relative to the root.
    pub fn in_root(&self, shown: &str) -> String {
        if self.cwd == self.root || shown == "-" {
            shown.to_owned()
        } else {
            relative(&self.root, &self.absolute(shown))
        }
    }
}

/// The work tree and the git folder that `GIT_DIR` names, unless `path` belongs to another repository, `found`.
fn from_environment(cwd: &Path, path: &Path, found: Option<&Path>) -> Option<(PathBuf, PathBuf)> {
    let folder = |name| cwd.join(std::env::var_os(name).filter(|value| !value.is_empty())?).canonicalize().ok();
    let git_dir = folder("GIT_DIR")?;
    let root = folder("GIT_WORK_TREE").unwrap_or_else(|| Scope::repository_root(cwd).unwrap_or(cwd).to_owned());
    (path.starts_with(&root) && found.is_none_or(|found| root.starts_with(found))).then_some((root, git_dir))
}

/// A file keeps its own name even if it is a link, since the name says which client reads it.
fn resolved(cwd: &Path, path: &Path) -> PathBuf {
    if path == Path::new("-") {
        return path.to_owned();
    }
    let joined = cwd.join(path);
    let by_parent = || Some(joined.parent()?.canonicalize().ok()?.join(joined.file_name()?));
    (if joined.is_dir() { joined.canonicalize().ok() } else { by_parent() }).unwrap_or(joined)
}

pub(super) fn relative(base: &Path, path: &Path) -> String {
    let shared = base.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return slashed(path);
    }
    let up = base.components().skip(shared).map(|_| "..".into());
    up.chain(path.components().skip(shared).map(|part| spelled(part.as_os_str().as_encoded_bytes())))
        .collect::<Vec<Cow<str>>>()
        .join("/")
}
