//! Which two states of the repository a scan looks at: the one under review, and its base.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::Options;
use crate::repo::discover::{self, Found, Held, Scope, Selection};
use crate::repo::git::{Entry, Index, ObjectId, Reader, Repository};
use crate::support::paths;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    WorkTree,
    Index,
    Commit(ObjectId),
    /// The base of a first commit.
    Empty,
}

pub struct Sources {
    pub head: Source,
    pub base: Option<Source>,
    root: PathBuf,
    repository: Option<Repository>,
    index: Option<Index>,
}

impl Sources {
    pub fn open(scope: &Scope, options: &Options) -> anyhow::Result<Self> {
        let mut sources =
            Self { head: Source::WorkTree, base: None, root: scope.root.clone(), repository: None, index: None };
        let compares = options.staged || options.diff_base.is_some();
        if !compares && !options.history && options.policy_from.is_none() && options.commit.is_none() {
            return Ok(sources);
        }
        ensure!(
            scope.in_git,
            "--staged, --diff-base, --history and --policy-from need a git repository, and there is none here"
        );
        let reader = sources.repository.insert(Repository::open(&scope.root)?).reader();
        if options.staged {
            (sources.head, sources.base) = (Source::Index, Some(reader.head()?.map_or(Source::Empty, Source::Commit)));
        } else if let Some(revision) = &options.commit {
            sources.head = Source::Commit(reader.commit(revision)?);
        }
        if let Some(revision) = &options.diff_base {
            sources.base = Some(Source::Commit(reader.merge_base(revision).context("--diff-base")?));
        }
        // Git runs hooks from the repository's top, and gives this path from there.
        let named = std::env::var_os("GIT_INDEX_FILE")
            .filter(|file| options.staged && !file.is_empty())
            .map(|file| scope.root.join(file));
        sources.index = compares.then(|| reader.index(named.as_deref())).transpose()?;
        Ok(sources)
    }

    pub fn repository(&self) -> anyhow::Result<&Repository> {
        self.repository.as_ref().context("this needs a git repository")
    }

    /// One file, by its path from the root. Links are followed inside it. `None` only where nothing is at that path.
    pub fn file(&self, source: Source, path: &str) -> anyhow::Result<Option<Vec<u8>>> {
        match source {
            Source::WorkTree => self.on_disk(path),
            Source::Index => self.in_git(path, |_, path| Ok(self.index.as_ref().and_then(|index| index.find(path)))),
            Source::Commit(commit) => self.in_git(path, |reader, path| reader.entry_in(commit, path)),
            Source::Empty => Ok(None),
        }
    }

    fn on_disk(&self, path: &str) -> anyhow::Result<Option<Vec<u8>>> {
        let path = self.root.join(path);
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        let real = path.canonicalize().ok().filter(|real| real.starts_with(&self.root) && real.is_file());
        let real = real.context("is not a file inside the repository, so it was not read")?;
        let bytes = std::fs::File::open(real).and_then(discover::read_whole).context("cannot be read")?;
        bytes.context(discover::TOO_LARGE).map(Some)
    }

    fn in_git(
        &self,
        path: &str,
        find: impl Fn(&Reader, &str) -> anyhow::Result<Option<Entry>>,
    ) -> anyhow::Result<Option<Vec<u8>>> {
        let reader = self.repository()?.reader();
        let Some(entry) = find(&reader, path)? else { return Ok(None) };
        let file = reader.follow(&entry, |path| find(&reader, path))?.context(discover::UNHELD_LINK)?;
        reader.blob(file.id)?.context(discover::TOO_LARGE).map(Some)
    }

    /// The candidates of the head, where git holds it, and of the base.
    fn entries(&self, scope: &Scope) -> anyhow::Result<(Vec<Entry>, Vec<Entry>)> {
        let mut named: HashSet<String> = scope.paths.iter().map(|path| scope.in_root(&scope.display(path))).collect();
        named.remove("");
        let is_listed = |path: &str| Selection::is_candidate(path, scope.source) || named.contains(path);
        let (now, before) = self.list(is_listed)?;
        // A link makes a candidate of its target, whatever that is called.
        let reader = self.repository()?.reader();
        let targets = [&now, &before].map(|entries| Held::new(&reader, entries).targets(&reader, is_listed));
        let unlisted: HashSet<String> = targets.into_iter().flatten().filter(|target| !is_listed(target)).collect();
        if unlisted.is_empty() {
            return Ok((now, before));
        }
        self.list(|path| is_listed(path) || unlisted.contains(path))
    }

    fn list(&self, keep: impl Fn(&str) -> bool + Sync) -> anyhow::Result<(Vec<Entry>, Vec<Entry>)> {
        let reader = self.repository()?.reader();
        let staged = self.index.as_ref().map(|index| reader.staged(index, &keep)).transpose()?.unwrap_or_default();
        let committed = |source| match source {
            Some(Source::Commit(commit)) => {
                reader.committed(commit, self.index.as_ref().map(|index| (index, &staged[..])), &keep)
            }
            _ => Ok(Vec::new()),
        };
        let (head, base) = (committed(Some(self.head))?, committed(self.base)?);
        Ok((if matches!(self.head, Source::Commit(_)) { head } else { staged }, base))
    }

    /// The files under review, and the base's versions of them and of those that the change moves or deletes.
    pub fn files(&self, scope: &Scope) -> anyhow::Result<(Found, Option<Found>)> {
        if self.head == Source::WorkTree && self.base.is_none() {
            return Ok((discover::work_tree(scope), None));
        }
        let (repository, (now, before)) = (self.repository()?, self.entries(scope)?);
        let (added, gone) = differences(&now, &before);
        let head = match self.head {
            Source::WorkTree => discover::work_tree(scope),
            // An unchanged file can take part in a new finding only beside a changed one, so most are not opened.
            Source::Index if !scope.source => {
                let touched: HashSet<&str> = added.iter().map(|entry| paths::folder(&entry.path)).collect();
                let telling = |name: &str| ["tools.", "mcp.", "mcp_", "mcp-"].iter().any(|part| name.contains(part));
                discover::snapshot(scope, repository, &now, |entry| {
                    let (folder, name) = paths::split(&entry.path);
                    touched.contains(folder) || telling(name)
                })
            }
            _ => discover::snapshot(scope, repository, &now, |_| true),
        };
        let in_head: HashSet<String> = head.inputs.iter().map(|input| scope.in_root(&input.path)).collect();
        let wanted = |entry: &Entry| {
            in_head.contains(&entry.path)
                || gone.contains(entry)
                || self.head == Source::WorkTree && !self.root.join(&entry.path).exists()
        };
        let base = self.base.map(|_| discover::snapshot(scope, repository, &before, wanted));
        Ok((head, base))
    }
}

/// The entries that only the first has, and those that only the second has. Both lists are sorted by path.
fn differences<'a>(mut now: &'a [Entry], mut before: &'a [Entry]) -> (Vec<&'a Entry>, HashSet<&'a Entry>) {
    let (mut added, mut gone) = (Vec::new(), HashSet::new());
    while let (Some(new), Some(old)) = (now.first(), before.first()) {
        if new == old {
            (now, before) = (&now[1..], &before[1..]);
        } else if new.path <= old.path {
            added.extend(now.split_off_first());
        } else {
            gone.extend(before.split_off_first());
        }
    }
    added.extend(now);
    gone.extend(before);
    (added, gone)
}
