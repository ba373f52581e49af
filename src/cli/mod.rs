//! The command line: one file a command.

mod capture;
mod replay;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Passed = 0,
    Failed = 1,
    /// Wrong usage, or an input that could not be read.
    Error = 2,
}

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Save a live server's definitions; never calls a tool
    Capture(capture::Args),
    /// Make test cases from recorded traffic, and run them
    Replay(replay::Args),
}

pub fn run() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Capture(args) => capture::run(args),
        Command::Replay(args) => replay::run(args),
    };
    ExitCode::from(result.unwrap_or_else(|error| {
        crate::output::log(&format!("error: {error:#}"));
        Exit::Error
    }) as u8)
}
