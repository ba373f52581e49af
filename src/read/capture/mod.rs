//! Saved tool lists, in each shape that people save them.

mod passages;
mod schema;
mod tool;

use rayon::prelude::*;
pub use tool::read_tool;

use crate::model::{Capture, CaptureOrigin, Known, Offering};
use crate::repo::discover::{self, Input, Origin, Role};
use crate::support::paths;
use crate::support::syntax::{Member, Node, Place};

const SCHEMA_KEYS: &[&str] = &["inputSchema", "input_schema"];
const OFFERINGS: &[(&str, &[&str])] = &[
    ("prompt", &["prompts"]),
    ("resource", &["resources"]),
    ("resource template", &["resourceTemplates", "resource_templates", "templates"]),
];

/// A file that is saved for its tool lists has them above this depth, as in `servers[0].tools`.
const SAVED_DEPTH: usize = 3;

/// The captures that a file's top-level values hold.
///
/// A file that was `named` as a capture needs less proof than one met in a walk.
pub fn read(roots: &[Node], named: bool) -> Vec<Capture> {
    let Some(path) = roots.first().map(|first| &first.place.file.path) else { return Vec::new() };
    let named = named || paths::file_name(path).to_ascii_lowercase().contains(".tools.");
    let mut pages = Vec::new();
    for root in roots {
        let is_page = |item: &Node| item.get_any(&["result", "tools", "jsonrpc"]).is_some() && !is_tool(item);
        let outputs = root.get("output").map(Node::items).unwrap_or_default();
        if root.items().iter().any(is_page) {
            pages.extend(root.items().iter().flat_map(pages_of));
        } else {
            pages.extend(pages_of(root));
        }
        pages.extend(outputs.iter().filter(|item| item.get("server_label").is_some()).cloned());
    }

    let is_reply = roots.iter().any(|root| root.get("jsonrpc").is_some());
    if pages.iter().any(|page| lists_tools(page, named) || lists_offerings(page, named || is_reply)) {
        return Vec::from_iter(from_pages(&pages, paths::stem(path), CaptureOrigin::Listing));
    }
    let mut captures = Vec::new();
    // A recording's lists are read with its conversations.
    for root in roots.iter().filter(|root| root.at(&["log", "entries"]).is_none()) {
        nested(root, paths::stem(path), if named { usize::MAX } else { SAVED_DEPTH }, &mut captures);
    }
    captures
}

/// Tool lists at any depth, as inventories and reports of several servers hold them.
///
/// One that lies more than `levels` down is only quoted there.
fn nested(node: &Node, server: &str, levels: usize, captures: &mut Vec<Capture>) {
    let server = node.text_of("name").map_or(server, |name| name);
    let is_mcp_tool =
        |tool: &Node| tool.get("inputSchema").is_some_and(Node::is_object) && tool.text_of("description").is_some();
    if node.get("tools").is_some_and(|tools| entries_of(tools).iter().any(is_mcp_tool)) {
        let origin = if levels == 0 { CaptureOrigin::Quoted } else { CaptureOrigin::Listing };
        return captures.extend(from_pages(std::slice::from_ref(node), server, origin));
    }
    let levels = levels.saturating_sub(1);
    node.items().iter().for_each(|item| nested(item, server, levels, captures));
    for member in node.members().iter().filter(|member| member.value.is_object() || member.value.is_array()) {
        let is_wrapper = ["data", "result", "response", "body", "servers", "mcp"].iter().any(|key| member.is(key));
        nested(&member.value, if is_wrapper { server } else { &member.key }, levels, captures);
    }
}

/// The tools of a list, or of a map from their names.
fn entries_of(tools: &Node) -> Vec<Node> {
    let named = tools.members().iter().filter(|member| member.value.is_object()).map(|Member { key, value }| {
        let name = Member {
            key: crate::support::syntax::Text::standing_for("name", &key.place()),
            value: Node::string(key.clone()),
        };
        Node::object(
            value.place.clone(),
            value.get("name").is_none().then_some(name).into_iter().chain(value.members().to_vec()).collect(),
        )
    });
    tools.items().iter().cloned().chain(named).collect()
}

