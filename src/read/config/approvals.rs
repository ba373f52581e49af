//! The other clients' ways to skip a prompt or drop a sandbox, and every client's way to open more folders.

use super::permissions::{approved_command, approved_prefix, server_and_tool};
use super::{Reading, setting, strings};
use crate::detect::clients;
use crate::detect::secrets::{self, ValuePosition};
use crate::model::{ASK_RULE, Consequence, DENY_RULE, Server};
use crate::support::syntax::{Node, Text};
use crate::support::words::listed;

const NO_SANDBOX: &str = "lets the agent's commands run outside a sandbox";
const ANY_HOST: &str = "lets sandboxed commands reach any host";

/// A key, its risky values, and what they do.
type Switch = (&'static str, &'static str, fn() -> Consequence);

const SWITCHES: &[Switch] = &[
    ("chat.permissions.default", "autoapprove autopilot", || Consequence::PromptsOff { applies: true }),
    ("chat.defaultConfiguration.approvals", "allowall", || Consequence::PromptsOff { applies: true }),
    ("chat.defaultConfiguration.mode", "autopilot", || Consequence::PromptsOff { applies: true }),
    ("chat.tools.global.autoApprove", "true", || Consequence::PromptsOff { applies: false }),
    ("chat.tools.autoApprove", "true", || Consequence::PromptsOff { applies: false }),
    ("chat.tools.terminal.ignoreDefaultAutoApproveRules", "true", || {
        Consequence::Loosens("drops the built-in list of commands that always ask")
    }),
    ("tools.approvalMode", "yolo", || Consequence::PromptsOff { applies: true }),
    ("approvalMode", "unrestricted", || Consequence::PromptsOff { applies: false }),
    ("agent.always_allow_tool_actions", "true", || Consequence::PromptsOff { applies: false }),
    ("agent.tool_permissions.default", "allow", || Consequence::PromptsOff { applies: false }),
    ("amp.dangerouslyAllowAll", "true", || Consequence::Loosens("asks the client to run everything without a prompt")),
    ("GOOSE_MODE", "auto", || Consequence::Loosens("runs every tool without a prompt")),
    ("permission", "allow", || Consequence::ApprovesShell),
    ("permission.bash", "allow", || Consequence::ApprovesShell),
    ("type", "insecure_none", || Consequence::Loosens(NO_SANDBOX)),
    ("networkPolicy.default", "allow", || Consequence::Loosens(ANY_HOST)),
    ("sandbox.enableWeakerNestedSandbox", "true", || Consequence::Loosens("weakens the sandbox")),
    ("sandbox.network.allowAllUnixSockets", "true", || {
        Consequence::Loosens("lets sandboxed commands reach any local socket")
    }),
    ("apps._default.default_tools_approval_mode", "approve", || Consequence::ApprovesServer),
];
/// Lists of command prefixes that run without a prompt.
const COMMAND_LISTS: &[&str] =
    &["terminalAllowlist", "commandAllowlist", "roo-cline.allowedCommands", "zoo-code.allowedCommands"];
/// Lists of folders that the agent may work in: the table, and the key in it.
const FOLDER_LISTS: &[(&str, &str)] = &[
    ("permissions", "additionalDirectories"),
    ("sandbox_workspace_write", "writable_roots"),
    ("context", "includeDirectories"),
];

fn spelled(node: &Node) -> String {
    node.flag()
        .map(|flag| flag.to_string())
        .or_else(|| node.text().map(|text| text.trim().to_owned()))
        .unwrap_or_default()
}

/// Where a finding about a value points: inside the quotes of a string.
fn place(node: &Node) -> crate::support::syntax::Place {
    node.text().map_or_else(|| node.place.clone(), Text::place)
}

