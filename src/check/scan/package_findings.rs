//! Findings in a package's code, moved to the entry that starts it.
//!
//! The repository's owner cannot mend that code, and its tool list is an estimate. So most findings are capped and
//! folded into one for each rule and server.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use crate::check::rules::{self, Context, Finding};
use crate::model::{EntryPackage, PackageState, Project};
use crate::support::order::Order;
use crate::support::phrases::{count, quoted, some_of};
use crate::support::severity::Severity;
use crate::support::syntax::Place;
use crate::support::words::listed;

/// A poisoned definition, an auto-approved risk and a harmful install script.
const KEEP_SEVERITY: &str = "T06 T07 X01 CF12";

pub fn settle(mut findings: Vec<Finding>, project: &Project, context: &Context) -> Vec<Finding> {
    if project.packages.is_empty() {
        return findings;
    }
    findings.extend(of_install_scripts(project, context));
    let (mut settled, mut folded) = (Vec::new(), BTreeMap::<_, Vec<Finding>>::new());
    for mut finding in findings {
        let is_in_package = move_to_entry(&mut finding, project);
        let keeps_severity = listed(KEEP_SEVERITY, finding.rule.code) && finding.severity > Severity::Medium;
        if keeps_severity || !is_in_package && !is_estimated_trifecta(&finding, project) {
            settled.push(finding);
        } else {
            finding.severity = finding.severity.min(Severity::Medium);
            folded
                .entry((finding.rule.code, finding.server.clone(), finding.path().to_owned()))
                .or_default()
                .push(finding);
        }
    }
    // Each client's config may start the same package.
    let mut seen = HashSet::new();
    settled.retain(|finding| {
        !project
            .packages
            .iter()
            .any(|package| package.place.span == finding.place.span && package.place.file.path == finding.path())
            || seen.insert((
                finding.path().to_owned(),
                finding.server.clone(),
                finding.message.clone(),
                finding.notes.clone(),
            ))
    });
    settled.extend(folded.into_values().filter_map(fold));
    settled
}

fn of_install_scripts(project: &Project, context: &Context) -> Vec<Finding> {
    let of_package = |package: &EntryPackage| {
        let PackageState::Read { contents, .. } = &package.state else { return Vec::new() };
        let mut found = if contents.configs().next().is_some() { rules::check(contents, context) } else { Vec::new() };
        found.retain(|finding| finding.rule.code == "CF12");
        found.iter_mut().for_each(|finding| {
            _ = finding
                .server(&package.server)
                .help("stop using this package, unless you can account for what its installation does")
        });
        found
    };
    project.packages.iter().flat_map(of_package).collect()
}

/// Whether the finding's own place lay in a package. Every place that does becomes a note.
fn move_to_entry(finding: &mut Finding, project: &Project) -> bool {
    let server = finding.server.clone();
    let holder = |place: &Place| {
        let holds = |package: &&EntryPackage| {
            place.file.path.strip_prefix(&package.label).is_some_and(|rest| rest.starts_with('/'))
        };
        let holders = project.packages.iter().filter(holds).filter(|_| project.file(&place.file.path).is_none());
        holders.min_by_key(|package| Some(&package.server) != server.as_ref())
    };
    let spelled = |place: &Place| quoted(&format!("{}:{}", place.file.path, place.position().line));
    let others = finding.flow.extract_if(.., |step| holder(&step.place).is_some()).last().into_iter();
    let others = others.chain(finding.related.extract_if(.., |other| holder(&other.place).is_some()));
    let notes: Vec<String> = others.map(|other| format!("{}: {}", spelled(&other.place), other.label)).collect();
    finding.notes.extend(notes);
    let Some(package) = holder(&finding.place) else { return false };
    finding.notes.insert(0, format!("in the package, at {}", spelled(&finding.place)));
    (finding.place, finding.label, finding.harmless) = (package.place.clone(), None, true);
    true
}

fn is_estimated_trifecta(finding: &Finding, project: &Project) -> bool {
    let mut sessions = project
        .sessions
        .iter()
        .filter(|session| session.config_file(project).is_some_and(|file| file.path() == finding.path()));
    finding.rule.code == "S01"
        && sessions.any(|session| {
            let is_its_own = |capture: &crate::model::Capture| {
                capture.package.is_some() && Some(&capture.server) == finding.server.as_ref()
            };
            !session.has_certain_trifecta(project) || session.captures(project).any(is_its_own)
        })
}

/// The worst stands for all.
fn fold(mut alike: Vec<Finding>) -> Option<Finding> {
    alike.order_by_key(|finding| Reverse(finding.severity));
    let mut seen = HashSet::new();
    alike.retain(|finding| seen.insert((finding.tool.clone(), finding.key.clone(), finding.message.clone())));
    let (first, others) = alike.split_first()?;
    let mut finding = Finding { key: "package".to_owned(), ..first.clone() };
    finding.evidence(
        alike
            .iter()
            .filter(|other| other.severity == first.severity)
            .map(|other| format!("{:?} {}", other.tool, other.key)),
    );
    if !others.is_empty() {
        let mut named = HashSet::new();
        let tools = some_of(
            others.iter().filter_map(|other| other.tool.as_deref()).filter(|tool| named.insert(*tool)).map(quoted),
            8,
        );
        finding.note(format!(
            "and {} of this kind{}{tools}",
            count(others.len(), "more finding"),
            if tools.is_empty() { "" } else { ", on " }
        ));
        finding.tool = None;
    }
    if finding.rule.code.starts_with('D') && finding.help.as_ref().is_some_and(|help| help.contains("mcplatch pin")) {
        finding.help("read the change; where the repository has a lock, approve it with `mcplatch pin --packages`");
    }
    Some(finding)
}