/// What a file holds where a capture was to be saved and none was. `None` if it need not be one.
pub fn failure(input: &Input, roots: &[Node]) -> Option<&'static str> {
    let is_meant = input.role == Role::Capture || input.path == "-" || discover::is_named_as_capture(&input.seen_as);
    let is_error = |root: &Node| root.get("error").is_some() && (is_meant || root.get("jsonrpc").is_some());
    match () {
        () if roots.iter().any(is_error) && (is_meant || input.origin == Origin::Named) => Some("holds an error"),
        () if roots.is_empty() && is_meant => Some("is empty, as a failed capture leaves it,"),
        () => (input.role == Role::Capture).then_some("holds something else"),
    }
}

/// Joins the results of `initialize` or `server/discover` and of the list calls, in the order that they were given.
///
/// `server` stands in where no page names the server. `None` where no page lists tools.
pub fn from_pages(pages: &[Node], server: &str, origin: CaptureOrigin) -> Option<Capture> {
    let lists_under = |keys: &[&str]| -> Vec<(&Node, &Member)> {
        pages.iter().filter_map(|page| Some((page, keys.iter().find_map(|key| page.member(key))?))).collect()
    };
    let lists = Some(lists_under(&["tools"])).filter(|lists| !lists.is_empty() || origin != CaptureOrigin::Listing);
    let lists = lists.unwrap_or_else(|| lists_under(&["prompts", "resources", "resourceTemplates"]));
    let (last, _) = lists.last()?;
    let entries: Vec<Node> = lists.iter().flat_map(|(page, _)| page.all("tools")).flat_map(entries_of).collect();
    let entries: Vec<&Node> = entries.iter().filter(|entry| !is_built_in(entry)).collect();
    let known = known_fields(pages, &entries);
    let read: Vec<_> = entries.par_iter().with_min_len(16).map(|entry| read_tool(entry, known)).collect();
    let unread = entries.iter().zip(&read).filter(|(_, tool)| tool.is_none());
    let malformed: Vec<Place> = unread.map(|(entry, _)| entry.place.clone()).collect();

    let identity = pages.iter().find_map(identity);
    let name = identity.and_then(|identity| identity.text_of("name").or(identity.text()));
    let name = name.or_else(|| last.text_of("server_label")).filter(|name| !name.trim().is_empty());
    let place = name.unwrap_or(&lists[0].1.key).place();
    let tools = read.into_iter().flatten().collect();
    let mut capture = Capture::new(name.map_or(server, |name| name).to_owned(), place, origin, tools);
    capture.malformed = malformed;
    capture.reported_name = identity.and_then(|identity| identity.text_of("reportedName")).cloned();
    capture.version = identity.and_then(|identity| identity.text_of("version")).cloned();
    capture.source = pages.iter().find_map(|page| page.text_of("capturedFrom")).cloned();
    capture.instructions = pages.iter().chain(identity).find_map(|page| page.text_of("instructions")).cloned();
    for field in ["name", "title", "description"] {
        capture.passages.extend(identity.and_then(|node| node.member(field)).iter().flat_map(|m| passages::of(m)));
    }
    capture.offerings = pages.iter().flat_map(offerings).collect();
    capture.open_cursor = ["nextCursor", "next_cursor"].iter().find_map(|key| last.member(key)).map(|m| m.key.place());
    Some(capture)
}

/// The results that one top-level value holds. A bundle's stored results stand in for its bare list of names.
fn pages_of(root: &Node) -> Vec<Node> {
    let stored = |method| root.at(&["_meta", "com.microsoft.windows", "static_responses", method]);
    match stored("tools/list") {
        Some(list) => stored("initialize").into_iter().chain([list]).map(page).collect(),
        None => vec![page(root)],
    }
}

/// One result as an object with `tools`.
fn page(root: &Node) -> Node {
    let inner = root.get("result").unwrap_or(root);
    let tools = match () {
        () if inner.is_array() => inner.clone(),
        () if is_tool(inner) && inner.get("tools").is_none() => Node::array(inner.place.clone(), vec![inner.clone()]),
        () => return inner.clone(),
    };
    let opening = Place::new(&inner.place.file, inner.place.span.start()..inner.place.span.start() + 1);
    let key = crate::support::syntax::Text::standing_for("tools", &opening);
    Node::object(inner.place.clone(), vec![Member { key, value: tools }])
}

