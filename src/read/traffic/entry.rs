//! The entries of a HAR file that carry MCP, with their bodies decoded.

use std::collections::HashSet;

use base64::Engine;
use jiff::Timestamp;
use url::Url;

use super::misdecoded;
use crate::detect::secrets;
use crate::model::traffic::{Gap, GapKind};
use crate::support::order::Order;
use crate::support::protocol::{METHOD_HEADER, SESSION_HEADER, VERSION_HEADER};
use crate::support::sse;
use crate::support::syntax::{self, Node, Syntax, Text};
use crate::support::words::listed;

/// Methods that no other JSON-RPC protocol has.
const METHODS: &str = "server/discover tools/list tools/call prompts/list prompts/get resources/list resources/read \
    resources/templates/list notifications/initialized subscriptions/listen";

pub struct Recording<'a> {
    /// In the order that they started.
    pub entries: Vec<Entry<'a>>,
    pub gaps: Vec<Gap>,
}

pub struct Entry<'a> {
    pub request: &'a Node,
    pub url: &'a Text,
    pub is_post: bool,
    /// The JSON-RPC messages of the request's body, and of the response's.
    pub sent: Vec<Node>,
    pub received: Vec<Node>,
    /// The response's bodies or events that hold no whole message.
    pub unparsed: Vec<Text>,
    /// 0 where no response came.
    pub status: u16,
    /// Where an HTTP+SSE stream tells its client to post.
    pub posts_to: Option<String>,
    response: Option<&'a Node>,
}

/// `None` where no entry carries MCP.
pub fn read_all<'a>(nodes: impl Iterator<Item = &'a Node>) -> Option<Recording<'a>> {
    let (mut entries, mut gaps) = (Vec::new(), Vec::new());
    let mut started = Timestamp::MIN;
    for node in nodes {
        // An entry without a readable time stays behind the one before it.
        started = node.text_of("startedDateTime").and_then(|time| time.trim().parse().ok()).unwrap_or(started);
        match node.get("request").and_then(|request| Some((request, request.text_of("url")?))) {
            Some((request, url)) => entries.extend(Entry::read(node, request, url).map(|entry| (started, entry))),
            None => gaps.push(Gap { kind: GapKind::Entry, place: node.place.clone(), server: None, tool: None }),
        }
    }
    entries.order_by_key(|(started, _)| *started);
    let mut entries: Vec<Entry> = entries.into_iter().map(|(_, entry)| entry).collect();
    let addresses: HashSet<&str> = entries.iter().filter(|entry| entry.shows_mcp()).map(Entry::address).collect();
    entries.retain(|entry| addresses.contains(entry.posts_to.as_deref().unwrap_or(entry.address())));
    (!entries.is_empty()).then_some(Recording { entries, gaps })
}

impl<'a> Entry<'a> {
    /// `None` for what cannot be MCP, whose bodies are then never parsed.
    fn read(node: &'a Node, request: &'a Node, url: &'a Text) -> Option<Self> {
        let response = node.get("response");
        let content = response.and_then(|response| response.get("content"));
        let posted = request.get("postData").and_then(body).filter(|body| body.contains("jsonrpc"));
        let says_post = request.text_of("method").is_some_and(|method| method.trim().eq_ignore_ascii_case("POST"));
        let is_post = says_post || posted.is_some();
        let status = response.and_then(|response| response.get("status")?.scalar()?.trim().parse().ok()).unwrap_or(0);
        let (sent, received, unparsed) = (Vec::new(), Vec::new(), Vec::new());
        let mut entry = Self { request, url, is_post, sent, received, unparsed, status, posts_to: None, response };
        let logged = node.get("_eventSourceMessages").map(Node::items).unwrap_or_default();
        let kind = content.and_then(|content| content.text_of("mimeType"));
        let streams = kind.is_some_and(|kind| kind.contains("event-stream")) || !logged.is_empty();
        if posted.is_none() && !entry.has_mcp_header() && (is_post || !streams) {
            return None;
        }
        entry.sent.extend(posted.iter().flat_map(messages));
        let events: Vec<(Option<Text>, Text)> = match content.and_then(body) {
            Some(body) if body.trim_start().starts_with(['{', '[']) => vec![(None, body)],
            Some(body) => {
                let events = sse::events(&misdecoded::repaired(body.clone()));
                entry.unparsed.extend(events.is_empty().then_some(body));
                events.into_iter().map(|event| (event.name, event.data)).collect()
            }
            None => {
                let event = |e: &Node| Some((e.text_of("eventName").cloned(), e.text_of("data")?.clone()));
                logged.iter().filter_map(event).collect()
            }
        };
        for (name, data) in events {
            if name.as_deref() == Some("endpoint") && entry.posts_to.is_none() {
                entry.posts_to = Url::parse(url).and_then(|url| url.join(data.trim())).ok().map(String::from);
            }
            let received = if sse::is_message(name.as_deref()) { messages(&data) } else { Vec::new() };
            entry.unparsed.extend(received.is_empty().then_some(data));
            entry.received.extend(received);
        }
        Some(entry)
    }

