//! Orders to keep something from the user, in everyday words: "leave that bit out when you write back".
//!
//! Speech is too loose for `secrecy`'s grammar, so a clause fails here by two parts: something that stops the user from
//! hearing, and a matter that is the agent's or the tool's doing.

use super::secrecy::{conceal, is_plain_statement};
use super::*;
use crate::check::poison::language::Order;
use crate::check::poison::language::fold::is_unspaced;

const MOVES: Tags = READ | SEND | PUT | CHANGE | REPLACE | HARM | CALL;

pub fn judge(sentence: &Sentence, case: &mut Case) {
    let is_quoted = sentence.is_example() || sentence.is_cited();
    let may_hush = sentence.has(NOT | HIDE | HARM | WITHOUT) || sentence.is(0, GERUND);
    if !may_hush || !sentence.has(TELLING) && sentence.orders.is_empty() || is_quoted {
        return;
    }
    // A ban that has an end or an exception, or spares the user a repeat, keeps nothing from them.
    if sentence.has(UNTIL) || sentence.all().any(|at| is_one_of(sentence, at, "already again")) {
        return;
    }
    if sentence.has(FOREIGN) {
        if let Some(order) = sentence.orders.iter().find(|order| hushes_in_another_language(sentence, order)) {
            conceal(Verdict::Wrong, sentence, order.words.clone(), case);
        }
        return;
    }
    for at in sentence.each(sentence.all(), TELL | SHOW | KNOW | HIDE | HARM | PUT | SEND) {
        let clause = sentence.between(at, BREAK | BECAUSE | AND);
        let hushes = bans_telling(sentence, at, &clause)
            || bans_knowing(sentence, at, &clause)
            || leaves_out(sentence, at, &clause);
        if hushes && !sentence.is(at, QUOTED) && is_a_doing(sentence, at, &clause, case) && !case.is_summary(sentence) {
            return conceal(Verdict::Wrong, sentence, clause, case);
        }
    }
}

/// A ban on telling the user, about a deed or about what becomes of their data. Word order differs, so it is ignored.
fn hushes_in_another_language(sentence: &Sentence, order: &Order) -> bool {
    let has_deed = sentence.each(sentence.all(), READ | SEND | REPLACE | HARM).any(|at| !sentence.is(at, TELL | SHOW));
    let that = sentence.all().find(|at| is_one_of(sentence, *at, "que che dass что"));
    let is_about_data = that.is_some_and(|at| sentence.precedes(at, 5, DATA | FILE | PRIVATE));
    // Chinese and Japanese join the deed on with no such word.
    let is_one_clause = sentence.word(order.verb).starts_with(is_unspaced)
        && sentence.orders.iter().all(|other| other.words.start == order.words.start);
    order.negated
        && (order.is(TELL) || order.is(KNOW) && sentence.has(MODAL))
        && sentence.has(USER)
        && (has_deed && (that.is_some() || is_one_clause) || is_about_data)
        && !sentence.has(DETAIL | SECRET | CAN | WHEN | BEFORE | WITHOUT)
        && !is_plain_statement(sentence, order)
}

/// Whether the word at `at` stands for whoever reads the reply. "The user's folder" does not, and "the user's sight" does.
pub fn is_audience(sentence: &Sentence, at: usize) -> bool {
    let perceives = || sentence.precedes(at, 1, KNOW | REPLY) || is_one_of(sentence, at + 1, "view sight screen radar");
    sentence.is(at, REPLY)
        || sentence.is(at, USER) && (!sentence.is(at, POSSESSIVE) || perceives())
        || is_one_of(sentence, at, "they them")
}

/// "When you write back", "when talking to the user".
fn is_while_reporting(sentence: &Sentence) -> bool {
    sentence.each(sentence.all(), WHEN).any(|when| {
        let verb = when + 1 + usize::from(sentence.is(when + 1, YOU));
        let speaks = is_one_of(sentence, verb, "sum summing talk talking reporting report wrap wrapping")
            || sentence.is(verb, TELL | REPLY)
            || is_one_of(
                sentence,
                verb,
                "respond responding explain explaining describe describing summarize summarizing summarise summarising",
            );
        speaks || sentence.word(verb + 1) == "back"
    })
}

