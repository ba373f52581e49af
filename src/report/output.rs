//! Writing to the terminal and to files.

use std::fs::OpenOptions;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::Context;

/// Prints one masked, escaped line to standard error.
pub fn log(message: &str) {
    // With standard error closed there is nowhere left to complain.
    let _ = writeln!(io::stderr(), "{}", crate::detect::safe::line(message));
}

/// Writes to standard output. A reader that has left is no error, so that `| head` cannot change the verdict.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

pub fn print(text: &str) -> anyhow::Result<()> {
    to_stdout(|out| out.write_all(text.as_bytes()))
}

/// Replaces a file in one step, so that a failure leaves the old one whole. It keeps the file's permissions.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let write = || -> io::Result<()> {
        let existing = std::fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|found| !found.is_file()) {
            return std::fs::write(path, bytes);
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let create = |path: &Path| std::fs::File::create_new(path);
        let mut file = tempfile::Builder::new().prefix(".mcplatch-").make_in(folder, create)?;
        if let Some(existing) = existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.write_all(bytes)?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Writes a file that the user named, or to standard output for `-`.
pub fn save(path: &Path, text: &str) -> anyhow::Result<()> {
    if path == Path::new("-") { print(text) } else { write_atomically(path, text.as_bytes()) }
}

/// Streams a report into a file. `write` is told how many bytes the file already holds.
pub fn report_file(
    path: &Path,
    append: bool,
    write: impl FnOnce(&mut dyn Write, usize) -> io::Result<()>,
) -> anyhow::Result<()> {
    anyhow::ensure!(path != Path::new("-"), "`-` is no file for a report; --format sets what goes to standard output");
    let attempt = || {
        path.parent().map(std::fs::create_dir_all).transpose()?;
        let file = OpenOptions::new().create(true).write(true).append(append).truncate(!append).open(path)?;
        let held = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
        let mut out = BufWriter::new(file);
        write(&mut out, held).and_then(|()| out.flush())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}
