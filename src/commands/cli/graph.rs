//! `mcplatch graph`.

use std::path::PathBuf;

use super::Exit;
use super::gate::JudgeArgs;
use crate::check::scan;
use crate::report::graph::{self, Format, Graph};
use crate::report::output;
use crate::report::{Detail, Report};
use crate::support::severity::Severity;

#[derive(clap::Args)]
pub struct Args {
    /// Folders or files, or `-` for standard input [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to write the graph
    #[arg(long, default_value = "mermaid")]
    format: Format,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    judge: JudgeArgs,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let outcome = scan::run(super::scope(&args.paths)?, &args.judge.options()?)?;
    let exit = super::log_problems(&outcome);
    let detail = Detail::plain(Severity::Info);
    let report = Report::new(&outcome, detail);
    let text = Graph::new(&outcome, &outcome.masker).render(args.format, &report);
    if args.format == Format::Mermaid && !graph::fits_mermaid(&text) {
        output::log(
            "warning: this graph is larger than Mermaid draws by default; use --format html or name fewer paths",
        );
    }
    args.output.map_or_else(|| output::print(&text), |path| output::save_report(&path, &text))?;
    Ok(exit)
}
