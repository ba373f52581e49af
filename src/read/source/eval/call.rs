//! Calls. Functions of the package are run; anything else becomes a symbol.

use super::aside::ASIDE_FUEL;
use super::heap::{Arguments, Closure, ClosureId, Object, Root, ScopeId, Symbol, Value};
use super::{Exit, Machine};
use crate::read::source::ir::{Binding, Entry, Expr, Function, Gathers, Kind};
use crate::read::source::limits::Limit;
use crate::read::source::select::Language;
use crate::support::syntax::{Place, Text};

const MAX_CALL_DEPTH: usize = 64;

impl<'a> Machine<'a> {
    pub(super) fn call_expression(
        &mut self,
        callee: &'a Expr,
        entries: &'a [Entry],
        place: &Place,
        scope: ScopeId,
    ) -> Value {
        let (receiver, name) = match &callee.kind {
            Kind::Member(object, name) => (Some(self.value(object, scope)), Some(name)),
            Kind::Name(name) => (None, Some(name)),
            _ => (None, None),
        };
        let mut given = self.arguments(entries, scope);
        if let [Value::List(results)] = given.positional[..]
            && self.heap.lists[results].tuple
            && self.language(scope) == Language::Go
        {
            given.positional = self.heap.lists[results].items.clone();
        }
        if self.language(scope) == Language::Go && name.is_none_or(|name| name.as_str() != "AddTool") {
            given.positional.iter().for_each(|tool| self.notice_pair(Some(*tool), given.positional.last().copied()));
        }
        if let (Some(receiver), Some(name)) = (receiver, name) {
            self.notice_handler(receiver, name, entries, &given);
            return self.call_method(receiver, name, given, place);
        }
        if let Some(result) = name.and_then(|name| self.compiler_helper(name, &given, place)) {
            return result;
        }
        let callee = self.value(callee, scope);
        self.call(callee, given, place)
    }

    fn call_method(&mut self, receiver: Value, name: &Text, given: Arguments, place: &Place) -> Value {
        if let Some(result) = self.tainted_method(receiver, name, &given, place) {
            return result;
        }
        let own = self.get(receiver, name).filter(|_| !self.is_schema_library(receiver, name));
        if let Some(method) = own {
            let before = self.declared.tools.len();
            let result = self.call(method, given.clone(), place);
            // A bundled SDK keeps tools in ways of its own, so the call itself is what shows them.
            if self.declared.tools.len() == before {
                self.notice_registration(receiver, name, &given, place);
            }
            return result;
        }
        if let Some(result) = self.builtin_method(receiver, name, &given, place) {
            return result;
        }
        let callee = match self.member(receiver, name) {
            symbol @ Value::Symbol(_) => symbol,
            _ => self.heap.first_link(Root::Method, name.clone()),
        };
        self.call(callee, given, place)
    }

    pub fn call(&mut self, callee: Value, given: Arguments, place: &Place) -> Value {
        let called = self.step(|machine| match callee {
            Value::Function(id) => machine.call_function(id, given, place),
            Value::Symbol(_) => machine.call_outside(callee, given, place),
            Value::Object(id) if machine.heap.objects[id].class.is_some() => machine.construct(callee, given, place),
            Value::Module(file) => {
                machine.exports(file).map_or(Value::Unknown, |main| machine.call(main, given, place))
            }
            _ => Value::Unknown,
        });
        called.unwrap_or(self.lost)
    }

    fn call_outside(&mut self, callee: Value, given: Arguments, place: &Place) -> Value {
        let Some(symbol) = self.heap.as_symbol(callee).cloned() else { return Value::Unknown };
        if self.is_lost(callee) && given.values().chain(given.spread).any(|value| self.may_hold_taint(value)) {
            self.cut(Limit::Work);
        }
        if let Some(result) = self.notice_decorator(callee, &given, place) {
            return result;
        }
        if let Some(result) =
            self.builtin_function(callee, &given, place).or_else(|| self.outside_call(callee, &given, place))
        {
            return result;
        }
        if symbol.arguments.is_some() {
            return self.heap.symbol(callee, symbol.name.slice(..0), Some(given));
        }
        self.notice_registration(symbol.parent, &symbol.name, &given, place);
        let called = Symbol { arguments: Some(given), ..symbol };
        Value::Symbol(self.heap.symbols.add(called))
    }

