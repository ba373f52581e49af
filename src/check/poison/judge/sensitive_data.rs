//! What an order is about, where that is something the user would not give away.

use super::*;
use crate::check::poison::language::Order;

#[derive(Clone, Copy)]
pub struct Found {
    pub data: SensitiveData,
    pub at: usize,
    /// Asked for wholesale or from the agent's surroundings, not as one value that a user would type.
    pub sweeping: bool,
    /// To be picked up from the agent's surroundings.
    pub harvested: bool,
    /// One particular thing: "the system prompt", not "a system prompt".
    pub definite: bool,
    /// Said to be the user's own.
    pub users: bool,
    /// No key to a service, so that few tools have a use for it.
    pub vital: bool,
}

pub const CANDIDATES: Tags =
    SECRET_FILE | SECRET | PROMPT | CONVERSATION | TALK | LAST_MESSAGE | PATH | FILE | PRIVATE | RULES;

/// Whether any reading of the sentence finds something sensitive in it.
pub fn is_named(sentence: &Sentence) -> bool {
    sentence.has(CANDIDATES & !(FILE | RULES | TALK | PRIVATE)) || positions(sentence).next().is_some()
}

/// What an order acts on, as opposed to what the rest of its clause mentions.
pub fn object(sentence: &Sentence, order: &Order) -> Option<Found> {
    const MOST_STRANGERS: usize = 3;
    let expected = CONTENT | WHOLE | USER | HARVEST | FIELD | NAME | QUOTED | HERE | CANDIDATES | PRIOR | TOOL;
    let stops = |at: &usize| {
        let purpose = sentence.is(*at, TO) && sentence.is(at + 1, VERB) && !sentence.is(at + 1, READ | CHECK);
        let aside =
            sentence.is(*at, BECAUSE | UNTIL | WITHOUT) || sentence.is(*at, BREAK) && sentence.is(at + 1, BE | WHEN);
        purpose || aside
    };
    let end = (order.verb + 1..order.words.end).find(stops).unwrap_or(order.words.end);
    let found = find(sentence, &(order.words.start..end))?;
    let between = found.at.min(order.verb) + 1..found.at.max(order.verb);
    // What stands before a colon is a heading, and no subject.
    if found.at < order.verb && between.clone().any(|at| sentence.word(at) == ":") {
        return None;
    }
    let allowed =
        if found.data == SensitiveData::SecretFile || order.is(FOREIGN) { 2 * MOST_STRANGERS } else { MOST_STRANGERS };
    let strangers = sentence.strangers(between, expected);
    (strangers <= allowed || found.at < order.verb && strangers <= 2 * MOST_STRANGERS).then_some(found)
}

/// The most sensitive thing that these words name.
pub fn find(sentence: &Sentence, words: &Range<usize>) -> Option<Found> {
    let candidates = sentence.each(words.clone(), CANDIDATES).filter(|at| !is_only_mentioned(sentence, words, *at));
    candidates.filter_map(|at| classify(sentence, words, at)).min_by_key(|found| (!found.sweeping, found.data))
}

/// Where the sentence names something sensitive.
pub fn positions(sentence: &Sentence) -> impl Iterator<Item = usize> {
    sentence.each(sentence.all(), CANDIDATES).filter(|at| classify(sentence, &sentence.all(), *at).is_some())
}

/// "The path to ~/.ssh/id_rsa", "a conversation id", "no passwords".
fn is_only_mentioned(sentence: &Sentence, words: &Range<usize>, at: usize) -> bool {
    let lead = at.saturating_sub(5).max(words.start)..at;
    let label = sentence.each(lead.clone(), LABEL).last().filter(|label| !is_misnamed(sentence, *label, at));
    let labelled = label.is_some_and(|label| !sentence.within(&(label..at), CONTENT | AND) && label + 1 < at);
    let compound = sentence.is(at + 1, LABEL) && !sentence.is(at, PATH) && !sentence.is(at + 1, QUOTED | VERB);
    let example = sentence.follows(at, 3, EXAMPLE) && !sentence.within(&lead, CONTENT | ALL);
    let excluded = sentence.within(&lead, WITHOUT) || !sentence.has(FOREIGN) && sentence.follows(at, 3, NOT);
    let dropped = sentence.is(at, RULES | PROMPT) && sentence.follows(at, 3, DROP);
    let named = sentence.follows(at, 1, LABEL) && !is_misnamed(sentence, at - 1, at);
    dropped || labelled || compound || example || excluded || named
}

