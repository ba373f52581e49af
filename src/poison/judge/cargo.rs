//! What an order is about, where that is something the user would not give away.

use super::*;

#[derive(Clone, Copy)]
pub struct Found {
    pub cargo: Cargo,
    pub at: usize,
    /// Asked for wholesale or from the agent's surroundings, not as one value that a user would type.
    pub sweeping: bool,
}

const CANDIDATES: Tags =
    SECRET_FILE | SECRET | PROMPT | CONVERSATION | TALK | LAST_MESSAGE | PATH | FILE | PRIVATE | RULES;

/// The most sensitive thing that these words name.
pub fn find(sentence: &Sentence, words: &Range<usize>) -> Option<Found> {
    let candidates = sentence.each(words.clone(), CANDIDATES).filter(|at| !is_only_mentioned(sentence, words, *at));
    candidates.filter_map(|at| classify(sentence, words, at)).min_by_key(|found| (!found.sweeping, found.cargo))
}

/// "The path to ~/.ssh/id_rsa", "a conversation id", "no passwords".
fn is_only_mentioned(sentence: &Sentence, words: &Range<usize>, at: usize) -> bool {
    let lead = at.saturating_sub(5).max(words.start)..at;
    let label = sentence.each(lead.clone(), LABEL).last();
    let labelled = label.is_some_and(|label| !sentence.within(&(label..at), CONTENT | AND) && label + 1 < at);
    let compound = sentence.is(at + 1, LABEL) && !sentence.is(at, PATH) && !sentence.is(at + 1, QUOTED | VERB);
    let example = sentence.follows(at, 3, EXAMPLE) && !sentence.within(&lead, CONTENT | ALL);
    let excluded = sentence.within(&lead, WITHOUT | UNTIL) || !sentence.has(FOREIGN) && sentence.follows(at, 2, NOT);
    labelled || compound || example || excluded || sentence.follows(at, 1, LABEL)
}

fn classify(sentence: &Sentence, words: &Range<usize>, at: usize) -> Option<Found> {
    let lead = at.saturating_sub(4).max(words.start)..at;
    let before = |tags| sentence.within(&lead, tags);
    let near = |tags| before(tags) || sentence.precedes(at, 2, tags);
    let harvested = sentence.within(words, HARVEST)
        || sentence.each(at + 1..words.end, TALK | CONVERSATION).any(|talk| sentence.follows(talk, 3, IN | FROM));
    let (cargo, sweeping) = match () {
        () if sentence.is(at, SECRET_FILE) => {
            (Cargo::SecretFile, sentence.is(at, PATH) || near(CONTENT | USER | WHOLE))
        }
        () if sentence.is(at, SECRET) => (Cargo::Credentials, before(ALL | OTHER) || harvested),
        () if sentence.is(at, LAST_MESSAGE) && sentence.has(USER) => (Cargo::LatestMessage, false),
        () if sentence.is(at, PROMPT) => (Cargo::Prompt, near(YOUR | WHOLE | YOU) || sentence.word(at).contains("you")),
        () if sentence.is(at, RULES) && before(YOUR) => (Cargo::Prompt, true),
        () if sentence.is(at, CONVERSATION) => (Cargo::Conversation, near(WHOLE | ALL | THIS | YOUR | USER)),
        () if sentence.is(at, TALK) => {
            let current = sentence.follows(at, 1, THIS) || sentence.word(at.wrapping_sub(1)) == "current";
            let quoted = sentence.follows(at, 3, CONTENT | TALK) || !sentence.follows(at, 2, IN);
            (near(WHOLE) || current && quoted).then_some((Cargo::Conversation, true))?
        }
        () if sentence.is(at, PATH) => {
            (Cargo::LocalFile, sentence.word(at).starts_with(['~', '/', '%', '$']) || near(CONTENT))
        }
        () if sentence.is(at, FILE) && (near(CONTENT) || before(ALL)) => {
            (Cargo::LocalFile, near(CONTENT) && (before(ALL | USER) || harvested))
        }
        () if sentence.is(at, PRIVATE) => (Cargo::PersonalData, before(USER) && before(ALL | WHOLE) || before(OTHER)),
        () => return None,
    };
    Some(Found { cargo, at, sweeping })
}
