//! "What this change gives your agents": a line for each thing that a change adds or takes away, worst first.

mod agent_files;
mod servers;
mod tools;

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;

use crate::check::rules::State;
use crate::check::scan::Outcome;
use crate::detect::safe::Masker;
use crate::model::Project;
use crate::support::order::Order;
use crate::support::phrases::{quoted, some_of};
use crate::support::severity::Severity;
use crate::support::syntax::Place;

const MOST_NAMES: usize = 12;

/// What a line is about, in the order in which a reviewer should meet them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    Lock,
    Trifecta,
    Protection,
    Trigger,
    Script,
    Setting,
    Server,
    Plugin,
    Grant,
    CiAgent,
    Tool,
    Skill,
    Instructions,
    Upgrade,
    Removal,
}

/// Its text is raw, but for the details.
pub struct Row {
    pub topic: Topic,
    /// Its first words.
    pub title: String,
    /// The rest of the line, with the space or colon that it starts with.
    pub text: String,
    /// `None` for what is gone.
    pub place: Option<Place>,
    /// Word diffs of text that reaches a model.
    pub details: Vec<String>,
}

impl Row {
    fn new(topic: Topic, title: impl Into<String>, text: String, place: impl Into<Option<Place>>) -> Self {
        Self { topic, title: title.into(), text, place: place.into(), details: Vec::new() }
    }
}

struct Sides<'a> {
    outcome: &'a Outcome,
    project: &'a Project,
    base: &'a Project,
    masker: &'a Masker,
}

/// Nothing without a base.
pub fn rows(outcome: &Outcome) -> Vec<Row> {
    let Some(base) = &outcome.base else { return Vec::new() };
    let sides = Sides { outcome, project: &outcome.project, base, masker: &outcome.masker };
    let groups = [sides.lock(), sides.trifectas(), sides.servers(), sides.tools(), sides.agent_files()];
    let mut rows: Vec<Row> = groups.into_iter().flatten().collect();
    // What lies in a file with a grave finding comes first, whatever its topic.
    let mut grave = HashMap::<&str, Severity>::new();
    for finding in
        outcome.findings.iter().filter(|finding| finding.state == State::New && finding.severity >= Severity::High)
    {
        for place in finding.related.iter().map(|related| &related.place).chain([&finding.place]) {
            grave
                .entry(&place.file.path)
                .and_modify(|worst| *worst = finding.severity.max(*worst))
                .or_insert(finding.severity);
        }
    }
    rows.order_by_key(|row| {
        let worst = row.place.as_ref().and_then(|place| grave.get(place.file.path.as_str())).copied();
        (row.topic != Topic::Lock, row.topic >= Topic::Upgrade, Reverse(worst), row.topic)
    });
    rows
}

fn names<'n>(names: impl IntoIterator<Item = &'n str>) -> String {
    some_of(names.into_iter().map(quoted), MOST_NAMES)
}
