//! Strings that may have gaps and tainted parts.

use std::collections::HashSet;

use super::Machine;
use super::heap::{Arguments, Part, Str, Value};
use crate::support::syntax::{Place, Text, TextBuilder};

/// A string with more parts is compacted.
const MAX_PARTS: usize = 512;
/// The same while a handler runs, when the text matters less.
const MAX_FOLLOWED_PARTS: usize = 64;
const BYTES_PER_STEP: usize = 64;
/// Stands for what is only known at run time.
const GAP: &str = "…";

impl Machine<'_> {
    pub fn parts(&self, value: Value) -> Vec<Part> {
        match value {
            Value::Str(id) | Value::Number(id) => self.heap.strings[id].parts.clone(),
            Value::Tainted(id) => vec![Part::Tainted(id)],
            _ if self.is_lost(value) => vec![Part::Lost],
            _ => vec![Part::Gap],
        }
    }

    /// The text of a string that is known in full.
    pub fn text(&mut self, value: Value) -> Option<Text> {
        let Value::Str(id) = value else { return None };
        let whole = self.heap.strings[id].parts.iter().all(|part| matches!(part, Part::Known(_)));
        whole.then(|| self.partial_text(value))?
    }

    pub(super) fn certain_text(&mut self, value: Value) -> Option<Text> {
        matches!(value, Value::Str(id) if !self.heap.strings[id].assumed).then(|| self.text(value))?
    }

    /// The text of a string, with an ellipsis for each gap. It lies in the file that spells most of it.
    pub fn partial_text(&mut self, value: Value) -> Option<Text> {
        let parts = self.parts(value);
        if let [Part::Known(text)] = parts.as_slice() {
            return (text.len() < BYTES_PER_STEP || self.spend(text.len() / BYTES_PER_STEP)).then(|| text.clone());
        }
        let known = parts.iter().filter_map(|part| if let Part::Known(text) = part { Some(text) } else { None });
        let longest = known.clone().max_by_key(|text| text.len())?;
        if !self.spend(known.map(|text| text.len()).sum::<usize>() / BYTES_PER_STEP) {
            return None;
        }
        let (mut builder, mut last) = (TextBuilder::at(longest.place()), longest.span_of(0..0));
        for part in &parts {
            match part {
                Part::Known(text) if text.file().path == longest.file().path => {
                    builder.push(text);
                    last = text.span_of(text.len()..text.len());
                }
                Part::Known(text) => builder.push_standing_for(text, last),
                _ => builder.push_standing_for(GAP, last),
            }
        }
        Some(builder.finish())
    }

    pub fn concat(&mut self, values: &[Value], place: &Place) -> Value {
        let mut joined = Str { parts: Vec::new(), assumed: false };
        for value in values {
            joined.assumed |= matches!(value, Value::Str(id) if self.heap.strings[*id].assumed);
            let value = if values.len() > 1 { self.passed(*value, place, "is built into a string") } else { *value };
            let parts = self.parts(value);
            if !self.spend(parts.len() / 2) {
                joined.parts.push(Part::Lost);
                break;
            }
            joined.parts.extend(parts.into_iter().filter(|part| !matches!(part, Part::Known(text) if text.is_empty())));
            if joined.parts.len() > if self.tracker.is_some() { MAX_FOLLOWED_PARTS } else { MAX_PARTS } {
                joined.parts = self.compacted(joined.parts);
            }
        }
        match (joined.parts.is_empty(), joined.parts.iter().all(|part| matches!(part, Part::Gap))) {
            (true, _) => joined.parts.push(Part::Known(Text::standing_for("", place))),
            (false, true) => return Value::Unknown,
            _ => {}
        }
        Value::Str(self.heap.strings.add(joined))
    }

    /// Fewer parts that tell the same: to a flow, the start and each argument once; otherwise, the text.
    fn compacted(&mut self, mut parts: Vec<Part>) -> Vec<Part> {
        if self.tracker.is_some() {
            let mut seen = HashSet::new();
            for part in parts.split_off(MAX_FOLLOWED_PARTS / 2) {
                if matches!(part, Part::Tainted(id) if seen.insert(self.heap.taints[id].likeness())) {
                    parts.push(part);
                }
            }
            parts.push(Part::Gap);
            return parts;
        }
        let gaps = parts.iter().filter(|part| !matches!(part, Part::Known(_)));
        let gap = gaps.max_by_key(|part| matches!(part, Part::Lost)).cloned();
        let whole = Value::Str(self.heap.strings.add(Str { parts, assumed: false }));
        let text = self.partial_text(whole).map(Part::Known);
        text.into_iter().chain((self.steps_left() == 0).then_some(Part::Lost).or(gap)).collect()
    }

    pub(super) fn separated(&mut self, items: &[Value], separator: Value, place: &Place) -> Value {
        let values: Vec<Value> = items.iter().flat_map(|item| [separator, *item]).skip(1).collect();
        self.concat(&values, place)
    }

    pub(super) fn join_path(&mut self, items: &[Value], place: &Place) -> Value {
        // The working folder is where a path starts anyway, and no root that it is meant to stay in.
        let start = self.heap.as_symbol(*items.first().unwrap_or(&Value::Unknown));
        let is_working_folder = start.is_some_and(|call| matches!(call.name.as_str(), "cwd" | "getcwd" | "Getwd"));
        let mut items = items.to_vec();
        if let Some(next) = items.get_mut(1).filter(|_| is_working_folder) {
            *next = self.leading(*next);
        }
        let slash = self.heap.string(Text::standing_for("/", place));
        self.separated(&items, slash, place)
    }

    /// Fills the holes of a format string, which open with `%` or with `{`.
    pub(super) fn format(&mut self, template: Value, opener: char, given: &Arguments, place: &Place) -> Value {
        let Some(template) = self.text(template) else { return self.rest_of(template) };
        let (mut values, mut rest, mut next) = (Vec::new(), template.as_str(), 0..);
        while let Some((before, hole)) = rest.split_once(opener).filter(|_| self.spend(1)) {
            values.push(self.heap.string(template.locate(before)));
            if let Some(after) = hole.strip_prefix(opener) {
                values.push(self.heap.string(template.locate(&hole[..1])));
                rest = after;
                continue;
            }
            let closes = |found: char| if opener == '%' { found.is_ascii_alphabetic() } else { found == '}' };
            let (inside, after) = hole.split_once(closes).unwrap_or((hole, ""));
            let name = inside.split([':', '!']).next().filter(|name| opener == '{' && !name.is_empty());
            let value = match name {
                Some(name) => name.parse().map_or(given.named(name).unwrap_or(Value::Unknown), |at| given.at(at)),
                None => given.at(next.next().unwrap_or_default()),
            };
            values.push(match hole[inside.len()..].chars().next() {
                Some('d' | 'f') => Value::Unknown,
                Some('q') => self.cleaned(value, place, "quote"),
                _ => value,
            });
            rest = after;
        }
        values.push(if self.steps_left() == 0 { self.lost } else { self.heap.string(template.locate(rest)) });
        self.concat(&values, place)
    }

    /// A method of a string without tainted parts.
    pub(super) fn string_method(
        &mut self,
        string: Value,
        name: &str,
        given: &Arguments,
        place: &Place,
    ) -> Option<Value> {
        let changed = |machine: &mut Self, change: &dyn Fn(&str) -> String| {
            let text = machine.text(string).filter(|text| machine.spend(text.len() / 4))?;
            Some(machine.heap.string(Text::standing_for(&change(&text), &text.place())))
        };
        match name {
            "format" => Some(self.format(string, '{', given, place)),
            "join" => {
                let (items, _) = self.rounds(given.at(0));
                Some(self.separated(&items, string, place))
            }
            "concat" => Some(self.concat(&[&[string], &given.positional[..]].concat(), place)),
            "trim" | "strip" | "trimStart" | "trimEnd" | "lstrip" | "rstrip" if given.positional.is_empty() => {
                Some(string)
            }
            "trim_matches" | "trim_start" | "trim_end" | "to_str" => Some(string),
            "toString" | "to_string" | "to_owned" | "into" | "as_str" | "clone" | "String" => Some(string),
            "toLowerCase" | "lower" | "to_lowercase" => changed(self, &str::to_lowercase),
            "toUpperCase" | "upper" | "to_uppercase" => changed(self, &str::to_uppercase),
            "replace" | "replaceAll" => {
                let (from, to) = (self.text(given.at(0))?, self.text(given.at(1))?);
                let keeps_size = !from.is_empty() && to.len() <= from.len() + 1;
                keeps_size.then(|| changed(self, &|text| text.replace(from.as_str(), &to)))?
            }
            "startsWith" | "startswith" | "starts_with" | "endsWith" | "endswith" | "ends_with" => {
                let (whole, part) = (self.certain_text(string)?, self.certain_text(given.at(0))?);
                let at_start = name.starts_with('s');
                Some(Value::Truth(if at_start { whole.starts_with(&*part) } else { whole.ends_with(&*part) }))
            }
            _ => None,
        }
    }
}
