//! An earlier run's report, and what has changed since.

use std::collections::{HashMap, HashSet};

use anyhow::Context;

use super::merge;
use super::record::{Finding, Record, Since, Status};
use crate::check::rules::State;
use crate::report::ServerEntry;
use crate::support::severity::Severity;

pub struct Baseline {
    /// By their ids.
    records: HashMap<String, Record>,
    pub fingerprint: String,
}

impl Baseline {
    pub fn read(file: &str, bytes: &[u8]) -> anyhow::Result<Self> {
        let part = merge::read(bytes).with_context(|| format!("--baseline: {file}"))?;
        let records = part.repositories.into_iter().map(|record| (record.id.clone(), record)).collect();
        Ok(Self { records, fingerprint: crate::support::fingerprint::hex(bytes) })
    }

    /// Only what is new can then fail. A finding below `min_severity` was not looked for, and so is not fixed.
    pub fn compare(&self, record: &mut Record, min_severity: Severity) {
        let earlier = self.records.get(&record.id);
        let since = earlier.and_then(|earlier| earlier.since.as_ref());
        let findings = earlier
            .iter()
            .flat_map(|earlier| earlier.open_findings())
            .chain(since.iter().flat_map(|since| &since.unseen_findings));
        let findings: Vec<&Finding> = findings.collect();
        let known: HashMap<&str, Severity> =
            findings.iter().map(|finding| (&*finding.fingerprint, finding.severity)).collect();
        for finding in record.findings.iter_mut().filter(|finding| finding.state == State::New) {
            if known.get(&*finding.fingerprint).is_some_and(|severity| *severity >= finding.severity) {
                (finding.state, finding.blocking) = (State::Existing, false);
            }
        }
        if record.status == Status::Failed && record.findings.iter().all(|finding| !finding.blocking) {
            record.status = Status::Passed;
        }
        let present: HashSet<&str> = record.findings.iter().map(|finding| &*finding.fingerprint).collect();
        let gone = findings
            .into_iter()
            .filter(|finding| !present.contains(&*finding.fingerprint) && finding.severity >= min_severity);
        let gone = gone.map(|finding| Finding { state: State::Existing, blocking: false, ..finding.clone() }).collect();

        let servers = earlier
            .iter()
            .flat_map(|earlier| &earlier.servers)
            .chain(since.iter().flat_map(|since| &since.unseen_servers));
        // A stored report may not say what a server is. The same target today does.
        let subjects: HashMap<_, _> = record
            .servers
            .iter()
            .map(|server| ((&server.file, &server.name, &server.target), &server.server))
            .collect();
        let subject = |old: &ServerEntry| {
            old.server.clone().or_else(|| (*subjects.get(&(&old.file, &old.name, &old.target))?).clone())
        };
        let servers: Vec<ServerEntry> =
            servers.map(|old| ServerEntry { server: subject(old), ..old.clone() }).collect();
        let (came, went) = (only_in(&record.servers, &servers), only_in(&servers, &record.servers));
        record.since = Some(match record.status {
            Status::Error => Since { came, unseen_findings: gone, unseen_servers: went, ..Since::default() },
            _ => Since { came, went, fixed: gone, ..Since::default() },
        });
    }
}

/// Each enabled server and version once.
fn only_in(servers: &[ServerEntry], others: &[ServerEntry]) -> Vec<ServerEntry> {
    let mut seen: HashSet<_> = others.iter().filter(|server| !server.disabled).map(ServerEntry::identity).collect();
    servers.iter().filter(|server| !server.disabled && seen.insert(server.identity())).cloned().collect()
}
