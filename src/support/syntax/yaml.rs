//! YAML 1.2, with merge keys and a bound on alias expansion.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};

use super::{MAX_DEPTH, Member, Node, SyntaxError, Text, Value};

/// How many nodes and bytes of text all aliases of a file may add together.
const MAX_ALIAS_WEIGHT: usize = 1 << 20;

pub fn parse(source: &Text) -> Result<Vec<Node>, SyntaxError> {
    let mut builder = Builder {
        source,
        parser: Parser::new_from_str(source),
        anchors: HashMap::new(),
        alias_weight: 0,
        cursor: (0, 0),
    };
    let mut roots = Vec::new();
    loop {
        match builder.next()? {
            Located { event: Event::StreamEnd, .. } => return Ok(roots),
            Located { event: Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, .. } => {}
            first => roots.extend(Some(builder.node(first, 1)?.node).filter(|root| !root.is_null())),
        }
    }
}

struct Located<'a> {
    event: Event<'a>,
    start: usize,
    end: usize,
}

/// A node with the size that it has once its aliases are expanded.
#[derive(Clone)]
struct Measured {
    node: Node,
    weight: usize,
    height: usize,
}

struct Builder<'a> {
    source: &'a Text,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Measured>,
    alias_weight: usize,
    /// The last character index that was looked up, and its byte offset.
    cursor: (usize, usize),
}

impl<'a> Builder<'a> {
    /// The parser counts characters. Its marks lie close together, so stepping from the last one is linear overall.
    fn offset(&mut self, index: usize) -> usize {
        let (last, offset) = self.cursor;
        let (before, after) = self.source.split_at(offset);
        let found = if index >= last {
            after.char_indices().nth(index - last).map(|(at, _)| offset + at)
        } else {
            before.char_indices().nth_back(last - index - 1).map(|(at, _)| at)
        };
        found.inspect(|offset| self.cursor = (index, *offset)).unwrap_or(self.source.len())
    }

    fn next(&mut self) -> Result<Located<'a>, SyntaxError> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => {
                Ok(Located { event, start: self.offset(span.start.index()), end: self.offset(span.end.index()) })
            }
            Some(Err(error)) => {
                let offset = self.offset(error.marker().index());
                // What follows a colon in the parser's message is quoted from the text.
                let reason = error.info().split(": ").next().unwrap_or_default();
                Err(SyntaxError::at(self.source, offset, format!("invalid YAML: {reason}")))
            }
            None => Ok(Located { event: Event::StreamEnd, start: self.source.len(), end: self.source.len() }),
        }
    }

    fn node(&mut self, first: Located<'a>, depth: usize) -> Result<Measured, SyntaxError> {
        let Located { event, start, end } = first;
        let (anchor, measured) = match event {
            Event::Alias(anchor) => return self.alias(anchor, start, depth),
            Event::Scalar(decoded, style, anchor, _) => {
                let raw = self.source.slice(start..end);
                let node = Node { place: raw.place(), value: scalar(&raw, &decoded, style) };
                (anchor, Measured { node, weight: 1 + decoded.len(), height: 0 })
            }
            Event::SequenceStart(..) | Event::MappingStart(..) if depth > MAX_DEPTH => {
                return Err(SyntaxError::too_deep(self.source, start));
            }
            Event::SequenceStart(anchor, _) => {
                (anchor, self.collection(start, depth, |items| Value::Array(items.into()))?)
            }
            Event::MappingStart(anchor, _) => (anchor, self.collection(start, depth, mapping)?),
            _ => return Err(SyntaxError::at(self.source, start, "invalid YAML: expected a value")),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, measured.clone());
        }
        Ok(measured)
    }

    fn alias(&mut self, anchor: usize, start: usize, depth: usize) -> Result<Measured, SyntaxError> {
        let error = |message| SyntaxError::at(self.source, start, message);
        let target = self.anchors.get(&anchor).ok_or_else(|| error("invalid YAML: an alias refers to itself"))?;
        self.alias_weight += target.weight;
        if self.alias_weight > MAX_ALIAS_WEIGHT {
            return Err(SyntaxError { is_limit: true, ..error("YAML aliases expand past the limit of 1 MiB") });
        }
        if depth + target.height > MAX_DEPTH + 1 {
            return Err(SyntaxError::too_deep(self.source, start));
        }
        Ok(target.clone())
    }

    fn collection(
        &mut self,
        start: usize,
        depth: usize,
        build: fn(Vec<Node>) -> Value,
    ) -> Result<Measured, SyntaxError> {
        let (mut children, mut weight, mut height) = (Vec::new(), 1, 1);
        loop {
            let next = self.next()?;
            if matches!(next.event, Event::SequenceEnd | Event::MappingEnd) {
                let node = Node { place: self.source.place_of(start..next.end), value: build(children) };
                return Ok(Measured { node, weight, height });
            }
            let child = self.node(next, depth + 1)?;
            weight += child.weight;
            height = height.max(child.height + 1);
            children.push(child.node);
        }
    }
}

/// Builds an object from alternating keys and values.
fn mapping(children: Vec<Node>) -> Value {
    let (mut merged, mut own) = (Vec::new(), Vec::new());
    for [key, value] in children.as_chunks().0 {
        let key = match &key.value {
            Value::String(text) | Value::Number(text) => text.clone(),
            _ => Text::standing_for(if key.flag().is_some() { "(boolean)" } else { "(complex key)" }, &key.place),
        };
        if key.as_str() == "<<" && value.scalar().is_none() {
            merged.extend(std::iter::once(value).chain(value.items()).flat_map(Node::members).cloned());
        } else {
            own.push(Member { key, value: value.clone() });
        }
    }
    if !merged.is_empty() {
        let mut taken: std::collections::HashSet<String> = own.iter().map(|member| member.key.to_string()).collect();
        own.extend(merged.into_iter().filter(|member| taken.insert(member.key.to_string())));
    }
    Value::Object(own.into())
}

fn scalar(raw: &Text, decoded: &str, style: ScalarStyle) -> Value {
    let numeric = || decoded.ends_with(|last: char| last.is_ascii_digit()) && decoded.parse::<f64>().is_ok();
    match (style, decoded) {
        (ScalarStyle::Plain, "" | "~" | "null" | "Null" | "NULL") => Value::Null,
        (ScalarStyle::Plain, "true" | "True" | "TRUE") => Value::Bool(true),
        (ScalarStyle::Plain, "false" | "False" | "FALSE") => Value::Bool(false),
        (ScalarStyle::Plain, _) if numeric() => Value::Number(Text::aligned(raw, decoded, false)),
        (ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted, _) => {
            Value::String(Text::aligned(&raw.slice(1..), decoded, style == ScalarStyle::DoubleQuoted))
        }
        _ => Value::String(Text::aligned(raw, decoded, false)),
    }
}
