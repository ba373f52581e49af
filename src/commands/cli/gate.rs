//! The options that every command which scans has in common.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::check::policy::FailOn;
use crate::check::scan::Options;
use crate::commands::remote;
use crate::detect::advisories::Advisories;

// What to read.
#[derive(clap::Args)]
pub struct InputArgs {
    /// Leave out the paths that match; repeatable
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// An organisation's policy, which the repository's own can only tighten [default: $MCPLATCH_CONFIG]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Disregard the repository's mcplatch.toml
    #[arg(long)]
    no_config: bool,
}

// What to read, and how to judge it.
#[derive(clap::Args)]
pub struct JudgeArgs {
    #[command(flatten)]
    input: InputArgs,
    /// This tool reads only public data; repeatable
    #[arg(long, value_name = "TOOL")]
    public: Vec<String>,
    /// Also extract tools from server source code
    #[arg(long)]
    source: bool,
    /// Also read the npm or PyPI package of each enabled entry; uses the network, and runs nothing
    #[arg(long)]
    packages: bool,
    /// More advisories: a file or folder of OSV records; repeatable
    #[arg(long, value_name = "PATH")]
    advisories: Vec<PathBuf>,
}

// What to read, how to judge it, and when to fail.
#[derive(clap::Args)]
pub struct GateArgs {
    /// Lowest severity that fails the run: critical, high, medium, low, info or never [default: high]
    #[arg(long, value_name = "LEVEL")]
    fail_on: Option<FailOn>,
    #[command(flatten)]
    judge: JudgeArgs,
}

impl InputArgs {
    pub fn options(&self) -> Options {
        Options {
            exclude: self.exclude.clone(),
            config: self
                .config
                .clone()
                .or_else(|| std::env::var_os("MCPLATCH_CONFIG").filter(|path| !path.is_empty()).map(PathBuf::from)),
            no_config: self.no_config,
            ..Options::default()
        }
    }
}

impl JudgeArgs {
    pub fn options(&self) -> anyhow::Result<Options> {
        let advisories = Arc::new(Advisories::with_osv(&self.advisories)?);
        Ok(Options {
            public_tools: self.public.clone(),
            source: self.source,
            packages: self.packages,
            advisories,
            ..self.input.options()
        })
    }
}

impl GateArgs {
    /// Each flag that has more read, and whether it was given.
    pub fn switches(&self) -> [(bool, &'static str); 2] {
        [(self.judge.source, " --source"), (self.judge.packages, " --packages")]
    }

    pub fn options(&self) -> anyhow::Result<Options> {
        Ok(Options { fail_on: self.fail_on, ..self.judge.options()? })
    }
}

#[derive(clap::Args)]
pub struct TimeLimit {
    /// How long the fetch of a git URL may take
    #[arg(long, value_name = "SECONDS", default_value_t = remote::DEFAULT_TIMEOUT_SECONDS)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

impl TimeLimit {
    pub fn duration(&self) -> Duration {
        Duration::from_secs(self.timeout)
    }
}
