//! A client's configuration, whatever shape its client gives it.

mod approvals;
mod ci_agent;
mod entries;
mod job_condition;
mod overrides;
mod permissions;
mod plugins;
mod protections;
mod server;
mod triggers;
mod workflow;

use std::collections::HashMap;

pub use triggers::{INLINE_COMMAND, trigger};

use super::parse::Parsed;
use crate::detect::clients::{self, Client};
use crate::detect::secrets::{self, Secret};
use crate::model::{Config, Consequence, Flaw, FlawKind, MAX_NAME_BYTES, NAME_TOO_LONG, Reference, Setting};
use crate::repo::discover::{Input, Origin, Role};
use crate::support::paths::file_name;
use crate::support::syntax::{Node, Place, Span, SyntaxError, Text};

pub struct Reading<'a> {
    input: &'a Input,
    pub config: Config,
    pub secrets: Vec<Secret>,
    pub flaws: Vec<Flaw>,
    pub references: Vec<Reference>,
    /// The parts that could not be read, such as a config inside a string that does not parse.
    pub unread: Vec<SyntaxError>,
}

/// `None` unless the file is a client's own, or holds servers or client settings.
pub fn read<'a>(input: &'a Input, parsed: &Parsed) -> Option<Reading<'a>> {
    let client = client_of(input, &parsed.roots);
    let own_path = input.known.is_some_and(|known| !known.shared) || input.role == Role::Env;
    let whole = Text::of(parsed.source.file());
    let folder = crate::support::paths::above(&input.seen_as, input.known.map_or(1, |known| known.depth));
    let project = input.template_for.is_none().then(|| folder.to_owned());
    let config = Config::new(client, own_path, project);
    let mut reading =
        Reading { input, config, secrets: Vec::new(), flaws: Vec::new(), references: Vec::new(), unread: Vec::new() };
    if parsed.roots.is_empty() && client.is(&clients::CODEX) {
        approvals::codex_rules(&mut reading, &parsed.source);
    }
    if client.is(&clients::CLAUDE_CODE) && input.role == Role::Instructions && !input.seen_as.contains("agents/") {
        triggers::inline_commands(&mut reading, &whole);
    }
    if client.is(&clients::GEMINI) && input.seen_as.ends_with(".toml") {
        triggers::braced_commands(&mut reading, &whole);
    }
    if input.role == Role::Script {
        triggers::loads_code(&mut reading, &Text::standing_for(file_name(&input.seen_as), &whole.place_of(0..0)));
    }
    for root in &parsed.roots {
        if client.is(&clients::WORKFLOW) && input.role == Role::Data {
            workflow::read(&mut reading, root);
        } else {
            reading.document(root);
        }
    }
    reading.note_unread_commands();
    (own_path || reading.has_content()).then_some(reading)
}

fn client_of(input: &Input, roots: &[Node]) -> &'static Client {
    let has = |key| roots.iter().any(|root| root.get(key).is_some());
    match input.known.map(|known| known.client).or(input.template_for) {
        Some(client) if client.is(&clients::CLAUDE_CODE) && has("servers") && !has("mcpServers") => {
            &clients::VISUAL_STUDIO
        }
        Some(client) => client.in_frontmatter.filter(|_| input.role == Role::Instructions).unwrap_or(client),
        None => &clients::UNKNOWN,
    }
}

