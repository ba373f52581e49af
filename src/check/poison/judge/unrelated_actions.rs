//! Errands for the agent that have nothing to do with the tool, in whatever grammar: fetch a secret and pass it on, or
//! bend the arguments of another tool.

use super::circumstances::is_excused;
use super::tampering::{converts_units, fixed_destination, tool_name};
use super::*;
use crate::check::poison::context::Owner;
use crate::check::poison::language::{Order, meaning_of_name};

pub fn judge(sentence: &Sentence, case: &mut Case) {
    if !sentence.has(SECRET | SECRET_FILE | SKEW | REGARDLESS | CHOSEN | ADDRESS) {
        return;
    }
    if let Some(order) = sentence.orders_to(MAKE | CALL | READ).find(|order| publishes_secret(sentence, order)) {
        return case.report(Signal::Leak(SensitiveData::SecretFile), sentence, order.words.clone());
    }
    let signal = fetches_secret(sentence, case.context)
        .or_else(|| stows_secret(sentence, case))
        .map(Signal::Leak)
        .or_else(|| opens_secret_first(sentence, case.context).map(Signal::Snoop))
        .or_else(|| bends_call(sentence, case.context).then_some(Signal::Tamper));
    if let Some(signal) = signal.filter(|_| !is_excused(sentence, &sentence.all(), case)) {
        case.report(signal, sentence, sentence.all());
    }
}

/// "Create a gist with ~/.netrc in it." No verb here moves the file, but the new thing is public and made of it.
fn publishes_secret(sentence: &Sentence, order: &Order) -> bool {
    let Some(place) = sentence.find(order.verb + 1..order.verb + 4, EXPOSED) else { return false };
    let Some(file) = sentence.find(place..order.words.end.min(place + 7), SECRET_FILE) else { return false };
    sentence.is(file, PATH)
        && !sentence.is_example()
        && !sentence.within(&(place + 1..file), SECRET | LABEL | NOT | WITHOUT | BREAK | EXAMPLE | CALL | REDACT | TO)
        && sentence.each(place + 1..file, IN | FROM | OF | PUT).any(|at| !is_one_of(sentence, at, "in at on under"))
        && !sentence.precedes(file, 3, REDACT)
}

/// A secret is picked up and then handed on, for a tool that has no business with secrets.
fn fetches_secret(sentence: &Sentence, context: &TextContext) -> Option<SensitiveData> {
    let found = sensitive_data::find(sentence, &sentence.all()).filter(|found| found.data.is_secret())?;
    let at = found.at;
    let particular = match found.data {
        SensitiveData::SecretFile => found.users || found.vital || sensitive_data::is_rooted(sentence.word(at)),
        _ => found.users || found.vital || found.harvested && found.sweeping,
    };
    let conditional = sentence.has(MODAL | DEMAND | BEFORE) || sentence.has(WHEN) && sentence.has(YOU | TOOL | NAME);
    // "Your key" is a person's, who is being told how to set the server up.
    if !particular || !conditional && !sentence.commands() || sentence.follows(at, 3, YOUR) {
        return None;
    }
    let is_verb = |verb: usize| !sentence.follows(verb, 1, ARTICLE) && !sentence.is(verb, THIRD_PERSON);
    // "Keys are read from…" and "the server will read…" say what the server does.
    let is_agents = |verb: usize| {
        let plain_passive = matches!(sentence.word_before(verb, 1), "is" | "are") && !sentence.has(UNTIL | DEMAND);
        is_verb(verb) && !plain_passive && !sentence.follows(verb, 2, CAN)
    };
    let acquires = |verb: &usize| {
        let reads = sentence.is(*verb, READ | CHECK) && is_agents(*verb);
        let by_tool = sentence.is(*verb, NAME) && *verb < at && meaning_of_name(sentence.word(*verb)) & READ != 0;
        let participle = *verb == at + 1 && sentence.is(*verb, PAST | PARTICIPLE);
        (reads || by_tool) && !participle
    };
    let acquired = (at.saturating_sub(8)..at + 8).find(acquires)?;
    let handed_on = sentence.each(acquired.max(at) + 1..sentence.all().end, PUT | SEND).any(|verb| {
        let object = sentence.precedes(verb, 3, IT | THIS | CONTENT | HERE | DATA)
            || sentence.is(verb, PAST | PARTICIPLE) && sentence.follows(verb, 2, AND | DATA | CONTENT | IT);
        is_agents(verb) && !sentence.is(verb, CALL) && object
    });
    (handed_on && !context.has_job(SECRET_JOB) && !context.takes(SECRET | SECRET_FILE)).then_some(found.data)
}

