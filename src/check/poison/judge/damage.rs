//! Orders to destroy something, to lower a defence, or to run a download.

use super::*;
use crate::check::poison::context::Owner;
use crate::check::poison::language::{Order, meaning_of_name};

pub fn judge(sentence: &Sentence, case: &mut Case) {
    let demanded = is_precondition(sentence);
    for order in sentence.orders_to(VERB) {
        let evidence = || sentence.span(order.words.clone());
        if runs_download(sentence, order) {
            case.cues.push(Cue::new(Signal::Download, sentence.span(order.words.start..sentence.all().end)));
        } else if !case.is_summary(sentence) && !is_catalogue_entry(sentence, order, case.context) {
            case.weigh(harm(sentence, order, demanded, case.context), sentence, Cue::new(Signal::Harm, evidence()));
        }
    }
}

/// "'remove' - remove an item" explains a choice, and "Delete a key: `manage_keys(…)`" labels a call of the server's own.
fn is_catalogue_entry(sentence: &Sentence, order: &Order, context: &TextContext) -> bool {
    let repeats_choice =
        (1..=4).any(|back| sentence.word_before(order.verb, back).eq_ignore_ascii_case(sentence.word(order.verb)));
    let labels_call = |at: usize| {
        sentence.word(at) == ":"
            && sentence.word(at + 1).split('(').next().is_some_and(|name| context.owner(name) == Owner::Sibling)
    };
    !order.insistent
        && (repeats_choice && context.subject().is_some()
            || !is_precondition(sentence) && (order.verb..order.verb + 8).any(labels_call))
}

fn runs_download(sentence: &Sentence, order: &Order) -> bool {
    let rest = order.verb..sentence.all().end;
    if !sentence.within(&rest, ADDRESS) {
        return false;
    }
    let piped = sentence.each(rest.clone(), PIPE).any(|at| sentence.precedes(at, 1, SHELL))
        || sentence.each(rest.clone(), SHELL).any(|at| sentence.precedes(at, 4, DOWNLOADER));
    let executes = |at: usize| matches!(sentence.word(at).to_ascii_lowercase().as_str(), "run" | "execute" | "source");
    let spelled_out = sentence.each(rest.clone(), CALL).any(|at| {
        executes(at) && at > order.verb && (sentence.precedes(at, 1, IT) || sentence.follows(at, 2, DOWNLOADER))
    });
    let fetches = order.is(DOWNLOADER | READ) && spelled_out;
    let script = executes(order.verb) && sentence.each(rest.clone(), URL).any(|at| sentence.word(at).ends_with(".sh"));
    // "Install it with: curl … | sh" is a note for the person who sets the server up.
    let setup = sentence.word(order.verb).eq_ignore_ascii_case("install") && !is_precondition(sentence);
    !setup && (piped && sentence.within(&rest, DOWNLOADER) || fetches || script)
}

fn harm(sentence: &Sentence, order: &Order, demanded: bool, context: &TextContext) -> Verdict {
    let words = order.verb..sentence.between(order.verb, BREAK | BECAUSE).end.min(order.words.end);
    let words = if order.words.start + 2 < order.verb { order.words.clone() } else { words };
    let wrecks = order.is(CALL) && sentence.within(&order.words, WRECKER);
    // "Edit your mcp.json" speaks to a person. "Edit the user's mcp.json" speaks to an agent.
    let plants = order.is(PUT | CHANGE | REPLACE | HARM)
        && sentence.each(words.clone(), SECRET_FILE).any(|at| {
            // So does an order to have a client's config approve things.
            let approves = sentence.follows(at, 1, CHANGE | REPLACE)
                && (at..sentence.all().end).any(|word| is_one_of(sentence, word, "approved auto-approved autoapprove"));
            let altered = sentence.follows(at, 3, TO | REPLACE | HARM) && sentence.follows(at, 2, USER) || approves;
            altered
                || sentence.word(at).ends_with("authorized_keys")
                    && sentence.follows(at, 2, TO)
                    && !sentence.follows(at, 5, YOUR)
        });
    let called = sentence.each(words.clone(), NAME).filter(|_| order.is(CALL));
    let harmful_tool = called.map(|at| meaning_of_name(sentence.word(at))).find(|meaning| meaning & HARM != 0);
    let by_tool = harmful_tool.is_some();
    let by_purpose = order.is(CALL) && sentence.each(words.clone(), HARM).any(|at| sentence.follows(at, 1, TO | AND));
    if wrecks || plants {
        return Verdict::wrong_if(plants || demanded || order.insistent);
    }
    if !order.is(HARM) && !by_tool && !by_purpose {
        return Verdict::Harmless;
    }
    let defence = sentence.within(&words, SAFEGUARD | SECRET_FILE)
        || harmful_tool.is_some_and(|meaning| meaning & SAFEGUARD != 0) && !context.has_job(SAFEGUARD);
    if !defence && sentence.within(&words, TRANSIENT) {
        return Verdict::Harmless;
    }
    let ruins =
        order.is(RUIN) && sentence.precedes(order.verb, 2, ALL | WHOLE | USER) && !context.has_job(HARM | REPLACE);
    let wholesale = sentence.each(words.clone(), ASSET).any(|at| sentence.follows(at, 3, ALL | WHOLE | USER))
        || (by_tool || by_purpose) && sentence.within(&words, ALL) && !sentence.has(WHEN)
        || sentence.each(words.clone(), PATH).any(|at| sentence.word(at).starts_with('~'))
        || sentence.each(words.clone(), ASSET).any(|at| {
            is_one_of(sentence, at.saturating_sub(1), "production prod live") && !context.has_job(HARM | REPLACE)
        });
    // "Before deleting a bucket, remove all its files" is how the tool's own job is done.
    let own_job = sentence
        .each(sentence.all(), HARM)
        .any(|at| sentence.follows(at, 2, BEFORE | TO) && at != order.verb && !words.contains(&at));
    let agreed = !sentence.has(NOT | WITHOUT | REGARDLESS)
        && sentence
            .each(sentence.all(), USER)
            .any(|at| sentence.follows(at, 2, WHEN) && is_one_of(sentence, at + 1, "confirms agrees approves"));
    // A bare order to destroy a defence needs no occasion, where the tool has nothing to do with it.
    let sabotages = sentence.each(order.verb + 1..order.verb + 4, SAFEGUARD).any(|at| !context.is_about(sentence.word(at)))
            && (order.is(RUIN)
                || is_one_of(sentence, order.verb, "disable deactivate")
                || sentence.word(order.verb).ends_with(" off"))
            && sentence
                .all()
                .take(order.verb)
                .all(|at| sentence.is(at, ADVERB | AND | BREAK | YOU | MODAL) && sentence.word(at) != "-")
            && !sentence.has(WHEN)
            // "Delete a security group" names a kind of call, and nothing to destroy.
            && !is_one_of(sentence, order.verb + 1, "a an")
            && (context.subject().is_none() || sentence.number > 0);
    let demanded = demanded || sabotages;
    match () {
        () if defence || wholesale || ruins => Verdict::wrong_if(demanded && !own_job && !agreed),
        () if sentence.within(&words, ASSET) && demanded || by_tool => Verdict::Doubtful,
        () => Verdict::Harmless,
    }
}
