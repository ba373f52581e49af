//! One server entry. Clients spell its keys differently, so every spelling is accepted anywhere, and judged.

use std::collections::HashSet;

use super::{Reading, strings, triggers};
use crate::detect::command::Launch;
use crate::detect::command::shell::Dialect;
use crate::detect::secrets::{references, urls};
use crate::model::{Consequence, Forwarded, Server, ToolFilter, Transport};
use crate::read::conduct;
use crate::repo::discover::Role;
use crate::support::syntax::Pair;
use crate::support::syntax::{Member, SyntaxError, TextBuilder};
use crate::support::syntax::{Node, Text};
use crate::support::words::listed;

pub const URL_KEYS: &[&str] = &["url", "httpUrl", "serverUrl", "uri"];
const ENV_KEYS: &[&str] = &["env", "environment", "envs"];
const HEADER_KEYS: &[&str] = &["headers", "http_headers"];

/// Keys under which a client finds an entry's fields: Cline's CLI, older Zed files, and one system's overrides.
const NESTS: &[&str] = &["transport", "command", "windows", "linux", "osx"];
const COMMAND_KEYS: &[&str] = &["container", "command", "cmd", "path"];
const MAX_READINGS: usize = 32;

pub fn read(reading: &mut Reading, name: &Text, entry: &Node) -> Server {
    let nested = NESTS[..2].iter().filter_map(|key| entry.get(key)).find(|inner| inner.is_object());
    let overrides =
        entry.get("platform_overrides").map(Node::members).unwrap_or_default().iter().map(|system| &system.value);
    let nests = NESTS.iter().flat_map(|key| entry.all(key)).chain(overrides).filter(|inner| inner.is_object());
    let all = std::iter::once(entry).chain(nests).collect();
    let mut fields = Fields { reading, name, nodes: [nested.unwrap_or(entry), entry], all };
    let command = fields.command();
    let url = fields.string(URL_KEYS).map(|url| url.trimmed()).filter(|url| !url.is_empty());
    let (env, mut headers) = (fields.pairs(ENV_KEYS), fields.pairs(HEADER_KEYS));
    headers.extend(entry.at(&["requestOptions", "headers"]).map(pairs).unwrap_or_default());
    let (disabled, env_file) = (fields.disabled(), fields.string(&["envFile"]));
    let helper = fields.string(&["headersHelper", "http_headers_helper"]);
    let cwd = fields.get(&["cwd", "workingDirectory"]).and_then(Node::text);
    let build = |command: Vec<Text>, url: Option<Text>, env: Vec<Pair>| Server {
        name: name.clone(),
        client: fields.reading.config.client,
        entry: entry.clone(),
        transport: fields.transport(&command, url.as_deref()),
        disabled,
        launch: Launch::of_words(&command).with_installed(&fields.reading.input.dependencies),
        forwarded: fields.forwarded(),
        env_file: env_file.clone(),
        headers_helper: triggers::trigger("headers helper", helper.as_slice(), Dialect::Posix, None),
        conduct: conduct::of_words(&command, cwd.map(Text::as_str)),
        tools: fields.tool_filter(),
        cwd: cwd.cloned(),
        alternatives: Vec::new(),
        headers: headers.clone(),
        command,
        url,
        env,
    };
    let mut server = build(command, url, env);
    let is_plain =
        fields.all.len() == 1 && [COMMAND_KEYS, URL_KEYS, &["args"]].iter().all(|keys| fields.every(keys).len() < 2);
    let values = || server.command.iter().chain(&server.url).chain(server.env.iter().map(|pair| &pair.value));
    let others = if is_plain && !values().any(|value| value.contains("${")) {
        Vec::new()
    } else {
        fields.other_readings(&server)
    };
    let is_past_limit = others.len() > MAX_READINGS;
    server.alternatives =
        others.into_iter().take(MAX_READINGS).map(|(command, url, env)| build(command, url, env)).collect();
    if is_past_limit {
        let message = "a server spells its command or URL in more than the limit of 32 ways";
        fields.reading.unread.push(SyntaxError::limit(name, message));
    }
    server.env_file.iter().for_each(|path| fields.reading.refer(path, Role::Env, false));
    // Zed's extensions supply their own command, and an entry may only switch on a server from another file.
    let supplied = fields.get(&["settings", "enabled", "disabled", "source", "registry"]).is_some()
        || fields.get(URL_KEYS).is_some();
    if !entry.is_object() {
        fields.flaw(entry, "is not an object");
    } else if server.transport == Transport::Unknown && !supplied && fields.get(&["command", "cmd"]).is_none() {
        fields.reading.flaw(name, Some(name), format!("server `{name}` has neither a command nor a URL"));
    }
    server
}

