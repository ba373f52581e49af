//! `mcplatch fleet`.

use std::io::Read;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::gate::{GateArgs, TimeLimit};
use super::{Exit, after_writing};
use crate::check::scan::Options;
use crate::commands::fleet::{Baseline, Fleet, FleetReport, Format, Shard, Status};
use crate::repo::remote::GitUrl;
use crate::report::output;
use crate::support::severity::Severity;
use crate::support::syntax;

#[derive(clap::Args)]
#[command(mut_arg("timeout", |arg| arg.help("How long each repository may take, fetch and scan together")))]
pub struct Args {
    /// A file with one folder or git URL a line, or `-` for standard input
    list: PathBuf,
    /// Scan only part I of N; `mcplatch merge` joins the parts' JSON reports
    #[arg(long, value_name = "I/N", default_value_t = Shard::WHOLE)]
    shard: Shard,
    /// How many repositories to scan at once [default: twice the number of cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
    #[command(flatten)]
    limit: TimeLimit,
    #[command(flatten)]
    gate: GateArgs,
    /// Lowest severity to report; never hides a finding that fails the run
    #[arg(long, value_name = "LEVEL", default_value = "low", ignore_case = true, help_heading = "Reports")]
    min_severity: Severity,
    /// Also write one SARIF file a repository into this folder
    #[arg(long, value_name = "FOLDER", help_heading = "Reports")]
    sarif_dir: Option<PathBuf>,
    #[command(flatten)]
    reports: Reports,
    #[arg(long, hide = true)]
    worker: bool,
}

// What a fleet's report is compared with, and where it goes.
#[derive(clap::Args)]
pub struct Reports {
    /// An earlier run's JSON report: say what is new and what was fixed, and fail only on what is new
    #[arg(long, value_name = "REPORT")]
    baseline: Option<PathBuf>,
    /// What to write to standard output
    #[arg(long, default_value = "text", help_heading = "Reports")]
    format: Format,
    /// Also write the JSON report to this file
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    json: Option<PathBuf>,
    /// Also write the HTML page to this file
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    html: Option<PathBuf>,
    /// Also append a Markdown summary to this file
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    summary: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let (min_severity, limit) = (args.min_severity, args.limit.duration());
    let fleet = Fleet {
        options: Options { is_audit: true, ..args.gate.options()? },
        min_severity,
        sarif_dir: args.sarif_dir,
        limit,
    };
    if args.worker {
        return fleet.work().map(|()| Exit::Passed);
    }
    anyhow::ensure!(!GitUrl::is_meant(&args.list.to_string_lossy()), "LIST is a file of URLs, not a URL");
    let list = syntax::decode(&read(&args.list)?);
    // Fetching mostly waits.
    let jobs = args.jobs.map_or_else(|| 2 * std::thread::available_parallelism().map_or(1, NonZero::get), usize::from);
    Ok(args.reports.write(&fleet.run(&list, args.shard, jobs, args.reports.baseline()?.as_ref())?))
}

/// A file, or standard input for `-`.
pub fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = match path == Path::new("-") {
        true => std::io::stdin().read_to_end(&mut bytes).map(|_| bytes),
        false => std::fs::read(path),
    };
    read.with_context(|| format!("cannot read {}", path.display()))
}

impl Reports {
    pub fn baseline(&self) -> anyhow::Result<Option<Baseline>> {
        self.baseline.as_ref().map(|path| Baseline::read(&path.to_string_lossy(), &read(path)?)).transpose()
    }

    pub fn write(&self, report: &FleetReport) -> Exit {
        let mut results = Vec::new();
        for (path, format, append) in [
            (&self.json, Format::Json, false),
            (&self.html, Format::Html, false),
            (&self.summary, Format::Markdown, true),
        ] {
            results.extend(
                path.iter().map(|path| output::report_file(path, append, |out, held| report.write(format, held, out))),
            );
        }
        results.push(output::to_stdout(|out| report.write(self.format, 0, out)));
        if !matches!(self.format, Format::Text | Format::Markdown) {
            report.errors().for_each(|(name, error)| output::log(&format!("error: {name}: {error}")));
        }
        let verdict = match report.status() {
            Status::Passed => Exit::Passed,
            Status::Failed => Exit::Failed,
            Status::Error => Exit::Error,
        };
        after_writing(verdict, results)
    }
}
