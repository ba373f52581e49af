//! The rules. Each lives in one file with its page, and is listed once, in its family's `RULES`.

mod config;
mod drift;
mod engine;
mod finding;
mod session;
mod source;
pub mod stale_ignore;
mod text;
mod tool;
mod traffic;
mod workflow;

pub use config::ServerLists;
pub use config::secrets_in_commit;
pub use engine::{Context, Prose, Sink, check, check_both};
pub use finding::{Finding, Related, State};
pub use session::remedy::blocking;

use crate::model::{Capture, File, Project, Server, Session, Setting, Tool, Trigger};
use crate::support::order::Order;
use crate::support::severity::Severity;

/// A plain function of the thing that it judges. The engine does the walking, and no check does I/O.
pub enum Check {
    File(fn(&File, &mut Sink)),
    Prose(fn(&Prose, &mut Sink)),
    Server(fn(&Server, &mut Sink)),
    Setting(fn(&Setting, &mut Sink)),
    Trigger(fn(&Trigger, &mut Sink)),
    Capture(fn(&Capture, &mut Sink)),
    Tool(fn(&Tool, &Capture, &mut Sink)),
    Session(fn(&Session, &Project, &mut Sink)),
    Project(fn(&Project, &mut Sink)),
}

/// A rule and its page. The page's fields are Markdown, and `explain`, SARIF help and docs/rules.md derive from them.
pub struct Rule {
    pub code: &'static str,
    pub name: &'static str,
    /// One sentence: what the rule finds.
    pub summary: &'static str,
    /// Why that matters.
    pub why: &'static str,
    /// Each severity that the rule gives, worst first, and when.
    pub levels: &'static [(Severity, &'static str)],
    /// What to do. Also the help line of a finding that has none of its own.
    pub fix: &'static str,
    /// What the rule leaves alone.
    pub silent: &'static str,
    pub cwe: u16,
    /// The entry of the OWASP MCP Top 10.
    pub owasp: u8,
    pub checks: &'static [Check],
}

impl Rule {
    pub fn worst(&self) -> Severity {
        self.levels.first().map_or(Severity::Info, |(severity, _)| *severity)
    }
}

fn unordered() -> impl Iterator<Item = &'static Rule> {
    let families =
        [config::RULES, tool::RULES, text::RULES, session::RULES, drift::RULES, source::RULES, traffic::RULES];
    families.into_iter().flatten().copied().chain([&workflow::RULE, &stale_ignore::RULE])
}

/// Every rule, in the order of the manual.
pub fn all() -> Vec<&'static Rule> {
    const FAMILIES: &str = "CTSDXIAWHP";
    let mut rules: Vec<_> = unordered().collect();
    rules.order_by_key(|rule| (rule.code.get(..1).and_then(|family| FAMILIES.find(family)), rule.code));
    rules
}

/// The rule with this code or name. A SARIF id such as `CF01/high` works too.
pub fn find(code_or_name: &str) -> Option<&'static Rule> {
    let wanted = code_or_name.split('/').next().unwrap_or_default().trim();
    unordered().find(|rule| rule.code.eq_ignore_ascii_case(wanted) || rule.name.eq_ignore_ascii_case(wanted))
}

/// Whether `--history` reports under this rule.
pub fn reports_secrets(rule: &Rule) -> bool {
    ["CF01", "CF02"].contains(&rule.code)
}

/// Whether only `--source` can give this rule something to find.
pub fn needs_source(rule: &Rule) -> bool {
    source::RULES.iter().any(|of_source| of_source.code == rule.code)
}
