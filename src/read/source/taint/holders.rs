//! Where a tool's arguments may have got to, which decides how much work a call deserves.

use crate::read::source::eval::Machine;
use crate::read::source::eval::heap::{ScopeId, Value};

/// A value with more parts is taken to hold an argument.
const MAX_LOOKS: usize = 256;

impl Machine<'_> {
    /// Values from before the handler's run hold no argument, unless one has leaked.
    pub fn may_hold_taint(&self, value: Value) -> bool {
        let Some(tracker) = &self.tracker else { return false };
        let (mut found, mut next) = (vec![value], 0);
        while let Some(value) = found.get(next).copied() {
            match value {
                _ if found.len() > MAX_LOOKS || self.is_tainted(value) => return true,
                _ if self.is_older(value) || found[..next].contains(&value) => {}
                Value::List(_) => found.extend(self.heap.items(value).iter().take(MAX_LOOKS)),
                Value::Object(id) => {
                    let object = &self.heap.objects[id];
                    found
                        .extend(object.members.iter().map(|(_, member)| member).chain(&object.parents).take(MAX_LOOKS));
                }
                Value::Function(id) if self.heap.closures[id].scope >= tracker.first_scope => return true,
                Value::Function(id) => found.extend(self.heap.closures[id].receiver),
                _ => {}
            }
            next += 1;
        }
        false
    }

    fn is_older(&self, value: Value) -> bool {
        self.tracker.as_ref().is_some_and(|tracker| match value {
            Value::List(id) => id.is_before(tracker.first_list),
            Value::Object(id) => id.is_before(tracker.first_object),
            _ => false,
        })
    }

    pub fn notice_store(&mut self, collection: Value, value: Value) {
        if self.is_older(collection) {
            self.leak(value);
        }
    }

    pub fn notice_assignment(&mut self, scope: ScopeId, value: Value) {
        if self.tracker.is_some() && self.heap.scopes[scope].parent.is_none() {
            self.leak(value);
        }
    }

    fn leak(&mut self, value: Value) {
        let leaks = self.may_hold_taint(value);
        self.tracker.iter_mut().for_each(|tracker| tracker.has_leaked |= leaks);
    }
}
