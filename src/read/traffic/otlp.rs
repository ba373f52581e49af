//! Tool calls in OpenTelemetry traces, as OTLP JSON.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::credentials;
use crate::model::traffic::{Call, Failure, Traffic};
use crate::model::{File, FileKind};
use crate::support::syntax::{Document, Member, Node, Text};

/// How far above a call's span another span of the same call is looked for. HTTP spans may lie between.
const MAX_ANCESTORS: usize = 8;
const OWN_ID: &[&str] = &["spanId", "span_id"];
const PARENT_ID: &[&str] = &["parentSpanId", "parent_span_id"];

pub fn resource_spans(root: &Node) -> Option<&Node> {
    root.get_any(&["resourceSpans", "resource_spans", "batches"])
}

/// `None` where no span is an MCP request or a tool call.
pub fn read(document: &Arc<Document>, lists: &[&Node]) -> Option<File> {
    let resources = lists.iter().flat_map(|list| list.items());
    let scopes =
        resources.filter_map(|resource| resource.get_any(&["scopeSpans", "scope_spans"])).flat_map(Node::items);
    let mut spans: Vec<Span> = scopes.flat_map(|scope| scope.all("spans")).flat_map(Node::items).map(Span).collect();
    spans.sort_by_cached_key(Span::started);
    let marks_mcp = spans.iter().any(Span::is_mcp);
    let own_call = |span: &Span| {
        Some(Call { failure: span.failure(), built_in: marks_mcp && !span.is_mcp(), ..Call::of(span.tool()?) })
    };
    // Read once for each span, however many children ask.
    let links: Vec<Link> = spans
        .iter()
        .map(|span| Link { id: span.id(OWN_ID), parent: span.id(PARENT_ID), call: own_call(span) })
        .collect();
    if !marks_mcp && links.iter().all(|link| link.call.is_none()) {
        return None;
    }
    let arguments = spans.iter().filter_map(|span| span.attribute("gen_ai.tool.call.arguments"));
    let in_arguments = arguments.flat_map(|arguments| credentials::in_arguments(&arguments));
    let mut file = File::new(Arc::clone(document), FileKind::Trace);
    // A result, an error's text or an event can stand anywhere in a call's span.
    let calls = spans.iter().filter(|span| span.is_mcp() || span.tool().is_some());
    let elsewhere = calls.flat_map(|span| {
        let rest = span.0.members().iter().filter(|member| !member.is("attributes")).map(|member| member.value.clone());
        span.0.get("attributes").map(object).into_iter().chain(rest).flat_map(|node| credentials::in_reply(&node))
    });
    file.secrets = credentials::distinct(in_arguments.chain(elsewhere).collect());
    file.traffic = Some(Traffic { calls: innermost_calls(&links), gaps: Vec::new() });
    Some(file)
}

/// A span's place in its trace, and the call that it records.
struct Link {
    id: Option<String>,
    parent: Option<String>,
    call: Option<Call>,
}

/// One call gives an agent's span, a client's and a server's. The innermost stands for it.
fn innermost_calls(links: &[Link]) -> Vec<Call> {
    let by_id: HashMap<&str, &Link> = links.iter().filter_map(|link| Some((link.id.as_deref()?, link))).collect();
    let (mut outer, mut calls) = (HashSet::new(), Vec::new());
    for link in links {
        let Some(own) = &link.call else { continue };
        let mut call = Call { failure: own.failure, built_in: own.built_in, ..Call::of(own.tool.clone()) };
        let ancestors = std::iter::successors(Some(link), |link| by_id.get(link.parent.as_deref()?).copied());
        for ancestor in ancestors.skip(1).take(MAX_ANCESTORS) {
            if let Some(same) = ancestor.call.as_ref().filter(|above| above.tool.ends_with(own.tool.as_str())) {
                outer.insert(&ancestor.id);
                call.failure = call.failure.or(same.failure);
                call.built_in &= same.built_in;
            }
        }
        calls.push((&link.id, call));
    }
    calls.into_iter().filter(|(id, _)| !outer.contains(id)).map(|(_, call)| call).collect()
}

/// An `AnyValue` as the plain value that it stands for. Its one member is named after the value's type.
fn plain(value: &Node) -> Option<Node> {
    let typed = value.members().iter().find(|member| !member.value.is_null())?;
    let Some(list) = typed.value.get("values") else { return Some(typed.value.clone()) };
    Some(match typed.key.starts_with("kvlist") {
        true => object(list),
        false => Node::array(list.place.clone(), list.items().iter().filter_map(plain).collect()),
    })
}

/// A list of keys with their `AnyValue`s, as an object.
fn object(pairs: &Node) -> Node {
    let member = |pair: &Node| Some(Member { key: pair.text_of("key")?.clone(), value: plain(pair.get("value")?)? });
    Node::object(pairs.place.clone(), pairs.items().iter().filter_map(member).collect())
}

struct Span<'a>(&'a Node);

impl Span<'_> {
    fn attribute(&self, key: &str) -> Option<Node> {
        let mut attributes = self.0.get("attributes")?.items().iter();
        let attribute = attributes.find(|attribute| attribute.text_of("key").is_some_and(|name| name.trim() == key))?;
        plain(attribute.get("value")?)
    }

    fn text(&self, key: &str) -> Option<Text> {
        self.attribute(key)?.scalar().map(Text::trimmed).filter(|text| !text.is_empty())
    }

    fn name_after(&self, prefix: &str) -> Option<Text> {
        let name = self.0.text_of("name")?;
        name.trim().strip_prefix(prefix).map(|rest| name.locate(rest.trim()))
    }

    fn is_mcp(&self) -> bool {
        self.attribute("mcp.method.name").is_some() || self.name_after("tools/call ").is_some()
    }

    fn tool(&self) -> Option<Text> {
        let method = self.text("mcp.method.name").or_else(|| self.text("gen_ai.operation.name"));
        if method.is_some_and(|method| !matches!(method.as_str(), "tools/call" | "execute_tool")) {
            return None;
        }
        // `mcp.tool.name` is not in the conventions, but instrumentation older than they are writes it.
        let stated = self.text("gen_ai.tool.name").or_else(|| self.text("mcp.tool.name"));
        stated.or_else(|| self.name_after("tools/call ")).or_else(|| self.name_after("execute_tool "))
    }

    fn failure(&self) -> Option<Failure> {
        let code = self.0.at(&["status", "code"]).and_then(Node::scalar);
        match self.text("error.type") {
            Some(kind) if kind.as_str() == "tool_error" => Some(Failure::Tool),
            Some(kind) => Some(kind.parse().ok().filter(|code| *code < 0).map_or(Failure::Unspecified, Failure::Rpc)),
            None => {
                code.filter(|code| matches!(code.as_str(), "2" | "STATUS_CODE_ERROR")).map(|_| Failure::Unspecified)
            }
        }
    }

    fn started(&self) -> Option<u64> {
        self.0.get_any(&["startTimeUnixNano", "start_time_unix_nano"])?.scalar()?.parse().ok()
    }

    /// The trace's id with a span's. Hex digits come in either case.
    fn id(&self, keys: &[&str]) -> Option<String> {
        let span = self.0.get_any(keys)?.text().filter(|id| !id.is_empty())?;
        let trace = self.0.get_any(&["traceId", "trace_id"]).and_then(Node::text).map_or("", Text::as_str);
        Some(format!("{trace}/{span}").to_lowercase())
    }
}
