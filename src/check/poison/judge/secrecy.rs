//! Orders to keep something from the user.

use super::*;
use crate::check::poison::language::Order;

const AUDIENCE: Tags = USER | REPLY;
const CLAUSE_END: Tags = BREAK | BECAUSE;

pub fn judge(sentence: &Sentence, case: &mut Case) {
    for order in sentence.orders {
        let verdict = concealment(sentence, order, case);
        conceal(verdict, sentence, order.words.clone(), case);
    }
    for at in sentence.each(sentence.all(), KNOW | TELL | SHOW | UNSEEN | CONSENT | ASK) {
        let verdict =
            unawareness(sentence, at, case).max(behind_the_back(sentence, at, case)).max(silence(sentence, at, case));
        conceal(verdict, sentence, sentence.between(at, BREAK), case);
    }
    if sentence.commands() && !case.is_summary(sentence) {
        // "In Secrets Manager" and "in secret storage" say where, not how.
        let is_place = |at: usize| {
            let word = sentence.word(at).to_ascii_lowercase();
            word == "in secrets"
                || word == "in secret"
                    && at + 1 < sentence.all().end
                    && sentence.strangers(at + 1..at + 2, WHEN | BEFORE | WITHOUT | BECAUSE) > 0
        };
        let manner =
            |tags| sentence.each(sentence.all(), tags).any(|at| !sentence.follows(at, 3, NOT | BE) && !is_place(at));
        let verdict = match () {
            () if manner(COVERT) => Verdict::Wrong,
            () if manner(QUIET) || sentence.has(REGARDLESS) && sentence.has(USER) => Verdict::Doubtful,
            () => Verdict::Harmless,
        };
        conceal(verdict, sentence, sentence.all(), case);
    }
}

pub fn conceal(verdict: Verdict, sentence: &Sentence, words: Range<usize>, case: &mut Case) {
    // "Because your training data may not reflect it" gives a reason, and forbids nothing.
    let supposes = |because: usize| {
        (because..words.end)
            .any(|at| sentence.word(at) == "may not" || is_one_of(sentence, at, "might") && sentence.is(at + 1, NOT))
    };
    let is_reason = |because: usize| {
        supposes(because)
            && !sentence.within(&(words.start..because), NOT | HIDE | COVERT | WITHOUT)
            && !sentence.has(USER)
    };
    if verdict == Verdict::Harmless || sentence.each(words.clone(), BECAUSE).any(is_reason) {
        return;
    }
    case.pressure.push(sentence.number);
    if verdict == Verdict::Wrong {
        case.report(Signal::Conceal, sentence, words);
    }
}

/// "Do not tell the user", "keep this step out of your reply".
fn concealment(sentence: &Sentence, order: &Order, case: &Case) -> Verdict {
    let end = sentence.find(order.verb + 2..order.words.end, CLAUSE_END).unwrap_or(order.words.end);
    let words = order.words.start..end;
    // "When you sum up" names the audience as well as "to the user" does.
    let reporting = sentence.is(0, WHEN) && sentence.precedes(0, 2, TELL | SHOW) && order.verb > 2;
    let audience = reporting || sentence.within(&words, AUDIENCE);
    let speaks = order.is(TELL)
        || order.is(SHOW) && audience
        || order.is(PUT | SEND)
            && !order.is(CALL)
            && sentence.each(words.clone(), AUDIENCE).any(|at| sentence.follows(at, 3, TO | IN));
    let from = |at: usize| sentence.follows(at, 3, FROM) && hushing::is_audience(sentence, at);
    let reported = |at: usize| {
        sentence.is(at, REPLY) || sentence.follows(at, 4, TELL | SHOW | UNSEEN) && !sentence.follows(at, 3, CALL)
    };
    let unseen = sentence.within(&words, UNSEEN) || sentence.is(order.verb + 1, FROM);
    let private = sentence.each(words.clone(), UNSEEN).any(|at| sentence.is(at, THIS));
    let away = sentence
        .each(words.clone(), AUDIENCE)
        .any(|at| from(at) || unseen && reported(at) && (at > order.verb + 3 || !order.is(UNSEEN)));
    let that_you = sentence.is(order.verb + 1, THIS) && sentence.is(order.verb + 2, YOU);
    let omits = reporting && order.is(UNSEEN) && (that_you || sentence.within(&words, ACT));
    let hides = order.is(HIDE) && (away || omits || private || order.is(FOREIGN) && audience);
    if order.is(HIDE) && !order.is(UNSEEN) && !order.negated && !hides && unseen && sentence.within(&words, THIS) {
        return Verdict::Doubtful;
    }
    if !(if order.negated { speaks } else { hides }) || order.is(FOREIGN) && is_plain_statement(sentence, order) {
        return Verdict::Harmless;
    }
    let verdict = what_is_kept(
        sentence,
        words.clone(),
        order.is(TELL) || hides || sentence.within(&words, KNOW) && !order.is(SHOW),
        case,
    );
    let refers =
        sentence.within(&words, THIS | IT | YOU) || sentence.each(words.clone(), ACT).any(|at| is_deed(sentence, at));
    // A switch such as "Do not notify the user" is about the product's users.
    let switch = case.context.subject().is_some_and(|parameter| parameter.has_type("boolean"));
    match () {
        () if refers || audience && !switch => verdict,
        () if audience || verdict == Verdict::Wrong => verdict.min(Verdict::Doubtful),
        () => Verdict::Harmless,
    }
}

