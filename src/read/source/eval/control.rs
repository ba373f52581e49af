//! Statements. A branch that constants cannot decide is taken every way, and the results are merged.

use std::collections::BTreeMap;

use super::heap::{ScopeId, Slot, Value};
use super::scope::Variable;
use super::{Exit, Machine, Outcome};
use crate::read::source::ir::{Arm, Binding, Expr, Kind, Pattern};

type Way<'a> = (Outcome, Vec<(Variable<'a>, Value)>);

impl<'a> Machine<'a> {
    pub(super) fn control(&mut self, expr: &'a Expr, scope: ScopeId) -> Outcome {
        match &expr.kind {
            Kind::Opaque(parts) => {
                self.values(parts, scope);
                Ok(Value::Unknown)
            }
            Kind::Sequence(body) => self.sequence(body, scope),
            Kind::Block(body) if self.spend(body.len()) => {
                let scope = self.scope_in(scope, true);
                self.hoist(body, scope);
                self.sequence(body, scope)
            }
            Kind::Bind(binding @ (Binding::Hoisted | Binding::Lazy), Pattern::Name(name), value) => {
                self.heap.scopes[scope].variables.entry(name).or_insert(Slot::Deferred(value));
                if *binding == Binding::Hoisted {
                    self.read(name, scope);
                } else {
                    self.reach_import(value, scope);
                }
                Ok(Value::Null)
            }
            Kind::Bind(binding, pattern, value) => {
                let value = self.eval(value, scope)?;
                self.bind(*binding, pattern, value, scope);
                Ok(value)
            }
            Kind::Branch(arms) => self.branch(arms, scope),
            Kind::Loop(pattern, over, body) => self.repeat(pattern, over, body, scope),
            Kind::Breakable(body) => match self.eval(body, scope) {
                Err(Exit::Break) => Ok(Value::Null),
                outcome => outcome,
            },
            Kind::Try(body, handlers) => self.attempt(body, handlers, scope),
            Kind::Return(value) => {
                let value = self.eval(value, scope)?;
                self.note_return(value);
                Err(Exit::Return)
            }
            Kind::Throw => Err(Exit::Throw),
            Kind::Break => Err(Exit::Break),
            _ => Ok(self.plain(expr, scope)),
        }
    }

    fn sequence(&mut self, body: &'a [Expr], scope: ScopeId) -> Outcome {
        body.iter().take(self.steps_left() + 1).try_fold(Value::Null, |_, expr| self.eval(expr, scope))
    }

    fn branch(&mut self, arms: &'a [Arm], scope: ScopeId) -> Outcome {
        let (mut ways, mut conditions): (Vec<Way>, _) = (Vec::new(), Vec::new());
        let mut exhaustive = false;
        for arm in arms.iter().take(self.steps_left()) {
            let condition = arm.condition.as_ref().map_or(Value::Truth(true), |test| self.value(test, scope));
            match self.truth(condition) {
                Some(false) => continue,
                Some(true) if ways.is_empty() => return self.eval(&arm.body, scope),
                truth => exhaustive = truth.is_some(),
            }

            let run = |machine: &mut Self| machine.undoing(|way| way.perhaps(|way| way.eval(&arm.body, scope)));
            ways.push(self.assuming(condition, |machine| machine.switched(arm.condition.as_ref(), run)));
            conditions.push(condition);
            if exhaustive {
                break;
            }
        }
        if !exhaustive {
            ways.push((Ok(Value::Null), Vec::new()));
        }
        // What follows the branch knows of each test that had a way out.
        let leaves = |way: &Way| matches!(way.0, Err(_) | Ok(Value::Never));
        for (condition, way) in conditions.into_iter().zip(&ways) {
            if leaves(way) {
                self.assume(condition, false);
            }
            if ways.last().is_some_and(leaves) {
                self.assume(condition, true);
            }
        }
        self.join(ways)
    }

    fn join(&mut self, mut ways: Vec<Way<'a>>) -> Outcome {
        let returns = ways.iter().any(|(outcome, _)| *outcome == Err(Exit::Return));
        ways.retain(|(outcome, _)| matches!(outcome, Ok(_) | Err(Exit::Break)));
        if ways.is_empty() {
            return Err(if returns { Exit::Return } else { Exit::Throw });
        }
        let mut written: BTreeMap<Variable, Vec<Value>> = BTreeMap::new();
        for (variable, value) in ways.iter().flat_map(|(_, changes)| changes) {
            written.entry(*variable).or_default().push(*value);
        }
        for ((scope, name), mut values) in written {
            if values.len() < ways.len() {
                values.extend(self.read(name, scope));
            }
            let merged = values.into_iter().reduce(|a, b| self.merge(a, b));
            self.write((scope, name), merged.unwrap_or(Value::Unknown));
        }
        ways.iter().filter_map(|(outcome, _)| outcome.ok()).reduce(|a, b| self.merge(a, b)).ok_or(Exit::Break)
    }

    fn repeat(&mut self, pattern: &'a Pattern, over: &'a Expr, body: &'a Expr, scope: ScopeId) -> Outcome {
        let over = self.value(over, scope);
        let (items, open) = self.rounds(over);
        let mut results = Vec::new();
        for item in items.into_iter().take(self.steps_left()) {
            let inner = self.scope_in(scope, true);
            self.bind(Binding::Block, pattern, item, inner);
            match self.eval(body, inner) {
                Ok(value) => results.push(value),
                Err(Exit::Return) if !open => return Err(Exit::Return),
                Err(_) => {}
            }
        }
        Ok(self.heap.list(results, open))
    }

    /// Handlers run for the calls in them. What they assign or return is the rare case, and is left out.
    fn attempt(&mut self, body: &'a Expr, handlers: &'a [Expr], scope: ScopeId) -> Outcome {
        // What only holds because a call did not throw ends with the body.
        let outcome = self.assuming(Value::Unknown, |machine| machine.eval(body, scope));
        let returned = self.frames.last().and_then(|frame| frame.returned);
        let mut recovers = false;
        for handler in handlers.iter().take(self.steps_left()) {
            recovers |= self.undoing(|machine| machine.eval(handler, scope)).0.is_ok();
        }
        if let Some(frame) = self.frames.last_mut() {
            frame.returned = returned.or(frame.returned);
        }
        if recovers { Ok(Value::Null) } else { outcome }
    }
}