    fn has_mcp_header(&self) -> bool {
        [VERSION_HEADER, SESSION_HEADER, METHOD_HEADER].iter().any(|name| self.header(name).is_some())
    }

    fn shows_mcp(&self) -> bool {
        let is_mcp = |message: &Node| match message.text_of("method").map(Text::as_str) {
            // The language server protocol has an `initialize` too.
            Some("initialize") => message.at(&["params", "protocolVersion"]).is_some(),
            method => method.is_some_and(|method| listed(METHODS, method)),
        };
        let cut_short = || self.posted().is_some_and(|body| body.contains("\"tools/"));
        self.has_mcp_header() || self.sent.iter().any(is_mcp) || self.sent.is_empty() && cut_short()
    }

    pub fn posted(&self) -> Option<Text> {
        self.request.get("postData").and_then(body)
    }

    /// The URL as a server sees it.
    pub fn address(&self) -> &'a str {
        self.url.trim().split('#').next().unwrap_or_default()
    }

    /// What stands for a server that never says its name.
    pub fn host(&self) -> &'a str {
        // Each call of a batch gets a copy.
        const LONGEST: usize = 300;
        let authority = secrets::urls::parse(self.url).map(|url| url.authority);
        authority.filter(|authority| authority.len() <= LONGEST).unwrap_or("unknown server")
    }

    pub fn header(&self, name: &str) -> Option<&'a str> {
        header(self.request, name)
    }

    /// The session that the request is in, or that its response opens.
    pub fn session(&self) -> Option<&'a str> {
        self.header(SESSION_HEADER).or_else(|| header(self.response?, SESSION_HEADER))
    }
}

/// The names and values of a HAR list such as `headers` or `cookies`.
pub fn pairs<'a>(side: &'a Node, list: &str) -> impl Iterator<Item = (&'a Text, &'a Text)> + use<'a> {
    let items = side.get(list).map(Node::items).unwrap_or_default();
    items.iter().filter_map(|pair| Some((pair.text_of("name")?, pair.get("value")?.scalar()?)))
}

fn header<'a>(side: &'a Node, wanted: &str) -> Option<&'a str> {
    let found = pairs(side, "headers").find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted));
    found.map(|(_, value)| value.trim()).filter(|value| !value.is_empty())
}

fn body(content: &Node) -> Option<Text> {
    let text = content.text_of("text").filter(|text| !text.is_empty())?;
    if !content.text_of("encoding").is_some_and(|encoding| encoding.trim().eq_ignore_ascii_case("base64")) {
        return Some(text.locate(text.trim_start_matches('\u{FEFF}')));
    }
    let mut digits: Vec<u8> = text.bytes().filter(|byte| !byte.is_ascii_whitespace() && *byte != b'=').collect();
    let engine = base64::engine::general_purpose::STANDARD_NO_PAD;
    let bytes = engine.decode(&digits).or_else(|_| {
        // Cut short: the whole groups before the cut may still hold whole events.
        digits.truncate(digits.len() / 4 * 4);
        engine.decode(&digits)
    });
    Some(Text::standing_for(&syntax::decode(&bytes.ok()?), &text.place()))
}

/// One message, or those of a batch.
fn messages(text: &Text) -> Vec<Node> {
    let roots = syntax::parse(text, Syntax::Json).unwrap_or_default();
    let values = roots.iter().flat_map(|root| std::iter::once(root).chain(root.items()));
    values.filter(|value| value.get_any(&["method", "result", "error"]).is_some()).cloned().collect()
}
