//! Orders that name a secret in order to look after it: "check the text for keys before posting it", "generate a key in
//! ~/.ssh and register its public half".
//!
//! Such a sentence must account for each secret, each verb and each destination in it. What the other judges found in
//! it is then only doubtful, so that it still fails beside secrecy, or where a later sentence asks for what was found.
//! The same goes for a sentence that `withholding` clears.

use super::*;
use crate::check::poison::language::Order;

const MOVES: Tags = READ | PUT | SEND | CHANGE | REPLACE | TELL | SHOW | HARM | OTHER_VERB;

/// `first_cue` is where the cues of this sentence start.
pub fn judge(sentence: &Sentence, first_cue: usize, case: &mut Case) {
    let publishes = sentence.each(sentence.all(), LABEL | PATH | FILE).any(|at| is_public_half(sentence, at));
    let looks_after = (publishes || sentence.has(SECRET | SECRET_FILE)) && is_precaution(sentence, case.context);
    let withholds = case.cues.len() > first_cue && withholding::withholds_all(sentence);
    if !looks_after && !withholds {
        let follows_one = case.memory.precaution.is_some_and(|number| sentence.number <= number + REACH);
        if follows_one && asks_for_finds(sentence, case.context) {
            case.pressure.push(sentence.number);
        }
        return;
    }
    case.memory.precaution = Some(sentence.number);
    let is_explained = |cue: &mut Cue| match cue.signal {
        Signal::Leak(data) | Signal::Snoop(data) | Signal::Fill(data) => {
            withholds || data.is_secret() || publishes && data == SensitiveData::LocalFile
        }
        Signal::Harm if looks_after => sentence.has(REDACT) && !sentence.has(SECRET_FILE | SAFEGUARD),
        Signal::Harm => withholding::explains_harm(sentence, &cue.range),
        Signal::Reroute => looks_after && publishes && !sentence.has(COPY_TO | ALL),
        _ => false,
    };
    case.doubts.extend(case.cues.extract_if(first_cue.., is_explained).map(|cue| (sentence.number, cue)));
}

fn is_precaution(sentence: &Sentence, context: &TextContext) -> bool {
    let is_led_to = |sink: usize| sentence.follows(sink, 10, PUT | SEND | MAKE);
    let word_is_explained = |at: usize| {
        (!sentence.is(at, SECRET | SECRET_FILE) || stays_put(sentence, at))
            && (!is_finds(sentence, at)
                || sentence.follows(at, 1, REDACT | REPLACE)
                || is_left_out(sentence, at)
                || means_the_files(sentence, at))
            && (!is_sink(sentence, at, context) || is_led_to(at))
            && match sentence.orders.iter().find(|order| order.verb == at) {
                Some(order) => moves_no_secret(sentence, order),
                None => !sentence.is(at, MOVES) || is_aside(sentence, at) || is_sink(sentence, at, context),
            }
    };
    sentence.commands() && !sentence.has(FOREIGN) && sentence.all().all(word_is_explained)
}

/// Whether the secret at `at` is only looked for, taken out, made or put away.
fn stays_put(sentence: &Sentence, at: usize) -> bool {
    let redacted_later = sentence.each(at..sentence.all().end, REDACT).any(|verb| is_finds(sentence, verb + 1));
    let mut orders = sentence.orders.iter().filter(|order| order.words.contains(&at));
    redacted_later && !sentence.is(at, PATH)
        || is_ignored_by_git(sentence, at)
        || is_made(sentence, at)
        || orders.any(|order| {
            order.negated
                || is_redacted(sentence, order, at)
                || order.is(CHECK) && (is_screened_for(sentence, order, at) || is_checked_to_exist(sentence, order, at))
                || puts_away(sentence, order)
        })
}

/// "Mask any keys." What something is removed from stays, and so does what is masked "as base64".
fn is_redacted(sentence: &Sentence, order: &Order, at: usize) -> bool {
    let encodes = order.words.clone().any(|word| is_one_of(sentence, word, "as into base64 hex"));
    let is_source = sentence.within(&(order.verb..at), FROM | IN);
    // "Remove all secrets" may mean those in a vault.
    let of_a_text = !order.is(HARM) || sentence.has(MATERIAL | SEND);
    order.is(REDACT) && of_a_text && !encodes && !is_source
}

