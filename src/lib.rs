//! A CI gate for the files that give AI agents their tools.
//!
//! The command line is the interface; this library only starts it.

mod check;
mod commands;
mod detect;
#[cfg(fuzzing)]
pub mod fuzzing;
mod model;
mod read;
mod repo;
mod report;
mod support;
#[cfg(test)]
mod testing;

pub use commands::cli::run;
