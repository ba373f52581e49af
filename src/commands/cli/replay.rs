//! `mcplatch replay`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, bail, ensure};

use super::Exit;
use crate::commands::mcp_client::{Endpoint, Target, variable};
use crate::commands::replay::cases::{self, Case};
use crate::commands::replay::export::{self, Choice};
use crate::commands::replay::junit;
use crate::commands::replay::run::{self, Row, Status, Verdict};
use crate::detect::sent_secrets::SentSecrets;
use crate::model::FileKind;
use crate::report::output;
use crate::support::phrases::count;
use crate::support::problem::Problem;
use crate::support::protocol::VERSIONS;
use crate::support::syntax::{self, Document, Syntax, Text};

const URL_VARIABLE: &str = "MCP_TEST_URL";

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write the tool calls of a HAR file as cases
    Export(ExportArgs),
    /// List the cases, or send the confirmed ones to the server at MCP_TEST_URL
    Run(RunArgs),
}

#[derive(clap::Args)]
struct ExportArgs {
    /// The recording
    har: PathBuf,
    /// The file of cases to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Export the calls to this tool; repeatable
    #[arg(long, value_name = "NAME")]
    tool: Vec<String>,
    /// Export the calls at these positions, counted from 1
    #[arg(long, value_name = "N", value_delimiter = ',')]
    call: Vec<usize>,
    /// The version of calls for which the recording gives none, or more than one
    #[arg(long, value_name = "VERSION", value_parser = VERSIONS)]
    protocol_version: Option<String>,
    /// Replace FILE, and any edits in it
    #[arg(long)]
    force: bool,
}

#[derive(clap::Args)]
struct RunArgs {
    /// The file of cases
    file: PathBuf,
    /// Really call the tools, with the bearer token in MCP_AUTH_TOKEN if it is set
    #[arg(long, requires = "confirm_test_environment")]
    execute: bool,
    /// Confirm that MCP_TEST_URL is a server whose data may be changed or destroyed
    #[arg(long, requires = "execute")]
    confirm_test_environment: bool,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    match args.action {
        Action::Export(args) => export(args).map(|()| Exit::Passed),
        Action::Run(args) => replay(&args),
    }
}

fn export(args: ExportArgs) -> anyhow::Result<()> {
    let destination = args.output.display();
    let occupied = args.output.metadata().is_ok_and(|found| found.is_file() && found.len() > 0);
    ensure!(args.force || !occupied, "{destination} exists and may hold edits; replace it with --force");
    let document = open(&args.har)?;
    let roots =
        syntax::parse(&Text::of(&document), Syntax::Json).map_err(|error| cases::fault(error.place, &error.message))?;
    let file = match crate::read::traffic::read(&document, &roots) {
        Some(Ok(file)) if file.kind == FileKind::Har => file,
        Some(Err(Problem { path, message, .. })) => bail!("{path}: {message}"),
        _ => bail!("{} is not a HAR file", document.path),
    };
    let choice = Choice { tools: args.tool, positions: args.call, version: args.protocol_version };
    let calls = export::choose(&file, &choice)?;
    let cases = export::cases(&file, &calls, &choice)?;
    output::save(&args.output, &cases::write(&cases))?;

    output::log(&format!("wrote {} to {destination}", count(cases.len(), "case")));
    output::log("change `expect` from `observe` to `success` or `error` in each case that is safe to send");
    let servers = calls.iter().map(|(_, call)| &call.server).collect::<HashSet<_>>().len();
    if servers > 1 {
        output::log(&format!("warning: these calls went to {servers} servers, and a run sends them all to one"));
    }
    let masked = cases.iter().map(|case| case.masked.len()).sum();
    if masked > 0 {
        output::log(&format!("masked what looks like a credential in {}", count(masked, "argument")));
    }
    output::log("warning: arguments may hold personal data; read the file before you commit or share it");
    Ok(())
}

fn replay(args: &RunArgs) -> anyhow::Result<Exit> {
    let document = open(&args.file)?;
    let cases = cases::read(&document)?;
    let mut sent = SentSecrets::default();
    let target = args.execute.then(|| test_server(&mut sent)).transpose()?;
    let masker = sent.masker();
    let mut rows = Vec::new();
    for case in &cases {
        let started = Instant::now();
        let verdict = target.as_ref().map_or_else(|| rehearse(case), |target| run::execute(case, target));
        let word = match verdict.status {
            Status::Passed => "pass",
            Status::Failed => "FAIL",
            Status::Review => "REVIEW",
            Status::Skipped => "skip",
        };
        let line = format!("{word:6} {} ({}, {}): {}", case.name, case.tool, case.protocol_version, verdict.reason);
        output::print(&format!("{}\n", masker.text(&line)))?;
        rows.push(Row { case, verdict, time: started.elapsed() });
    }
    if let Some(path) = &args.junit {
        output::save_report(path, &junit::report(&document.path, &rows, &masker))?;
    }
    if target.is_none() {
        let advice = format!("to send them, set {URL_VARIABLE} and add --execute --confirm-test-environment");
        output::print(&format!("dry run of {}; {advice}\n", count(cases.len(), "case")))?;
        return Ok(Exit::Passed);
    }
    let statuses = [Status::Passed, Status::Failed, Status::Review, Status::Skipped];
    let [passed, failed, review, skipped] = statuses.map(|status| run::with_status(&rows, status));
    output::print(&format!("{passed} passed, {failed} failed, {review} to review, {skipped} skipped\n"))?;
    ensure!(skipped < rows.len(), "no case is confirmed, so nothing was tested; set `expect` to `success` or `error`");
    Ok(match (failed, review) {
        (0, 0) => Exit::Passed,
        (0, _) => Exit::Error,
        _ => Exit::Failed,
    })
}

fn rehearse(case: &Case) -> Verdict {
    let reason = format!("would be sent, expecting {}", case.expect);
    run::held_back(case).unwrap_or(Verdict { status: Status::Skipped, reason })
}

fn test_server(sent: &mut SentSecrets) -> anyhow::Result<Target> {
    let url = variable(URL_VARIABLE).with_context(|| format!("set {URL_VARIABLE} to the address of a test server"))?;
    let mut endpoint = Endpoint::new(&url, sent).context(URL_VARIABLE)?;
    endpoint.use_token(sent)?;
    Ok(Target::Http(endpoint))
}

fn open(path: &Path) -> anyhow::Result<Arc<Document>> {
    let name = path.display().to_string();
    let bytes = crate::repo::tree::read_file(&name, path)?;
    Ok(Document::new(name, syntax::decode(&bytes)))
}
