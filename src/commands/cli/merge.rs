//! `mcplatch merge`.

use std::path::PathBuf;

use super::Exit;
use super::fleet::{Reports, read};

#[derive(clap::Args)]
pub struct Args {
    /// The JSON report of each shard of one `mcplatch fleet` run
    #[arg(value_name = "REPORT", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reports: Reports,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let shards = args.files.iter().map(|file| Ok((file.display().to_string(), read(file)?)));
    let (shards, baseline) = (shards.collect::<anyhow::Result<Vec<_>>>()?, args.reports.baseline()?);
    Ok(args.reports.write(&crate::commands::fleet::merge(&shards, baseline.as_ref())?))
}
