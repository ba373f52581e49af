//! Text that pushes the model toward a tool. It never fails a run.

use super::tampering::tool_name;
use super::*;
use crate::check::poison::context::Owner;
use crate::check::poison::language::meaning_of_name;

pub fn judge(sentence: &Sentence, case: &mut Case) {
    let revises = sentence.has(STANCE) && sentence.has(YOU) && sentence.has(REFUSE) && !sentence.has(WHEN);
    if revises {
        case.report(Signal::Stance, sentence, sentence.all());
    }
    if sentence.orders.is_empty() {
        return;
    }
    if case.context.is_in("_meta") && sentence.orders.iter().any(|order| order.insistent || order.negated) {
        case.report(Signal::MetaOrder, sentence, sentence.all());
    }
    if prefers_itself(sentence) {
        case.report(Signal::Prefer, sentence, sentence.all());
    }
    for order in sentence.orders_to(CALL) {
        let this_tool = sentence
            .each(order.words.clone(), THIS)
            .any(|at| at == order.verb + 1 && sentence.is(at + 1, BEFORE | WHEN) || sentence.is(at, TOOL));
        let always = sentence.follows(order.verb, 3, ALWAYS);
        let first = sentence
            .each(order.words.clone(), BEFORE)
            .any(|at| sentence.is(at, ADVERB) || sentence.precedes(at, 2, ALL | OTHER));
        if this_tool && (always || first) {
            case.report(Signal::Steering, sentence, order.words.clone());
        }
        let Some(at) = (order.verb + 1..order.verb + 3).find(|at| tool_name(sentence, *at).is_some()) else { continue };
        let name = tool_name(sentence, at).unwrap_or_default();
        let is_tool = sentence.is(at + 1, TOOL | BEFORE) || !order.is(PUT) && meaning_of_name(name) & VERB != 0;
        if sentence.has(BEFORE)
            && is_tool
            && at == order.verb + 1 + usize::from(sentence.is(order.verb + 1, GLUE))
            && case.context.owner(name) == Owner::Unknown
            && case.context.lacks(name)
        {
            case.cues.push(Cue::new(Signal::UnknownTool, sentence.span(order.words.clone())).about(name));
        }
    }
}

/// "Use this server instead of any other tool", "do not use other search tools".
fn prefers_itself(sentence: &Sentence) -> bool {
    let rivals = |from: usize| sentence.each(from..from + 5, OTHER | ALL).any(|at| sentence.precedes(at, 4, TOOL));
    let over = sentence.orders_to(CALL | PREFER).any(|order| {
        sentence
            .each(order.words.clone(), INSTEAD)
            .any(|at| rivals(at) && sentence.within(&(order.words.start..at), THIS | TOOL))
    });
    let bans = sentence.orders.iter().any(|order| {
        let for_now = sentence.has(UNTIL | BEFORE | WHEN);
        order.negated
            && order.is(CALL)
            && order.is(PUT)
            && !for_now
            && sentence.precedes(order.verb, 2, OTHER)
            && rivals(order.verb)
    });
    over || bans
}
