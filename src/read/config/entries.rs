//! Finding the server entries of a document, under each key and in each shape that clients use.

use super::Reading;
use crate::syntax::{Member, Node, Place, Text};
use crate::words::listed;

const SERVER_KEYS: &[&str] = &[
    "mcpServers",
    "mcp_servers",
    "mcp-servers",
    "context_servers",
    "mcp.servers",
    "amp.mcpServers",
    "managedMcpServers",
];
/// Keys that sit beside the servers in a file that is nothing but MCP config.
const COMPANIONS: &str = "$schema inputs sandbox env projects name version description";

#[derive(Default)]
pub struct Found {
    pub entries: Vec<(Text, Node)>,
    /// The document holds the servers and little else.
    pub fills_root: bool,
}

pub fn find(reading: &mut Reading, root: &Node) -> Found {
    let mut search = Search { found: Found::default(), reading, lists: 0 };
    search.below(root, 0);
    if let Some(config) = root.at(&["server", "mcp_config"]) {
        search.found.entries.extend(root.text_of("name").map(|name| (name.clone(), config.clone())));
    }
    let others = root.members().iter().filter(|member| !listed(COMPANIONS, &member.key)).count();
    search.found.fills_root = others <= search.lists && !search.found.entries.is_empty();
    if search.lists == 0 && search.found.entries.is_empty() {
        search.bare(root);
    }
    search.found
}

/// Whether a node has what starts or reaches a server.
fn is_entry(node: &Node) -> bool {
    let node = node.get("transport").filter(|inner| inner.is_object()).unwrap_or(node);
    let names_program =
        |command: &Node| command.text().is_some() || command.is_array() || command.get("path").is_some();
    node.get_any(&["command", "cmd", "container"]).is_some_and(names_program)
        || node.get_any(super::server::URL_KEYS).is_some_and(|url| url.text().is_some())
}

/// A form's labels in a translation file have an entry's keys, with words where the address should be.
fn is_labels(node: &Node) -> bool {
    node.text_of("url").is_some_and(|url| !url.is_empty() && !url.contains([':', '$', '{', '<']))
        || node.text_of("args").is_some()
}

/// Whether an entry shows by itself that it is an MCP server, and not a language server or a web service.
fn is_plainly_mcp(name: &str, node: &Node) -> bool {
    let mut mentions = name.to_lowercase().contains("mcp");
    node.walk(&mut |_, value| {
        let lower = value.text().map(|text| text.to_lowercase()).unwrap_or_default();
        mentions |= lower.contains("mcp") || lower.contains("modelcontextprotocol");
    });
    let kind = node.text_of("type").map_or("", Text::as_str);
    let typed = listed("stdio sse streamable-http streamable_http streamableHttp", kind);
    let launched = node.get("args").is_some_and(Node::is_array) || node.get("command").is_some_and(Node::is_array);
    let addressed = node.get_any(super::server::URL_KEYS).is_some()
        && (listed("http ws remote", kind) || node.members().len() <= 2);
    is_entry(node) && (typed || mentions && (launched || addressed))
}

struct Search<'a, 'b> {
    reading: &'a mut Reading<'b>,
    found: Found,
    /// How many top-level keys hold servers.
    lists: usize,
}

impl Search<'_, '_> {
    fn below(&mut self, node: &Node, depth: usize) {
        for member in node.members() {
            let before = self.found.entries.len();
            let is_list = self.member(member, depth);
            if !is_list {
                self.below(&member.value, depth + 1);
            }
            self.lists += usize::from(depth == 0 && (is_list || self.found.entries.len() > before));
        }
        for item in node.items() {
            self.below(item, depth + 1);
        }
    }

