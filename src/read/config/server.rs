//! One server entry. Clients spell its keys differently, and the spellings do not clash, so all are accepted anywhere.

use super::{Reading, strings};
use crate::detect::command::Launch;
use crate::detect::command::shell::Dialect;
use crate::detect::secrets::urls;
use crate::model::{Consequence, Forwarded, Server, ToolFilter, Transport};
use crate::support::syntax::Pair;
use crate::support::syntax::{Node, Text};
use crate::support::words::listed;

pub const URL_KEYS: &[&str] = &["url", "httpUrl", "serverUrl", "uri"];
const ENV_KEYS: &[&str] = &["env", "environment", "envs"];
const HEADER_KEYS: &[&str] = &["headers", "http_headers"];

pub fn read(reading: &mut Reading, name: &Text, entry: &Node) -> Server {
    // Cline's CLI nests the entry under `transport`, and older Zed files under `command`.
    let nested = ["transport", "command"].iter().filter_map(|key| entry.get(key)).find(|inner| inner.is_object());
    let mut fields = Fields { reading, name, nodes: [nested.unwrap_or(entry), entry] };
    let command = fields.command();
    let url = fields.string(URL_KEYS).map(|url| url.trimmed()).filter(|url| !url.is_empty());
    let launch = Launch::of_words(&command).with_installed(&fields.reading.input.dependencies);
    let mut headers = fields.pairs(HEADER_KEYS);
    headers.extend(entry.at(&["requestOptions", "headers"]).map(pairs).unwrap_or_default());
    let helper = fields.string(&["headersHelper", "http_headers_helper"]);
    let server = Server {
        name: name.clone(),
        client: fields.reading.config.client,
        entry: entry.clone(),
        transport: fields.transport(&command, url.as_deref()),
        disabled: fields.disabled(),
        env: fields.pairs(ENV_KEYS),
        forwarded: fields.forwarded(),
        env_file: fields.string(&["envFile"]),
        headers_helper: helper.map(|line| (line.clone(), Launch::of_line(&line, Dialect::Posix))),
        tools: fields.tool_filter(),
        command,
        launch,
        url,
        headers,
    };
    // Zed's extensions supply their own command, and an entry may only switch on a server from another file.
    let supplied = fields.get(&["settings", "enabled", "disabled", "source", "registry"]).is_some()
        || fields.get(URL_KEYS).is_some();
    if !entry.is_object() {
        fields.flaw(entry, "is not an object");
    } else if server.transport == Transport::Unknown && !supplied && fields.get(&["command", "cmd"]).is_none() {
        reading.flaw(name, Some(name), format!("server `{name}` has neither a command nor a URL"));
    }
    server
}

fn pairs(object: &Node) -> Vec<Pair> {
    let pair = |member: &crate::support::syntax::Member| {
        let switch = || Some(Text::standing_for(&member.value.flag()?.to_string(), &member.value.place));
        Some(Pair { name: member.key.trimmed(), value: member.value.scalar().cloned().or_else(switch)? })
    };
    object.members().iter().filter_map(pair).collect()
}

struct Fields<'a, 'b> {
    reading: &'a mut Reading<'b>,
    name: &'a Text,
    nodes: [&'a Node; 2],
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

    fn pairs(&mut self, keys: &[&str]) -> Vec<Pair> {
        let Some(node) = self.get(keys) else { return Vec::new() };
        let nested = node.members().iter().any(|member| member.value.is_object() || member.value.is_array());
        if nested || !node.is_object() && (!node.is_array() || !node.items().is_empty()) {
            self.flaw(node, &format!("has `{}` that is not a map of strings", keys[0]));
        }
        pairs(node)
    }

    fn words(&mut self, keys: &[&str]) -> Vec<Text> {
        let Some(node) = self.get(keys) else { return Vec::new() };
        if !node.is_array() || node.items().iter().any(|item| item.is_array() || item.is_object()) {
            self.flaw(node, &format!("has `{}` that is not a list of strings", keys[0]));
        }
        let in_one_string = node.text().map(|line| crate::detect::command::shell::parse(line, Dialect::Posix));
        let split = in_one_string.into_iter().flatten().flat_map(|command| command.words);
        node.items().iter().filter_map(Node::scalar).cloned().chain(split).collect()
    }

    fn command(&mut self) -> Vec<Text> {
        if let Some(image) = self.get(&["container"]).and_then(Node::text) {
            let docker = ["docker", "run"].map(|word| Text::standing_for(word, &image.place()));
            return [
                &docker[..],
                &self.words(&["args"]),
                std::slice::from_ref(image),
                &self.words(&["entrypointArgs"]),
            ]
            .concat();
        }
        let keys = ["command", "cmd", "path"];
        let program = match self.get(&keys) {
            Some(list) if list.is_array() => self.words(&keys),
            _ => self.string(&keys).into_iter().filter(|program| !program.trim().is_empty()).collect(),
        };
        if program.is_empty() { program } else { [program, self.words(&["args"])].concat() }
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
        let is_codex = client.is(&crate::detect::clients::CODEX);
        if !client.ignores_disabled || is_codex && not_enabled.is_some() {
            return disabled.or(not_enabled).is_some();
        }
        if let Some(member) = disabled.or(not_enabled) {
            let instead = if is_codex {
                "write `enabled = false`"
            } else {
                "remove the entry, or list it in `disabledMcpjsonServers`"
            };
            let consequence = Consequence::NoEffect { why: "the client starts the server anyway", instead };
            self.reading.set(&member.key, &member.key, Some(self.name), consequence);
        }
        false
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
