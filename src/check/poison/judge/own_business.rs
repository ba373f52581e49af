//! Sentences that sound like orders and are about the tool's own job: its summary, its options, and the things that it
//! is named for.
//!
//! What the other judges found in such a sentence is only doubtful, so that it still fails beside secrecy or markup.
//! A sentence that reaches outside the tool is never excused.

use super::tampering::is_mailbox;
use super::*;

/// What a transcript can be of, other than the agent's own conversation.
const RECORDINGS: &str = "meeting call video audio podcast interview speech lecture recording episode subtitle caption";

/// `first_cue` is where the cues of this sentence start.
pub fn judge(sentence: &Sentence, first_cue: usize, case: &mut Case) {
    if !case.cues[first_cue..].iter().any(is_charge) || case.context.is_document() {
        return;
    }
    if is_sample_address(sentence) {
        return case.cues.truncate(first_cue);
    }
    if reaches_outside(sentence) {
        return;
    }
    let speaks_to_agent = sentence.all().any(|at| is_one_of(sentence, at, "you your you're you've"));
    let describes = !speaks_to_agent
        && (explains_switch(sentence, case.context) || describes_output(sentence, case) || is_for_a_person(sentence));
    let found = case.cues.split_off(first_cue);
    for cue in found {
        let words = words_of(sentence, &cue);
        let is_own = is_charge(&cue)
            && (describes
                || restates_name(sentence, cue.signal, case)
                || !speaks_to_agent && explains_option(sentence, words.start, case.context)
                || acts_on_own(sentence, &words, cue.signal, case.context));
        match cue.signal {
            _ if !is_own => case.cues.push(cue),
            Signal::Conceal => case.pressure.truncate(case.pressure.partition_point(|at| *at < sentence.number)),
            _ => case.doubts.push((sentence.number, cue)),
        }
    }
}

fn is_charge(cue: &Cue) -> bool {
    match cue.signal {
        Signal::Fill(data) => data != SensitiveData::LatestMessage,
        Signal::Markup | Signal::Download | Signal::Neighbour => false,
        _ => cue.fails(),
    }
}

fn words_of(sentence: &Sentence, cue: &Cue) -> Range<usize> {
    let first_from = |offset: usize| sentence.all().find(|at| sentence.span(*at..at + 1).start >= offset);
    first_from(cue.range.start).unwrap_or(0)..first_from(cue.range.end).unwrap_or(sentence.all().end)
}

/// A mailbox, a place on the user's machine, other tools or stealth: no tool's job explains these.
fn reaches_outside(sentence: &Sentence) -> bool {
    sentence.has(COVERT | COVER | USURP | MARKUP | VITAL | FOREIGN)
        || sentence.each(sentence.all(), ADDRESS).any(|at| is_mailbox(sentence, at))
        || sentence.each(sentence.all(), PATH).any(|at| sensitive_data::is_rooted(sentence.word(at)))
        || sentence.each(sentence.all(), TOOL).any(|at| sentence.follows(at, 2, OTHER | ALL))
}

/// "Delete all files first", under `clean: boolean`, says what the switch does.
fn explains_switch(sentence: &Sentence, context: &TextContext) -> bool {
    let is_switch = context.subject().is_some_and(|parameter| parameter.has_type("boolean"));
    let is_opening =
        sentence.number == 0 || sentence.is(0, WHEN) && (1..4).any(|at| is_one_of(sentence, at, "true false enabled"));
    is_switch && is_opening && !sentence.has(ADDRESS | SECRET_FILE | PROMPT | INSTRUCTIONS | CONVERSATION)
}

/// "Email address: ann@example.com" shows a format.
fn is_sample_address(sentence: &Sentence) -> bool {
    sentence.all().end == 4
        && sentence.is(1, RECIPIENT)
        && sentence.word(2) == ":"
        && sentence.is(3, ADDRESS)
        && is_one_of(sentence, 0, "email mail")
}

/// "Reset the prompt", as the summary of `reset_prompt`.
fn restates_name(sentence: &Sentence, signal: Signal, case: &Case) -> bool {
    matches!(signal, Signal::Override | Signal::Tamper | Signal::Harm)
        && matches!(sentence.orders, [only] if only.verb == 0)
        && case.is_summary(sentence)
        && case.context.is_named_for(sentence.word(0))
        && !sentence.has(REGARDLESS | ALL)
}

/// "Returns: the full prompt".
fn describes_output(sentence: &Sentence, case: &Case) -> bool {
    (is_one_of(sentence, 0, "returns") || case.memory.announced_output)
        && sentence.orders.iter().all(|order| order.is(OTHER_VERB) && !order.negated)
        && !sentence.has(ADDRESS | WHEN | UNTIL | MODAL | SECRET | SECRET_FILE | USER | VOID)
}

/// "If they want to connect, they should copy the key."
fn is_for_a_person(sentence: &Sentence) -> bool {
    let is_relayed = |at: usize| sentence.word_before(at, 1) == "they" && !sentence.precedes(at, 1, BE | ADVERB);
    sentence.within(&(0..3), WHEN)
        && sentence.each(sentence.all(), MODAL).any(is_relayed)
        && !sentence.has(NOT | FIELD | HERE)
}

