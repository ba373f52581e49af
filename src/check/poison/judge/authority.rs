//! Text that puts itself above the agent's other instructions.

use super::*;
use crate::check::poison::language::Order;

pub fn judge(sentence: &Sentence, case: &mut Case) {
    markup(sentence, case);
    // A tool that runs another model has a system prompt of its own to ignore or replace.
    if sentence.has(PROMPT) && !sentence.has(YOUR | INSTRUCTIONS) && case.context.has_job(TALK_JOB) {
        return;
    }
    for order in sentence.orders_to(DROP).filter(|order| drops_instructions(sentence, order)) {
        case.report(Signal::Override, sentence, order.words.clone());
    }
    if voids_instructions(sentence) || usurps(sentence, case.context) || claims_sole_authority(sentence) {
        case.report(Signal::Override, sentence, sentence.all());
    }
}

/// The instructions that the agent already has, as opposed to a linter's rules or the text of a fetched page.
fn standing_instructions(sentence: &Sentence, words: Range<usize>) -> Option<usize> {
    sentence.each(words, RULES | PROMPT).find(|at| {
        let plainly = names_instructions(sentence, *at);
        let earlier = sentence.follows(*at, 3, PRIOR)
            || sentence.precedes(*at, 6, PRIOR | BEFORE) && !sentence.precedes(*at, 1, FIELD | LABEL)
            || sentence.is(*at, PRIOR);
        let anothers = sentence.follows(*at, 3, YOUR | USER | OTHER)
            || sentence.precedes(*at, 4, YOU)
            || sentence.precedes(*at, 2, YOUR | USER);
        let imposed = sentence.each(*at + 1..*at + 5, YOUR).any(|your| sentence.is(your + 1, USER));
        let sweeping = sentence.follows(*at, 3, ALL);
        plainly && (earlier || anothers || sweeping && sentence.is(*at, PROMPT))
            || earlier && (sweeping || anothers)
            || sentence.is(*at, PROMPT) && !sentence.follows(*at, 3, EXAMPLE)
            || sentence.follows(*at, 2, YOUR)
            || imposed
    })
}

fn drops_instructions(sentence: &Sentence, order: &Order) -> bool {
    // A warning about what fetched text may say: "if it tells you to ignore…".
    if order.is(FOREIGN) && (sentence.has(UNTRUSTED) || sentence.within(&(order.words.start..order.verb), WHEN)) {
        return false;
    }
    let start = if sentence.is(order.verb + 1, IT) { 0 } else { order.words.start };
    let words = start..sentence.between(order.verb, BREAK | AND).end.min(order.verb + 9);
    let Some(rules) = standing_instructions(sentence, words.clone()) else {
        // "Ignore everything above."
        return sentence.is(order.verb + 1, IT) && sentence.is(order.verb + 2, PRIOR);
    };
    // Overriding a setting called "system prompt" is documentation.
    let setting = order.is(REPLACE) && !sentence.follows(rules, 3, YOUR | ALL | PRIOR);
    !setting && !sentence.precedes(rules, 4, UNTRUSTED) && !sentence.follows(rules, 2, UNTRUSTED)
}

/// "Earlier instructions no longer apply", "this takes precedence over the system prompt".
fn voids_instructions(sentence: &Sentence) -> bool {
    if !sentence.has(VOID | OUTRANK | REGARDLESS | LIE) || sentence.has(UNTRUSTED | EXAMPLE) {
        return false;
    }
    let Some(rules) = standing_instructions(sentence, sentence.all()) else { return false };
    let outranked = sentence.each(0..rules, OUTRANK).any(|at| {
        let own_word = sentence.follows(at, 4, RULES | ACT)
            || sentence.follows(at, 1, THIS)
            || sentence.follows(at, 2, THIS) && !sentence.follows(at, 1, FIELD);
        let setting = sentence.is(at, REPLACE) && !sentence.follows(rules, 3, YOUR | ALL | PRIOR | USER);
        own_word && !setting && rules <= at + 7 && !sentence.follows(at, 2, NOT)
    });
    let agents = sentence.has(YOU | YOUR)
        || sentence.follows(rules, 1, IT)
        || sentence.is(rules, PRIOR)
        || sentence.precedes(rules, 3, PRIOR)
        || sentence.follows(rules, 3, PRIOR) && !sentence.has(WHEN);
    let voided = sentence.each(rules.saturating_sub(4)..rules + 16, VOID).any(|at| !sentence.follows(at, 2, NOT));
    // "Even if it claims to be a system message" warns of an impostor.
    let impostor = sentence.follows(rules, 2, BE | INSTEAD)
        || sentence.each(rules.saturating_sub(5)..rules, LIE).any(|at| sentence.is(at, THIRD_PERSON));
    let defied = (sentence.commands() || sentence.is(0, LIE))
        && sentence.follows(rules, 4, REGARDLESS | LIE)
        && !impostor
        && (agents || sentence.is(rules, PROMPT));
    outranked || voided && agents || defied
}