fn is_tool(node: &Node) -> bool {
    let is_function = node.text_of("type").is_some_and(|kind| kind.as_str() == "function");
    let definition = node.get("function").filter(|_| is_function).unwrap_or(node);
    let schema = definition.get_any(SCHEMA_KEYS).or_else(|| definition.get("parameters").filter(|_| is_function));
    // Docker's registry lists arguments in place of a schema.
    let arguments = definition.get("arguments").map(Node::items).unwrap_or_default();
    let lists_arguments = arguments.iter().any(|argument| argument.get("name").and(argument.get("desc")).is_some());
    definition.text_of("name").is_some()
        && (schema.is_some_and(Node::is_object) || lists_arguments && definition.get("description").is_some())
}

/// A model provider's own tool, such as `{"type": "web_search"}`, which has no definition to read.
fn is_built_in(entry: &Node) -> bool {
    let provided = entry.text_of("type").is_some_and(|kind| !matches!(kind.as_str(), "function" | "custom"));
    provided
        && entry.get_any(&["description", "title", "function", "parameters"]).or(entry.get_any(SCHEMA_KEYS)).is_none()
}

fn is_bundle_manifest(page: &Node) -> bool {
    page.at(&["server", "mcp_config"]).is_some()
}

fn lists_tools(page: &Node, named: bool) -> bool {
    let Some(tools) = page.get("tools").filter(|tools| tools.is_array()) else { return false };
    let described = |tool: &Node| tool.text_of("name").is_some();
    let vouched = named
        || paths::file_name(&page.place.file.path) == "tools.json"
            && tools.items().iter().any(|tool| tool.get("arguments").is_some())
        || is_bundle_manifest(page)
        || page.get_any(&["protocolVersion", "serverInfo"]).is_some();
    tools.items().iter().any(is_tool) || vouched && (tools.items().is_empty() || tools.items().iter().any(described))
}

/// A reply to `prompts/list`, `resources/list` or `resources/templates/list`.
fn lists_offerings(page: &Node, vouched: bool) -> bool {
    let items =
        |key| page.get(key).map(Node::items).unwrap_or_default().iter().filter(|item| item.text_of("name").is_some());
    let vouched = vouched || page.get("tools").is_some_and(|tools| tools.is_array() && tools.items().is_empty());
    let has_arguments =
        |prompt: &Node| prompt.get("arguments").is_some_and(Node::is_array) && page.members().len() <= 2;
    items("prompts").any(|prompt| vouched || has_arguments(prompt))
        || items("resources").any(|resource| vouched && resource.get("uri").is_some())
        || items("resourceTemplates").any(|template| template.get("uriTemplate").is_some())
}

/// Export formats drop fields, which must not read as "this server gives none".
fn known_fields(pages: &[Node], entries: &[&Node]) -> Known {
    let annotated = entries.iter().any(|entry| entry.get("annotations").is_some());
    let mcp_shaped = entries.iter().any(|entry| entry.get("inputSchema").is_some());
    Known { hints: annotated || mcp_shaped && !pages.iter().any(is_bundle_manifest), ..Known::ALL }
}

fn identity(page: &Node) -> Option<&Node> {
    if is_bundle_manifest(page) {
        return Some(page);
    }
    page.get_any(&["server", "serverInfo"]).or_else(|| page.at(&["_meta", "io.modelcontextprotocol/serverInfo"]))
}

fn offerings(page: &Node) -> Vec<Offering> {
    let mut found = Vec::new();
    for (kind, keys) in OFFERINGS {
        for item in keys.iter().flat_map(|key| page.all(key)).flat_map(Node::items) {
            let passages: Vec<_> = item.members().iter().flat_map(passages::of).collect();
            let name = item.text_of("name").or(passages.first().map(|passage| &passage.text)).cloned();
            found.extend(name.map(|name| Offering { kind, name, passages, definition: item.clone() }));
        }
    }
    found
}
