//! Finding the files to read.

/// How a file came to be read. It decides whether failing to read it fails the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Named,
    /// At a path that a client reads.
    KnownPath,
    /// Its content, or for source code its name, made it a candidate.
    Content,
}

#[derive(Clone)]
pub struct Input {
    /// Relative to the working directory, with `/`.
    pub path: String,
    pub bytes: Vec<u8>,
    pub origin: Origin,
    /// Below a test or example folder.
    pub sample: bool,
}

impl Input {
    pub fn in_memory(path: &str, bytes: &[u8]) -> Self {
        Self { path: path.to_owned(), bytes: bytes.to_vec(), origin: Origin::Named, sample: false }
    }
}