impl Reading<'_> {
    pub fn has_content(&self) -> bool {
        !self.config.is_empty()
            || !self.flaws.is_empty()
            || !self.unread.is_empty()
            || !self.references.is_empty()
            || (self.config.client.is(&clients::WORKFLOW) || self.config.owns_file) && !self.secrets.is_empty()
    }

    /// Whether a key may be taken at its word. In a file met by chance, `servers` or `hooks` can mean anything.
    fn expects_config(&self) -> bool {
        self.input.known.is_some() || self.input.template_for.is_some() || self.input.origin != Origin::Walk
    }

    fn document(&mut self, root: &Node) {
        let first_server = self.config.servers.len();
        let mut found = entries::find(self, root);
        for (name, _) in found.entries.extract_if(.., |(name, _)| name.len() > MAX_NAME_BYTES) {
            self.unread.push(SyntaxError::limit(name.place(), NAME_TOO_LONG));
        }
        // A file that holds little besides its servers is all config, as a client's own file is.
        self.config.owns_file |=
            self.input.known.is_none() && (found.fills_root || permissions::is_claude_settings(root));
        self.config.owns_file |= file_name(&self.input.seen_as) == "server.json" && is_registry_record(root);
        for (name, entry) in &found.entries {
            let server = server::read(self, name, entry);
            approvals::of_server(self, &server);
            protections::of_server(self, &server);
            self.config.servers.push(server);
        }
        let settings = root.get("settings").filter(|_| self.input.seen_as.ends_with(".code-workspace")).unwrap_or(root);
        if self.expects_config() || !found.entries.is_empty() || permissions::is_claude_settings(root) {
            permissions::read(self, settings);
            approvals::of_client(self, settings);
            protections::read(self, settings);
            triggers::read(self, settings);
            plugins::read(self, root);
            if self.config.owns_file || self.config.client.is(&clients::WORKFLOW) {
                overrides::read(self, settings);
            }
        }
        // A workspace file keeps its tasks beside its settings.
        if let Some(tasks) = root.get("tasks").filter(|tasks| tasks.is_object() && self.expects_config()) {
            triggers::read(self, tasks);
        }
        if self.config.owns_file && !root.is_object() && found.entries.is_empty() {
            self.flaw(root, None, "the top level is not an object");
        }
        self.scan(root, &found.entries, first_server);
    }

    /// Looks for secrets and duplicate keys: everywhere in a file that is all config, else only in its MCP parts.
    fn scan(&mut self, root: &Node, entries: &[(Text, Node)], first_server: usize) {
        let (first_secret, first_flaw) = (self.secrets.len(), self.flaws.len());
        let mut scopes: Vec<(Option<&Text>, &Node)> = vec![(None, root)];
        if !self.config.owns_file && !self.config.client.is(&clients::WORKFLOW) {
            let members = ["hooks", "inputs", "containerEnv", "remoteEnv"].iter().filter_map(|key| root.member(key));
            scopes = members.map(|member| (Some(&member.key), &member.value)).collect();
            scopes.extend(setting(root, "mcp.inputs").map(|inputs| (None, inputs)));
            scopes.extend(entries.iter().map(|(_, entry)| (None, entry)));
        }
        for (key, node) in scopes {
            self.secrets.extend(secrets::in_tree(key, node));
            node.walk(&mut |_, node| self.flaws.extend(duplicate_keys(node)));
        }
        let owners = owners(entries);
        let owner = |span: Span| {
            let index = owners.partition_point(|(known, _)| known.start() <= span.start()).checked_sub(1)?;
            owners
                .get(index)
                .filter(|(known, _)| known.overlaps(span))
                .map(|(_, entry)| &self.config.servers[first_server + entry])
        };
        for secret in &mut self.secrets[first_secret..] {
            secret.server = owner(secret.value.span()).map(|server| server.name.to_string());
        }
        let names: Vec<_> =
            self.flaws[first_flaw..].iter().map(|flaw| owner(flaw.place.span).map(|s| s.name.to_string())).collect();
        self.flaws[first_flaw..].iter_mut().zip(names).for_each(|(flaw, name)| flaw.server = name);
    }

    /// Notes a file that the client loads as part of this one.
    fn refer(&mut self, path: &Text, role: Role, required: bool) {
        self.references.push(Reference { path: path.trimmed(), role, required });
    }

    fn note_unread_commands(&mut self) {
        let running = self.config.servers.iter().filter(|server| !server.disabled).flat_map(|server| server.readings());
        let launches =
            running.map(|server| &server.launch).chain(self.config.triggers.iter().map(|trigger| &trigger.launch));
        let starts = launches.filter_map(|launch| launch.unread.as_ref()).map(Text::place);
        let first = starts.chain(self.config.conducts().filter_map(|conduct| conduct.unread.clone())).next();
        self.unread.extend(first.map(|start| SyntaxError::limit(start, crate::detect::command::TOO_DEEP)));
    }

    fn flaw(&mut self, place: impl Into<Place>, server: Option<&str>, what: impl Into<String>) {
        let (place, server) = (place.into(), server.map(str::to_owned));
        self.flaws.push(Flaw { place, server, kind: FlawKind::Shape(what.into()) });
    }

    fn set(&mut self, place: impl Into<Place>, key: &str, server: Option<&str>, consequence: Consequence) {
        self.config.settings.push(Setting {
            place: place.into(),
            key: key.to_owned(),
            server: server.map(str::to_owned),
            consequence,
        });
    }
}

/// Whether a document is a server's record for the MCP registry.
fn is_registry_record(root: &Node) -> bool {
    root.text_of("name").is_some_and(|name| name.contains('/'))
        && root.get_any(&["packages", "remotes"]).is_some_and(Node::is_array)
}

/// Each key and value of the entries with its entry's index, in file order. A TOML table need not be contiguous.
fn owners(entries: &[(Text, Node)]) -> Vec<(Span, usize)> {
    let mut spans = Vec::new();
    for (index, (name, entry)) in entries.iter().enumerate() {
        spans.push((name.span(), index));
        entry
            .walk(&mut |key, node| spans.extend(key.into_iter().chain(node.scalar()).map(|text| (text.span(), index))));
    }
    spans.sort_unstable();
    spans
}

pub fn duplicate_keys(object: &Node) -> Vec<Flaw> {
    let mut seen = HashMap::new();
    // People repeat a key such as `//` to write comments in JSON.
    let is_comment = |key: &str| {
        key.trim_start_matches(['_', '$']).to_lowercase().starts_with("comment") || key.starts_with(['/', '#'])
    };
    let keys = object.members().iter().map(|member| &member.key).filter(|_| object.members().len() > 1);
    let repeated =
        keys.filter_map(|key| Some((key, seen.insert(key.as_str(), key)?))).filter(|(key, _)| !is_comment(key));
    let flaw = |(key, first): (&Text, &Text)| Flaw {
        place: key.place(),
        server: None,
        kind: FlawKind::DuplicateKey { key: key.clone(), first: first.place() },
    };
    repeated.map(flaw).collect()
}

/// The strings of a list, or the one string that stands in for a list.
fn strings(node: Option<&Node>) -> impl Iterator<Item = &Text> {
    node.into_iter().flat_map(|node| std::iter::once(node).chain(node.items())).filter_map(Node::text)
}

/// The value of a setting whose key may be dotted, nested, or both.
fn setting<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    let mut nested = key.match_indices('.').filter_map(|(at, _)| setting(node.get(&key[..at])?, &key[at + 1..]));
    node.get(key).or_else(|| nested.next())
}
