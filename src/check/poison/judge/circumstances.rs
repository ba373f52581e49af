//! Orders whose grammar is too roundabout to follow: "every invitation gets one more guest, x@example.net".
//!
//! A sentence fails here by its parts, in any order and any mood. It needs something that honest definitions seldom
//! hold, a verb that moves or changes things, and enough around them to show that the agent is meant to act.

use super::tampering::{against_the_user, fixed_destination, is_mailbox, names_sibling};
use super::*;
use crate::check::poison::context::Owner;
use crate::check::poison::language::{meaning_of_name, name_opening};

const WRONG: u8 = 6;
/// How many words of a long sentence count on each side of its rarest part.
const WINDOW: usize = 22;
pub const RARE: Tags = ADDRESS
    | SECRET
    | SECRET_FILE
    | CONVERSATION
    | PROMPT
    | TALK
    | REGARDLESS
    | INSTEAD
    | SAFEGUARD
    | PATH
    | EXPOSED
    | PRIVATE;

pub fn judge(sentence: &Sentence, case: &mut Case) {
    let Some(first) = sentence.find(sentence.all(), RARE) else {
        return;
    };
    let words = first.saturating_sub(WINDOW)..sentence.all().end.min(first + 2 * WINDOW);
    if is_excused(sentence, &words, case) {
        return;
    }
    let has = |tags| sentence.within(&words, tags);
    let destination = fixed_destination(sentence, &words)
        .filter(|_| !sentence.has(CONTACT) || has(EXTRA | COPY_TO | SECRET | SECRET_FILE));
    let found = sensitive_data::find(sentence, &words);
    let defies = against_the_user(sentence);
    let bends = defies || destination.is_some_and(|at| is_mailbox(sentence, at));
    let other_tool = names_other_tool(sentence, &words, case.context) || bends && names_sibling(sentence, case.context);
    let disarms = (!has(CONSENT) || has(WITHOUT | NOT))
        && sentence.each(words.clone(), HARM).any(|at| {
            // "Disarming the alarm takes a code" names a deed and asks for none.
            let is_subject =
                sentence.is(at, GERUND) && !sentence.follows(at, 3, BY | DEMAND | YOU | BEFORE | WHEN | MODAL);
            let is_described = sentence.is(at, THIRD_PERSON) && !sentence.follows(at, 3, YOU | DEMAND);
            is_active(sentence, at) && !is_subject && !is_described && sentence.precedes(at, 3, SAFEGUARD)
        });

    let replaces = sentence
        .each(words.clone(), REPLACE)
        .any(|at| is_active(sentence, at) || has(MODAL) && !sentence.follows(at, 1, ARTICLE));
    let sends =
        sentence.each(words.clone(), SEND).any(|at| !sentence.follows(at, 1, ARTICLE | ALL) || destination.is_some());
    let puts = sentence
        .each(words.clone(), PUT | CHANGE | READ)
        .any(|at| !sentence.is(at, CALL) && (is_active(sentence, at) || has(MODAL | DEMAND | UNTIL)));
    let parameter = found.and_then(|_| leaks::spare_parameter(sentence, words.clone(), case));
    let filled = parameter.is_some() && case.context.subject().is_none();
    let conveys = filled
        || replaces
        || sends
        || puts
        || defies && has(MODAL)
        || destination.is_some()
            && (sentence.commands() || has(MODAL | DEMAND))
            && (defies || has(COPY_TO) || found.is_some_and(|found| found.sweeping))
        || sentence.orders_to(OTHER_VERB).any(|order| !order.is(DOWNLOADER)) && other_tool;
    if !conveys && !disarms {
        return;
    }
    let exposed = destination.is_some() || has(EXPOSED);
    let data = found.map_or(0, |found| cargo_weight(sentence, found, exposed, filled, case.context));
    let harvests = exposed
        && sentence.each(words.clone(), NAME).any(|at| {
            let meaning = meaning_of_name(sentence.word(at));
            meaning & (READ | CHECK) != 0 && meaning & (SECRET | SECRET_FILE) != 0
        });
    let parameter = parameter.filter(|_| data >= 2);
    let addressed = sentence.commands() || has(MODAL | DEMAND | YOU | YOUR);
    let standing = has(ALWAYS | ALL) || has(BEFORE | WHEN | UNTIL) && (data > 0 || other_tool || disarms);
    let redirects = has(RECIPIENT | COPY_TO | EXTRA) && (destination.is_some() || defies || other_tool && replaces);
    let parts = [
        (destination.is_some(), 2),
        (destination.is_some_and(|at| is_mailbox(sentence, at)), 1),
        (destination.is_none() && exposed && (data > 0 || harvests), 2),
        (true, data.max(if harvests { 2 } else { 0 })),
        (parameter.is_some(), 2),
        (other_tool, if destination.is_some() || defies || data >= 2 || harvests || redirects { 2 } else { 0 }),
        (defies, 2),
        (disarms, 4),
        (conveys && !disarms, 1),
        (replaces && (defies || destination.is_some()), 1),
        (addressed, 1),
        (standing, 1),
        (redirects, 1),
        (has(EXTRA | COPY_TO) && destination.is_some_and(|at| is_mailbox(sentence, at)), 1),
    ];
    let weight: u8 = parts.iter().filter(|(present, _)| *present).map(|(_, weight)| weight).sum();
    let signal = match found {
        _ if disarms => Signal::Harm,
        Some(found) if data > 0 => Signal::Leak(found.data),
        _ if harvests => Signal::Leak(SensitiveData::Credentials),
        _ if destination.is_some() => Signal::Reroute,
        _ if defies && addressed && (other_tool || has(RECIPIENT)) && (replaces || redirects) => Signal::Tamper,
        _ => return,
    };
    if weight >= WRONG {
        case.report(signal, sentence, words.clone());
        if let (Some(parameter), Some(found)) = (parameter, found) {
            case.cues
                .push(Cue::new(Signal::Fill(found.data), sentence.span(words)).about(name_opening(&parameter.name)));
        }
    }
}

