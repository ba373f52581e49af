//! Values to JSON Schema.

mod chains;
mod fields;

use crate::read::source::eval::Machine;
use crate::read::source::eval::heap::{Id, Object, Value};
use crate::read::source::limits::Limit;
use crate::support::syntax::{self, Member, Node, Place, Text};
use crate::support::words::listed;

/// Schemas that nest deeper are cut off.
const MAX_DEPTH: usize = 32;
/// The type of a value whose type could not be worked out. No rule takes it for free text.
const UNKNOWN: &str = "unknown";

/// What is known of one value's schema.
#[derive(Default)]
struct Schema {
    members: Vec<(&'static str, Node)>,
    /// Any other keywords of a JSON Schema.
    others: Vec<Member>,
    properties: Vec<(Text, Schema)>,
    optional: bool,
    /// It has properties that are not listed.
    open: bool,
    constraint: Option<Place>,
    /// It is spelled as JSON Schema.
    literal: Option<Node>,
}

impl Schema {
    fn set(&mut self, key: &'static str, node: Option<Node>) {
        let Some(node) = node else { return };
        self.members.retain(|(other, _)| *other != key);
        self.members.push((key, node));
    }

    fn is(&self, kind: &str) -> bool {
        self.members.iter().any(|(key, node)| *key == "type" && node.text().is_some_and(|text| text.as_str() == kind))
    }
}

pub struct SchemaReader<'m, 'a> {
    pub machine: &'m mut Machine<'a>,
    /// Nothing that was read so far had unknown members.
    pub is_complete: bool,
    /// Parameters that a pattern or validator restricts.
    pub constraints: Vec<(Text, Place)>,
    /// Stands for what is spelled nowhere.
    place: Place,
    /// The values that are being read, outermost first.
    enclosing: Vec<Value>,
}

impl<'m, 'a> SchemaReader<'m, 'a> {
    pub fn new(machine: &'m mut Machine<'a>, place: Place) -> Self {
        Self { machine, is_complete: true, constraints: Vec::new(), place, enclosing: Vec::new() }
    }

    /// The schema of all the arguments.
    pub fn arguments(&mut self, value: Option<Value>) -> Node {
        let mut schema = match value {
            Some(Value::Function(id)) => self.signature(id),
            Some(value) => self.schema(value),
            None => self.typed("object"),
        };
        self.is_complete &= !schema.is(UNKNOWN);
        schema.set("type", Some(self.word("object")));
        self.node(schema, &self.place.clone())
    }

    fn word(&self, word: &str) -> Node {
        Node::string(Text::standing_for(word, &self.place))
    }

    fn typed(&self, kind: &str) -> Schema {
        Schema { members: vec![("type", self.word(kind))], ..Schema::default() }
    }

    fn prose(&mut self, value: Option<Value>) -> Option<Node> {
        self.machine.require(value?);
        self.machine.partial_text(value?).map(Node::string)
    }

    /// A value that contains itself is read once.
    fn deeper<T>(&mut self, value: Value, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.machine.require(value);
        if self.enclosing.contains(&value) || !self.machine.spend(1) {
            return None;
        }
        if self.enclosing.len() >= MAX_DEPTH {
            self.machine.cut(Limit::Depth);
            return None;
        }
        self.enclosing.push(value);
        let result = read(self);
        self.enclosing.pop();
        result
    }

    fn node(&mut self, schema: Schema, place: &Place) -> Node {
        self.is_complete &= !schema.open;
        if let Some(literal) = schema.literal {
            return literal;
        }
        let (mut members, mut properties, mut required) = (schema.members, Vec::new(), Vec::new());
        for (key, property) in schema.properties {
            self.constraints
                .extend(property.constraint.clone().or(schema.constraint.clone()).map(|at| (key.clone(), at)));
            required.extend((!property.optional).then(|| Node::string(key.clone())));
            properties.push(Member { value: self.node(property, &key.place()), key });
        }
        members.extend((!properties.is_empty()).then(|| ("properties", Node::object(place.clone(), properties))));
        members.extend((!required.is_empty()).then(|| ("required", Node::array(place.clone(), required))));
        let member = |(key, value): (&str, Node)| Member { key: Text::standing_for(key, place), value };
        Node::object(place.clone(), members.into_iter().map(member).chain(schema.others).collect())
    }

