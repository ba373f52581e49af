//! The policy file: what fails, what is left out, and which findings a team has accepted.

pub mod accept;
mod apply;
mod layers;
mod parse;

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use clap::ValueEnum;
use jiff::civil::Date;
pub use parse::parse;

use crate::check::rules::{Rule, ServerLists};
use crate::repo::discover::Excludes;
use crate::support::severity::Severity;
use crate::support::syntax::Place;

/// Where a repository keeps its policy. The first that exists counts.
pub const PATHS: [&str; 2] = ["mcplatch.toml", ".github/mcplatch.toml"];

/// The lowest severity that fails a run. Stricter is less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FailOn {
    At(Severity),
    Never,
}

impl FailOn {
    pub const DEFAULT: Self = Self::At(Severity::High);

    pub fn is_met_by(self, severity: Severity) -> bool {
        self <= Self::At(severity)
    }
}

impl FromStr for FailOn {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.trim().eq_ignore_ascii_case("never") {
            return Ok(Self::Never);
        }
        Severity::from_str(text.trim(), true)
            .map(Self::At)
            .map_err(|_| "expected critical, high, medium, low, info or never")
    }
}

impl fmt::Display for FailOn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::At(severity) => severity.name(),
            Self::Never => "never",
        })
    }
}

/// What a policy makes of a rule's findings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Level {
    /// `Some(None)` switches the rule off.
    pub set: Option<Option<Severity>>,
    /// Applies after `set`. It is how a repository tightens an organisation's policy.
    pub floor: Option<Severity>,
}

#[derive(Clone)]
pub struct Ignore {
    pub rule: &'static Rule,
    pub path: Option<(String, Excludes)>,
    pub server: Option<String>,
    pub tool: Option<String>,
    pub fingerprint: Option<String>,
    /// A pattern for the repositories in which it applies.
    pub repository: Option<String>,
    pub reason: String,
    /// The last day on which it applies.
    pub expires: Option<Date>,
    pub place: Place,
    /// The change under review adds or extends it.
    pub added: bool,
    /// From an organisation's policy, which serves many repositories, so that matching nothing here is no fault.
    pub shared: bool,
}

#[derive(Clone, Default)]
pub struct Policy {
    pub fail_on: Option<FailOn>,
    pub exclude: Vec<String>,
    pub public_tools: Vec<String>,
    /// By rule code.
    pub rules: BTreeMap<&'static str, Level>,
    pub servers: ServerLists,
    pub ignores: Vec<Ignore>,
    pub limits: Limits,
}

/// What a repository's own ignores must keep to.
#[derive(Clone, Default)]
pub struct Limits {
    /// The codes of the rules that none covers.
    pub forbid: Vec<&'static str>,
    pub max_days: Option<u16>,
}

impl Limits {
    /// The latest day on which an ignore may expire.
    pub fn last_day(&self, today: Date) -> Option<Date> {
        self.max_days.map(|days| today.saturating_add(jiff::Span::new().days(days)))
    }

    /// Why an ignore of this rule, with this last day, does not apply.
    pub fn refusal(&self, rule: &Rule, expires: Option<Date>, today: Date) -> Option<String> {
        if self.forbid.contains(&rule.code) {
            return Some(format!("`ignores.forbid` lets no repository ignore {}", rule.code));
        }
        let last = self.last_day(today).filter(|last| expires.is_none_or(|expires| expires > *last))?;
        Some(format!("`ignores.max-days` needs it to expire by {last}"))
    }
}

impl fmt::Display for Ignore {
    /// What it covers: `CF03 for server lab`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.as_ref().map(|(pattern, _)| pattern);
        let limits = [
            ("path", path),
            ("server", self.server.as_ref()),
            ("tool", self.tool.as_ref()),
            ("fingerprint", self.fingerprint.as_ref()),
        ];
        let limits: Vec<String> =
            limits.iter().filter_map(|(key, value)| Some(format!("{key} `{}`", (*value)?))).collect();
        if limits.is_empty() {
            write!(f, "{} everywhere", self.rule.code)
        } else {
            write!(f, "{} for {}", self.rule.code, limits.join(", "))
        }
    }
}
