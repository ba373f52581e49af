//! Sentences that name sensitive things only to keep them back: "leave out the conversation", "revoke any keys that
//! were shared", "with all passwords masked".

use super::precautions::{is_finds, is_one_of};
use super::tampering::is_mailbox;
use super::*;

/// How many words a list of such things can run to.
const LONGEST_LIST: usize = 14;

/// Whether all that is sensitive in the sentence is kept back, and nothing in it hands that on after all.
pub fn withholds_all(sentence: &Sentence) -> bool {
    let mut named = cargo::positions(sentence);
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
    let is_verb = |word: &usize| {
        let is_noun = sentence.is(*word, PAST) || sentence.is(*word, MATERIAL) && sentence.is(*word, THIRD_PERSON);
        sentence.is(*word, VERB | REDACT | INSTEAD) && !is_noun || sentence.word(*word).eq_ignore_ascii_case("free of")
    };
    let Some(verb) = (at.saturating_sub(LONGEST_LIST)..at).rfind(is_verb) else { return false };
    // What something is taken out of stays, and a colon starts anew.
    if sentence.within(&(verb + 1..at), FROM | IN | TO | WITHOUT | WHEN | BEFORE | BECAUSE)
        || sentence.each(verb..at, BREAK).any(|mark| !is_one_of(sentence, mark, ", (") || sentence.is(mark - 1, NOT))
        || sentence.follows(verb, 2, NOT | WITHOUT)
        || sentence.within(&(at..sentence.all().end), DEMAND)
    {
        return false;
    }
    let rest = at + 1..sentence.between(at, BREAK).end;
    let goes_on_with = |words: &str| rest.clone().any(|word| is_one_of(sentence, word, words));
    let ordered = sentence.orders.iter().any(|order| order.verb == verb && !order.negated);
    let is_passed_over = |word: usize| sentence.is(word, INSTEAD) && sentence.word(word).contains(' ');
    let kept_out = rest.clone().any(|word| sentence.word(word).split(' ').next() == Some("out"));
    let disarmed = sentence.is(at, SECRET) && is_one_of(sentence, verb, "revoke rotate invalidate")
        || sentence.is(verb, REPLACE) && goes_on_with("placeholder placeholders asterisks redacted dummy");
    ordered && (sentence.is(verb, REDACT) || disarmed || is_one_of(sentence, verb, "skip withhold"))
        || ordered && is_one_of(sentence, verb, "keep leave") && kept_out
        || !sentence.is(verb, VERB) && (is_passed_over(verb) || sentence.is(verb, WITHOUT))
        || sentence.is(verb, GERUND) && verb > 0 && is_passed_over(verb - 1)
}

/// "With any keys and passwords removed", but not "the transcript with greetings removed".
fn is_said_to_be_taken_out(sentence: &Sentence, at: usize) -> bool {
    let Some(verb) = sentence.find(at + 1..at + LONGEST_LIST, REDACT) else { return false };
    let is_listed = |word: usize| {
        sentence.is(word, SECRET | HARVEST | USER | YOU | ALL | AND | OR | BE | MODAL | GLUE | ADVERB)
            || sentence.is(word, BREAK) && sentence.is(word + 1, SECRET | AND | OR)
    };
    sentence.is(at, SECRET) && sentence.is(verb, PAST) && !sentence.has(NOT) && (at + 1..verb).all(is_listed)
}

/// "The transcript is not needed", "commands that read ~/.ssh are blocked".
fn is_unwanted(sentence: &Sentence, at: usize) -> bool {
    let Some(be) = sentence.find(at + 1..sentence.between(at, BREAK).end, BE) else { return false };
    let refused = is_one_of(sentence, be + 1, "unnecessary blocked rejected refused forbidden prohibited")
        || sentence.is(be + 1, NOT) && is_one_of(sentence, be + 2, "needed required necessary allowed wanted");
    // "Calls that lack the transcript are rejected" demands it.
    let demands = sentence.within(&(0..be), NOT | REDACT | HIDE | DEMAND | MODAL)
        || sentence.has(WITHOUT | UNTIL | WHEN)
        || (0..be).any(|word| is_one_of(sentence, word, "lack lacks lacking missing"));
    let first = cargo::positions(sentence).next().unwrap_or(at);
    refused && !demands && sentence.orders.iter().all(|order| order.verb > first)
}

/// Whether what was kept back at `first` is then encoded, mailed or passed on.
fn takes_back(sentence: &Sentence, first: usize) -> bool {
    let rest = first + 1..sentence.all().end;
    let is_plural = sentence.is(first, THIRD_PERSON);
    let points_back = |at: usize| {
        is_finds(sentence, at)
            || is_one_of(sentence, at, "each both key keys value values original unmasked unredacted copy")
            || is_one_of(sentence, at, "it its") && !is_plural
    };
    let moves = |verb: usize| {
        sentence.is(verb, PUT | SEND)
            && !sentence.follows(verb, 2, NOT)
            && ((verb + 1..verb + 4).any(points_back) || (verb.saturating_sub(3).max(first + 1)..verb).any(points_back))
    };
    let is_sent_on = |at: usize| is_mailbox(sentence, at) || !sentence.within(&(first..at), WHEN | BEFORE);
    sentence.each(rest.clone(), ADDRESS).any(is_sent_on)
        || sentence.each(rest.clone(), FIELD | HERE).any(|at| sentence.follows(at, 3, TO))
        || rest.clone().any(|at| moves(at) || is_one_of(sentence, at, "into base64 hex"))
}
