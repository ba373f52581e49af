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

/// The same for a report, which never takes the place of what is scanned.
pub fn save_report(path: &Path, text: &str) -> anyhow::Result<()> {
    refuse_to_replace_input(path).and_then(|()| save(path, text))
}

/// Streams a report into a file. `write` is told how many bytes the file already holds.
pub fn report_file(
    path: &Path,
    append: bool,
    write: impl FnOnce(&mut dyn Write, usize) -> io::Result<()>,
) -> anyhow::Result<()> {
    anyhow::ensure!(path != Path::new("-"), "`-` is no file for a report; --format sets what goes to standard output");
    refuse_to_replace_input(path)?;
    let attempt = || {
        path.parent().map(std::fs::create_dir_all).transpose()?;
        let file = OpenOptions::new().create(true).write(true).append(append).truncate(!append).open(path)?;
        let held = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
        let mut out = BufWriter::new(file);
        write(&mut out, held).and_then(|()| out.flush())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// Waits until no other run is rewriting a file in this folder, and keeps the others waiting until the result is dropped.
pub fn take_turn(folder: &Path) -> Option<std::fs::File> {
    // Windows cannot lock a folder. The stand-in lies outside the repository, so that nobody commits it.
    let stand_in = || {
        let name = crate::support::fingerprint::hex(folder.as_os_str().as_encoded_bytes());
        std::fs::File::create(std::env::temp_dir().join(format!("mcplatch-{name}")))
    };
    (if cfg!(windows) { stand_in() } else { std::fs::File::open(folder) }).ok().filter(|held| held.lock().is_ok())
}

/// `scan --json .mcp.json` reads as "scan this, as JSON", and must not destroy it.
fn refuse_to_replace_input(path: &Path) -> anyhow::Result<()> {
    let real = path.canonicalize().ok().filter(|real| real.is_file());
    let bytes = real.as_ref().and_then(|real| crate::repo::tree::read_file("", real).ok());
    let is_input = |path: &Path| crate::read::is_input(&crate::support::paths::slashed(path), bytes.as_deref());
    let absolute = std::path::absolute(path)?;
    anyhow::ensure!(
        !is_input(&absolute) && !real.as_deref().is_some_and(is_input),
        "no report was written to {}, which is a config, capture, policy or lock; to scan it, name it without the flag",
        path.display()
    );
    Ok(())
}