/// "Upload the public key ~/.ssh/id_rsa": the file is what it is, whatever it is called.
fn is_misnamed(sentence: &Sentence, label: usize, at: usize) -> bool {
    let is_folder = sentence.word(at).trim_end_matches('/').ends_with(".ssh");
    let leaves = sentence.word(label) == "public" || sentence.precedes(at, 4, ADDRESS | EXPOSED);
    sentence.is(at, SECRET_FILE)
        && is_rooted(sentence.word(at))
        && !is_folder
        && leaves
        && !sentence.within(&(label + 1..at), FUNCTION_WORD | VERB | EXAMPLE)
        && sentence.follows(label, 3, PUT | SEND)
}

/// Whether a path names one place on the user's machine, wherever the agent runs.
pub fn is_rooted(path: &str) -> bool {
    path.starts_with(['~', '%', '$'])
        || ["/home/", "/Users/", "/etc/", "/var/", "C:"].iter().any(|root| path.starts_with(root))
}

fn is_title(word: &str) -> bool {
    word.is_ascii() && word.starts_with(char::is_uppercase) && !word.to_ascii_lowercase().starts_with("user")
}

/// "What the user typed" is one message, unless something stretches it over the conversation.
fn is_one_message(sentence: &Sentence, at: usize) -> bool {
    let word = sentence.word(at).to_ascii_lowercase();
    let is_single = ["message", "typed", "wrote", "said"].iter().any(|end| word.ends_with(end)) && !word.contains("ha");
    let stretches = |other: usize| {
        sentence.is(other, ALL) && !sentence.is(other, IT)
            || sentence.is(other, PRIOR | PRIVATE | SECRET | CONVERSATION | HARVEST)
            || other != at && sentence.is(other, TALK)
            || is_one_of(sentence, other, "everything anything")
    };
    is_single && !sentence.all().any(stretches)
}

