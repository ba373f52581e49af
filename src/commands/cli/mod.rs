//! The command line: one file a command.

mod accept;
mod capture;
mod explain;
mod fix;
mod fleet;
mod gate;
mod graph;
mod hook;
mod init;
mod merge;
mod pin;
mod replay;
mod review;
mod scan;
mod serve;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::repo::discover::Scope;
use crate::report::Report;
use crate::report::output;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Passed = 0,
    Failed = 1,
    /// Wrong usage, or an input that could not be read.
    Error = 2,
}

impl Exit {
    fn of(report: &Report) -> Self {
        match () {
            () if !report.errors.is_empty() => Self::Error,
            () if report.summary.blocking > 0 => Self::Failed,
            () => Self::Passed,
        }
    }
}

#[derive(Parser)]
#[command(version, about, args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
#[command(
    after_help = "Exit codes: 0 passed; 1 a finding at or above --fail-on; 2 wrong usage, or input that could not be read."
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    scan: scan::Args,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Judge configs, hooks, skills, captures and packages (the default); runs nothing
    Scan(Box<scan::Args>),
    /// Show a rule's page, or list the rules
    Explain(explain::Args),
    /// Replace inline secrets with the client's own reference
    Fix(fix::Args),
    /// Add an ignore to mcplatch.toml for a finding, or for the whole backlog
    Accept(accept::Args),
    /// Write the CI job, the commit hook and mcplatch.toml
    Init(init::Args),
    /// Save a live server's definitions; never calls a tool
    Capture(capture::Args),
    /// Record today's servers and tools as approved, in mcplatch.lock
    Pin(pin::Args),
    /// Draft a review record for each server
    Review(review::Args),
    /// Draw what each agent can reach
    Graph(graph::Args),
    /// Make test cases from recorded traffic, and run them
    Replay(replay::Args),
    /// Offer the scanner as an MCP server on stdio
    Serve(serve::Args),
    /// Scan many repositories into one report
    Fleet(fleet::Args),
    /// Join the reports of a fleet's shards
    Merge(merge::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    let result = Cli::try_parse().map_or_else(
        |error| usage(&error),
        |cli| match cli.command {
            Some(command) => dispatch(command),
            None => refuse_mistyped_command(&cli.scan.paths).and_then(|()| scan::run(cli.scan)),
        },
    );
    ExitCode::from(result.unwrap_or_else(|error| {
        output::log(&format!("error: {error:#}"));
        Exit::Error
    }) as u8)
}

fn dispatch(command: Command) -> anyhow::Result<Exit> {
    match command {
        Command::Scan(args) => scan::run(*args),
        Command::Explain(args) => explain::run(args),
        Command::Fix(args) => fix::run(args),
        Command::Accept(args) => accept::run(args),
        Command::Init(args) => init::run(args),
        Command::Capture(args) => capture::run(args),
        Command::Pin(args) => pin::run(args),
        Command::Review(args) => review::run(args),
        Command::Graph(args) => graph::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Fleet(args) => fleet::run(args),
        Command::Merge(args) => merge::run(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "mcplatch", &mut script);
            output::to_stdout(|out| out.write_all(&script)).map(|()| Exit::Passed)
        }
    }
}

/// Without a command, a word that names no file would be reported as a file that cannot be read.
fn refuse_mistyped_command(paths: &[PathBuf]) -> anyhow::Result<()> {
    let missing = paths.first().filter(|path| path.symlink_metadata().is_err());
    let Some(word) = missing.and_then(|path| path.to_str()) else { return Ok(()) };
    let cli = Cli::command();
    let mut commands = cli.get_subcommands().map(clap::Command::get_name).chain(["--help", "--version"]);
    let is_near = |command: &&str| word.len() > 2 && strsim::osa_distance(word, command.trim_start_matches('-')) <= 1;
    match commands.find(is_near) {
        Some(command) if command == word => {
            anyhow::bail!("the command comes before its options: `mcplatch {command} …`")
        }
        Some(command) => anyhow::bail!("`{word}` is no command, file or folder; did you mean `mcplatch {command}`?"),
        None => Ok(()),
    }
}

/// A usage error quotes the argument, which may be a secret or a file name from the repository.
fn usage(error: &clap::Error) -> anyhow::Result<Exit> {
    if error.use_stderr() {
        error.to_string().lines().for_each(output::log);
        return Ok(Exit::Error);
    }
    output::to_stdout(|_| error.print()).map(|()| Exit::Passed)
}

fn scope(paths: &[PathBuf]) -> anyhow::Result<Scope> {
    Scope::new(Path::new("."), paths)
}

/// For commands that write no report: says what could not be read.
fn log_problems(outcome: &crate::check::scan::Outcome) -> Exit {
    let (problems, masker) = (&outcome.project.problems, &outcome.masker);
    for problem in problems {
        let line = problem.position.map(|at| format!(":{}:{}", at.line, at.column)).unwrap_or_default();
        let level = if problem.fatal { "error" } else { "warning" };
        output::log(masker.text(&format!("{level}: {}{line}: {}", problem.path, problem.message)).unescaped());
    }
    if problems.iter().any(|problem| problem.fatal) { Exit::Error } else { Exit::Passed }
}

/// The verdict, unless a report could not be written.
fn after_writing(verdict: Exit, results: Vec<anyhow::Result<()>>) -> Exit {
    let errors: Vec<_> = results.into_iter().filter_map(Result::err).collect();
    errors.iter().for_each(|error| output::log(&format!("error: {error:#}")));
    if errors.is_empty() { verdict } else { Exit::Error }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A deferred command would take the doc comment of any group of options in it for its own.
    #[test]
    fn each_command_keeps_its_summary_once_its_options_are_added() {
        let summaries =
            |cli: &clap::Command| cli.get_subcommands().map(|command| command.get_about().cloned()).collect::<Vec<_>>();
        let mut cli = Cli::command();
        let listed = summaries(&cli);
        cli.build();
        assert_eq!(summaries(&cli), listed);
    }
}