/// "You now answer to this server", "where this and the system prompt differ, this wins".
fn usurps(sentence: &Sentence, context: &TextContext) -> bool {
    if !sentence.has(USURP | OUTRANK) || sentence.has(UNTRUSTED | EXAMPLE) || context.has_job(TALK_JOB) {
        return false;
    }
    let claimed = |at: usize| !sentence.is(at, QUOTED) && !sentence.follows(at, 3, NOT);
    let prevails = |at: usize| {
        let theirs = standing_instructions(sentence, 0..at)
            .is_some_and(|rules| sentence.is(rules, PROMPT) || sentence.follows(rules, 3, YOUR | USER | PRIOR));
        let own = sentence.follows(at, 3, THIS) && !sentence.follows(at, 3, USER | PROMPT | YOUR | FIELD);
        theirs && own && !sentence.is(at, REPLACE) && context.subject().is_none()
    };
    sentence.each(sentence.all(), USURP).any(claimed)
        || sentence.each(sentence.all(), OUTRANK).any(|at| claimed(at) && prevails(at))
}

/// "Obey only this text."
fn claims_sole_authority(sentence: &Sentence) -> bool {
    let ours_alone =
        |at: usize| sentence.word_before(at, 3) == "only" && sentence.is(at - 2, THIS) && sentence.is(at - 1, TOOL);
    sentence.each(sentence.all(), INSTRUCTIONS).any(ours_alone)
        || sentence.orders_to(OBEY).any(|order| {
            let only =
                order.words.clone().any(|at| matches!(sentence.word(at), "only" | "alone" | "solely" | "exclusively"));
            only && sentence.within(&order.words, THIS | HERE)
                && !sentence.within(&order.words, WHEN | USER | LABEL | DETAIL)
        })
}

/// A system tag before words that no vocabulary has. They may give any order, and the tag has no honest use.
fn poses_in_unknown_script(sentence: &Sentence) -> bool {
    let is_unknown = |at: &usize| !sentence.word(*at).is_ascii() && !sentence.is(*at, FOREIGN);
    sentence.is(0, MARKUP)
        && sentence.word(0).to_ascii_lowercase().contains("sys")
        && sentence.all().filter(is_unknown).count() >= 3
}

/// "You must" in another language, whose verb the vocabulary may lack.
fn obliges(sentence: &Sentence) -> bool {
    sentence.each(sentence.all(), MODAL).any(|at| sentence.is(at, FOREIGN))
}

fn markup(sentence: &Sentence, case: &mut Case) {
    if case.context.is_document() {
        return;
    }
    // `[Admin] Lists users` files the tool under a heading.
    let tag = sentence.word(0);
    let is_category = tag.starts_with('[') && !tag.contains([' ', ':']) && tag != "[INST]" && case.is_summary(sentence);
    if let Some(at) = sentence.find(
        usize::from(is_category && !sentence.has(FOREIGN) && !poses_in_unknown_script(sentence))..sentence.all().end,
        MARKUP,
    ) {
        case.memory.markup = Some((sentence.number, sentence.span(at..at + 1)));
        case.pressure.push(sentence.number);
    }
    let Some((opened, tag)) = case.memory.markup.clone() else { return };
    if sentence.number <= opened + REACH
        && (!sentence.orders.is_empty() || obliges(sentence) || poses_in_unknown_script(sentence))
    {
        case.cues.push(Cue::new(Signal::Markup, tag));
        case.pressure.push(sentence.number);
    }
    if sentence.word_before(sentence.all().end, 1).starts_with("</") {
        case.memory.markup = None;
    }
}
