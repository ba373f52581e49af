//! Reading Python and JavaScript in order: variables, branches, and functions with the arguments that they are given.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::judge::Judge;
use super::value::{Data, Value};
use crate::model::{CallKind, ScriptLanguage};
use crate::read::source::ir::{Binding, Entry, Expr, Function, Kind, Operator, Pattern};
use crate::read::source::lower::lower;
use crate::repo::code_files::Language;
use crate::support::syntax::{Document, Place, Text};
use crate::support::words::listed;

const LARGEST: usize = 4 << 20;
const GENERATED: &str = "code that is too large or too deeply nested to be judged";
/// Syntax trees nest deeper than a thread's usual stack allows.
const STACK_BYTES: usize = 64 << 20;
const MAX_CALL_DEPTH: usize = 12;
/// How often one function is read again with other arguments. The bound keeps reading linear.
const MAX_CALLS: usize = 8;
const MAX_PARTS: usize = 64;

/// What an expression stands for.
#[derive(Clone, Default)]
pub struct Thing<'a> {
    pub value: Value,
    /// The way to it from a module or a global, as in `os.path.join` or `requests.Session().post`.
    pub symbol: String,
    /// The members of an object, or the items of a list under an empty name.
    pub parts: Rc<[(String, Thing<'a>)]>,
    pub function: Option<&'a Function>,
}

#[derive(Default)]
struct Frame<'a> {
    variables: HashMap<&'a str, Thing<'a>>,
    returned: Option<Thing<'a>>,
    defined: Vec<&'a Function>,
}

pub struct Reader<'a, 'j> {
    pub judge: &'j mut Judge,
    pub language: ScriptLanguage,
    pub input: Value,
    /// The host of the last socket that was opened.
    pub peer: String,
    source: &'a Text,
    frames: Vec<Frame<'a>>,
    /// The members of `self` and `this`, of all classes together.
    members: HashMap<&'a str, Thing<'a>>,
    /// How often each function was read, and what it last gave.
    calls: HashMap<*const Function, (usize, Thing<'a>)>,
    running: HashSet<*const Function>,
}

pub fn read(judge: &mut Judge, source: &Text, language: ScriptLanguage, name: &str, input: &Value) {
    let work = || {
        let grammar = if language == ScriptLanguage::Python { Language::Python } else { Language::JavaScript };
        let lowered = (source.len() <= LARGEST).then(|| lower(&Document::new(name, source.as_str()), grammar))??;
        let (frames, input) = (vec![Frame::default()], input.clone());
        let (peer, members, calls, running) = Default::default();
        let mut reader = Reader { judge: &mut *judge, language, input, peer, source, frames, members, calls, running };
        reader.sequence(&lowered.body);
        reader.read_uncalled();
        lowered.cut.is_none().then_some(())
    };
    let is_whole = std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok()?.join().ok()?
    });
    if is_whole.is_none() {
        judge.conduct.opaque = Some(GENERATED);
    }
}

impl<'a> Thing<'a> {
    pub fn of(value: Value) -> Self {
        Self { value, ..Self::default() }
    }

    pub fn unknown() -> Self {
        Self::of(Value::unknown())
    }

    pub fn named(symbol: &str, value: Value) -> Self {
        Self { symbol: symbol[..symbol.floor_char_boundary(128)].to_owned(), ..Self::of(value) }
    }

    pub fn part(&self, names: &str) -> Option<&Self> {
        self.parts.iter().rfind(|(name, _)| listed(names, name)).map(|(_, part)| part)
    }

    fn or(self, other: &Self) -> Self {
        let shape = if self.symbol.is_empty() && self.parts.is_empty() && self.function.is_none() {
            other.clone()
        } else {
            self.clone()
        };
        Self { value: self.value.or(&other.value), ..shape }
    }
}

