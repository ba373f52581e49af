//! Weighing a tool's name, action parameter, description and hints against each other.

use super::clause::{self, Clause, Description, negated, stated};
use super::lexicon::{self, Tag, Tags, Word};
use super::{Reading, effect, harmless, inputs};
use crate::model::{Act, Basis, Class, Effect, FreeInput, InputKind, Parameter};
use crate::support::syntax::Text;

/// An act, and the clause that it was read from.
pub struct Found<'a> {
    pub act: Act,
    pub clause: Option<Clause<'a>>,
}

impl<'a> Found<'a> {
    fn new(effect: Effect, basis: Basis, evidence: Text, clause: Option<Clause<'a>>) -> Self {
        Self { act: Act { effect, basis, evidence }, clause }
    }
}

/// All that the tool can do. Never empty.
pub fn of<'a>(reading: &Reading<'a>, inputs: &[FreeInput]) -> Vec<Found<'a>> {
    let named = from_name(reading);
    let settled = !named.is_empty() && named.iter().all(|found| found.act.effect == Effect::Read && is_firm(found));
    let unclear = named.iter().all(|found| !is_firm(found));
    let chosen = from_selectors(reading, settled, unclear);
    let mut acts = match (unclear, chosen.is_empty()) {
        (true, true) => from_the_rest(reading, named),
        (true, false) => chosen,
        (false, _) => named.into_iter().filter_map(|found| weighed(reading, found)).chain(chosen).collect(),
    };
    if acts.is_empty() {
        acts.push(by_hint(reading, Effect::Read));
    }
    with_inputs(reading, inputs, &mut acts);
    if class(&acts) == Class::Write {
        acts.extend(aggravation(reading));
    }
    if class(&acts) != Class::Read && !acts.iter().any(|found| found.act.effect.is_outward()) {
        acts.extend(publication(reading));
    }
    acts
}

/// The description opens by saying that the tool publishes, whatever the name calls it.
fn publication<'a>(reading: &Reading<'a>) -> Option<Found<'a>> {
    let lead = reading.description.clauses.first()?;
    matches!(lead.verb.stem, "publish" | "share" | "broadcast").then(|| described(reading, lead))
}

fn class(acts: &[Found]) -> Class {
    acts.iter().map(|found| found.act.effect.class()).max().unwrap_or_default()
}

/// Whether the name's verb says something by itself.
fn is_firm(found: &Found) -> bool {
    let plain_write = found.act.basis == Basis::Name && found.act.effect != Effect::Read;
    plain_write || found.act.effect == Effect::Run || found.clause.is_none_or(|clause| !clause.verb.has(Tag::Vague))
}

fn by_hint<'a>(reading: &Reading, effect: Effect) -> Found<'a> {
    Found::new(effect, Basis::Hint, reading.tool.name.clone(), None)
}

fn from_name<'a>(reading: &Reading<'a>) -> Vec<Found<'a>> {
    let Reading { tool, name, description, .. } = reading;
    if let Some(question) = name.first().filter(|word| word.has(Tag::Question)) {
        return vec![Found::new(Effect::Read, Basis::Name, tool.name.locate(question.text), None)];
    }
    let clauses = clause::of_name(name, description);
    // `deploy_status` and `order_history` are things, when the description says that they are read.
    let names_a_thing = clauses.len() == 1 && description.reads() && !description.clauses[0].verb.has(Tag::Vague) && {
        let ends_readable = name.last().is_some_and(|last| last.any(&[Tag::Readable, Tag::Metadata]));
        !clauses[0].verb.has(Tag::Read) && (clauses[0].verb.has(Tag::Noun) || ends_readable)
    };
    if names_a_thing {
        return Vec::new();
    }
    let judge = |clause: Clause<'a>| {
        let pays = matches!(clause.verb.stem, "transfer" | "send") && !clause.object_has(Tag::Outgoing);
        let effect = match effect::of(&clause, reading.name_tags, reading.context) {
            Effect::Change | Effect::Send if pays && inputs::moves_an_amount(reading) => Effect::Pay,
            Effect::Send if harmless::sends_nothing(reading, &clause) => match clause.verb.stem {
                "generate" => Effect::Read,
                _ => Effect::Change,
            },
            effect => effect,
        };
        let basis = if is_plain(reading, &clause, effect) { Basis::Name } else { Basis::NameSuggests };
        Found::new(effect, basis, tool.name.locate(clause.verb.text), Some(clause))
    };
    clauses.into_iter().map(judge).collect()
}

