use serde_json::{Map, Value, json};

use super::Schemas;
use crate::model::traffic::GapKind::{self, Keyword, UnusableSchema};
use crate::support::syntax::{Text, embedded_json};

fn check(schema: &Value, value: &Value) -> (Vec<String>, Vec<GapKind>) {
    let node = |json: &Value| embedded_json(&Text::detached(&json.to_string())).unwrap();
    let verdict = Schemas::default().check(&node(schema), &node(value));
    (verdict.mismatches.into_iter().map(|mismatch| mismatch.problem).collect(), verdict.gaps)
}

#[test]
fn problems_name_fields_and_never_data() {
    let row = json!({"properties": {"n": {"maximum": 3}}, "required": ["id"], "additionalProperties": false});
    let schema = json!({"properties": {"by": {"additionalProperties": {"items": {"$ref": "#/$defs/row"}}}}, "$defs": {"row": row}});
    let (mut problems, gaps) = check(&schema, &json!({"by": {"dana": [{"n": 77, "limt": 1}]}}));
    problems.sort();
    assert_eq!(
        problems,
        ["`by.*[].id` is missing", "`by.*[].limt` is not declared", "`by.*[].n` breaks its `maximum`"]
    );
    assert_eq!(gaps, []);
}

#[test]
fn what_cannot_be_checked_is_unknown_and_the_rest_is_checked() {
    let properties =
        json!({"a": {"pattern": "^(?!x)"}, "b": {"$ref": "https://schemas.invalid/b"}, "c": {"type": "string"}});
    let schema = json!({"$schema": "http://json-schema.org/draft-07/schema#", "properties": properties});
    let (problems, gaps) = check(&schema, &json!({"a": "x", "b": 1, "c": 1}));
    assert_eq!(problems, ["`c` is not of type string"]);
    assert_eq!(gaps, [Keyword("$ref"), Keyword("pattern")]);
    assert_eq!(check(&schema, &json!({"c": "unchecked keywords are not reached"})), (vec![], vec![]));
}

#[test]
fn an_unchecked_keyword_never_makes_a_valid_value_invalid() {
    let schema = json!({"properties": {"a": {"not": {"pattern": "(?=x)"}}}});
    assert_eq!(check(&schema, &json!({"a": "y"})), (vec![], vec![Keyword("pattern")]));
}

#[test]
fn patterns_do_not_backtrack() {
    let schema = json!({"properties": {"a": {"pattern": "^(a+)+$"}}});
    assert_eq!(check(&schema, &json!({"a": "a".repeat(10_000) + "!"})).0, ["`a` breaks its `pattern`"]);
}

#[test]
fn patterns_beyond_the_budget_are_unknown() {
    let node = |json: &str| embedded_json(&Text::detached(json)).unwrap();
    let mut spent = Schemas { patterns: super::MAX_PATTERNS, ..Schemas::default() };
    assert_eq!(spent.check(&node(r#"{"items": {"pattern": "a"}}"#), &node(r#"["b"]"#)).gaps, [Keyword("pattern")]);
}

#[test]
fn a_recursive_schema_is_checked() {
    let schema = json!({"type": "object", "properties": {"children": {"items": {"$ref": "#"}}}});
    assert_eq!(
        check(&schema, &json!({"children": [{"children": [1]}]})).0,
        ["`children[].children[]` is not of type object"]
    );
}

/// `length` definitions, each made by `link` from a reference to the next.
fn chain(length: usize, link: fn(Value) -> Value) -> Value {
    let next = |index: usize| json!({"$ref": format!("#/$defs/d{index}")});
    let mut definitions: Map<_, _> = (0..length).map(|index| (format!("d{index}"), link(next(index + 1)))).collect();
    definitions.insert(format!("d{length}"), json!({"type": "string"}));
    json!({"properties": {"a": next(0)}, "$defs": definitions})
}

#[test]
fn invalid_endless_and_explosive_schemas_are_unknown() {
    for schema in [
        json!({"type": 7}),
        json!({"$ref": "#"}),
        json!({"$schema": "https://schemas.invalid/dialect"}),
        chain(60, |next| json!({"allOf": [next, next]})),
        chain(60, |next| json!({"anyOf": [next, next], "unevaluatedProperties": false})),
        chain(20_000, |next| json!({"allOf": [next]})),
    ] {
        assert_eq!(check(&schema, &json!({"a": {}})), (vec![], vec![UnusableSchema]));
    }
}
