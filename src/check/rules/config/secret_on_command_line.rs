//! CF16.

use crate::check::rules::{Check, Rule, Sink};
use crate::detect::secrets::{names_credential, references};
use crate::model::Server;
use crate::support::severity::Severity::Info;

pub static RULE: Rule = Rule {
    code: "CF16",
    name: "secret-on-command-line",
    summary: "A credential is passed as an argument.",
    why: "The file holds only a reference, but other users of the machine can see its value in the process list.",
    levels: &[(Info, "an argument refers to a variable, and the variable or its flag names a credential")],
    fix: "Pass it in `env` if the server can read it from there.",
    silent: "References in `env` and in headers.",
    cwe: 214,
    owasp: 1,
    checks: &[Check::Server(check)],
};

fn check(server: &Server, out: &mut Sink) {
    for [previous, argument] in server.command.array_windows() {
        let starts_with_reference = argument.starts_with(['$', '{', '%']);
        let label = argument.split(['=', ':']).next().filter(|_| !starts_with_reference).unwrap_or(previous);
        let labelled = !label.contains(' ') && names_credential(label);
        for reference in references::find(argument) {
            let variable = &argument[reference.name.clone()];
            if names_credential(variable) || labelled && !variable.is_empty() {
                let message = format!(
                    "server `{}` gets `{variable}` as an argument, where the process list shows it",
                    server.name
                );
                out.add(Info, argument.place_of(reference.name.clone()), message).key(variable);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::on_server;

    #[test]
    fn only_a_credential_in_an_argument_counts() {
        assert_eq!(
            on_server("CF16", &json!({"command": "crm", "args": ["--api-key", "${CRM}", "--key=${CRM_TOKEN}"]})),
            [Info, Info]
        );
        assert_eq!(
            on_server("CF16", &json!({"command": "crm", "args": ["${REGION}"], "env": {"T": "${CRM_TOKEN}"}})),
            []
        );
    }
}
