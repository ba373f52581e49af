//! Recursion ends when a call brings nothing that a running call of the same function did not have.

use super::Machine;
use super::heap::{Arguments, ClosureId, Id, List, Object, Part, ScopeId, Value};
use crate::read::source::ir::Function;

pub struct Frame {
    function: *const Function,
    /// Tells apart the wrappers that one function made.
    scope: ScopeId,
    given: Vec<Value>,
    /// The first list and object that were made during the call.
    born: (Id<List>, Id<Object>),
    pub returned: Option<Value>,
}

impl Machine<'_> {
    /// The frame for a call. `None` where it would only repeat one that is running.
    pub(super) fn frame(&self, id: ClosureId, given: &Arguments) -> Option<Frame> {
        let closure = self.heap.closures[id];
        let frame = Frame {
            function: closure.function,
            scope: closure.scope,
            given: closure.receiver.into_iter().chain(given.values()).collect(),
            born: (self.heap.lists.next_id(), self.heap.objects.next_id()),
            returned: None,
        };
        let running =
            || self.frames.iter().filter(|other| (other.function, other.scope) == (frame.function, frame.scope));
        // The second round always runs, since it may see what the first one stored.
        let Some(outermost) = running().next().filter(|_| running().count() > 1) else { return Some(frame) };
        let brings_news = |(at, value): (usize, &Value)| {
            self.lasts(*value, outermost)
                && !running().any(|other| other.given.get(at).is_some_and(|other| self.is_alike(*value, *other)))
        };
        frame.given.iter().enumerate().any(brings_news).then_some(frame)
    }

    /// Whether a value is one of finitely many: an argument of the tool, a literal, or data from before the recursion.
    fn lasts(&self, value: Value, outermost: &Frame) -> bool {
        match value {
            Value::List(id) => id.is_before(outermost.born.0),
            Value::Object(id) => id.is_before(outermost.born.1),
            _ => self.is_tainted(value) || self.literal(value).is_some(),
        }
    }

    fn literal(&self, value: Value) -> Option<&str> {
        let Value::Str(id) = value else { return None };
        let string = &self.heap.strings[id];
        if let ([Part::Known(text)], false) = (string.parts.as_slice(), string.assumed) { Some(text) } else { None }
    }

    fn is_alike(&self, value: Value, other: Value) -> bool {
        value == other
            || self.literal(value).is_some_and(|text| self.literal(other) == Some(text))
            || self.is_tainted(value) && self.argument_in(value) == self.argument_in(other)
    }
}
