//! Downloads, kept under their digests. Each is checked again when it is read, so that the cache needs no trust.

use std::io::Write;
use std::path::PathBuf;

use sha2::{Digest as _, Sha256, Sha384, Sha512};

use crate::repo::tree::MAX_PACKED_BYTES;
use crate::support::fingerprint::as_hex;

/// Weakest first.
const ALGORITHMS: [&str; 4] = ["sha1", "sha256", "sha384", "sha512"];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Digest {
    strength: usize,
    hex: String,
}

impl Digest {
    pub fn new(algorithm: &str, hex: &str) -> Option<Self> {
        let strength = ALGORITHMS.iter().position(|known| known.eq_ignore_ascii_case(algorithm))?;
        let is_hex = (40..=128).contains(&hex.len()) && hex.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hex.then(|| Self { strength, hex: hex.to_ascii_lowercase() })
    }

    pub fn matches(&self, bytes: &[u8]) -> bool {
        let sha1 = || {
            let mut hasher = gix::hash::hasher(gix::hash::Kind::Sha1);
            hasher.update(bytes);
            hasher.try_finalize().map(|id| id.to_string()).unwrap_or_default()
        };
        self.hex
            == match ALGORITHMS[self.strength] {
                "sha1" => sha1(),
                "sha256" => as_hex(&Sha256::digest(bytes)),
                "sha384" => as_hex(&Sha384::digest(bytes)),
                _ => as_hex(&Sha512::digest(bytes)),
            }
    }

    fn file(&self) -> Option<PathBuf> {
        let named = |variable| std::env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
        let usual =
            || Some(std::env::home_dir()?.join(if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" }));
        let cache = named("XDG_CACHE_HOME").or_else(|| named("LOCALAPPDATA")).or_else(usual)?;
        Some(cache.join("mcplatch/packages").join(format!("{}-{}", ALGORITHMS[self.strength], self.hex)))
    }
}

pub fn load(digest: &Digest) -> Option<Vec<u8>> {
    let file = digest
        .file()
        .filter(|file| file.metadata().is_ok_and(|found| found.is_file() && found.len() <= MAX_PACKED_BYTES))?;
    std::fs::read(file).ok().filter(|bytes| digest.matches(bytes))
}

/// A cache that cannot be written only costs the next run a download.
pub fn store(digest: &Digest, bytes: &[u8]) {
    let write = || {
        let file = digest.file()?;
        std::fs::create_dir_all(file.parent()?).ok()?;
        let mut new = tempfile::NamedTempFile::new_in(file.parent()?).ok()?;
        new.write_all(bytes).ok()?;
        new.persist(&file).ok()
    };
    write();
}
