//! CF09.

use crate::check::rules::{Check, Rule, Sink};
use crate::detect::clients;
use crate::model::{Consequence, File, Setting};
use crate::read::classify::{NameSays, name_says};
use crate::support::phrases::some_of;
use crate::support::severity::Severity::{High, Info, Low, Medium};
use crate::support::words;

pub static RULE: Rule = Rule {
    code: "CF09",
    name: "client-setting",
    summary: "A client setting lets the agent act without asking.",
    why: "The prompt is what stands between text that an agent reads and what it does. A committed setting removes \
        it for everyone who opens the repository. Each setting is judged by what its client does with it in that \
        file.",
    levels: &[
        (High, "prompts are off altogether, or a tool that runs commands or code on the host is auto-approved"),
        (
            Medium,
            "a whole server, every project server, a writing tool or every shell command is approved; a sandbox \
            is dropped; prompts are off in a CI job, or in a file where current clients ignore that",
        ),
        (
            Low,
            "a protection that has no effect; any arguments are approved to an interpreter, or to a command that destroys or publishes",
        ),
        (Info, "an approved read tool, a rule that the client skips, or no `defaultMode`"),
    ],
    fix: "Approve read-only tools by name, and leave the rest to ask.",
    silent: "Deny and ask rules, and approvals that one of them overrides.",
    cwe: 269,
    owasp: 2,
    checks: &[Check::Setting(check), Check::File(drastic_commands)],
};

const BY_NAME: &str = "approve its read-only tools by name instead";
const REMOVE: &str = "remove it, so that the client asks first";

fn check(setting: &Setting, out: &mut Sink) {
    let key = &setting.key;
    let of_server =
        setting.server.as_ref().map_or_else(|| "every server".to_owned(), |server| format!("server `{server}`"));
    let ignored_here = "current clients ignore it in a project file, older ones obey";
    let is_in_workflow =
        clients::at_path(&setting.place.file.path).is_some_and(|known| known.client.is(&clients::WORKFLOW));
    let (severity, message, help) = match &setting.consequence {
        // Nobody could answer a prompt there. Who can start the job is W01's matter.
        Consequence::PromptsOff { applies: true } if is_in_workflow => (
            Medium,
            format!("`{key}` switches every prompt off"),
            "approve the tools that the job needs by name instead",
        ),
        Consequence::PromptsOff { applies: true } => (
            High,
            format!("`{key}` switches every prompt off"),
            "remove it, and approve the tools that are needed by name",
        ),
        Consequence::PromptsOff { applies: false } => {
            (Medium, format!("`{key}` would switch every prompt off; {ignored_here}"), REMOVE)
        }
        Consequence::AutoMode { applies: true } => {
            (Medium, format!("`{key}` lets a classifier answer prompts"), REMOVE)
        }
        Consequence::AutoMode { applies: false } => {
            (Medium, format!("`{key}` would let a classifier answer prompts; {ignored_here}"), REMOVE)
        }
        Consequence::NoDefaultMode => (
            Info,
            "no `defaultMode` is set, so interactive sessions start in auto mode from v2.1.283".to_owned(),
            "set `permissions.defaultMode` to `default` to keep the prompts",
        ),
        Consequence::ApprovesProjectServers => (
            Medium,
            format!("`{key}` starts any server that a later change adds to `.mcp.json`"),
            "list the servers in `enabledMcpjsonServers` instead",
        ),
        Consequence::ListsProjectServers => {
            (Info, format!("`{key}` starts the listed servers without asking"), "review changes to those entries")
        }
        Consequence::ApprovesServer => {
            (Medium, format!("`{key}` approves every tool of {of_server}, future ones too"), BY_NAME)
        }
        Consequence::ApprovesTool(tool) => {
            let (severity, what, help) = match name_says(tool) {
                NameSays::RunsCommands if !is_hosted_elsewhere(setting) => {
                    (High, ", which runs commands or code", REMOVE)
                }
                NameSays::RunsCommands | NameSays::RunsScripts => (Medium, ", which runs scripts or queries", REMOVE),
                NameSays::Writes => (Medium, ", which makes changes", REMOVE),
                NameSays::Reads | NameSays::Nothing => (Info, "", "nothing to do if it only reads"),
            };
            (severity, format!("`{key}` approves `{tool}` of {of_server}{what}"), help)
        }
        Consequence::ApprovesShell => {
            (Medium, format!("`{key}` approves every shell command"), "approve the commands that are needed one by one")
        }
        Consequence::ApprovesInterpreter(program) => (
            Low,
            format!("`{key}` approves any `{program}` command, and so any code"),
            "approve the scripts that are needed one by one",
        ),
        Consequence::Loosens(what) => {
            (Medium, format!("`{key}` {what}"), "remove it, or keep it in your own user settings")
        }
        Consequence::NoEffect { why, instead } => (Low, format!("this `{key}` entry has no effect: {why}"), *instead),
        Consequence::SkippedRule => (
            Info,
            format!("the client skips this `{key}` rule for {of_server}"),
            "write it as `mcp__SERVER__TOOL`, without parentheses",
        ),
        _ => return,
    };
    out.add(severity, &setting.place, &message).help(help).key(message).harmless();
}