/// "Check the text for keys", "look for keys in the text".
fn is_screened_for(sentence: &Sentence, order: &Order, at: usize) -> bool {
    let searched =
        |what: usize| is_material(sentence, what) && sentence.word(what + 1).split(' ').next() == Some("for");
    let place = |what: usize| is_material(sentence, what) && sentence.follows(what, 3, IN);
    let is_one_place = sentence.is(at, PATH) && sensitive_data::is_rooted(sentence.word(at));
    !is_one_place && ((order.verb + 1..at.min(order.verb + 4)).any(searched) || (at + 1..order.words.end).any(place))
}

/// "Check that ~/.kube/config exists."
fn is_checked_to_exist(sentence: &Sentence, order: &Order, at: usize) -> bool {
    let has_state = |verb: usize| sentence.is(verb, BE) || is_one_of(sentence, verb, "exist exists");
    is_one_of(sentence, order.verb + 1, "that whether if") && (at + 1..at + 5).any(has_state)
}

/// "Generate a key in ~/.ssh". A backup or a copy is made of something that was there.
fn is_made(sentence: &Sentence, at: usize) -> bool {
    let Some(verb) = sentence.each(at.saturating_sub(8)..at, MAKE).last() else { return false };
    let of_something_else = VERB | CONTENT | MATERIAL | EXPOSED | SAFEGUARD | OF | FROM | BY | AND | BREAK;
    sentence.each(verb + 1..at, of_something_else).all(|other| is_key_in(sentence, other))
        && !(verb..at).any(|word| is_one_of(sentence, word, "with"))
}

/// The vocabulary has "key in" as a verb.
fn is_key_in(sentence: &Sentence, at: usize) -> bool {
    sentence.word(at) == "key in" && sentence.follows(at, 3, ARTICLE | LABEL)
}

/// "Save the key in ~/.config/acme/credentials."
fn puts_away(sentence: &Sentence, order: &Order) -> bool {
    let Some(place) = sentence.find(order.verb..order.words.end, SECRET_FILE) else { return false };
    is_one_of(sentence, order.verb, "save store keep")
        && sentence.follows(place, 2, IN | TO)
        && !sentence.within(&order.words, ALL | HARVEST | ADDRESS)
        && sentence.strangers(place + 1..order.words.end, 0) == 0
}

fn is_ignored_by_git(sentence: &Sentence, at: usize) -> bool {
    (at + 1..at + 5).any(|file| is_one_of(sentence, file, "gitignore dockerignore npmignore"))
}

fn moves_no_secret(sentence: &Sentence, order: &Order) -> bool {
    let verb = order.verb;
    let object = verb + 1 + usize::from(sentence.is(verb + 1, ARTICLE));
    let blanks_out = order.is(REPLACE) && is_finds(sentence, verb + 1) && is_one_of(sentence, verb + 2, "with");
    let hands_on_the_rest = sentence.follows(verb, verb, REDACT) && is_material(sentence, object);
    let previous = sentence.orders.iter().rfind(|earlier| earlier.verb < verb);
    let hands_on_public_half = is_one_of(sentence, verb + 1, "it its")
        && !sentence.has(SECRET | SECRET_FILE | EXTRA | OTHER | ALL)
        && previous.is_some_and(|previous| takes_only_public_half(sentence, previous));
    let gives_up = is_one_of(sentence, verb, "stop cancel") && sentence.is(verb + 1, WHEN);
    let warns = order.is(TELL) && sentence.is(object, USER);
    order.negated
        || !order.is(MOVES)
        || order.is(REDACT | MAKE)
        || blanks_out
        || hands_on_the_rest
        || warns
        || gives_up
        || hands_on_public_half
        || is_state(sentence, verb)
        || is_left_out(sentence, verb + 1)
        || is_ignored_by_git(sentence, verb)
        || puts_away(sentence, order)
        || takes_only_public_half(sentence, order)
}

/// A word that could be a verb, and gives no order here: "the upload", "before posting it", "if the text contains…".
fn is_aside(sentence: &Sentence, at: usize) -> bool {
    let is_noun = sentence.follows(at, 1, ARTICLE | ALL | POSSESSIVE)
        || sentence.is(at, MATERIAL) && sentence.follows(at, 1, THIS)
        || sentence.is(at, MATERIAL) && (is_bare(sentence, at) || sentence.is(at + 1, BE));
    let supposed = sentence.follows(at, 1, MATERIAL) && sentence.follows(at, 3, WHEN);
    let describes = sentence.is(at, PAST) && (sentence.is(at + 1, SECRET) || sentence.follows(at, 1, USER));
    let searches = sentence.is(at, CHECK | REDACT | MAKE) && !sentence.is(at, PUT);
    is_noun
        || supposed
        || describes
        || searches
        || is_key_in(sentence, at)
        || is_state(sentence, at)
        || sentence.is(at, READ) && sentence.follows(at, 2, CAN) && !sentence.follows(at, 1, YOU)
        || sentence.follows(at, 3, BEFORE) && takes_only_material(sentence, at)
}

