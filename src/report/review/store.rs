//! Records as files. A draft ends with its own digest, which shows whether a person has written in it since.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::Record;
use crate::detect::safe::Safe;
use crate::report::output;
use crate::support::fingerprint;

const SEAL: &str = "<!-- mcplatch draft v1 ";

pub enum Saved {
    Written(PathBuf),
    /// A person has filled it in, and the evidence is still the same.
    Kept(PathBuf),
    /// A person has filled in `kept`, and the evidence has changed since.
    Beside {
        kept: PathBuf,
        draft: PathBuf,
    },
}

enum Found {
    /// No file, or a draft as it was written.
    Replaceable,
    Edited {
        same_evidence: bool,
    },
}

pub fn save(record: &Record, folder: &Path) -> anyhow::Result<Saved> {
    let (body, stem) = (record.markdown(), stem(&record.server));
    let (seal, own) = (seal(&body), folder.join(format!("{stem}.md")));
    let mut path = own.clone();
    for number in 2_u32.. {
        match inspect(&path, &seal)? {
            Found::Replaceable => break,
            Found::Edited { same_evidence: true } => return Ok(Saved::Kept(path)),
            Found::Edited { .. } => path = folder.join(format!("{stem}.{number}.md")),
        }
    }
    output::write_atomically(&path, format!("{body}\n{seal}\n").as_bytes())?;
    Ok(if path == own { Saved::Written(path) } else { Saved::Beside { kept: own, draft: path } })
}

fn seal(body: &str) -> String {
    format!("{SEAL}{} -->", &fingerprint::hex(body.as_bytes())[..32])
}

fn inspect(path: &Path, new_seal: &str) -> anyhow::Result<Found> {
    let bytes = match std::fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Found::Replaceable),
        Ok(found) if !found.is_file() => return Ok(Found::Edited { same_evidence: false }),
        found => found.and_then(|_| std::fs::read(path)).with_context(|| format!("cannot read {}", path.display()))?,
    };
    // Git may have changed the line endings.
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
    Ok(match text.trim_end().rsplit_once('\n') {
        Some((body, last)) if last == seal(body) => Found::Replaceable,
        _ => Found::Edited { same_evidence: text.lines().any(|line| line == new_seal) },
    })
}

/// Valid on every file system, and never a name that an agent loads, such as `CLAUDE.md`.
fn stem(server: &Safe) -> String {
    let name = server.unescaped();
    let plain = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let words: Vec<&str> = name.split(|character| !plain(character)).filter(|word| !word.is_empty()).collect();
    let slug: String = words.join("-").to_lowercase().chars().take(60).collect();
    match slug == name {
        true => format!("review-{slug}"),
        false => format!("review-{slug}--{}", &fingerprint::hex(name.as_bytes())[..8]),
    }
}
