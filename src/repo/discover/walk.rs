//! The work tree as a source of files.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use ignore::{DirEntry, WalkState};

use super::folder_links::{Followed, may_link_client_folder};
use super::scope::{relative, repository_root, slashed};
use super::walker::walker;
use super::{Excludes, Found, Input, Scope, Selection, mentions_mcp_key, screen, too_large};
use crate::repo::git;
use crate::support::problem::Problem;
use crate::support::syntax::MAX_FILE_BYTES;

const CHUNK: usize = 256 << 10;

pub fn work_tree(scope: &Scope) -> Found {
    let mut found = Found::default();
    for path in &scope.paths {
        if path.is_dir() {
            found.extend(Walk::new(scope, path).run());
            continue;
        }
        let shown = scope.display(path);
        let bytes = if shown == "-" { read_whole(io::stdin()) } else { File::open(path).and_then(read_whole) };
        match bytes {
            Ok(Some(bytes)) => {
                found.inputs.push(on_disk(Selection::named(&slashed(path)).input(shown, bytes), path, &scope.root))
            }
            Ok(None) => found.problems.push(too_large(&shown, true)),
            Err(error) => found.problems.push(cannot_read(&shown, &error, true)),
        }
    }
    found.settled()
}

/// `None` past the size limit.
pub fn read_whole(source: impl Read) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(Some(bytes).filter(|bytes| bytes.len() as u64 <= MAX_FILE_BYTES))
}

fn cannot_read(path: &str, error: &io::Error, fatal: bool) -> Problem {
    let message = match error.kind() {
        io::ErrorKind::NotFound => "cannot be read: no such file or folder".to_owned(),
        kind => format!("cannot be read: {kind}"),
    };
    Problem { fatal, ..Problem::error(path, message) }
}

/// Adds what only the file's surroundings can tell.
fn on_disk(mut input: Input, path: &Path, root: &Path) -> Input {
    let above_client = input.known.and_then(|known| path.ancestors().nth(known.depth));
    input.user_level = above_client.is_some() && above_client == std::env::home_dir().as_deref();
    let manifests = path
        .ancestors()
        .skip(1)
        .take_while(|folder| folder.starts_with(root))
        .map(|folder| folder.join("package.json"));
    let regular = manifests.filter(|manifest| manifest.symlink_metadata().is_ok_and(|found| found.is_file()));
    input.with_dependencies(regular.filter_map(|manifest| read_whole(File::open(manifest).ok()?).ok()?))
}

struct Walk<'a> {
    scope: &'a Scope,
    top: &'a Path,
    /// No link is followed out of this folder.
    boundary: &'a Path,
    excludes: Excludes,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    found: Found,
    seen: HashSet<PathBuf>,
    nested_repositories: Vec<PathBuf>,
    /// Links to folders that are yet to be walked: where a client sees each, and where it is.
    linked_folders: Vec<(PathBuf, PathBuf)>,
}

impl<'a> Walk<'a> {
    fn new(scope: &'a Scope, top: &'a Path) -> Self {
        let excludes = scope.excludes.for_walk_of(&relative(&scope.root, top));
        Self { scope, top, boundary: repository_root(top).unwrap_or(top), excludes, state: Mutex::default() }
    }

    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run(self) -> Found {
        // Before the walk and not beside it, so that a large index and the walk never hold memory together.
        let mut tracked = repository_root(self.top).map(|root| self.tracked(root)).unwrap_or_default();
        self.folder(self.top, self.top);
        let nested = std::mem::take(&mut self.state().nested_repositories);
        tracked.extend(nested.iter().flat_map(|root| self.tracked(root)));
        let seen = std::mem::take(&mut self.state().seen);
        let mut buffer = Vec::new();
        // What is left was force-added below an ignored path. A linked folder on the way could lead out of the root.
        for path in tracked.iter().filter(|path| !seen.contains(*path)) {
            let direct = path.parent().is_some_and(|parent| parent.canonicalize().is_ok_and(|real| real == parent));
            if let Some(metadata) = path.symlink_metadata().ok().filter(|_| direct) {
                self.file(path, path, metadata.file_type(), &mut buffer);
            }
        }
        self.linked_folders();
        std::mem::take(&mut self.state().found)
    }

    fn linked_folders(&self) {
        let mut followed = Followed::default();
        loop {
            let mut links = std::mem::take(&mut self.state().linked_folders);
            if links.is_empty() {
                return;
            }
            links.sort_unstable();
            for (seen_as, link) in
                links.iter().filter(|(seen_as, link)| followed.admit(&slashed(link), &slashed(seen_as)))
            {
                if let Some(target) = self.link_target(link, true) {
                    self.folder(&target, seen_as);
                }
            }
        }
    }

    /// The tracked candidates below the walk's top.
    fn tracked(&self, root: &Path) -> Vec<PathBuf> {
        match git::tracked_paths(root, |path| Selection::is_candidate(path, self.scope.source)) {
            Ok(paths) => {
                paths.into_iter().map(|path| root.join(path)).filter(|path| path.starts_with(self.top)).collect()
            }
            Err(error) => {
                let message = format!("cannot list the tracked files, so ignored ones were not read: {error:#}");
                self.state().found.problems.push(Problem::error(&self.scope.display(&root.join(".git")), message));
                Vec::new()
            }
        }
    }

