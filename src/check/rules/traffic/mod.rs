//! Rules about recorded traffic.

mod argument_mismatch;
mod declarations;
mod failed_call;
mod incomplete_recording;
mod mismatches;
mod result_mismatch;
mod undeclared_tool;
mod unused_tool;

use std::collections::HashMap;
use std::hash::Hash;

use super::Rule;
use crate::check::rules::Finding;
use crate::model::File;
use crate::model::traffic::Call;

pub static RULES: &[&Rule] = &[
    &undeclared_tool::RULE,
    &unused_tool::RULE,
    &argument_mismatch::RULE,
    &result_mismatch::RULE,
    &failed_call::RULE,
    &incomplete_recording::RULE,
];

fn calls(file: &File) -> impl Iterator<Item = &Call> {
    file.traffic.iter().flat_map(|traffic| &traffic.calls)
}

/// The first item of each key, with how many have that key. A recording repeats one fault thousands of times.
fn tally<T, K: Eq + Hash>(items: impl Iterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<(T, usize)> {
    let (mut firsts, mut positions) = (Vec::new(), HashMap::new());
    for item in items {
        let position = *positions.entry(key(&item)).or_insert(firsts.len());
        match firsts.get_mut(position) {
            Some((_, times)) => *times += 1,
            None => firsts.push((item, 1)),
        }
    }
    firsts
}

fn about<'a>(finding: &'a mut Finding, call: &Call) -> &'a mut Finding {
    finding.server.clone_from(&call.server);
    finding.tool(&call.tool)
}