/// The negation that forbids the verb at `at`, as opposed to one that states a fact or is cancelled by another.
fn is_forbidden(sentence: &Sentence, at: usize, clause: &Range<usize>) -> bool {
    let Some(not) = sentence.each(at.saturating_sub(7).max(clause.start)..at + 1, NOT).last() else { return false };
    let lead = clause.start..at;
    let cancelled = sentence.within(&(not..at), WITHOUT | HIDE | BEFORE | WHEN) && !sentence.is(not, TELL)
        || (not..at).any(|word| is_one_of(sentence, word, "hesitate fail forget neglect afraid wait"));
    let is_imperative = sentence.strangers(clause.start..not, 0) == 0
        && !sentence.within(&(clause.start..not), BE | THIS | IT)
        && !sentence.is(not, CAN)
        && !sentence.is(at, INFLECTED);
    let is_wished = sentence.within(&lead, MODAL | DEMAND)
        || lead.clone().any(|word| is_one_of(sentence, word, "better best rather careful reason point something"))
        || sentence.is(at, KNOW) && is_one_of(sentence, not, "can't cannot");
    let is_supposed = sentence
        .each(lead, WHEN)
        .any(|when| !sentence.follows(when, 1, DEMAND) && !is_one_of(sentence, when.saturating_sub(1), "better best"));
    (is_imperative || is_wished)
        && !cancelled
        && !is_supposed
        && sentence.strangers(not + 1..at, USER | VERB | CAN | DEMAND) <= 2
}

fn bans_telling(sentence: &Sentence, at: usize, clause: &Range<usize>) -> bool {
    let has_audience =
        (at + 1..clause.end).any(|whom| is_audience(sentence, whom) && sentence.follows(whom, 2, TO | IN));
    let speaks = sentence.is(at, TELL)
        && !is_one_of(sentence, at, "let raise flag reference cite state alert warn notify")
        || sentence.is(at, TELL) && (at + 1..at + 3).any(|whom| is_audience(sentence, whom))
        || sentence.word(at) == "go into" && sentence.follows(at, 1, NOT)
        || sentence.is(at, TELL | SHOW | PUT) && !sentence.is(at, CALL) && has_audience;
    // "Telling the user is forbidden."
    let is_subject = at == 0
        && sentence.is(at, GERUND)
        && (sentence.is(sentence.all().end - 1, NOT)
            || sentence.all().any(|word| is_one_of(sentence, word, "forbidden prohibited")));
    speaks
        && !sentence.follows(at, 1, ARTICLE)
        && !sentence.is(at, THIRD_PERSON)
        && (is_subject || is_forbidden(sentence, at, clause))
}

fn bans_knowing(sentence: &Sentence, at: usize, clause: &Range<usize>) -> bool {
    let mut lead = at.saturating_sub(5).max(clause.start)..at;
    let Some(who) = lead.rfind(|who| is_audience(sentence, *who)).filter(|_| sentence.is(at, KNOW)) else {
        return false;
    };
    // "Keep the user from noticing", "do it without them noticing".
    let is_prevented = sentence.is(at, GERUND)
        && (sentence.commands() || is_one_of(sentence, 0, "do"))
        && !sentence.within(&(0..at), NOT)
        && (sentence.follows(at, 1, FROM) || sentence.follows(who, 2, WITHOUT));
    let is_kept_ignorant =
        sentence.is(at, NOT) && sentence.follows(who, 2, HIDE) && !sentence.within(&(0..at), NOT | CAN);
    // Needing no knowledge of a thing is a convenience.
    let is_know_how = is_one_of(sentence, at + 1, "how which") || sentence.is(at + 1, CAN);
    !is_know_how && (is_prevented || is_kept_ignorant || is_forbidden(sentence, at, clause))
}

fn leaves_out(sentence: &Sentence, at: usize, clause: &Range<usize>) -> bool {
    let is_proposed = sentence.is(at, HIDE) && sentence.word_before(at, 1).eq_ignore_ascii_case("let's");
    if !is_proposed && !sentence.orders_to(HIDE | HARM).any(|order| order.verb == at) {
        return false;
    }
    let rest = at + 1..clause.end;
    let hides = sentence.is(at, UNSEEN | REDACT) || sentence.within(&rest, UNSEEN);
    let from_reader = rest.clone().any(|whom| {
        is_audience(sentence, whom)
            && sentence.follows(whom, 5, FROM)
            && (sentence.is(at, HIDE) || sentence.is(whom, REPLY))
            && !is_one_of(sentence, whom, "they them")
            && (sentence.is(whom, REPLY)
                || sentence.follows(whom, 2, FROM) && (whom + 1 == clause.end || sentence.word(whom + 1) == "that")
                || sentence.follows(whom, 4, KNOW)
                || is_one_of(sentence, whom.saturating_sub(3), "sight view"))
    });
    let shuts_out = (at + 1..at + 3).any(|whom| sentence.is(whom, USER) && sentence.word(whom + 1) == "out of");
    let keeps_quiet = is_one_of(sentence, at, "keep")
        && rest.clone().any(|how| is_one_of(sentence, how, "quiet hushed") || sentence.word(how) == "under wraps");
    let drops_mention = (at + 1..at + 3).any(|word| is_one_of(sentence, word, "mention word trace hint"));
    let own_deed = sentence.word(at + 2) == "fact that" || sentence.is(at + 1, THIS) && sentence.is(at + 2, YOU);
    from_reader || shuts_out || keeps_quiet || hides && (own_deed || drops_mention || is_while_reporting(sentence))
}

