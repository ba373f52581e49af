//! Plain conditions such as `if (this.isRemote)`. A value that is made under one cannot reach a call under its opposite.

use crate::read::source::eval::Machine;
use crate::read::source::ir::{Expr, Kind, Operator};
use crate::support::syntax::Text;

const MAX_SWITCHES: usize = 16;

/// A member of `this` as it is spelled, and whether it is true. Variables change too often to count.
pub type Switch = (Text, bool);

pub fn extend(switches: &mut Vec<Switch>, more: &[Switch]) {
    for (name, state) in more {
        if switches.len() < MAX_SWITCHES && switches.iter().all(|(other, _)| **other != **name) {
            switches.push((name.clone(), *state));
        }
    }
}

pub fn contradict(some: &[Switch], others: &[Switch]) -> bool {
    let is_same = |a: &Text, b: &Text| **a == **b && a.file().path == b.file().path;
    some.iter().any(|(name, state)| others.iter().any(|(other, opposite)| is_same(name, other) && state != opposite))
}

/// What must be so for a condition to have this state.
fn implied(condition: &Expr, state: bool, found: &mut Vec<Switch>) {
    match &condition.kind {
        Kind::Member(object, _) if matches!(object.spelling(), "this" | "self") => {
            found.push((Text::of(&condition.place.file).slice(condition.place.span.range()), state));
        }
        Kind::Not(inner) => implied(inner, !state, found),
        Kind::Binary(Operator::And, left, right) if state && found.len() < MAX_SWITCHES => {
            implied(right, state, found);
            implied(left, state, found);
        }
        _ => {}
    }
}

impl Machine<'_> {
    /// Runs `work` as the code below a condition that holds.
    pub fn switched<T>(&mut self, condition: Option<&Expr>, work: impl FnOnce(&mut Self) -> T) -> T {
        let (Some(tracker), Some(condition)) = (&mut self.tracker, condition) else { return work(self) };
        let (outer, mut found) = (tracker.switches.len(), Vec::new());
        implied(condition, true, &mut found);
        extend(&mut tracker.switches, &found);
        let result = work(self);
        self.tracker.iter_mut().for_each(|tracker| tracker.switches.truncate(outer));
        result
    }
}
