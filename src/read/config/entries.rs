//! Finding the server entries of a document, under each key and in each shape that clients use.

use super::Reading;
use crate::support::syntax::{Member, Node, Place, Text};
use crate::support::words::listed;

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

/// Not a form's labels in a translation file, which have an entry's keys and words where the address should be.
fn is_real_entry(node: &Node) -> bool {
    let is_label = |url: &Text| !url.is_empty() && !url.contains([':', '$', '{', '<']);
    is_entry(node) && !node.text_of("url").is_some_and(is_label) && node.text_of("args").is_none()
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
        if member.is("mcp") {
            return self.mcp_table(&member.value);
        }
        let is_mcp_key = SERVER_KEYS.iter().any(|key| member.is(key));
        // `servers` and `extensions` mean too many other things below the top.
        let is_loose_key = depth == 0 && (member.is("servers") || member.is("extensions"));
        if !is_mcp_key && !is_loose_key {
            return false;
        }
        let (entries, strays) = listed_entries(&member.value);
        if !self.holds_servers(member, &entries, depth) {
            return false;
        }
        // A plugin may give the path of another file.
        let list = &member.value;
        let is_path = list.text().is_some_and(|path| path.contains(['.', '/']));
        if !(list.is_object() || list.is_array() || list.is_null() || is_path) {
            self.reading.flaw(&member.key, None, format!("`{}` is neither an object nor a list", member.key));
        }
        for stray in strays {
            self.reading.flaw(stray, None, "an entry in the list of servers has no name");
        }
        let is_server = |(_, entry): &(Text, Node)| !member.is("extensions") || is_entry(entry);
        self.found.entries.extend(entries.into_iter().filter(is_server));
        true
    }

    /// The vaguer the key and the file's name, the more the entries have to show.
    fn holds_servers(&self, member: &Member, entries: &[(Text, Node)], depth: usize) -> bool {
        let expected = self.reading.expects_config();
        let any = |test: &dyn Fn(&str, &Node) -> bool| entries.iter().any(|(name, entry)| test(name, entry));
        if member.is("extensions") {
            return any(&|_, entry| entry.get_any(&["cmd", "uri"]).is_some() && is_plainly_mcp("", entry));
        }
        if member.is("servers") {
            let own_file = self.reading.config.owns_file || self.reading.input.template_for.is_some();
            let is_detailed = |_: &str, entry: &Node| is_entry(entry) && entry.get_any(&["type", "args"]).is_some();
            return own_file || member.value.is_object() && (any(&is_plainly_mcp) || expected && any(&is_detailed));
        }
        let is_zed_extension = |_: &str, entry: &Node| entry.get("settings").is_some();
        any(&|_, entry| is_real_entry(entry)) || expected && (depth == 0 || any(&is_zed_extension))
    }

    /// `mcp` holds servers directly, or under `servers`, or only settings about them.
    fn mcp_table(&mut self, table: &Node) -> bool {
        let before = self.found.entries.len();
        let expected = self.reading.expects_config();
        for member in table.members() {
            let is_server = is_entry(&member.value) && (expected || member.value.get("type").is_some());
            // opencode's entry may only switch a server of another file on or off.
            let is_switch = expected && !member.is("servers") && member.value.get_any(&["enabled", "type"]).is_some();
            if is_server || is_switch {
                self.found.entries.push((member.key.clone(), member.value.clone()));
            } else if member.is("servers") || member.is("mcpServers") {
                let (entries, _) = listed_entries(&member.value);
                if expected || entries.iter().any(|(_, entry)| is_real_entry(entry)) {
                    self.found.entries.extend(entries);
                }
            }
        }
        self.found.entries.len() > before
    }

    /// A document that is the map of servers itself.
    fn bare(&mut self, root: &Node) {
        let input = self.reading.input;
        let name = crate::support::paths::file_name(&input.seen_as).to_lowercase();
        let sure = (name.contains("mcp") || name.starts_with("claude_desktop")) && self.reading.expects_config();
        if sure && is_entry(root) {
            self.found.entries.push((root.text_of("name").cloned().unwrap_or_else(|| unnamed(root)), root.clone()));
            return;
        }
        let (entries, _) = listed_entries(root);
        let proven = |(name, entry): &(Text, Node)| if sure { is_entry(entry) } else { is_plainly_mcp(name, entry) };
        let objects = entries.iter().filter(|(_, entry)| entry.is_object());
        let is_general_purpose = input.known.is_some_and(|known| known.shared);
        let holds_only_entries = || root.is_object() && objects.clone().all(|(_, entry)| is_entry(entry));
        if !is_general_purpose && entries.iter().any(proven) && (sure || holds_only_entries()) {
            let servers = objects.filter(|(name, entry)| is_entry(entry) || !listed(COMPANIONS, name));
            self.found.entries.extend(servers.cloned());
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
