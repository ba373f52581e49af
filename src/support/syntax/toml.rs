//! TOML 1.1. A duplicate key is an error here, as it is in every client that reads TOML.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{MAX_DEPTH, Member, Node, SyntaxError, Text, Value};

pub fn parse(source: &Text) -> Result<Vec<Node>, SyntaxError> {
    let root = DeTable::parse(source).map_err(|error| {
        let message = format!("invalid TOML: {}", error.message().lines().next().unwrap_or_default());
        SyntaxError::at(source, error.span().map_or(0, |span| span.start), message)
    })?;
    Ok(vec![Node { place: source.place(), value: table(source, root.get_ref(), 1)? }])
}

fn table(source: &Text, table: &DeTable<'_>, depth: usize) -> Result<Value, SyntaxError> {
    let members = table.iter().map(|(key, value)| {
        Ok(Member { key: string(source, key.span(), key.get_ref()), value: node(source, value, depth + 1)? })
    });
    Ok(Value::Object(members.collect::<Result<_, _>>()?))
}

fn node(source: &Text, spanned: &Spanned<DeValue<'_>>, depth: usize) -> Result<Node, SyntaxError> {
    let range = spanned.span();
    let value = match spanned.get_ref() {
        DeValue::Array(_) | DeValue::Table(_) if depth > MAX_DEPTH => {
            return Err(SyntaxError::too_deep(source, range.start));
        }
        DeValue::String(decoded) => Value::String(string(source, range.clone(), decoded)),
        DeValue::Integer(_) | DeValue::Float(_) => Value::Number(source.slice(range.clone())),
        DeValue::Datetime(_) => Value::String(source.slice(range.clone())),
        DeValue::Boolean(flag) => Value::Bool(*flag),
        DeValue::Array(items) => {
            Value::Array(items.iter().map(|item| node(source, item, depth + 1)).collect::<Result<_, _>>()?)
        }
        DeValue::Table(members) => table(source, members, depth)?,
    };
    Ok(Node { place: source.place_of(range), value })
}

fn string(source: &Text, range: Range<usize>, decoded: &str) -> Text {
    let raw = source.slice(range);
    let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| raw.starts_with(quote)).unwrap_or_default();
    let inner = raw.slice(quote.len()..raw.len().saturating_sub(quote.len()));
    Text::aligned(&inner, decoded, quote.starts_with('"'))
}
