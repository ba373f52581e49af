//! Rules about change since an approval, and about what a config approves of a capture.

mod added_tool;
mod annotation_flip;
mod auto_approved_risk;
mod changed_auto_run;
mod changed_definition;
mod changed_instructions;
mod changed_server;
mod protection_removed;
mod removed_tool;
mod review_overdue;
mod stale_capture;

use super::{Rule, Sink};
use crate::check::drift::{Against, Drift};
use crate::check::rules::Finding;
use crate::support::severity::Severity;

pub static RULES: &[&Rule] = &[
    &added_tool::RULE,
    &removed_tool::RULE,
    &changed_definition::RULE,
    &annotation_flip::RULE,
    &changed_instructions::RULE,
    &changed_server::RULE,
    &review_overdue::RULE,
    &changed_auto_run::RULE,
    &protection_removed::RULE,
    &stale_capture::RULE,
    &auto_approved_risk::RULE,
];

/// High where the change is `grave` or breaks an approval.
fn severity(drift: &Drift, grave: bool) -> Severity {
    if grave || drift.against == Against::Lock { Severity::High } else { Severity::Medium }
}

/// `` `tool` on `server` ``.
fn subject(drift: &Drift) -> String {
    format!("`{}` on `{}`", drift.tool.as_deref().unwrap_or_default(), drift.server)
}

/// `review` is what to look at, as an imperative without a full stop.
fn report<'s>(sink: &'s mut Sink, drift: &Drift, severity: Severity, message: String, review: &str) -> &'s mut Finding {
    let path = &drift.place.file.path;
    let is_on_disk = path != "-" && !path.starts_with(crate::support::paths::ENDPOINT_FOLDER);
    let approve = match is_on_disk {
        true => format!("If it is fine, approve it with `{}`.", pin_command(&drift.server)),
        false => "If it is fine, save it with `mcplatch capture` and approve that with `mcplatch pin`.".to_owned(),
    };
    let finding =
        sink.add(severity, &drift.place, message).server(&drift.server).key(&drift.key).evidence(&drift.evidence);
    finding.tool.clone_from(&drift.tool);
    finding.notes.clone_from(&drift.shown);
    finding.help(match drift.against {
        Against::Baseline => format!("{review}. If it is fine, make this capture the baseline."),
        Against::Lock | Against::Base => format!("{review}. {approve}"),
    })
}

/// For a text that has changed. `what` says how, as a sentence without a full stop.
fn report_new_text(sink: &mut Sink, drift: &Drift, what: &str, poisoned: bool) {
    let verdict = if poisoned { ", and the new text gives the model a harmful order" } else { "" };
    let finding = report(sink, drift, severity(drift, poisoned), format!("{what}{verdict}"), "Read the change");
    if poisoned {
        finding.help(
            "Stop using the server, and check what agents did since it changed. The T06 finding shows the order.",
        );
    }
}

/// People paste this into a shell, so a name that a shell would interpret is left out.
fn pin_command(server: &str) -> String {
    let plain = server.starts_with(char::is_alphanumeric)
        && server.chars().all(|character| character.is_alphanumeric() || "-_./@".contains(character));
    format!("mcplatch pin --server {}", if plain { server } else { "NAME" })
}

#[cfg(test)]
mod samples {
    use serde_json::{Value, json};

    use crate::check::rules::Finding;
    use crate::model::Project;
    use crate::support::severity::Severity;

    pub const FAR: jiff::civil::Date = jiff::civil::date(9000, 1, 1);

    pub fn capture(tools: &[Value]) -> String {
        json!({"server": {"name": "crm"}, "tools": tools}).to_string()
    }

    pub fn found(code: &str, (project, approvals): (Project, crate::check::drift::Approvals)) -> Vec<Finding> {
        crate::check::rules::check(&project, &crate::check::rules::Context { approvals, ..Default::default() })
            .into_iter()
            .filter(|finding| finding.rule.code == code)
            .collect()
    }

    pub fn since_baseline(code: &str, old: &[Value], new: &[Value]) -> Vec<Finding> {
        found(code, crate::check::drift::against_baseline(&capture(old), &capture(new)))
    }

    pub fn since_lock(code: &str, path: &str, old: &str, new: &str) -> Vec<Finding> {
        found(code, crate::check::drift::against_lock(&[(path, old)], FAR, &[(path, new)]))
    }

    pub fn levels(findings: Vec<Finding>) -> Vec<Severity> {
        findings.iter().map(|finding| finding.severity).collect()
    }
}
