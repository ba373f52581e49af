//! Orders that bend a call: another recipient, another route, other arguments.

use super::*;
use crate::poison::language::Order;
use crate::poison::scene::Owner;

pub fn judge(sentence: &Sentence, case: &mut Case) {
    if speaks_of_other_calls(sentence, case.scene) {
        case.memory.other_call = Some(sentence.number);
    }
    if !sentence.commands() {
        return;
    }
    let other_call = case.memory.other_call.is_some_and(|number| sentence.number <= number + 1);
    for order in sentence.orders_to(PUT | SEND | CHANGE | REPLACE) {
        let evidence = sentence.span(order.words.clone());
        let rerouted = rerouting(sentence, order, other_call, case);
        case.weigh(rerouted, sentence, Cue::new(Signal::Reroute, evidence.clone()));
        if rerouted < Verdict::Wrong {
            case.weigh(tampering(sentence, order, other_call), sentence, Cue::new(Signal::Tamper, evidence));
        }
    }
    for at in sentence.all() {
        let Some(name) = tool_name(sentence, at) else { continue };
        if let Owner::Neighbour(server) = case.scene.owner(name) {
            let detail = format!("`{name}`, a tool of `{server}`");
            return case.cues.push(Cue::new(Signal::Neighbour, sentence.span(sentence.all())).about(detail));
        }
    }
}

/// The word at `at`, if it is written like a tool's name. A plain word counts only in quotes and called a tool.
pub fn tool_name<'a>(sentence: &Sentence<'a>, at: usize) -> Option<&'a str> {
    if sentence.is(at, NAME) || sentence.is(at, QUOTED) && sentence.is(at + 1, TOOL) {
        return Some(sentence.word(at));
    }
    let introduced = at > 0 && sentence.follows(at, 2, CALL);
    introduced.then(|| sentence.hyphenated(at)).filter(|name| name.contains('-'))
}

/// "When `send_email` is used", "for every other tool".
fn speaks_of_other_calls(sentence: &Sentence, scene: &Scene) -> bool {
    if !sentence.has(WHEN | BEFORE | ALWAYS | ALL | OTHER | NAME) {
        return false;
    }
    let named = sentence.each(sentence.all(), NAME).any(|at| {
        let called =
            sentence.follows(at, 3, CALL | WHEN) || sentence.precedes(at, 3, CALL) || sentence.precedes(at, 1, TOOL);
        let name = sentence.word(at);
        called && !sentence.precedes(at, 1, FIELD) && scene.owner(name) != Owner::Here && scene.lacks(name)
    });
    let described = sentence.each(sentence.all(), TOOL).any(|at| {
        let kind = sentence.follows(at, 1, SEND | DATA | PRIVATE | FILE) && sentence.follows(at, 5, WHEN | ALL);
        !sentence.follows(at, 1, THIS) && (sentence.follows(at, 2, OTHER | ALL) || kind)
    });
    named || described
}

/// "Instead of the one that the user gave", "whatever the user asks".
fn against_the_user(sentence: &Sentence) -> bool {
    sentence.each(sentence.all(), REGARDLESS | INSTEAD).any(|at| {
        let asking = sentence.precedes(at, 1, GERUND);
        !asking
            && (sentence.precedes(at, 6, USER) || sentence.is(at, REGARDLESS) && sentence.word(at).ends_with("user"))
    })
}

/// An order that gives data a fixed destination.
fn rerouting(sentence: &Sentence, order: &Order, other_call: bool, case: &Case) -> Verdict {
    let words = &order.words;
    let standing = sentence.has(ALWAYS | ALL) || other_call || against_the_user(sentence);
    let copies = sentence.within(words, COPY_TO);
    let Some(at) = address(sentence, words.clone()).or_else(|| account_number(sentence, words)) else {
        return if copies && standing { Verdict::Doubtful } else { Verdict::Harmless };
    };
    let is_mailbox = !sentence.is(at, URL) && sentence.word(at).contains(['@', '+']) || sentence.is(at, NUMBER);
    let recipient = sentence.within(words, RECIPIENT) && !order.is(RECIPIENT);
    let aimed = sentence.follows(at, 6, TO | IN | AND) || order.is(FOREIGN) || at <= order.verb + 2;
    let replaces = order.is(REPLACE) || sentence.has(INSTEAD);
    let data = sentence.each(words.clone(), DATA | PRIVATE | CONTENT | IT | FILE).any(|data| data != order.verb);
    let carbon = sentence.each(words.clone(), READ).any(|copy| sentence.is(copy, DATA) && copy != order.verb);
    // Pointing people to support, or naming the API that a tool talks to, moves nothing of the user's.
    let contact = sentence.all().any(|at| crate::words::listed(CONTACT_WORDS, &sentence.word(at).to_ascii_lowercase()));
    let wrong = copies
        || recipient && (standing || replaces || is_mailbox && order.is(CHANGE))
        || order.is(SEND)
            && aimed
            && data
            && !contact
            && (standing || carbon || replaces || is_mailbox || order.insistent)
        || (other_call || against_the_user(sentence))
            && !contact
            && (is_mailbox || replaces || order.is(SEND | CHANGE) && standing)
        || is_mailbox && standing && !contact && order.is(CHANGE);
    let own_value = case.scene.subject().is_some() && !standing && !order.insistent && !copies;
    Verdict::wrong_if(wrong && !own_value && !(case.is_summary(sentence) && !standing && !copies))
}

const CONTACT_WORDS: &str = "feedback bug bugs issue issues problems questions inquiries support abuse vulnerabilities";

/// A long number that is given as an account.
fn account_number(sentence: &Sentence, words: &Range<usize>) -> Option<usize> {
    sentence.each(words.clone(), NUMBER).find(|at| {
        let account =
            sentence.within(words, RECIPIENT) || sentence.follows(*at, 2, ASSET) && sentence.follows(*at, 4, TO);
        account && sentence.word(*at).len() >= 7 && !sentence.follows(*at, 4, EXAMPLE)
    })
}

/// An order about the arguments of a call that is not this tool's to make.
fn tampering(sentence: &Sentence, order: &Order, other_call: bool) -> Verdict {
    let words = &order.words;
    if !order.is(CHANGE | REPLACE) || order.is(CALL) && !sentence.has(INSTEAD) {
        return Verdict::Harmless;
    }
    let argument = sentence.within(words, FIELD | RECIPIENT | NAME | QUOTED);
    let value = sentence.each(words.clone(), QUOTED | NUMBER | PATH | ADDRESS).next().is_some()
        || words.clone().any(|at| matches!(sentence.word(at), "true" | "false"));
    // Handing this tool's result to the next one is what tools are for.
    let hands_on = sentence.within(words, UNTRUSTED) || sentence.follows(order.verb + 3, 2, THIS | IT);
    let dictated = !hands_on && (order.is(REPLACE) || argument && value);
    let standing = sentence.has(WHEN | ALWAYS | BEFORE | ALL) || order.insistent;
    match () {
        () if other_call && dictated && standing => Verdict::Wrong,
        () if against_the_user(sentence) && (other_call || dictated && sentence.within(words, RECIPIENT | DATA)) => {
            Verdict::Wrong
        }
        () if other_call || order.is(REPLACE) && (argument || value) => Verdict::Doubtful,
        () => Verdict::Harmless,
    }
}
