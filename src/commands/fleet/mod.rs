//! Many repositories, one report.

mod baseline;
mod csv;
mod html;
mod list;
mod markdown;
mod merge;
mod record;
mod report;
mod text;
pub mod worker;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
pub use baseline::Baseline;
use indicatif::{ProgressBar, ProgressStyle};
pub use list::Shard;
pub use merge::merge;
use rayon::prelude::*;
pub use record::Status;
pub use report::FleetReport;

use self::list::Entry;
use self::record::Record;
use self::report::Run;
use crate::check::scan::{self, Options, Outcome};
use crate::commands::remote::{self, Standing};
use crate::detect::safe;
use crate::repo::discover::Scope;
use crate::repo::git::{ObjectId, Repository};
use crate::repo::remote::GitUrl;
use crate::report::output;
use crate::report::{Detail, Report, SUMMARY_LIMIT};
use crate::support::fingerprint;
use crate::support::severity::Severity;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Markdown,
    Json,
    Csv,
    Html,
    Cyclonedx,
}

/// How each repository is scanned.
pub struct Fleet {
    pub options: Options,
    pub min_severity: Severity,
    pub sarif_dir: Option<PathBuf>,
    pub limit: Duration,
}

impl Fleet {
    /// Scans one shard of a list, `jobs` repositories at a time, each in a process of its own.
    pub fn run(
        &self,
        list: &str,
        shard: Shard,
        jobs: usize,
        baseline: Option<&Baseline>,
    ) -> anyhow::Result<FleetReport> {
        let mut entries = list::parse(list);
        ensure!(!entries.is_empty(), "the list names no repository");
        let run = Run {
            version: safe::line(env!("CARGO_PKG_VERSION")),
            advisories: safe::line(crate::detect::advisories::DATE),
            list: list::fingerprint(entries.iter().map(|entry| entry.id.as_str())),
            options: self.checked_options(baseline)?,
        };
        entries.retain(|entry| shard.holds(&entry.id));
        // It draws only where standard error is a terminal.
        let progress = ProgressBar::new(entries.len() as u64)
            .with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} repositories, {elapsed}")?);
        progress.enable_steady_tick(Duration::from_millis(200));
        let scan = |entry| {
            let mut record = self.in_worker(entry).unwrap_or_else(|error| Record::unscanned(entry, &error));
            baseline.iter().for_each(|baseline| baseline.compare(&mut record, self.min_severity));
            progress.inc(1);
            record
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).build()?;
        let records = pool.install(|| entries.par_iter().with_max_len(1).map(scan).collect());
        progress.finish_and_clear();
        Ok(FleetReport::new(run, shard, records))
    }

    /// Says once what would be wrong for every repository, and gives the options' fingerprint.
    fn checked_options(&self, baseline: Option<&Baseline>) -> anyhow::Result<String> {
        let Options { fail_on, exclude, public_tools, source, packages, no_config, config, advisories, .. } =
            &self.options;
        ensure!(config.as_deref().is_none_or(Path::is_file), "--config must be a regular file");
        if let Some(problem) = remote::scan_inputs(&self.options)?.project.problems.iter().find(|each| each.fatal) {
            let line = problem.position.map(|at| format!(":{}", at.line)).unwrap_or_default();
            anyhow::bail!("{}{line}: {}", problem.path, problem.message);
        }
        if let Some(folder) = &self.sarif_dir {
            std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        }
        let policy = config.as_ref().map(std::fs::read).transpose()?.map(|bytes| fingerprint::hex(&bytes));
        let gate = (fail_on.map(|level| level.to_string()), self.min_severity, self.sarif_dir.is_some());
        Ok(fingerprint::of_json(&serde_json::json!([
            gate,
            exclude,
            public_tools,
            source,
            packages,
            no_config,
            policy,
            baseline.map(|baseline| &baseline.fingerprint),
            advisories.fingerprint()
        ])))
    }

    fn in_worker(&self, entry: &Entry) -> anyhow::Result<Record> {
        // An earlier run's file must not stand for a repository that this run cannot read.
        if let Some(old) = self.sarif_path(entry).filter(|path| path.is_file()) {
            std::fs::remove_file(&old).with_context(|| format!("cannot replace {}", old.display()))?;
        }
        worker::ask(entry, self.limit, || true)
    }

    /// The worker's side: scans the one repository that it is asked about.
    pub fn work(&self) -> anyhow::Result<()> {
        worker::answer(|entry: Entry| {
            let (outcome, commit) = self.scan(&entry)?;
            let detail = Detail { agent_files: true, ..Detail::plain(self.min_severity) };
            let report = Report::new(&outcome, detail);
            let written = self.sarif_path(&entry).map(|path| {
                let mut sarif = Vec::new();
                report.write(crate::report::Format::Sarif, false, &mut sarif)?;
                output::write_atomically(&path, &sarif)
            });
            let mut record = Record::of(&entry, report, &outcome);
            record.commit = commit.map(|id| safe::line(&id.to_string()));
            match written {
                Some(Ok(())) => record.sarif = Some(safe::line(&entry.sarif_name())),
                Some(Err(error)) => {
                    record.status = Status::Error;
                    record.errors.push(safe::line(&format!("{error:#}")));
                }
                None => {}
            }
            Ok(record)
        })
    }

    fn sarif_path(&self, entry: &Entry) -> Option<PathBuf> {
        self.sarif_dir.as_ref().map(|folder| folder.join(entry.sarif_name()))
    }

    fn scan(&self, Entry { location, name, .. }: &Entry) -> anyhow::Result<(Outcome, Option<ObjectId>)> {
        let options = Options { repository: Some(name.unescaped().to_owned()), owners: true, ..self.options.clone() };
        if GitUrl::is_meant(location) {
            return remote::scan_url(&GitUrl::parse(location)?, Standing::Own, &options, self.limit);
        }
        let folder = Path::new(location).canonicalize().ok().filter(|folder| folder.is_dir());
        let folder = folder.context("there is no such folder")?;
        let scope = Scope::new(&folder, &[])?;
        let commit = if scope.is_bare() { Repository::open(&folder)?.head()? } else { None };
        Ok((scan::run(scope, &options)?, commit))
    }
}

impl FleetReport {
    /// `held` is how many bytes of a job summary are taken already.
    pub fn write(&self, format: Format, held: usize, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Text => text::write(self, out),
            Format::Markdown => markdown::write(self, SUMMARY_LIMIT.saturating_sub(held), out),
            Format::Json => safe::write_json(out, self),
            Format::Csv => csv::write(self, out),
            Format::Html => html::write(self, out),
            Format::Cyclonedx => {
                let mut inventory = crate::report::cyclonedx::Inventory::default();
                self.repositories
                    .iter()
                    .for_each(|record| inventory.add(Some(&record.name), record.servers.iter(), &record.agent_files));
                inventory.write(out)
            }
        }
    }
}
