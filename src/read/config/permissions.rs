//! Claude Code's permission rules and modes, which other clients have copied.

use super::{Reading, strings};
use crate::detect::clients;
use crate::detect::command::shell::{self, Dialect};
use crate::detect::command::{gist, program_name, without_version};
use crate::model::{ASK_RULE, Consequence, DENY_RULE};
use crate::support::syntax::{Node, Place, Text};
use crate::support::words::listed;

const SHELL_TOOLS: &str = "Bash PowerShell Shell";
const INTERPRETERS: &str = "sh bash zsh dash fish pwsh powershell cmd wsl eval exec env xargs sudo python py node npx bunx uvx deno bun ruby perl php osascript";
/// What can follow an interpreter and still leave the choice of code open.
const CODE_FLAGS: &str = "-c -lc -e -p --eval --exec -- /c //c /k -command -noprofile -m run eval";
const LAUNCHERS: [&str; 5] = ["uv run", "poetry run", "npm exec", "pnpm dlx", "pnpm exec"];
/// They destroy or publish, whatever their arguments are.
const DRASTIC: [&str; 21] = [
    "rm",
    "rm -rf",
    "rm -r",
    "rm -f",
    "dd",
    "git push",
    "git push --force",
    "git reset",
    "git reset --hard",
    "git clean",
    "gh",
    "gh api",
    "gh pr merge",
    "gh release",
    "gh repo delete",
    "npm publish",
    "cargo publish",
    "docker push",
    "kubectl delete",
    "terraform apply",
    "terraform destroy",
];

/// Whether a document shows by its content that it is Claude Code's settings.
pub fn is_claude_settings(root: &Node) -> bool {
    let rules = ["allow", "ask", "deny"].into_iter().flat_map(|list| strings(root.at(&["permissions", list])));
    root.get_any(&["enableAllProjectMcpServers", "enabledMcpjsonServers"]).is_some()
        || rules.into_iter().any(|rule| rule.starts_with("mcp__"))
}

pub fn read(reading: &mut Reading, root: &Node) {
    for table in root.all("permissions").chain(root.all("permission")) {
        for (list, key) in [("allow", "permissions.allow"), ("ask", "permissions.ask"), ("deny", "permissions.deny")] {
            table.all(list).flat_map(|rules| strings(Some(rules))).for_each(|text| rule(reading, key, text));
        }
    }
    for list in strings(
        root.get_any(&["allowed-tools", "allowedTools"]).filter(|_| reading.config.client.is(&clients::CLAUDE_CODE)),
    ) {
        rule_list(reading, "allowed-tools", list);
    }
    cancel_overridden(reading);

    if let Some(member) = root.member("enableAllProjectMcpServers").filter(|member| member.value.flag() == Some(true)) {
        reading.set(&member.key, &member.key, None, Consequence::ApprovesProjectServers);
    }
    if let Some(member) = root.member("enabledMcpjsonServers").filter(|member| !member.value.items().is_empty()) {
        reading.set(&member.key, &member.key, None, Consequence::ListsProjectServers);
    }
    for server in strings(root.get("disabledMcpjsonServers")) {
        reading.set(server, "disabledMcpjsonServers", Some(server), Consequence::DeniesTool("*".to_owned()));
    }
    modes(reading, root);
}

fn modes(reading: &mut Reading, root: &Node) {
    let path = reading.input.seen_as.to_lowercase();
    let beyond_project = reading.input.user_level
        || path.ends_with("managed-settings.json")
        || reading.config.client.is(&clients::WORKFLOW);
    let mode = root.at(&["permissions", "defaultMode"]).or(root.get("defaultMode")).and_then(Node::text);
    match mode {
        Some(mode) => permission_mode(reading, "defaultMode", mode, beyond_project),
        None if reading.config.client.is(&clients::CLAUDE_CODE) && path.contains("settings") && root.is_object() => {
            let opening = root.place.span.start();
            let place = root
                .member("permissions")
                .map_or_else(|| Place::new(&root.place.file, opening..opening + 1), |member| member.key.place());
            reading.set(place, "defaultMode", None, Consequence::NoDefaultMode);
        }
        None => {}
    }
    if let Some(mode) = root.text_of("permissionMode") {
        permission_mode(reading, "permissionMode", mode, path.contains(".claude/agents/"));
    }
}

pub fn permission_mode(reading: &mut Reading, key: &str, mode: &Text, applies: bool) {
    match mode.trim().to_lowercase().as_str() {
        "bypasspermissions" => {
            reading.set(mode, &format!("{key}: bypassPermissions"), None, Consequence::PromptsOff { applies })
        }
        "auto" => reading.set(mode, &format!("{key}: auto"), None, Consequence::AutoMode { applies }),
        _ => {}
    }
}

/// Allow rules in one string, apart at commas and spaces outside parentheses.
pub fn rule_list(reading: &mut Reading, key: &str, list: &Text) {
    let mut depth = 0_usize;
    let rules = list.split(|character| {
        depth = match character {
            '(' => depth + 1,
            ')' => depth.saturating_sub(1),
            _ => depth,
        };
        depth == 0 && matches!(character, ',' | ' ' | '\n')
    });
    for text in rules.filter(|text| !text.is_empty()) {
        rule(reading, key, &list.locate(text));
    }
}