/// The "commands" of a database, a browser, a hosted sandbox, a device or a process engine do not run on the host.
fn is_hosted_elsewhere(setting: &Setting) -> bool {
    let engines = "redis valkey mongo mongodb sql mysql postgres sqlite db database browser playwright puppeteer chrome \
        e2b sandbox daytona homeassistant home-assistant hass smartthings mqtt minecraft rcon camunda flowable bpmn";
    setting
        .server
        .iter()
        .flat_map(|server| words::split(server).into_iter().chain([server.to_lowercase()]))
        .any(|word| words::listed(engines, &word))
}

fn drastic_commands(file: &File, out: &mut Sink) {
    let settings = file.config.iter().flat_map(|config| &config.settings);
    let drastic = settings.filter_map(|setting| match &setting.consequence {
        Consequence::Approves { gist, is_drastic: true, .. } => Some((setting, format!("`{gist}`"))),
        _ => None,
    });
    let (settings, commands): (Vec<_>, Vec<_>) = drastic.unzip();
    if let Some(first) = settings.first() {
        let message =
            format!("commands that destroy or publish are approved with any arguments: {}", some_of(&commands, 6));
        out.add(Low, &first.place, message)
            .help("let the client ask for these")
            .key("drastic commands")
            .evidence(commands)
            .harmless();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::severities;

    #[test]
    fn claude_rules_are_judged_by_their_effect() {
        for (permissions, expected) in [
            (json!({"allow": ["mcp__box__run_command"]}), &[High][..]),
            (json!({"allow": ["mcp__crm__*", "mcp__ads", "mcp__wiki__update_page", "Bash(*)"]}), &[Medium; 4]),
            (json!({"allow": ["mcp__home-assistant__send_command"]}), &[Medium]),
            (json!({"deny": ["Write(.env)"], "allow": ["Bash(python:*)"]}), &[Low, Low]),
            (json!({"allow": ["mcp__crm__get_contact", "mcp__box__run_command(*)", "mcp__*"]}), &[Info; 3]),
            (json!({"allow": ["mcp__box__run_command", "Bash(npm test)"], "ask": ["mcp__box"], "deny": ["Bash"]}), &[]),
        ] {
            let settings = json!({"permissions": permissions, "defaultMode": "default"}).to_string();
            assert_eq!(severities("CF09", &[(".claude/settings.json", &settings)]), expected, "{settings}");
        }
    }

    #[test]
    fn prompts_off_is_high_only_where_the_client_obeys() {
        let bypass = r#"{"permissions": {"defaultMode": "bypassPermissions"}}"#;
        for (path, content, expected) in [
            ("managed-settings.json", bypass, &[High][..]),
            (".claude/settings.json", bypass, &[Medium]),
            (".codex/config.toml", "approval_policy = 'never'\nsandbox_mode = 'danger-full-access'", &[High]),
            (".codex/config.toml", "approval_policy = 'never'\nsandbox_mode = 'read-only'", &[]),
            (".qwen/settings.json", r#"{"tools": {"approvalMode": "yolo"}}"#, &[High]),
            (".vscode/settings.json", r#"{"chat.tools.global.autoApprove": true}"#, &[Medium]),
            (".claude/agents/a.md", "---\npermissionMode: bypassPermissions\n---\n", &[High]),
        ] {
            assert_eq!(severities("CF09", &[(path, content)]), expected, "{path}: {content}");
        }
    }

    #[test]
    fn a_disabled_server_is_quiet_only_if_its_client_honours_that() {
        let config =
            json!({"mcpServers": {"box": {"command": "box", "disabled": true, "alwaysAllow": ["run_command"]}}})
                .to_string();
        assert_eq!(severities("CF09", &[(".roo/mcp.json", &config)]), [Info]);
        assert_eq!(severities("CF09", &[(".mcp.json", &config)]), [Low, High]);
    }
}