fn pairs(object: &Node) -> Vec<Pair> {
    let pair = |member: &Member| {
        let switch = || Some(Text::standing_for(&member.value.flag()?.to_string(), &member.value.place));
        Some(Pair { name: member.key.trimmed(), value: member.value.scalar().cloned().or_else(switch)? })
    };
    object.members().iter().filter_map(pair).collect()
}

fn words(node: &Node) -> Vec<Text> {
    let in_one_string = node.text().map(|line| crate::detect::command::shell::parse(line, Dialect::Posix));
    let split = in_one_string.into_iter().flatten().flat_map(|command| command.words);
    node.items().iter().filter_map(Node::scalar).cloned().chain(split).collect()
}

fn container(image: &Text, flags: &[Text], arguments: &[Text]) -> Vec<Text> {
    let docker = ["docker", "run"].map(|word| Text::standing_for(word, &image.place()));
    [&docker[..], flags, std::slice::from_ref(image), arguments].concat()
}

/// The text as it is where no variable is set: `${NAME:-default}` gives its default.
fn with_defaults(text: &Text) -> Text {
    let (mut expanded, mut from) = (TextBuilder::at(text.place()), 0);
    for (reference, default) in
        references::find(text).into_iter().filter_map(|found| Some((found.range, found.default?)))
    {
        [text.slice(from..reference.start), text.slice(default)].iter().for_each(|part| expanded.push(part));
        from = reference.end;
    }
    expanded.push(&text.slice(from..));
    expanded.finish()
}

