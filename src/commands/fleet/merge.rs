//! Joining the reports of a run's shards.

use std::collections::BTreeMap;

use anyhow::{Context, bail, ensure};
use serde::Deserialize;

use super::Baseline;
use super::list::{self, Shard};
use super::record::Record;
use super::report::{FleetReport, KIND, Run, SCHEMA};
use crate::support::phrases::some_of;
use crate::support::severity::Severity;
use crate::support::syntax;

const NO_REPORT: &str = "not a whole JSON report of `mcplatch fleet`";

#[derive(Deserialize)]
struct Heading {
    schema: u32,
    kind: String,
}

/// The part of a report from which the rest follows.
#[derive(Deserialize)]
pub struct Part {
    #[serde(flatten)]
    run: Run,
    shard: Shard,
    pub repositories: Vec<Record>,
}

/// Takes each report's file name and content. Refuses anything but all the shards of one run, each once.
pub fn merge(reports: &[(String, Vec<u8>)], baseline: Option<&Baseline>) -> anyhow::Result<FleetReport> {
    let parts = reports.iter().map(|(file, bytes)| Ok((file, read(bytes).with_context(|| file.clone())?)));
    let parts = parts.collect::<anyhow::Result<Vec<_>>>()?;
    let (first_file, first) = parts.first().context("there is no report to merge")?;
    let (run, count) = (first.run.clone(), first.shard.count);
    let mut seen = BTreeMap::new();
    for (file, part) in &parts {
        let differences = [
            (part.run.list != run.list, "is from another list"),
            (part.shard.count != count, "is from another number of shards"),
            (part.run.options != run.options, "was made with other options"),
            (part.run != run, "was made by another version of mcplatch"),
        ];
        if let Some((_, difference)) = differences.iter().find(|(differs, _)| *differs) {
            bail!("{file} {difference} than {first_file}");
        }
        if let Some(other) = seen.insert(part.shard.index, file) {
            bail!("shard {} is repeated: {other} and {file}", part.shard);
        }
    }
    let missing =
        some_of((1..=count).filter(|index| !seen.contains_key(index)).map(|index| Shard { index, count }), 20);
    ensure!(missing.is_empty(), "a shard is missing: {missing}");
    let mut records: Vec<Record> = parts.into_iter().flat_map(|(_, part)| part.repositories).collect();
    let held = list::fingerprint(records.iter().map(|record| record.id.as_str()));
    ensure!(held == run.list, "the reports do not hold exactly the repositories of their list");
    if let Some(baseline) = baseline {
        ensure!(
            records.iter().all(|record| record.since.is_none()),
            "the shards were compared with a baseline already"
        );
        records.iter_mut().for_each(|record| baseline.compare(record, Severity::Low));
    }
    Ok(FleetReport::new(run, Shard::WHOLE, records))
}

/// No error quotes the file, which may be anything.
pub fn read(bytes: &[u8]) -> anyhow::Result<Part> {
    let text = syntax::decode(bytes);
    let at = |what: &str, error: serde_json::Error| {
        anyhow::anyhow!("{what} (line {}, column {})", error.line(), error.column())
    };
    let Heading { schema, kind } = serde_json::from_str(&text).map_err(|error| at(NO_REPORT, error))?;
    ensure!(kind == KIND, NO_REPORT);
    ensure!(schema == SCHEMA, "its schema is {schema}, and this version of mcplatch reads {SCHEMA}");
    serde_json::from_str(&text).map_err(|error| at("the report is damaged", error))
}
