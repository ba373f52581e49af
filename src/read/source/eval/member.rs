//! Members, classes and instances.

use super::Machine;
use super::heap::{Arguments, Closure, Id, Object, ScopeId, Value};
use crate::read::source::ir::{Binding, Class, Field};
use crate::read::source::limits::Limit;
use crate::support::syntax::{Place, Text};
use crate::support::words::listed;

/// How many classes above an object are searched.
const MAX_LINEAGE: usize = 64;

impl<'a> Machine<'a> {
    /// An object and all that it inherits from, nearest first.
    pub fn lineage(&self, value: Value) -> Vec<Value> {
        let mut found = vec![value];
        let mut next = 0;
        while let Some(current) = found.get(next).copied() {
            for (at, parent) in self.heap.as_object(current).iter().flat_map(|object| &object.parents).enumerate() {
                if found.len().max(at) >= MAX_LINEAGE {
                    self.cut(Limit::Depth);
                    return found;
                }
                if !found.contains(parent) {
                    found.push(*parent);
                }
            }
            next += 1;
        }
        found
    }

    pub fn type_name(&self, value: Value) -> Option<Text> {
        match value {
            Value::Symbol(id) => Some(self.heap.symbols[id].name.clone()),
            _ => self.heap.as_object(value)?.kind.clone(),
        }
    }

    /// A member that is known to exist.
    pub fn get(&mut self, value: Value, key: &str) -> Option<Value> {
        let (receiver, lineage) = match value {
            Value::Object(_) => (value, self.lineage(value)),
            Value::Super(class, object) => (Value::Object(object), self.lineage(Value::Object(class)).split_off(1)),
            Value::Module(file) => return self.step(|machine| machine.exported(file, key))?,
            Value::Symbol(id) => return self.heap.symbols[id].arguments.as_ref()?.named(key),
            Value::Function(id) => {
                let Closure { function, attributes, .. } = self.heap.closures[id];
                let implied = match key {
                    "__name__" | "name" => function.name.clone(),
                    "__doc__" => function.doc.clone(),
                    _ => None,
                };
                let set = attributes.and_then(|attributes| self.heap.objects[attributes].own(key));
                return set.or_else(|| Some(self.heap.string(implied?)));
            }
            _ => return None,
        };
        let (holder, found) = lineage.into_iter().find_map(|holder| Some((holder, self.own_member(holder, key)?)))?;
        let Value::Function(id) = found else { return Some(found) };
        let closure = self.heap.closures[id];
        // A method of some class that a record merely holds is not the record's own.
        let is_borrowed = (closure.home.is_some() || closure.function.owner.is_some())
            && self.heap.as_object(holder)?.class.is_none();
        let method = match closure.receiver {
            None if closure.function.receiver.is_some() && !is_borrowed => {
                self.heap.closure(Closure { receiver: Some(receiver), ..closure })
            }
            _ => found,
        };
        Some(if closure.function.getter { self.call(method, Arguments::default(), closure.place) } else { method })
    }

    fn own_member(&mut self, holder: Value, key: &str) -> Option<Value> {
        let object = self.heap.as_object(holder)?;
        if let Some(found) = object.own(key) {
            return Some(found);
        }
        let (class, scope) = self.heap.classes[object.class?];
        let name = class.name.as_ref()?;
        match key {
            "__name__" => Some(self.heap.string(name.clone())),
            _ => self.lookup(&format!("{name}.{key}"), scope),
        }
    }

    pub fn member(&mut self, value: Value, key: &Text) -> Value {
        if let Some(found) = self.get(value, key) {
            return found;
        }
        match value {
            Value::Symbol(_) | Value::Function(_) if key.as_str() == "default" => value,
            Value::Symbol(_) => {
                self.schema_member(value, key).unwrap_or_else(|| self.heap.symbol(value, key.clone(), None))
            }
            Value::Tainted(id) => self.tainted_member(id, key),
            Value::Str(_) if key.as_str() == "value" => value,
            Value::Str(_) => self.first_taint(value).map_or(Value::Unknown, |id| self.tainted_member(id, key)),
            Value::Super(_, object) => self.inherited(object, key),
            Value::Object(id) if self.heap.objects[id].class.is_some() && key.as_str() == "prototype" => value,
            Value::Object(id) if self.heap.objects[id].class.is_none() && listed("constructor __class__", key) => {
                self.heap.objects[id].parents.first().copied().unwrap_or(Value::Unknown)
            }
            Value::Object(id) => self.inherited(id, key),
            _ => Value::Unknown,
        }
    }

    /// A member that only a parent from outside the package can have.
    fn inherited(&mut self, object: Id<Object>, key: &Text) -> Value {
        self.heap.note_lost_members(object);
        let mut lineage = self.lineage(Value::Object(object)).into_iter();
        match lineage.find(|parent| matches!(parent, Value::Symbol(_) | Value::Tainted(_))) {
            Some(parent) => self.member(parent, key),
            None if self.heap.objects[object].lost => self.lost,
            None if self.heap.objects[object].open || !self.heap.objects[object].parents.is_empty() => Value::Unknown,
            None => Value::Null,
        }
    }

    /// An object's own members, with getters read.
    pub fn members(&mut self, value: Value) -> Vec<(Text, Value)> {
        if let Value::Module(file) = value {
            return self.step(|machine| machine.all_exported(file)).unwrap_or_default();
        }
        let Value::Object(id) = value else { return Vec::new() };
        if !self.spend(self.heap.objects[id].members.len()) {
            return Vec::new();
        }
        self.heap.note_lost_members(id);
        let mut members = self.heap.objects[id].members.clone();
        for (key, member) in members.iter_mut().filter(|(_, member)| matches!(member, Value::Function(_))) {
            *member = self.member(value, key);
        }
        members
    }

