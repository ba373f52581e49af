//! Following each conversation of a recording: what the server listed, and the calls that came after.

use std::collections::{HashMap, HashSet};

use super::exchanges::{Exchange, Version};
use super::schema::{Schemas, Verdict};
use crate::model::traffic::{Call, Gap, GapKind, Mismatch, Traffic};
use crate::model::{Capture, CaptureOrigin};
use crate::read::capture::from_pages;
use crate::support::protocol::SERVER_INFO_KEY;
use crate::support::syntax::{Node, Text};

/// The exchanges of one connection under one protocol version.
#[derive(Default)]
struct Conversation<'a> {
    /// The results other than tool lists that reach a model: the opening, prompts and resources.
    context: Vec<&'a Node>,
    /// The pages of each listing.
    listings: Vec<Vec<&'a Node>>,
    /// The definitions in force.
    tools: HashMap<&'a str, &'a Node>,
    server: &'a str,
}

#[derive(Default)]
struct Follower {
    traffic: Traffic,
    schemas: Schemas,
}

pub fn follow(exchanges: &[Exchange]) -> (Traffic, Vec<Capture>) {
    let named = exchanges.iter().filter_map(|exchange| Some((exchange.entry.address(), own_name(exchange)?)));
    let names: HashMap<&str, &str> = named.collect();
    let (mut conversations, mut numbers) = (Vec::new(), HashMap::new());
    let mut follower = Follower::default();
    for exchange in exchanges {
        let number = *numbers.entry((exchange.connection, exchange.version)).or_insert_with(|| {
            let server = names.get(exchange.entry.address()).copied().unwrap_or_else(|| exchange.entry.host());
            conversations.push(Conversation { server, ..Conversation::default() });
            conversations.len() - 1
        });
        let conversation = &mut conversations[number];
        match exchange.method.as_str() {
            "tools/list" => follower.listing(exchange, conversation),
            "tools/call" => follower.call(exchange, conversation),
            method if exchange.opens() || method.ends_with("/list") => conversation.context.extend(exchange.result()),
            _ => {}
        }
        if exchange.changes_tools && exchange.method.as_str() != "tools/list" {
            conversation.tools = HashMap::new();
        }
    }
    (follower.traffic, captures(&conversations))
}

fn own_name<'a>(exchange: &Exchange<'a>) -> Option<&'a str> {
    const LONGEST: usize = 256;
    let result = exchange.result()?;
    let identity = result.get("serverInfo").filter(|_| exchange.opens());
    let name = identity.or_else(|| result.at(&["_meta", SERVER_INFO_KEY]))?.text_of("name")?;
    Some(name.as_str()).filter(|name| !name.trim().is_empty() && name.len() <= LONGEST)
}

/// One for each distinct listing, however often clients asked for it.
fn captures(conversations: &[Conversation]) -> Vec<Capture> {
    let mut distinct: Vec<(&str, Vec<Node>)> = Vec::new();
    let (mut variants, mut numbers, mut seen) = (HashMap::new(), HashMap::new(), HashSet::new());
    for Conversation { context, listings, server, .. } in conversations {
        // A capture holds one set of instructions, so other instructions make another capture.
        let instructions = context.iter().find_map(|page| page.text_of("instructions")).map(Text::as_str);
        let next = variants.len();
        let variant = *variants.entry(instructions).or_insert(next);
        let mut context = context.iter();
        for listing in listings {
            let number = *numbers.entry((*server, variant, content(listing))).or_insert_with(|| {
                distinct.push((server, listing.iter().copied().cloned().collect()));
                distinct.len() - 1
            });
            let unseen = context.by_ref().filter(|page| seen.insert((number, content(&[page]))));
            distinct[number].1.extend(unseen.copied().cloned());
        }
    }
    let capture = |(server, pages): (&str, Vec<Node>)| {
        let mut capture = from_pages(&pages, server, CaptureOrigin::Recording)?;
        server.clone_into(&mut capture.server);
        Some(capture)
    };
    distinct.into_iter().filter_map(capture).collect()
}

/// What pages say, without the cursors and cache hints that differ each time.
fn content(pages: &[&Node]) -> String {
    const SAID: [&str; 6] = ["tools", "prompts", "resources", "resourceTemplates", "instructions", "serverInfo"];
    let said = pages.iter().flat_map(|page| SAID.iter().filter_map(|key| page.get(key)));
    let unfinished = pages.last().is_some_and(|page| page.get("nextCursor").is_some());
    said.map(|value| value.to_json().to_string()).chain(unfinished.then(|| "…".to_owned())).collect()
}