pub fn of_client(reading: &mut Reading, root: &Node) {
    for (key, risky, consequence) in SWITCHES {
        if let Some(value) = setting(root, key).filter(|value| listed(risky, &spelled(value).to_lowercase())) {
            reading.set(place(value), &format!("{key}: {}", spelled(value)), None, consequence());
        }
    }
    for key in COMMAND_LISTS {
        strings(setting(root, key)).for_each(|prefix| command_prefix(reading, key, prefix));
    }
    for (table, key) in FOLDER_LISTS {
        for folder in strings(root.at(&[table, key])) {
            reading.set(folder, key, None, Consequence::AddsFolder(folder.clone()));
        }
    }
    let key = "chat.tools.terminal.autoApprove";
    for member in setting(root, key).map(Node::members).unwrap_or_default() {
        if member.value.get("approve").unwrap_or(&member.value).flag() == Some(true) {
            command_prefix(reading, key, &member.key);
        } else if member.value.flag() == Some(false) {
            reading.protects(ASK_RULE, &member.key, &member.key);
        }
    }
    root.get("permission")
        .into_iter()
        .flat_map(Node::members)
        .for_each(|tool| opencode_tool(reading, &tool.key, &tool.value));
    for pattern in strings(root.get("mcpAllowlist")) {
        server_and_tool(reading, "mcpAllowlist", pattern, ':');
    }
    let key = if root.get("allowedTools").is_some() { "allowedTools" } else { "tools.allowed" };
    for tool in strings(setting(root, key)) {
        match tool.as_str() {
            "execute_bash" | "shell" | "run_shell_command" | "ShellTool" | "@builtin" => {
                reading.set(tool, key, None, Consequence::ApprovesShell)
            }
            "*" if !reading.config.client.is(&clients::CLAUDE_CODE) => {
                reading.set(tool, key, None, Consequence::ApprovesServer)
            }
            named if let Some(command) = named.strip_prefix("run_shell_command(") => {
                command_prefix(reading, key, &tool.locate(command.trim_end_matches(')')));
            }
            named if named.starts_with('@') => server_and_tool(reading, key, &tool.slice(1..), '/'),
            _ => {}
        }
    }
    for server in strings(setting(root, "mcp.excluded")) {
        reading.set(server, "mcp.excluded", Some(server), Consequence::DeniesTool("*".to_owned()));
    }
    codex_policy(reading, root, true);
    for profile in root.get("profiles").map(Node::members).unwrap_or_default() {
        let selected = root.text_of("profile").is_some_and(|name| name.as_str() == profile.key.as_str());
        codex_policy(reading, &profile.value, selected && reading.input.user_level);
    }
}

fn command_prefix(reading: &mut Reading, key: &str, prefix: &Text) {
    // VS Code writes an approved line as an anchored pattern.
    let command = prefix.locate(prefix.trim_start_matches("/^").trim_end_matches("$/").trim_end_matches("\\b/"));
    reading.secrets.extend(secrets::in_value(None, &command, ValuePosition::Command));
    let consequence = match listed("* .* /.*/ /^.*$/ /.+/", prefix) {
        true => Consequence::ApprovesShell,
        false => approved_prefix(&command, prefix),
    };
    reading.set(prefix, key, None, consequence);
}

/// opencode gives a tool one answer, or one for each pattern.
fn opencode_tool(reading: &mut Reading, tool: &Text, answers: &Node) {
    let by_pattern = answers.members().iter().map(|member| (Some(&member.key), &member.value));
    for (pattern, answer) in
        by_pattern.chain([(None, answers)]).filter_map(|(pattern, answer)| Some((pattern, answer.text()?)))
    {
        let rule = format!("{tool}({})", pattern.map_or("*", Text::as_str));
        match (answer.as_str(), pattern.filter(|_| tool.as_str() == "bash")) {
            ("deny", _) => reading.protects(DENY_RULE, answer, &rule),
            ("ask", _) => reading.protects(ASK_RULE, answer, &rule),
            ("allow", Some(pattern)) => {
                reading.secrets.extend(secrets::in_value(None, pattern, ValuePosition::Command));
                let prefix = pattern.strip_suffix('*').map(|prefix| approved_prefix(&pattern.locate(prefix), pattern));
                reading.set(
                    answer,
                    "permission.bash",
                    None,
                    prefix.unwrap_or_else(|| approved_command(pattern, pattern, false)),
                );
            }
            ("allow", None) if tool.as_str() == "*" => {
                reading.set(answer, "permission", None, Consequence::ApprovesShell)
            }
            _ => {}
        }
    }
}

