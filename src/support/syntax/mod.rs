//! Bytes to a syntax tree. JSON, TOML and YAML share one tree, and every string in it knows its place.

mod decode;
mod document;
mod json;
mod lines;
mod node;
mod text;
mod toml;
mod yaml;

pub use decode::flaw_in_encoding;
pub use decode::{EncodingFlaw, decode, edited, is_utf16};
pub use document::{Document, Place, Span};
pub use lines::Position;
pub use node::{Member, Node, Pair, Value};
pub use text::{Text, TextBuilder};

/// Larger files are refused. The bound also lets offsets fit in 32 bits.
pub const MAX_FILE_BYTES: u64 = 64 << 20;
/// Deeper trees are refused, so code that walks a tree may recurse.
pub const MAX_DEPTH: usize = 256;

/// A value takes many times its spelling in memory.
const MAX_VALUES: usize = 5_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Json,
    Toml,
    Yaml,
}

/// Why a document does not parse. The message never quotes the document.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub place: Place,
    pub message: String,
    /// It may be valid, and is past a limit.
    pub is_limit: bool,
}

impl SyntaxError {
    pub fn new(place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self { place: place.into(), message: message.into(), is_limit: false }
    }

    pub fn limit(place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self { is_limit: true, ..Self::new(place, message) }
    }

    fn at(source: &Text, offset: usize, message: impl Into<String>) -> Self {
        Self::new(source.place_of(offset..offset), message)
    }

    fn too_deep(source: &Text, offset: usize) -> Self {
        Self::limit(source.place_of(offset..offset), format!("nested deeper than the limit of {MAX_DEPTH} levels"))
    }
}

/// Parses a whole file or a string inside one.
///
/// Gives one node for each top-level value: none for an empty file, several for JSON lines or a YAML stream.
pub fn parse(source: &Text, syntax: Syntax) -> Result<Vec<Node>, SyntaxError> {
    let separators =
        || memchr::memchr2_iter(b',', if syntax == Syntax::Json { b',' } else { b'\n' }, source.as_bytes());
    if source.len() > MAX_VALUES && separators().count() > MAX_VALUES {
        return Err(SyntaxError::limit(source.place_of(0..0), "holds more than the limit of 5,000,000 values"));
    }
    let parsed = match syntax {
        Syntax::Json => json::parse(source),
        Syntax::Toml => toml::parse(source),
        Syntax::Yaml => yaml::parse(source),
    };
    parsed.map_err(|error| SyntaxError {
        message: pasted_in(source, &error.place).map_or(error.message, str::to_owned),
        ..error
    })
}

/// What a chat, a word processor or a merge left near an error, which says more than a parser can.
fn pasted_in(source: &str, place: &Place) -> Option<&'static str> {
    const NEAR: usize = 80;
    let (text, at) = (&place.file.text, place.span.start());
    let near = &text[text.floor_char_boundary(at.saturating_sub(NEAR))..text.floor_char_boundary(at + NEAR)];
    let rest = text.get(at..)?;
    Some(match () {
        () if source.trim_start().starts_with("```") => "the file starts with a Markdown code fence; remove the fence",
        () if rest.starts_with("<<<<<<<") || near.contains("\n<<<<<<< ") => "unresolved merge conflict",
        () if rest.starts_with(['“', '”', '„', '‘', '’']) => "typographic quotation mark; use a straight one",
        () if near.contains('\u{A0}') => "syntax error, with a non-breaking space nearby; use a plain space",
        () => return None,
    })
}

/// The JSON object or array that a string holds, if it holds exactly that.
pub fn embedded_json(text: &Text) -> Option<Node> {
    if !looks_like_json(text) {
        return None;
    }
    let [root] = <[Node; 1]>::try_from(json::parse(text).ok()?).ok()?;
    Some(root)
}

pub fn looks_like_json(text: &str) -> bool {
    matches!(text.trim().as_bytes(), [b'{', .., b'}'] | [b'[', .., b']'])
}

#[cfg(test)]
mod tests;
