//! Comparing values, and choosing one to stand for several.

use super::Machine;
use super::heap::{List, Object, Part, Str, Value};
use super::hints::is_hint;
use crate::read::source::limits::Limit;
use crate::support::syntax::Place;

/// How far into lists and objects a merge goes.
const DEPTH: usize = 8;

impl Machine<'_> {
    /// Whether a condition holds, where constants decide it.
    pub fn truth(&mut self, value: Value) -> Option<bool> {
        match value {
            Value::Truth(truth) => Some(truth),
            _ => self.certain_text(value).map(|text| !text.is_empty()),
        }
    }

    pub(super) fn equal(&mut self, left: Value, right: Value) -> Option<bool> {
        Some(*self.certain_text(left)? == *self.certain_text(right)?)
    }

    pub(super) fn contains(&mut self, container: Value, item: Value, place: &Place) -> Value {
        let (items, open) = self.rounds(container);
        if let Value::List(id) = container
            && self.heap.lists[id].tuple
            && !open
        {
            let answers: Vec<Option<bool>> = items.iter().map(|other| self.equal(item, *other)).collect();
            if answers.contains(&Some(true)) || !answers.contains(&None) {
                return Value::Truth(answers.contains(&Some(true)));
            }
            return items.first().map_or(Value::Unknown, |first| self.compared(item, *first, place));
        }
        if let (Some(whole), Some(part)) = (self.certain_text(container), self.certain_text(item)) {
            return Value::Truth(whole.contains(part.as_str()));
        }
        if items.iter().any(|other| self.equal(item, *other) == Some(true)) {
            return Value::Truth(true);
        }
        self.tested(container, item, place)
    }

    /// A value that stands for either. It keeps taint first, and then what tells most.
    pub fn merge(&mut self, left: Value, right: Value) -> Value {
        self.merge_within(left, right, DEPTH)
    }

    fn merge_within(&mut self, left: Value, right: Value, depth: usize) -> Value {
        match (left, right) {
            _ if left == right => left,
            (Value::Never, other) | (other, Value::Never) => other,
            (Value::Tested(a), Value::Tested(b)) if self.spend(self.heap.tests[a].len() + self.heap.tests[b].len()) => {
                let tests = [&self.heap.tests[a][..], &self.heap.tests[b][..]].concat();
                Value::Tested(self.heap.tests.add(tests))
            }
            (Value::List(_), Value::List(_)) | (Value::Object(_), Value::Object(_)) if depth == 0 => {
                self.cut(Limit::Depth);
                left
            }
            (Value::List(a), Value::List(b))
                if self.spend(self.heap.items(left).len() + self.heap.items(right).len()) =>
            {
                let (a, b) = (self.heap.lists[a].clone(), self.heap.lists[b].clone());
                let items = if a.tuple && b.tuple && a.items.len() == b.items.len() {
                    a.items.iter().zip(&b.items).map(|(a, b)| self.merge_within(*a, *b, depth - 1)).collect()
                } else {
                    let shared = a.items.iter().zip(&b.items).take_while(|(a, b)| a == b).count();
                    [&a.items, &b.items[shared..]].concat()
                };
                Value::List(self.heap.lists.add(List { items, open: a.open || b.open, tuple: a.tuple && b.tuple }))
            }
            (Value::Object(a), Value::Object(b))
                if can_blend(&self.heap.objects[a], &self.heap.objects[b])
                    && self.spend(self.heap.objects[a].members.len() + self.heap.objects[b].members.len()) =>
            {
                let (mut merged, other) = (self.heap.objects[a].clone(), self.heap.objects[b].clone());
                merged.open |= other.open;
                for (key, value) in merged.members.iter_mut().filter(|(key, _)| other.own(key).is_none()) {
                    *value = self.doubted(key, *value);
                }
                for (key, value) in other.members {
                    let value = match merged.own(&key) {
                        Some(own) => self.merge_within(own, value, depth - 1),
                        None => self.doubted(&key, value),
                    };
                    merged.set(key, value);
                }
                self.heap.object(merged)
            }
            (Value::Bool(a) | Value::Truth(a), Value::Bool(b) | Value::Truth(b)) if a == b => Value::Bool(a),
            _ => {
                let (kept, other) = if self.weight(right) > self.weight(left) { (right, left) } else { (left, right) };
                let kept = self.led_like(kept, other);
                if let Some(both) = self.with_taints_of(kept, other) {
                    return both;
                }
                match kept {
                    Value::Str(id) if !self.heap.strings[id].assumed => {
                        Value::Str(self.heap.strings.add(Str { assumed: true, ..self.heap.strings[id].clone() }))
                    }
                    Value::Bool(flag) | Value::Truth(flag) if other == Value::Null && self.tracker.is_some() => {
                        Value::Bool(flag)
                    }
                    Value::Bool(_) | Value::Truth(_) => Value::Unknown,
                    Value::Object(id) if self.heap.objects[id].members.iter().all(|(key, _)| describes_hints(key)) => {
                        self.doubted("", kept)
                    }
                    _ => kept,
                }
            }
        }
    }

    fn weight(&self, value: Value) -> usize {
        const TAINTED: usize = 10;
        match value {
            Value::Null => 0,
            Value::Bool(_) | Value::Truth(_) => 1,
            Value::Unknown => 2,
            Value::Symbol(_) => 3,
            Value::Tested(_) => TAINTED - 1,
            Value::Tainted(_) => TAINTED + 1,
            Value::Str(id) => {
                let parts = &self.heap.strings[id].parts;
                match parts.iter().filter(|part| matches!(part, Part::Tainted(_))).count() {
                    0 if parts.iter().any(|part| matches!(part, Part::Gap | Part::Lost)) => 4,
                    0 => 5,
                    count => TAINTED + count,
                }
            }
            _ => 6,
        }
    }
}

fn describes_hints(key: &str) -> bool {
    is_hint(key) || key.eq_ignore_ascii_case("title")
}

/// Only plain records are merged member by member. One with a name may be a tool, which must stay itself.
fn can_blend(first: &Object, second: &Object) -> bool {
    let is_record = |object: &Object| object.parents.is_empty() && object.class.is_none();
    is_record(first) && is_record(second) && first.own("name").is_none()
}
