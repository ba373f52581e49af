//! Replacing an inline secret with the reference that its client expands.

mod edits;
mod forward;

pub use edits::rewrite;