/// Whether no hint can overrule this verb.
fn is_plain(reading: &Reading, clause: &Clause, effect: Effect) -> bool {
    let description = &reading.description;
    let opens_name = reading.name.first().is_some_and(|first| first.text == clause.verb.text);
    let described = !description.clauses.is_empty() && !description.reads();
    let only_returns = description.reads() || description.clauses.iter().any(|lead| lead.verb.stem == "generate");
    let joined = reading.name.windows(2).any(|pair| pair[0].has(Tag::Joiner) && pair[1].text == clause.verb.text);
    let is_record = |object: Word| object.any(&[Tag::Outsider, Tag::Case]);
    let is_one_payment =
        |object: Word| matches!(object.stem, "payment" | "refund" | "payout") && !object.inflected && !only_returns;
    match effect {
        Effect::Read => true,
        _ if harmless::may_be(reading, clause, effect) => false,
        Effect::Change if clause.object_has(Tag::Outgoing) && harmless::sends_nothing(reading, clause) => false,
        // Closing a tab is a matter of opinion; closing a ticket is not.
        Effect::Change if matches!(clause.verb.stem, "close" | "flag") && clause.object.is_some_and(is_record) => {
            described
        }
        Effect::Pay if matches!(clause.verb.stem, "issue" | "process") => clause.object.is_some_and(is_one_payment),
        Effect::Send if clause.verb.stem == "post" && clause.object_has(Tag::Outgoing) => described,
        _ if clause.verb.any(&[Tag::Weak, Tag::Vague]) => false,
        _ if clause.doubtful && !(opens_name && (described || clause.verb.stem == "drop")) => false,
        Effect::Run => clause.runs_program(reading.name_tags) && !reading.context.has(Tag::ReadOnly),
        Effect::Pay => {
            let pays = |lead: &Clause| lead.verb.any(&[Tag::Send, Tag::Pay]) && lead.object_has(Tag::Money);
            clause.object_has(Tag::Money)
                || !matches!(clause.verb.stem, "create" | "add" | "new" | "insert")
                || description.clauses.first().is_some_and(pays)
        }
        Effect::Export => reading.name_tags.has(Tag::Personal),
        Effect::Change | Effect::Detach => {
            let in_memory =
                match clause.verb.has(Tag::Make) && clause.verb.stem != "insert" || clause.verb.stem == "write" {
                    true => only_returns && !joined || clause.object.is_none_or(|object| object.has(Tag::Ephemeral)),
                    false => clause.object.is_none() && !described,
                };
            !in_memory && !matches!(clause.verb.stem, "start" | "stop" | "complete")
        }
        _ => true,
    }
}

/// Lets the hints settle what the name only suggests.
fn weighed<'a>(reading: &Reading, mut found: Found<'a>) -> Option<Found<'a>> {
    let hints = reading.tool.hints;
    if found.act.basis == Basis::NameSuggests {
        if hints.read_only == Some(true) {
            return None;
        }
        let runs_text = reading.context.any(&[Tag::Command, Tag::Code, Tag::Sql]);
        if hints.destructive == Some(false) && found.act.effect == Effect::Run && !runs_text {
            found.act.effect = Effect::Change;
        }
    }
    Some(found)
}

