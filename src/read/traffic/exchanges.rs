//! Each recorded request, paired with its reply.

use std::collections::{HashMap, HashSet, VecDeque};

use super::credentials;
use super::entry::Entry;
use crate::model::traffic::{Failure, Gap, GapKind};
use crate::support::protocol::{VERSION_HEADER, VERSION_KEY};
use crate::support::syntax::{Node, Text};

/// Who is talking to whom. A tool list may differ between any two of these.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Connection<'a> {
    address: &'a str,
    authorization: Vec<&'a str>,
    session: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Version<'a> {
    Known(&'a str),
    Missing,
    Conflicting,
}

pub struct Exchange<'a> {
    pub entry: &'a Entry<'a>,
    /// Exchanges of one [`Connection`] have the same number.
    pub connection: usize,
    pub version: Version<'a>,
    pub method: &'a Text,
    pub request: &'a Node,
    pub reply: Option<&'a Node>,
    /// The server announced a new tool list in the same response.
    pub changes_tools: bool,
}

impl<'a> Exchange<'a> {
    pub fn param(&self, path: &[&str]) -> Option<&'a Node> {
        self.request.get("params")?.at(path)
    }

    pub fn result(&self) -> Option<&'a Node> {
        self.reply?.get("result")
    }

    pub fn failure(&self) -> Option<Failure> {
        if let Some(error) = self.reply.and_then(|reply| reply.get("error")) {
            let code = error.get("code").and_then(|code| code.scalar()?.parse().ok());
            return Some(code.map_or(Failure::Unspecified, Failure::Rpc));
        }
        if self.entry.status >= 400 {
            return Some(Failure::Http(self.entry.status));
        }
        (self.result()?.get("isError")?.flag()?).then_some(Failure::Tool)
    }

    pub fn opens(&self) -> bool {
        matches!(self.method.as_str(), "initialize" | "server/discover")
    }
}

/// The requests in order, and the POSTs whose request could not be read.
pub fn pair<'a>(entries: &'a [Entry<'a>]) -> (Vec<Exchange<'a>>, Vec<Gap>) {
    // On HTTP+SSE, and on a resumed stream, a reply comes in a GET of its own.
    let mut streamed: HashMap<_, Vec<&Node>> = HashMap::new();
    for entry in entries.iter().filter(|entry| !entry.is_post) {
        let address = entry.posts_to.as_deref().unwrap_or(entry.address());
        streamed.entry((address, entry.session())).or_default().extend(&entry.received);
    }
    let mut streamed: HashMap<_, _> = streamed.into_iter().map(|(key, replies)| (key, by_id(replies))).collect();
    let mut connections: HashMap<Connection, (usize, Handshakes)> = HashMap::new();
    let (mut exchanges, mut gaps) = (Vec::new(), Vec::new());
    for entry in entries.iter().filter(|entry| entry.is_post) {
        if entry.sent.is_empty() {
            let server = Some(entry.host().to_owned());
            gaps.push(Gap { kind: GapKind::Request, place: entry.url.place(), server, tool: None });
        }
        let (address, session) = (entry.address(), entry.session());
        let header = entry.header(VERSION_HEADER).and_then(as_version);
        let connection = Connection { address, authorization: credentials::authorization(entry), session };
        let next = connections.len();
        let (connection, handshakes) = connections.entry(connection).or_insert_with(|| (next, Handshakes::default()));
        let (mut own, mut elsewhere) = (by_id(&entry.received), streamed.get_mut(&(address, session)));
        let changes_tools = entry.received.iter().any(|sent| method(sent) == Some("notifications/tools/list_changed"));
        for request in &entry.sent {
            let Some(method) = request.text_of("method") else { continue };
            let take = |replies: &mut Replies<'a>| replies.get_mut(id(request)?)?.pop_front();
            let reply = take(&mut own).or_else(|| take(elsewhere.as_deref_mut()?));
            let agreed = reply.filter(|_| method.as_str() == "initialize");
            let agreed = agreed.and_then(|reply| reply.get("result")?.text_of("protocolVersion"));
            let version = match agreed.and_then(|agreed| as_version(agreed)) {
                Some(agreed) => handshakes.agree(agreed),
                None => handshakes.version(header, request),
            };
            exchanges.push(Exchange { entry, connection: *connection, version, method, request, reply, changes_tools });
        }
    }
    (exchanges, gaps)
}

/// A version is a date. Each call gets a copy of it, so a long text must not pass for one.
fn as_version(text: &str) -> Option<&str> {
    const LONGEST: usize = 64;
    Some(text.trim()).filter(|version| version.len() <= LONGEST)
}

type Replies<'a> = HashMap<&'a str, VecDeque<&'a Node>>;

/// A server's own requests are left out: their ids may equal the client's.
fn by_id<'a>(messages: impl IntoIterator<Item = &'a Node>) -> Replies<'a> {
    let mut replies = Replies::new();
    for reply in messages.into_iter().filter(|message| method(message).is_none()) {
        if let Some(id) = id(reply) {
            replies.entry(id).or_default().push_back(reply);
        }
    }
    replies
}

fn id(message: &Node) -> Option<&str> {
    message.get("id")?.scalar().map(Text::as_str)
}

fn method(message: &Node) -> Option<&str> {
    message.text_of("method").map(Text::as_str)
}

/// The versions agreed on one connection. Without sessions, several clients can share it.
#[derive(Default)]
struct Handshakes<'a> {
    agreed: HashSet<&'a str>,
    latest: Option<&'a str>,
}

impl<'a> Handshakes<'a> {
    fn agree(&mut self, version: &'a str) -> Version<'a> {
        self.agreed.insert(version);
        self.latest = Some(version);
        Version::Known(version)
    }

    fn version(&self, header: Option<&'a str>, request: &'a Node) -> Version<'a> {
        let stated = request.at(&["params", "_meta", VERSION_KEY]).and_then(Node::text).map(|version| version.trim());
        match (stated, header) {
            (Some(stated), Some(header)) if stated != header => Version::Conflicting,
            (None, Some(header)) if self.latest.is_some() && !self.agreed.contains(header) => Version::Conflicting,
            _ => stated.or(header).or(self.latest).map_or(Version::Missing, Version::Known),
        }
    }
}
