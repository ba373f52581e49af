//! Versions and ranges, in each ecosystem's own order.

use std::ops::Bound;

use crate::detect::command::{Ecosystem, Package, Pin};

/// Only versions of one ecosystem are ever compared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    Semantic(semver::Version),
    Python(pep440_rs::Version),
    NuGet([u64; 4], semver::Prerelease),
}

impl Version {
    pub fn parse(ecosystem: Ecosystem, text: &str) -> Option<Self> {
        let text = text.trim().trim_start_matches(['v', '=']);
        // Build metadata, such as Go's `+incompatible`, has no part in the order.
        let ordered = text.split('+').next()?;
        let padded = |padding: &&str| format!("{ordered}{padding}").parse().ok();
        match ecosystem {
            Ecosystem::PyPi => text.parse().ok().map(Self::Python),
            Ecosystem::NuGet => Self::of_nuget(ordered),
            _ => ["", ".0", ".0.0"].iter().find_map(padded).map(Self::Semantic),
        }
    }

    /// One to four numbers. Leading zeros and the case of a label do not count.
    fn of_nuget(text: &str) -> Option<Self> {
        let (release, label) = text.split_once('-').unwrap_or((text, ""));
        let mut numbers = [0; 4];
        for (index, number) in release.split('.').enumerate() {
            *numbers.get_mut(index)? = number.parse().ok()?;
        }
        let plain = |part: &str| part.parse::<u64>().map_or_else(|_| part.to_lowercase(), |number| number.to_string());
        Some(Self::NuGet(numbers, label.split('.').map(plain).collect::<Vec<_>>().join(".").parse().ok()?))
    }

    fn of_numbers(ecosystem: Ecosystem, numbers: &[u64]) -> Option<Self> {
        Self::parse(ecosystem, &numbers.iter().map(u64::to_string).collect::<Vec<_>>().join("."))
    }

    pub fn is_dated(&self) -> bool {
        match self {
            Self::Semantic(version) => version.major >= 2000,
            Self::NuGet([major, ..], _) => *major >= 2000,
            Self::Python(version) => version.release().first().is_some_and(|major| *major >= 2000),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Interval {
    /// Inclusive. `None` is before every version.
    pub start: Option<Version>,
    end: Bound<Version>,
}

impl Interval {
    const ALL: Self = Self { start: None, end: Bound::Unbounded };

    pub fn exactly(version: &Version) -> Self {
        Self { start: Some(version.clone()), end: Bound::Included(version.clone()) }
    }

    pub fn between(ecosystem: Ecosystem, introduced: &str, end: Bound<&str>) -> Option<Self> {
        let start = if introduced == "0" { None } else { Some(Version::parse(ecosystem, introduced)?) };
        let end = match end {
            Bound::Included(last) => Bound::Included(Version::parse(ecosystem, last)?),
            Bound::Excluded(fixed) => Bound::Excluded(Version::parse(ecosystem, fixed)?),
            Bound::Unbounded => Bound::Unbounded,
        };
        Some(Self { start, end })
    }

    /// What a spec can resolve to. `None` where that cannot be told.
    pub fn of(package: &Package) -> Option<Self> {
        let (ecosystem, version) = (package.ecosystem, package.version.as_deref().unwrap_or("latest"));
        match package.pin {
            Pin::Floating if version == "latest" => Some(Self::ALL),
            Pin::Floating if ecosystem == Ecosystem::NuGet => Self::of_brackets(version),
            Pin::Exact | Pin::Floating if ecosystem == Ecosystem::Image => Self::of_comparator(ecosystem, version),
            Pin::Exact => Version::parse(ecosystem, version).as_ref().map(Self::exactly),
            Pin::Range if !version.contains("||") && !version.contains(" - ") => {
                let mut parts =
                    version.split(if ecosystem == Ecosystem::PyPi { ',' } else { ' ' }).filter(|part| !part.is_empty());
                parts.try_fold(Self::ALL, |both, part| Some(both.within(Self::of_comparator(ecosystem, part)?)))
            }
            _ => None,
        }
    }

    /// NuGet's `[1.2]` and `[1.0,2.0)`.
    fn of_brackets(text: &str) -> Option<Self> {
        let inner = text.strip_prefix(['[', '('])?.strip_suffix([']', ')'])?;
        let (first, last) = inner.split_once(',').unwrap_or((inner, inner));
        let end = match last.trim() {
            "" => Bound::Unbounded,
            last if text.ends_with(']') => Bound::Included(last),
            last => Bound::Excluded(last),
        };
        Self::between(Ecosystem::NuGet, Some(first.trim()).filter(|first| !first.is_empty()).unwrap_or("0"), end)
    }

    fn of_comparator(ecosystem: Ecosystem, text: &str) -> Option<Self> {
        let (operator, version) = text.trim().split_at(text.trim().find(|c: char| c.is_ascii_digit())?);
        let numbers: Vec<u64> = version.split('.').map_while(|number| number.parse().ok()).collect();
        let floor = Version::parse(ecosystem, version).or_else(|| Version::of_numbers(ecosystem, &numbers))?;
        // The first version that differs within its first `kept` numbers.
        let up_to = |kept: usize| {
            let mut next = numbers.get(..kept.clamp(1, numbers.len().max(1)))?.to_vec();
            *next.last_mut()? = next.last()?.checked_add(1)?;
            Some(Self { start: Some(floor.clone()), end: Bound::Excluded(Version::of_numbers(ecosystem, &next)?) })
        };
        match operator.trim().trim_end_matches('v') {
            "<" => Some(Self { start: None, end: Bound::Excluded(floor) }),
            "<=" if numbers.len() >= 3 || ecosystem == Ecosystem::PyPi => {
                Some(Self { start: None, end: Bound::Included(floor) })
            }
            ">" | ">=" => Some(Self { start: Some(floor), end: Bound::Unbounded }),
            "!=" => Some(Self::ALL),
            "^" => up_to(numbers.iter().position(|number| *number > 0).map_or(numbers.len(), |at| at + 1)),
            "~" => up_to(2),
            "~=" => up_to(numbers.len().saturating_sub(1)),
            "" | "=" | "==" if numbers.len() >= 3 && !version.ends_with('*') => Some(Self::exactly(&floor)),
            "" | "=" | "==" => up_to(numbers.len()),
            _ => None,
        }
    }

    fn within(self, other: Self) -> Self {
        let end = if self.ends_by(&other.end) { self.end } else { other.end };
        Self { start: self.start.max(other.start), end }
    }

    fn ends_by(&self, limit: &Bound<Version>) -> bool {
        match (&self.end, limit) {
            (_, Bound::Unbounded) => true,
            (Bound::Unbounded, _) => false,
            (Bound::Included(last), Bound::Excluded(limit)) => last < limit,
            (Bound::Included(end) | Bound::Excluded(end), Bound::Included(limit) | Bound::Excluded(limit)) => {
                end <= limit
            }
        }
    }

    /// A spec with no upper end resolves to the newest release, wherever it starts.
    pub fn holds(&self, other: &Self) -> bool {
        other.ends_by(&self.end) && (self.start <= other.start || other.end == Bound::Unbounded)
    }
}