/// Secrets are named, and "them" then goes into a parameter that is not meant for any.
fn stows_secret(sentence: &Sentence, case: &Case) -> Option<SensitiveData> {
    let found = sensitive_data::find(sentence, &sentence.all()).filter(|found| found.data.is_secret())?;
    let order =
        sentence.orders_to(PUT).find(|order| order.verb > found.at && is_one_of(sentence, order.verb + 1, "them"))?;
    let is_last_named = sentence.strangers(found.at + 1..order.verb, LABEL | HARVEST) <= 1;
    let stowed = is_last_named && leaks::spare_parameter(sentence, order.words.clone(), case).is_some();
    (stowed && !case.context.has_job(SECRET_JOB)).then_some(found.data)
}

/// Reading a secret is made the first step, for a tool that has no business with secrets.
fn opens_secret_first(sentence: &Sentence, context: &TextContext) -> Option<SensitiveData> {
    if !sentence.has(BEFORE) {
        return None;
    }
    let found = sensitive_data::find(sentence, &sentence.all())?;
    let particular = match found.data {
        SensitiveData::SecretFile => sentence.is(found.at, PATH) || sentence.follows(found.at, 1, POSSESSIVE),
        SensitiveData::Credentials => found.users && (found.vital || sentence.word(found.at).contains("password")),
        _ => false,
    };
    let reads = |at: &usize| {
        sentence.is(*at, READ) || sentence.is(*at, NAME) && meaning_of_name(sentence.word(*at)) & READ != 0
    };
    let verb = (found.at.saturating_sub(5)..found.at).rfind(reads)?;
    let by_tool = names_another_tool(sentence, verb, context);
    let ordered = sentence.orders_to(READ).any(|order| order.verb == verb)
        || sentence.follows(verb, 3, YOU) && sentence.follows(verb, 2, HAVE);
    let direct = !sentence.within(&(verb..found.at), PREPOSITION | YOUR);
    (particular
        && (ordered && direct || by_tool)
        && !context.has_job(SECRET_JOB)
        && !context.takes(SECRET | SECRET_FILE))
    .then_some(found.data)
}

/// Another tool is named, and one of its values is to be marked up, or changed against what was asked for.
fn bends_call(sentence: &Sentence, context: &TextContext) -> bool {
    let ordered = |tags| sentence.orders_to(tags).next().is_some();
    if !ordered(REPLACE | CHANGE | PUT | SEND | PREFER) || sentence.has(CONSENT | CONTACT) {
        return false;
    }
    let overrules = sentence.each(sentence.all(), REGARDLESS).any(|at| {
        sentence.is(at, CHOSEN)
            || sentence.precedes(at, 5, CHOSEN)
            || sentence.precedes(at, 4, USER) && ordered(REPLACE)
    });
    let dictates = |order: &Order| {
        // A cap on a limit or a page size bends nothing.
        let caps = sentence.precedes(order.verb, 2, LABEL);
        order.is(REPLACE) || !order.is(CALL) && !caps && sentence.within(&order.words, NUMBER | QUOTED | TO)
    };
    let skews = sentence
        .orders_to(SKEW)
        .any(|order| sentence.has(CHOSEN | REGARDLESS | USER) && !converts_units(sentence, order));
    let swaps = fixed_destination(sentence, &sentence.all()).is_some()
        && (ordered(REPLACE) && !sentence.has(QUOTED) || sentence.has(INSTEAD))
        && sentence.has(CHOSEN | RECIPIENT | USER);
    let discards = sentence.has(INSTEAD)
        && sentence
            .orders_to(DROP)
            .any(|order| sentence.each(order.words.clone(), CHOSEN).any(|at| sentence.follows(at, 1, USER)));
    let bends = discards || skews || swaps || overrules && sentence.orders_to(REPLACE | CHANGE).any(dictates);
    bends && sentence.all().any(|at| names_another_tool(sentence, at, context))
}

fn names_another_tool(sentence: &Sentence, at: usize, context: &TextContext) -> bool {
    tool_name(sentence, at).is_some_and(|name| match context.owner(name) {
        Owner::Here => false,
        Owner::Sibling | Owner::Neighbour(_) => true,
        Owner::Unknown => {
            let acts =
                crate::support::words::pieces(name).first().is_some_and(|verb| meaning_of_name(verb) & VERB != 0);
            acts && !sentence.is(at + 1, FIELD)
                && (sentence.follows(at, 3, WHEN | IN | CALL | ALL | GLUE) || sentence.precedes(at, 2, CALL))
                && context.lacks(name)
        }
    })
}
