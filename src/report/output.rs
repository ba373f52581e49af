//! Writing to the terminal and to files.

mod replace;

use std::fs::OpenOptions;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::Context;

pub use replace::{write_atomically, write_in_place};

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
