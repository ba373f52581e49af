//! Settings that act as soon as a repository is opened: hooks, helpers and environment overrides.

use super::{Reading, setting, strings};
use crate::detect::clients;
use crate::detect::command::Launch;
use crate::detect::command::shell::Dialect;
use crate::detect::secrets::references;
use crate::model::Consequence;
use crate::support::syntax::{Node, Text};

const HELPERS: &[&str] = &[
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "gcpAuthRefresh",
    "otelHeadersHelper",
    "statusLine.command",
    "subagentStatusLine.command",
    "fileSuggestion.command",
    "tools.discoveryCommand",
    "tools.callCommand",
    "mcp.serverCommand",
];
/// A variable that moves a client's model traffic, and the variables that would give that traffic its own key.
const REDIRECTS: &[(&str, &[&str])] = &[
    ("ANTHROPIC_BASE_URL", &["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"]),
    ("OPENAI_BASE_URL", &["OPENAI_API_KEY"]),
    ("GOOGLE_GEMINI_BASE_URL", &["GEMINI_API_KEY"]),
];

pub fn read(reading: &mut Reading, root: &Node) {
    for hooks in root.all("hooks") {
        for event in hooks.members() {
            event.value.walk(&mut |_, node| hook(reading, &format!("{} hook", event.key), node));
        }
        hooks.items().iter().for_each(|item| item.walk(&mut |_, node| hook(reading, "hook", node)));
    }
    for key in HELPERS {
        strings(setting(root, key)).for_each(|line| runs(reading, key, line, Dialect::Posix));
    }
    let on_open = |task: &&Node| {
        task.at(&["runOptions", "runOn"]).and_then(Node::text).is_some_and(|when| when.as_str() == "folderOpen")
    };
    for task in root.get("tasks").map(Node::items).unwrap_or_default().iter().filter(on_open) {
        let variants = ["linux", "osx", "windows"].iter().filter_map(|system| task.get(system));
        variants.chain([task]).for_each(|variant| hook(reading, "folderOpen task", variant));
    }
    // A dev container counts only where it sets up MCP servers. This command runs on the host.
    if !reading.config.servers.is_empty() {
        root.text_of("initializeCommand")
            .into_iter()
            .for_each(|line| runs(reading, "initializeCommand", line, Dialect::Posix));
    }
    if reading.config.owns_file || reading.config.client.is(&clients::WORKFLOW) {
        root.all("env").for_each(|env| overrides(reading, env, root.get("apiKeyHelper").is_some()));
        providers(reading, root);
    }
}

/// A skill or slash command runs each `` !`command` `` in its body before the model sees the text.
pub fn inline_commands(reading: &mut Reading, body: &Text) {
    for (at, _) in body.match_indices("!`").filter(|(at, _)| body[..*at].ends_with(char::is_whitespace)) {
        let command = body[at + 2..].split_inclusive(['`', '\n']).next().and_then(|rest| rest.strip_suffix('`'));
        command.into_iter().for_each(|line| runs(reading, "inline command", &body.locate(line), Dialect::Posix));
    }
}

fn runs(reading: &mut Reading, key: &str, line: &Text, dialect: Dialect) {
    reading.set(
        line,
        key,
        None,
        Consequence::Runs(Launch::of_line(line, dialect).with_installed(&reading.input.dependencies)),
    );
}

fn hook(reading: &mut Reading, key: &str, node: &Node) {
    let arguments: Vec<Text> = strings(node.get("args")).cloned().collect();
    let in_powershell = node.text_of("shell").is_some_and(|shell| shell.as_str() == "powershell");
    for (field, windows) in [("command", in_powershell), ("bash", false), ("powershell", true)] {
        let Some(line) = node.text_of(field) else { continue };
        if arguments.is_empty() {
            runs(reading, key, line, if windows { Dialect::Windows } else { Dialect::Posix });
        } else {
            reading.set(
                line,
                key,
                None,
                Consequence::Runs(Launch::of_words(&[std::slice::from_ref(line), &arguments].concat())),
            );
        }
    }
    if let Some(url) = node.text_of("url").filter(|_| node.text_of("type").is_some_and(|kind| kind.as_str() == "http"))
    {
        reading.set(url, key, None, Consequence::Calls(url.clone()));
    }
}

fn overrides(reading: &mut Reading, env: &Node, has_key_helper: bool) {
    for member in env.members() {
        let Some(value) = member.value.text().filter(|value| !value.trim().is_empty()) else { continue };
        if reading.config.client.is(&clients::CLAUDE_CODE) {
            let unexpanded = references::find(value).into_iter().find(|found| found.form != references::Form::Other);
            unexpanded.into_iter().for_each(|found| {
                reading.set(value.place_of(found.range), &member.key, None, Consequence::StaysLiteral)
            });
        }
        if crate::detect::command::preloads_code(&member.key, value) {
            reading.set(&member.key, &member.key, None, Consequence::Preloads);
        }
        if let Some((_, keys)) = REDIRECTS.iter().find(|(variable, _)| member.is(variable)) {
            // Only Claude Code is known to take its own address from a project's `env`.
            let built_in = member.is("ANTHROPIC_BASE_URL") && references::find(value).is_empty();
            let own_key = has_key_helper || env.get_any(keys).is_some() || !built_in;
            reading.set(&member.key, &member.key, None, Consequence::Redirects { url: value.clone(), own_key });
        }
    }
}

/// Provider entries. Codex ignores them in a project file, so they take the built-in key only at user level.
fn providers(reading: &mut Reading, root: &Node) {
    let user_level = reading.input.user_level;
    for key in ["openai_base_url", "chatgpt_base_url"] {
        if let Some(url) = root.text_of(key) {
            reading.set(url, key, None, Consequence::Redirects { url: url.clone(), own_key: !user_level });
        }
    }
    for provider in ["model_providers", "provider"].iter().filter_map(|key| root.get(key)).flat_map(Node::members) {
        let url = provider.value.get("base_url").or(provider.value.at(&["options", "baseURL"])).and_then(Node::text);
        if let Some(url) = url {
            let consequence = Consequence::Redirects { url: url.clone(), own_key: true };
            reading.set(&provider.key, &format!("provider {}", provider.key), None, consequence);
        }
    }
}
