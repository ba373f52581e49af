//! Creating and extending files, never through a link.

use std::fmt;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, anyhow, ensure};

use crate::report::output;

pub enum Done {
    Created(&'static str),
    Extended(&'static str),
    Kept(String),
    NeedsAddress(&'static str),
}

impl fmt::Display for Done {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Created(path) => write!(f, "created  {path}"),
            Self::Extended(path) => write!(f, "added to {path}"),
            Self::Kept(path) => write!(f, "kept     {}", crate::detect::safe::line(path)),
            Self::NeedsAddress(path) => write!(f, "skipped  {path}, which needs --repository"),
        }
    }
}

/// A link that leads nowhere exists too.
pub fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

pub fn create(root: &Path, name: &'static str, text: &str) -> anyhow::Result<Done> {
    if exists(&root.join(name)) {
        return Ok(Done::Kept(name.to_owned()));
    }
    write(root, name, text).with_context(|| format!("{name} was not written")).map(|()| Done::Created(name))
}

/// Has `edit` change the file's text, which is empty if there is none. It gives `None` where there is nothing to add.
///
/// An error ends with `by_hand`: what the user should add.
pub fn extend(
    root: &Path,
    name: &'static str,
    by_hand: &str,
    edit: impl FnOnce(&str) -> anyhow::Result<Option<String>>,
) -> anyhow::Result<Done> {
    let path = root.join(name);
    let attempt = || {
        let old = match path.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            found => {
                ensure!(found?.is_file(), "it is a link or a folder");
                Some(std::fs::read_to_string(&path)?)
            }
        };
        let text = old.as_deref().unwrap_or_default();
        let (mark, text) = text.strip_prefix('\u{feff}').map_or(("", text), |rest| ("\u{feff}", rest));
        let Some(new) = edit(text)? else { return Ok(Done::Kept(name.to_owned())) };
        write(root, name, &format!("{mark}{new}"))?;
        Ok(if old.is_some() { Done::Extended(name) } else { Done::Created(name) })
    };
    attempt().map_err(|error| anyhow!("{name} was left as it is: {error:#}\n{by_hand}"))
}

fn write(root: &Path, name: &str, text: &str) -> anyhow::Result<()> {
    let path = root.join(name);
    let folder = path.ancestors().find_map(|folder| folder.canonicalize().ok()).context("no such folder")?;
    ensure!(folder.starts_with(root), "a link on its path leads out of the repository");
    output::write_atomically(&path, text.as_bytes())
}

/// Whether a line that is no comment names mcplatch.
pub fn runs_mcplatch(text: &str) -> bool {
    let is_comment = |line: &str| ["#", "//"].iter().any(|mark| line.trim_start().starts_with(mark));
    text.lines().any(|line| line.contains("mcplatch") && !is_comment(line))
}
