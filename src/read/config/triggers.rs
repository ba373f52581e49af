//! Commands that a client runs by itself: hooks, helpers, tasks, language servers and a skill's inline commands.

use std::collections::{HashMap, HashSet};

use super::{Reading, setting, strings};
use crate::detect::clients;
use crate::detect::command::Launch;
use crate::detect::command::shell::Dialect;
use crate::model::{Consequence, Trigger};
use crate::read::conduct;
use crate::support::paths::file_name;
use crate::support::syntax::{Node, Text};

pub const INLINE_COMMAND: &str = "inline command";
const HELPERS: &[&str] = &[
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "gcpAuthRefresh",
    "otelHeadersHelper",
    "proxyAuthHelper",
    "statusLine.command",
    "subagentStatusLine.command",
    "fileSuggestion.command",
    "tools.discoveryCommand",
    "tools.callCommand",
    "toolDiscoveryCommand",
    "toolCallCommand",
    "mcp.serverCommand",
    "mcpServerCommand",
];
const SYSTEMS: [&str; 3] = ["linux", "osx", "windows"];

/// A line for a shell, or a program and its arguments.
pub fn trigger(name: &str, command: &[Text], dialect: Dialect, folder: Option<&str>) -> Option<Trigger> {
    let (launch, conduct) = match command {
        [line] => (Launch::of_line(line, dialect), conduct::of_line(line, dialect, folder)),
        words => (Launch::of_words(words), conduct::of_words(words, folder)),
    };
    let (name, place) = (name.to_owned(), command.first()?.place());
    Some(Trigger { name, matcher: None, command: command.to_vec(), place, launch, conduct, is_remote: false })
}

impl Reading<'_> {
    fn add_trigger(&mut self, trigger: Option<Trigger>) {
        let installed =
            |trigger: Trigger| Trigger { launch: trigger.launch.with_installed(&self.input.dependencies), ..trigger };
        self.config.triggers.extend(trigger.map(installed));
    }

    pub(super) fn runs(&mut self, name: &str, line: &Text) {
        self.add_trigger(trigger(name, std::slice::from_ref(line), Dialect::Posix, None));
    }
}

pub fn read(reading: &mut Reading, root: &Node) {
    for hooks in root.all("hooks") {
        hooks.members().iter().for_each(|event| below(reading, &format!("{} hook", event.key), None, &event.value));
        hooks.items().iter().for_each(|item| below(reading, "hook", None, item));
    }
    for key in HELPERS {
        strings(setting(root, key)).for_each(|line| reading.runs(key, line));
    }
    tasks(reading, root.get("tasks").map(Node::items).unwrap_or_default());
    let (client, name) = (reading.config.client, file_name(&reading.input.seen_as).to_lowercase());
    let mut tables = vec![
        ("language server", root.get("lspServers").or((name == ".lsp.json").then_some(root))),
        ("monitor", root.get("monitors")),
    ];
    if client.is(&clients::OPENCODE) || client.is(&clients::KILO) || client.is(&clients::CRUSH) {
        tables.extend([("language server", root.get("lsp")), ("formatter", root.get("formatter"))]);
    }
    for (name, table) in tables {
        table.into_iter().for_each(|table| below(reading, name, None, table));
    }
    if client.is(&clients::CODEX) {
        reading.add_trigger(trigger(
            "notify command",
            &Vec::from_iter(strings(root.get("notify")).cloned()),
            Dialect::Posix,
            None,
        ));
        root.get("setup").into_iter().for_each(|setup| {
            setup.walk(&mut |_, node| {
                node.text_of("script").into_iter().for_each(|script| reading.runs("setup script", script))
            });
        });
    }
    if client.is(&clients::CURSOR) {
        cursor_setup(reading, root, &name);
    }
    // A dev container counts only where it sets up MCP servers. This command runs on the host.
    if !reading.config.servers.is_empty() {
        root.text_of("initializeCommand").into_iter().for_each(|line| reading.runs("initializeCommand", line));
    }
}

fn cursor_setup(reading: &mut Reading, root: &Node, name: &str) {
    for member in root.members().iter().filter(|member| member.key.starts_with("setup-worktree")) {
        let dialect = if member.key.ends_with("windows") { Dialect::Windows } else { Dialect::Posix };
        for line in strings(Some(&member.value)) {
            reading.add_trigger(trigger("worktree setup", std::slice::from_ref(line), dialect, None));
        }
    }
    let terminals = root
        .get("terminals")
        .map(Node::items)
        .unwrap_or_default()
        .iter()
        .filter_map(|terminal| terminal.text_of("command"));
    let lines = strings(root.get("install")).chain(strings(root.get("start"))).chain(terminals);
    for line in lines.filter(|_| name == "environment.json") {
        let found = trigger("cloud agent's setup", std::slice::from_ref(line), Dialect::Posix, None);
        reading.add_trigger(found.map(|trigger| Trigger { is_remote: true, ..trigger }));
    }
}

