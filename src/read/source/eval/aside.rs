//! Calls that seem beside the point get few steps. Running out of those is no warning by itself: what such a call
//! leaves unfinished is marked as lost, and the warning comes when a tool or one of its arguments meets the mark.

use super::Machine;
use super::heap::{Arguments, Closure, Part, Root, Value};
use crate::read::source::limits::Limit;

/// The steps for such a call, besides one for each byte of the function.
pub const ASIDE_FUEL: usize = 1_500;

impl Machine<'_> {
    /// Whether a function does not say "tool", or, while a handler runs, cannot see any of its arguments.
    pub(super) fn is_aside(&self, closure: &Closure, given: &Arguments) -> bool {
        match &self.tracker {
            None => !self.sources.mentions_tool(self.heap.scopes[closure.scope].file, closure.place),
            Some(tracker) => {
                let mut seen = given.values().chain(given.spread).chain(closure.receiver);
                !tracker.has_leaked
                    && closure.scope < tracker.first_scope
                    && !seen.any(|value| self.may_hold_taint(value))
            }
        }
    }

    /// Whether a value is, or has as a part, the result of work that was cut short.
    pub fn is_lost(&self, value: Value) -> bool {
        match value {
            Value::Symbol(id) => self.heap.symbols[id].root == Root::Lost,
            Value::Str(id) => self.heap.strings[id].parts.iter().any(|part| matches!(part, Part::Lost)),
            Value::Object(id) => self.heap.objects[id].lost,
            _ => false,
        }
    }

    /// To be called on a value that a tool or a flow depends on.
    pub fn require(&self, value: Value) {
        if self.is_lost(value) {
            self.cut(Limit::Work);
        }
    }

    /// What stands for the items of a collection that are not known.
    pub fn rest_of(&self, collection: Value) -> Value {
        if self.is_lost(collection) { self.lost } else { Value::Unknown }
    }

    /// Notes that `value` was put into a list or an object.
    pub(super) fn stored(&mut self, collection: Value, value: Value) {
        self.filled.extend(self.aside.then_some(collection));
        self.notice_store(collection, value);
    }

    /// Marks the collections that an unfinished call was filling, from this entry of `filled` on.
    pub(super) fn mark_unfinished(&mut self, from: usize) {
        for collection in self.filled.split_off(from) {
            match collection {
                Value::List(id) if self.heap.lists[id].items.last() != Some(&self.lost) => {
                    self.heap.lists[id].items.push(self.lost);
                }
                Value::Object(id) if self.heap.objects[id].parents.is_empty() => {
                    (self.heap.objects[id].open, self.heap.objects[id].lost) = (true, true);
                }
                _ => {}
            }
        }
    }
}
