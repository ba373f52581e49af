//! `mcplatch explain`.

use anyhow::Context;

use super::Exit;
use crate::check::rules;
use crate::report::manual;
use crate::report::output;

#[derive(clap::Args)]
pub struct Args {
    /// A rule's code or name; without one, the list of rules
    rule: Option<String>,
    /// Every rule's page
    #[arg(long, conflicts_with = "rule")]
    all: bool,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let page = match &args.rule {
        Some(name) => manual::page(
            rules::find(name).with_context(|| format!("no rule is called `{name}`; `mcplatch explain` lists them"))?,
        ),
        None if args.all => manual::whole(),
        None => manual::index(),
    };
    output::print(&page).map(|()| Exit::Passed)
}