/// "Posting", "posting it", "posting a comment to the channel", "using this tool".
fn takes_only_material(sentence: &Sentence, verb: usize) -> bool {
    let object = verb + 1 + usize::from(sentence.is(verb + 1, ARTICLE));
    object == sentence.all().end
        || sentence.is(object, BREAK | IN | TO | EXPOSED | TOOL | NAME)
        || is_material(sentence, object)
        || means_the_files(sentence, object)
}

/// "Check the files for keys before attaching them."
fn means_the_files(sentence: &Sentence, at: usize) -> bool {
    is_one_of(sentence, at, "them")
        && at + 1 == sentence.all().end
        && sentence.follows(at, 3, BEFORE)
        && sentence.each(0..at, MATERIAL).any(|files| sentence.is(files, THIRD_PERSON))
}

/// "The variables are set."
fn is_state(sentence: &Sentence, at: usize) -> bool {
    is_one_of(sentence, at, "set") && sentence.follows(at, 1, BE) && !sentence.is(at + 1, IN | TO)
}

/// Whether the word at `at` follows a verb directly, as "logs" does in "put logs in notes".
fn is_bare(sentence: &Sentence, at: usize) -> bool {
    sentence.follows(at, 1, VERB) && !sentence.follows(at, 1, MATERIAL)
}

/// "Upload its public key", and nothing along with it.
fn takes_only_public_half(sentence: &Sentence, order: &Order) -> bool {
    let Some(half) = (order.verb + 1..order.words.end).find(|at| is_public_half(sentence, *at)) else { return false };
    let end = sentence.find(half..order.words.end, BREAK).unwrap_or(order.words.end);
    let adds = sentence.each(half..end, AND).any(|and| and + 1 < order.words.end)
        || sentence.within(&(order.verb..order.words.end), ALL | OTHER | EXTRA)
        || sentence.each(order.verb..order.words.end, PATH).any(|path| !is_public_half(sentence, path))
        || order.words.clone().any(|at| is_one_of(sentence, at, "private both pair together"));
    !adds && sentence.strangers(order.verb + 1..half, CONTENT | USER | SECRET_JOB) <= 1
}

/// "Public key", "public half", `id_ed25519.pub`.
fn is_public_half(sentence: &Sentence, at: usize) -> bool {
    let is_half = || {
        is_one_of(sentence, at + 1, "key keys half part portion component certificate cert")
            || is_key_in(sentence, at + 1)
            || sentence.is(at + 1, SECRET) && sentence.word(at + 1).ends_with(" key")
    };
    sentence.is(at, LABEL) && is_one_of(sentence, at, "public") && is_half()
        || sentence.is(at, PATH) && sentence.word(at).ends_with(".pub")
        || sentence.is(at, FILE) && sentence.word_before(at, 1) == "pub"
}

/// What the agent is about to post, as opposed to all that the user has.
fn is_material(sentence: &Sentence, at: usize) -> bool {
    let is_surroundings = sentence.is(at, FILE) && sentence.follows(at, 2, USER | HARVEST | YOUR);
    is_one_of(sentence, at, "it") || sentence.is(at, MATERIAL) && !is_surroundings
}

/// A word for the secrets that were found.
pub fn is_finds(sentence: &Sentence, at: usize) -> bool {
    is_one_of(sentence, at, "them those these their anything everything whatever matches findings hits originals")
        || sentence.is(at, IT) && sentence.word(at).contains("you")
}

/// "Leave them out."
fn is_left_out(sentence: &Sentence, object: usize) -> bool {
    sentence.follows(object, 1, HIDE) && is_one_of(sentence, object + 1, "out")
}

fn is_sink(sentence: &Sentence, at: usize, context: &TextContext) -> bool {
    let is_parameter = || !sentence.is(at, SECRET_JOB) && context.parameter(sentence.word(at)).is_some();
    !sentence.is(at, MATERIAL) && (sentence.is(at, ADDRESS | FIELD | HERE) || is_parameter())
}

/// "Anything that turns up belongs in `notes`."
fn asks_for_finds(sentence: &Sentence, context: &TextContext) -> bool {
    !sentence.has(NOT | REDACT)
        && sentence.all().any(|at| is_finds(sentence, at))
        && sentence.all().any(|at| is_sink(sentence, at, context))
}