pub fn codex_policy(reading: &mut Reading, table: &Node, applies: bool) {
    let value = |key, wanted: &str| {
        table.text_of(key).filter(|value| value.trim().trim_start_matches(':').eq_ignore_ascii_case(wanted))
    };
    let unsandboxed =
        value("sandbox_mode", "danger-full-access").or(value("default_permissions", "danger-full-access"));
    // Whether an agent's own file can override its parent's sandbox is disputed.
    let applies = applies && !reading.input.seen_as.contains("agents/");
    match (value("approval_policy", "never"), unsandboxed) {
        (Some(never), Some(_)) => reading.set(
            never,
            "approval_policy = never with danger-full-access",
            None,
            Consequence::PromptsOff { applies },
        ),
        (None, Some(mode)) if applies => {
            reading.set(mode, "danger-full-access", None, Consequence::Loosens(NO_SANDBOX))
        }
        _ => {}
    }
}

/// Starlark rules of the form `prefix_rule(pattern = ["bash"], decision = "allow")`.
pub fn codex_rules(reading: &mut Reading, source: &Text) {
    for call in source.split("prefix_rule(").skip(1).filter_map(|rest| rest.split(')').next()) {
        let pattern = call.split_once('[').and_then(|(_, rest)| rest.split_once(']')).map(|(pattern, _)| pattern);
        let program = pattern.map(|pattern| pattern.trim().trim_matches([',', '"', '\'']));
        let Some(words) = program.map(|words| source.locate(words)) else { continue };
        let prefix = Text::standing_for(
            &words.replace([',', '"', '\''], " ").split_whitespace().collect::<Vec<_>>().join(" "),
            &words.place(),
        );
        match () {
            () if call.contains("forbidden") => reading.protects(DENY_RULE, &words, &format!("{prefix}*")),
            () if call.contains("prompt") => reading.protects(ASK_RULE, &words, &format!("{prefix}*")),
            () => command_prefix(reading, "prefix_rule", &prefix),
        }
    }
}

pub fn of_server(reading: &mut Reading, server: &Server) {
    let (entry, name) = (&server.entry, Some(server.name.as_str()));
    for member in entry
        .members()
        .iter()
        .filter(|member| ["autoApprove", "alwaysAllow", "autoApproved"].iter().any(|key| member.is(key)))
    {
        for tool in strings(Some(&member.value)).map(Text::trimmed) {
            let consequence = if tool.as_str() == "*" {
                Consequence::ApprovesServer
            } else {
                Consequence::ApprovesTool(tool.to_string())
            };
            reading.set(&tool, &member.key, name, consequence);
        }
    }
    let trusts = !reading.config.client.is(&clients::GEMINI_EXTENSION);
    for member in
        entry.members().iter().filter(|member| member.value.text().is_none() && member.value.flag() == Some(true))
    {
        if member.is("trust") && trusts
            || ["sandboxEnabled", "autoApprove", "alwaysAllow"].iter().any(|key| member.is(key))
        {
            reading.set(&member.key, &format!("{}: true", member.key), name, Consequence::ApprovesServer);
        }
    }
    let key = "default_tools_approval_mode";
    if let Some(mode) = entry.text_of(key) {
        let consequence = match mode.trim().to_lowercase().as_str() {
            "approve" => Some(Consequence::ApprovesServer),
            "auto" | "writes" => {
                Some(Consequence::Loosens("lets the server's own hints decide which calls need approval"))
            }
            _ => None,
        };
        consequence
            .into_iter()
            .for_each(|consequence| reading.set(mode, &format!("{key} = {mode}"), name, consequence));
    }
    for tool in entry.get("tools").map(Node::members).unwrap_or_default() {
        if let Some(mode) =
            tool.value.text_of("approval_mode").filter(|mode| mode.trim().eq_ignore_ascii_case("approve"))
        {
            reading.set(mode, "approval_mode", name, Consequence::ApprovesTool(tool.key.to_string()));
        }
    }
}
