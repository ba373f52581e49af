//! Which two states of the repository a scan looks at: the one under review, and its base.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::Options;
use crate::discover::{self, Found, Scope, Selection};
use crate::git::{Entry, Index, ObjectId, Repository};
use crate::syntax::MAX_FILE_BYTES;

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

    /// One file, by its path from the root. A link counts as absent.
    pub fn file(&self, source: Source, path: &str) -> anyhow::Result<Option<Vec<u8>>> {
        match source {
            Source::WorkTree => {
                let on_disk = self.root.join(path);
                let inside = on_disk.canonicalize().ok().filter(|real| real.starts_with(&self.root) && real.is_file());
                let Some(real) = inside else { return Ok(None) };
                ensure!(real.metadata()?.len() <= MAX_FILE_BYTES, "{path} is larger than the limit of 64 MiB");
                std::fs::read(real).map(Some).with_context(|| format!("cannot read {path}"))
            }
            Source::Index => match self.index.as_ref().and_then(|index| index.find(path)) {
                Some(id) => self.repository()?.reader().blob(id),
                None => Ok(None),
            },
            Source::Commit(commit) => self.repository()?.reader().file_in(commit, path),
            Source::Empty => Ok(None),
        }
    }

    fn entries(&self, source: Source, scope: &Scope) -> anyhow::Result<Vec<Entry>> {
        let named: Vec<String> = scope.paths.iter().map(|path| scope.in_root(&scope.display(path))).collect();
        let keep = |path: &str| Selection::is_candidate(path, scope.source) || named.iter().any(|named| named == path);
        let reader = self.repository()?.reader();
        match (source, &self.index) {
            (Source::Commit(commit), index) => reader.committed(commit, index.as_ref(), &keep),
            (Source::Index | Source::WorkTree, Some(index)) => reader.staged(index, "", &keep),
            _ => Ok(Vec::new()),
        }
    }

    pub fn head_files(&self, scope: &Scope) -> anyhow::Result<Found> {
        if self.head == Source::WorkTree {
            return Ok(discover::work_tree(scope));
        }
        let entries = self.entries(self.head, scope)?;
        let Some(base) = self.base.filter(|_| self.head == Source::Index) else {
            return Ok(discover::snapshot(scope, self.repository()?, &entries, |_| true));
        };
        // An unchanged file can only take part in a new finding beside a changed one, so most need not be opened.
        let before = self.entries(base, scope)?;
        let before: HashSet<&Entry> = before.iter().collect();
        let folder = |entry: &'_ Entry| entry.path.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned();
        let touched: HashSet<String> = entries.iter().filter(|entry| !before.contains(entry)).map(folder).collect();
        let wanted = |entry: &Entry| {
            scope.source
                || touched.contains(&folder(entry))
                || entry.path.rsplit('/').next().is_some_and(|name| {
                    name.contains("tools.") || name.contains("mcp.") || name.contains("mcp_") || name.contains("mcp-")
                })
        };
        Ok(discover::snapshot(scope, self.repository()?, &entries, wanted))
    }

    /// The base's versions of the files that the head has, and of those that the change edits, moves or deletes.
    pub fn base_files(&self, scope: &Scope, head: &Found) -> anyhow::Result<Option<Found>> {
        let Some(base) = self.base else { return Ok(None) };
        let in_head: HashSet<String> = head.inputs.iter().map(|input| scope.in_root(&input.path)).collect();
        let wanted = |entry: &Entry| {
            in_head.contains(&entry.path)
                || self.index.as_ref().and_then(|index| index.find(&entry.path)) != Some(entry.id)
                || self.head == Source::WorkTree && !self.root.join(&entry.path).exists()
        };
        Ok(Some(discover::snapshot(scope, self.repository()?, &self.entries(base, scope)?, wanted)))
    }
}
