//! Follows a tool's arguments through its handler, to a shell, a file or an HTTP host.

mod catalog;
mod checks;
mod sinks;
mod switches;

use std::collections::HashMap;

pub use checks::Test;

use switches::Switch;

use super::declare::Handler;
use super::eval::Machine;
use super::eval::heap::{Arguments, Id, Object, Part, Str, Value};
use super::select::Language;
use crate::model::Tool;
use crate::model::flow::{Flow, Hazard, Step};
use crate::syntax::{Place, Text};
use crate::words::listed;

/// A longer way loses its later steps.
const MAX_STEPS: usize = 10;

#[derive(Clone)]
pub struct Taint {
    /// `None` for the object that holds all the arguments.
    argument: Option<Text>,
    steps: Vec<Step>,
    /// Where this value was made safe, and against what.
    cleanings: Vec<(Place, &'static [Hazard])>,
    /// The switches under which it was made.
    switches: Vec<Switch>,
    /// Tells a value of the tool at hand from one that another tool left behind.
    run: usize,
}

/// What is known while one tool's handler runs.
pub struct Tracker {
    run: usize,
    /// By name without letter case and separators, since Go and Rust spell fields otherwise than JSON.
    parameters: HashMap<String, Parameter>,
    /// Arguments that the schema does not list are not followed.
    closed: bool,
    /// The tests that hold at this point.
    assumed: Vec<Test>,
    /// The switches that lead to this point.
    switches: Vec<Switch>,
    flows: Vec<Flow>,
}

struct Parameter {
    name: Text,
    /// It can hold text of the caller's choice.
    free: bool,
    /// Some parameter of this name lies inside another.
    nested: bool,
    /// A pattern or validator in the schema.
    constraint: Option<Place>,
}

fn normalized(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Tracker {
    fn new(run: usize, tool: &Tool, constraints: &[(Text, Place)]) -> Self {
        let mut parameters = HashMap::new();
        let constraints: HashMap<&str, &Place> = constraints.iter().map(|(name, at)| (name.as_str(), at)).collect();
        for parameter in &tool.parameters.list {
            let free = parameter.is_free_text() || parameter.has_type("object") || parameter.has_type("unknown");
            let pattern = parameter.schema.member("pattern").map(|pattern| pattern.key.place());
            let constraint = constraints.get(parameter.name.as_str()).copied().cloned().or(pattern);
            let entry = Parameter { name: parameter.name.clone(), free, nested: false, constraint };
            parameters.entry(normalized(&parameter.name)).or_insert(entry).nested |= parameter.depth > 0;
        }
        Self {
            run,
            parameters,
            closed: tool.known.parameters,
            assumed: Vec::new(),
            switches: Vec::new(),
            flows: Vec::new(),
        }
    }
}

impl Machine<'_> {
    /// The flows of one tool. `run` differs for each call.
    pub fn follow(
        &mut self,
        run: usize,
        tool: &Tool,
        constraints: &[(Text, Place)],
        handlers: &[Handler],
    ) -> Vec<Flow> {
        self.tracker = Some(Tracker::new(run, tool, constraints));
        let all = Value::Tainted(self.heap.taints.add(Taint {
            argument: None,
            steps: Vec::new(),
            cleanings: Vec::new(),
            switches: Vec::new(),
            run,
        }));
        for handler in handlers {
            let (given, place) = (self.handler_arguments(*handler, &tool.name, all), tool.name.place());
            self.undoing(|machine| {
                let function = machine.with_receiver(handler.function);
                machine.call(function, given, &place)
            });
        }
        self.tracker.take().map(|tracker| tracker.flows).unwrap_or_default()
    }

    /// What each SDK passes to a handler.
    fn handler_arguments(&mut self, handler: Handler, tool: &Text, all: Value) -> Arguments {
        let closure = self.heap.closures[handler.function];
        let (name, place) = (self.heap.string(tool.clone()), tool.place());
        let mut record = |members: &[(&str, Value)]| {
            let members = members.iter().map(|(key, value)| (Text::standing_for(key, &place), *value)).collect();
            self.heap.object(Object { members, open: true, ..Object::at(&place) })
        };
        let call = record(&[("name", name), ("arguments", all)]);
        let request = record(&[("params", call), ("name", name), ("arguments", all)]);
        let parameters = &closure.function.parameters;
        let positional = match self.language(closure.scope) {
            Language::Python if !handler.dispatches => return Arguments { spread: Some(all), ..Arguments::default() },
            Language::Python
                if parameters.first().and_then(|first| first.name()).is_some_and(|n| n.contains("name")) =>
            {
                vec![name, all]
            }
            _ if handler.dispatches => vec![request; parameters.len()],
            Language::Go => (0..parameters.len())
                .map(|at| if at + 2 >= parameters.len().max(3) { all } else { Value::Unknown })
                .collect(),
            Language::Rust => {
                let wraps_all = |at: usize| {
                    parameters[at].annotation.as_ref().is_some_and(|kind| kind.spelling().contains("Parameters"))
                };
                let single =
                    |machine: &mut Self, at: usize| parameters[at].name().map_or(all, |key| machine.member(all, key));
                (0..parameters.len()).map(|at| if wraps_all(at) { all } else { single(self, at) }).collect()
            }
            _ => vec![all],
        };
        Arguments { positional, ..Arguments::unknown() }
    }

    /// The tainted values that a value is, or has as parts.
    pub fn taints(&self, value: Value) -> Vec<Id<Taint>> {
        let Some(tracker) = self.tracker.as_ref().filter(|_| matches!(value, Value::Str(_) | Value::Tainted(_))) else {
            return Vec::new();
        };
        let tainted = |part: Part| if let Part::Tainted(id) = part { Some(id) } else { None };
        self.parts(value)
            .into_iter()
            .filter_map(tainted)
            .filter(|id| self.heap.taints[*id].run == tracker.run)
            .collect()
    }

    pub fn sole_taint(&self, value: Value) -> Option<Id<Taint>> {
        self.taints(value).first().copied()
    }

    /// `kept`, followed by the arguments that only `other` holds. `None` where there are none.
    pub fn with_taints_of(&mut self, kept: Value, other: Value) -> Option<Value> {
        const MAX_ALTERNATIVES: usize = 16;
        let (own, mut added) = (self.taints(kept), self.taints(other));
        let argument = |id: &Id<Taint>| self.heap.taints[*id].argument.as_deref();
        added.truncate(MAX_ALTERNATIVES.saturating_sub(own.len()));
        added.retain(|id| {
            argument(id).is_some() && own.iter().all(|own| argument(own).is_some() && argument(own) != argument(id))
        });
        let mut parts = self.parts(kept);
        parts.extend(added.iter().flat_map(|id| [Part::Gap, Part::Tainted(*id)]));
        (!added.is_empty()).then(|| Value::Str(self.heap.strings.add(Str { parts, assumed: true })))
    }

    /// The value with each of its taints changed.
    fn retainted(&mut self, value: Value, change: impl Fn(&mut Taint)) -> Value {
        if self.taints(value).is_empty() {
            return value;
        }
        let mut parts = self.parts(value);
        for part in &mut parts {
            if let Part::Tainted(id) = part
                && self.spend(2)
            {
                let mut taint = self.heap.taints[*id].clone();
                change(&mut taint);
                *id = self.heap.taints.add(taint);
            }
        }
        match parts[..] {
            [Part::Tainted(id)] => Value::Tainted(id),
            _ => Value::Str(self.heap.strings.add(Str { parts, assumed: false })),
        }
    }

    /// Adds a step to the way of a tainted value. `what` completes "`argument` …".
    pub fn passed(&mut self, value: Value, place: &Place, what: &str) -> Value {
        let switches = self.tracker.as_ref().map(|tracker| tracker.switches.clone()).unwrap_or_default();
        self.retainted(value, |taint| {
            let Some(argument) = &taint.argument else { return };
            switches::extend(&mut taint.switches, &switches);
            let label = format!("`{argument}` {what}");
            if taint.steps.len() < MAX_STEPS && taint.steps.last().is_none_or(|last| last.label != label) {
                taint.steps.push(Step { place: place.clone(), label });
            }
        })
    }

    /// The arguments of a call to a function of the package, as that function gets them.
    pub fn entering(&mut self, name: Option<&Text>, mut given: Arguments, place: &Place) -> Arguments {
        let Some(name) = name.filter(|_| self.tracker.is_some()) else { return given };
        let what = format!("is passed to `{name}`");
        for value in given.positional.iter_mut().chain(given.named.iter_mut().map(|(_, value)| value)) {
            *value = self.passed(*value, place, &what);
            if !catalog::is_validator(name) {
                *value = self.cleaned(*value, place, name);
            }
        }
        given
    }

    pub fn tainted_member(&mut self, id: Id<Taint>, key: &Text) -> Value {
        let (value, is_all) = (Value::Tainted(id), self.heap.taints[id].argument.is_none());
        let Some(tracker) = &self.tracker else { return Value::Unknown };
        let (argument, constraint) = match tracker
            .parameters
            .get(&normalized(key))
            .filter(|parameter| is_all || parameter.nested)
        {
            Some(parameter) if !parameter.free => return Value::Unknown,
            Some(parameter) => (parameter.name.clone(), parameter.constraint.clone()),
            None if listed(catalog::ENVELOPES, key) => return value,
            None if listed(catalog::HARMLESS, key) || listed(catalog::URL_TAILS, key) || is_all && tracker.closed => {
                return Value::Unknown;
            }
            None if is_all => (key.clone(), None),
            None => return self.cleaned(value, &key.place(), key),
        };
        self.retainted(value, |taint| {
            taint.steps = vec![Step { place: key.place(), label: format!("`{argument}` comes from the caller") }];
            taint.argument = Some(argument.clone());
            taint.cleanings.extend(constraint.clone().map(|place| (place, catalog::ALL)));
        })
    }

    /// A method of a tainted value. `None` for any other receiver.
    pub fn tainted_method(&mut self, receiver: Value, name: &Text, given: &Arguments, place: &Place) -> Option<Value> {
        let id = self.sole_taint(receiver)?;
        if let Some(result) =
            self.each(receiver, name, given, place).filter(|_| matches!(given.at(0), Value::Function(_)))
        {
            return Some(result);
        }
        if listed(catalog::PATH_METHODS, name) {
            self.reach(Hazard::Path, receiver, name, place);
            return Some(Value::Unknown);
        }
        if let Some(key) = self.text(given.at(0)).filter(|_| listed(catalog::GETTERS, name)) {
            return Some(self.tainted_member(id, &key));
        }
        Some(match name.as_str() {
            "then" | "and_then" => self.call(given.at(0), Arguments::of(&[receiver]), place),
            "concat" | "joinpath" => self.concat(&[&[receiver], &given.positional[..]].concat(), place),
            // `toString("base64")`
            "toString" if !given.positional.is_empty() => Value::Unknown,
            _ if listed(catalog::DECODERS, name) => self.decode(receiver, given.at(0)),
            _ if listed(catalog::HARMLESS, name) => Value::Unknown,
            _ => self.check(name, receiver, given.at(0), place).unwrap_or_else(|| self.cleaned(receiver, place, name)),
        })
    }

    fn decode(&mut self, from: Value, into: Value) -> Value {
        if let Value::Object(id) = into {
            self.heap.objects[id].parents.insert(0, from);
        }
        Value::Unknown
    }

    /// A call that leaves the package, while a handler runs. `None` where its result is not tainted.
    pub fn outside_call(&mut self, callee: Value, given: &Arguments, place: &Place) -> Option<Value> {
        self.tracker.as_ref()?;
        let (path, symbol) = (self.heap.path(callee), self.heap.as_symbol(callee)?.clone());
        self.find_sinks(callee, &path, given, place);
        self.notice_lookup(&path, given, place);
        for callback in given.values().filter(|value| matches!(value, Value::Function(_))) {
            self.call(callback, Arguments::unknown(), place);
        }
        let (name, first) = (symbol.name.as_str(), given.at(0));
        if let Some(rest @ Value::Tainted(_)) = given.spread.filter(|_| name.starts_with(char::is_uppercase)) {
            return Some(rest);
        }
        let Some(tainted) = given.values().find(|value| self.sole_taint(*value).is_some()) else {
            return Some(first).filter(|_| matches!(first, Value::Object(_)) && listed(catalog::CARRIERS, name));
        };
        // A compiled pattern is the receiver; a plain one is an argument.
        let is_method = self.heap.chain(symbol.parent).any(|link| link.arguments.is_some());
        let other = given.values().find(|value| *value != tainted && !is_method).unwrap_or(symbol.parent);
        if let Some(result) = self.check(name, tainted, other, place) {
            return Some(result);
        }
        match name {
            // With a base, the argument is taken for a path below it.
            "URL" | "urljoin" if given.positional.len() > 1 => {
                let (base, relative) = if name == "URL" { (given.at(1), first) } else { (first, given.at(1)) };
                let slash = self.heap.string(Text::standing_for("/", place));
                Some(self.concat(&[base, slash, relative], place))
            }
            "join" | "joinpath" => Some(self.concat(&[Value::Unknown, tainted], place)),
            _ if listed(catalog::DECODERS, name) => Some(self.decode(first, given.at(1))),
            _ if listed(catalog::GETTERS, name) && given.positional.len() > 1 && first == tainted && name != "get" => {
                let key = self.text(given.at(1))?;
                Some(self.member(first, &key))
            }
            _ if listed(catalog::CARRIERS, name) || catalog::CARRIER_PATHS.iter().any(|end| path.ends_with(end)) => {
                Some(tainted)
            }
            _ if !catalog::removed_by(name).is_empty() => {
                if catalog::is_validator(name) {
                    self.vouch(tainted, place);
                }
                Some(self.cleaned(tainted, place, name))
            }
            _ => None,
        }
    }
}