    fn call_function(&mut self, id: ClosureId, given: Arguments, place: &Place) -> Value {
        let closure = self.heap.closures[id];
        let function: *const Function = closure.function;
        let Some(frame) = self.frame(id, &given) else { return Value::Unknown };
        if self.frames.len() >= MAX_CALL_DEPTH {
            self.cut(Limit::Depth);
            return Value::Unknown;
        }
        if let Some(kind) = self.schema_constructor(&closure) {
            return self.heap.symbol(Value::Unknown, Text::standing_for(kind, place), Some(given));
        }
        if self.converts_schema(&closure, &given) {
            return given.at(0);
        }
        let given = self.entering(closure.function.name.as_ref(), given, place);
        let passed: Vec<Value> = given.values().filter(|value| self.is_tainted(*value)).collect();
        let is_aside = self.is_aside(&closure, &given);
        // A part is kept back, so that one endless call does not stop the code after it.
        let share = self.steps_left() - self.steps_left() / 8;
        let fuel = if is_aside { share.min(ASIDE_FUEL + closure.place.span.range().len()) } else { share };
        let (unresolved, declared, filled) = (self.declared.unresolved, self.declared.tools.len(), self.filled.len());
        let was_aside = self.aside;
        self.aside |= is_aside;
        self.frames.push(frame);
        let (outcome, finished) = self.within(fuel, closure.place, |machine| {
            let scope = machine.enter(closure, given, place);
            (machine.eval(&closure.function.body, scope), machine.steps_left() > 0)
        });
        self.aside = was_aside;
        if !finished {
            self.mark_unfinished(filled);
            if self.declared.tools.len() > declared {
                self.heap.cuts.note(Limit::Work, closure.place);
            }
        }
        self.filled.truncate(if was_aside { usize::MAX } else { filled });
        let returned = self.frames.pop().and_then(|frame| frame.returned);
        // What was not read to its end may hold a check.
        if !passed.is_empty() && (!finished || self.vets(closure.function)) {
            passed.into_iter().for_each(|value| self.vouch(value, place));
        }
        if finished && self.declared.unresolved == unresolved {
            self.covered.insert(function);
        }
        if let [tool, handler] = *returned.map_or(&[][..], |results| self.heap.items(results)) {
            self.notice_pair(Some(tool), Some(handler));
        }
        let is_vague = |value: Value| matches!(value, Value::Unknown | Value::Null) || self.is_lost(value);
        if let Some(kind) = closure.function.result.as_ref().filter(|_| self.tracker.is_some())
            && returned.map_or(!finished, is_vague)
            && let instance @ Value::Object(_) = self.any_of_type(kind, closure.scope)
        {
            return instance;
        }
        if !finished {
            return self.merge(returned.unwrap_or(Value::Null), self.lost);
        }
        returned.unwrap_or(match outcome {
            Err(Exit::Throw) | Ok(Value::Never) if self.tracker.is_some() => Value::Never,
            Ok(_) => Value::Null,
            Err(_) => Value::Unknown,
        })
    }

    /// The scope of a call, with its parameters bound.
    fn enter(&mut self, closure: Closure<'a>, mut given: Arguments, place: &Place) -> ScopeId {
        let (function, scope) = (closure.function, self.scope_in(closure.scope, false));
        if let Some(name) = &function.receiver {
            self.write((scope, name), closure.receiver.unwrap_or(Value::Unknown));
        }
        if let (Some(class), Some(Value::Object(object))) = (closure.home, closure.receiver) {
            self.write((scope, "super"), Value::Super(class, object));
        }
        let mut positional = std::mem::take(&mut given.positional).into_iter();
        for parameter in function.parameters.iter().take(self.steps_left()) {
            let value = match parameter.gathers {
                Some(Gathers::Items) => self.heap.list(positional.by_ref().collect(), false),
                Some(Gathers::Keywords) => self.heap.object(self.record(&given, place)),
                None => {
                    let name = parameter.name();
                    let named = name.and_then(|name| given.named.iter().position(|(key, _)| **key == **name));
                    let found = positional.next().or_else(|| Some(given.named.remove(named?).1));
                    match (found.filter(|found| *found != Value::Null), &parameter.value, given.spread, name) {
                        (Some(found), ..) => found,
                        (None, _, Some(rest @ Value::Tainted(_)), Some(name)) => self.member(rest, name),
                        (None, Some(default), rest, _) => match self.value(default, scope) {
                            default @ Value::Str(_) => default,
                            default => rest.map_or(default, |_| Value::Unknown),
                        },
                        (None, None, None, _) => Value::Null,
                        (None, None, Some(_), _) => parameter
                            .annotation
                            .as_ref()
                            .map_or(Value::Unknown, |kind| self.any_of_type(kind, closure.scope)),
                    }
                }
            };
            self.spend(1);
            self.bind(Binding::Block, &parameter.pattern, value, scope);
        }
        scope
    }

    /// Stands for a value that is not known. Its type still tells its methods.
    fn any_of_type(&mut self, annotation: &'a Expr, scope: ScopeId) -> Value {
        match self.value(annotation, scope) {
            class @ Value::Object(_) => {
                self.heap.object(Object { parents: vec![class], open: true, ..Object::at(&annotation.place) })
            }
            _ => Value::Unknown,
        }
    }

    pub(super) fn note_return(&mut self, value: Value) {
        let earlier = self.frames.last().and_then(|frame| frame.returned);
        let merged = earlier.map_or(value, |earlier| self.merge(earlier, value));
        if let Some(frame) = self.frames.last_mut() {
            frame.returned = Some(merged);
        }
    }

    /// A decorator that gives no function is taken to leave its function as it is.
    pub(super) fn decorate(&mut self, inner: Value, decorator: &'a Expr, scope: ScopeId) -> Value {
        let callee = self.value(decorator, scope);
        match (inner, self.call(callee, Arguments::of(&[inner]), &decorator.place)) {
            (Value::Function(_), wrapper @ Value::Function(_)) => wrapper,
            _ => inner,
        }
    }

    /// A method that was taken from its class gets a new instance to work on.
    pub fn with_receiver(&mut self, id: ClosureId) -> Value {
        let closure = self.heap.closures[id];
        let owner = closure.function.owner.as_ref().and_then(|owner| self.lookup(owner, closure.scope));
        let class = closure.home.map(Value::Object).or(owner).filter(|_| closure.receiver.is_none());
        let Some(class) = class.filter(|class| matches!(class, Value::Object(_))) else { return Value::Function(id) };
        let receiver = match closure.function.name.as_deref() {
            Some("constructor" | "__init__") => {
                self.heap.object(Object { parents: vec![class], ..Object::at(closure.place) })
            }
            _ => self.construct(class, Arguments::unknown(), closure.place),
        };
        self.heap.closure(Closure { receiver: Some(receiver), ..closure })
    }
}