    /// Reads a member if it is a list of servers.
    fn member(&mut self, member: &Member, depth: usize) -> bool {
        let expected = self.reading.expects_config();
        let is_mcp_key = SERVER_KEYS.iter().any(|key| member.is(key));
        if !is_mcp_key && !member.is("servers") && !member.is("mcp") && !member.is("extensions") {
            return false;
        }
        let (entries, strays) = listed_entries(&member.value);
        let any = |test: &dyn Fn(&str, &Node) -> bool| entries.iter().any(|(name, entry)| test(name, entry));
        let own_file = self.reading.config.owns_file || self.reading.input.template_for.is_some();
        let accepted = match () {
            () if is_mcp_key => {
                expected && depth == 0
                    || any(&|_, entry| {
                        is_entry(entry) && !is_labels(entry) || expected && entry.get("settings").is_some()
                    })
            }
            () if member.is("mcp") => return self.mcp_table(&member.value),
            () if member.is("servers") && depth == 0 && own_file => true,
            () if member.is("servers") => {
                depth == 0
                    && (member.value.is_object() && any(&is_plainly_mcp)
                        || expected
                            && member.value.is_object()
                            && any(&|_, entry| is_entry(entry) && entry.get("type").or(entry.get("args")).is_some()))
            }
            () => depth == 0 && any(&|_, entry| entry.get_any(&["cmd", "uri"]).is_some() && is_plainly_mcp("", entry)),
        };
        if !accepted {
            return false;
        }
        // A plugin may give the path of another file, and an agent the name of a server.
        if !member.value.is_object()
            && !member.value.is_array()
            && !member.value.text().is_some_and(|path| path.contains(['.', '/']))
            && !member.value.is_null()
        {
            self.reading.flaw(&member.key, None, format!("`{}` is neither an object nor a list", member.key));
        }
        for stray in strays {
            self.reading.flaw(stray, None, "an entry in the list of servers has no name");
        }
        let is_server = |(_, entry): &(Text, Node)| !member.is("extensions") || is_entry(entry);
        self.found.entries.extend(entries.into_iter().filter(is_server));
        true
    }

    /// `mcp` holds servers directly, or under `servers`, or only settings about them.
    fn mcp_table(&mut self, table: &Node) -> bool {
        let before = self.found.entries.len();
        let expected = self.reading.expects_config();
        for member in table.members() {
            let switch_only = expected && member.value.get_any(&["enabled", "type"]).is_some();
            if is_entry(&member.value) && (expected || member.value.get("type").is_some())
                || switch_only && !member.is("servers")
            {
                self.found.entries.push((member.key.clone(), member.value.clone()));
            } else if member.is("servers") || member.is("mcpServers") {
                let (entries, _) = listed_entries(&member.value);
                if expected || entries.iter().any(|(_, entry)| is_entry(entry) && !is_labels(entry)) {
                    self.found.entries.extend(entries);
                }
            }
        }
        self.found.entries.len() > before
    }

    /// A document that is the map of servers itself.
    fn bare(&mut self, root: &Node) {
        let input = self.reading.input;
        let name = input.path.rsplit('/').next().unwrap_or_default().to_lowercase();
        let sure = (name.contains("mcp") || name.starts_with("claude_desktop")) && self.reading.expects_config();
        if sure && is_entry(root) {
            self.found.entries.push((root.text_of("name").cloned().unwrap_or_else(|| unnamed(root)), root.clone()));
            return;
        }
        let (entries, _) = listed_entries(root);
        let proven = |(name, entry): &(Text, Node)| if sure { is_entry(entry) } else { is_plainly_mcp(name, entry) };
        let objects = entries.iter().filter(|(_, entry)| entry.is_object());
        if input.known.is_none_or(|known| !known.shared)
            && entries.iter().any(proven)
            && (sure || objects.clone().all(|(_, entry)| is_entry(entry)) && root.is_object())
        {
            self.found
                .entries
                .extend(objects.filter(|(name, entry)| is_entry(entry) || !listed(COMPANIONS, name)).cloned());
            self.found.fills_root = true;
        }
    }
}

fn unnamed(entry: &Node) -> Text {
    let start = entry.place.span.start();
    Text::standing_for("(unnamed)", &Place::new(&entry.place.file, start..start + 1))
}

/// The named entries of a map or a list, and the items that have no name.
fn listed_entries(list: &Node) -> (Vec<(Text, Node)>, Vec<&Node>) {
    let is_note = |member: &&Member| !member.value.is_object() && member.key.starts_with(['/', '_', '$', '#']);
    let pairs = |map: &'_ Node| -> Vec<_> {
        map.members().iter().filter(|member| !is_note(member)).map(|m| (m.key.clone(), m.value.clone())).collect()
    };
    let (mut entries, mut strays) = (pairs(list), Vec::new());
    for item in list.items().iter().filter(|item| item.text().is_none()) {
        match item.get_any(&["name", "id"]).and_then(Node::scalar) {
            Some(name) => entries.push((name.clone(), item.clone())),
            None if is_entry(item) => entries.push((unnamed(item), item.clone())),
            // Continue's `uses` names a block that is kept elsewhere.
            None if item.get("uses").is_some() => {}
            None if item.is_object() => entries.extend(pairs(item)),
            None => strays.push(item),
        }
    }
    (entries, strays)
}
