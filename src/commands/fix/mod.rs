//! Replacing an inline secret with the reference that its client expands.

mod edits;
mod forward;
mod work;

pub use edits::rewrite;
pub use work::{Step, whole_project, work};
