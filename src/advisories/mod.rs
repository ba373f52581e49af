//! Known flaws in server packages: a built-in list, and OSV records that a team supplies.

mod osv;
mod version;

use std::collections::HashMap;
use std::ops::Bound;
use std::path::PathBuf;
use std::sync::OnceLock;

use self::version::{Interval, Version};
use crate::finding::Severity;
use crate::launch::{Ecosystem, Package};

/// The date of the newest entry in `builtin.tsv`.
pub const DATE: &str = "2026-11-27";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Vulnerable,
    Unconfirmed,
    Malicious,
    Archived,
}

#[derive(Clone, Debug)]
pub struct Advisory {
    pub kind: Kind,
    pub ids: Vec<String>,
    pub successor: String,
    rating: Option<Severity>,
    introduced: String,
    end: Bound<String>,
}

type Table = HashMap<(Ecosystem, String), Vec<Advisory>>;

#[derive(Default)]
pub struct Advisories {
    supplied: Table,
}

impl Advisory {
    pub fn severity(&self) -> Severity {
        let rating = self.rating.unwrap_or(Severity::High);
        match self.kind {
            Kind::Vulnerable => rating,
            Kind::Unconfirmed => rating.min(Severity::Medium),
            Kind::Malicious => Severity::Critical,
            Kind::Archived => Severity::Low,
        }
    }

    fn covers(&self, ecosystem: Ecosystem, wanted: &Interval) -> bool {
        Interval::between(ecosystem, &self.introduced, self.end.as_ref().map(String::as_str))
            .is_some_and(|own| own.holds(wanted))
    }
}

fn builtin() -> &'static Table {
    static TABLE: OnceLock<Table> = OnceLock::new();
    TABLE.get_or_init(|| {
        let mut table = Table::new();
        for (key, advisory) in include_str!("builtin.tsv").lines().filter_map(row) {
            table.entry(key).or_default().push(advisory);
        }
        table
    })
}

fn row(line: &str) -> Option<((Ecosystem, String), Advisory)> {
    let [ecosystem, package, kind, introduced, end, ids, rating, successor] = line.split('\t').collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let ecosystem = Ecosystem::named(ecosystem)?;
    let advisory = Advisory {
        kind: match kind {
            "vulnerable" => Kind::Vulnerable,
            "unconfirmed" => Kind::Unconfirmed,
            "malicious" => Kind::Malicious,
            "archived" => Kind::Archived,
            _ => return None,
        },
        ids: ids.split(',').filter(|id| !id.is_empty()).map(str::to_owned).collect(),
        successor: successor.to_owned(),
        rating: clap::ValueEnum::from_str(rating, true).ok(),
        introduced: introduced.to_owned(),
        end: match (end.strip_prefix("<="), end.strip_prefix('<')) {
            (Some(last), _) => Bound::Included(last.to_owned()),
            (_, Some(fixed)) => Bound::Excluded(fixed.to_owned()),
            _ => Bound::Unbounded,
        },
    };
    Some(((ecosystem, ecosystem.normalize(package)), advisory))
}

impl Advisories {
    /// The built-in list, and the OSV records in these files and folders.
    pub fn with_osv(paths: &[PathBuf]) -> anyhow::Result<Self> {
        let mut supplied = Table::new();
        paths.iter().try_for_each(|path| osv::read(path, &mut supplied))?;
        Ok(Self { supplied })
    }

    /// Every advisory about a package, whatever its version.
    pub fn about(&self, package: &Package) -> Vec<&Advisory> {
        let key = (package.ecosystem, package.registry_name());
        [builtin(), &self.supplied].into_iter().filter_map(|table| table.get(&key)).flatten().collect()
    }

    /// The advisories that cover every version that the package's spec can resolve to.
    pub fn affecting(&self, package: &Package) -> Vec<&Advisory> {
        let mut found = self.about(package);
        let wanted = (!found.is_empty()).then(|| Interval::of(package));
        found.retain(|advisory| match &wanted {
            Some(Some(wanted)) => advisory.covers(package.ecosystem, wanted),
            _ => advisory.introduced == "0" && advisory.end == Bound::Unbounded,
        });
        found
    }

    /// The nearest fixed version that no flaw is known in.
    pub fn way_out(&self, package: &Package) -> Option<String> {
        let flaws: Vec<&Advisory> =
            self.about(package).into_iter().filter(|advisory| advisory.kind != Kind::Archived).collect();
        let fixes = flaws.iter().filter_map(|advisory| match &advisory.end {
            Bound::Excluded(fixed) => Some((Version::parse(package.ecosystem, fixed)?, fixed)),
            _ => None,
        });
        let is_clear =
            |version: &Version| flaws.iter().all(|flaw| !flaw.covers(package.ecosystem, &Interval::exactly(version)));
        let mut clear: Vec<_> = fixes.filter(|(version, _)| is_clear(version)).collect();
        clear.sort();
        let current = Interval::of(package)?.start?;
        // Some packages went from date versions to 1.x, so that the fix sorts lower.
        let renumbered = || clear.last().filter(|_| current.is_dated());
        clear.iter().find(|(version, _)| *version > current).or_else(renumbered).map(|(_, spelled)| (*spelled).clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_row_is_read_and_has_valid_versions() {
        for line in include_str!("builtin.tsv").lines().filter(|line| !line.starts_with('#')) {
            let ((ecosystem, _), advisory) = row(line).unwrap_or_else(|| panic!("{line}"));
            assert!(
                Interval::between(ecosystem, &advisory.introduced, advisory.end.as_ref().map(String::as_str)).is_some(),
                "{line}"
            );
        }
    }
}
