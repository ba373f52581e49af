//! The paths that the index lists. Every walk needs them, and loading a large index whole would double its memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;

use super::Repository;
use crate::support::paths::spelled;

/// The paths in the index of the repository at `root` for which `keep` holds.
pub fn tracked_paths(root: &Path, keep: impl Fn(&str) -> bool) -> anyhow::Result<Vec<PathBuf>> {
    // A stray `.git` that is no repository tracks nothing.
    if gix::discover::is_git(&root.join(".git")).is_err() {
        return Ok(Vec::new());
    }
    let reader = Repository::open(root)?.reader();
    let kept = |path: &[u8]| keep(&spelled(path)).then(|| path.to_path().ok().map(Path::to_owned))?;
    let index = File::open(reader.0.index_path()).map(|file| BufReader::with_capacity(64 << 10, file));
    match index.and_then(|index| streamed(index, reader.0.object_hash().len_in_bytes(), kept)) {
        Ok(Some(paths)) => Ok(paths),
        // gix reads the rarer layouts, and says what is wrong with a damaged file.
        Ok(None) | Err(_) => Ok(reader.index(None)?.paths().filter_map(kept).collect()),
    }
}

/// Reads versions 2 and 3, as `gitformat-index` describes them. `None` for another version, or a split index.
pub fn streamed(
    mut index: impl BufRead + Seek,
    id_bytes: usize,
    kept: impl Fn(&[u8]) -> Option<PathBuf>,
) -> io::Result<Option<Vec<PathBuf>>> {
    const STAT_BYTES: usize = 40;
    const HAS_MORE_FLAGS: u8 = 0x40;
    let checksum_at = index.seek(SeekFrom::End(0))?.saturating_sub(id_bytes as u64);
    index.rewind()?;
    if !matches!([word(&mut index)?, word(&mut index)?].as_flattened(), [b'D', b'I', b'R', b'C', 0, 0, 0, 2 | 3]) {
        return Ok(None);
    }
    let (mut head, mut path, mut paths) = (vec![0; STAT_BYTES + id_bytes + 2], Vec::new(), Vec::new());
    for _ in 0..u32::from_be_bytes(word(&mut index)?) {
        index.read_exact(&mut head)?;
        let more_flags = if head[head.len() - 2] & HAS_MORE_FLAGS == 0 { 0 } else { 2 };
        index.seek_relative(more_flags as i64)?;
        path.clear();
        let length = head.len() + more_flags + index.read_until(0, &mut path)?;
        index.seek_relative((length.next_multiple_of(8) - length) as i64)?;
        paths.extend(kept(path.strip_suffix(b"\0").ok_or(io::ErrorKind::UnexpectedEof)?));
    }
    while index.stream_position()? < checksum_at {
        if word(&mut index)? == *b"link" {
            return Ok(None);
        }
        let size = u32::from_be_bytes(word(&mut index)?);
        index.seek_relative(size.into())?;
    }
    Ok((index.stream_position()? == checksum_at).then_some(paths))
}

fn word(from: &mut impl Read) -> io::Result<[u8; 4]> {
    let mut bytes = [0; 4];
    from.read_exact(&mut bytes).map(|()| bytes)
}