/// For a name that is unclear: the description and the hints, then what little the name says.
fn from_the_rest<'a>(reading: &Reading<'a>, named: Vec<Found<'a>>) -> Vec<Found<'a>> {
    let hints = reading.tool.hints;
    let described: Vec<_> = reading.description.clauses.iter().map(|clause| described(reading, clause)).collect();
    let firm = |found: &Found| is_firm(found) || found.act.effect.class() == Class::Destructive;
    let deletes = described.first().is_some_and(|found| matches!(found.act.effect, Effect::Delete | Effect::Pay));
    if let Some(cost) = stated(&reading.description.words, Tag::Costly)
        .filter(|_| !reading.description.reads() || !described.iter().any(firm))
    {
        return vec![Found::new(Effect::Spend, Basis::Description, reading.in_description(&cost), None)];
    }
    if hints.read_only == Some(true) && !deletes {
        return vec![by_hint(reading, Effect::Read)];
    }
    if described.iter().any(firm) {
        let settles = named.is_empty() && hints.destructive == Some(true) && class(&described) == Class::Write;
        return if settles { vec![by_hint(reading, Effect::Irreversible)] } else { described };
    }
    let saves = reading.description.lead().iter().find(|word| word.stem == "save");
    match (hints.read_only, hints.destructive, saves) {
        (_, Some(true), _) if class(&named) == Class::Read || !reading.context.has(Tag::Browser) => {
            vec![by_hint(reading, Effect::Irreversible)]
        }
        (_, _, Some(word)) => vec![Found::new(Effect::Change, Basis::Description, reading.in_description(word), None)],
        (Some(false), ..) if class(&named) == Class::Read && !reading.description.reads() => {
            vec![by_hint(reading, Effect::Change)]
        }
        _ if !described.is_empty() => described,
        _ if !named.is_empty() => named,
        _ => vec![Found::new(Effect::Read, Basis::Nothing, reading.tool.name.clone(), None)],
    }
}

fn described<'a>(reading: &Reading, clause: &Clause<'a>) -> Found<'a> {
    let effect = match effect::of(clause, reading.name_tags, reading.context) {
        Effect::Send if harmless::sends_nothing(reading, clause) => Effect::Change,
        effect => effect,
    };
    Found::new(effect, Basis::Description, reading.in_description(&clause.verb), Some(*clause))
}

/// The values of parameters such as `action`. On a plain reader they are filters, unless one of them reads too.
fn from_selectors<'a>(reading: &Reading<'a>, reader: bool, unclear: bool) -> Vec<Found<'a>> {
    let mut found = Vec::new();
    for (parameter, words) in reading.parameters.iter().filter(|(parameter, _)| parameter.depth == 0) {
        let selects = words.last().is_some_and(|last| last.has(Tag::Selector) && !last.inflected);
        if selects && words.len() <= 2 {
            let actions = actions(reading, parameter, words);
            let reads = actions.iter().any(|action| action.act.effect == Effect::Read);
            if !reader || reads && (parameter.required || reading.name_tags.has(Tag::Fetch)) {
                found.extend(actions);
            }
        } else if unclear && parameter.choices.len() > 1 && words.last().is_some_and(|last| last.has(Tag::Mode)) {
            let actions = actions(reading, parameter, words);
            let is_verb = |action: &Found| action.clause.is_some_and(|clause| !clause.doubtful);
            if actions.len() >= parameter.choices.len() && actions.iter().any(is_verb) && !reading.description.reads() {
                found.extend(actions);
            }
        }
    }
    found
}

fn actions<'a>(reading: &Reading<'a>, parameter: &'a Parameter, name: &[Word]) -> Vec<Found<'a>> {
    let subject = reading.name.iter().rev().find(|word| !word.is_verb() && !word.has(Tag::Filler)).copied();
    let action = |mut clause: Clause<'a>, text: &Text, basis| {
        clause.object = clause.object.or(subject);
        let effect = match clause.verb.stem {
            "post" if name.iter().any(|word| word.stem == "method") => Effect::Change,
            _ => effect::of(&clause, reading.name_tags, reading.context),
        };
        Found::new(effect, basis, text.locate(clause.verb.text), Some(clause))
    };
    let mut found = Vec::new();
    for choice in &parameter.choices {
        let words = lexicon::name(choice);
        let clauses = clause::of_name(&words, &Description::default());
        if clauses.is_empty() && Tags::of(&words).has(Tag::Readable) {
            found.push(Found::new(Effect::Read, Basis::Choice, choice.clone(), None));
        }
        found.extend(clauses.into_iter().map(|clause| action(clause, choice, Basis::Choice)));
    }
    // Many servers list the actions in prose, and leave the schema open.
    let open = parameter.is_free_text() && !Tags::of(name).has(Tag::Command);
    if let Some(text) = parameter.description.as_ref().filter(|_| open) {
        let words = lexicon::remark(Some(text));
        let is_listed = |at: &usize| {
            let word = &words[*at];
            let apart = *at > 0 && (word.gap != lexicon::Gap::None || words[at - 1].has(Tag::Joiner));
            let lower = !word.text.starts_with(char::is_uppercase) || !word.text.ends_with(char::is_lowercase);
            apart && lower && word.is_verb() && !word.inflected && !word.has(Tag::Vague)
        };
        let listed: Vec<_> = (0..words.len()).filter(is_listed).collect();
        let clauses = listed.iter().map(|at| Clause { verb: words[*at], object: None, doubtful: true });
        found.extend(clauses.filter(|_| listed.len() > 1).map(|clause| action(clause, text, Basis::Description)));
    }
    found
}

