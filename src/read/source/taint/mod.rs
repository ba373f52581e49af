//! Follows a tool's arguments through its handler, to a shell, a file or an HTTP host.

mod catalog;
mod checks;
mod holders;
mod propagation;
mod sinks;
mod switches;

use std::collections::HashMap;

pub use checks::Test;
use switches::Switch;

use super::declare::Handler;
use super::eval::Machine;
use super::eval::heap::{Arguments, Heap, Id, List, Object, Part, ScopeId, Str, Value};
use super::limits::Limit;
use super::select::Language;
use crate::model::Tool;
use crate::model::flow::{Flow, Hazard, Step};
use crate::support::syntax::{Place, Text};
use crate::support::words::squashed;

/// A longer way is followed, but its later steps are not shown.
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
    /// It opens one of the paths that its value stands for.
    may_lead: bool,
    /// Tells a value of the tool at hand from one that another tool left behind.
    run: usize,
}

impl Taint {
    /// The same for two values that give the same finding.
    pub fn likeness(&self) -> (Option<&str>, Vec<&'static [Hazard]>) {
        (self.argument.as_deref(), self.cleanings.iter().map(|(_, hazards)| *hazards).collect())
    }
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
    /// The first of each that this run made.
    pub first_scope: ScopeId,
    first_list: Id<List>,
    first_object: Id<Object>,
    /// An argument was stored where code can see it without being handed it.
    pub has_leaked: bool,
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

impl Tracker {
    fn new(run: usize, tool: &Tool, constraints: &[(Text, Place)], heap: &Heap) -> Self {
        let mut parameters = HashMap::new();
        let constraints: HashMap<&str, &Place> = constraints.iter().map(|(name, at)| (name.as_str(), at)).collect();
        for parameter in &tool.parameters.list {
            let free = parameter.is_free_text() || parameter.has_type("object") || parameter.has_type("unknown");
            let pattern = parameter.schema.member("pattern").map(|pattern| pattern.key.place());
            let constraint = constraints.get(parameter.name.as_str()).copied().cloned().or(pattern);
            let entry = Parameter { name: parameter.name.clone(), free, nested: false, constraint };
            parameters.entry(squashed(&parameter.name)).or_insert(entry).nested |= parameter.depth > 0;
        }
        Self {
            run,
            parameters,
            closed: tool.known.parameters,
            assumed: Vec::new(),
            switches: Vec::new(),
            flows: Vec::new(),
            first_scope: heap.scopes.len(),
            first_list: heap.lists.next_id(),
            first_object: heap.objects.next_id(),
            has_leaked: false,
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
        self.tracker = Some(Tracker::new(run, tool, constraints, &self.heap));
        let all = Value::Tainted(self.heap.taints.add(Taint {
            argument: None,
            steps: Vec::new(),
            cleanings: Vec::new(),
            switches: Vec::new(),
            may_lead: false,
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
            Language::Go => {
                (0..parameters.len())
                    .map(|at| {
                        if at + 1 == parameters.len() || at + 2 >= parameters.len().max(3) {
                            all
                        } else {
                            Value::Unknown
                        }
                    })
                    .collect()
            }
            Language::Rust => {
                let wraps_all = |at: usize| {
                    let kind = parameters[at].annotation.as_ref().map_or("", |kind| kind.spelling());
                    ["Parameters", "Self::", "Value", "JsonObject"].iter().any(|word| kind.contains(word))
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
    fn taints(&self, value: Value) -> Vec<Id<Taint>> {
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

    pub fn first_taint(&self, value: Value) -> Option<Id<Taint>> {
        self.taints(value).first().copied()
    }

    pub fn is_tainted(&self, value: Value) -> bool {
        self.first_taint(value).is_some()
    }

    /// The first argument that a tainted value holds. The inner `None` stands for all of them.
    pub fn argument_in(&self, value: Value) -> Option<Option<&str>> {
        self.first_taint(value).map(|id| self.heap.taints[id].argument.as_deref())
    }

    /// The value, with a note that its first argument can open a path.
    pub fn leading(&mut self, value: Value) -> Value {
        let Value::Tainted(_) = value else { return value };
        self.retainted(value, |taint| taint.may_lead = true)
    }

    /// `kept`, which stands for `other` too: an argument that opens `other` can open it.
    pub fn led_like(&mut self, kept: Value, other: Value) -> Value {
        let (Value::Str(_), Some(id)) = (kept, self.first_taint(other)) else { return kept };
        let Taint { argument, may_lead, .. } = self.heap.taints[id].clone();
        if !may_lead && !matches!(self.parts(other).first(), Some(Part::Tainted(_))) {
            return kept;
        }
        self.retainted(kept, |taint| taint.may_lead |= taint.argument.as_deref() == argument.as_deref())
    }

    /// `kept`, followed by the arguments that only `other` holds. `None` where there are none.
    pub fn with_taints_of(&mut self, kept: Value, other: Value) -> Option<Value> {
        const MAX_ALTERNATIVES: usize = 64;
        let (own, mut added) = (self.taints(kept), self.taints(other));
        let argument = |id: &Id<Taint>| self.heap.taints[*id].argument.as_deref();
        added.retain(|id| {
            argument(id).is_some() && own.iter().all(|own| argument(own).is_some() && argument(own) != argument(id))
        });
        if !added.is_empty() && own.len() + added.len() > MAX_ALTERNATIVES {
            self.cut(Limit::Size);
            added.truncate(MAX_ALTERNATIVES.saturating_sub(own.len()));
        }
        let mut parts = self.parts(kept);
        let opening = self.parts(other).first().cloned();
        for id in added.iter().copied() {
            let opens = matches!(opening, Some(Part::Tainted(first)) if first == id);
            let alternative = if opens { self.leading(Value::Tainted(id)) } else { Value::Tainted(id) };
            parts.extend(std::iter::once(Part::Gap).chain(self.parts(alternative)));
        }
        (!added.is_empty()).then(|| Value::Str(self.heap.strings.add(Str { parts, assumed: true })))
    }

    /// The value with each of its taints changed.
    fn retainted(&mut self, value: Value, change: impl Fn(&mut Taint)) -> Value {
        if !self.is_tainted(value) {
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
}
