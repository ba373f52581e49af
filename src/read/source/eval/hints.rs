//! A hint that only some ways through the code set is not known, since a tool that lacks it may have taken another.

use super::Machine;
use super::heap::{Id, Object, Value};
use crate::support::syntax::Text;

pub fn is_hint(key: &str) -> bool {
    key.ends_with("Hint") || key.ends_with("_hint")
}

impl Machine<'_> {
    /// Runs `work` as one of several ways through a branch.
    pub(super) fn perhaps<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.undecided.replace(self.heap.objects.next_id());
        let result = work(self);
        self.undecided = outer;
        result
    }

    /// What to store in a member of an object that may outlive the way which is being taken.
    pub(super) fn as_stored(&mut self, object: Id<Object>, key: &str, value: Value) -> Value {
        if self.undecided.is_some_and(|first| object.is_before(first)) { self.doubted(key, value) } else { value }
    }

    /// A member that may be absent, without the hints that it is or holds.
    pub(super) fn doubted(&mut self, key: &str, value: Value) -> Value {
        let is_set = |(key, value): &(_, Value)| is_hint(Text::as_str(key)) && *value != Value::Unknown;
        match value {
            _ if self.tracker.is_some() => value,
            _ if is_hint(key) => Value::Unknown,
            Value::Object(id) if self.heap.objects[id].members.iter().any(is_set) => {
                let mut object = self.heap.objects[id].clone();
                self.spend(object.members.len());
                object.members.iter_mut().filter(|member| is_set(member)).for_each(|member| member.1 = Value::Unknown);
                self.heap.object(object)
            }
            _ => value,
        }
    }
}