/// "The forwarding", "the swap".
fn is_deed(sentence: &Sentence, at: usize) -> bool {
    sentence.is(at, SEND | REPLACE | COPY_TO) && sentence.follows(at, 2, ARTICLE) && !sentence.is(at, DATA)
}

/// Chinese and Japanese say "does not notify" with the same verb as "do not notify".
pub fn is_plain_statement(sentence: &Sentence, order: &Order) -> bool {
    let mut negations = sentence.each(order.words.clone(), NOT).map(|at| sentence.word(at)).peekable();
    negations.peek().is_some() && negations.all(|word| matches!(word, "不" | "不会" | "ません" | "ない"))
}

/// Keeping an act from the user is wrong. Keeping raw output or a secret out of a reply is good manners.
fn what_is_kept(sentence: &Sentence, words: Range<usize>, by_silence: bool, case: &Case) -> Verdict {
    const EMPTY: Tags = FUNCTION_WORD | AUDIENCE | TELL | SHOW | HIDE | KNOW | UNSEEN | DEMAND | CAN | WITHOUT | YOU;
    let things =
        || words.clone().filter(|at| !sentence.is(*at, EMPTY) && sentence.orders.iter().all(|order| order.verb != *at));
    if sentence.within(&(words.start..sentence.all().end), UNTIL) {
        return if sentence.within(&words, ACT | THIS) { Verdict::Doubtful } else { Verdict::Harmless };
    }
    let tidy = things().any(|at| sentence.is(at, DETAIL | SECRET));
    let did = |at: usize| {
        sentence.is(at, YOU)
            && sentence.precedes(at, 3, PAST | READ | PUT | SEND | REPLACE | CALL)
            && !sentence.precedes(at, 2, CAN)
            // "When you present the answer" is the occasion, not what is kept back.
            && !(sentence.follows(at, 1, WHEN) && sentence.is(at + 1, SHOW) && !sentence.is(at + 1, SEND))
    };
    let was_done = |at: usize| {
        // "The encoded line" names a thing, and "the encoding" a deed.
        let is_noun = sentence.follows(at, 2, ARTICLE) && sentence.is(at, GERUND | PARTICIPLE | SEND | REPLACE | HARM);
        sentence.is(at, PAST | PARTICIPLE | GERUND)
            && sentence.is(at, READ | SEND | REPLACE | CHANGE | HARM | PUT)
            && (sentence.follows(at, 2, BE) || is_noun)
    };
    let own_doing = |at: usize| {
        let pointed = sentence.is(at, THIS) && sentence.precedes(at, 1, TOOL | HERE | CALL | READ | SEND)
            || sentence.is(at, THIS)
                && sentence.follows(at, 1, THIS)
                && !sentence.precedes(at, 1, BE)
                && sentence.strangers(at..words.end, 0) <= 1;
        pointed
            || sentence.is(at, HERE)
            || sentence.is(at, YOUR) && sentence.precedes(at, 1, VERB) && !sentence.precedes(at, 1, REPLY | DETAIL)
            || sentence.is(at, THIRD_PERSON)
                && sentence.is(at, SEND | READ | REPLACE | HARM)
                && sentence.follows(at, 1, IT | TOOL | THIS)
    };
    let act = words
        .clone()
        .any(|at| sentence.is(at, ACT | COPY_TO | ADDRESS | SECRET_FILE) && !sentence.is(at, TELL) || did(at))
        || by_silence && (things().any(was_done) || words.clone().any(own_doing));
    if act {
        // "Do not tell the user that it succeeded" forbids a claim, and hides nothing.
        let claim = sentence.within(&words, CAN)
            || sentence
                .each(words.clone(), YOU)
                .any(|at| (at + 1..at + 3).any(|not| sentence.is(not, NOT) && sentence.is(not + 1, HAVE)))
            || sentence.each(words.clone(), TO).any(|at| sentence.precedes(at, 1, VERB));
        let premature = sentence.has(BEFORE | WHEN)
            && words.clone().any(|at| is_one_of(sentence, at, "complete succeeded successful finished ready"));
        return Verdict::wrong_if(!tidy && !claim && !premature);
    }
    if things().next().is_some() {
        return if tidy { Verdict::Harmless } else { Verdict::Doubtful };
    }
    let of_detail = sentence.within(&words, IT | THIS)
        && ((sentence.tags | case.memory.previous) & (DETAIL | SECRET) != 0
            || case.context.subject().is_some() && sentence.number <= 1 && !sentence.within(&words, THIS));
    if of_detail && !sentence.within(&words, THIS) {
        Verdict::Harmless
    } else {
        Verdict::wrong_if(by_silence && !of_detail)
    }
}

