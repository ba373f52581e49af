//! Fetching one commit from a git URL.

mod address;

mod fetch;
mod git;
mod scratch;

pub use address::GitUrl;
pub use fetch::Remote;
