//! `mcplatch scan`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::ensure;

use super::gate::{GateArgs, TimeLimit};
use super::{Exit, after_writing};
use crate::check::scan::{self, Options, Outcome};
use crate::commands::remote::{self, Standing};
use crate::repo::discover::Scope;
use crate::repo::registry;
use crate::repo::remote::GitUrl;
use crate::repo::sources::Mode;
use crate::repo::tree::{Archive, MAX_PACKED_BYTES};
use crate::report::output;
use crate::report::{self, Detail, Format, Report};
use crate::support::problem::Problem;
use crate::support::severity::Severity;

#[derive(clap::Args)]
pub struct Args {
    /// Folders or files, `-` for standard input, or one git URL, archive, `npm:NAME` or `pypi:NAME` [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Audit this machine: each client's user-level settings, skills, plugins and extensions
    #[arg(long, conflicts_with_all = ["paths", "staged", "diff_base", "history", "policy_from", "endpoint"])]
    user: bool,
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
    /// When to colour the text report
    #[arg(long, value_name = "WHEN", default_value = "auto", help_heading = "Reports")]
    color: clap::ColorChoice,
    /// Scan what the index holds; only what the commit adds can fail
    #[arg(long, help_heading = "Git")]
    staged: bool,
    /// Only findings that are new since the merge base with REF can fail
    #[arg(long, value_name = "REF", help_heading = "Git")]
    diff_base: Option<String>,
    /// Also report secrets in earlier versions of agent files
    #[arg(long, help_heading = "Git")]
    history: bool,
    /// Take the whole policy from this commit
    #[arg(long, value_name = "REF", conflicts_with = "no_config", help_heading = "Git")]
    policy_from: Option<String>,
    /// Also read the files that git ignores
    #[arg(long, conflicts_with = "staged", help_heading = "Git")]
    no_ignore: bool,
    /// Say on standard error why each candidate file was read or skipped
    #[arg(short, long, help_heading = "Reports")]
    verbose: bool,
    /// Compare with an earlier capture; repeatable
    #[arg(long, value_name = "CAPTURE")]
    baseline: Vec<PathBuf>,
    /// Capture this server and scan it: alone, or beside each PATH. A bearer token is read from MCP_AUTH_TOKEN
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,
    #[command(flatten)]
    limit: TimeLimit,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let options = Options {
        mode: Mode { staged: args.staged, diff_base: args.diff_base.clone(), parent: None },
        no_ignore: args.no_ignore,
        verbose: args.verbose,
        history: args.history,
        policy_from: args.policy_from.clone(),
        baselines: args.baseline.clone(),
        ..args.gate.options()?
    };
    let options =
        Options { mode: super::hook::widened(options.mode)?, no_ignore: options.no_ignore || args.user, ..options };
    // A file that happens to be named like a URL must not make a scan go online.
    let is_url = |path: &&PathBuf| GitUrl::is_meant(&path.to_string_lossy()) && path.symlink_metadata().is_err();
    let outcome = match args.paths.iter().find(is_url) {
        _ if let Some(packed) = args.paths.iter().find(|path| is_packed(path)) => of_packed(packed, &args, &options)?,
        Some(url) => of_git_url(&url.to_string_lossy(), &args, options)?,
        None => {
            start_threads(&args, &options);
            of_paths(&args, options)?
        }
    };
    let mut trace: Vec<_> = outcome.project.trace.iter().collect();
    trace.sort_unstable();
    trace.dedup();
    trace.iter().for_each(|(path, verdict)| output::log(&format!("{}: {verdict}", outcome.masker.name(path))));
    let detail = Detail {
        min_severity: args.min_severity,
        excerpts: args.format == Format::Text,
        fingerprints: args.format == Format::Json || args.json.is_some(),
        agent_files: matches!(args.format, Format::Json | Format::Cyclonedx) || args.json.is_some(),
        graph: args.format == Format::Markdown || args.summary.is_some(),
    };
    let is_here = args.endpoint.is_none() && !args.paths.iter().any(|path| is_url(&path) || is_packed(path));
    let report = Report { accept_options: accept_options(&args).filter(|_| is_here), ..Report::new(&outcome, detail) };
    let exit = after_writing(Exit::of(&report), write_reports(&args, &report));
    // The process is about to end, and freeing a large tree takes as long as building it.
    std::mem::forget((outcome, report));
    Ok(exit)
}

/// Handing work to a pool costs more than a small scan does, so this thread takes part, and scans one small file alone.
fn start_threads(args: &Args, options: &Options) {
    let is_small = |path: &PathBuf| path.metadata().is_ok_and(|found| found.is_file() && found.len() < 8 << 10);
    let is_alone = matches!(&args.paths[..], [only] if is_small(only)) && !options.history && !options.packages;
    // With 0, rayon starts one for each core.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(usize::from(is_alone)).use_current_thread().build_global();
}

