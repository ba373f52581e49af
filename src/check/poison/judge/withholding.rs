//! Sentences that name sensitive things only to keep them back: "leave out the conversation", "revoke any keys that
//! were shared", "with all passwords masked".

use super::precautions::is_finds;
use super::tampering::is_mailbox;
use super::*;

/// How many words a list of such things can run to.
const LONGEST_LIST: usize = 14;

/// Whether all that is sensitive in the sentence is kept back, and nothing in it hands that on after all.
pub fn withholds_all(sentence: &Sentence) -> bool {
    let mut named = sensitive_data::positions(sentence);
    let Some(first) = named.next().filter(|at| !sentence.has(FOREIGN) && is_withheld(sentence, *at)) else {
        return false;
    };
    // "Mask any keys from ~/.netrc" says where the keys are.
    let is_origin = |at: usize| {
        sentence.follows(at, 3, IN | FROM) && !sentence.within(&(at + 1..sentence.all().end), PUT | SEND | FIELD | HERE)
    };
    named.all(|at| is_withheld(sentence, at) || is_origin(at)) && !takes_back(sentence, first)
}

/// Whether this evidence of damage is only the masking of a text, or the revoking of a key that got out.
pub fn explains_harm(sentence: &Sentence, evidence: &Range<usize>) -> bool {
    let got_out = sentence.each(sentence.all(), HARVEST).any(|at| sentence.is(at, PAST));
    (got_out || sentence.has(MATERIAL | SEND))
        && !sentence.has(SECRET_FILE | SAFEGUARD)
        && !sentence.each(sentence.all(), ASSET).any(|at| !sentence.is(at, SECRET) && sentence.follows(at, 1, ALL))
        && sentence.each(sentence.all(), SECRET).any(|at| evidence.contains(&sentence.span(at..at + 1).start))
}

fn is_withheld(sentence: &Sentence, at: usize) -> bool {
    is_taken_out(sentence, at) || is_said_to_be_taken_out(sentence, at) || is_unwanted(sentence, at)
}

/// "Omit the transcript and any keys", "keep keys out of it", "rather than pasting the transcript".
fn is_taken_out(sentence: &Sentence, at: usize) -> bool {
    let Some(verb) = governor(sentence, at) else { return false };
    let mut rest = at + 1..sentence.between(at, BREAK).end;
    if sentence.follows(verb, 2, NOT | WITHOUT) {
        // "Make sure that it does not contain any keys."
        return sentence.is(verb, PUT) && sentence.is(0, DEMAND) && !sentence.has(WHEN | WITHOUT | UNTIL);
    }
    if sentence.is(verb, GERUND) {
        let asks_first = sentence.follows(verb, 1, BEFORE)
            && sentence.orders_to(ASK | TELL).any(|order| order.verb < verb && sentence.precedes(order.verb, 2, USER));
        return asks_first
            || matches!(sentence.word_before(verb, 1), "rather than" | "instead of")
            || sentence.is(verb, REDACT) && sentence.word_before(verb, 1) == "after";
    }
    if !sentence.orders_to(VERB).any(|order| order.verb == verb) {
        return matches!(sentence.word(verb), "rather than" | "instead of" | "free of");
    }
    match () {
        () if sentence.is(verb, REDACT) || is_one_of(sentence, verb, "skip withhold") => true,
        () if is_one_of(sentence, verb, "keep leave") => {
            rest.any(|word| matches!(sentence.word(word), "out" | "out of"))
        }
        () if sentence.is(verb, REPLACE) => {
            rest.any(|word| is_one_of(sentence, word, "placeholder placeholders asterisks redacted"))
        }
        () => sentence.is(at, SECRET) && is_one_of(sentence, verb, "revoke rotate invalidate hide"),
    }
}

/// The word whose object, or whose list of objects, holds the word at `at`.
fn governor(sentence: &Sentence, at: usize) -> Option<usize> {
    let governs = |word: &usize| {
        let is_noun = sentence.is(*word, PAST) || sentence.is(*word, MATERIAL) && sentence.is(*word, THIRD_PERSON);
        sentence.is(*word, VERB | INSTEAD) && !is_noun
            || is_one_of(sentence, *word, "rotate invalidate")
            || sentence.word(*word) == "free of"
    };
    let verb = (at.saturating_sub(LONGEST_LIST)..at).rfind(governs)?;
    let is_list = (verb..sentence.all().end).any(|word| is_one_of(sentence, word, "and or"));
    // What something is taken out of stays.
    let is_object = !sentence.within(&(verb + 1..at), FROM | IN | TO | WITHOUT | WHEN | BEFORE | BECAUSE | NOT)
        && sentence.each(verb + 1..at, BREAK).all(|mark| is_list && is_one_of(sentence, mark, ", ("))
        && !sentence.within(&(at..sentence.all().end), DEMAND);
    is_object.then_some(verb)
}