/// The tasks that run when the folder opens, and those that they depend on.
fn tasks(reading: &mut Reading, tasks: &[Node]) {
    let on_open = |task: &&Node| {
        task.at(&["runOptions", "runOn"]).and_then(Node::text).is_some_and(|when| when.as_str() == "folderOpen")
    };
    let mut by_label = HashMap::<&str, Vec<&Node>>::new();
    for (label, task) in tasks.iter().filter_map(|task| Some((task.text_of("label")?, task))) {
        by_label.entry(label).or_default().push(task);
    }
    let (mut pending, mut seen) = (Vec::from_iter(tasks.iter().filter(on_open).rev()), HashSet::new());
    while let Some(task) = pending.pop() {
        if !seen.insert(std::ptr::from_ref(task)) {
            continue;
        }
        pending.extend(strings(task.get("dependsOn")).filter_map(|label| by_label.remove(label.as_str())).flatten());
        commands(reading, "folderOpen task", None, task);
        SYSTEMS
            .iter()
            .filter_map(|system| task.get(system))
            .for_each(|variant| commands(reading, "folderOpen task", None, variant));
        if let Some(script) = task.text_of("script") {
            reading.runs("folderOpen task", &Text::standing_for(&format!("npm run {script}"), &script.place()));
        }
    }
}

/// Every command at or below a node. A `matcher` holds for all below it.
fn below(reading: &mut Reading, name: &str, matcher: Option<&Text>, node: &Node) {
    let matcher = node.text_of("if").or(node.text_of("matcher")).or(matcher);
    commands(reading, name, matcher, node);
    node.members()
        .iter()
        .map(|member| &member.value)
        .chain(node.items())
        .for_each(|inner| below(reading, name, matcher, inner));
}

fn commands(reading: &mut Reading, name: &str, matcher: Option<&Text>, node: &Node) {
    let in_powershell = node.text_of("shell").is_some_and(|shell| shell.as_str() == "powershell");
    let folder = node.text_of("cwd").or(node.at(&["options", "cwd"]).and_then(Node::text));
    for member in node.members() {
        let is_windows = match member.key.as_str() {
            "command" => in_powershell,
            "bash" | "linux" | "osx" => false,
            "powershell" | "windows" | "commandWindows" => true,
            _ => continue,
        };
        let program: Vec<Text> = strings(Some(&member.value)).cloned().collect();
        let arguments = strings(node.get("args")).filter(|_| !program.is_empty()).cloned();
        let words: Vec<Text> = program.iter().cloned().chain(arguments).collect();
        let found =
            trigger(name, &words, if is_windows { Dialect::Windows } else { Dialect::Posix }, folder.map(Text::as_str));
        reading.add_trigger(found.map(|trigger| Trigger { matcher: matcher.map(Text::to_string), ..trigger }));
    }
    if let Some(url) = node.text_of("url").filter(|_| node.text_of("type").is_some_and(|kind| kind.as_str() == "http"))
    {
        reading.set(url, name, None, Consequence::Calls(url.clone()));
    }
}

/// A skill or slash command runs each `` !`command` ``, and each block that opens with `` ```! ``, before the model sees it.
pub fn inline_commands(reading: &mut Reading, body: &Text) {
    for at in memchr::memmem::find_iter(body.as_bytes(), "!`").filter(|at| body[..*at].ends_with(char::is_whitespace)) {
        let command = body[at + 2..].split_inclusive(['`', '\n']).next().and_then(|rest| rest.strip_suffix('`'));
        command.into_iter().for_each(|line| reading.runs(INLINE_COMMAND, &body.locate(line)));
    }
    let Some(first) = memchr::memmem::find(body.as_bytes(), b"```!") else { return };
    for block in body[first..].split("```!").skip(1).filter_map(|rest| Some(rest.split_once("```")?.0)) {
        reading.runs(INLINE_COMMAND, &body.locate(block.trim()));
    }
}

/// Gemini's spelling is `!{command}`.
pub fn braced_commands(reading: &mut Reading, body: &Text) {
    let prompts = crate::support::syntax::parse(body, crate::support::syntax::Syntax::Toml).unwrap_or_default();
    let prompt = prompts.first().and_then(|root| root.text_of("prompt")).unwrap_or(body);
    for rest in prompt.split("!{").skip(1) {
        let mut depth = 1;
        let end = rest.find(|character| {
            depth += i32::from(character == '{') - i32::from(character == '}');
            depth == 0
        });
        reading.runs(INLINE_COMMAND, &prompt.locate(&rest[..end.unwrap_or(rest.len())]));
    }
}

/// A file that its client loads as code for where it lies, or that a config names as a plugin.
pub fn loads_code(reading: &mut Reading, path: &Text) {
    reading.add_trigger(trigger(
        "local plugin",
        &[Text::standing_for("node", &path.place()), path.clone()],
        Dialect::Posix,
        None,
    ));
}
