//! P01. The policy reports these as it applies its ignores, so the rule has no check of its own.

use jiff::civil::Date;

use super::Rule;
use crate::check::rules::Finding;
use crate::support::severity::Severity;
use crate::support::syntax::Place;

pub static RULE: Rule = Rule {
    code: "P01",
    name: "stale-ignore",
    summary: "An ignore in the policy file has expired or matches nothing.",
    why: "An ignore that outlives its reason waits to hide the next real finding.",
    levels: &[(Severity::Low, "the entry has expired, or a scan of the whole repository finds nothing that it covers")],
    fix: "Remove the entry, or review it and set a new `expires` date.",
    silent: "Entries that match nothing in a partial scan, or that come from an organisation's policy. An ignore of a secret by \
        fingerprint is checked only under `--history`, and one of a source rule only under `--source`.",
    cwe: 1164,
    owasp: 8,
    checks: &[],
};

fn finding(ignore: &str, place: &Place, what: &str, help: &str) -> Finding {
    let mut finding = Finding::new(&RULE, Severity::Low, place.clone(), format!("the ignore of {ignore} {what}"));
    finding.key(ignore).help(help);
    finding
}

pub fn expired(ignore: &str, place: &Place, end: Date) -> Finding {
    finding(
        ignore,
        place,
        &format!("expired on {end}"),
        "fix what it covered and remove it, or review it and set a new date",
    )
}

pub fn unused(ignore: &str, place: &Place) -> Finding {
    finding(ignore, place, "matches nothing", "remove it")
}
