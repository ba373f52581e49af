//! Arguments that a tool's schema asks, with `x-mcp-header`, to be sent as HTTP headers too.

use base64::Engine;
use serde_json::Value;

pub fn headers(schema: &Value, arguments: &Value) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let value = match &arguments[name] {
            Value::String(text) => encoded(text),
            value @ (Value::Number(_) | Value::Bool(_)) => value.to_string(),
            nested => {
                found.extend(headers(property, nested));
                continue;
            }
        };
        found.extend(property["x-mcp-header"].as_str().map(|header| (format!("mcp-param-{header}"), value)));
    }
    found
}

/// A value as it may stand in a header.
pub fn encoded(value: &str) -> String {
    let plain = value.bytes().all(|byte| matches!(byte, b' '..=b'~')) && value.trim() == value;
    if plain && !value.starts_with("=?base64?") {
        return value.to_owned();
    }
    format!("=?base64?{}?=", base64::engine::general_purpose::STANDARD.encode(value))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn mirrors_marked_arguments_at_any_depth() {
        let place = json!({"properties": {"city": {"x-mcp-header": "City"}}});
        let schema = json!({"properties": {"n": {"x-mcp-header": "N"}, "absent": {"x-mcp-header": "A"}, "at": place}});
        let found = super::headers(&schema, &json!({"n": 3, "at": {"city": "Köln"}}));
        let found: Vec<_> = found.iter().map(|(name, value)| format!("{name}: {value}")).collect();
        assert_eq!(found, ["mcp-param-N: 3", "mcp-param-City: =?base64?S8O2bG4=?="]);
    }
}
