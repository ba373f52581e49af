//! Errors and warnings about the input.

use super::syntax::{Position, SyntaxError};

/// What a report says about the input, apart from findings. It never quotes the file.
#[derive(Clone, Debug)]
pub struct Problem {
    pub path: String,
    pub position: Option<Position>,
    pub message: String,
    /// An error, which makes the run exit 2, and not a warning.
    pub fatal: bool,
    /// Set where it stands for a gap.
    pub cause: Option<super::gap::Cause>,
}

impl Problem {
    pub fn error(path: &str, message: impl Into<String>) -> Self {
        Self { path: path.to_owned(), position: None, message: message.into(), fatal: true, cause: None }
    }

    pub fn warning(path: &str, message: impl Into<String>) -> Self {
        Self { fatal: false, ..Self::error(path, message) }
    }

    pub fn syntax(error: &SyntaxError, fatal: bool) -> Self {
        Self { position: Some(error.place.position()), fatal, ..Self::error(&error.place.file.path, &error.message) }
    }
}
