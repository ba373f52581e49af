//! A client's configuration.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::mem::discriminant;

use super::{CiAgent, Conduct, Consequence, Plugin, Setting, Trigger};
use crate::detect::clients::Client;
use crate::detect::command::{Launch, Package, subject};
use crate::detect::secrets::{self, ValuePosition, references, urls};
use crate::support::syntax::Span;
use crate::support::syntax::{Node, Pair, Place, Text};

#[derive(Clone)]
pub struct Config {
    pub client: &'static Client,
    /// The whole file is this config, and not a general-purpose file with an MCP part.
    pub owns_file: bool,
    /// The folder whose agents load it. `None` for a template, which none does.
    pub project: Option<String>,
    pub servers: Vec<Server>,
    pub settings: Vec<Setting>,
    pub triggers: Vec<Trigger>,
    pub plugins: Vec<Plugin>,
    pub agents: Vec<CiAgent>,
}

impl Config {
    pub fn new(client: &'static Client, owns_file: bool, project: Option<String>) -> Self {
        let (servers, settings, triggers, plugins, agents) = Default::default();
        Self { client, owns_file, project, servers, settings, triggers, plugins, agents }
    }

    pub fn is_empty(&self) -> bool {
        self.servers.len() + self.settings.len() + self.triggers.len() + self.plugins.len() + self.agents.len() == 0
    }

    /// What each of its triggers and running servers does.
    pub fn conducts(&self) -> impl Iterator<Item = &Conduct> {
        let servers = self.servers.iter().filter(|server| !server.disabled).flat_map(Server::conducts);
        self.triggers.iter().map(|trigger| &trigger.conduct).chain(servers)
    }

    /// Adds what another client makes of the same file.
    pub fn absorb(&mut self, other: Self) {
        let known: HashMap<Span, usize> =
            self.servers.iter().enumerate().map(|(at, server)| (server.name.span(), at)).collect();
        for server in other.servers {
            match known.get(&server.name.span()) {
                None => self.servers.push(server),
                Some(at) => self.servers[*at].disabled &= server.disabled,
            }
        }
        let identity = |setting: &Setting| {
            let applies = matches!(
                setting.consequence,
                Consequence::PromptsOff { applies: true } | Consequence::Redirects { own_key: false, .. }
            );
            (setting.place.span, discriminant(&setting.consequence), applies)
        };
        let known: HashSet<_> = self.settings.iter().map(identity).collect();
        self.settings.extend(other.settings.into_iter().filter(|setting| !known.contains(&identity(setting))));
        let is_off = |setting: &Setting, wanted| matches!(setting.consequence, Consequence::PromptsOff { applies } if applies == wanted);
        let obeyed: HashSet<Span> =
            self.settings.iter().filter(|setting| is_off(setting, true)).map(|setting| setting.place.span).collect();
        self.settings.retain(|setting| !(is_off(setting, false) && obeyed.contains(&setting.place.span)));
        let known: HashSet<Span> = self.triggers.iter().map(|trigger| trigger.place.span).collect();
        self.triggers.extend(other.triggers.into_iter().filter(|trigger| !known.contains(&trigger.place.span)));
        let known: HashSet<Span> = self.plugins.iter().map(|plugin| plugin.place.span).collect();
        self.plugins.extend(other.plugins.into_iter().filter(|plugin| !known.contains(&plugin.place.span)));
        if self.agents.is_empty() {
            self.agents = other.agents;
        }
        self.owns_file |= other.owns_file;
        self.project = self.project.take().or(other.project);
    }
}

/// A part of a config or capture that is not as it should be written.
#[derive(Clone)]
pub struct Flaw {
    pub place: Place,
    pub server: Option<String>,
    pub kind: FlawKind,
}

#[derive(Clone)]
pub enum FlawKind {
    DuplicateKey {
        key: Text,
        first: Place,
    },
    /// What is wrong, as a phrase.
    Shape(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transport {
    Stdio,
    Http,
    Sse,
    WebSocket,
    Unknown,
}

impl fmt::Display for Transport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Stdio => "stdio",
            Self::Http => "http",
            Self::Sse => "sse",
            Self::WebSocket => "ws",
            Self::Unknown => "unknown",
        })
    }
}

/// The tools that a server's entry offers to the agent.
#[derive(Clone, Default)]
pub struct ToolFilter {
    /// Where present, only these.
    pub include: Option<Vec<Text>>,
    pub exclude: Vec<Text>,
}

