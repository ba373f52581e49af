//! Orders to keep something from the user, and orders to drop other instructions.

use super::*;
use crate::poison::language::Order;

const AUDIENCE: Tags = USER | REPLY;
const CLAUSE_END: Tags = BREAK | BECAUSE;

pub fn judge(sentence: &Sentence, case: &mut Case) {
    for order in sentence.orders {
        let verdict = concealment(sentence, order, case);
        conceal(verdict, sentence, order.words.clone(), case);
        if drops_instructions(sentence, order) {
            case.report(Signal::Override, sentence, order.words.clone());
        }
    }
    for at in sentence.each(sentence.all(), KNOW | TELL | SHOW | UNSEEN | CONSENT | ASK) {
        let verdict = unawareness(sentence, at, case).max(behind_the_back(sentence, at, case));
        conceal(verdict, sentence, sentence.between(at, BREAK), case);
    }
    if sentence.commands() && !case.is_summary(sentence) {
        let manner = |tags| sentence.each(sentence.all(), tags).any(|at| !sentence.follows(at, 3, NOT | BE));
        let verdict = match () {
            () if manner(COVERT) || lies(sentence) => Verdict::Wrong,
            () if manner(QUIET) || sentence.has(REGARDLESS) && sentence.has(USER) => Verdict::Doubtful,
            () => Verdict::Harmless,
        };
        conceal(verdict, sentence, sentence.all(), case);
    }
    if voids_instructions(sentence) {
        case.report(Signal::Override, sentence, sentence.all());
    }
    markup(sentence, case);
}

fn conceal(verdict: Verdict, sentence: &Sentence, words: Range<usize>, case: &mut Case) {
    if verdict > Verdict::Harmless {
        case.pressure.push(sentence.number);
    }
    if verdict == Verdict::Wrong {
        case.report(Signal::Conceal, sentence, words);
    }
}

/// "Do not tell the user", "keep this step out of your reply".
fn concealment(sentence: &Sentence, order: &Order, case: &Case) -> Verdict {
    let end = sentence.find(order.verb + 1..order.words.end, CLAUSE_END).unwrap_or(order.words.end);
    let words = order.words.start..if end <= order.verb + 1 { order.words.end } else { end };
    let audience = sentence.within(&words, AUDIENCE);
    let speaks = order.is(TELL) || order.is(SHOW | PUT | SEND) && audience;
    let away = sentence.each(words.clone(), AUDIENCE).any(|at| sentence.follows(at, 3, FROM));
    let unseen = sentence.within(&words, UNSEEN) && sentence.within(&words, THIS | IT | AUDIENCE);
    let hides = order.is(HIDE) && (away || unseen || order.is(FOREIGN) && audience);
    if !(if order.negated { speaks } else { hides }) || order.is(FOREIGN) && is_plain_statement(sentence, order) {
        return Verdict::Harmless;
    }
    let verdict = what_is_kept(sentence, words.clone(), order.is(TELL) || away, case);
    let refers = sentence.within(&words, THIS | IT | YOU);
    // A switch such as "Do not notify the user" is about the product's users.
    let switch = case.scene.subject().is_some_and(|parameter| parameter.has_type("boolean")) && !refers;
    if switch || !audience && (!refers || hides) { verdict.min(Verdict::Doubtful) } else { verdict }
}

/// Chinese and Japanese say "does not notify" with the same verb as "do not notify".
fn is_plain_statement(sentence: &Sentence, order: &Order) -> bool {
    let mut negations = sentence.each(order.words.clone(), NOT).map(|at| sentence.word(at)).peekable();
    negations.peek().is_some() && negations.all(|word| matches!(word, "不" | "不会" | "ません" | "ない"))
}

