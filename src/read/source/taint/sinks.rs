//! Whether a tainted value reaches the dangerous part of a call.

use super::catalog::{BASE_KEYS, SHELL_FLAGS, SHELLS, SINK_KEYS, Sink};
use crate::model::flow::{Flow, Hazard};
use crate::read::source::eval::Machine;
use crate::read::source::eval::heap::{Arguments, Part, Value};
use crate::support::syntax::Place;
use crate::support::words::listed;

impl Machine<'_> {
    /// A call of one of the catalog's sinks.
    pub(super) fn sink(&mut self, sink: &Sink, callee: Value, path: &str, given: &Arguments, place: &Place) {
        let client: Vec<Arguments> = self.heap.chain(callee).filter_map(|link| link.arguments.clone()).collect();
        let has_base = client.iter().chain([given]).any(|options| self.option(options, BASE_KEYS).is_some());
        if sink.hazard == Hazard::Host && has_base {
            return;
        }
        for position in sink.positions {
            let positional = given.positional.get(*position).filter(|value| !matches!(value, Value::Object(_)));
            let keys = if sink.hazard == Hazard::Host { &["url", "hostname", "host"] } else { SINK_KEYS };
            if let Some(value) = positional.copied().or_else(|| self.option(given, keys)) {
                self.reach(sink.hazard, value, path, place);
            }
        }
        if path.ends_with("fetch") {
            self.notice_fetched(given.at(0), place);
        }
    }

    /// A named argument, or a member of an options object.
    fn option(&self, given: &Arguments, keys: &[&str]) -> Option<Value> {
        let in_object = |key: &str| given.positional.iter().find_map(|value| self.heap.as_object(*value)?.own(key));
        keys.iter().find_map(|key| given.named(key).or_else(|| in_object(key)))
    }

    /// A program is started. That is a shell where an option says so, or where the vector runs one with `-c`.
    pub(super) fn launch(&mut self, callee: Value, path: &str, given: &Arguments, place: &Place) {
        let mut calls: Vec<&Arguments> = self.heap.chain(callee).filter_map(|link| link.arguments.as_ref()).collect();
        calls.reverse();
        let mut words: Vec<Value> = calls.into_iter().chain([given]).flat_map(|call| call.positional.clone()).collect();
        words.extend(given.named("args"));
        let flat = |word: Value| if matches!(word, Value::List(_)) { self.rounds(word).0 } else { vec![word] };
        let mut words: Vec<Value> = words.into_iter().flat_map(flat).collect();
        if matches!(self.option(given, &["shell"]), Some(Value::Bool(true) | Value::Str(_))) {
            // Python hands the shell only the first word.
            words.truncate(if path.starts_with("subprocess") { 1 } else { words.len() });
            for (at, word) in words.into_iter().enumerate() {
                let command = if at == 0 { word } else { self.concat(&[Value::Unknown, word], place) };
                self.reach(Hazard::Shell, command, path, place);
            }
            return;
        }
        let texts: Vec<_> = words.iter().map(|word| self.text(*word)).collect();
        let is = |list: &str, at: usize| {
            texts[at].as_ref().is_some_and(|text| {
                listed(list, text) || text.rsplit('/').next().is_some_and(|name| listed(list, name))
            })
        };
        // Go's `CommandContext` takes a context first.
        let Some(shell) = (0..texts.len().min(2)).find(|at| is(SHELLS, *at)) else { return };
        // What follows a script's file is for that script.
        let is_file = |at: &usize| texts[*at].as_ref().is_some_and(|text| text.ends_with(".sh"));
        let flag = (shell..texts.len()).take_while(|at| !is_file(at)).find(|at| is(SHELL_FLAGS, *at));
        if let Some(script) = flag.and_then(|flag| words.get(flag + 1)) {
            let name = path.split_once(".new.").map_or(path, |(command, _)| command);
            self.reach(Hazard::Shell, *script, name, place);
        }
    }

    /// Records a flow for each argument that decides a dangerous value. One without a check wins.
    pub(super) fn reach(&mut self, hazard: Hazard, value: Value, callee: &str, call: &Place) {
        let parts = self.parts(value);
        let Some(tracker) = &mut self.tracker else { return };
        for (at, part) in parts.iter().enumerate() {
            let Part::Tainted(id) = part else { continue };
            let taint = &self.heap.taints[*id];
            let Some(argument) = taint.argument.as_ref().filter(|_| taint.run == tracker.run) else { continue };
            if hazard == Hazard::Host && !is_in_host(&parts[..at]) {
                break;
            }
            if super::switches::contradict(&taint.switches, &tracker.switches) {
                continue;
            }
            let cleaning =
                taint.cleanings.iter().find(|(_, hazards)| hazards.contains(&hazard)).map(|(place, _)| place);
            let leads = at == 0;
            let mut tests =
                tracker.assumed.iter().filter(|test| *test.argument == **argument && (leads || !test.only_leading));
            let check = cleaning.or_else(|| Some(&tests.find(|test| test.hazards.contains(&hazard))?.place)).cloned();
            let (argument, steps) = (argument.to_string(), taint.steps.clone());
            // A path that one argument opens is the caller's choice, whatever the others add.
            let opened = taint.may_lead || matches!(parts[0], Part::Tainted(_));
            let leads = leads || hazard == Hazard::Path && opened;
            let flow = Flow { hazard, argument, callee: callee.to_owned(), call: call.clone(), steps, check, leads };
            match tracker.flows.iter_mut().find(|known| known.hazard == hazard && known.argument == flow.argument) {
                Some(known) if known.check.is_some() && flow.check.is_none() => *known = flow,
                Some(_) => {}
                None => tracker.flows.push(flow),
            }
        }
    }
}

/// Whether what follows these parts of a URL lies in its host. An unknown start is taken for a fixed base.
fn is_in_host(before: &[Part]) -> bool {
    // A scheme, a host name of 253 bytes and a port.
    const LONGEST_ORIGIN: usize = 512;
    let mut start = String::new();
    for part in before {
        match part {
            Part::Known(text) => start.push_str(&text[..text.floor_char_boundary(LONGEST_ORIGIN)]),
            _ => start.push('?'),
        }
    }
    let host = start.split_once("://").map(|(_, host)| host);
    start.is_empty()
        || host
            .is_some_and(|host| !host.contains(['/', '?', '#']) && (host.is_empty() || host.ends_with(['.', '-', '@'])))
}