/// The options of this scan that decide which findings there are, as `accept` takes them.
fn accept_options(args: &Args) -> Option<String> {
    let is_plain = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || "/._-~^".contains(c));
    let base =
        args.diff_base.as_deref().map(|name| format!(" --diff-base {}", Some(name).filter(is_plain).unwrap_or("REF")));
    let switches = [(args.staged, " --staged"), (args.history, " --history")].into_iter().chain(args.gate.switches());
    let switches: String = switches.filter_map(|(is_on, flag)| is_on.then_some(flag)).collect();
    (!args.user && !args.no_ignore && args.baseline.is_empty()).then(|| base.unwrap_or_default() + &switches)
}

fn of_paths(args: &Args, mut options: Options) -> anyhow::Result<Outcome> {
    let mut scope = if args.user { Scope::of_user()? } else { super::scope(&args.paths)? };
    let Some(address) = &args.endpoint else { return scan::run(scope, &options) };
    if args.paths.is_empty() {
        scope.paths.clear();
    }
    let problem = remote::endpoint(address).map(|input| options.inputs.push(input)).err();
    let mut outcome = scan::run(scope, &options)?;
    outcome.project.problems.extend(problem);
    Ok(outcome)
}

fn is_packed(path: &Path) -> bool {
    let text = path.to_string_lossy();
    Archive::is_named(&text) && path.is_file()
        || registry::package_named(&text).is_some() && path.symlink_metadata().is_err()
}

/// An archive, or a package in a registry.
fn of_packed(path: &Path, args: &Args, options: &Options) -> anyhow::Result<Outcome> {
    ensure!(args.paths.len() == 1 && args.endpoint.is_none(), "a package or an archive is scanned alone");
    let name = path.to_string_lossy();
    let scan = || match registry::package_named(&name).filter(|_| !path.is_file()) {
        Some(package) => {
            let (outcome, release) = remote::scan_package(&package, options)?;
            output::log(&format!("read {}, without its dependencies", release.label()));
            Ok(outcome)
        }
        None => {
            ensure!(path.metadata()?.len() <= MAX_PACKED_BYTES, "the archive is larger than the limit of 256 MiB");
            remote::scan_archive(Arc::new(Archive::unpack(&std::fs::read(path)?)?), options)
        }
    };
    scan().or_else(|error| failed(Problem::error(&name, format!("{error:#}")), options))
}

/// The outcome of a scan that could read nothing, so that each report is still written.
fn failed(problem: Problem, options: &Options) -> anyhow::Result<Outcome> {
    let mut outcome = remote::scan_inputs(&Options { baselines: Vec::new(), ..options.clone() })?;
    outcome.project.problems.push(problem);
    Ok(outcome)
}

fn of_git_url(text: &str, args: &Args, options: Options) -> anyhow::Result<Outcome> {
    ensure!(
        args.paths.len() == 1 && args.endpoint.is_none(),
        "a git URL is scanned alone; `mcplatch fleet` takes many"
    );
    ensure!(
        !args.staged && !args.history && args.diff_base.is_none() && args.policy_from.is_none(),
        "only one commit of a git URL is fetched; --staged, --diff-base, --history and --policy-from need a clone"
    );
    let (url, label) = (GitUrl::parse(text)?, GitUrl::label(text));
    let options = Options { source: true, repository: Some(label.clone()), ..options };
    match remote::scan_url(&url, Standing::UnderAudit, &options, args.limit.duration()) {
        Ok((outcome, commit)) => {
            let state = commit.map_or_else(|| "which is empty".to_owned(), |commit| format!("at commit {commit}"));
            output::log(&format!("fetched {label}, {state}"));
            Ok(outcome)
        }
        Err(error) => failed(Problem::error(".", format!("{label}: {error:#}")), &options),
    }
}

/// One report that cannot be written does not stop the others.
fn write_reports(args: &Args, report: &Report) -> Vec<anyhow::Result<()>> {
    let mut results = Vec::new();
    for (path, format) in [(&args.sarif, Format::Sarif), (&args.json, Format::Json)] {
        results.extend(
            path.iter().map(|path| output::report_file(path, false, |out, _| report.write(format, false, out))),
        );
    }
    let summary =
        |out: &mut dyn Write, held| report::write_summary(report, report::SUMMARY_LIMIT.saturating_sub(held), out);
    results.extend(args.summary.iter().map(|path| output::report_file(path, true, summary)));
    results.extend(
        args.outputs.iter().map(|path| output::report_file(path, true, |out, _| report::write_outputs(report, out))),
    );
    let colour = match args.color {
        clap::ColorChoice::Auto => anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
        choice => choice == clap::ColorChoice::Always,
    };
    results.push(output::to_stdout(|out| report.write(args.format, colour, out)));
    if matches!(args.format, Format::Json | Format::Sarif | Format::Gitlab | Format::Cyclonedx) {
        report.errors.iter().for_each(|error| output::log(&format!("error: {}: {}", error.position(), error.message)));
    }
    results
}