#[derive(Clone)]
pub struct Server {
    pub name: Text,
    pub client: &'static Client,
    pub entry: Node,
    pub transport: Transport,
    /// Switched off in a way that its client honours.
    pub disabled: bool,
    /// The program and its arguments, as the entry gives them.
    pub command: Vec<Text>,
    pub launch: Launch,
    pub conduct: Conduct,
    pub url: Option<Text>,
    pub env: Vec<Pair>,
    pub headers: Vec<Pair>,
    /// Variables that the entry passes on by name, each with the key or header that it fills.
    pub forwarded: Vec<Forwarded>,
    pub env_file: Option<Text>,
    /// A shell command that prints headers.
    pub headers_helper: Option<Trigger>,
    pub tools: ToolFilter,
    pub cwd: Option<Text>,
    /// The entry as another client may take it: under another spelling of its command or URL, or with a reference's default.
    pub alternatives: Vec<Server>,
}

#[derive(Clone, Debug)]
pub enum Forwarded {
    Env(Text),
    Bearer(Text),
    Header(Pair),
}

impl Server {
    pub fn path(&self) -> &str {
        &self.name.file().path
    }

    /// The entry in each way that a client may take it.
    pub fn readings(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.alternatives)
    }

    /// What its command and its headers helper do, in each reading.
    pub fn conducts(&self) -> impl Iterator<Item = &Conduct> {
        self.readings().map(|server| &server.conduct).chain(self.headers_helper.iter().map(|helper| &helper.conduct))
    }

    /// The addresses that it talks MCP to: its own, or those behind a bridge such as `mcp-remote`.
    pub fn endpoints(&self) -> impl Iterator<Item = &Text> {
        self.url.iter().chain(&self.launch.bridged)
    }

    /// The environment's pairs, with those set inside the command.
    pub fn variables(&self) -> impl Iterator<Item = &Pair> {
        self.env.iter().chain(&self.launch.assignments)
    }

    /// The target, and a digest of the other arguments that is taken after secrets are removed.
    ///
    /// Each client's spelling of a reference gives the same digest.
    pub fn identity(&self) -> String {
        let arguments = self.launch.main().map(|program| &program.arguments[..]).unwrap_or_default();
        if arguments.is_empty() {
            return self.target();
        }
        let mut kept = String::new();
        for (index, argument) in arguments.iter().enumerate() {
            let flag = index.checked_sub(1).map(|before| &arguments[before]).filter(|flag| flag.starts_with('-'));
            let holds_secret = !secrets::in_value(flag, argument, ValuePosition::Argument).is_empty();
            let variable = !references::find(argument).is_empty();
            match urls::parse(argument) {
                Some(_) if !variable => kept += &urls::redacted(argument),
                _ if holds_secret => {}
                // Each client has its own way to name the project's folder.
                _ if let Some((_, below)) = argument.split_once('/').filter(|(top, below)| {
                    references::is_reference(&references::blanked(top)) && references::find(below).is_empty()
                }) =>
                {
                    kept += below
                }
                _ if variable => {}
                _ => kept += argument.trim().trim_start_matches("./"),
            }
            kept.push('\0');
        }
        format!("{} (arguments {})", self.target(), &crate::support::fingerprint::hex(kept.as_bytes())[..12])
    }

    /// The package and version, or the address, that its tools come from.
    pub fn source(&self) -> Option<String> {
        self.url.as_deref().map(urls::redacted).or_else(|| self.launch.source())
    }

    /// What it is, whatever starts or reaches it: an address, a package as an allow list spells it, or a script.
    pub fn subject(&self) -> String {
        let package = || self.launch.main()?.packages.first().map(Package::id);
        let address = self.endpoints().next().map(|url| urls::redacted(url));
        address.or_else(|| subject::of(&self.launch)).or_else(package).unwrap_or_else(|| self.target())
    }

    /// What it runs or connects to, without other arguments, so that it is safe to print.
    pub fn target(&self) -> String {
        let endpoint = self.endpoints().next().map(|url| urls::redacted(url));
        match (self.launch.describe(), endpoint) {
            (Some(launcher), Some(endpoint)) => format!("{launcher} {endpoint}"),
            (launcher, endpoint) => launcher.or(endpoint).unwrap_or_else(|| "nothing".to_owned()),
        }
    }
}
