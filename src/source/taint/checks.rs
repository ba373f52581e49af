//! Tests and cleanings on the way. They are recognised, not proved: a person judges whether one is enough.

use super::catalog::{self, ALL};
use crate::model::flow::Hazard;
use crate::source::eval::Machine;
use crate::source::eval::heap::Value;
use crate::syntax::{Place, Text};
use crate::words::listed;

/// More tests than this on one way are not remembered.
const MAX_ASSUMED: usize = 256;

#[derive(Clone)]
pub struct Test {
    pub(super) argument: Text,
    pub(super) place: Place,
    pub(super) hazards: &'static [Hazard],
    /// The outcome in which it guards, where only one does.
    guards_when: Option<bool>,
}

impl Machine<'_> {
    fn test(&mut self, value: Value, place: &Place, hazards: &'static [Hazard], guards_when: Option<bool>) -> Value {
        let arguments = self.taints(value).into_iter().filter_map(|id| self.heap.taints[id].argument.clone());
        let tests: Vec<Test> =
            arguments.map(|argument| Test { argument, place: place.clone(), hazards, guards_when }).collect();
        if tests.is_empty() || hazards.is_empty() { Value::Unknown } else { Value::Tested(self.heap.tests.add(tests)) }
    }

    /// Which of two values is tainted, and the other one.
    fn sides(&self, left: Value, right: Value) -> (Value, Value) {
        if self.sole_taint(left).is_some() { (left, right) } else { (right, left) }
    }

    /// `left == right`. It guards where it holds, and a test for emptiness guards nothing.
    pub fn compared(&mut self, left: Value, right: Value, place: &Place) -> Value {
        if let Some(tested) = [left, right].into_iter().find(|side| matches!(side, Value::Tested(_))) {
            return tested;
        }
        let (tainted, other) = self.sides(left, right);
        let is_empty = matches!(other, Value::Null | Value::Bool(_) | Value::Number(_))
            || self.text(other).is_some_and(|text| text.is_empty());
        let names_hazard = self.text(other).map_or(&[][..], |text| catalog::guarded_by(&text, false));
        match () {
            () if is_empty => Value::Unknown,
            () if names_hazard.is_empty() => self.test(tainted, place, ALL, Some(true)),
            () => self.test(tainted, place, names_hazard, None),
        }
    }

    /// One value is looked for in the other, or matched against it.
    pub fn tested(&mut self, left: Value, right: Value, place: &Place) -> Value {
        let (tainted, other) = self.sides(left, right);
        if self.sole_taint(tainted).is_none() {
            return Value::Unknown;
        }
        let hazards = self.sought(other, false);
        self.test(tainted, place, hazards, None)
    }

    /// What looking for this value guards against. One that is not known is taken to be a root or an allow list.
    fn sought(&mut self, value: Value, is_pattern: bool) -> &'static [Hazard] {
        let compiled = self.heap.chain(value).find(|link| listed("RegExp compile MustCompile new", &link.name));
        let pattern = compiled.and_then(|link| link.arguments.as_ref()).map(|given| given.at(0));
        if let Some(text) = self.text(pattern.unwrap_or(value)) {
            return catalog::guarded_by(&text, is_pattern || pattern.is_some());
        }
        let items = self.rounds(value).0;
        let only_schemes = items.iter().all(|item| self.text(*item).is_some_and(|text| text.ends_with("://")));
        // An empty map is a cache, and a list of schemes leaves the host free.
        let is_empty_list = items.is_empty() && matches!(value, Value::List(_));
        if only_schemes && !is_empty_list { &[] } else { ALL }
    }

    /// A call that tests `tainted` against `other`, or replaces `other` in it. `None` for any other call.
    pub(super) fn check(&mut self, name: &str, tainted: Value, other: Value, place: &Place) -> Option<Value> {
        if listed(catalog::ASSERTIONS, name) {
            self.vouch(tainted, place, ALL);
            return Some(tainted);
        }
        let replaces = listed(catalog::REPLACERS, name);
        if !replaces && !listed(catalog::TESTS, name) {
            return None;
        }
        let hazards = self.sought(other, listed("match fullmatch search sub MatchString", name));
        let hazards = if name == "fullmatch" || name == "is_relative_to" { ALL } else { hazards };
        Some(if replaces { self.made_safe(tainted, place, hazards) } else { self.test(tainted, place, hazards, None) })
    }

    pub fn negated(&mut self, value: Value) -> Value {
        let Value::Tested(id) = value else { return Value::Unknown };
        if !self.spend(self.heap.tests[id].len()) {
            return value;
        }
        let flip = |test: &Test| Test { guards_when: test.guards_when.map(|outcome| !outcome), ..test.clone() };
        let tests = self.heap.tests[id].iter().map(flip).collect();
        Value::Tested(self.heap.tests.add(tests))
    }

    /// Notes that a condition came out this way. Returns the mark to [`Self::retract`] it with.
    pub fn assume(&mut self, condition: Value, outcome: bool) -> std::ops::Range<usize> {
        let (Some(tracker), Value::Tested(id)) = (&mut self.tracker, condition) else { return 0..0 };
        let start = tracker.assumed.len();
        let guards = self.heap.tests[id].iter().filter(|test| test.guards_when != Some(!outcome));
        tracker.assumed.extend(guards.take(MAX_ASSUMED - start).cloned());
        start..tracker.assumed.len()
    }

    /// Tests that were noted after these stay: a check that only runs on some ways still counts.
    pub fn retract(&mut self, assumed: std::ops::Range<usize>) {
        if let Some(tracker) = &mut self.tracker {
            tracker.assumed.drain(assumed);
        }
    }

    /// Notes a call that is taken to throw unless the value is sound.
    pub(super) fn vouch(&mut self, value: Value, place: &Place, hazards: &'static [Hazard]) {
        let test = self.test(value, place, hazards, None);
        self.assume(test, true);
    }

    /// The value after a function of this name.
    pub fn cleaned(&mut self, value: Value, place: &Place, name: &str) -> Value {
        self.made_safe(value, place, catalog::removed_by(name))
    }

    fn made_safe(&mut self, value: Value, place: &Place, hazards: &'static [Hazard]) -> Value {
        self.retainted(value, |taint| {
            let is_covered = |hazard| taint.cleanings.iter().any(|(_, covered)| covered.contains(hazard));
            if !hazards.iter().all(is_covered) {
                taint.cleanings.push((place.clone(), hazards));
            }
        })
    }
}