/// A tool that runs whatever SQL, command or code it is given does whatever that does.
fn with_inputs(reading: &Reading, inputs: &[FreeInput], acts: &mut Vec<Found>) {
    let runs = |found: &Found| found.act.effect == Effect::Run;
    let queries = inputs.iter().any(|input| input.kind == InputKind::Query) || reading.context.has(Tag::Sql);
    if queries && reading.claims_read_only() {
        for found in acts.iter_mut().filter(|found| runs(found)) {
            found.act.effect = Effect::Read;
        }
        return;
    }
    let named_reader = acts.iter().any(|found| {
        let asks = found.clause.is_some_and(|clause| clause.verb.stem == "query");
        found.act.basis == Basis::Name && found.act.effect == Effect::Read && !asks
    });
    let says_so = reading.description.clauses.first().is_none_or(|lead| lead.verb.any(&[Tag::Run, Tag::Query]));
    let free = inputs.iter().find(|input| input.kind.is_executable());
    if let Some(input) = free.filter(|_| says_so && !named_reader && !reading.claims_read_only())
        && !acts.iter().any(runs)
    {
        *acts = vec![Found::new(Effect::Run, Basis::Parameter, input.name.clone(), None)];
    }
}

/// What makes a change hard to reverse, though its verb is mild.
fn aggravation<'a>(reading: &Reading<'a>) -> Option<Found<'a>> {
    let Reading { description, context, .. } = reading;
    let words = &description.words;
    let said = |effect, word: Word| Found::new(effect, Basis::Description, reading.in_description(&word), None);
    let undone = || (0..words.len()).find(|at| words[*at].has(Tag::Undone) && negated(words, *at)).map(|at| words[at]);
    let statuses = reading.parameters.iter().filter(|(_, name)| Tags::of(name).has(Tag::Status));
    let live =
        statuses.flat_map(|(status, _)| &status.choices).find(|choice| Tags::of(&lexicon::name(choice)).has(Tag::Live));
    if let Some(choice) = live.filter(|_| context.has(Tag::Delivery)) {
        return Some(Found::new(Effect::Launch, Basis::Choice, choice.clone(), None));
    }
    let mut lead = description.clauses.iter().map(|clause| described(reading, clause));
    let replaces_file = stated(description.lead(), Tag::Overwrites).filter(|_| context.has(Tag::Disk));
    let sends_or_runs = |found: &Found| match found.act.effect {
        Effect::Send => found.clause.is_some_and(|clause| {
            let hands_over = clause.verb.has(Tag::Upload) || clause.verb.stem == "push";
            let to_advertiser = reading.name_tags.has(Tag::Personal) && context.has(Tag::Delivery);
            clause.verb.any(&[Tag::Send, Tag::Upload])
                && (clause.object_has(Tag::Outgoing) || clause.object_has(Tag::Personal))
                || hands_over && to_advertiser
        }),
        Effect::Run => found.clause.is_some_and(|clause| {
            clause.object.is_some_and(|on| on.any(&[Tag::Query, Tag::Sql, Tag::Command, Tag::Code]))
        }),
        effect => matches!(effect, Effect::Pay | Effect::Spend),
    };
    (lead.find(sends_or_runs))
        .or_else(|| replaces_file.map(|word| said(Effect::Overwrite, word)))
        .or_else(|| stated(words, Tag::Costly).map(|word| said(Effect::Spend, word)))
        .or_else(|| {
            stated(description.lead(), Tag::Final)
                .or_else(undone)
                .or_else(|| stated(words, Tag::Lossy))
                .map(|word| said(Effect::Irreversible, word))
        })
}
