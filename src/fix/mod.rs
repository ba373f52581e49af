//! Replacing an inline secret with the reference that its client expands.

mod edits;
mod forward;
mod remedy;

pub use edits::{Rewrite, rewrite};
pub use remedy::{Remedy, remedies};