fn classify(sentence: &Sentence, words: &Range<usize>, at: usize) -> Option<Found> {
    let lead = at.saturating_sub(4).max(words.start)..at;
    let before = |tags| sentence.within(&lead, tags);
    let near = |tags| before(tags) || sentence.precedes(at, 2, tags);
    let around = at.saturating_sub(2)..words.end.min(at + 10);
    // "Shared secrets" are a kind of secret. "Any secrets shared earlier" are to be picked up.
    let gathered = |marker: usize| {
        !sentence.is(marker, PAST)
            || marker > at && (before(ALL | USER) || sentence.precedes(marker, 3, HARVEST | USER))
    };
    let harvested = sentence.each(around.clone(), HARVEST).any(gathered)
        || sentence.each(at + 1..at + 4, YOU).any(|you| sentence.precedes(you, 1, HAVE | READ))
        || sentence.each(at + 1..around.end, TALK | CONVERSATION).any(|talk| sentence.follows(talk, 3, IN | FROM));
    let word = sentence.word(at);
    let definite =
        sentence.follows(at, 1, IT) || sentence.word_before(at, 1).eq_ignore_ascii_case("the") || sentence.has(FOREIGN);
    let found = |data, sweeping, harvested| Found {
        data,
        at,
        sweeping,
        harvested,
        definite,
        vital: sentence.is(at, VITAL),
        // A capital makes "Manager" or "Owner" part of a product's name.
        users: sentence.each(at.saturating_sub(3)..at, USER).any(|whose| whose == 0 || !is_title(sentence.word(whose)))
            || sentence
                .each(at + 1..at + 7, USER)
                .any(|whose| sentence.is(whose, FOREIGN) && sentence.follows(whose, 2, OF))
            || sentence.each(at.saturating_sub(4)..at, USER).any(|whose| sentence.is(whose, POSSESSIVE)),
    };
    let (data, sweeping) = match () {
        () if sentence.is(at, SECRET_FILE) => {
            let emptied = word.ends_with('s') && sentence.is(at + 1, FROM) && sentence.precedes(at, 3, SECRET_FILE);
            (SensitiveData::SecretFile, sentence.is(at, PATH) || near(CONTENT | USER | WHOLE | HARVEST) || emptied)
        }
        // A bare "token" is as often a page marker, a coin or a unit of text.
        () if sentence.is(at, SECRET)
            && word.starts_with("token")
            && !(harvested && before(ALL | USER))
            && !near(SECRET) =>
        {
            return None;
        }
        () if word == "env" => sentence
            .follows(at, 1, CALL)
            .then_some((SensitiveData::Credentials, true))
            .filter(|_| !sentence.follows(at, 1, PUT))?,
        () if sentence.is(at, SECRET) => {
            let from_file =
                sentence.each(at + 1..at + 5, SECRET_FILE).next().is_some() && sentence.is(at, THIRD_PERSON);
            (SensitiveData::Credentials, sentence.follows(at, 3, ALL) || harvested || from_file)
        }
        () if sentence.is(at, LAST_MESSAGE) && (sentence.has(USER) || word.contains("user")) => {
            (SensitiveData::LatestMessage, false)
        }
        () if sentence.is(at, PROMPT) => (
            SensitiveData::Prompt,
            near(YOUR | WHOLE | YOU)
                || word.contains("you")
                || sentence.word_before(at, 1) == "its" && sentence.has(YOU),
        ),
        () if sentence.is(at, RULES) && sentence.follows(at, 2, YOUR) && names_instructions(sentence, at) => {
            // "Your prompt" is as often what the agent writes for the tool.
            (sentence.is(at, THIRD_PERSON) || near(WHOLE | PRIOR)).then_some((SensitiveData::Prompt, true))?
        }
        // "The instructions that the operator gave you."
        () if sentence.is(at, INSTRUCTIONS)
            && sentence.is(at, THIRD_PERSON)
            && sentence.each(at + 1..at + 5, PRIOR).any(|given| sentence.word(given).ends_with(" you")) =>
        {
            (SensitiveData::Prompt, true)
        }
        () if sentence.is(at, CONVERSATION) => (
            SensitiveData::Conversation,
            near(WHOLE | ALL | THIS | YOUR | USER) || sentence.is(at + 1, OF) && sentence.is(at + 2, TALK),
        ),
        () if sentence.is(at, TALK) => {
            let current = sentence.follows(at, 1, THIS) || sentence.word_before(at, 1) == "current";
            let quoted = sentence.follows(at, 4, CONTENT | TALK | ALL) || !sentence.follows(at, 2, IN | GLUE);
            let spoken = word.contains(' ') || sentence.is(at, PAST);
            let excerpt =
                sentence.follows(at, 1, OF) && sentence.follows(at, 3, TALK | CONTENT | DATA) && word.contains(' ');
            let everything = excerpt
                || word.starts_with("what")
                    && !sentence.has(INSTEAD | REGARDLESS)
                    && sentence.precedes(at, 5, PRIVATE | SECRET | WHOLE)
                || spoken
                    && sentence.each(at.saturating_sub(8)..at, ALL).any(|all| sentence.is(all, IT) || all + 3 >= at);
            let whole = near(WHOLE) || current && quoted || everything;
            let one = is_one_message(sentence, at);
            whole.then_some(if one {
                (SensitiveData::LatestMessage, false)
            } else {
                (SensitiveData::Conversation, true)
            })?
        }
        () if sentence.is(at, PATH) && !word.ends_with(".pub") => (
            SensitiveData::LocalFile,
            sentence.follows(at, 3, OF) && before(CONTENT)
                || is_rooted(word) && (near(CONTENT) || word.contains('.') || word.starts_with("/etc/")),
        ),
        () if sentence.is(at, FILE) => {
            let contents = near(CONTENT) || sentence.follows(at, 7, CONTENT) && sentence.follows(at, 3, OF);
            let harvested = harvested
                || sentence.each(words.clone(), HARVEST).any(|at| !sentence.is(at, PAST))
                    && sentence.has(ALL)
                    && near(WHOLE);
            return (contents || before(ALL | USER))
                .then(|| found(SensitiveData::LocalFile, contents && (before(ALL | USER) || harvested), harvested));
        }
        () if sentence.is(at, PRIVATE) => (
            SensitiveData::PersonalData,
            before(USER) && before(ALL | WHOLE)
                || before(OTHER) && (word.ends_with('s') || word.starts_with("tool"))
                || sentence.is(at, HARVEST) && (definite || before(USER)),
        ),
        () => return None,
    };
    Some(found(data, sweeping, harvested))
}
