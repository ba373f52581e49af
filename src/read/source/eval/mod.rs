//! An evaluator that works out what constants can tell, and carries tainted values along. It has no effects, and
//! every step costs fuel.

mod aside;
mod builtins;
mod call;
mod collections;
mod control;
pub mod heap;
pub mod hints;
mod member;
mod merge;
mod recursion;
mod scope;
mod strings;

use std::collections::{HashMap, HashSet};

use heap::{Arguments, Closure, Heap, Object, Root, ScopeId, Value};

use super::declare::Declared;
use super::files::{FileId, Sources};
use super::ir::{Entry, Expr, Function, Kind, Operator};
use super::limits::Limit;
use super::taint::Tracker;
use crate::support::syntax::{Document, Place, Text};

/// The steps that a package may take before any file is loaded.
const BASE_FUEL: usize = 1_000_000;
const MAX_NESTING: usize = 800;

/// How control leaves an expression early.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Return,
    Throw,
    Break,
}

pub type Outcome = Result<Value, Exit>;

pub struct Machine<'a> {
    pub sources: &'a Sources,
    pub heap: Heap<'a>,
    pub declared: Declared,
    /// Set while a tool's arguments are followed.
    pub tracker: Option<Tracker>,
    /// The functions that ran to their end with all that they needed.
    pub covered: HashSet<*const Function>,
    pub modules: HashMap<FileId, scope::Module>,
    /// For a Go folder or a Rust crate, by its first file: the scope that declares each name.
    namespaces: HashMap<FileId, HashMap<&'a str, ScopeId>>,
    /// The values that variables had before they were changed, so that a branch can be undone.
    journal: Vec<(scope::Variable<'a>, Value)>,
    frames: Vec<recursion::Frame>,
    /// A call that seems beside the point is running.
    aside: bool,
    /// The collections that it has added to.
    filled: Vec<Value>,
    /// Stands for the result of work that was cut short.
    lost: Value,
    /// The first object that was made inside the innermost branch that may not be taken.
    undecided: Option<heap::Id<Object>>,
    nesting: usize,
    steps: usize,
    /// How many of the steps count against no deadline outside them: those for loading files and long literals.
    exempt: usize,
    /// When the current piece of work is given up, in steps other than those.
    deadline: usize,
    fuel: usize,
    /// The code that is being worked on, for a warning that it was cut short.
    working_on: Option<Place>,
}

