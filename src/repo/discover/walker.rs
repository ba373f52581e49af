//! A parallel walk that heeds the repository's ignore files, and reads none that could be endless.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};

use ignore::{DirEntry, WalkBuilder, WalkParallel};

use crate::support::syntax::MAX_FILE_BYTES;

/// A walk of `folder`, and the folders that it leaves for walks of their own.
pub fn walker(folder: &Path) -> (WalkParallel, Receiver<DirEntry>) {
    let (put_off, left) = mpsc::channel();
    // Without its `.gitignore` files a walk only finds more.
    let heeds_ignore_files = !folder.ancestors().any(has_endless_ignore_file);
    let mut builder = WalkBuilder::new(folder);
    // A user's own ignore files must not change the verdict.
    builder.standard_filters(false).git_ignore(heeds_ignore_files).git_exclude(true).parents(true);
    if heeds_ignore_files {
        builder.filter_entry(move |entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            !(is_folder && has_endless_ignore_file(entry.path()) && put_off.send(entry.clone()).is_ok())
        });
    }
    (builder.threads(rayon::current_num_threads().min(12)).build_parallel(), left)
}

/// `ignore` follows a link that git would not, and would read one to `/dev/zero` until memory ran out.
fn has_endless_ignore_file(folder: &Path) -> bool {
    let file = folder.join(".gitignore");
    let is_endless = |target: PathBuf| {
        let is_plain = target.metadata().is_ok_and(|found| found.is_file() && found.len() <= MAX_FILE_BYTES);
        target.starts_with("/proc") || !is_plain && target != Path::new("/dev/null")
    };
    // A pipe behind `/dev/stdin` exists and has no path.
    file.symlink_metadata().is_ok_and(|found| !found.is_file())
        && file.exists()
        && file.canonicalize().map_or(true, is_endless)
}
