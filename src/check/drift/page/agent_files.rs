//! The page's lines about triggers, scripts, skills, plugins, grants and protections.

use std::collections::{BTreeMap, BTreeSet};

use super::{MOST_NAMES, Row, Sides, Topic};
use crate::check::drift::diff;
use crate::check::inventory::{self, Difference, Item, Kind, Record};
use crate::support::phrases::{count, quoted, some_of};

/// More of a kind than this are counted in one line.
const MOST_LINES: usize = 3;
const MOST_DIFFS: usize = 20;

impl Sides<'_> {
    pub(super) fn agent_files(&self) -> Vec<Row> {
        let mut groups = BTreeMap::<_, Vec<&Difference>>::new();
        for difference in &self.outcome.approvals.agent_files.since_base {
            let Record { kind, file, owner, .. } = &difference.item().record;
            let together = match kind {
                Kind::Grant | Kind::Trigger if !self.instructs(difference.item()) => file.as_str(),
                Kind::Script if !owner.contains('`') => owner,
                _ => "",
            };
            groups.entry((*kind, verb(difference), together)).or_default().push(difference);
        }
        let mut rows = Vec::new();
        for ((kind, _, together), group) in groups {
            let is_countable =
                matches!(kind, Kind::Skill | Kind::LocalPlugin | Kind::Plugin | Kind::Script | Kind::Instructions)
                    || kind == Kind::Trigger && together.is_empty();
            match kind {
                Kind::Grant => rows.push(grants(&group)),
                _ if is_countable && group.len() > MOST_LINES => rows.push(self.counted(&group)),
                _ => rows.extend(group.iter().map(|difference| self.row(difference))),
            }
        }
        rows
    }

    fn instructs(&self, item: &Item) -> bool {
        [self.project, self.base].iter().any(|side| side.file(&item.place.file.path).is_some_and(|file| file.instructs))
    }

    fn row(&self, difference: &Difference) -> Row {
        let (item, verb) = (difference.item(), verb(difference));
        let Record { kind, name, detail, file, .. } = &item.record;
        let (file, place) = (quoted(file), item.place.clone());
        if let Some(lost) = difference.lost_protection() {
            let place = self.project.file(&place.file.path).map(inventory::start_of);
            return Row::new(Topic::Protection, "Removes a protection", format!(" from {file}: {lost}"), place);
        }
        let what = match difference {
            Difference::Changed { before, .. }
                if before.record.detail != *detail && !before.record.detail.is_empty() && *kind != Kind::Script =>
            {
                format!("{detail} (before: {})", before.record.detail)
            }
            Difference::Changed { .. } if *kind == Kind::Trigger => format!("{detail}, with another command line"),
            _ => detail.clone(),
        };
        let after =
            |separator: &str| if what.is_empty() { String::new() } else { format!("{separator}{}", what.trim_start()) };
        let (title, text) = match kind {
            Kind::Opening | Kind::SandboxHole => ("Removes a protection".to_owned(), format!(" in {file}: {name}")),
            Kind::Trigger => (format!("{verb} {name}"), format!(" in {file}{}", after(": "))),
            Kind::Script => (format!("{verb} script"), format!(" {name}{}", after(", "))),
            Kind::Instructions => (format!("{verb} instructions"), format!(" in {name}")),
            Kind::Setting => (format!("{verb} setting"), format!(" in {file}: {name}{}", after(" "))),
            Kind::CiAgent => (format!("{verb} agent in CI"), format!(" in {file}: {name}{}", after("; "))),
            _ => (format!("{verb} {name}"), format!(" in {file}{}", after(", "))),
        };
        let place = (!matches!(difference, Difference::Removed(_))).then_some(place);
        Row { details: Vec::from_iter(self.word_diff(difference)), ..Row::new(topic(difference), title, text, place) }
    }

    fn counted(&self, group: &[&Difference]) -> Row {
        let (first, records) = (group[0], group.iter().map(|difference| &difference.item().record));
        let noun = match first.item().record.kind {
            Kind::Skill => "skill",
            Kind::Script => "script",
            Kind::Instructions => "instruction file",
            Kind::Trigger => "command-running file",
            _ => "plugin",
        };
        let name = |record: &Record| match record.kind {
            Kind::Trigger => quoted(&record.file),
            _ => record.name.trim_start_matches(noun).trim_start().to_owned(),
        };
        let title = count(group.len(), &format!("{} {noun}", verb(first).to_lowercase()));
        let with_scripts =
            records.clone().filter(|record| record.kind == Kind::Skill && !record.detail.is_empty()).count();
        let scripts = if with_scripts > 0 { format!(", {with_scripts} with scripts") } else { String::new() };
        let text = format!("{scripts}: {}", some_of(records.map(name), MOST_NAMES));
        let line = |difference: &&Difference| {
            let Row { title, text, details, .. } = self.row(difference);
            format!("{title}{text}{}", details.first().map(|diff| format!(": {diff}")).unwrap_or_default())
        };
        let place = (!matches!(first, Difference::Removed(_))).then(|| first.item().place.clone());
        Row { details: group.iter().take(MOST_DIFFS).map(line).collect(), ..Row::new(topic(first), title, text, place) }
    }

    fn word_diff(&self, difference: &Difference) -> Option<String> {
        let Difference::Changed { before, now } = difference else { return None };
        let is_prose = matches!(now.record.kind, Kind::Skill | Kind::Instructions)
            && before.place.file.text != now.place.file.text;
        let masked = |item: &Item| self.masker.value(&item.place.file.text);
        is_prose.then(|| diff::words(masked(before).unescaped(), masked(now).unescaped()))
    }
}

fn verb(difference: &Difference) -> &'static str {
    match difference {
        Difference::Added(_) => "New",
        Difference::Changed { .. } => "Changed",
        Difference::Removed(_) | Difference::Unprotected(_) => "Removed",
    }
}

fn topic(difference: &Difference) -> Topic {
    match difference.item().record.kind {
        _ if matches!(difference, Difference::Removed(_)) => Topic::Removal,
        Kind::Trigger => Topic::Trigger,
        Kind::Script => Topic::Script,
        Kind::Plugin | Kind::LocalPlugin => Topic::Plugin,
        Kind::Skill => Topic::Skill,
        Kind::Instructions => Topic::Instructions,
        Kind::Grant => Topic::Grant,
        Kind::Protection | Kind::Opening | Kind::SandboxHole => Topic::Protection,
        Kind::Setting => Topic::Setting,
        Kind::CiAgent => Topic::CiAgent,
    }
}

/// The widest grants come first, so that no long list hides them.
fn grants(group: &[&Difference]) -> Row {
    let records = || group.iter().map(|difference| &difference.item().record);
    let is_narrow =
        |name: &str| !name.starts_with("every") && !name.starts_with("any") && !name.ends_with("any arguments");
    let names: BTreeSet<_> = records().map(|record| (is_narrow(&record.name), record.name.as_str())).collect();
    let files: BTreeSet<_> = records().map(|record| quoted(&record.file)).collect();
    let text = format!(" of {} ({})", some_of(names.iter().map(|(_, name)| name), MOST_NAMES), some_of(files, 3));
    Row::new(Topic::Grant, "New auto-approval", text, group[0].item().place.clone())
}
