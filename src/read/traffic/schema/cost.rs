//! A dry run of a validation. References let a short schema take exponential time, and the validator has no brake.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::prepare::MARKS;

const BASE_STEPS: usize = 2_000;
const STEPS_PER_VALUE: usize = 200;
const MAX_DEPTH: usize = 128;

#[derive(Default)]
pub struct Survey {
    /// The keywords that were taken out of the schema and would have applied to this value.
    pub unchecked: BTreeSet<&'static str>,
    /// One of them sits where leaving it out can make a valid value look invalid, as under `not`.
    pub could_mislead: bool,
}

/// `None` where validating would take more than a number of steps that is linear in the value's size.
pub fn survey(schema: &Value, value: &Value) -> Option<Survey> {
    let mut walk = Walk { root: schema, steps: BASE_STEPS + STEPS_PER_VALUE * size(value), survey: Survey::default() };
    walk.visit(schema, value, Position { depth: 0, delicate: false })?;
    Some(walk.survey)
}

fn size(value: &Value) -> usize {
    1 + parts(value).map(size).sum::<usize>()
}

fn parts(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(Map::values))
}

#[derive(Clone, Copy)]
struct Position {
    depth: usize,
    /// Accepting more here can mean rejecting more overall.
    delicate: bool,
}

struct Walk<'a> {
    root: &'a Value,
    steps: usize,
    survey: Survey,
}

impl Walk<'_> {
    /// Visits at least every pair of subschema and value that the validator will.
    fn visit(&mut self, schema: &Value, value: &Value, at: Position) -> Option<()> {
        self.steps =
            self.steps.checked_sub(1 + schema.as_object().map_or(0, Map::len)).filter(|_| at.depth < MAX_DEPTH)?;
        let keywords = match schema {
            Value::Object(keywords) => keywords,
            Value::Array(schemas) => return schemas.iter().try_for_each(|schema| self.visit(schema, value, at)),
            _ => return Some(()),
        };
        let unevaluated = keywords.contains_key("unevaluatedProperties") || keywords.contains_key("unevaluatedItems");
        let at = Position { depth: at.depth + 1, delicate: at.delicate || unevaluated };
        for (keyword, _) in MARKS.iter().filter(|(_, mark)| keywords.contains_key(*mark)) {
            if keyword.starts_with('$') || value.is_string() {
                self.survey.unchecked.insert(keyword);
                self.survey.could_mislead |= at.delicate;
            }
        }
        // To learn what is unevaluated, a validator applies the other keywords a second time.
        for _ in 0..=usize::from(unevaluated) {
            keywords.iter().try_for_each(|(keyword, inner)| self.apply(keyword, inner, keywords, value, at))?;
        }
        Some(())
    }

    fn apply(
        &mut self,
        keyword: &str,
        inner: &Value,
        beside: &Map<String, Value>,
        value: &Value,
        at: Position,
    ) -> Option<()> {
        let delicate = Position { delicate: true, ..at };
        let mut members = value.as_object().into_iter().flatten();
        let mut items = value.as_array().into_iter().flatten();
        let declared = |name: &str| beside.get("properties").and_then(|properties| properties.get(name));
        match keyword {
            "$ref" => {
                let pointer = percent_encoding::percent_decode_str(inner.as_str()?.strip_prefix('#')?);
                self.visit(self.root.pointer(&pointer.decode_utf8().ok()?)?, value, at)
            }
            "$dynamicRef" | "$recursiveRef" | "$id" => None,
            "allOf" | "anyOf" | "then" | "else" => self.visit(inner, value, at),
            "oneOf" | "not" | "if" => self.visit(inner, value, delicate),
            "dependentSchemas" | "dependencies" => parts(inner).try_for_each(|schema| self.visit(schema, value, at)),
            "properties" => members.try_for_each(|(name, part)| self.visit(&inner[name], part, at)),
            "patternProperties" => {
                members.try_for_each(|(_, part)| parts(inner).try_for_each(|schema| self.visit(schema, part, at)))
            }
            "additionalProperties" | "unevaluatedProperties" => members
                .filter(|(name, _)| declared(name).is_none())
                .try_for_each(|(_, part)| self.visit(inner, part, at)),
            "propertyNames" => members.try_for_each(|(name, _)| self.visit(inner, &name.as_str().into(), at)),
            "items" | "prefixItems" if inner.is_array() => {
                parts(inner).zip(items).try_for_each(|(schema, item)| self.visit(schema, item, at))
            }
            "items" | "additionalItems" | "unevaluatedItems" => items.try_for_each(|item| self.visit(inner, item, at)),
            "contains" => items.try_for_each(|item| self.visit(inner, item, delicate)),
            "required" => self.steps.checked_sub(inner.as_array().map_or(0, Vec::len)).map(|left| self.steps = left),
            _ => Some(()),
        }
    }
}
