//! Whatever was not read, and why. No reader drops input without leaving one of these.

use std::hash::{DefaultHasher, Hasher};
use std::io;

use serde::Serialize;

use super::syntax::{Position, SyntaxError};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Syntax,
    Limit,
    /// NULs, as in UTF-16 without a byte-order mark.
    Encoding,
    /// Some bytes are not UTF-8. The rest was read.
    StrayBytes,
    Lfs,
    Encrypted,
    Submodule,
    /// A submodule's entry that `.gitmodules` does not explain, so that nobody can check it out.
    StraySubmodule,
    /// A partial or shallow clone lacks it.
    NotFetched,
    FailedCapture,
    /// The system or git refused.
    Inaccessible,
    /// The repository does not supply it: a missing script, or a link that leads out.
    NotSupplied,
}

/// It never quotes the file.
#[derive(Clone, Debug)]
pub struct Gap {
    pub path: String,
    pub position: Option<Position>,
    pub cause: Cause,
    pub message: String,
    /// A client loads the file, it is a capture, or the user named it.
    pub live: bool,
    /// Equal on both sides of a change that leaves the file alone.
    pub version: Option<u64>,
}

impl Gap {
    pub fn new(path: &str, cause: Cause, message: impl Into<String>) -> Self {
        Self { path: path.to_owned(), position: None, cause, message: message.into(), live: false, version: None }
    }

    pub fn syntax(error: &SyntaxError) -> Self {
        let cause = if error.is_limit { Cause::Limit } else { Cause::Syntax };
        Self { position: Some(error.place.position()), ..Self::new(&error.place.file.path, cause, &error.message) }
    }

    pub fn inaccessible(path: &str, error: &io::Error) -> Self {
        let why = match error.kind() {
            io::ErrorKind::NotFound => "no such file or folder".to_owned(),
            kind => kind.to_string(),
        };
        Self::new(path, Cause::Inaccessible, format!("cannot be read: {why}"))
    }

    pub fn too_large(path: &str, size: u64) -> Self {
        let gap = Self::new(path, Cause::Limit, "larger than the limit of 64 MiB, so it was not read");
        Self { version: Some(size), ..gap }
    }

    pub fn live(self, live: bool) -> Self {
        Self { live, ..self }
    }

    /// Takes the version from the file's content, whatever a checkout did to its line ends.
    pub fn of_content(self, bytes: &[u8]) -> Self {
        let mut hasher = DefaultHasher::new();
        bytes.split(|byte| *byte == b'\r').for_each(|part| hasher.write(part));
        Self { version: Some(hasher.finish()), ..self }
    }
}

/// As the reason why a command cannot go on.
impl From<Gap> for anyhow::Error {
    fn from(gap: Gap) -> Self {
        anyhow::anyhow!("{}: {}", gap.path, gap.message)
    }
}
