//! A CI gate for the files that give AI agents their tools.
//!
//! The command line is the interface; this library only starts it.

mod classify;
mod cli;
mod discover;
mod finding;
mod host;
mod model;
mod output;
mod poison;
mod read;
mod replay;
mod rules;
mod safe;
mod scan;
mod secrets;
mod source;
mod syntax;
#[cfg(test)]
mod testing;
mod traffic;
mod wire;
mod words;

pub use cli::run;
