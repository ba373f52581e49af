//! The fleet's report. All of it follows from the run's settings and the records, so that shards can be joined.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::list::Shard;
use super::record::{Counts, Record, Status};
use crate::detect::safe::Safe;
use crate::report::ServerEntry;
use crate::support::order::Order;

pub const SCHEMA: u32 = 1;
pub const KIND: &str = "fleet";

/// What the shards of one run have in common.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub version: Safe,
    pub advisories: Safe,
    /// A fingerprint of the whole list's repositories.
    pub list: String,
    /// A fingerprint of the options that change a result.
    pub options: String,
}

/// Serialised, this is the JSON report.
#[derive(Serialize)]
pub struct FleetReport {
    schema: u32,
    kind: &'static str,
    #[serde(flatten)]
    pub(super) run: Run,
    pub(super) shard: Shard,
    pub(super) summary: Summary,
    /// Worst first.
    pub(super) repositories: Vec<Record>,
    /// Most used first.
    pub(super) servers: Vec<Usage>,
    /// The servers and versions that repositories have started and stopped using since the baseline.
    pub(super) came: Vec<Usage>,
    pub(super) went: Vec<Usage>,
}

#[derive(Serialize)]
pub struct Summary {
    pub repositories: usize,
    pub failed: usize,
    pub errors: usize,
    #[serde(flatten)]
    pub counts: Counts,
    /// `None` without a baseline.
    pub new: Option<usize>,
    pub fixed: Option<usize>,
    pub passed: bool,
}

/// One version of one server, and where it is enabled.
#[derive(Serialize)]
pub struct Usage {
    /// Its package or image, or else its address or script.
    pub server: Safe,
    pub version: Option<Safe>,
    pub repositories: Vec<Safe>,
}

impl FleetReport {
    pub fn new(run: Run, shard: Shard, mut repositories: Vec<Record>) -> Self {
        repositories.order_by(|a, b| (b.counts, b.status, &a.name, &a.id).cmp(&(a.counts, a.status, &b.name, &b.id)));
        let with = |status| repositories.iter().filter(|record| record.status == status).count();
        let since = |number: fn(&Record) -> usize| {
            repositories.iter().any(|record| record.since.is_some()).then(|| repositories.iter().map(number).sum())
        };
        let summary = Summary {
            new: since(|record| record.new_findings().count()),
            fixed: since(|record| record.fixed().len()),
            repositories: repositories.len(),
            failed: with(Status::Failed),
            errors: with(Status::Error),
            counts: repositories.iter().map(|record| record.counts).fold(Counts::default(), Counts::plus),
            passed: with(Status::Passed) == repositories.len(),
        };
        let servers = usage(&repositories, |record| &record.servers);
        let came = usage(&repositories, |record| record.since.as_ref().map_or(&[], |since| &since.came));
        let went = usage(&repositories, |record| record.since.as_ref().map_or(&[], |since| &since.went));
        Self { schema: SCHEMA, kind: KIND, run, shard, summary, repositories, servers, came, went }
    }

    /// The worst of any repository.
    pub fn status(&self) -> Status {
        self.repositories.iter().map(|record| record.status).max().unwrap_or(Status::Passed)
    }

    /// Each error, with its repository's name.
    pub fn errors(&self) -> impl Iterator<Item = (&Safe, &Safe)> {
        self.repositories.iter().flat_map(|record| record.errors.iter().map(|error| (&record.name, error)))
    }

    pub(super) fn warnings(&self) -> impl Iterator<Item = (&Safe, &Safe)> {
        self.repositories.iter().flat_map(|record| record.warnings.iter().map(|warning| (&record.name, warning)))
    }

    /// What was scanned and found.
    pub(super) fn tally(&self) -> String {
        let found = self.summary.counts.named().into_iter().filter(|(_, number)| *number > 0);
        let found = found.map(|(name, number)| format!("{number} {name}")).collect::<Vec<_>>().join(", ");
        let shard = if self.shard == Shard::WHOLE { String::new() } else { format!(" (shard {})", self.shard) };
        let found = if found.is_empty() { "no findings" } else { &found };
        let since = self
            .summary
            .new
            .zip(self.summary.fixed)
            .map(|(new, fixed)| format!(" Since the baseline: {new} new, {fixed} fixed."));
        format!("{}{shard}: {found}.{}", repositories(self.summary.repositories), since.unwrap_or_default())
    }

    /// Why the run failed; `None` if it passed.
    pub(super) fn failure(&self) -> Option<String> {
        let reasons = [(self.summary.errors, "could not be read in full"), (self.summary.failed, "failed the gate")];
        let reasons = reasons.iter().filter(|(number, _)| *number > 0);
        reasons.map(|(number, why)| format!("{} {why}", repositories(*number))).reduce(|a, b| format!("{a}, and {b}"))
    }
}

pub fn repositories(number: usize) -> String {
    format!("{number} {}", if number == 1 { "repository" } else { "repositories" })
}

fn usage(records: &[Record], listed: fn(&Record) -> &[ServerEntry]) -> Vec<Usage> {
    let mut servers = BTreeMap::<&Safe, BTreeMap<Option<&Safe>, BTreeSet<(&Safe, &str)>>>::new();
    for record in records {
        for (server, version) in listed(record).iter().filter(|server| !server.disabled).map(ServerEntry::identity) {
            servers.entry(server).or_default().entry(version).or_default().insert((&record.name, &record.id));
        }
    }
    let mut servers: Vec<_> = servers.into_iter().collect();
    servers.sort_by_cached_key(|(_, versions)| Reverse(versions.values().map(BTreeSet::len).sum::<usize>()));
    let rows = servers.into_iter().flat_map(|(server, versions)| {
        versions.into_iter().map(|(version, users)| Usage {
            server: server.clone(),
            version: version.cloned(),
            repositories: users.into_iter().map(|(name, _)| name.clone()).collect(),
        })
    });
    rows.collect()
}
