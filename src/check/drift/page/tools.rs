//! The page's lines about tools.

use std::collections::BTreeSet;

use super::{Row, Sides, Topic, names};
use crate::check::drift::compare::Comparison;
use crate::check::drift::pairing::{self, Earlier};
use crate::check::drift::record::Listing;
use crate::check::drift::{Against, Change, Drift};
use crate::model::{Capture, Class, EntryPackage};
use crate::support::phrases::{count, quoted, some_of};

impl Sides<'_> {
    pub(super) fn tools(&self) -> Vec<Row> {
        let earlier = Earlier::of(self.base, self.project);
        let mut rows = Vec::new();
        for capture in pairing::listings(self.project).chain(pairing::packaged(self.project)) {
            let old = earlier.capture(capture);
            if old.is_some_and(|old| old.is_copy_of(capture)) {
                continue;
            }
            let first_row = rows.len();
            for class in [Class::Destructive, Class::Write, Class::Read] {
                let new = capture.tools.iter().filter(|tool| tool.profile.class == class);
                let new: Vec<_> =
                    new.map(|tool| &tool.name).filter(|name| old.is_none_or(|old| !old.has_tool(name))).collect();
                if let Some(first) = new.first() {
                    let text =
                        format!(" on {}: {}", quoted(&capture.server), names(new.iter().map(|name| name.as_str())));
                    rows.push(Row::new(
                        Topic::Tool,
                        count(new.len(), &format!("new {class} tool")),
                        text,
                        first.place(),
                    ));
                }
            }
            rows.extend(old.into_iter().flat_map(|old| self.edits(old, capture)));
            if let Some(package) = &capture.package {
                let same =
                    format!(" {}: its tools are the same in {}", quoted(&capture.server), quoted(&package.label));
                rows.extend((rows.len() == first_row).then(|| Row::new(Topic::Upgrade, "Upgraded", same, None)));
                rows[first_row..].iter_mut().for_each(|row| row.place = Some(package.place.clone()));
            }
        }
        let has_tools = |package: &&EntryPackage| {
            let mut entries = self.project.sessions.iter().flat_map(|session| session.entries(self.project));
            entries.any(|(entry, _)| *entry.name == *package.server)
        };
        for package in self.project.packages.iter().filter(|package| !has_tools(package)) {
            let text =
                format!(" on {}: the code of {} does not show them", quoted(&package.server), quoted(&package.label));
            rows.push(Row::new(Topic::Tool, "Unknown tools", text, package.place.clone()));
        }
        // Each client's config may start the same package.
        let mut seen = BTreeSet::new();
        rows.retain(|row| seen.insert((row.title.clone(), row.text.clone(), row.details.clone())));
        rows
    }

    fn edits(&self, old: &Capture, capture: &Capture) -> Vec<Row> {
        let comparison = Comparison { capture, against: Against::Base, masker: self.masker };
        let all = comparison.run(&Listing::of(old), &Listing::of(capture));
        let server = quoted(&capture.server);
        let row = |topic, title: &str, is: &dyn Fn(&Drift) -> bool, text: &dyn Fn(&[&Drift]) -> String| {
            let drift: Vec<&Drift> = all.iter().filter(|drift| is(drift)).collect();
            let details = drift.iter().flat_map(|drift| details(drift)).collect();
            drift.first().map(|first| Row { details, ..Row::new(topic, title, text(&drift), first.place.clone()) })
        };
        let tools = |drift: &[&Drift]| {
            format!(
                " {} on {server}",
                names(BTreeSet::from_iter(drift.iter().filter_map(|drift| drift.tool.as_deref())))
            )
        };
        let is_edit = |drift: &Drift| {
            matches!(drift.change, Change::Definition { .. } | Change::Flip { .. }) && !is_routine(drift)
        };
        let upgrade = |drift: &[&Drift]| {
            let fields: BTreeSet<&str> =
                drift.iter().flat_map(|drift| fields(drift)).map(|field| in_words(field)).collect();
            let lead = if all.iter().any(is_edit) { "" } else { "no description changed; " };
            format!(" {server}: {lead}{} changed in {}", count(drift.len(), "tool"), some_of(fields, 4))
        };
        let is_prose = |drift: &Drift| matches!(drift.change, Change::Instructions { .. } | Change::Offering { .. });
        let rows = [
            row(Topic::Tool, "Changed", &is_edit, &tools),
            row(Topic::Tool, "Changed", &is_prose, &|_| format!(" the instructions, prompts or resources of {server}")),
            row(Topic::Upgrade, "Upgraded", &is_routine, &upgrade),
            row(Topic::Removal, "Removed", &|drift| matches!(drift.change, Change::RemovedTool), &tools),
        ];
        rows.into_iter().flatten().collect()
    }
}

fn fields(drift: &Drift) -> &[String] {
    if let Change::Definition { fields, .. } = &drift.change { fields } else { &[] }
}

/// Whether it leaves alone the words that a model chooses and calls the tool by.
fn is_routine(drift: &Drift) -> bool {
    let is_wording =
        |line: &String| !line.starts_with("outputSchema") && line.contains("description") || line.starts_with("and ");
    matches!(drift.change, Change::Definition { poisoned: false, .. })
        && fields(drift).iter().all(|field| field != "description")
        && !drift.shown.iter().any(is_wording)
}

fn in_words(field: &str) -> &str {
    match field {
        "annotations" => "hints",
        "inputSchema" => "parameters",
        "outputSchema" => "output schemas",
        "title" => "titles",
        _ => "other fields",
    }
}

fn details(drift: &Drift) -> Vec<String> {
    let tool = drift.tool.as_deref().map(|tool| format!("{} ", quoted(tool)));
    let (subject, lines) = match &drift.change {
        Change::Flip { hints, .. } => (tool, &vec![format!("now claims {}", quoted(&hints.join(", ")))]),
        Change::Offering { name, .. } => (Some(format!("{name} ")), &drift.shown),
        _ => (tool, &drift.shown),
    };
    lines.iter().map(|line| format!("{}{line}", subject.as_deref().unwrap_or_default())).collect()
}
