//! A repository's files, wherever they are held.

pub mod code_files;
pub mod code_owners;
pub mod discover;
pub mod git;
pub mod registry;
pub mod remote;
pub mod sources;
pub mod tree;
