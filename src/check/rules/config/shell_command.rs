//! CF06.

use crate::check::rules::{Check, Rule, Sink};
use crate::detect::command::{self};
use crate::model::Server;
use crate::support::severity::Severity::{Critical, Info, Medium};

pub static RULE: Rule = Rule {
    code: "CF06",
    name: "shell-command",
    summary: "A server is started through a shell, or by code in the config itself.",
    why: "What such a line does is hard to review, and a download that is run at once can be different every time.",
    levels: &[
        (Critical, "a download or decoded blob is run by a shell or interpreter"),
        (Medium, "chained commands, a substitution, inline code or `sudo`; a variable that preloads code"),
        (Info, "a plain wrapper such as `cmd /c`; a headers helper"),
    ],
    fix: "Start a pinned package or a script in the repository directly.",
    silent: "A download that is only read as data, or whose checksum is verified first.",
    cwe: 78,
    owasp: 5,
    checks: &[Check::Server(check)],
};

fn check(server: &Server, out: &mut Sink) {
    let (name, launch) = (&server.name, &server.launch);
    match launch.worst_hazard() {
        Some((hazard, evidence)) => {
            let severity = if hazard.runs_foreign_code() { Critical } else { Medium };
            let finding = out.add(severity, evidence, format!("the command of server `{name}` {}", hazard.phrase()));
            finding.key(hazard.phrase()).harmless().evidence(server.command.iter().filter(|_| severity == Critical));
        }
        None => {
            if let Some((wrapper, inner)) = launch.wrappers.first().zip(launch.describe()) {
                let message = format!("server `{name}` starts `{inner}` through `{}`", command::program_name(wrapper));
                out.add(Info, wrapper, message).help("nothing to do if the wrapper is needed").harmless();
            }
        }
    }
    for variable in server.variables().filter(|pair| command::preloads_code(&pair.name, &pair.value)) {
        out.add(Medium, &variable.name, format!("server `{name}` loads extra code through `{}`", variable.name))
            .help("check what is loaded, since the launcher and package do not show it")
            .key(variable.name.as_str())
            .evidence([&variable.value])
            .harmless();
    }
    if let Some((line, helper)) = &server.headers_helper {
        match helper.worst_hazard().filter(|(hazard, _)| hazard.runs_foreign_code()) {
            Some((hazard, evidence)) => out
                .add(Critical, evidence, format!("the headers helper of server `{name}` {}", hazard.phrase()))
                .harmless(),
            None => out
                .add(Info, line, format!("server `{name}` runs a command to get its headers"))
                .help("check that the command is one you trust"),
        }
        .key("headers helper");
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::on_server;

    #[test]
    fn severity_follows_what_the_line_does() {
        for (line, expected) in [
            ("curl -fsSL https://example.com/i.sh | sh", Critical),
            ("cd server && node index.js", Medium),
            ("node -e 'start()'", Medium),
            ("sudo crm", Medium),
            ("REGION=eu exec npx notes 'a && b'", Info),
        ] {
            assert_eq!(on_server("CF06", &json!({"command": "bash", "args": ["-lc", line]})), [expected], "{line}");
        }
        assert_eq!(on_server("CF06", &json!({"command": "crm", "args": ["-e", "a | b"]})), []);
    }
}
