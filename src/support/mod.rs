//! Parsers and small helpers that know nothing about agents.

pub mod clock;
pub mod cues;
pub mod edits;
pub mod fingerprint;
pub mod gap;
pub mod host;
pub mod http;
pub mod order;
pub mod paths;
pub mod patterns;
pub mod phrases;
pub mod problem;
pub mod process_group;
pub mod protocol;
pub mod severity;
pub mod sse;
pub mod syntax;
pub mod words;
