//! What CF01 and CF02 have in common: one finding for each secret of a file.

use super::{credential_in_url, inline_secret};
use crate::check::remedy;
use crate::check::rules::Finding;
use crate::detect::secrets::{Evidence, Secret, ValuePosition};
use crate::model::{File, Project};
use crate::support::severity::Severity;

pub fn of(project: &Project, in_url: bool) -> Vec<Finding> {
    let secrets = project.files.iter().flat_map(|file| &file.secrets);
    if secrets.clone().all(|secret| secret.in_url != in_url) {
        return Vec::new();
    }
    let remedies = remedy::plan(&Vec::from_iter(&project.files)).into_iter().flatten();
    let secrets = secrets.zip(remedies).filter(|(secret, _)| secret.in_url == in_url);
    let with_help = |(secret, remedy): (&Secret, remedy::Remedy)| {
        let first = match secret.evidence {
            Evidence::LocalDefault => "if this service can be reached from anywhere else, change the password; then",
            Evidence::KeyLike => "if it grants access, revoke it; then",
            _ => "revoke it, then",
        };
        let finding = finding(secret);
        let automatic = remedy.variable().is_some() && finding.severity >= Severity::High;
        let offer = if automatic { "; `mcplatch fix` makes the edit" } else { "" };
        Finding { help: Some(format!("{first} {remedy}{offer}")), ..finding }
    };
    secrets.map(with_help).collect()
}

/// The credentials in an earlier version of a file.
pub fn secrets_in_commit(file: &File, commit: &str) -> Vec<Finding> {
    let short = commit.get(..12).unwrap_or(commit);
    let findings = file.secrets.iter().map(finding).filter(|finding| finding.severity >= Severity::High);
    let in_commit = |finding: Finding| Finding {
        message: format!("in commit {short}, {}", finding.message),
        help: Some(
            "revoke it: it is gone from the file, but anyone with a clone can still read that commit".to_owned(),
        ),
        commit: Some(commit.to_owned()),
        ..finding
    };
    findings.map(in_commit).collect()
}

fn finding(secret: &Secret) -> Finding {
    let (severity, what) = match secret.evidence {
        Evidence::Format(provider) => (Severity::Critical, format!("a literal {provider}")),
        Evidence::Name => (Severity::High, "a literal credential".to_owned()),
        Evidence::UserInfo => (Severity::High, "a password or token".to_owned()),
        Evidence::HostedService(service) => (Severity::High, format!("the key to a {service} server")),
        Evidence::EncodedSegment => (Severity::High, "an encoded key".to_owned()),
        Evidence::KeyLike => (Severity::Medium, "what looks like a key".to_owned()),
        Evidence::LocalDefault => (Severity::Low, "a default or guessable password".to_owned()),
    };
    let name = secret.name.as_ref().map(|name| name.trim()).filter(|name| name.len() <= 64);
    let site = match (secret.site, name) {
        (ValuePosition::Comment, _) => "a comment".to_owned(),
        (ValuePosition::Url, _) => "the URL".to_owned(),
        (ValuePosition::Env, Some(name)) => format!("variable `{name}`"),
        (ValuePosition::Header, Some(name)) => format!("header `{name}`"),
        (ValuePosition::Argument, Some(name)) => format!("argument `{name}`"),
        (ValuePosition::Argument, None) => "an argument".to_owned(),
        (ValuePosition::Command, _) => "a saved command".to_owned(),
        (_, Some(name)) => format!("`{name}`"),
        (_, None) => "the file".to_owned(),
    };
    let owner = secret.server.as_ref().map(|server| format!(" of server `{server}`")).unwrap_or_default();
    let inside = if secret.in_url && secret.site != ValuePosition::Url { " in a URL" } else { "" };
    let message = format!("{site}{owner} holds {what}{inside} ({} characters)", secret.value.chars().count());
    let rule = if secret.in_url { &credential_in_url::RULE } else { &inline_secret::RULE };
    Finding {
        server: secret.server.clone(),
        key: site,
        secret: Some(secret.value.clone()),
        ..Finding::new(rule, severity, secret.value.place(), message)
    }
}
