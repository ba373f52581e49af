//! The syntax tree. It keeps duplicate keys, and cloning a node is constant-time.

use std::sync::Arc;

use super::{Place, Text};

#[derive(Clone, Debug)]
pub struct Node {
    pub place: Place,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Bool(bool),
    Number(Text),
    String(Text),
    Array(Arc<[Node]>),
    Object(Arc<[Member]>),
}

#[derive(Clone, Debug)]
pub struct Member {
    pub key: Text,
    pub value: Node,
}

impl Member {
    /// Whether the key is `name`, whatever its letter case and stray spaces.
    pub fn is(&self, name: &str) -> bool {
        self.key.len() >= name.len() && self.key.trim().eq_ignore_ascii_case(name)
    }
}

impl Node {
    pub fn string(text: Text) -> Self {
        Self { place: text.place(), value: Value::String(text) }
    }

    pub fn array(place: Place, items: Vec<Node>) -> Self {
        Self { place, value: Value::Array(items.into()) }
    }

    pub fn object(place: Place, members: Vec<Member>) -> Self {
        Self { place, value: Value::Object(members.into()) }
    }

    /// An object's members; none for any other node.
    pub fn members(&self) -> &[Member] {
        match &self.value {
            Value::Object(members) => members,
            _ => &[],
        }
    }

    /// An array's items; none for any other node.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::Array(items) => items,
            _ => &[],
        }
    }

    /// The member that a client would use: the last with exactly this key, or else the last that [`Member::is`] it.
    /// A null value counts as absent.
    pub fn member(&self, key: &str) -> Option<&Member> {
        let mut members = self.members().iter().rev();
        let found = members.clone().find(|member| member.key.as_str() == key).or_else(|| members.find(|m| m.is(key)));
        found.filter(|member| !member.value.is_null())
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.member(key).map(|member| &member.value)
    }

    /// The value of the first of `keys` that is present.
    pub fn get_any(&self, keys: &[&str]) -> Option<&Node> {
        keys.iter().find_map(|key| self.get(key))
    }

    /// Every copy of a key, shadowed duplicates included.
    pub fn all<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a Node> {
        self.members().iter().filter(move |member| member.is(key)).map(|member| &member.value)
    }

    /// The value below a chain of keys.
    pub fn at(&self, path: &[&str]) -> Option<&Node> {
        path.iter().try_fold(self, |node, key| node.get(key))
    }

    pub fn text(&self) -> Option<&Text> {
        match &self.value {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    /// A string or a number, as it is spelled.
    pub fn scalar(&self) -> Option<&Text> {
        match &self.value {
            Value::String(text) | Value::Number(text) => Some(text),
            _ => None,
        }
    }

    /// The string under `key`.
    pub fn text_of(&self, key: &str) -> Option<&Text> {
        self.get(key)?.text()
    }

    /// A boolean, also when it is written as a string.
    pub fn flag(&self) -> Option<bool> {
        match &self.value {
            Value::Bool(flag) => Some(*flag),
            Value::String(text) if text.trim().eq_ignore_ascii_case("true") => Some(true),
            Value::String(text) if text.trim().eq_ignore_ascii_case("false") => Some(false),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub fn is_array(&self) -> bool {
        matches!(self.value, Value::Array(_))
    }

    pub fn is_object(&self) -> bool {
        matches!(self.value, Value::Object(_))
    }

    /// Calls `visit` on this node and all below it, each with its key if it has one.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(Option<&'a Text>, &'a Node)) {
        self.walk_from(None, visit);
    }

    fn walk_from<'a>(&'a self, key: Option<&'a Text>, visit: &mut impl FnMut(Option<&'a Text>, &'a Node)) {
        visit(key, self);
        for member in self.members() {
            member.value.walk_from(Some(&member.key), visit);
        }
        for item in self.items() {
            item.walk_from(None, visit);
        }
    }

    /// The value without places. Of duplicate keys the last wins.
    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Bool(flag) => (*flag).into(),
            Value::Number(digits) => digits.parse().map_or_else(|_| digits.as_str().into(), serde_json::Value::Number),
            Value::String(text) => text.as_str().into(),
            Value::Array(items) => items.iter().map(Node::to_json).collect(),
            Value::Object(members) => members.iter().map(|m| (m.key.to_string(), m.value.to_json())).collect(),
        }
    }
}

impl From<&Node> for Place {
    fn from(node: &Node) -> Self {
        node.place.clone()
    }
}

/// A name and its value: a variable, a header or a flag.
#[derive(Clone, Debug)]
pub struct Pair {
    pub name: Text,
    pub value: Text,
}