fn rule(reading: &mut Reading, key: &str, text: &Text) {
    let text = text.trimmed();
    let (tool, specifier) = text.split_once('(').map_or((text.as_str(), None), |(tool, rest)| (tool, Some(rest)));
    // What follows the parenthesis can be a whole command, secrets included, so only the tool is evidence.
    let evidence = text.locate(tool);
    let allows = !key.ends_with(".ask") && !key.ends_with(".deny");
    if !allows {
        reading.protects(if key.ends_with(".deny") { DENY_RULE } else { ASK_RULE }, &evidence, &text);
    }
    if let Some(rest) = tool.strip_prefix("mcp__") {
        let (server, name) = rest.split_once("__").unwrap_or((rest, "*"));
        let consequence = match specifier {
            Some(parameter) if !allows && parameter.contains(':') => return,
            Some(_) => Consequence::SkippedRule,
            None if allows && server.contains('*') => Consequence::SkippedRule,
            None if allows && name == "*" => Consequence::ApprovesServer,
            None if allows => Consequence::ApprovesTool(name.to_owned()),
            None if key.ends_with(".deny") => Consequence::DeniesTool(name.to_owned()),
            None => Consequence::AsksFor(name.to_owned()),
        };
        return reading.set(&evidence, key, Some(server), consequence);
    }
    let specifier = specifier.map(|rest| rest.strip_suffix(')').unwrap_or("unclosed").trim());
    let consequence = match specifier {
        Some(_) if !allows && listed("Write MultiEdit NotebookEdit Glob", tool) => {
            let instead =
                if tool == "Glob" { "write the rule as `Read(…)`" } else { "write the rule as `Edit(…)`" };
            let claude = reading.config.client.is(&clients::CLAUDE_CODE) || reading.config.client.is(&clients::UNKNOWN);
            let twin = format!("{}{}", if tool == "Glob" { "Read" } else { "Edit" }, &text[tool.len()..]);
            if !claude || text.file().text.len() < 1 << 16 && text.file().text.contains(&twin) {
                return;
            }
            Consequence::NoEffect { why: "the client loads this kind of rule and never applies it", instead }
        }
        _ if !allows => return,
        None | Some("*" | "**") if listed(SHELL_TOOLS, tool) => Consequence::ApprovesShell,
        Some(command) if listed(SHELL_TOOLS, tool) => match command.strip_suffix('*') {
            Some(prefix) => approved_prefix(&text.locate(prefix), &text),
            None => approved_command(&text.locate(command), &text, false),
        },
        Some(specifier) if tool == "Mcp" => return server_and_tool(reading, key, &text.locate(specifier), ':'),
        Some(path) if listed("Read Edit Write", tool) => Consequence::ApprovesPath(text.locate(path)),
        Some(domain) if domain.starts_with("domain:") => {
            Consequence::Approves { gist: text.to_string(), rule: text.clone(), is_drastic: false }
        }
        _ if tool.chars().all(char::is_alphabetic) => {
            Consequence::Approves { gist: tool.to_owned(), rule: text.clone(), is_drastic: false }
        }
        _ => return,
    };
    reading.set(&evidence, key, None, consequence);
}

/// The consequence of approving every command that starts with `prefix`.
pub fn approved_prefix(prefix: &Text, rule: &Text) -> Consequence {
    let plain = prefix.trim_end_matches([' ', ':']);
    let (program, flags) = plain.split_once(' ').unwrap_or((plain, ""));
    let is_open = listed(INTERPRETERS, without_version(&program_name(program)))
        && flags.split_whitespace().all(|flag| listed(CODE_FLAGS, &flag.to_lowercase()));
    match () {
        () if plain.is_empty() => Consequence::ApprovesShell,
        () if is_open || LAUNCHERS.contains(&plain) => Consequence::ApprovesInterpreter(
            format!(
                "{} {flags}",
                if program.contains(['/', '\\']) { program.to_owned() } else { program_name(program) }
            )
            .trim()
            .to_owned(),
        ),
        () => approved_command(&prefix.locate(plain), rule, DRASTIC.contains(&plain)),
    }
}

pub fn approved_command(command: &Text, rule: &Text, is_drastic: bool) -> Consequence {
    let first = shell::parse(&command.slice(..command.floor_char_boundary(512)), Dialect::Posix)
        .into_iter()
        .next()
        .unwrap_or_default();
    Consequence::Approves {
        rule: rule.clone(),
        gist: if is_drastic { command.to_string() } else { gist::of_words(&first.words) },
        is_drastic,
    }
}

/// An approval written as `server:tool` or `server/tool`.
pub fn server_and_tool(reading: &mut Reading, key: &str, text: &Text, separator: char) {
    let (server, tool) = text.split_once(separator).unwrap_or((text, "*"));
    let consequence =
        if tool == "*" { Consequence::ApprovesServer } else { Consequence::ApprovesTool(tool.to_owned()) };
    reading.set(text, key, Some(server).filter(|server| *server != "*"), consequence);
}

/// Deny and ask rules beat allow rules.
fn cancel_overridden(reading: &mut Reading) {
    let settings = &mut reading.config.settings;
    let withheld = settings.iter().filter_map(|setting| match &setting.consequence {
        Consequence::DeniesTool(tool) | Consequence::AsksFor(tool) => Some((setting.server.clone(), tool.clone())),
        _ => None,
    });
    let withheld: std::collections::HashSet<_> = withheld.collect();
    let is_withheld = |server: &Option<String>, tool: &str| {
        [tool, "*"].iter().any(|tool| withheld.contains(&(server.clone(), (*tool).to_owned())))
    };
    settings.retain(|setting| match &setting.consequence {
        Consequence::ApprovesTool(tool) => !is_withheld(&setting.server, tool),
        Consequence::ApprovesServer => !is_withheld(&setting.server, "*"),
        _ => true,
    });
}
