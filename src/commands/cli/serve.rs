//! `mcplatch serve`.

use std::path::PathBuf;

use super::Exit;
use super::gate::TimeLimit;
use crate::commands::serve::{Bounds, Scanner};

#[derive(clap::Args)]
#[command(mut_arg("timeout", |arg| arg.help("How long each scan may take")))]
pub struct Args {
    /// The folders in which an agent may have things scanned
    #[arg(value_name = "ROOT", default_value = ".")]
    roots: Vec<PathBuf>,
    /// A host from which an agent may have repositories fetched; repeatable, and replaces the default ones
    #[arg(long, value_name = "HOST[:PORT]", default_values = ["github.com", "gitlab.com", "bitbucket.org", "codeberg.org"])]
    git_host: Vec<String>,
    /// Fetch nothing
    #[arg(long, conflicts_with = "git_host")]
    offline: bool,
    #[command(flatten)]
    limit: TimeLimit,
    #[arg(long, hide = true)]
    worker: bool,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let hosts = if args.offline { Vec::new() } else { args.git_host };
    let scanner = Scanner { bounds: Bounds::new(&args.roots, &hosts)?, limit: args.limit.duration() };
    if args.worker { scanner.work() } else { crate::commands::serve::on_stdio(scanner) }.map(|()| Exit::Passed)
}
