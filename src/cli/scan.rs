//! `mcplatch scan`.

use std::fs::{File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::Exit;
use super::gate::GateArgs;
use crate::finding::Severity;
use crate::output;
use crate::report::{self, Detail, Format, Report};
use crate::scan::{self, Options};

#[derive(clap::Args)]
pub struct Args {
    /// Folders or files, `-` for standard input, or one git URL [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    gate: GateArgs,
    /// Lowest severity to report; never hides a finding that fails the run
    #[arg(long, value_name = "LEVEL", default_value = "low", ignore_case = true, help_heading = "Reports")]
    min_severity: Severity,
    /// What to write to standard output
    #[arg(long, default_value = "text", help_heading = "Reports")]
    format: Format,
    /// Also write SARIF to this file
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    sarif: Option<PathBuf>,
    /// Also write the JSON report to this file
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    json: Option<PathBuf>,
    /// Also append a Markdown summary to this file
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    summary: Option<PathBuf>,
    /// Also append the counts to this file, as GitHub step outputs
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    outputs: Option<PathBuf>,
    #[arg(long, value_name = "WHEN", default_value = "auto", help_heading = "Reports")]
    color: clap::ColorChoice,
    /// Scan what the index holds; only what the commit adds can fail
    #[arg(long, help_heading = "Git")]
    staged: bool,
    /// Only findings that are new since the merge base with REF can fail
    #[arg(long, value_name = "REF", help_heading = "Git")]
    diff_base: Option<String>,
    /// Also report secrets in earlier versions of config files
    #[arg(long, help_heading = "Git")]
    history: bool,
    /// Take the whole policy from this commit
    #[arg(long, value_name = "REF", conflicts_with = "no_config", help_heading = "Git")]
    policy_from: Option<String>,
    /// Compare with an earlier capture; repeatable
    #[arg(long, value_name = "CAPTURE")]
    baseline: Vec<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let options = Options {
        staged: args.staged,
        diff_base: args.diff_base.clone(),
        history: args.history,
        policy_from: args.policy_from.clone(),
        baselines: args.baseline.clone(),
        ..args.gate.options()?
    };
    let outcome = scan::run(super::scope(&args.paths)?, &options)?;
    let detail = Detail {
        min_severity: args.min_severity,
        excerpts: args.format == Format::Text,
        fingerprints: args.format == Format::Json || args.json.is_some(),
        sections: args.format == Format::Markdown || args.summary.is_some(),
    };
    let report = Report::new(&outcome, detail);
    let mut exit = Exit::of(&report);
    for error in write_reports(&args, &report).into_iter().filter_map(Result::err) {
        output::log(&format!("error: {error:#}"));
        exit = Exit::Error;
    }
    // The process is about to end, and freeing a large tree takes as long as building it.
    std::mem::forget((outcome, report));
    Ok(exit)
}

/// One report that cannot be written does not stop the others.
fn write_reports(args: &Args, report: &Report) -> Vec<anyhow::Result<()>> {
    let mut results = Vec::new();
    for (path, format) in [(&args.sarif, Format::Sarif), (&args.json, Format::Json)] {
        results.extend(path.iter().map(|path| to_file(path, false, |out, _| report.write(format, false, out))));
    }
    let summary =
        |out: &mut dyn Write, held| report::write_summary(report, report::SUMMARY_LIMIT.saturating_sub(held), out);
    results.extend(args.summary.iter().map(|path| to_file(path, true, summary)));
    results.extend(args.outputs.iter().map(|path| to_file(path, true, |out, _| report::write_outputs(report, out))));
    let colour = match args.color {
        clap::ColorChoice::Auto => anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
        choice => choice == clap::ColorChoice::Always,
    };
    results.push(output::to_stdout(|out| report.write(args.format, colour, out)));
    if matches!(args.format, Format::Json | Format::Sarif | Format::Gitlab) {
        report.errors.iter().for_each(|error| output::log(&format!("error: {}: {}", error.position(), error.message)));
    }
    results
}

/// `write` is told how many bytes the file already holds.
fn to_file(
    path: &Path,
    append: bool,
    write: impl FnOnce(&mut dyn Write, usize) -> io::Result<()>,
) -> anyhow::Result<()> {
    let attempt = || {
        path.parent().map(std::fs::create_dir_all).transpose()?;
        let file: File = OpenOptions::new().create(true).write(true).append(append).truncate(!append).open(path)?;
        let held = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
        let mut out = BufWriter::new(file);
        write(&mut out, held).and_then(|()| out.flush())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}
