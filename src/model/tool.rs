//! A tool definition.

use super::Profile;
use super::flow::Flow;
use crate::support::syntax::{Node, Text};

/// Which parts of a definition its origin could show. What is not known is unknown, not absent: it causes no finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Known {
    pub description: bool,
    /// The list of parameters is whole.
    pub parameters: bool,
    /// Annotations, and with them `title`, `_meta` and the other fields that only MCP's own shape carries.
    pub hints: bool,
}

impl Known {
    pub const ALL: Self = Self { description: true, parameters: true, hints: true };
}

/// Annotations as they are stated; `None` is "not stated".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hints {
    pub read_only: Option<bool>,
    pub destructive: Option<bool>,
    pub idempotent: Option<bool>,
    pub open_world: Option<bool>,
}

/// One piece of text that can reach a model.
#[derive(Clone, Debug)]
pub struct Passage {
    /// The top-level field that holds it, in MCP's spelling: `name`, `description`, `inputSchema`, `_meta`…
    pub field: &'static str,
    /// The nearest schema property around it.
    pub property: Option<Text>,
    /// The key that it is the value of (`description`, `default`, `enum`…); `None` where the text is itself a key.
    pub key: Option<Text>,
    pub text: Text,
}

/// A schema property, with what `$ref`, `allOf`, `anyOf`, `oneOf` and `items` say about it folded in.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Text,
    /// 0 for a top-level argument.
    pub depth: usize,
    /// The JSON types that it, or the items of an array, may have. Empty where none is given.
    pub types: Vec<Text>,
    pub description: Option<Text>,
    /// The values of `enum` or `const`.
    pub choices: Vec<Text>,
    pub required: bool,
    pub schema: Node,
}

impl Parameter {
    pub fn has_type(&self, name: &str) -> bool {
        self.types.iter().any(|given| given.as_str() == name)
    }

    /// Whether it takes any string that the caller likes.
    pub fn is_free_text(&self) -> bool {
        let untyped = self.types.iter().all(|given| matches!(given.as_str(), "array" | "null"));
        self.choices.is_empty() && (untyped || self.has_type("string"))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Parameters {
    /// At every depth, outer ones first.
    pub list: Vec<Parameter>,
    /// References that could not be followed, so that `list` may lack something.
    pub unresolved: Vec<Text>,
}

#[derive(Clone, Debug)]
pub struct Tool {
    pub name: Text,
    pub description: Option<Text>,
    pub hints: Hints,
    pub parameters: Parameters,
    pub outputs: Parameters,
    pub passages: Vec<Passage>,
    pub known: Known,
    /// The whole definition, with its top-level and annotation keys in MCP's spelling and nulls left out.
    pub definition: Node,
    pub profile: Profile,
    /// Paths from an argument to a dangerous call. Only source code shows them.
    pub flows: Vec<Flow>,
}

impl Tool {
    pub fn fingerprint(&self) -> String {
        crate::support::fingerprint::of_json(&self.definition.to_json())
    }

    pub fn description(&self) -> &str {
        self.description.as_deref().unwrap_or_default()
    }
}