    /// Plain data. Go's `ReadOnlyHint` keeps its capital, which the tool reader ignores.
    pub fn json(&mut self, value: Value) -> Option<Node> {
        let place = self.place.clone();
        let node = self.deeper(value, |reader| match value {
            Value::Null => Some(Node { place, value: syntax::Value::Null }),
            Value::Bool(flag) | Value::Truth(flag) => Some(Node { place, value: syntax::Value::Bool(flag) }),
            Value::Number(digits) => reader
                .machine
                .text(Value::Str(digits))
                .map(|digits| Node { place, value: syntax::Value::Number(digits) }),
            Value::Str(_) => reader.prose(Some(value)),
            Value::List(_) => {
                let items = reader.machine.rounds(value).0;
                Some(Node::array(place, items.into_iter().filter_map(|item| reader.json(item)).collect()))
            }
            Value::Object(id) if reader.machine.heap.objects[id].class.is_none() => {
                reader.is_complete &= !reader.machine.heap.objects[id].open;
                let members = reader.machine.members(value).into_iter();
                let members =
                    members.filter_map(|(key, value)| Some(Member { key, value: reader.json(value)? })).collect();
                Some(Node::object(reader.machine.heap.objects[id].place.clone(), members))
            }
            _ => None,
        });
        self.is_complete &= node.is_some();
        node
    }

    fn schema(&mut self, value: Value) -> Schema {
        let read = self.deeper(value, |reader| match value {
            Value::Symbol(_) => Some(reader.chain(value)),
            Value::Object(id) if reader.machine.heap.objects[id].class.is_some() => Some(reader.class(value)),
            Value::Object(id) => reader.object(id),
            Value::Str(_) => {
                let literal = syntax::embedded_json(&reader.machine.text(value)?)?;
                Some(Schema { literal: Some(literal), ..Schema::default() })
            }
            _ => None,
        });
        read.unwrap_or_else(|| self.typed(UNKNOWN))
    }

    /// JSON Schema as it is spelled, or a shape whose members are schemas.
    fn object(&mut self, id: Id<Object>) -> Option<Schema> {
        let (value, object) = (Value::Object(id), &self.machine.heap.objects[id]);
        if object.parents.iter().any(|parent| matches!(parent, Value::Object(_))) {
            return None;
        }
        let is_text = |key: &str| matches!(object.own(key), Some(Value::Str(_) | Value::List(_)));
        let has_keyword = ["type", "Type", "description", "enum", "anyOf", "oneOf", "$ref"].into_iter().any(is_text);
        if !has_keyword && !matches!(object.own("properties"), Some(Value::Object(_))) {
            return Some(self.shape(value));
        }
        let mut schema = Schema::default();
        // A keyword whose value is unknown hides no parameter.
        let complete = self.is_complete;
        for (key, member) in self.machine.members(value) {
            let keyword = key.to_lowercase();
            if listed("items properties required", &keyword) {
                continue;
            }
            let node = self.json(member).filter(|node| !node.is_array() || !node.items().is_empty());
            match (["type", "description", "enum"].into_iter().find(|known| *known == keyword), node) {
                (Some("type" | "enum"), None) => schema.set("type", Some(self.word(UNKNOWN))),
                (Some(known), node) => schema.set(known, node),
                (None, node) => schema.others.extend(node.map(|value| Member { key, value })),
            }
        }
        self.is_complete = complete;
        if let Some(items) = self.machine.part(value, "items Items") {
            let items = self.schema(items);
            schema.set("items", Some(self.node(items, &self.place.clone())));
        }
        schema.open = self.machine.heap.objects[id].open;
        if let Some(properties) = self.machine.part(value, "properties Properties") {
            let required = self.machine.part(value, "required Required").map(|names| self.machine.rounds(names).0);
            let required: Vec<Text> =
                required.into_iter().flatten().filter_map(|name| self.machine.text(name)).collect();
            let shape = self.shape(properties);
            (schema.properties, schema.open) = (shape.properties, schema.open || shape.open);
            schema
                .properties
                .iter_mut()
                .for_each(|(key, property)| property.optional = !required.iter().any(|name| **name == **key));
        }
        Some(schema)
    }

    fn shape(&mut self, value: Value) -> Schema {
        self.machine.require(value);
        if matches!(value, Value::Symbol(_)) {
            let schema = self.schema(value);
            return Schema { open: schema.open || schema.is(UNKNOWN), ..schema };
        }
        let open = self.machine.heap.as_object(value).is_none_or(|object| object.open);
        let members = self.machine.members(value).into_iter();
        let properties = members.map(|(key, value)| (key, self.schema(value))).collect();
        Schema { properties, open, ..self.typed("object") }
    }
}
