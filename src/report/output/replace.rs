//! Replacing a file's content without losing its owner, mode or links.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

/// Replaces a file in one step, so that a failure leaves the old one whole.
///
/// A file whose hard links or owner a new file could not take over is written in place.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let write = || -> io::Result<()> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|found| !found.is_file()) {
            return fs::write(path, bytes);
        }
        let path = link_target(path)?;
        fs::create_dir_all(folder_of(&path))?;
        match existing {
            None => swap(&path, bytes, None),
            Some(old) if has_other_names(&old) => overwrite(&path, bytes),
            Some(old) => match swap(&path, bytes, Some(&old)) {
                // The folder or the owner is someone else's, or the file is mounted into a container.
                Err(error) if matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ResourceBusy) => {
                    overwrite(&path, bytes)
                }
                result => result,
            },
        }
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Changes a file that may hold secrets. No second file ever has a name, so not even a killed process leaves a copy.
pub fn write_in_place(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    overwrite(path, bytes).context("cannot be written")
}

fn swap(path: &Path, bytes: &[u8], old: Option<&Metadata>) -> io::Result<()> {
    rehearse(path, bytes)?;
    let create = |path: &Path| File::create_new(path);
    let mut file = tempfile::Builder::new().prefix(".mcplatch-").make_in(folder_of(path), create)?;
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let new = file.as_file().metadata()?;
            if (new.uid(), new.gid()) != (old.uid(), old.gid()) {
                fchown(file.as_file(), Some(old.uid()), Some(old.gid()))?;
            }
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).open(path)?;
    let mut old = Vec::new();
    file.read_to_end(&mut old)?;
    // One write covers all of the old content, so that none of it trails the new if the cut to length never comes.
    let mut padded = bytes.to_vec();
    padded.resize(bytes.len().max(old.len()), b'\n');
    rehearse(path, &padded)?;
    let mut put = |content: &[u8], length: usize| {
        file.rewind()?;
        file.write_all(content)?;
        file.set_len(length as u64)
    };
    put(&padded, bytes.len()).or_else(|error| put(&old, old.len()).and(Err(error)))
}

/// Writes the bytes to a file without a name, so that a full disk or a size limit strikes before anything has changed.
fn rehearse(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match tempfile::tempfile_in(folder_of(path)) {
        Err(error) if error.kind() == ErrorKind::StorageFull => Err(error),
        file => file.or_else(|_| tempfile::tempfile()).map_or(Ok(()), |mut file| file.write_all(bytes)),
    }
}

/// The file to write for `path`. A repository can plant a link, so none is followed out of it or into `.git`.
fn link_target(path: &Path) -> io::Result<PathBuf> {
    if !path.is_symlink() {
        return Ok(path.to_owned());
    }
    let folder = folder_of(path).canonicalize()?;
    let target = path.canonicalize().or_else(|error| {
        let new = folder.join(path.read_link()?);
        let name = new.file_name().filter(|_| !new.is_symlink()).ok_or(error)?;
        folder_of(&new).canonicalize().map(|folder| folder.join(name))
    })?;
    let cwd = std::env::current_dir()?.canonicalize()?;
    let repository = folder.ancestors().find(|above| above.join(".git").exists());
    let root = repository.or(folder.starts_with(&cwd).then_some(&cwd));
    let is_work_file = |inside: &Path| inside.iter().all(|name| !name.eq_ignore_ascii_case(".git"));
    if root.is_some_and(|root| !target.strip_prefix(root).is_ok_and(is_work_file)) {
        return Err(io::Error::other("it is a link that leads out of the project's files"));
    }
    Ok(target)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(unix)]
fn has_other_names(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(file) > 1
}

#[cfg(not(unix))]
fn has_other_names(_: &Metadata) -> bool {
    false
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

    use super::*;

    #[test]
    fn owner_mode_and_both_kinds_of_link_survive() {
        let folder = tempfile::tempdir().unwrap();
        let [real, soft, hard] = ["real", "soft", "hard"].map(|name| folder.path().join(name));
        symlink("real", &soft).unwrap();
        write_atomically(&soft, b"the first").unwrap();
        fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
        // Only root can give a file away. For anyone else the owner that has to stay is their own.
        let _ = chown(&real, Some(4321), Some(4321));
        let standing = || real.metadata().map(|file| (file.uid(), file.gid(), file.mode())).unwrap();
        let before = standing();
        write_atomically(&soft, b"the second").unwrap();
        assert_eq!((standing(), fs::read(&real).unwrap()), (before, b"the second".to_vec()));
        fs::hard_link(&real, &hard).unwrap();
        write_atomically(&soft, b"last").unwrap();
        assert_eq!((standing(), fs::read(&hard).unwrap()), (before, b"last".to_vec()));
        assert!(soft.is_symlink() && folder.path().read_dir().unwrap().count() == 3);
    }

    #[test]
    fn no_link_is_followed_out_of_a_repository_or_into_git() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("repository");
        fs::create_dir_all(root.join(".git")).unwrap();
        for (link, target) in [("a", "../outside"), ("b", ".git/config")] {
            symlink(target, root.join(link)).unwrap();
            assert!(write_atomically(&root.join(link), b"new").is_err() && !root.join(target).exists());
            fs::write(root.join(target), "old").unwrap();
            assert!(write_atomically(&root.join(link), b"new").is_err());
            assert_eq!(fs::read(root.join(target)).unwrap(), b"old");
        }
    }
}
