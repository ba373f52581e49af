//! Review records: what the evidence says about each server, and what is left for a person to establish.
//!
//! A format sees only [`Record`], whose text is [`Safe`], so that adding one cannot leak.

mod assess;
mod build;
mod calendar;
mod evidence;
mod markdown;
mod store;

use std::fmt;

pub use build::records;
pub use calendar::calendar;
use jiff::civil::Date;
pub use store::{Saved, save};

use crate::detect::safe::Safe;
use crate::model::Class;
use crate::report::graph::Kind;

pub struct Record {
    pub server: Safe,
    pub review_by: Option<ReviewBy>,
    tier: Tier,
    /// What has changed or lapsed since the approval.
    drift: Vec<Point>,
    blockers: Vec<Point>,
    conditions: Vec<Point>,
    /// Findings that the policy ignores. They do not count.
    ignored: Vec<Safe>,
    entries: Vec<Safe>,
    captures: Vec<Safe>,
    reaches: Vec<(Kind, Safe, Safe)>,
    tools: Vec<Tool>,
}

#[derive(Clone, Copy)]
pub struct ReviewBy {
    pub date: Date,
    pub from_lock: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tier {
    /// No capture shows its tools.
    Unknown,
    /// The evidence is partial, and the rest could only raise the tier.
    AtLeast(u8),
    Is(u8),
}

/// A blocker, a condition or a change.
struct Point {
    title: &'static str,
    lines: Vec<Safe>,
}

struct Tool {
    name: Safe,
    class: Class,
    traits: Vec<&'static str>,
    blocked: bool,
}

impl Record {
    pub fn proposal(&self) -> &'static str {
        if self.drift.is_empty() { self.on_evidence() } else { "SUSPENDED" }
    }

    /// The titles of its blockers, but for missing evidence.
    pub fn faults(&self) -> impl Iterator<Item = &'static str> {
        self.blockers.iter().map(|point| point.title).filter(|title| *title != assess::MISSING_EVIDENCE)
    }

    /// The proposal for the server as it is today, whatever was approved before.
    fn on_evidence(&self) -> &'static str {
        match (self.blockers.is_empty(), self.conditions.is_empty()) {
            (false, _) => "NO-GO",
            (true, false) => "GO WITH CONDITIONS",
            (true, true) => "GO",
        }
    }
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => f.write_str("unknown: no capture shows its tools"),
            Self::AtLeast(tier) => write!(f, "{tier} or higher: the evidence is incomplete"),
            Self::Is(1) => f.write_str("1: reads only"),
            Self::Is(2) => f.write_str("2: reads personal data or outsiders' text"),
            Self::Is(tier) => write!(f, "{tier}: a write is reachable"),
        }
    }
}
