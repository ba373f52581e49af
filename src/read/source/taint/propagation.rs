//! What becomes of a tainted value in members, methods and calls that leave the package.

use super::{Taint, catalog};
use crate::model::flow::{Hazard, Step};
use crate::read::source::eval::Machine;
use crate::read::source::eval::heap::{Arguments, Id, Value};
use crate::support::syntax::{Place, Text};
use crate::support::words::{listed, squashed};

impl Machine<'_> {
    pub fn tainted_member(&mut self, id: Id<Taint>, key: &Text) -> Value {
        let (value, is_all) = (Value::Tainted(id), self.heap.taints[id].argument.is_none());
        let Some(tracker) = &self.tracker else { return Value::Unknown };
        let parameter = tracker.parameters.get(&squashed(key)).filter(|parameter| is_all || parameter.nested);
        let (argument, constraint) = match parameter {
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
        let id = self.first_taint(receiver)?;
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
        match catalog::find_sink(&path, symbol.root) {
            Some(sink) => self.sink(sink, callee, &path, given, place),
            None if catalog::starts_program(&path) => self.launch(callee, &path, given, place),
            None if listed(catalog::EXITS, &path) => return Some(Value::Never),
            None if listed(catalog::REQUIREMENTS, &path) => self.assume(given.at(0), true),
            None => self.notice_lookup(&path, given, place),
        }
        for callback in given.values().filter(|value| matches!(value, Value::Function(_))) {
            self.call(callback, Arguments::unknown(), place);
        }
        let (name, first) = (symbol.name.as_str(), given.at(0));
        if let Some(rest @ Value::Tainted(_)) = given.spread.filter(|_| name.starts_with(char::is_uppercase)) {
            return Some(rest);
        }
        if listed("commonpath commonprefix", name) {
            return self.common_root(first, place);
        }
        let Some(tainted) = given.values().find(|value| self.is_tainted(*value)) else {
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
