//! The methods of lists and maps.

use super::Machine;
use super::heap::{Arguments, Id, List, Object, Value};
use crate::support::syntax::Place;

impl Machine<'_> {
    /// What a loop over a value sees, and whether there may be more. One unknown item stands for those.
    pub fn rounds(&mut self, value: Value) -> (Vec<Value>, bool) {
        let (mut items, open) = match value {
            Value::List(id) if self.spend(self.heap.lists[id].items.len()) => {
                (self.heap.lists[id].items.clone(), self.heap.lists[id].open)
            }
            Value::Object(id) => {
                // Python iterates over keys. The maps that other languages iterate over give their values.
                let by_key =
                    self.heap.objects[id].place.file.path.ends_with(".py") && self.heap.objects[id].class.is_none();
                let members = self.members(value).into_iter();
                let items = members.map(|(key, value)| if by_key { self.heap.string(key) } else { value }).collect();
                (items, self.heap.objects[id].open)
            }
            Value::Tainted(_) | Value::Str(_) if self.is_tainted(value) => return (vec![value], true),
            _ => (Vec::new(), true),
        };
        items.extend(open.then(|| self.rest_of(value)));
        (items, open)
    }

    /// Lists joined, or objects merged with the later ones winning.
    pub(super) fn combined(&mut self, values: &[Value], place: &Place) -> Value {
        let mut given = Arguments::default();
        values.iter().for_each(|value| self.spread(*value, &mut given));
        if values.iter().any(|value| matches!(value, Value::List(_))) {
            given.positional.extend(given.spread.filter(|rest| *rest != Value::Unknown));
            return self.heap.list(given.positional, given.spread.is_some());
        }
        self.heap.object(self.record(&given, place))
    }

    /// A map from a list of pairs or from another map.
    pub(super) fn mapping(&mut self, given: &Arguments, place: &Place) -> Value {
        let mut map = self.record(given, place);
        match given.positional.first() {
            Some(pairs @ Value::List(_)) => {
                for pair in self.rounds(*pairs).0 {
                    let [key, value] =
                        [0, 1].map(|at| self.heap.items(pair).get(at).copied().unwrap_or(Value::Unknown));
                    match self.text(key) {
                        Some(key) => map.set(key, value),
                        None => map.open = true,
                    }
                }
            }
            Some(other) => {
                let named = self.heap.object(map);
                return self.combined(&[*other, named], place);
            }
            None => {}
        }
        self.heap.object(map)
    }

    /// The `keys`, `values` or `entries` of an object or a module.
    pub(super) fn view(&mut self, map: Value, view: &str) -> Value {
        if matches!(map, Value::Tainted(_)) {
            return map;
        }
        let open = !matches!(map, Value::Module(_)) && self.heap.as_object(map).is_none_or(|object| object.open);
        let items = self.members(map).into_iter().map(|(key, value)| {
            let key = self.heap.string(key);
            match view {
                "keys" => key,
                "values" => value,
                _ => self.heap.tuple(vec![key, value]),
            }
        });
        let mut items: Vec<Value> = items.collect();
        items.extend(self.is_lost(map).then_some(self.lost));
        self.heap.list(items, open)
    }

    pub(super) fn map_method(&mut self, id: Id<Object>, name: &str, given: &Arguments, place: &Place) -> Option<Value> {
        let map = Value::Object(id);
        Some(match name {
            "keys" | "values" | "entries" | "items" => self.view(map, name),
            "get" | "pop" => match self.index(map, given.at(0), place) {
                Value::Null => given.positional.get(1).copied().unwrap_or(Value::Null),
                found => found,
            },
            "set" | "insert" | "setdefault" => {
                let key = self.text(given.at(0));
                self.set_member(map, key, given.at(1));
                given.at(1)
            }
            "update" => {
                let added = self.mapping(given, place);
                self.assign(id, &[added], place)
            }
            "forEach" => {
                for (key, value) in self.members(map) {
                    let key = self.heap.string(key);
                    self.call(given.at(0), Arguments::of(&[value, key]), place);
                }
                Value::Null
            }
            "has" | "hasOwnProperty" | "contains_key" => self.contains(map, given.at(0), place),
            "copy" | "clone" | "model_dump" | "dict" | "model_copy" => map,
            _ => return None,
        })
    }

    pub(super) fn assign(&mut self, target: Id<Object>, sources: &[Value], place: &Place) -> Value {
        let added = self.combined(sources, place);
        self.heap.objects[target].open |= self.heap.as_object(added).is_none_or(|added| added.open);
        self.stored(Value::Object(target), added);
        for (key, value) in self.members(added) {
            let value = self.as_stored(target, &key, value);
            self.heap.objects[target].set(key, value);
        }
        Value::Object(target)
    }

    pub(super) fn list_method(&mut self, id: Id<List>, name: &str, given: &Arguments, place: &Place) -> Option<Value> {
        let list = Value::List(id);
        Some(match name {
            "push" | "append" | "add" | "unshift" => {
                self.heap.lists[id].items.extend(given.positional.iter().chain(&given.spread));
                given.values().for_each(|value| self.stored(list, value));
                list
            }
            "extend" => {
                let (added, _) = self.rounds(given.at(0));
                self.heap.lists[id].items.extend(added);
                self.stored(list, given.at(0));
                list
            }
            "concat" | "flat" => {
                let (items, _) = self.rounds(list);
                let nested = items.into_iter().chain(given.values().filter(|_| name == "concat"));
                self.flattened(nested.collect())
            }
            "join" => {
                let (items, _) = self.rounds(list);
                self.separated(&items, given.at(0), place)
            }
            "includes" | "has" | "contains" | "indexOf" => self.contains(list, given.at(0), place),
            "sort" | "toSorted" | "reverse" | "slice" | "copy" | "values" | "iter" | "into_iter" | "collect"
            | "clone" => list,
            _ => return self.each(list, name, given, place),
        })
    }

    fn flattened(&mut self, items: Vec<Value>) -> Value {
        let mut flat = Vec::new();
        for item in items {
            match item {
                Value::List(_) => flat.extend(self.rounds(item).0),
                _ => flat.push(item),
            }
        }
        self.heap.list(flat, false)
    }

    /// The methods that call a function for each item.
    pub fn each(&mut self, list: Value, name: &str, given: &Arguments, place: &Place) -> Option<Value> {
        let callback = given.at(0);
        if name == "reduce" {
            let (items, _) = self.rounds(list);
            return Some(
                items
                    .into_iter()
                    .fold(given.at(1), |sum, item| self.call(callback, Arguments::of(&[sum, item]), place)),
            );
        }
        if !matches!(
            name,
            "map" | "flatMap" | "forEach" | "for_each" | "filter" | "find" | "some" | "every" | "any" | "all"
        ) {
            return None;
        }
        let (items, _) = self.rounds(list);
        let call = |item: &Value| self.call(callback, Arguments::of(&[*item, Value::Unknown]), place);
        let results: Vec<Value> = items.iter().map(call).collect();
        let mut judged = items.iter().copied().zip(results.clone());
        Some(match name {
            "map" => self.heap.list(results, false),
            "flatMap" => self.flattened(results),
            "filter" => self
                .heap
                .list(judged.filter(|(_, kept)| *kept != Value::Truth(false)).map(|(item, _)| item).collect(), false),
            "find" if results.contains(&Value::Truth(true)) => judged.find(|(_, hit)| *hit == Value::Truth(true))?.0,
            _ => results.into_iter().fold(Value::Unknown, |sum, result| match result {
                Value::Tested(_) => self.merge(sum, result),
                _ => sum,
            }),
        })
    }
}
