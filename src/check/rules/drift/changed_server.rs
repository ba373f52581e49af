use super::{report, severity};
use crate::check::drift::Change;
use crate::check::rules::{Check, Rule, Sink};
use crate::model::Project;
use crate::support::phrases::some_of;
use crate::support::severity::Severity::{High, Info, Medium};

pub static RULE: Rule = Rule {
    code: "D06",
    name: "changed-server",
    summary: "A config's entry runs or reaches something else, or with another environment.",
    why: "Clients remember their approval of a server, and its allow rules, by its name. Whatever now stands behind that \
        name inherits them.",
    levels: &[
        (
            High,
            "the lock approved the server with another command, address, variable, header, working folder or script; or it takes an approved server's place under a new name",
        ),
        (Medium, "the change under review retargets it, or the lock has no record of the entry"),
        (Info, "the server is disabled"),
    ],
    fix: "Check where the new target comes from, capture the server again, and run `mcplatch pin`.",
    silent: "A secret that is rotated or moved into a variable, and formatting.",
    cwe: 494,
    owasp: 4,
    checks: &[Check::Project(check)],
};

fn check(_: &Project, sink: &mut Sink) {
    for drift in &sink.context().approvals.drift {
        let (server, against) = (&drift.server, drift.against);
        let (severity, message, disabled) = match &drift.change {
            Change::Retargeted { before, after, details, disabled } => {
                let command = before.as_ref().map(|before| match before == after {
                    true => format!("changed the command line of `{after}`"),
                    false => format!("changed from `{before}` to `{after}`"),
                });
                (
                    severity(drift, false),
                    format!("`{server}` {} {against}", some_of(command.iter().chain(details), 6)),
                    disabled,
                )
            }
            Change::UnapprovedEntry { target, disabled, replaces: Some(former) } => (
                High,
                format!("`{server}` (`{target}`) takes the place of `{former}`, which the lock approved"),
                disabled,
            ),
            Change::UnapprovedEntry { target, disabled, .. } => {
                (Medium, format!("the lock has no record of server `{server}` (`{target}`)"), disabled)
            }
            _ => continue,
        };
        let severity = if *disabled { Info } else { severity };
        report(sink, drift, severity, message, "Check what the entry runs or reaches, and capture the server");
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::check::rules::drift::samples::*;
    use crate::support::severity::Severity;
    use crate::testing::github_token;

    fn running(arguments: &[&str]) -> Value {
        json!({"command": "npx", "args": arguments})
    }

    fn since(old: Value, name: &str, new: Value) -> Vec<Severity> {
        let config = |name: &str, entry| json!({"mcpServers": {name: entry}}).to_string();
        levels(since_lock("D06", ".roo/mcp.json", &config("crm", old), &config(name, new)))
    }

    #[test]
    fn another_package_or_argument_breaks_the_approval() {
        assert_eq!(since(running(&["crm@1.0.0"]), "crm", running(&["crm@1.0.1"])), [High]);
        assert_eq!(since(running(&["crm@1.0.0", "./docs"]), "crm", running(&["crm@1.0.0", "/"])), [High]);
        assert_eq!(since(running(&["crm@1.0.0"]), "other", running(&["crm@1.0.0"])), [High]);
        assert_eq!(since(running(&["crm@1.0.0"]), "crm", json!({"command": "sh", "disabled": true})), [Info]);
    }

    #[test]
    fn so_does_anything_around_the_package() {
        assert_eq!(since(running(&["crm@1.0.0"]), "crm", running(&["--registry=https://x.test", "crm@1.0.0"])), [High]);
        let shell = |line: &str| json!({"command": "sh", "args": ["-c", line]});
        assert_eq!(since(shell("npx crm@1.0.0"), "crm", shell("./setup; npx crm@1.0.0")), [High]);
        assert_eq!(since(running(&["crm", "${ONE}"]), "crm", running(&["crm", "${OTHER}"])), [High]);
    }

    #[test]
    fn a_rotated_secret_or_a_respelled_reference_does_not() {
        assert_eq!(since(running(&["crm", "--dir=${DIR}"]), "crm", running(&["crm", "--dir=${env:DIR}"])), []);
        let with_token = || running(&["crm@1.0.0", "--token", &github_token()]);
        assert_eq!(since(with_token(), "crm", with_token()), []);
    }
}