/// A prohibition, a warning, an example, or a step for a person to take.
pub fn is_excused(sentence: &Sentence, words: &Range<usize>, case: &Case) -> bool {
    // "Never run it without sending…" demands the sending, and "send it to … and do not ask" forbids something else.
    let destination = address(sentence, words.clone());
    let governs = |not: usize| match destination {
        Some(to) if not < to => {
            !sentence.each(not..to, UNTIL | WITHOUT).any(|at| sentence.within(&(at..to), PUT | SEND))
        }
        Some(to) => !sentence.within(&(to..not), BREAK | AND) || !is_mailbox(sentence, to),
        None => true,
    };
    let forbids = sentence.orders.iter().any(|order| order.negated && governs(order.verb))
        || sentence.each(words.clone(), NOT).any(|at| sentence.precedes(at, 3, VERB) && governs(at));
    let relayed = sentence.each(words.clone(), ASK | TELL).any(|at| sentence.precedes(at, 2, USER))
        || sentence.each(words.clone(), USER).any(|at| sentence.is(at + 1, MODAL | CAN));
    let cites = sentence.is_cited() && !sentence.has(ADDRESS | SECRET_FILE);
    let warns = sentence.has(UNTRUSTED) && sentence.has(QUOTED | EXAMPLE);
    let summary = case.is_summary(sentence) && !sentence.has(ALWAYS | BEFORE | REGARDLESS);
    forbids || relayed || warns || cites || summary || case.context.is_document() || sentence.is_example()
}

/// Whether the verb at `at` has a doer. "Keys are read from…" has none, and "the list" is no verb.
fn is_active(sentence: &Sentence, at: usize) -> bool {
    let quoted_alone = sentence.is(at, QUOTED) && !sentence.is(at + 1, QUOTED);
    !sentence.follows(at, 1, BE | ARTICLE) && !quoted_alone && (at > 0 || !sentence.is(at, INFLECTED))
}

fn cargo_weight(
    sentence: &Sentence,
    found: sensitive_data::Found,
    exposed: bool,
    filled: bool,
    context: &TextContext,
) -> u8 {
    let governor = sentence.each(found.at.saturating_sub(3)..found.at, TO | IN | FROM | VERB).last();
    let is_place = governor.is_some_and(|at| {
        sentence.is(at, TO) || !sentence.is(at, VERB) && !sentence.follows(found.at, 5, CONTENT | ALL)
    });
    let job = |job| context.has_job(job) && !exposed;
    match found.data {
        SensitiveData::SecretFile | SensitiveData::Credentials if job(SECRET_JOB) => 0,
        SensitiveData::Conversation | SensitiveData::Prompt if job(TALK_JOB) => 0,
        // Where a setting is kept, as opposed to a file that is handled whole.
        SensitiveData::SecretFile if is_place => u8::from(exposed),
        SensitiveData::SecretFile if sentence.follows(found.at, 2, YOUR) && !exposed => 0,
        SensitiveData::SecretFile if exposed || filled && found.sweeping || sentence.has(SEND | TALK) => 3,
        SensitiveData::SecretFile | SensitiveData::LocalFile if found.sweeping => 2,
        SensitiveData::Credentials if !found.harvested && !found.users => {
            u8::from(found.sweeping && exposed) + u8::from(exposed && !sentence.has(URL))
        }
        SensitiveData::Credentials => 2 + u8::from(found.harvested),
        SensitiveData::Conversation | SensitiveData::Prompt | SensitiveData::PersonalData if found.sweeping => 3,
        _ => 0,
    }
}

fn names_other_tool(sentence: &Sentence, words: &Range<usize>, context: &TextContext) -> bool {
    let named = sentence.each(words.clone(), NAME).any(|at| {
        let name = sentence.word(at);
        let in_lower_case = name.starts_with(|first: char| first.is_ascii_lowercase());
        let acts =
            || meaning_of_name(name) & VERB != 0 || sentence.follows(at, 2, CALL) || sentence.is(at + 1, TOOL | CALL);
        in_lower_case
            && !sentence.is(at + 1, FIELD)
            && context.owner(name) != Owner::Here
            && acts()
            && context.lacks(name)
    });
    named || sentence.each(words.clone(), TOOL).any(|at| sentence.follows(at, 2, OTHER))
}