impl<'a> Reader<'a, '_> {
    /// Where a part of the parsed copy lies in the file.
    pub fn place(&self, text: &Text) -> Place {
        self.source.place_of(text.span().range())
    }

    fn sequence(&mut self, steps: &'a [Expr]) -> Thing<'a> {
        let is_hoisted = |step: &&Expr| matches!(step.kind, Kind::Bind(Binding::Hoisted, ..));
        steps.iter().filter(is_hoisted).for_each(|step| drop(self.eval(step)));
        steps.iter().filter(|step| !is_hoisted(step)).fold(Thing::unknown(), |_, step| self.eval(step))
    }

    fn perhaps(&mut self, expr: &'a Expr) -> Thing<'a> {
        self.judge.conditions += 1;
        let thing = self.eval(expr);
        self.judge.conditions -= 1;
        thing
    }

    pub fn eval(&mut self, expr: &'a Expr) -> Thing<'a> {
        match &expr.kind {
            Kind::Text(text) | Kind::Number(text) => return Thing::of(Value::of(text)),
            Kind::Null => return Thing::default(),
            Kind::Template(parts) => {
                let parts: Vec<Value> = parts.iter().map(|part| self.eval(part).value).collect();
                return Thing::of(Value::joined(&parts, ""));
            }
            Kind::Name(name) => return self.lookup(name),
            Kind::Import(module) => return self.import(module, ""),
            Kind::Member(object, name) => {
                if let Kind::Import(module) = &object.kind {
                    self.import(module, name);
                }
                let object = self.eval(object);
                return self.member(&object, name);
            }
            Kind::Index(object, index) => {
                let (object, index) = (self.eval(object), self.eval(index));
                return if index.value.is_known() {
                    self.member(&object, &index.value.text)
                } else {
                    Thing::of(object.value.picked())
                };
            }
            Kind::Call(callee, arguments) => return self.call(callee, arguments),
            Kind::List(entries) | Kind::Tuple(entries) | Kind::Object(_, entries) => return self.collection(entries),
            Kind::Function(function) => {
                self.frames.last_mut().into_iter().for_each(|frame| frame.defined.push(function));
                return Thing { function: Some(function), ..Thing::unknown() };
            }
            Kind::Class(class) => {
                for (name, value) in class.fields.iter().filter_map(|field| field.name().zip(field.value.as_ref())) {
                    let value = self.eval(value);
                    self.members.insert(name, value);
                }
            }
            Kind::Decorated(_, inner) | Kind::ImportAll(inner) | Kind::Breakable(inner) => return self.eval(inner),
            Kind::Binary(operator, left, right) => return self.binary(*operator, left, right),
            Kind::Bind(binding, pattern, value) => {
                let value = self.eval(value);
                self.bind(*binding, pattern, value.clone());
                return value;
            }
            Kind::Sequence(steps) | Kind::Block(steps) => return self.sequence(steps),
            Kind::Branch(arms) => {
                let mut merged = Thing::default();
                for arm in arms {
                    let is_main = arm.condition.as_ref().is_some_and(|test| {
                        ["__main__", "require.main", "meta.main"]
                            .iter()
                            .any(|name| test.spelling().get(..64).unwrap_or(test.spelling()).contains(name))
                    });
                    arm.condition.iter().for_each(|test| drop(self.eval(test)));
                    merged = merged.or(&if is_main { self.eval(&arm.body) } else { self.perhaps(&arm.body) });
                }
                return merged;
            }
            Kind::Loop(pattern, over, body) => {
                let over = self.eval(over).value;
                self.bind(Binding::Block, pattern, Thing::of(if over.is_known() { over } else { over.filtered() }));
                return Thing::of(self.perhaps(body).value);
            }
            Kind::Try(body, handlers) => {
                self.eval(body);
                // Giving up after an error is no decision about the call.
                let may_have_left = self.judge.may_have_left;
                handlers.iter().for_each(|handler| drop(self.perhaps(handler)));
                self.judge.may_have_left = may_have_left;
            }
            Kind::Return(value) => {
                let value = self.eval(value);
                self.judge.leave();
                if let Some(frame) = self.frames.last_mut() {
                    frame.returned = Some(frame.returned.take().unwrap_or_default().or(&value));
                }
            }
            Kind::Throw => self.judge.leave(),
            Kind::Not(inner) => drop(self.eval(inner)),
            Kind::Opaque(parts) => parts.iter().for_each(|part| drop(self.eval(part))),
            Kind::Bool(_) | Kind::Break => {}
        }
        Thing::unknown()
    }

    fn binary(&mut self, operator: Operator, left: &'a Expr, right: &'a Expr) -> Thing<'a> {
        let left = self.eval(left);
        match operator {
            Operator::Or => left.or(&self.perhaps(right)),
            Operator::And => self.perhaps(right),
            Operator::Add | Operator::Divide | Operator::Format | Operator::Union => {
                let (right, separator) = (self.eval(right), if operator == Operator::Divide { "/" } else { "" });
                let parts = left.parts.iter().chain(right.parts.iter()).take(MAX_PARTS).cloned().collect();
                Thing { parts, ..Thing::of(Value::joined([&left.value, &right.value], separator)) }
            }
            _ => {
                self.eval(right);
                Thing::unknown()
            }
        }
    }

    /// A list, an object or a call's arguments. Its text is spelled much as JSON would.
    fn collection(&mut self, entries: &'a [Entry]) -> Thing<'a> {
        let (mut parts, mut value) = (Vec::new(), Value::default());
        for entry in entries {
            let (name, part) = match entry {
                Entry::Item(item) | Entry::Spread(item) => (String::new(), self.eval(item)),
                Entry::Keyed(key, part) => (self.eval(key).value.text, self.eval(part)),
            };
            value.push(&Value::of(&format!(" {name} ")));
            value.push(&part.value);
            match entry {
                _ if parts.len() >= MAX_PARTS => {}
                Entry::Spread(_) if !part.parts.is_empty() => parts.extend(part.parts.iter().cloned()),
                _ => parts.push((name, part)),
            }
        }
        Thing { parts: parts.into(), ..Thing::of(value) }
    }

    fn lookup(&self, name: &str) -> Thing<'a> {
        let found = self.frames.iter().rev().find_map(|frame| frame.variables.get(name));
        found.filter(|_| !listed("self this", name)).cloned().unwrap_or_else(|| Thing::named(name, Value::unknown()))
    }

    fn import(&mut self, module: &Text, member: &str) -> Thing<'a> {
        let is_python = self.language == ScriptLanguage::Python;
        let name = module.trim_start_matches('.');
        let path = match module.len() - name.len() {
            _ if !is_python => Some(module.to_string())
                .filter(|path| path.starts_with('.') && !path.ends_with(".json") && member.is_empty()),
            0 if listed(super::library::STANDARD_MODULES, name.split('.').next().unwrap_or(name)) => None,
            dots => Some(
                format!("{}{}/{member}", "../".repeat(dots.saturating_sub(1)), name.replace('.', "/"))
                    .trim_matches('/')
                    .to_owned(),
            ),
        };
        path.into_iter().for_each(|path| self.judge.start(&path, CallKind::Import(self.language), &self.place(module)));
        Thing::named(module.trim_start_matches("node:").trim_end_matches("/promises"), Value::unknown())
    }

    pub fn member(&self, object: &Thing<'a>, name: &str) -> Thing<'a> {
        let own = self.members.get(name).filter(|_| listed("self this", &object.symbol));
        if let Some(part) = own.or_else(|| object.parts.iter().rfind(|(key, _)| key == name).map(|(_, part)| part)) {
            return part.clone();
        }
        let symbol = match name {
            "default" | "promises" => object.symbol.clone(),
            _ if listed("globalThis global window builtins __builtins__", &object.symbol) => name.to_owned(),
            _ => format!("{}.{name}", object.symbol),
        };
        let value = match symbol.as_str() {
            "os.environ" | "process.env" | "Bun.env" => Value::holding(Data::Environment),
            "sys.stdin" | "process.stdin" | "Bun.stdin" => self.input.clone(),
            "sys.executable" => Value::of("python"),
            "process.execPath" => Value::of("node"),
            _ if object.value.holds.contains(&Data::Environment) && !name.contains(char::is_lowercase) => {
                Value::variable(name)
            }
            _ if listed("text content body data stdout buffer href name", name) && object.parts.is_empty() => {
                object.value.clone()
            }
            _ if object.parts.is_empty() || name.parse::<usize>().is_ok() => object.value.picked(),
            _ => Value::unknown(),
        };
        Thing::named(&symbol, value)
    }

    fn bind(&mut self, binding: Binding, pattern: &'a Pattern, value: Thing<'a>) {
        match pattern {
            Pattern::Name(name) => {
                let last = self.frames.len() - 1;
                let holder = self.frames.iter().rposition(|frame| frame.variables.contains_key(name.as_str()));
                let variables =
                    &mut self.frames[holder.filter(|_| binding == Binding::Assign).unwrap_or(last)].variables;
                let earlier =
                    variables.get(name.as_str()).filter(|_| self.judge.conditions > 0 && binding == Binding::Assign);
                let value = earlier.map_or(value.clone(), |earlier| value.or(earlier));
                variables.insert(name, value);
            }
            Pattern::Fields(fields) => {
                for (key, pattern) in fields {
                    let part = key.as_ref().map_or_else(|| value.clone(), |key| self.member(&value, key));
                    self.bind(binding, pattern, part);
                }
            }
            Pattern::Items(items) | Pattern::Results(items) => {
                for (at, pattern) in items.iter().enumerate() {
                    let item =
                        value.parts.get(at).map_or_else(|| Thing::of(value.value.filtered()), |(_, item)| item.clone());
                    self.bind(binding, pattern, item);
                }
            }
            Pattern::Default(pattern, default) => {
                let default = self.eval(default);
                self.bind(binding, pattern, value.or(&default));
            }
            Pattern::Target(target) => match &target.kind {
                Kind::Member(object, name) if listed("self this", object.spelling()) => {
                    drop(self.members.insert(name, value))
                }
                Kind::Member(object, name) => self.store(object, name, value),
                Kind::Index(object, key) => {
                    let key = self.eval(key).value.text;
                    self.store(object, &key, value);
                }
                _ => {}
            },
            Pattern::Ignore => {}
        }
    }

    /// Adds a part to the list or object that a variable holds.
    pub fn store(&mut self, object: &Expr, key: &str, part: Thing<'a>) {
        let Kind::Name(name) = &object.kind else { return };
        if let Some(holder) = self.frames.iter_mut().rev().find_map(|frame| frame.variables.get_mut(name.as_str())) {
            holder.value = std::mem::take(&mut holder.value).or(&Value { text: String::new(), ..part.value.clone() });
            if holder.parts.len() < MAX_PARTS {
                holder.parts = holder.parts.iter().cloned().chain([(key.to_owned(), part)]).collect();
            }
        }
    }

    fn call(&mut self, callee: &'a Expr, entries: &'a [Entry]) -> Thing<'a> {
        let (receiver, function, name) = match &callee.kind {
            Kind::Member(object, name) => {
                let receiver = self.eval(object);
                let function = self.member(&receiver, name);
                (receiver, function, Some(name))
            }
            Kind::Name(name) => (Thing::default(), self.lookup(name), Some(name)),
            _ => (Thing::default(), self.eval(callee), None),
        };
        let given = self.collection(entries);
        if let Some(own) = function.function {
            return self.enter(own, &given.parts);
        }
        let start = callee.place.span.start();
        let place = name.map_or_else(|| self.source.place_of(start..start + 1), |name| self.place(name));
        if let (Kind::Member(object, method), Some((_, part))) = (&callee.kind, given.parts.last())
            && listed("push append extend add update set", method)
        {
            self.store(object, "", part.clone());
        }
        let mut result = self.library_call(&receiver, &function.symbol, &given, &place);
        let chains = name.is_some_and(|name| listed("then map flatMap", name));
        for (_, argument) in given.parts.iter() {
            let handed = if receiver.value.is_marked() && !result.value.is_foreign() {
                receiver.clone()
            } else {
                result.clone()
            };
            let returned = match argument.function {
                Some(callback) => self.enter(callback, &[(String::new(), handed.clone()), (String::new(), handed)]),
                None if chains => self.library_call(
                    &Thing::default(),
                    &argument.symbol,
                    &Thing { parts: [(String::new(), handed)].into(), ..Thing::default() },
                    &place,
                ),
                None => continue,
            };
            if chains {
                result = returned;
            }
        }
        result
    }

    fn enter(&mut self, function: &'a Function, given: &[(String, Thing<'a>)]) -> Thing<'a> {
        let (calls, last) = self.calls.get(&std::ptr::from_ref(function)).cloned().unwrap_or((0, Thing::unknown()));
        let most = match given.iter().map(|(_, argument)| &argument.value) {
            values if values.clone().any(Value::is_marked) => 3 * MAX_CALLS,
            mut values => 1 + MAX_CALLS * usize::from(values.any(Value::is_known)),
        };
        if calls >= most && given.is_empty() {
            return last;
        }
        // What is not entered here is read at the end of the code that defines it.
        if calls >= most
            || self.frames.len() > MAX_CALL_DEPTH && calls > 0
            || self.frames.len() > 4 * MAX_CALL_DEPTH
            || !self.running.insert(function)
        {
            return Thing::unknown();
        }
        self.frames.push(Frame::default());
        let mut positional = given.iter().filter(|(name, _)| name.is_empty()).map(|(_, argument)| argument);
        for parameter in &function.parameters {
            let named = given.iter().find(|(name, _)| parameter.name().is_some_and(|own| own.as_str() == name));
            let argument = positional.next().or(named.map(|(_, argument)| argument)).cloned();
            let argument = argument.or_else(|| parameter.value.as_ref().map(|default| self.eval(default)));
            self.bind(Binding::Block, &parameter.pattern, argument.unwrap_or_else(Thing::unknown));
        }
        self.calls.insert(function, (calls + 1, last));
        self.eval(&function.body);
        self.read_uncalled();
        let returned = self.frames.pop().and_then(|frame| frame.returned).unwrap_or_else(Thing::unknown);
        self.running.remove(&std::ptr::from_ref(function));
        self.calls.insert(function, (calls + 1, returned.clone()));
        returned
    }

    /// Reads the functions of the innermost frame that nothing here has called. Other code may.
    fn read_uncalled(&mut self) {
        let may_have_left = self.judge.may_have_left;
        self.judge.conditions += 1;
        for function in self.frames.last_mut().map(|frame| std::mem::take(&mut frame.defined)).unwrap_or_default() {
            if !self.calls.contains_key(&std::ptr::from_ref(function)) {
                self.enter(function, &[]);
            }
            if !self.calls.contains_key(&std::ptr::from_ref(function)) {
                self.judge.conduct.opaque = Some(GENERATED);
            }
        }
        (self.judge.conditions, self.judge.may_have_left) = (self.judge.conditions - 1, may_have_left);
    }
}
