//! `mcplatch review`.

use std::path::{Path, PathBuf};

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};

use super::Exit;
use super::gate::JudgeArgs;
use crate::check::scan::{self, Options};
use crate::detect::safe::Safe;
use crate::report::output;
use crate::report::review::{self, Record, Saved};
use crate::support::phrases::count;

#[derive(clap::Args)]
pub struct Args {
    /// Folders or files, or `-` for standard input [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write one file a server into this folder; a record that a person has changed is kept
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// When to review again (YYYY-MM-DD), for the servers that mcplatch.lock gives no date
    #[arg(long, value_name = "DATE")]
    review_by: Option<Date>,
    /// Also write the review-by dates as calendar reminders
    #[arg(long, value_name = "FILE")]
    ics: Option<PathBuf>,
    /// Compare with an earlier capture; repeatable
    #[arg(long, value_name = "CAPTURE")]
    baseline: Vec<PathBuf>,
    #[command(flatten)]
    judge: JudgeArgs,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let options = Options { baselines: args.baseline, ..args.judge.options()? };
    let outcome = scan::run(super::scope(&args.paths)?, &options)?;
    let exit = super::log_problems(&outcome);
    let masker = &outcome.masker;
    let records = review::records(&outcome, masker, args.review_by);
    if records.is_empty() {
        output::log("warning: no MCP server found, so nothing was written");
    }
    let kept_dates =
        records.iter().filter_map(|record| record.review_by).filter(|review_by| review_by.from_lock).count();
    if kept_dates > 0 && args.review_by.is_some() {
        let servers = count(kept_dates, "server");
        output::log(&format!(
            "note: the date in mcplatch.lock stands for {servers}; `mcplatch pin --review-by` moves it"
        ));
    }
    let mut results: Vec<anyhow::Result<()>> = match &args.output {
        Some(folder) => records.iter().map(|record| save(record, folder)).collect(),
        None => vec![output::print(&records.iter().map(Record::markdown).collect::<Vec<_>>().join("\n---\n\n"))],
    };
    let project = masker.name(&outcome.scope.root.file_name().unwrap_or_default().to_string_lossy());
    results.extend(args.ics.iter().map(|path| write_calendar(&records, &project, path)));
    Ok(super::after_writing(exit, results))
}

fn save(record: &Record, folder: &Path) -> anyhow::Result<()> {
    let what = match review::save(record, folder)? {
        Saved::Written(path) => format!("wrote {}", path.display()),
        Saved::Kept(path) => format!("kept {}, which is filled in; the evidence has not changed", path.display()),
        Saved::Beside { kept, draft } => {
            format!("kept {}, which is filled in; the evidence has changed, see {}", kept.display(), draft.display())
        }
    };
    output::log(&format!("{}: {what}", record.proposal()));
    Ok(())
}

fn write_calendar(records: &[Record], project: &Safe, path: &Path) -> anyhow::Result<()> {
    let fallback = crate::support::clock::today().saturating_add(crate::check::drift::pin::REVIEW_AFTER_DAYS.days());
    let undated = records.iter().filter(|record| record.review_by.is_none()).count();
    if undated > 0 {
        output::log(&format!(
            "note: no review-by date for {}, so the calendar has {fallback}",
            count(undated, "server")
        ));
    }
    let calendar = review::calendar(records, project, fallback, Timestamp::now());
    calendar.map_or(Ok(()), |calendar| output::save_report(path, &calendar))
}