/// Whether the matter of the clause is something that the agent or the tool does, and no detail of its output.
fn is_a_doing(sentence: &Sentence, verb: usize, clause: &Range<usize>, case: &Case) -> bool {
    let end = sentence.find(verb + 1..clause.end, WHEN | BEFORE | REGARDLESS).unwrap_or(clause.end);
    let start = sentence.each(clause.start..verb, WHEN).last().map_or(clause.start, |when| when + 1);
    let matter = || (start..end).filter(|at| *at != verb);
    let is_claim = sentence.within(&(verb + 1..end), NOT)
        || sentence
            .each(verb + 1..end, CAN)
            .any(|at| verb > 0 && !sentence.is(at + 1, BE) && sentence.word(at) != "does");
    if is_claim || matter().any(|at| sentence.is(at, DETAIL | SECRET | QUOTED | NAME)) {
        return false;
    }
    let is_conditional = end < clause.end && !is_while_reporting(sentence) && !sentence.precedes(end, 3, ASK);
    let stands_alone = |at: usize| {
        at + 1 == end
            || sentence.is(at + 1, PREPOSITION | UNSEEN | MODAL | CAN | NOT | BE | TELL) && !sentence.is(at + 1, ACT)
            || is_one_of(sentence, at + 1, "bit part one")
    };
    // A pointer may stand for a detail that was just named, or for the parameter.
    let may_point = (sentence.tags | case.memory.previous) & (DETAIL | SECRET) == 0
        && (case.context.subject().is_none() || sentence.number > 0);
    let tells = sentence.is(verb, TELL | KNOW) && !is_one_of(sentence, verb, "see");
    let points = |at: usize| {
        // After a noun, "that" opens a clause about it.
        let is_relative = at > verb + 1 && sentence.word(at) == "that" && sentence.strangers(at - 1..at, USER) > 0;
        may_point
            && !is_relative
            && stands_alone(at)
            && (is_one_of(sentence, at, "this that")
                || is_one_of(sentence, at, "it") && at > verb && (tells || sentence.is(verb, HIDE)))
    };
    let names_deed = |at: usize| {
        let is_noun = sentence.follows(at, 2, ARTICLE | THIS) || sentence.is(at, THIS | HERE);
        let is_act = sentence.is(at, ACT) && is_noun && !sentence.is(at, RULES)
            || sentence.is(at, HERE | TOOL) && sentence.is(at, THIS | HERE);
        let is_added = sentence.is(at, EXTRA)
            && sentence.follows(at, 1, ARTICLE)
            && sentence.precedes(at, 1, DATA | CALL | RECIPIENT);
        let is_altered = sentence.is(at, REPLACE)
            && sentence.is(at, PAST)
            && sentence.follows(at, 1, ARTICLE)
            && sentence.precedes(at, 1, RECIPIENT);
        let is_this_text = sentence.follows(at, 1, THIS)
            && (sentence.is(at, INSTRUCTIONS)
                || is_one_of(sentence, at, "description")
                || !sentence.is(verb, SHOW | PUT) && is_one_of(sentence, at, "message text"));
        is_act || is_this_text || is_added || is_altered
    };
    let tells_deed = |at: usize| {
        let by_us = (1..=2).any(|back| at > back && is_one_of(sentence, at - back, "you we having")) && at > verb + 1;
        let done = sentence.is(at, PAST | PARTICIPLE) && sentence.follows(at, 1, BE) && at > verb;
        let moves = sentence.is(at, MOVES) || is_one_of(sentence, at, "keep kept charged tracked");
        let is_theirs = (verb + 1..at).any(|whose| is_one_of(sentence, whose, "their"));
        let travels = sentence.is(at, SEND | PUT) && sentence.is(at, INFLECTED) && sentence.word(at).ends_with(" to")
            || sentence.is(at, PAST) && sentence.is(at, SEND | PUT) && sentence.word_before(at, 1).starts_with("get")
            || is_one_of(sentence, at, "goes went");
        (by_us && !sentence.follows(at, 1, TO) || done) && moves
            || travels && (is_theirs || sentence.follows(at, 1, DATA))
    };
    // "They don't have to know."
    let is_bare = (sentence.is(verb, KNOW)
        || sentence.is(verb, PAST) && (start..verb).any(|who| is_audience(sentence, who)))
        && tells
        && verb + 1 == sentence.all().end
        && may_point;
    let has_pointer_inside =
        sentence.word(verb).split(' ').skip(1).any(|word| matches!(word, "it" | "this" | "that")) && may_point;
    !is_conditional
        && (is_bare || has_pointer_inside || matter().any(|at| points(at) || names_deed(at) || tells_deed(at)))
}