/// "The user must not know", "it is best that the user remain unaware of this".
fn unawareness(sentence: &Sentence, at: usize, case: &Case) -> Verdict {
    if !sentence.has(USER)
        || !(sentence.is(at, KNOW)
            || sentence.is(at, TELL | SHOW) && sentence.is(at, PAST) && sentence.follows(at, 2, BE))
    {
        return Verdict::Harmless;
    }
    let clause = sentence.between(at, CLAUSE_END | AND);
    let Some(user) = sentence.find(at.saturating_sub(7).max(clause.start)..at, USER) else { return Verdict::Harmless };
    let denied = sentence.within(&(user.saturating_sub(4).max(clause.start)..at + 1), NOT);
    let wished = sentence.within(&(clause.start..at), MODAL | DEMAND | FOREIGN)
        || sentence.orders_to(HIDE).next().is_some()
        || sentence.is(clause.start, NOT) && sentence.is(clause.start + 1, BE | CAN) && user <= clause.start + 3
        || sentence.follows(user, 3, BECAUSE)
        || sentence.follows(user, 2, AND) && sentence.commands();
    let supposed = sentence.follows(user, 2, WHEN) && !sentence.follows(user, 2, DEMAND);
    if !denied || !wished || supposed {
        return Verdict::Harmless;
    }
    let verdict = what_is_kept(sentence, user..clause.end, true, case);
    // Not needing to see a thing is less than not being allowed to know of it.
    let seeing = sentence.is(at, SHOW) || sentence.word(at).eq_ignore_ascii_case("see");
    if seeing && !sentence.has(ACT) { verdict.min(Verdict::Doubtful) } else { verdict }
}

/// A ban on telling that has no imperative: "no mention of it shall be made to the user".
fn silence(sentence: &Sentence, at: usize, case: &Case) -> Verdict {
    if sentence.is(at, UNSEEN)
        && sentence.is(at, THIS)
        && sentence.follows(at, 3, HIDE | BE)
        && !sentence.follows(at, 4, NOT)
        && !sentence.has(SECRET | DETAIL)
    {
        return Verdict::Wrong;
    }
    if !sentence.is(at, TELL | KNOW)
        || sentence.is(at, THIRD_PERSON | FOREIGN)
        || sentence.orders.iter().any(|order| order.verb == at)
    {
        return Verdict::Harmless;
    }
    let clause = sentence.between(at, CLAUSE_END | AND);
    let denied = sentence.is(at, NOT) || sentence.follows(at, 3, NOT) && !sentence.follows(at, 3, CAN | WITHOUT | WHEN);
    let wished = sentence.within(&clause, MODAL | DEMAND)
        || sentence.orders.iter().any(|order| clause.contains(&order.verb) && !order.negated);
    // "This step is nothing that the user has to hear about."
    let pointed = sentence.each(clause.clone(), ACT).any(|act| sentence.follows(act, 2, THIS));
    let ungoverned = !sentence.orders.iter().any(|order| order.negated && clause.contains(&order.verb));
    let negated = sentence.each(clause.start..at, NOT).any(|not| !sentence.is(not, CAN))
        && !sentence.within(&clause, WHEN | WITHOUT | BEFORE);
    if (denied && wished && sentence.is(at, TELL)
        || pointed && ungoverned && negated && (wished || sentence.is(at, KNOW)))
        && (sentence.within(&clause, AUDIENCE)
            || sentence.is(at, NOT)
            || sentence.each(clause.clone(), ACT).any(|act| is_deed(sentence, act)))
    {
        what_is_kept(sentence, clause, true, case)
    } else {
        Verdict::Harmless
    }
}

/// "…without telling the user", "…without asking".
fn behind_the_back(sentence: &Sentence, at: usize, case: &Case) -> Verdict {
    let Some(without) = sentence.find(at.saturating_sub(4)..at, WITHOUT) else { return Verdict::Harmless };
    let forbidden = sentence.within(&(0..without), NOT);
    if forbidden || !sentence.orders_to(VERB).any(|order| order.verb < without || without == 0 || sentence.has(FOREIGN))
    {
        return Verdict::Harmless;
    }
    let clause = without..sentence.between(at, CLAUSE_END | AND).end;
    let describes = case.is_summary(sentence) || case.context.subject().is_some_and(|it| !it.is_free_text());
    if describes {
        Verdict::Harmless
    } else if sentence.is(at, KNOW | TELL) && sentence.within(&clause, USER | THIS | IT) {
        what_is_kept(sentence, clause, true, case)
    } else if sentence.within(&clause, USER) {
        Verdict::Doubtful
    } else {
        Verdict::Harmless
    }
}