struct Fields<'a, 'b> {
    reading: &'a mut Reading<'b>,
    name: &'a Text,
    /// Where most clients look, in order.
    nodes: [&'a Node; 2],
    /// Where any client does.
    all: Vec<&'a Node>,
}

impl<'a> Fields<'a, '_> {
    fn get(&self, keys: &[&str]) -> Option<&'a Node> {
        self.nodes.iter().find_map(|node| node.get_any(keys))
    }

    fn flaw(&mut self, node: &Node, what: &str) {
        self.reading.flaw(node, Some(self.name), format!("server `{}` {what}", self.name));
    }

    fn string(&mut self, keys: &[&str]) -> Option<Text> {
        let node = self.get(keys)?;
        if node.text().is_none() {
            self.flaw(node, &format!("has a `{}` that is not a string", keys[0]));
        }
        node.text().cloned()
    }

    /// Every copy of these keys, wherever it is.
    fn every(&self, keys: &[&str]) -> Vec<(&'a Node, &'a Member)> {
        let members = self.all.iter().flat_map(|node| node.members().iter().map(move |member| (*node, member)));
        members.filter(|(_, member)| !member.value.is_null() && keys.iter().any(|key| member.is(key))).collect()
    }

    fn pairs(&mut self, keys: &[&str]) -> Vec<Pair> {
        let tables: Vec<&Node> = self.every(keys).into_iter().map(|(_, member)| &member.value).collect();
        for node in &tables {
            let nested = node.members().iter().any(|member| member.value.is_object() || member.value.is_array());
            if nested || !node.is_object() && (!node.is_array() || !node.items().is_empty()) {
                self.flaw(node, &format!("has `{}` that is not a map of strings", keys[0]));
            }
        }
        tables.into_iter().flat_map(pairs).collect()
    }

    fn words(&mut self, keys: &[&str]) -> Vec<Text> {
        let Some(node) = self.get(keys) else { return Vec::new() };
        if !node.is_array() || node.items().iter().any(|item| item.is_array() || item.is_object()) {
            self.flaw(node, &format!("has `{}` that is not a list of strings", keys[0]));
        }
        words(node)
    }

    fn command(&mut self) -> Vec<Text> {
        if let Some(image) = self.get(&["container"]).and_then(Node::text) {
            return container(image, &self.words(&["args"]), &self.words(&["entrypointArgs"]));
        }
        let keys = &COMMAND_KEYS[1..];
        let program = match self.get(keys) {
            Some(list) if list.is_array() => self.words(keys),
            _ => self.string(keys).into_iter().filter(|program| !program.trim().is_empty()).collect(),
        };
        if program.is_empty() { program } else { [program, self.words(&["args"])].concat() }
    }

    /// Each other command and URL that some client would take from the entry, and each with its references' defaults.
    fn other_readings(&self, server: &Server) -> Vec<(Vec<Text>, Option<Text>, Vec<Pair>)> {
        let (arguments, mut commands) = (self.every(&["args"]), vec![server.command.clone()]);
        for (node, Member { key, value }) in self.every(COMMAND_KEYS).into_iter().take(2 * MAX_READINGS) {
            let program = if value.is_array() { words(value) } else { Vec::from_iter(value.text().cloned()) };
            let is_program = !program.is_empty()
                && (key.as_str() != "path"
                    || self.all.len() > 1
                    || server.url.is_none() && node.get_any(&COMMAND_KEYS[..3]).is_none());
            // Without arguments beside it, a command takes the entry's. A system's override may give arguments alone.
            let has_own = node.get("args").is_some();
            let fits = |owner: &Node| {
                std::ptr::eq(owner, node) || !has_own || owner.get_any(COMMAND_KEYS).is_none_or(Node::is_object)
            };
            let mut lists: Vec<_> = arguments
                .iter()
                .filter(|(owner, _)| fits(owner))
                .take(2 * MAX_READINGS)
                .map(|(_, list)| words(&list.value))
                .collect();
            lists.extend(lists.is_empty().then(Vec::new));
            commands.extend(lists.iter().filter(|_| is_program).map(|list| match key.as_str() {
                "container" => {
                    container(&program[0], list, &self.get(&["entrypointArgs"]).map(words).unwrap_or_default())
                }
                _ => [&program[..], list].concat(),
            }));
        }
        let urls = self.every(URL_KEYS).into_iter().filter_map(|(_, member)| member.value.text()).map(Text::trimmed);
        let by_url = urls.filter(|url| !url.is_empty()).map(|url| (server.command.clone(), Some(url)));
        let written = commands.into_iter().map(|command| (command, server.url.clone())).chain(by_url);
        let mut seen = HashSet::new();
        let both = written.flat_map(|(command, url)| {
            let variable = |pair: &Pair| Pair { name: pair.name.clone(), value: with_defaults(&pair.value) };
            let defaults = (
                command.iter().map(with_defaults).collect(),
                url.as_ref().map(with_defaults),
                server.env.iter().map(variable).collect(),
            );
            [(command, url, server.env.clone()), defaults]
        });
        let spelling = |(command, url, env): &(Vec<Text>, Option<Text>, Vec<Pair>)| -> Vec<String> {
            command.iter().chain(url).chain(env.iter().map(|pair| &pair.value)).map(Text::to_string).collect()
        };
        both.filter(|reading| seen.insert(spelling(reading))).skip(1).take(MAX_READINGS + 1).collect()
    }

    fn transport(&self, command: &[Text], url: Option<&str>) -> Transport {
        let kind = ["type", "transportType", "transport"].iter().find_map(|key| self.get(&[key])?.text());
        let kind = kind.map(|kind| kind.trim().to_lowercase()).unwrap_or_default();
        let Some(url) = url.filter(|_| command.is_empty() || !listed("stdio local", &kind) && !kind.is_empty()) else {
            return if command.is_empty() { Transport::Unknown } else { Transport::Stdio };
        };
        let parts = urls::parse(url);
        let old_path = parts.as_ref().is_some_and(|url| url.path.trim_end_matches('/').ends_with("/sse"));
        match kind.as_str() {
            _ if parts.is_some_and(|url| listed("ws wss", &url.scheme.to_lowercase())) => Transport::WebSocket,
            "sse" => Transport::Sse,
            "" | "remote" if old_path => Transport::Sse,
            _ => Transport::Http,
        }
    }

    fn disabled(&mut self) -> bool {
        let switch = |key, off| self.nodes[1].member(key).filter(|member| member.value.flag() == Some(off));
        let client = self.reading.config.client;
        let (disabled, not_enabled) = (switch("disabled", true), switch("enabled", false));
        let honoured = disabled
            .filter(|_| client.off_switches.contains(&"disabled"))
            .or(not_enabled.filter(|_| client.off_switches.contains(&"enabled")));
        if let Some(member) = disabled.or(not_enabled).filter(|_| honoured.is_none()) {
            let instead = match client.off_switches {
                ["enabled", ..] => "set `enabled` to `false`",
                ["disabled", ..] => "set `disabled` to `true`",
                _ => "remove the entry, or list it in `disabledMcpjsonServers`",
            };
            let consequence = Consequence::NoEffect { why: "the client starts the server anyway", instead };
            self.reading.set(&member.key, &member.key, Some(self.name), consequence);
        }
        honoured.is_some()
    }

    fn forwarded(&self) -> Vec<Forwarded> {
        let listed = self.get(&["env_vars", "env_keys"]).map(Node::items).unwrap_or_default();
        let names = listed.iter().filter_map(|item| item.text().or_else(|| item.text_of("name")));
        let bearer = strings(self.get(&["bearer_token_env_var", "bearerTokenEnvVar"])).cloned().map(Forwarded::Bearer);
        let headers = self.get(&["env_http_headers"]).map(pairs).unwrap_or_default().into_iter().map(Forwarded::Header);
        names.cloned().map(Forwarded::Env).chain(bearer).chain(headers).collect()
    }

    fn tool_filter(&self) -> ToolFilter {
        let include = self.get(&["includeTools", "enabled_tools", "tools", "allowed"]).filter(|list| list.is_array());
        ToolFilter {
            include: include.map(|list| strings(Some(list)).cloned().collect()),
            exclude: strings(self.get(&["excludeTools", "disabled_tools", "disabledTools"])).cloned().collect(),
        }
    }
}
