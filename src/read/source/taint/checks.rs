//! Tests and cleanings on the way. They are recognised, not proved: a person judges whether one is enough.

use super::Tracker;
use super::catalog::{self, ALL};
use crate::model::flow::Hazard;
use crate::read::source::eval::Machine;
use crate::read::source::eval::heap::{Arguments, Value};
use crate::read::source::ir::Function;
use crate::support::syntax::{Place, Text};
use crate::support::words::{listed, split};

/// More tests than this on one way are not remembered, so that a flow is reported as unchecked.
const MAX_ASSUMED: usize = 1024;

#[derive(Clone)]
pub struct Test {
    pub(super) argument: Text,
    pub(super) place: Place,
    pub(super) hazards: &'static [Hazard],
    /// The outcome in which it guards, where only one does.
    guards_when: Option<bool>,
    /// It only holds inside the branch that is being run.
    scoped: bool,
    /// It says nothing of a value in which other text comes before the argument.
    pub(super) only_leading: bool,
}

impl Test {
    fn new(argument: Text, place: &Place, hazards: &'static [Hazard]) -> Self {
        Self { argument, place: place.clone(), hazards, guards_when: None, scoped: false, only_leading: false }
    }
}

impl Machine<'_> {
    fn test(&mut self, value: Value, place: &Place, hazards: &'static [Hazard], guards_when: Option<bool>) -> Value {
        let arguments = self.taints(value).into_iter().filter_map(|id| self.heap.taints[id].argument.clone());
        let tests: Vec<Test> =
            arguments.map(|argument| Test { guards_when, ..Test::new(argument, place, hazards) }).collect();
        if tests.is_empty() || hazards.is_empty() { Value::Unknown } else { Value::Tested(self.heap.tests.add(tests)) }
    }

    /// Which of two values is tainted, and the other one.
    fn sides(&self, left: Value, right: Value) -> (Value, Value) {
        if self.is_tainted(left) { (left, right) } else { (right, left) }
    }

    /// `left == right`. It guards where it holds, and a test for emptiness guards nothing.
    pub fn compared(&mut self, left: Value, right: Value, place: &Place) -> Value {
        if let Some(tested) = [left, right].into_iter().find(|side| matches!(side, Value::Tested(_))) {
            let asks_if_it_failed = [left, right].iter().any(|side| matches!(side, Value::Null | Value::Bool(false)));
            return if asks_if_it_failed { self.negated(tested) } else { tested };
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
        if !self.is_tainted(tainted) {
            return Value::Unknown;
        }
        let hazards = self.sought(other, false);
        self.test(tainted, place, hazards, None)
    }

    /// The folder that a list of paths shares is only ever worked out to compare it with a root.
    pub(super) fn common_root(&mut self, paths: Value, place: &Place) -> Option<Value> {
        let tainted = self.rounds(paths).0.into_iter().find(|path| self.is_tainted(*path))?;
        Some(self.test(tainted, place, &[Hazard::Path], None))
    }

    /// `table[key]`. It guards where the key is found, and a table that starts empty is a cache.
    pub fn looked_up(&mut self, table: Value, key: Value, place: &Place) -> Value {
        let is_filled = self.heap.as_object(table).is_some_and(|table| !table.members.is_empty());
        if is_filled { self.test(key, place, ALL, Some(true)) } else { Value::Unknown }
    }

    /// What looking for this value guards against. One that is not known is taken to be a root or an allow list.
    fn sought(&mut self, value: Value, is_pattern: bool) -> &'static [Hazard] {
        let compiled = self.heap.chain(value).find(|link| listed("RegExp compile MustCompile new", &link.name));
        let pattern = compiled.and_then(|link| link.arguments.as_ref()).map(|given| given.at(0));
        if let Some(text) = self.text(pattern.unwrap_or(value)) {
            return catalog::guarded_by(&text, is_pattern || pattern.is_some());
        }
        if self.partial_text(value).is_some_and(|text| text.starts_with('~')) {
            return &[];
        }
        let items = self.rounds(value).0;
        let only_schemes = items.iter().all(|item| self.text(*item).is_some_and(|text| text.ends_with("://")));
        // An empty object is a cache, and a list of schemes leaves the host free.
        let is_empty_list = items.is_empty() && matches!(value, Value::List(_));
        if only_schemes && !is_empty_list { &[] } else { ALL }
    }

    /// A call that tests `tainted` against `other`, or replaces `other` in it. `None` for any other call.
    pub(super) fn check(&mut self, name: &str, tainted: Value, other: Value, place: &Place) -> Option<Value> {
        if listed(catalog::ASSERTIONS, name) {
            self.vouch(tainted, place);
            return Some(tainted);
        }
        let replaces = listed(catalog::REPLACERS, name);
        if !replaces && !listed(catalog::TESTS, name) {
            return None;
        }
        let hazards = self.sought(other, listed("match fullmatch search sub MatchString", name));
        let looks_at_an_end = name.to_lowercase().ends_with("with") || name.starts_with("Has");
        let hazards = match name {
            "fullmatch" | "is_relative_to" => ALL,
            _ if looks_at_an_end && self.text(other).is_some_and(|text| text.as_str() == "/") => &[],
            _ => hazards,
        };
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

    /// Notes that a condition came out this way.
    pub fn assume(&mut self, condition: Value, outcome: bool) {
        self.note(condition, outcome, false);
    }

    /// Runs `work` as the code below a condition that holds. Tests that it makes itself stay noted afterwards:
    /// a check that only runs on some ways still counts.
    pub fn assuming<T>(&mut self, condition: Value, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.tracker.as_ref().map_or(0, |tracker| tracker.assumed.len());
        self.note(condition, true, true);
        let result = work(self);
        if let Some(tracker) = &mut self.tracker {
            tracker.assumed.extract_if(outer.., |test| test.scoped).for_each(drop);
        }
        result
    }

    fn note(&mut self, condition: Value, outcome: bool, scoped: bool) {
        let (Some(Tracker { assumed, .. }), Value::Tested(id)) = (&mut self.tracker, condition) else { return };
        for test in self.heap.tests[id].iter().filter(|test| test.guards_when != Some(!outcome)).take(MAX_ASSUMED) {
            let covers = |known: &Test| {
                let is_as_wide = (scoped || !known.scoped) && (test.only_leading || !known.only_leading);
                is_as_wide && *known.argument == *test.argument && known.hazards == test.hazards
            };
            if assumed.len() < MAX_ASSUMED && !assumed.iter().any(covers) {
                assumed.push(Test { scoped, ..test.clone() });
            }
        }
    }

    /// Notes a call that is taken to throw unless the value is sound.
    pub fn vouch(&mut self, value: Value, place: &Place) {
        let test = self.test(value, place, ALL, None);
        self.assume(test, true);
    }

    /// `fetch` throws unless it is given a URL, so in the code that follows its argument is no file's path.
    pub(super) fn notice_fetched(&mut self, url: Value, place: &Place) {
        let Value::Tainted(id) = url else { return };
        let Some(argument) = self.heap.taints[id].argument.clone() else { return };
        let test = Test { only_leading: true, ..Test::new(argument, place, &[Hazard::Path]) };
        let fetched = Value::Tested(self.heap.tests.add(vec![test]));
        self.note(fetched, true, true);
    }

    /// Whether arguments count as checked after a call to this function of the package, even where its tests
    /// cannot be followed: it is named like a validator, and it tests something.
    pub fn vets(&mut self, function: &Function) -> bool {
        let code = function.body.spelling();
        let is_validator = function.name.as_ref().is_some_and(|name| catalog::is_validator(name));
        let mut words = code.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        is_validator && self.spend(code.len() / 64) && words.any(|word| listed(catalog::TESTS, word))
    }

    /// An id that a dependency has looked up, as in `api.attachments.get({ id })`, is one that the service knows.
    pub(super) fn notice_lookup(&mut self, path: &str, given: &Arguments, place: &Place) {
        let verb = path.rsplit_once('.').and_then(|(_, name)| split(name).into_iter().next());
        if !verb.is_some_and(|verb| listed("get retrieve download", &verb)) {
            return;
        }
        let mut values: Vec<Value> = given.values().collect();
        values.extend(self.members(given.at(0)).into_iter().map(|(_, value)| value));
        for value in values {
            let Value::Tainted(id) = value else { continue };
            let words = self.heap.taints[id].argument.as_deref().map(split).unwrap_or_default();
            if words.last().is_some_and(|last| last == "id") {
                self.vouch(value, place);
            }
        }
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
