//! Credentials anywhere below a node of a syntax tree, and in the comments around it.

use super::guessable::Surroundings;
use super::{Evidence, Hit, Secret, ValuePosition, in_value, known_in};
use crate::support::syntax::{self, Member, Node, Text};
use crate::support::words::listed;

const ENV_KEYS: &str = "env envs environment containerenv remoteenv";
const HEADER_KEYS: &str = "headers http_headers httpheaders";
const COMMAND_KEYS: &str = "command cmd args arguments entrypointargs";
const URL_KEYS: &str = "url serverurl httpurl uri";
/// Keys whose values are the names of variables. Only a value that is no name counts there.
const NAME_KEYS: &str =
    "env_vars env_keys env_http_headers env_key allowedenvvars bearer_token_env_var bearertokenenvvar";
/// Keys whose values are shown to people or to a model.
const PROSE_KEYS: &str = "description instructions prompt developer_instructions systemprompt comment _comment // note";
/// How often JSON inside a string is opened again.
const MAX_EMBEDDING: usize = 4;

/// Every kind of credential below `node`, which is stored under `key`.
pub fn in_tree(key: Option<&Text>, node: &Node) -> Vec<Secret> {
    let mut walk = Walk { found: Vec::new(), embedding: 0 };
    walk.node(key, node, key.map_or(ValuePosition::Field, |key| site_below(key, ValuePosition::Field)));
    walk.found
}

/// The known token formats in every key and string below `node`.
pub fn known_in_tree(node: &Node) -> Vec<Secret> {
    let mut found = Vec::new();
    node.walk(&mut |key, node| {
        found.extend(key.into_iter().flat_map(known_in));
        let in_string = node.text().into_iter().flat_map(known_in);
        found.extend(in_string.map(|secret| Secret { name: key.cloned(), ..secret }));
    });
    found
}

/// The credentials in comments.
pub fn in_comments(comments: &[Text]) -> Vec<Secret> {
    comments.iter().flat_map(|comment| in_value(None, comment, ValuePosition::Comment)).collect()
}

fn in_place_of_name(key: &Text, name: &Text) -> Option<Secret> {
    let random = || {
        Some(Hit::new(super::random_words(name).next()?, Evidence::Name).locate(name, Some(key), ValuePosition::Text))
    };
    known_in(name).pop().or_else(random)
}

fn site_below(key: &str, outer: ValuePosition) -> ValuePosition {
    match key.trim().to_lowercase().as_str() {
        _ if matches!(outer, ValuePosition::Env | ValuePosition::Header) => outer,
        key if listed(ENV_KEYS, key) => ValuePosition::Env,
        key if listed(HEADER_KEYS, key) => ValuePosition::Header,
        key if listed(COMMAND_KEYS, key) || listed("allow ask deny", key) => ValuePosition::Command,
        key if listed(URL_KEYS, key) => ValuePosition::Url,
        key if listed(PROSE_KEYS, key) => ValuePosition::Text,
        _ => ValuePosition::Field,
    }
}

struct Walk {
    found: Vec<Secret>,
    embedding: usize,
}

impl Walk {
    fn node(&mut self, key: Option<&Text>, node: &Node, site: ValuePosition) {
        if let Some(text) = node.scalar() {
            self.string(key, text, site);
        }
        // In `{"name": "API_KEY", "value": "…"}` and a prompted input's `default`, a sibling holds the name.
        let label = node.get_any(&["name", "id", "key", "envVar"]).and_then(Node::text);
        let prompted = node.member("password").filter(|member| member.value.flag() == Some(true)).map(|m| &m.key);
        let (first, mut own) = (self.found.len(), Vec::new());
        for member in node.members() {
            self.found.extend(known_in(&member.key));
            if member.key.len() < 24 && listed(NAME_KEYS, &member.key.to_lowercase()) {
                member.value.walk(&mut |_, node| {
                    self.found.extend(node.text().and_then(|name| in_place_of_name(&member.key, name)))
                });
                continue;
            }
            let labelled = member.is("value") || member.is("default");
            let label = label.filter(|label| super::names::naming(label).is_some()).or(prompted).or(label).or(key);
            let name = label.filter(|_| labelled).unwrap_or(&member.key);
            own.resize(self.found.len() - first, false);
            self.node(Some(name), &member.value, site_below(&member.key, site));
            own.resize(self.found.len() - first, is_part_of_entry(member));
        }
        if own.contains(&true) && !matches!(site, ValuePosition::Env | ValuePosition::Header) {
            let secrets = self.found[first..].iter_mut().zip(own).filter_map(|(secret, own)| own.then_some(secret));
            surroundings(node).settle(secrets.collect());
        }
        self.items(
            node.items(),
            if site == ValuePosition::Command && is_argument_list(key) { ValuePosition::Argument } else { site },
        );
    }

    fn items(&mut self, items: &[Node], site: ValuePosition) {
        let text_at = |index: Option<usize>| items.get(index?)?.text();
        for (index, item) in items.iter().enumerate() {
            let (previous, earlier) = (text_at(index.checked_sub(1)), text_at(index.checked_sub(2)));
            let is_flag = |word: &&Text| word.starts_with('-') && !word.contains(['=', ' ']);
            // `mcp-proxy` takes a header as two arguments.
            let header = earlier.is_some_and(|flag| matches!(flag.as_str(), "-H" | "--headers"));
            let name = previous.filter(|word| is_flag(word) || header && !word.contains(['=', ':', ' ']));
            let is_value = item.scalar().is_some_and(|word| !word.starts_with("--"));
            self.node(name.filter(|_| is_value), item, site);
        }
    }

    fn string(&mut self, key: Option<&Text>, text: &Text, site: ValuePosition) {
        let Some(root) = syntax::embedded_json(text).filter(|_| self.embedding < MAX_EMBEDDING) else {
            return self.found.extend(in_value(key, text, site));
        };
        let first = self.found.len();
        self.embedding += 1;
        self.node(None, &root, site);
        self.embedding -= 1;
        for secret in &mut self.found[first..] {
            (secret.site, secret.holder) = (site, text.clone());
        }
    }
}

/// Whether a member describes the same service as its siblings: a plain value, `env`, `headers` or `args`.
fn is_part_of_entry(member: &Member) -> bool {
    let key = member.key.trim().to_lowercase();
    member.value.scalar().is_some() || [ENV_KEYS, HEADER_KEYS, COMMAND_KEYS].iter().any(|keys| listed(keys, &key))
}

fn surroundings(entry: &Node) -> Surroundings {
    let mut surroundings = Surroundings::default();
    for member in entry.members().iter().filter(|member| is_part_of_entry(member)) {
        let mut flag = String::new();
        member.value.walk(&mut |key, node| {
            let Some(value) = node.scalar() else { return };
            let outer = if member.value.is_array() { &flag } else { member.key.as_str() };
            surroundings.read(key.map_or(outer, Text::as_str), value);
            flag = if value.starts_with('-') && !value.contains('=') { value.to_string() } else { String::new() };
        });
    }
    surroundings
}

fn is_argument_list(key: Option<&Text>) -> bool {
    key.is_some_and(|key| listed(COMMAND_KEYS, &key.trim().to_lowercase()))
}