    pub(super) fn index(&mut self, object: Value, index: Value, place: &Place) -> Value {
        if let Value::Symbol(id) = object {
            let types = match index {
                Value::List(list) if self.spend(self.heap.lists[list].items.len()) => self.heap.items(index),
                _ => &[index],
            };
            let (arguments, generic) = (Arguments::of(types), self.heap.symbols[id].clone());
            return self.heap.symbol(generic.parent, generic.name, Some(arguments));
        }
        match (self.text(index), object, index) {
            (Some(key), ..) => self.member(object, &key),
            (None, Value::List(_), Value::Number(digits)) => {
                let at = self.partial_text(Value::Str(digits)).and_then(|digits| digits.parse::<usize>().ok());
                at.and_then(|at| self.heap.items(object).get(at).copied()).unwrap_or(Value::Unknown)
            }
            (None, Value::Tainted(_) | Value::Function(_), _) => object,
            (None, Value::Str(_), _) if self.is_tainted(object) => object,
            (None, Value::Object(_), _) => self.looked_up(object, index, place),
            (None, Value::List(_), _) => {
                let (items, _) = self.rounds(object);
                items.into_iter().find(|item| self.is_tainted(*item)).unwrap_or(Value::Unknown)
            }
            _ => Value::Unknown,
        }
    }

    /// `key` is `None` where it is not known.
    pub(super) fn set_member(&mut self, target: Value, key: Option<Text>, value: Value) {
        self.stored(target, value);
        let id = match target {
            Value::Object(id) => id,
            Value::Function(id) => {
                let Closure { attributes, place, .. } = self.heap.closures[id];
                let attributes = attributes.unwrap_or_else(|| self.heap.objects.add(Object::at(place)));
                *self.heap.closures[id].attributes.insert(attributes)
            }
            Value::List(id) => return self.heap.lists[id].items.push(value),
            _ => return,
        };
        match key {
            Some(key) => {
                let value = self.as_stored(id, &key, value);
                self.heap.objects[id].set(key, value);
            }
            None => self.heap.objects[id].open = true,
        }
    }

    pub(super) fn define_class(&mut self, class: &'a Class, place: &Place, scope: ScopeId) -> Value {
        let (parents, scope) = (self.values(&class.bases, scope), self.scope_in(scope, false));
        self.heap.classes.push((class, scope));
        let definition = Some(self.heap.classes.len() - 1);
        let id =
            self.heap.objects.add(Object { parents, kind: class.name.clone(), class: definition, ..Object::at(place) });
        // Methods do not see the other members by their bare names, but the other members do.
        let body = self.scope_in(scope, false);
        self.write((body, "this"), Value::Object(id));
        let affordable = self.spend(class.fields.len());
        for field in class.fields.iter().take_while(|_| affordable) {
            let (Some(name), Some(value)) = (field.name(), &field.value) else { continue };
            let value = self.value(value, body);
            if let Value::Function(method) = value
                && self.heap.closures[method].scope == body
            {
                self.heap.closures[method].home = Some(id);
                self.heap.closures[method].scope = scope;
            }
            self.bind(Binding::Block, &field.pattern, value, body);
            self.heap.objects[id].set(name.clone(), value);
        }
        Value::Object(id)
    }

    /// The data fields of a class and its bases, bases first, each with the scope of its annotation.
    pub fn fields(&mut self, class: Value) -> Vec<(&'a Field, ScopeId)> {
        let lineage = self.lineage(class);
        let classes =
            lineage.iter().rev().filter_map(|class| Some(self.heap.classes[self.heap.as_object(*class)?.class?]));
        let fields: Vec<_> =
            classes.flat_map(|(class, scope)| class.fields.iter().map(move |field| (field, scope))).collect();
        let affordable = self.spend(fields.len());
        fields.into_iter().filter(|(field, _)| affordable && field.annotation.is_some()).collect()
    }

    pub fn construct(&mut self, class: Value, given: Arguments, place: &Place) -> Value {
        // `Color("red")` looks a member of an enum up, and a member is its value here.
        let is_enum = |base: &Value| self.heap.as_symbol(*base).is_some_and(|base| base.name.ends_with("Enum"));
        if self.lineage(class).iter().any(is_enum) {
            return if self.is_tainted(given.at(0)) { Value::Unknown } else { given.at(0) };
        }
        // The part of the instance that a base class from outside the package makes.
        let base = self.lineage(class).into_iter().find_map(|base| self.heap.as_symbol(base).cloned());
        let base = base
            .map(|base| self.heap.symbol(base.parent, base.name, Some(Arguments { spread: None, ..given.clone() })));
        let instance = Object {
            parents: std::iter::once(class).chain(base).collect(),
            kind: self.type_name(class),
            ..Object::at(place)
        };
        let id = self.heap.objects.add(instance);
        let constructor = ["constructor", "__init__"].iter().find_map(|name| self.get(Value::Object(id), name));
        if let Some(constructor) = constructor {
            self.call(constructor, given, place);
            return Value::Object(id);
        }
        // Without a constructor, as in a data class, the arguments fill the fields.
        let mut record = self.record(&given, place);
        for ((field, _), value) in self.fields(class).into_iter().zip(&given.positional) {
            field.name().into_iter().for_each(|name| record.set(name.clone(), *value));
        }
        if let Some(tainted) = given.spread.filter(|rest| matches!(rest, Value::Tainted(_))) {
            for name in self.fields(class).into_iter().filter_map(|(field, _)| field.name()) {
                let value = record.own(name).unwrap_or_else(|| self.member(tainted, name));
                record.set(name.clone(), value);
            }
        }
        self.heap.objects[id].members = record.members;
        Value::Object(id)
    }
}