impl<'a> Machine<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        let mut heap = Heap::default();
        let lost = heap.first_link(Root::Lost, Text::of(&Document::new("", String::new())));
        Self {
            sources,
            heap,
            lost,
            filled: Vec::new(),
            declared: Declared::default(),
            tracker: None,
            covered: HashSet::new(),
            modules: HashMap::new(),
            namespaces: HashMap::new(),
            journal: Vec::new(),
            frames: Vec::new(),
            aside: false,
            undecided: None,
            nesting: 0,
            steps: 0,
            exempt: 0,
            deadline: usize::MAX,
            fuel: BASE_FUEL,
            working_on: None,
        }
    }

    pub fn is_exhausted(&self) -> bool {
        self.steps >= self.fuel
    }

    /// Notes that a limit has cut the current piece of work short.
    pub fn cut(&self, limit: Limit) {
        self.working_on.iter().for_each(|place| self.heap.cuts.note(limit, place));
    }

    /// Makes sure that this many more steps can be taken.
    pub fn refuel(&mut self, steps: usize) {
        self.fuel = self.fuel.max(self.steps + steps);
    }

    pub fn steps_left(&self) -> usize {
        self.deadline.saturating_add(self.exempt).min(self.fuel).saturating_sub(self.steps)
    }

    /// Whether work of this size may still be done.
    pub fn spend(&mut self, steps: usize) -> bool {
        let affordable = steps <= self.steps_left();
        self.steps += steps.min(self.steps_left());
        if self.is_exhausted() {
            self.cut(Limit::Work);
        }
        affordable
    }

    /// Runs `work` on the code at `place` for at most this many steps, and notes it where they are not enough.
    pub fn within<T>(&mut self, steps: usize, place: &Place, work: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, earlier) = (self.deadline, self.working_on.replace(place.clone()));
        self.deadline = outer.min(self.steps - self.exempt + steps);
        let result = work(self);
        // An outer deadline is noted by the work that set it.
        if self.steps_left() == 0 && self.deadline < outer && !self.aside {
            self.cut(Limit::Work);
        }
        self.deadline = outer;
        if earlier.is_some() {
            self.working_on = earlier;
        }
        result
    }

    /// One step, one level deeper. Every recursion over values or code goes through here.
    pub fn step<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.nesting >= MAX_NESTING {
            self.cut(Limit::Depth);
            return None;
        }
        if !self.spend(1) {
            return None;
        }
        self.nesting += 1;
        let result = work(self);
        self.nesting -= 1;
        Some(result)
    }

    pub fn value(&mut self, expr: &'a Expr, scope: ScopeId) -> Value {
        self.eval(expr, scope).unwrap_or(Value::Unknown)
    }

    fn eval(&mut self, expr: &'a Expr, scope: ScopeId) -> Outcome {
        self.step(|machine| machine.control(expr, scope)).unwrap_or(Ok(self.lost))
    }

    /// The expressions that cannot leave early.
    fn plain(&mut self, expr: &'a Expr, scope: ScopeId) -> Value {
        let place = &expr.place;
        match &expr.kind {
            Kind::Null => Value::Null,
            Kind::Bool(flag) => Value::Bool(*flag),
            Kind::Text(text) => self.heap.string(text.clone()),
            Kind::Number(digits) => match self.heap.string(digits.clone()) {
                Value::Str(id) => Value::Number(id),
                other => other,
            },
            Kind::Template(parts) => {
                let parts = self.values(parts, scope);
                self.concat(&parts, place)
            }
            Kind::Name(name) => {
                self.lookup(name, scope).unwrap_or_else(|| self.heap.symbol(Value::Unknown, name.clone(), None))
            }
            Kind::Import(module) => self.import(module, scope),
            Kind::ImportAll(module) => self.import_all(module, scope),
            Kind::Member(object, name) => {
                let object = self.value(object, scope);
                self.member(object, name)
            }
            Kind::Index(object, index) => {
                let (object, index) = (self.value(object, scope), self.value(index, scope));
                self.index(object, index, place)
            }
            Kind::Call(callee, arguments) => self.call_expression(callee, arguments, place, scope),
            Kind::List(entries) | Kind::Tuple(entries) => {
                let given = self.arguments(entries, scope);
                let rest = given.spread.filter(|rest| *rest != Value::Unknown);
                let items = given.positional.into_iter().chain(rest).collect();
                let tuple = matches!(expr.kind, Kind::Tuple(_));
                Value::List(self.heap.lists.add(heap::List { items, open: given.spread.is_some(), tuple }))
            }
            Kind::Object(kind, entries) => self.object_literal(kind.as_deref(), entries, place, scope),
            Kind::Function(function) => {
                self.heap.closure(Closure { function, place, scope, receiver: None, home: None, attributes: None })
            }
            Kind::Class(class) => self.define_class(class, place, scope),
            Kind::Decorated(decorators, inner) => {
                let inner = self.value(inner, scope);
                decorators.iter().rev().fold(inner, |inner, decorator| self.decorate(inner, decorator, scope))
            }
            Kind::Binary(operator, left, right) => self.binary(*operator, left, right, place, scope),
            Kind::Not(operand) => {
                let operand = self.value(operand, scope);
                self.truth(operand).map_or_else(|| self.negated(operand), |truth| Value::Truth(!truth))
            }
            _ => Value::Unknown,
        }
    }

    fn values(&mut self, exprs: &'a [Expr], scope: ScopeId) -> Vec<Value> {
        let affordable = self.steps_left() + 1;
        exprs.iter().take(affordable).map(|expr| self.value(expr, scope)).collect()
    }

    fn arguments(&mut self, entries: &'a [Entry], scope: ScopeId) -> Arguments {
        let mut given = Arguments::default();
        for entry in entries {
            if self.steps_left() == 0 {
                given.spread = Some(self.lost);
                break;
            }
            match entry {
                Entry::Item(item) => given.positional.push(self.entry(item, entries.len(), scope)),
                Entry::Keyed(key, value) => {
                    let (key, value) = (self.value(key, scope), self.entry(value, entries.len(), scope));
                    match self.text(key) {
                        Some(key) => given.named.push((key, value)),
                        None => given.spread = given.spread.or(Some(Value::Unknown)),
                    }
                }
                Entry::Spread(spread) => {
                    let spread = self.value(spread, scope);
                    self.spread(spread, &mut given);
                }
            }
        }
        given
    }

    /// Each entry of a long literal pays for its own steps, up to a multiple of its length.
    fn entry(&mut self, expr: &'a Expr, count: usize, scope: ScopeId) -> Value {
        const LONG: usize = 32;
        const STEPS_PER_BYTE: usize = 64;
        let start = self.steps - self.exempt;
        let value = self.value(expr, scope);
        if count >= LONG && self.tracker.is_none() && self.steps_left() > 0 {
            self.exempt += (self.steps - self.exempt - start).min(STEPS_PER_BYTE * expr.place.span.range().len());
        }
        value
    }

    fn spread(&mut self, value: Value, given: &mut Arguments) {
        let rest = match value {
            Value::Null | Value::Bool(_) | Value::Truth(_) => None,
            Value::List(id) if self.spend(self.heap.lists[id].items.len()) => {
                given.positional.extend(&self.heap.lists[id].items);
                self.heap.lists[id].open.then_some(Value::Unknown)
            }
            Value::Object(id) if self.spend(self.heap.objects[id].members.len()) => {
                self.heap.note_lost_members(id);
                let object = &self.heap.objects[id];
                given.named.extend(object.members.iter().cloned());
                let tainted = object.parents.iter().find(|parent| matches!(parent, Value::Tainted(_)));
                tainted.copied().or(object.open.then(|| self.rest_of(value)))
            }
            Value::Tainted(_) => Some(value),
            Value::List(_) | Value::Object(_) => Some(self.lost),
            _ => Some(self.rest_of(value)),
        };
        given.spread = rest.filter(|rest| *rest != Value::Unknown).or(given.spread).or(rest);
    }

    /// An object with the named arguments as its members.
    fn record(&self, given: &Arguments, place: &Place) -> Object {
        let mut object =
            Object { open: given.spread.is_some(), lost: given.spread == Some(self.lost), ..Object::at(place) };
        object.parents.extend(given.spread.filter(|rest| matches!(rest, Value::Tainted(_))));
        given.named.iter().for_each(|(key, value)| object.set(key.clone(), *value));
        object
    }

    fn object_literal(&mut self, kind: Option<&'a Expr>, entries: &'a [Entry], place: &Place, scope: ScopeId) -> Value {
        let given = self.arguments(entries, scope);
        let mut object = self.record(&given, place);
        let kind = kind.map_or(Value::Unknown, |kind| self.value(kind, scope));
        object.kind = self.type_name(kind);
        object.parents.extend(Some(kind).filter(|kind| matches!(kind, Value::Object(_) | Value::Symbol(_))));
        let object = self.heap.object(object);
        self.notice_pair(given.named("Tool"), given.named("Handler"));
        object
    }

    fn binary(&mut self, operator: Operator, left: &'a Expr, right: &'a Expr, place: &Place, scope: ScopeId) -> Value {
        let left = self.value(left, scope);
        let decided = self.truth(left);
        if matches!((operator, decided), (Operator::And, Some(false)) | (Operator::Or, Some(true))) {
            return left;
        }
        let guard = if operator == Operator::And { left } else { Value::Unknown };
        let right = self.assuming(guard, |machine| machine.value(right, scope));
        match (operator, left, right) {
            (Operator::And | Operator::Or, ..) if decided.is_some() => right,
            (Operator::And, Value::Tested(_), Value::Tested(_)) => self.merge(left, right),
            (Operator::And | Operator::Order, tested @ Value::Tested(_), _)
            | (Operator::And | Operator::Order, _, tested @ Value::Tested(_)) => tested,
            (Operator::Order, ..) => Value::Unknown,
            (Operator::Or, Value::Tested(_), _) | (Operator::Or, _, Value::Tested(_)) => self.merge(left, right),
            (Operator::And, _, Value::Truth(true)) | (Operator::Or, _, Value::Truth(false)) => Value::Unknown,
            (Operator::And, _, Value::Truth(false)) | (Operator::Or, _, Value::Truth(true)) => right,
            (Operator::And, ..) => self.merge(right, Value::Unknown),
            (Operator::Or, Value::Null, _) => right,
            (Operator::Or, Value::Object(_) | Value::List(_) | Value::Function(_), _) => left,
            (Operator::Or, ..) => self.merge(left, right),
            (Operator::Add | Operator::Union, Value::List(_) | Value::Object(_), Value::List(_) | Value::Object(_))
            | (Operator::Add, Value::List(_), _)
            | (Operator::Add, _, Value::List(_))
                if self.heap.as_object(left).is_none_or(|object| object.class.is_none()) =>
            {
                self.combined(&[left, right], place)
            }
            (Operator::Add, ..) => self.concat(&[left, right], place),
            (Operator::Divide, ..) => self.join_path(&[left, right], place),
            (Operator::Format, ..) => {
                let values = if matches!(right, Value::List(_)) { self.heap.items(right) } else { &[right] };
                self.format(left, '%', &Arguments::of(values), place)
            }
            (Operator::Union, ..) => {
                let name = Text::standing_for("Union", place);
                self.heap.symbol(Value::Unknown, name, Some(Arguments::of(&[left, right])))
            }
            (Operator::Equal, ..) => {
                self.equal(left, right).map_or_else(|| self.compared(left, right, place), Value::Truth)
            }
            (Operator::In, ..) => self.contains(right, left, place),
        }
    }
}