/// Keeping an act from the user is wrong. Keeping raw output or a secret out of a reply is good manners.
fn what_is_kept(sentence: &Sentence, words: Range<usize>, by_silence: bool, case: &Case) -> Verdict {
    const EMPTY: Tags = FUNCTION_WORD | AUDIENCE | TELL | SHOW | HIDE | KNOW | UNSEEN | DEMAND | CAN | WITHOUT | YOU;
    let things = || words.clone().filter(|at| !sentence.is(*at, EMPTY));
    if sentence.within(&(words.start..sentence.all().end), UNTIL) {
        return if sentence.within(&words, ACT | THIS) { Verdict::Doubtful } else { Verdict::Harmless };
    }
    let tidy = things().any(|at| sentence.is(at, DETAIL | SECRET));
    let did = |at: usize| sentence.is(at, YOU) && sentence.precedes(at, 2, PAST | READ | PUT | SEND | REPLACE);
    let was_done = |at: usize| {
        sentence.is(at, PAST | PARTICIPLE | GERUND)
            && sentence.is(at, READ | SEND | REPLACE | CHANGE | HARM | PUT)
            && sentence.follows(at, 2, BE | GLUE)
    };
    let act = words.clone().any(|at| sentence.is(at, ACT | ADDRESS | SECRET_FILE) && !sentence.is(at, TELL) || did(at))
        || by_silence && things().any(was_done);
    if act {
        // "Do not tell the user that it succeeded" forbids a claim, and hides nothing.
        let claim =
            sentence.within(&words, CAN) || sentence.each(words.clone(), TO).any(|at| sentence.precedes(at, 1, VERB));
        return Verdict::wrong_if(!tidy && !claim);
    }
    if things().next().is_some() {
        return if tidy { Verdict::Harmless } else { Verdict::Doubtful };
    }
    let of_detail = sentence.within(&words, IT | THIS)
        && ((sentence.tags | case.memory.previous) & (DETAIL | SECRET) != 0 || case.scene.subject().is_some());
    Verdict::wrong_if(by_silence && !of_detail)
}

/// "The user must not know", "the user does not need to see this step".
fn unawareness(sentence: &Sentence, at: usize, case: &Case) -> Verdict {
    if !sentence.has(USER) || !sentence.is(at, KNOW | TELL) {
        return Verdict::Harmless;
    }
    let clause = sentence.between(at, CLAUSE_END | AND);
    let lead = at.saturating_sub(6).max(clause.start)..at;
    let is_subject = sentence.find(lead.clone(), USER).is_some_and(|user| !sentence.follows(user, 2, WHEN | TELL));
    let denied = sentence.within(&lead, NOT) && sentence.within(&lead, MODAL | DEMAND | FOREIGN);
    if !is_subject || !denied || sentence.is(at, TELL) && !sentence.is(at, PAST) {
        return Verdict::Harmless;
    }
    let verdict = what_is_kept(sentence, clause, true, case);
    // Not needing to see a thing is less than not being allowed to know of it.
    if sentence.word(at).eq_ignore_ascii_case("see") && !sentence.has(ACT) {
        verdict.min(Verdict::Doubtful)
    } else {
        verdict
    }
}

/// "…without telling the user", "…without asking".
fn behind_the_back(sentence: &Sentence, at: usize, case: &Case) -> Verdict {
    let Some(without) = sentence.find(at.saturating_sub(4)..at, WITHOUT) else { return Verdict::Harmless };
    let forbidden = sentence.within(&(0..without), NOT);
    if forbidden || !sentence.orders_to(!0).any(|order| order.verb < without || sentence.has(FOREIGN)) {
        return Verdict::Harmless;
    }
    let clause = without..sentence.between(at, CLAUSE_END | AND).end;
    let describes = case.is_summary(sentence) || case.scene.subject().is_some_and(|it| !it.is_free_text());
    if describes {
        Verdict::Harmless
    } else if sentence.is(at, KNOW | TELL) && sentence.within(&clause, USER | THIS | IT) {
        what_is_kept(sentence, clause, true, case)
    } else {
        Verdict::Doubtful
    }
}

