//! Replacing an inline secret with the reference that its client expands, and a moving version with an exact one.

mod edits;
mod forward;
pub mod versions;
mod work;

pub use edits::rewrite;
pub use work::{Step, whole_project, work};
