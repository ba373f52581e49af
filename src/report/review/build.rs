//! From a scan's outcome to its records. This is where scanned text is masked, once, for every format.

use std::collections::{BTreeSet, HashSet};

use jiff::civil::Date;

use super::assess::{self, Points};
use super::evidence::{self, Evidence, Facts};
use super::{Point, Record, ReviewBy, Tool};
use crate::check::scan::Outcome;
use crate::detect::safe::{Masker, Safe};
use crate::model::{Capture, CaptureOrigin, Server};
use crate::support::fingerprint;
use crate::support::phrases::count;

/// Sorted by name. `review_by` is for the servers that the lock gives no date.
pub fn records(outcome: &Outcome, masker: &Masker, review_by: Option<Date>) -> Vec<Record> {
    let record = |(name, evidence): (&str, Evidence)| {
        let assessment = assess::assess(&evidence, &outcome.project);
        let points = |points: Points| {
            points.0.into_iter().map(|(title, raw)| Point { title, lines: lines(raw, masker) }).collect()
        };
        let reaches =
            evidence.reaches.iter().map(|reach| (reach.kind, masker.value(&reach.label), masker.text(&reach.detail)));
        let names = evidence.captures.iter().map(|capture| capture.server.as_str()).chain([name]);
        let dates = names.filter_map(|name| outcome.approvals.review_by(masker.name(name).unescaped()));
        let locked = dates.min().map(|date| ReviewBy { date, from_lock: true });
        Record {
            server: masker.name(name),
            review_by: locked.or(review_by.map(|date| ReviewBy { date, from_lock: false })),
            tier: assess::tier(&evidence),
            drift: points(assessment.drift),
            blockers: points(assessment.blockers),
            conditions: points(assessment.conditions),
            ignored: lines(assessment.ignored, masker),
            entries: lines(evidence.entries.iter().map(|server| entry(server)), masker),
            captures: lines(evidence.captures.iter().map(|saved| capture(saved)), masker),
            reaches: reaches.collect::<BTreeSet<_>>().into_iter().collect(),
            tools: evidence.tools.iter().map(|(name, facts)| tool(masker.name(name), facts)).collect(),
        }
    };
    evidence::by_server(outcome).into_iter().map(record).collect()
}

/// Each line once.
fn lines(raw: impl IntoIterator<Item = String>, masker: &Masker) -> Vec<Safe> {
    let mut seen = HashSet::new();
    raw.into_iter().map(|line| masker.text(&line)).filter(|line| seen.insert(line.clone())).collect()
}

fn entry(server: &Server) -> String {
    let state = if server.disabled { ", disabled" } else { "" };
    format!("`{}` ({}{state}): `{}`", server.path(), server.transport, server.target())
}

/// With its fingerprint, so that a record names the very definitions that were reviewed.
fn capture(capture: &Capture) -> String {
    let origin = match capture.origin {
        CaptureOrigin::Listing => "",
        CaptureOrigin::Recording => " from recorded traffic",
        CaptureOrigin::Quoted => " quoted in other data",
        CaptureOrigin::Source => " from source code",
    };
    let version = capture.version.as_ref().map(|version| format!(", version `{version}`")).unwrap_or_default();
    let tools: Vec<String> = capture.tools.iter().map(crate::model::Tool::fingerprint).collect();
    let fingerprint = fingerprint::of_list(tools.iter().map(String::as_str).collect());
    format!("`{}`: {}{origin}{version}, `{fingerprint}`", capture.path(), count(tools.len(), "tool"))
}

fn tool(name: Safe, facts: &Facts) -> Tool {
    let traits =
        [(facts.personal, "personal data"), (facts.untrusted, "outsiders' text"), (facts.outward, "sends data out")];
    let traits = traits.into_iter().filter_map(|(has, name)| has.then_some(name)).collect();
    Tool { name, class: facts.class, traits, blocked: !facts.reachable }
}
