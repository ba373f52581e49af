//! A config's settings as items: grants, protections and what takes those away.

use std::collections::HashSet;

use super::{Item, Kind, Lister};
use crate::detect::secrets::urls;
use crate::model::{Config, Consequence, DENY_RULE, Setting};
use crate::support::phrases::quoted;

impl Lister<'_> {
    pub(super) fn settings(&self, config: &Config) -> Vec<Item> {
        let is_protection = |setting: &&Setting| matches!(setting.consequence, Consequence::Protects { .. });
        let protections: HashSet<_> =
            config.settings.iter().filter(is_protection).map(|setting| setting.place.span).collect();
        let servers: HashSet<&str> = config.servers.iter().map(|server| server.name.as_str()).collect();
        let item = |setting: &Setting| {
            let (key, place) = (quoted(&setting.key), setting.place.clone());
            let sends = |what: &str, url: &str| {
                self.item(Kind::Setting, &key, &format!("sends {what} {}", host(url)), url, place.clone())
            };
            let protects = |kind: &str, rule: &str| {
                let mut item = self.item(Kind::Protection, rule, kind, &format!("{kind} {rule}"), place.clone());
                let server = rule.strip_prefix("mcp__").and_then(|rest| rest.split("__").next());
                item.record.owner = self.shown(server.filter(|server| servers.contains(server)).unwrap_or_default());
                item
            };
            let does = |what: &str| self.item(Kind::Setting, &key, what, what, place.clone());
            Some(match &setting.consequence {
                Consequence::Calls(url) => self.item(
                    Kind::Trigger,
                    &setting.key,
                    &format!("posts events to {}", host(url)),
                    url,
                    place.clone(),
                ),
                Consequence::Reports(url) => sends("telemetry to", url),
                Consequence::Redirects { url, .. } => sends("model traffic to", url),
                Consequence::Proxies { url, .. } => sends("all traffic through the proxy", url),
                Consequence::WrapsShell => does("passes every shell command through a program"),
                Consequence::Preloads => does("loads code into every process"),
                Consequence::Loosens(what) => does(what),
                Consequence::Protects { kind, rule } => protects(kind, rule),
                Consequence::DeniesTool(tool) if !protections.contains(&place.span) => {
                    protects(DENY_RULE, &format!("mcp__{}__{tool}", setting.server.as_deref().unwrap_or("*")))
                }
                Consequence::Opens { what, needs_sandbox } => {
                    let kind = if *needs_sandbox { Kind::SandboxHole } else { Kind::Opening };
                    self.item(kind, what, "", what, place.clone())
                }
                Consequence::Approves { rule, gist, is_drastic } => {
                    let how = if *is_drastic { " with any arguments" } else { "" };
                    self.item(Kind::Grant, &format!("{}{how}", quoted(gist)), "", rule, place.clone())
                }
                _ => self.item(Kind::Grant, &grant(setting)?, "", "", place.clone()),
            })
        };
        config.settings.iter().filter_map(item).collect()
    }
}

fn host(url: &str) -> String {
    urls::parse(url).map_or_else(|| "a host that a variable names".to_owned(), |url| quoted(url.host))
}

/// What a setting approves, as a noun phrase.
fn grant(setting: &Setting) -> Option<String> {
    let on_server = |tool: &str| {
        let tool = if tool == "*" { "every tool".to_owned() } else { quoted(tool) };
        format!("{tool} on {}", setting.server.as_deref().map_or_else(|| "any server".to_owned(), quoted))
    };
    Some(match &setting.consequence {
        Consequence::ApprovesTool(tool) => on_server(tool),
        Consequence::ApprovesServer => on_server("*"),
        Consequence::ApprovesShell => "any shell command".to_owned(),
        Consequence::ApprovesInterpreter(program) => format!("any shell command through {}", quoted(program)),
        Consequence::ApprovesProjectServers => "starting every server in the project".to_owned(),
        Consequence::ApprovesPath(path) | Consequence::AddsFolder(path) => format!("access to {}", quoted(path)),
        Consequence::PromptsOff { applies: true } => "everything: prompts are off".to_owned(),
        Consequence::PromptsOff { applies: false } => "everything, in older clients".to_owned(),
        Consequence::AutoMode { applies: true } => "whatever the client's classifier allows".to_owned(),
        _ => return None,
    })
}