    /// Walks `folder`, whose files clients see below `seen_as`.
    fn folder(&self, folder: &Path, seen_as: &Path) {
        let (walk, left) = walker(folder);
        walk.run(|| {
            let mut buffer = Vec::new();
            Box::new(move |entry| match entry {
                Ok(entry) => self.entry(&entry, folder, seen_as, &mut buffer),
                Err(error) => self.unreadable_folder(&error, folder),
            })
        });
        for entry in left.try_iter() {
            if self.entry(&entry, folder, seen_as, &mut Vec::new()) == WalkState::Continue {
                self.folder(entry.path(), &moved(entry.path(), folder, seen_as));
            }
        }
    }

    fn entry(&self, entry: &DirEntry, folder: &Path, seen_as: &Path, buffer: &mut Vec<u8>) -> WalkState {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
        let Some(kind) = entry.file_type().filter(|_| entry.depth() > 0) else { return WalkState::Continue };
        if name == ".git" {
            self.state().nested_repositories.extend(path.parent().filter(|root| *root != self.top).map(Path::to_owned));
            return WalkState::Skip;
        }
        if kind.is_dir() && (name == "node_modules" || self.is_excluded(path)) {
            return WalkState::Skip;
        }
        let seen = || moved(path, folder, seen_as);
        if kind.is_symlink() && may_link_client_folder(&slashed(&seen())) && path.is_dir() {
            let link = (!self.is_excluded(path)).then(|| (seen(), path.to_owned()));
            self.state().linked_folders.extend(link);
        } else if Selection::is_candidate(&name, self.scope.source) {
            self.state().seen.insert(path.to_owned());
            self.file(path, &seen(), kind, buffer);
        }
        WalkState::Continue
    }

    fn is_excluded(&self, path: &Path) -> bool {
        !self.excludes.is_empty() && self.excludes.covers(&relative(&self.scope.root, path))
    }

    fn unreadable_folder(&self, error: &ignore::Error, folder: &Path) -> WalkState {
        fn path_of(error: &ignore::Error) -> Option<&Path> {
            match error {
                ignore::Error::WithPath { path, .. } => Some(path),
                ignore::Error::WithDepth { err, .. } => path_of(err),
                _ => None,
            }
        }
        // Other errors are about patterns in ignore files, which only widen the walk.
        if let Some(cause) = error.io_error().filter(|_| path_of(error).is_none_or(|path| !path.is_file())) {
            self.state().found.problems.push(cannot_read(
                &self.scope.display(path_of(error).unwrap_or(folder)),
                cause,
                true,
            ));
        }
        WalkState::Continue
    }

    fn link_target(&self, link: &Path, warn: bool) -> Option<PathBuf> {
        let why = match link.canonicalize() {
            Ok(target) if target.starts_with(self.boundary) => return Some(target),
            Ok(_) => "is a link out of the scanned folder, so it was not read",
            Err(_) => "is a link to nothing, so it was not read",
        };
        self.state().found.problems.extend(warn.then(|| Problem::warning(&self.scope.display(link), why)));
        None
    }

    fn file(&self, path: &Path, seen_as: &Path, kind: fs::FileType, buffer: &mut Vec<u8>) {
        if self.is_excluded(seen_as) {
            return;
        }
        let whole = slashed(seen_as);
        let below = whole.get(self.top.as_os_str().len()..).unwrap_or(&whole).trim_start_matches('/');
        for selection in Selection::walked(&whole, below, self.scope.source) {
            let by_path = selection.known.is_some();
            let target = if kind.is_symlink() { self.link_target(path, by_path) } else { Some(path.to_owned()) };
            let Some(target) = target else { continue };
            let outcome = match kind.is_file() || target.is_file() {
                true => self.read(selection, &target, buffer),
                false if by_path => {
                    Err(Problem::warning(&self.scope.display(path), "is not a regular file, so it was not read"))
                }
                false => Ok(None),
            };
            self.state().found.add(outcome);
        }
    }

    fn read(&self, selection: Selection, path: &Path, buffer: &mut Vec<u8>) -> Result<Option<Input>, Problem> {
        let shown = || self.scope.display(path);
        let failed = |error: io::Error| cannot_read(&shown(), &error, selection.is_required());
        let mut file = File::open(path).map_err(failed)?;
        if selection.needs_screening() && !screens_in(selection, &mut file, buffer).map_err(failed)? {
            return Ok(None);
        }
        let fits = file.metadata().map_err(failed)?.len() <= MAX_FILE_BYTES;
        if let Some(bytes) = if fits { read_whole(file).map_err(failed)? } else { None } {
            return Ok(Some(on_disk(selection.input(shown(), bytes), path, self.boundary)));
        }
        let is_unrelated =
            selection.is_by_content_alone() && !mentions_mcp_key(buffer, false) && !shown().ends_with(".har");
        if is_unrelated { Ok(None) } else { Err(too_large(&shown(), selection.is_required())) }
    }
}

/// Where `path` would be if `folder`, which holds it, were at `to`.
fn moved(path: &Path, folder: &Path, to: &Path) -> PathBuf {
    to.join(path.strip_prefix(folder).unwrap_or(path))
}

/// Streams a file through the screen, so that unrelated data is never held whole. `buffer` keeps the chunk that passed.
fn screens_in(selection: Selection, file: &mut File, buffer: &mut Vec<u8>) -> io::Result<bool> {
    buffer.clear();
    buffer.reserve(CHUNK + screen::OVERLAP);
    for _ in 0..=MAX_FILE_BYTES / CHUNK as u64 {
        let read = file.take(CHUNK as u64).read_to_end(buffer)?;
        if selection.is_cued_by(buffer) {
            return file.rewind().map(|()| true);
        }
        if read < CHUNK {
            break;
        }
        buffer.drain(..buffer.len() - screen::OVERLAP);
    }
    Ok(false)
}
