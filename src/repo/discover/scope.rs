//! What a scan covers, and how its paths are spelled.

use crate::support::paths::spelled;
use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use anyhow::Context;
use globset::{GlobBuilder, GlobMatcher};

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

#[derive(Clone)]
pub struct Scope {
    /// Reports give paths relative to this.
    pub cwd: PathBuf,
    /// The repository's top folder. Outside git, the working directory or the folder that is scanned.
    pub root: PathBuf,
    pub in_git: bool,
    /// Absolute, apart from `-`.
    pub paths: Vec<PathBuf>,
    pub excludes: Excludes,
    pub source: bool,
}

impl Scope {
    pub fn new(cwd: &Path, paths: &[PathBuf]) -> anyhow::Result<Self> {
        let cwd = cwd.canonicalize().context("cannot find the working directory")?;
        let paths: Vec<PathBuf> =
            if paths.is_empty() { vec![cwd.clone()] } else { paths.iter().map(|path| resolved(&cwd, path)).collect() };
        let first = paths.first().filter(|path| path.is_absolute()).unwrap_or(&cwd);
        let repository =
            repository_root(first).or_else(|| repository_root(&cwd).filter(|root| first.starts_with(root)));
        let outside_git = if first.is_dir() && !first.starts_with(&cwd) { first } else { &cwd };
        let in_git = repository.is_some();
        let root = repository.unwrap_or(outside_git).to_owned();
        Ok(Self { root, in_git, cwd, paths, excludes: Excludes::default(), source: false })
    }

    /// All of a repository that has no work tree. Its paths are given from its top.
    pub fn of_bare_repository(git_dir: &Path) -> Self {
        let root = git_dir.to_owned();
        Self {
            cwd: root.clone(),
            paths: vec![root.clone()],
            root,
            in_git: true,
            excludes: Excludes::default(),
            source: false,
        }
    }

    /// Outside git, the one folder that is scanned is the nearest thing to a repository. `None` where that is the root.
    /// Gives the folder, and its path from the root with a closing `/`.
    pub fn lone_folder(&self) -> Option<(&Path, String)> {
        let [only] = &self.paths[..] else { return None };
        (!self.in_git && only.is_dir() && *only != self.root).then(|| (&**only, relative(&self.root, only) + "/"))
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

pub(super) fn repository_root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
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

pub(super) fn slashed(path: &Path) -> String {
    let text = spelled(path.as_os_str().as_encoded_bytes());
    if cfg!(windows) { text.replace('\\', "/") } else { text.into_owned() }
}
