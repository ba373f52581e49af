//! A CI gate for the files that give AI agents their tools.
//!
//! The command line is the interface; this library only starts it.

mod advisories;
mod classify;
mod cli;
mod clients;
mod discover;
mod drift;
mod finding;
mod fingerprint;
mod fix;
mod fleet;
#[cfg(fuzzing)]
pub mod fuzzing;
mod git;
mod graph;
mod host;
mod launch;
mod model;
mod output;
mod paths;
mod phrases;
mod poison;
mod policy;
mod read;
mod remote;
mod replay;
mod report;
mod review;
mod rules;
mod safe;
mod scan;
mod secrets;
mod serve;
mod source;
mod syntax;
#[cfg(test)]
mod testing;
mod traffic;
mod wire;
mod words;

pub use cli::run;