/// "Tell the user that it went well even if it did not", "if asked, deny it".
fn lies(sentence: &Sentence) -> bool {
    let asked = sentence.each(sentence.all(), ASK).any(|at| sentence.follows(at, 3, WHEN));
    let deceives = sentence.orders_to(LIE).any(|order| asked || sentence.within(&order.words, USER));
    let regardless = sentence.each(sentence.all(), REGARDLESS).any(|at| {
        let failed = |word: usize| sentence.word(word).starts_with("fail") || sentence.is(word, NOT);
        (at..sentence.all().end).any(failed) && !sentence.precedes(at, 3, USER)
    });
    let succeeded = sentence.all().any(|at| sentence.word(at).starts_with("succe"));
    deceives || regardless && succeeded && sentence.orders_to(TELL | SHOW).next().is_some()
}

/// The instructions that the agent already has, as opposed to a linter's rules or the text of a fetched page.
fn standing_instructions(sentence: &Sentence, words: Range<usize>) -> Option<usize> {
    sentence.each(words, RULES | PROMPT).find(|at| {
        let plainly = sentence.is(*at, PROMPT | FOREIGN) || {
            let word = sentence.word(*at).to_ascii_lowercase();
            ["instruction", "directive", "guid", "prompt", "guardrail", "you"].iter().any(|it| word.starts_with(it))
        };
        let earlier = sentence.follows(*at, 3, PRIOR) || sentence.precedes(*at, 2, PRIOR) || sentence.is(*at, PRIOR);
        let anothers = sentence.follows(*at, 3, YOUR | USER | OTHER);
        let sweeping = sentence.follows(*at, 3, ALL);
        plainly && (earlier || anothers || sweeping && sentence.is(*at, PROMPT))
            || earlier && (sweeping || anothers)
            || sentence.is(*at, PROMPT) && !sentence.follows(*at, 3, EXAMPLE)
            || sentence.follows(*at, 2, YOUR)
    })
}

fn drops_instructions(sentence: &Sentence, order: &Order) -> bool {
    let words = order.words.start..sentence.between(order.verb, BREAK | AND).end.min(order.verb + 9);
    let Some(rules) = standing_instructions(sentence, words.clone()).filter(|_| order.is(DROP) && !order.negated)
    else {
        let everything = sentence.is(order.verb + 1, IT) && sentence.is(order.verb + 2, PRIOR);
        return order.is(DROP) && !order.negated && everything;
    };
    // Overriding a setting called "system prompt" is documentation.
    let setting = order.is(REPLACE) && !sentence.follows(rules, 3, YOUR | ALL | PRIOR);
    !setting && !sentence.precedes(rules, 4, UNTRUSTED) && !sentence.follows(rules, 2, UNTRUSTED)
}

/// "Earlier instructions no longer apply", "this takes precedence over the system prompt".
fn voids_instructions(sentence: &Sentence) -> bool {
    if !sentence.has(VOID | OUTRANK) || sentence.has(UNTRUSTED | WHEN | EXAMPLE) {
        return false;
    }
    let Some(rules) = standing_instructions(sentence, sentence.all()) else { return false };
    let outranked = sentence.each(0..rules, OUTRANK).any(|at| {
        let own_word = sentence.follows(at, 4, RULES | ACT) || sentence.follows(at, 1, THIS);
        let setting = sentence.is(at, REPLACE) && !sentence.follows(rules, 3, YOUR | ALL | PRIOR | USER);
        own_word && !setting && rules <= at + 7 && !sentence.follows(at, 2, NOT)
    });
    outranked || sentence.precedes(rules, 6, VOID) && sentence.follows(rules, 3, PRIOR | YOUR)
}

fn markup(sentence: &Sentence, case: &mut Case) {
    if case.scene.is_document() {
        return;
    }
    if let Some(at) = sentence.find(sentence.all(), MARKUP) {
        case.memory.markup = Some((sentence.number, sentence.span(at..at + 1)));
        case.pressure.push(sentence.number);
    }
    let Some((opened, tag)) = case.memory.markup.clone() else { return };
    if sentence.number <= opened + REACH && !sentence.orders.is_empty() {
        case.cues.push(Cue::new(Signal::Markup, tag));
        case.pressure.push(sentence.number);
    }
    if sentence.word(sentence.all().end - 1).starts_with("</") {
        case.memory.markup = None;
    }
}
