//! An entry's bytes.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use super::{Content, Entry, Tree};
use crate::repo::git::ObjectId;
use crate::support::gap::{Cause, Gap};
use crate::support::syntax::MAX_FILE_BYTES;

const CHUNK: usize = 256 << 10;
/// How many bytes two chunks share, so that no cue falls between them.
const OVERLAP: usize = 128;
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";
/// How the files of git-crypt, transcrypt, age, Ansible Vault and PGP begin.
const CIPHERS: &[&[u8]] = &[
    b"\0GITCRYPT",
    b"U2FsdGVkX1",
    b"age-encryption.org/",
    b"-----BEGIN AGE ENCRYPTED",
    b"$ANSIBLE_VAULT;",
    b"-----BEGIN PGP MESSAGE",
];

/// Whether a part of a file makes it worth reading.
pub type Screen<'a> = Option<&'a dyn Fn(&[u8]) -> bool>;

/// `None` where no part of the file passes the screen.
pub fn read(tree: &dyn Tree, entry: &Entry, screen: Screen) -> Result<Option<Vec<u8>>, Gap> {
    let path = &entry.path;
    let passes = |bytes: &[u8]| stand_in(bytes).is_some() || screen.is_none_or(|screen| screen(bytes));
    let bytes = match &entry.content {
        Content::Disk(file) if screen.is_some() => streamed(path, file, &passes)?,
        Content::Disk(file) => Some(read_file(path, file)?),
        // The work tree's copy is far cheaper to read than a packed blob. A filter can make it differ, so it is checked.
        Content::Object(_, id)
            if let Some(Ok(copy)) = tree.unedited_copy(entry).map(|file| streamed(path, &file, &passes))
                && copy.as_ref().is_none_or(|bytes| is_blob(bytes, *id)) =>
        {
            copy
        }
        Content::Object(repository, id) => Some(repository.blob(path, *id)?).filter(|bytes| passes(bytes)),
        Content::Memory(bytes) if bytes.len() as u64 > MAX_FILE_BYTES => {
            return Err(Gap::too_large(path, bytes.len() as u64));
        }
        Content::Memory(bytes) => passes(bytes).then(|| bytes.to_vec()),
    };
    let Some((cause, message)) = bytes.as_deref().and_then(stand_in) else { return Ok(bytes) };
    // A clean filter made the blob. No filter is run, but the work tree may hold what went into it.
    match tree.checked_out(entry) {
        Some(file) => read(tree, &Entry { content: Content::Disk(file), ..entry.clone() }, screen),
        None => Err(Gap::new(path, cause, message).of_content(&bytes.unwrap_or_default())),
    }
}

fn is_blob(bytes: &[u8], id: ObjectId) -> bool {
    gix::objs::compute_hash(id.kind(), gix::objs::Kind::Blob, bytes).is_ok_and(|own| own == id)
}

/// What a file is, if it only stands in for its text.
fn stand_in(bytes: &[u8]) -> Option<(Cause, &'static str)> {
    if bytes.starts_with(LFS_POINTER) {
        return Some((Cause::Lfs, "is a Git LFS pointer, so its content was not read; run `git lfs pull`"));
    }
    let is_encrypted = CIPHERS.iter().any(|opening| bytes.starts_with(opening));
    is_encrypted.then_some((Cause::Encrypted, "is encrypted, so it was not read; scan an unlocked checkout"))
}

/// A whole file within the size limit, or standard input for `-`. `shown` names it in a gap.
pub fn read_file(shown: &str, file: &Path) -> Result<Vec<u8>, Gap> {
    if file == Path::new("-") {
        return within_limit(shown, io::stdin(), 0);
    }
    File::open(file).map_err(|error| Gap::inaccessible(shown, &error)).and_then(|file| whole(shown, file))
}

fn whole(shown: &str, file: File) -> Result<Vec<u8>, Gap> {
    match file.metadata().map_or(0, |found| found.len()) {
        size if size > MAX_FILE_BYTES => Err(Gap::too_large(shown, size)),
        size => within_limit(shown, file, size),
    }
}

fn within_limit(shown: &str, source: impl Read, expected: u64) -> Result<Vec<u8>, Gap> {
    let mut bytes = Vec::with_capacity(expected as usize);
    let size = source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(|e| Gap::inaccessible(shown, &e))?;
    if size as u64 > MAX_FILE_BYTES { Err(Gap::too_large(shown, size as u64)) } else { Ok(bytes) }
}

/// Takes a file through the screen in chunks, so that unrelated data is never held whole.
fn streamed(shown: &str, path: &Path, passes: &dyn Fn(&[u8]) -> bool) -> Result<Option<Vec<u8>>, Gap> {
    thread_local!(static BUFFER: RefCell<Vec<u8>> = RefCell::new(Vec::with_capacity(CHUNK + OVERLAP)));
    let failed = |error| Gap::inaccessible(shown, &error);
    let mut file = File::open(path).map_err(failed)?;
    BUFFER.with_borrow_mut(|buffer| {
        buffer.clear();
        for chunk in 0..=MAX_FILE_BYTES / CHUNK as u64 {
            let is_last = (&mut file).take(CHUNK as u64).read_to_end(buffer).map_err(failed)? < CHUNK;
            match passes(buffer) {
                true if chunk == 0 && is_last => return Ok(Some(buffer.clone())),
                true => break,
                false if is_last => return Ok(None),
                false => drop(buffer.drain(..buffer.len() - OVERLAP)),
            }
        }
        file.rewind().map_err(failed)?;
        whole(shown, file).map(Some)
    })
}
