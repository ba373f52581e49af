//! A tarball or a zip file as a tree. It is unpacked in memory, so that no entry can reach the disk.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};

use super::{Content, Entry, Filter, Kind, Listing, Tree};
use crate::support::paths;

pub const MAX_PACKED_BYTES: u64 = 256 << 20;
const MAX_UNPACKED_BYTES: u64 = 512 << 20;
const MAX_ENTRIES: usize = 100_000;
const MAX_DEPTH: usize = 64;
const ENDINGS: [&str; 7] = [".tgz", ".tar.gz", ".zip", ".whl", ".mcpb", ".dxt", ".skill"];
const DAMAGED: &str = "the archive is damaged or cut short";
const TOO_LARGE: &str = "the archive unpacks to more than the limit of 512 MiB";

#[derive(Default)]
pub struct Archive {
    /// `None` for a link or a device, which leads nowhere.
    files: BTreeMap<String, Option<Arc<[u8]>>>,
    entries: usize,
    bytes: u64,
}

impl Archive {
    pub fn is_named(path: &str) -> bool {
        let path = path.to_ascii_lowercase();
        ENDINGS.iter().any(|ending| path.ends_with(ending))
    }

    /// An archive inside it stays packed.
    pub fn unpack(packed: &[u8]) -> anyhow::Result<Self> {
        match packed {
            [0x1F, 0x8B, ..] => Self::of_tarball(packed).map(Self::without_top_folder),
            [b'P', b'K', ..] => Self::of_zip(packed),
            _ => bail!("this is neither a gzipped tar file nor a zip file"),
        }
    }

    fn of_tarball(packed: &[u8]) -> anyhow::Result<Self> {
        let mut archive = Self::default();
        // The limit also holds for long names and for what follows the last entry.
        let mut tar =
            tar::Archive::new(flate2::read::MultiGzDecoder::new(packed).take(MAX_UNPACKED_BYTES + (64 << 20)));
        for entry in tar.entries().context(DAMAGED)? {
            let entry = entry.context(DAMAGED)?;
            let (name, kind) = (paths::spelled(&entry.path_bytes()).into_owned(), entry.header().entry_type());
            let kind = match () {
                () if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() => Kind::File,
                () if kind.is_dir() || kind.is_pax_global_extensions() => Kind::Folder,
                () => Kind::Special,
            };
            archive.add(&name, kind, entry.size(), entry)?;
        }
        // The checksum comes last.
        let mut rest = tar.into_inner();
        io::copy(&mut rest, &mut io::sink()).context(DAMAGED)?;
        ensure!(rest.limit() > 0, TOO_LARGE);
        Ok(archive)
    }

    fn of_zip(packed: &[u8]) -> anyhow::Result<Self> {
        let (mut archive, mut zip) = (Self::default(), zip::ZipArchive::new(Cursor::new(packed)).context(DAMAGED)?);
        for index in 0..zip.len() {
            let entry = zip.by_index(index).context("an entry of the archive cannot be read")?;
            let name = entry.name().context(DAMAGED)?.into_owned();
            let kind = match () {
                () if entry.is_dir() => Kind::Folder,
                () if entry.is_symlink() => Kind::Special,
                () => Kind::File,
            };
            archive.add(&name, kind, entry.size(), entry)?;
        }
        Ok(archive)
    }

    /// Of two entries with one name the last counts, as it does for an installer.
    fn add(&mut self, name: &str, kind: Kind, size: u64, content: impl Read) -> anyhow::Result<()> {
        (self.entries, self.bytes) =
            (self.entries + 1, self.bytes.saturating_add(size).saturating_add(name.len() as u64));
        ensure!(self.entries <= MAX_ENTRIES, "the archive has more than the limit of 100,000 entries");
        ensure!(self.bytes <= MAX_UNPACKED_BYTES, TOO_LARGE);
        // Installers drop these parts or the whole entry. With them dropped, the content is still judged.
        let parts: Vec<&str> = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..")).collect();
        ensure!(parts.len() <= MAX_DEPTH, "the archive has folders deeper than the limit of 64");
        if kind == Kind::Folder || parts.is_empty() {
            return Ok(());
        }
        let mut bytes = Vec::new();
        content.take(size + 1).read_to_end(&mut bytes).context(DAMAGED)?;
        ensure!(bytes.len() as u64 == size, DAMAGED);
        self.files.insert(parts.join("/"), (kind == Kind::File).then(|| bytes.into()));
        Ok(())
    }

    /// npm drops the first folder of every path, whatever it is called, and a source release has one too.
    fn without_top_folder(mut self) -> Self {
        let is_manifest =
            |path: &String| path.split_once('/').is_some_and(|(_, rest)| ["package.json", "PKG-INFO"].contains(&rest));
        if self.files.keys().any(is_manifest) && self.files.keys().all(|path| path.contains('/')) {
            let moved =
                self.files.into_iter().filter_map(|(path, bytes)| Some((path.split_once('/')?.1.to_owned(), bytes)));
            self.files = moved.collect();
        }
        self
    }

    fn below(&self, folder: &str) -> impl Iterator<Item = &String> {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        self.files.range(start.clone()..).map(|(path, _)| path).take_while(move |path| path.starts_with(&start))
    }
}

impl Tree for Archive {
    fn list(&self, folder: &str, filter: Filter) -> Listing {
        let entries = self.below(folder).filter(|path| (filter.file)(path)).filter_map(|path| self.entry(path));
        Listing { entries: entries.collect(), gaps: Vec::new() }
    }

    fn entry(&self, path: &str) -> Option<Entry> {
        let (kind, bytes) = match self.files.get(path).filter(|_| self.below(path).next().is_none()) {
            Some(Some(bytes)) => (Kind::File, Arc::clone(bytes)),
            Some(None) => (Kind::Special, Arc::default()),
            None => self.below(path).next().map(|_| (Kind::Folder, Arc::default()))?,
        };
        Some(Entry { path: path.to_owned(), kind, content: Content::Memory(bytes), ignored: false })
    }
}
