//! Checking a recorded value against a JSON Schema, without fetching anything and in bounded time.

mod cost;
mod prepare;
mod wording;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use jsonschema::{PatternOptions, ValidationOptions, Validator};
use serde_json::Value;

use crate::model::traffic::{GapKind, Mismatch};
use crate::support::syntax::Node;

const MAX_MISMATCHES: usize = 5;
/// A short pattern can compile to a large automaton. Together these bound the memory of one file's patterns.
const MAX_PATTERN_BYTES: usize = 256 << 10;
const MAX_PATTERNS: usize = 2_000;

/// No mismatch means "valid" only where there is no gap either.
#[derive(Default)]
pub struct Verdict {
    pub mismatches: Vec<Mismatch>,
    pub gaps: Vec<GapKind>,
}

struct Compiled {
    validator: Validator,
    /// As the validator got it.
    schema: Value,
    property_names: HashSet<String>,
}

/// Compiles each schema once, when it is first needed.
#[derive(Default)]
pub struct Schemas {
    /// By the node's address. The nodes outlive this cache.
    by_node: HashMap<*const Node, Option<Rc<Compiled>>>,
    /// Every session lists the same schemas again.
    by_content: HashMap<String, Option<Rc<Compiled>>>,
    patterns: usize,
}

impl Schemas {
    pub fn check(&mut self, schema: &Node, value: &Node) -> Verdict {
        let compiled = self.by_node.entry(schema).or_insert_with(|| {
            let json = schema.to_json();
            self.by_content
                .entry(json.to_string())
                .or_insert_with(|| compile(json, &mut self.patterns).map(Rc::new))
                .clone()
        });
        let json = value.to_json();
        let affordable =
            compiled.as_deref().and_then(|compiled| Some((compiled, cost::survey(&compiled.schema, &json)?)));
        let Some((compiled, survey)) = affordable else {
            return Verdict { gaps: vec![GapKind::UnusableSchema], ..Verdict::default() };
        };
        let mut verdict = Verdict::default();
        verdict.gaps.extend(survey.unchecked.into_iter().map(GapKind::Keyword));
        if !survey.could_mislead {
            for error in compiled.validator.iter_errors(&json).take(MAX_MISMATCHES) {
                let (place, problem) = wording::describe(&error, value, &compiled.property_names);
                verdict.mismatches.push(Mismatch { place, problem, schema: schema.place.clone() });
            }
        }
        verdict
    }
}

fn compile(mut schema: Value, patterns: &mut usize) -> Option<Compiled> {
    let property_names = prepare::prepare(&mut schema, patterns)?;
    Some(Compiled { validator: options().build(&schema).ok()?, schema, property_names })
}

fn options() -> ValidationOptions<'static> {
    let patterns = PatternOptions::regex().size_limit(MAX_PATTERN_BYTES);
    jsonschema::options().offline().with_pattern_options(patterns).should_validate_formats(true)
}

#[cfg(test)]
mod tests;