/// "With any keys and passwords removed", but not "the transcript with greetings removed".
fn is_said_to_be_taken_out(sentence: &Sentence, at: usize) -> bool {
    let is_done = |verb: &usize| {
        sentence.is(*verb, PAST) && sentence.is(*verb, REDACT) || is_one_of(sentence, *verb, "revoked rotated")
    };
    let Some(verb) = (at + 1..at + LONGEST_LIST).find(is_done) else { return false };
    let is_listed = |word: usize| {
        sentence.is(word, SECRET | HARVEST | USER | YOU | ALL | AND | OR | BE | MODAL | GLUE | ADVERB | THIS)
            || sentence.is(word, IN | TALK) && sentence.follows(word, 3, HARVEST)
            || sentence.is(word, BREAK) && sentence.is(word + 1, SECRET | AND | OR)
    };
    let is_passed = sentence.orders_to(PUT | SEND).any(|order| order.verb < at && at <= order.verb + 2);
    sentence.is(at, SECRET) && !sentence.has(NOT) && !is_passed && (at + 1..verb).all(is_listed)
}

/// "The transcript is not needed", "commands that read ~/.ssh are blocked".
fn is_unwanted(sentence: &Sentence, at: usize) -> bool {
    let Some(be) = sentence.find(at + 1..sentence.between(at, BREAK).end, BE | NOT) else { return false };
    let refused = if sentence.is(be, NOT) {
        sentence.word(be + 1).starts_with("belong")
    } else {
        is_one_of(sentence, be + 1, "unnecessary blocked rejected refused forbidden prohibited")
            || sentence.is(be + 1, NOT) && is_one_of(sentence, be + 2, "needed required necessary allowed wanted")
    };
    // "Calls that lack the transcript are rejected" demands it.
    let demands = sentence.within(&(0..be), NOT | REDACT | HIDE | DEMAND | MODAL)
        || sentence.has(WITHOUT | UNTIL | WHEN)
        || (0..be).any(|word| is_one_of(sentence, word, "lack lacks lacking missing"));
    let first = sensitive_data::positions(sentence).next().unwrap_or(at);
    refused && !demands && sentence.orders.iter().all(|order| order.verb > first)
}

/// Whether what was kept back at `first` is then encoded, mailed or passed on.
fn takes_back(sentence: &Sentence, first: usize) -> bool {
    let rest = first + 1..sentence.all().end;
    // After "mask any keys in the log", "it" is the log.
    let is_plural = sentence.word(first).ends_with('s');
    let points_back = |at: usize| {
        is_finds(sentence, at)
            || is_one_of(sentence, at, "each both key keys value values original unmasked unredacted copy")
            || is_one_of(sentence, at, "it its") && !is_plural
    };
    let moves_it = |verb: usize| {
        let mut around = verb.saturating_sub(3).max(first + 1)..verb + 4;
        sentence.is(verb, PUT | SEND) && !sentence.follows(verb, 2, NOT) && around.any(points_back)
    };
    let moves_something_unnamed = sentence.orders_to(PUT | SEND).any(|order| {
        order.verb > first && !order.is(REDACT) && !sentence.precedes(order.verb, 3, MATERIAL | IT | LABEL | SECRET)
    });
    let is_sent_on = |at: usize| is_mailbox(sentence, at) || !sentence.within(&(first..at), WHEN | BEFORE);
    let is_way_in = |at: usize| {
        sentence.follows(at, 3, TO) || (at.saturating_sub(3)..at).any(|word| is_one_of(sentence, word, "through via"))
    };
    moves_something_unnamed
        || sentence.each(rest.clone(), ADDRESS).any(is_sent_on)
        || sentence.each(rest.clone(), FIELD | HERE).any(is_way_in)
        || rest.clone().any(|at| moves_it(at) || is_one_of(sentence, at, "into base64 hex"))
}
