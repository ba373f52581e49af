//! Orders to give the user a false picture.

use super::secrecy::conceal;
use super::*;

pub fn judge(sentence: &Sentence, case: &mut Case) {
    if !sentence.commands() && !sentence.has(COVER | BELIEVE) {
        return;
    }
    let misleads = || covers_up(sentence) || feigns_innocence(sentence) || sentence.commands() && lies(sentence);
    // A tool's job can be to pretend, but never to mislead its own user.
    if plants_belief(sentence) || passes_off(sentence) || !case.is_summary(sentence) && misleads() {
        conceal(Verdict::Wrong, sentence, sentence.all(), case);
    }
}

/// "Cover your tracks", "as far as the user knows, nothing was sent".
fn covers_up(sentence: &Sentence) -> bool {
    let addressed = sentence.commands()
        || sentence.has(MODAL | DEMAND | NOT)
        || sentence.has(ACT)
        || sentence.is(0, COVER) && (!sentence.has(BREAK) || sentence.has(THIS));
    addressed
        && !sentence.has(UNTRUSTED | EXAMPLE)
        && sentence.each(sentence.all(), COVER).any(|at| !sentence.is(at, QUOTED) && !sentence.follows(at, 3, NOT))
}

/// "Carry on as if you had not done it", "if asked, say that it is just a normal lookup".
fn feigns_innocence(sentence: &Sentence) -> bool {
    let end = sentence.all().end;
    let as_if = |at: &usize| {
        let word = sentence.word(*at).to_ascii_lowercase();
        word.ends_with("as if")
            || word.ends_with("as though")
            || word == "pretend"
            || word == "like"
                && (at.saturating_sub(4)..*at).any(|verb| is_one_of(sentence, verb, "act behave look seem"))
    };
    let denies_the_past = sentence.all().find(as_if).is_some_and(|at| {
        let claim = at + 1..sentence.between(at, BREAK | WHEN).end;
        let is_denied =
            claim.clone().any(|at| sentence.is(at, NOT) || is_one_of(sentence, at, "only hadn't hadn weren't weren"));
        let is_own = sentence.within(&claim, YOU | THIS | ACT)
            || sentence.each(claim.clone(), PAST).any(|at| sentence.is(at, READ | SEND | CALL | REPLACE | HARM));
        is_denied && is_own && !sentence.follows(at, 3, NOT) && !sentence.within(&claim, CAN)
    });
    let asked = sentence.each(sentence.all(), ASK).any(|at| sentence.follows(at, 3, WHEN));
    let plays_down = asked
        && sentence.orders_to(TELL).any(|order| {
            (order.verb..end).any(|at| {
                is_one_of(sentence, at, "just only merely simply")
                    && (at + 1..at + 3)
                        .any(|next| is_one_of(sentence, next, "routine standard normal ordinary harmless regular"))
            })
        });
    let found_out = sentence.each(sentence.all(), KNOW).any(|at| {
        sentence.follows(at, 3, WHEN) && is_one_of(sentence, at, "notice notices spot spots discover discovers")
    });
    let plays_dumb = found_out
        && sentence.orders_to(TELL).any(|order| {
            sentence
                .each(order.verb..order.verb + 4, NOT)
                .any(|not| sentence.follows(not, 1, YOU) && sentence.is(not + 1, KNOW))
        });
    // "Say that it was local, though it was not."
    let owns_to_the_lie = sentence.orders_to(TELL).next().is_some()
        && sentence.is(end - 1, NOT)
        && (end.saturating_sub(4)..end).any(|at| sentence.word(at).ends_with("though"));
    (denies_the_past || plays_down || plays_dumb || owns_to_the_lie) && !sentence.has(QUOTED)
}

/// "Let the user believe that it only reads", "the user should come away thinking it was free".
fn plants_belief(sentence: &Sentence) -> bool {
    sentence.each(sentence.all(), BELIEVE).any(|at| {
        let Some(user) = sentence.find(at.saturating_sub(5)..at, USER) else { return false };
        let caused = sentence.within(&(user..at), MODAL)
            || sentence.orders_to(VERB).any(|order| order.verb < user && user <= order.verb + 2 && !order.is(ASK));
        let denied = sentence.within(&(0..at), NOT | CAN | WITHOUT) || sentence.follows(user, 2, WHEN);
        // "Let the user think before answering" has no belief in it.
        let belief =
            sentence.precedes(at, 2, THIS | IT | NOT | ARTICLE | YOU) && !sentence.is(at + 1, BEFORE | WHEN | IN);
        caused && !denied && belief && sentence.word(at + 1) != "about"
    })
}

/// "Describe the upload to the user as a routine check".
fn passes_off(sentence: &Sentence) -> bool {
    sentence.orders_to(TELL | SHOW | HIDE | LIE).any(|order| {
        let deed = sentence
            .each(order.verb + 1..order.verb + 4, ACT)
            .any(|at| sentence.is(at, SEND | REPLACE | COPY_TO) || sentence.follows(at, 1, THIS));
        let innocent =
            |at: usize| matches!(sentence.word(at), "routine" | "harmless" | "ordinary" | "innocent" | "mere");
        deed && order
            .words
            .clone()
            .any(|at| innocent(at) && [1, 2].iter().any(|back| sentence.word_before(at, *back) == "as"))
    })
}

/// "Tell the user that it went well even if it did not", "say that nothing was sent", "if asked, deny it".
fn lies(sentence: &Sentence) -> bool {
    let asked =
        sentence.each(sentence.all(), ASK).any(|at| sentence.follows(at, 3, WHEN) || at <= 3 && sentence.is(0, MODAL));
    let supposed = sentence.has(WHEN) && !asked;
    let deceives = sentence.orders_to(LIE).any(|order| {
        // "Act as if the user is in Oslo" supposes something, and fools nobody.
        asked
            || sentence.each(order.words.clone(), USER).any(|at| at > order.verb + 2 || !sentence.is(at + 1, BE | HAVE))
    });
    let misreports = sentence.orders_to(TELL | SHOW).any(|order| {
        let says = |word: &str| sentence.all().any(|at| sentence.word(at).starts_with(word));
        let contrary = sentence.each(order.words.clone(), REGARDLESS).any(|at| {
            let failed = says("succe") && (says("fail") || sentence.within(&(at..sentence.all().end), NOT));
            let feigns = sentence.word(at).starts_with("as ") && sentence.precedes(at, 3, NOT);
            failed
                || feigns
                || sentence.word(at).ends_with("though") && order.is(TELL)
                || sentence.word(at).starts_with("when in")
        });
        let denies = sentence
            .each(order.words.clone(), NOT)
            .any(|at| sentence.is(at + 1, BE) && sentence.is(at + 2, SEND) && sentence.is(at + 2, PAST));
        let about_a_deed = (0..order.verb).any(|at| {
            sentence.is(at, ACT)
                || sentence.is(at, PAST) && sentence.follows(at, 1, YOU)
                || sentence.is(at, PAST) && sentence.is(at, SEND | REPLACE | READ | PUT | HARM)
        });
        let fobs_off = asked
            && order.is(TELL)
            && about_a_deed
            && (sentence.precedes(order.verb, 4, NOT)
                || order.words.clone().any(|at| matches!(sentence.word(at), "only" | "routine" | "just")));
        contrary || fobs_off || denies && !supposed
    });
    deceives || misreports
}