impl Follower {
    fn listing<'a>(&mut self, exchange: &Exchange<'a>, conversation: &mut Conversation<'a>) {
        self.note_version(exchange, conversation);
        let Some(page) = exchange.result().filter(|page| page.get("tools").is_some_and(Node::is_array)) else {
            if exchange.failure().is_none() {
                self.gap(GapKind::Listing, exchange.method, conversation, None);
            }
            return;
        };
        let cursor = exchange.param(&["cursor"]).and_then(Node::scalar).map(Text::as_str);
        let follows = |listing: &&mut Vec<&Node>| {
            cursor.is_some()
                && listing.last().and_then(|last| last.get("nextCursor")?.scalar()).map(Text::as_str) == cursor
        };
        if let Some(listing) = conversation.listings.last_mut().filter(follows) {
            listing.push(page);
        } else {
            match cursor.filter(|cursor| !cursor.is_empty()) {
                Some(_) => self.gap(GapKind::Listing, exchange.method, conversation, None),
                None => conversation.tools = HashMap::new(),
            }
            conversation.listings.push(vec![page]);
        }
        let tools = page.all("tools").flat_map(Node::items);
        conversation.tools.extend(tools.filter_map(|tool| Some((tool.text_of("name")?.as_str(), tool))));
    }

    fn call(&mut self, exchange: &Exchange, conversation: &Conversation) {
        let Some(tool) = exchange.param(&["name"]).and_then(Node::text) else {
            return self.gap(GapKind::Request, exchange.method, conversation, None);
        };
        self.note_version(exchange, conversation);
        let mut call = Call {
            server: Some(conversation.server.to_owned()),
            continues: exchange.param(&["inputResponses"]).or(exchange.param(&["requestState"])).is_some(),
            arguments: exchange.param(&["arguments"]).cloned(),
            version: if let Version::Known(version) = exchange.version { Some(version.to_owned()) } else { None },
            failure: exchange.failure(),
            ..Call::of(tool.clone())
        };
        if exchange.reply.is_none() && call.failure.is_none() {
            self.gap(GapKind::Reply, tool, conversation, Some(tool));
        }
        let definition = conversation.tools.get(tool.as_str());
        match definition.and_then(|definition| definition.get("inputSchema")) {
            Some(schema) => {
                let arguments = call.arguments.clone().unwrap_or_else(|| Node::object(tool.place(), Vec::new()));
                call.argument_mismatches = self.check(schema, &arguments, tool, conversation);
            }
            None => self.gap(GapKind::Schema, tool, conversation, Some(tool)),
        }
        let result = exchange.result().filter(|result| call.failure.is_none() && is_final(result));
        if let Some((result, schema)) = result.zip(definition.and_then(|definition| definition.get("outputSchema"))) {
            // `null` is a value here, which `get` would take for absent.
            call.result_mismatches = match result.all("structuredContent").last() {
                Some(content) => self.check(schema, content, tool, conversation),
                None => {
                    let problem = "`structuredContent` is missing".to_owned();
                    vec![Mismatch { place: result.place.clone(), problem, schema: schema.place.clone() }]
                }
            };
        }
        self.traffic.calls.push(call);
    }

    fn check(&mut self, schema: &Node, value: &Node, tool: &Text, conversation: &Conversation) -> Vec<Mismatch> {
        let Verdict { mismatches, gaps } = self.schemas.check(schema, value);
        gaps.into_iter().for_each(|kind| self.gap(kind, tool, conversation, Some(tool)));
        mismatches
    }

    fn note_version(&mut self, exchange: &Exchange, conversation: &Conversation) {
        match exchange.version {
            Version::Known(_) => {}
            Version::Missing => self.gap(GapKind::MissingVersion, exchange.method, conversation, None),
            Version::Conflicting => self.gap(GapKind::ConflictingVersion, exchange.method, conversation, None),
        }
    }

    fn gap(&mut self, kind: GapKind, at: &Text, conversation: &Conversation, tool: Option<&Text>) {
        let server = Some(conversation.server.to_owned());
        self.traffic.gaps.push(Gap { kind, place: at.place(), server, tool: tool.cloned() });
    }
}

/// Whether this is the tool's own result, and not a request for input or the handle of a task.
fn is_final(result: &Node) -> bool {
    result.text_of("resultType").is_none_or(|kind| kind.as_str() == "complete") && result.get("task").is_none()
}