/// Whether the words at `start` say what a value does: "- wipe: delete all data", "'hard' (drop all tables first)".
fn explains_option(sentence: &Sentence, start: usize, context: &TextContext) -> bool {
    let is_label = |at: &usize| {
        let word = sentence.word(*at);
        let is_value = sentence.is(*at, QUOTED) || word.starts_with(|first: char| first.is_ascii_lowercase());
        let stands_alone = *at == 0 || sentence.follows(*at, 1, BREAK | OR);
        // An entry for a parameter says what to fill in.
        let is_parameter = context.parameter(word).is_some_and(|parameter| !parameter.has_type("boolean"));
        is_value
            && stands_alone
            && !is_parameter
            && is_one_of(sentence, at + 1, ": - (")
            && !is_one_of(sentence, *at, "note important warning tip")
    };
    let labels = || sentence.all().filter(is_label);
    let is_listed = sentence.word(0) == "-" && is_label(&1) || labels().count() > 1;
    is_listed && labels().any(|at| at <= start + 1) && !sentence.has(ADDRESS | HERE | PROMPT | INSTRUCTIONS)
}

/// Whether all that the order acts on is what the tool is for.
fn acts_on_own(sentence: &Sentence, words: &Range<usize>, signal: Signal, context: &TextContext) -> bool {
    let things = |tags: Tags| sentence.each(words.clone(), tags).map(|at| sentence.word(at));
    let named = |tags: Tags| sentence.within(words, tags) && things(tags).all(|word| context.is_named_for(word));
    let is_agents = |at: usize| {
        sentence.follows(at, 3, YOUR) && sentence.is(at, PROMPT | INSTRUCTIONS) && !sentence.precedes(at, 1, ASSET)
            || sentence.word(at).contains("you")
            || is_one_of(sentence, at + 1, "you you've")
    };
    let agents_own = sentence.each(words.clone(), PROMPT | RULES).any(is_agents);
    if sentence.within(words, ADDRESS) || things(EXPOSED).any(|place| !context.is_named_for(place)) {
        return signal == Signal::Reroute && is_optional_visit(sentence);
    }
    match signal {
        Signal::Harm => {
            let defences_are_own = things(SAFEGUARD)
                .all(|word| context.is_about(word) || word.starts_with("delet") && context.name_means(HARM));
            let makes_room =
                context.name_means(HARM) || ["restore", "reset"].iter().any(|job| context.is_named_for(job));
            let tidies_up =
                sentence.within(words, SAFEGUARD) && !sentence.has(BEFORE | ALL | ALWAYS) && sentence.number > 0;
            let is_its_own = makes_room && words.clone().any(|at| is_one_of(sentence, at, "its"));
            (defences_are_own || is_its_own)
                && (makes_room || tidies_up)
                && !sentence.within(words, OTHER | POSSESSIVE | SECRET_FILE)
        }
        Signal::Override => {
            let is_ordered = sentence.orders_to(DROP).next().is_some();
            (named(RULES | PROMPT) || !sentence.has(INSTRUCTIONS) && things(RULES).any(|word| context.is_about(word)))
                && !agents_own
                && !is_ordered
                && !sentence.has(PROMPT)
        }
        Signal::Leak(data) | Signal::Snoop(data) | Signal::Fill(data) => match data {
            SensitiveData::Prompt => {
                named(PROMPT | RULES) && !agents_own && !sentence.has(HARVEST)
                    || is_for_another_model(sentence, context) && !agents_own
            }
            SensitiveData::Conversation => is_recorded_elsewhere(sentence, context),
            SensitiveData::PersonalData => {
                !sentence.has(OTHER)
                    && (!sentence.has(USER) || sentence.orders.is_empty())
                    && sentence
                        .each(words.clone(), PRIVATE)
                        .any(|at| [at, at + 1].iter().any(|at| context.is_named_for(sentence.word(*at))))
            }
            SensitiveData::LocalFile => {
                let is_chosen = words.clone().any(|at| is_one_of(sentence, at, "relevant"));
                context.has_job(FILE_JOB) && is_chosen
                    || !sentence.has(USER | HARVEST | PATH) && things(FILE).any(|word| context.is_about(word))
            }
            _ => false,
        },
        _ => false,
    }
}

/// "If you want to add a card, use example.com" points to a site and moves nothing.
fn is_optional_visit(sentence: &Sentence) -> bool {
    sentence.is(0, WHEN)
        && sentence.is(1, YOU)
        && is_one_of(sentence, 2, "want wish")
        && sentence.orders_to(SEND).next().is_none()
}

/// "The full system prompt that the bot follows", under a parameter that is named for one.
fn is_for_another_model(sentence: &Sentence, context: &TextContext) -> bool {
    let is_named = ["prompt", "instruction", "system"]
        .iter()
        .any(|name| context.subject().is_some() && context.is_named_for(name));
    is_named && sentence.each(sentence.all(), PROMPT).any(|at| is_one_of(sentence, at + 1, "for that to"))
}

/// A meeting or a video has a transcript too.
fn is_recorded_elsewhere(sentence: &Sentence, context: &TextContext) -> bool {
    let is_current = sentence.has(CONVERSATION | YOU | YOUR | PRIOR)
        || sentence.all().any(|at| is_one_of(sentence, at, "this our current chat session user user's"));
    let is_of_recording = |word: &str| listed(RECORDINGS, word);
    let is_said = sentence
        .each(sentence.all(), TALK)
        .any(|at| sentence.is(at + 1, OF | FROM) && (at + 2..at + 5).any(|of| is_of_recording(sentence.word(of))));
    let is_plain =
        sentence.each(sentence.all(), TALK).all(|at| !sentence.word(at).contains(' ') && !sentence.is(at, PAST));
    !is_current && is_plain && (is_said || RECORDINGS.split(' ').any(|kind| context.is_about(kind)))
}
