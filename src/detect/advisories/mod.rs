//! Known flaws in server packages: a built-in list, and OSV records that a team supplies.

mod osv;
mod version;

use std::collections::HashMap;
use std::ops::Bound;
use std::path::PathBuf;
use std::sync::LazyLock;

use self::version::{Interval, Version};
use crate::detect::command::{Ecosystem, Package};
use crate::support::severity::Severity;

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
    /// What is wrong, each in a few words.
    pub flaws: Vec<String>,
    pub successor: String,
    rating: Option<Severity>,
    introduced: String,
    end: Bound<String>,
}

pub struct WayOut {
    pub version: String,
    /// The package went from date versions to 1.x, so that the fix sorts lower.
    pub is_renumbered: bool,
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

/// Only the rows of the package that is asked for are parsed.
fn builtin(ecosystem: Ecosystem, name: &str) -> Vec<Advisory> {
    static ROWS: LazyLock<Vec<&str>> = LazyLock::new(|| include_str!("builtin.tsv").lines().collect());
    let opening = format!("{}\t{name}\t", ecosystem.prefix());
    let rows = ROWS[ROWS.partition_point(|row| *row < opening.as_str())..].iter();
    rows.take_while(|line| line.starts_with(&opening)).filter_map(|line| row(line)).collect()
}

/// The modules that may hold a Go package, innermost first. A major version such as `/v2` is a module of its own.
fn go_modules(package: &str) -> impl Iterator<Item = &str> {
    const MAX_FOLDERS: usize = 32;
    let is_major = |name: &str| name.strip_prefix('v').and_then(|number| number.parse().ok()) >= Some(2_u32);
    let outward = move |path: &&str| !is_major(crate::support::paths::file_name(path));
    std::iter::successors(Some(package), move |path| Some(path.rsplit_once('/').filter(|_| outward(path))?.0))
        .take(MAX_FOLDERS)
}

fn row(line: &str) -> Option<Advisory> {
    let [_, _, kind, introduced, end, ids, rating, flaws, successor] = line.split('\t').collect::<Vec<_>>()[..] else {
        return None;
    };
    Some(Advisory {
        kind: match kind {
            "vulnerable" => Kind::Vulnerable,
            "unconfirmed" => Kind::Unconfirmed,
            "malicious" => Kind::Malicious,
            "archived" => Kind::Archived,
            _ => return None,
        },
        ids: ids.split(',').filter(|id| !id.is_empty()).map(str::to_owned).collect(),
        flaws: flaws.split(", ").filter(|flaw| !flaw.is_empty()).map(str::to_owned).collect(),
        successor: successor.to_owned(),
        rating: clap::ValueEnum::from_str(rating, true).ok(),
        introduced: introduced.to_owned(),
        end: match (end.strip_prefix("<="), end.strip_prefix('<')) {
            (Some(last), _) => Bound::Included(last.to_owned()),
            (_, Some(fixed)) => Bound::Excluded(fixed.to_owned()),
            _ => Bound::Unbounded,
        },
    })
}

impl Advisories {
    /// The built-in list, and the OSV records in these files and folders.
    pub fn with_osv(paths: &[PathBuf]) -> anyhow::Result<Self> {
        let mut supplied = Table::new();
        paths.iter().try_for_each(|path| osv::read(path, &mut supplied))?;
        Ok(Self { supplied })
    }

    /// Tells apart two sets of supplied records.
    pub fn fingerprint(&self) -> String {
        let records =
            self.supplied.iter().flat_map(|(package, all)| all.iter().map(move |one| format!("{package:?} {one:?}")));
        crate::support::fingerprint::of_list(records.collect::<Vec<_>>().iter().map(String::as_str).collect())
    }

    /// Every advisory about a package, whatever its version.
    pub fn about(&self, package: &Package) -> Vec<Advisory> {
        let (ecosystem, name) = (package.ecosystem, package.registry_name());
        let of = |name: &str| {
            let supplied = self.supplied.get(&(ecosystem, name.to_owned())).cloned().unwrap_or_default();
            [builtin(ecosystem, name), supplied].concat()
        };
        match ecosystem {
            Ecosystem::Go => go_modules(&name).map(of).find(|found| !found.is_empty()).unwrap_or_default(),
            _ => of(&name),
        }
    }

    /// The advisories that cover every version that the package's spec can resolve to.
    pub fn affecting(&self, package: &Package) -> Vec<Advisory> {
        let mut found = self.about(package);
        if found.is_empty() {
            return found;
        }
        let wanted = Interval::of(package);
        found.retain(|advisory| match &wanted {
            Some(wanted) => advisory.covers(package.ecosystem, wanted),
            None => advisory.introduced == "0" && advisory.end == Bound::Unbounded,
        });
        found
    }

    /// The nearest fixed version that no flaw is known in.
    pub fn way_out(&self, package: &Package) -> Option<WayOut> {
        let flaws: Vec<Advisory> =
            self.about(package).into_iter().filter(|advisory| advisory.kind != Kind::Archived).collect();
        let fixes = flaws.iter().filter_map(|advisory| match &advisory.end {
            Bound::Excluded(fixed) => Some((Version::parse(package.ecosystem, fixed)?, fixed)),
            _ => None,
        });
        let is_clear =
            |version: &Version| flaws.iter().all(|flaw| !flaw.covers(package.ecosystem, &Interval::exactly(version)));
        let mut clear: Vec<_> = fixes.filter(|(version, _)| is_clear(version)).collect();
        clear.sort_unstable();
        let current = Interval::of(package)?.start?;
        let renumbered = || clear.last().filter(|(version, _)| current.is_dated() && !version.is_dated());
        let (version, spelled) = clear.iter().find(|(version, _)| *version > current).or_else(renumbered)?;
        Some(WayOut { version: (*spelled).clone(), is_renumbered: *version < current })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_row_is_read_and_has_valid_versions() {
        for line in include_str!("builtin.tsv").lines().filter(|line| !line.starts_with('#')) {
            let [ecosystem, name, ..] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
            let (ecosystem, advisory) = (Ecosystem::named(ecosystem).unwrap(), row(line).unwrap());
            assert!(
                builtin(ecosystem, &ecosystem.normalize(name)).iter().any(|found| found.end == advisory.end),
                "{line}"
            );
            assert!(
                Interval::between(ecosystem, &advisory.introduced, advisory.end.as_ref().map(String::as_str)).is_some(),
                "{line}"
            );
        }
    }
}
