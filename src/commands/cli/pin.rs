//! `mcplatch pin`.

use std::path::PathBuf;

use anyhow::bail;
use jiff::civil::Date;

use super::Exit;
use super::gate::InputArgs;
use crate::check::drift::pin::{self, Pinned, Request};
use crate::check::drift::{Against, Change};
use crate::check::rules::Finding;
use crate::check::scan::{self, Outcome};
use crate::report::output::{self, log};
use crate::report::review;
use crate::support::phrases::count;

const CHANGES_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Folders or files [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Approve only this server, and keep the other approvals as they are; repeatable
    #[arg(long, value_name = "NAME")]
    server: Vec<String>,
    /// When the approval is due for another look, as YYYY-MM-DD [default: as it is for an unchanged server, else in 180 days]
    #[arg(long, value_name = "DATE")]
    review_by: Option<Date>,
    /// Also record the tools of each enabled entry's npm or PyPI package; uses the network
    #[arg(long)]
    packages: bool,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let options = scan::Options { packages: args.packages, ..args.input.options() };
    let scope = super::scope(&args.paths)?;
    let _turn = output::take_turn(&scope.root);
    let outcome = scan::run(scope, &options)?;
    let masker = &outcome.masker;
    if super::log_problems(&outcome) == Exit::Error {
        bail!("nothing was pinned: what cannot be read cannot be approved");
    }
    let today = crate::support::clock::today();
    let review_by = args.review_by;
    let whole = outcome.scope.covers_root() && options.exclude.is_empty();
    let request = Request { servers: &args.server, today, review_by, whole };
    let pinned = pin::update(&outcome.project, &outcome.approvals, &outcome.scope, &request)
        .map_err(|error| anyhow::anyhow!("nothing was pinned: {}", masker.name(&error.to_string()).unescaped()))?;
    output::write_atomically(&pinned.path, pinned.text.as_bytes())?;
    if review_by.is_some_and(|date| date < today) {
        log("warning: the review-by date has already passed");
    }
    let lines = account(&outcome, &pinned).into_iter().map(|line| format!("{}\n", masker.text(&line)));
    output::print(&lines.collect::<String>()).map(|()| Exit::Passed)
}

/// What was approved, which changes that takes in, and what it does not settle.
fn account(outcome: &Outcome, pinned: &Pinned) -> Vec<String> {
    let mut lines = pinned.lines.clone();
    let changes = outcome
        .approvals
        .drift
        .iter()
        .filter(|drift| drift.against == Against::Lock && pinned.approved.contains(&drift.server));
    let changes: Vec<String> = changes
        .filter_map(|drift| {
            let what = match &drift.change {
                Change::AddedTool { class, .. } => format!("is new ({class})"),
                Change::RemovedTool => "is gone".to_owned(),
                Change::Definition { fields, .. } => format!("changed its {}", fields.join(", ")),
                Change::Flip { hints, .. } => format!("now claims {}", hints.join(", ")),
                Change::Instructions { verb, .. } => format!("{verb} its instructions"),
                Change::Retargeted { before: Some(before), .. } => {
                    format!("has a new command or address (it was {before})")
                }
                Change::Retargeted { details, .. } => details.join(", "),
                Change::Offering { name, verb } => format!("{verb} the {name}"),
                _ => return None,
            };
            let tool = drift.tool.as_ref().map(|tool| format!("`{tool}` on ")).unwrap_or_default();
            Some(format!("this takes in a change: {tool}`{}` {what}", drift.server))
        })
        .collect();
    lines.extend(changes.iter().take(CHANGES_SHOWN).cloned());
    lines.extend((changes.len() > CHANGES_SHOWN).then(|| format!("and {} more", changes.len() - CHANGES_SHOWN)));
    for record in review::records(outcome, &outcome.masker, None)
        .iter()
        .filter(|record| pinned.approved.contains(record.server.unescaped()))
    {
        let faults = record.faults().map(str::to_lowercase).collect::<Vec<_>>().join(", ");
        lines.extend((!faults.is_empty()).then(|| {
            format!("`{}` has a blocker, for which `mcplatch review` proposes NO-GO: {faults}", record.server)
        }));
    }
    let is_settled = |finding: &Finding| finding.rule.code.starts_with('D') || finding.rule.code == "S01";
    let open = outcome.findings.iter().filter(|finding| outcome.blocks(finding) && !is_settled(finding)).count();
    if open > 0 {
        lines.push(format!("an approval does not settle {} that would fail `mcplatch scan`", count(open, "finding")));
    }
    lines.push(format!("Wrote {}. Commit it with the files that it approves.", outcome.scope.display(&pinned.path)));
    lines
}
