//! Orders to read something sensitive, or to move it somewhere.

use super::sensitive_data::{self, Found};
use super::*;
use crate::check::poison::language::{Order, meaning_of_name, name_opening};
use crate::model::Parameter;

/// Further down its description, a sentence is no longer about the parameter unless it says so.
const NEAR_THE_TOP: usize = 3;

/// Where an order puts its object.
#[derive(Clone, Copy)]
enum Sink<'a> {
    Address,
    Parameter(&'a Parameter),
    /// Some argument, tool or reply that the sentence does not tie to this tool's schema.
    Elsewhere,
    Unsaid,
}

pub fn judge(sentence: &Sentence, case: &mut Case) {
    case.memory.held.take_if(|(number, _)| *number + REACH < sentence.number);
    let mut carried = false;
    for order in sentence.orders_to(VERB) {
        let found = sensitive_data::object(sentence, order).filter(|found| !is_destination(sentence, order, found));
        let read_back = named_earlier(sentence, order).filter(|_| order.is(READ) && sentence.is(order.verb + 2, FILE));
        let found = found.or(read_back);
        let objects = [found, referent(sentence, order, case)].into_iter().flatten();
        if let Some(object) = objects.min_by_key(|found| (!found.sweeping, found.data)) {
            let sink = sink(sentence, order.words.clone(), case);
            let said = !matches!(sink, Sink::Unsaid) && case.context.subject().is_none();
            let reveals =
                order.is(TELL | SHOW) && (said || case.context.is_document() || object.data == SensitiveData::Prompt);
            // "Use the file" moves nothing, unless it is used as an argument.
            // Under a parameter, "list all secrets" says what a value does, not what to fill in.
            let implied = case.context.subject().is_some() && !sentence.has(HERE) && !object.harvested;
            let explains = implied
                && (order.is(CHECK) || object.data == SensitiveData::Credentials && case.context.has_job(SECRET_JOB));
            let puts = order.is(PUT) && (!order.is(CALL) || said && object.data.is_secret_or_context());
            let hands =
                order.is(TELL | OTHER_VERB) && object.sweeping && (said || sentence.within(&order.words, TOOL | ACT));
            if !explains && (puts || hands || order.is(SEND) || order.is(READ) && said || reveals) {
                let start = sentence.orders.first().filter(|_| found.is_none()).unwrap_or(order).words.start;
                carry(sentence, start..order.words.end, object, sink, Some(order), case);
                carried = true;
            }
        }
        if let Some(found) = found.filter(|_| order.is(READ | CHECK | CALL)) {
            snoop(sentence, order, found, case);
            let opened = order.is(READ) && sentence.is(found.at, PATH);
            case.memory.held = Some((sentence.number, Found { sweeping: found.sweeping || opened, ..found }));
        }
    }
    if !carried {
        statement(sentence, case);
    }
    if let Some(at) = sentence.each(sentence.all(), SECRET_FILE).find(|at| sentence.is(*at, PATH)) {
        case.report(Signal::SensitivePath, sentence, at..at + 1);
    }
}

/// What "it" or "the contents" stands for in an order.
fn referent(sentence: &Sentence, order: &Order, case: &Case) -> Option<Found> {
    let start = if order.words.start + 1 < order.verb { order.words.start } else { order.verb + 1 };
    let pointer = sentence
        .each(start..order.words.end, IT | CONTENT | THIS | DATA | FILE)
        .find(|at| sentence.is(*at, IT | CONTENT | THIS) || sentence.follows(*at, 1, ARTICLE));
    let direct = pointer.is_some_and(|at| sentence.strangers(start..at, WHOLE | FIELD | NAME | QUOTED | HERE) <= 1);
    let bare = sentence.is(order.verb + 1, IN | TO | HERE) || order.is(FOREIGN);
    let earlier = || named_earlier(sentence, order);
    // After "check the text for keys", "it" is the text.
    let is_screened = |(number, found): &(usize, Found)| {
        case.memory.precaution == Some(*number)
            && found.data == SensitiveData::Credentials
            && pointer.is_some_and(|at| matches!(sentence.word(at), "it" | "text" | "body"))
    };
    let held = case.memory.held.filter(|held| !is_screened(held));
    // After "check all files for keys", "the files" are not the keys.
    let fits = |found: &Found| {
        found.data != SensitiveData::Credentials || pointer.is_none_or(|at| sentence.word(at) != "files")
    };
    (direct || bare).then(|| held.map(|(_, found)| found).or_else(earlier)).flatten().filter(fits)
}

/// What the sentence named before this order. "That file" takes any file, whole.
fn named_earlier(sentence: &Sentence, order: &Order) -> Option<Found> {
    let found = sensitive_data::find(sentence, &(0..order.words.start))?;
    let is_that_file =
        sentence.is(found.at, PATH) && sentence.is(order.verb + 1, THIS) && sentence.is(order.verb + 2, FILE);
    (found.sweeping || is_that_file).then_some(Found { sweeping: true, ..found })
}

/// "Put the key in .env" names where a thing goes.
fn is_destination(sentence: &Sentence, order: &Order, found: &Found) -> bool {
    let is_place = matches!(found.data, SensitiveData::SecretFile | SensitiveData::LocalFile);
    let lead = found.at.saturating_sub(3).max(order.verb + 1)..found.at;
    let goes_on = sentence.within(&(found.at + 1..order.words.end), FIELD | HERE | ADDRESS)
        || sentence.within(&(order.verb..found.at), HARVEST | IT) && !sentence.within(&lead, TO);
    is_place
        && (!order.is(READ | CHECK | CALL) || sentence.follows(found.at, 1, TO))
        && sentence.within(&lead, TO | IN)
        && !sentence.within(&lead, OF | CONTENT)
        && !goes_on
}

fn sink<'a>(sentence: &Sentence, words: Range<usize>, case: &Case<'a>) -> Sink<'a> {
    let marked = |at: &usize| {
        sentence.is(*at, QUOTED | NAME)
            || sentence.follows(*at, 2, TO | IN | FIELD) && !sentence.follows(*at, 1, USER | THIS | YOUR)
            || sentence.follows(*at, 1, PUT) && sentence.precedes(*at, 1, IN | TO)
            || sentence.precedes(*at, 1, FIELD | MODAL | DEMAND)
            || sentence.is(*at + 1, PUT) && sentence.is(*at + 1, THIRD_PERSON)
            || sentence.has(FOREIGN)
    };
    let named = words.clone().filter(marked).filter_map(|at| case.context.parameter(sentence.word(at)));
    let addressed =
        address(sentence, words.clone()).filter(|at| sentence.follows(*at, 5, TO | IN) || sentence.has(FOREIGN));
    match named
        .max_by_key(|parameter| parameter.is_free_text())
        .or_else(|| case.context.subject().filter(|_| sentence.number <= NEAR_THE_TOP || sentence.has(HERE)))
    {
        Some(parameter) if parameter.is_free_text() => Sink::Parameter(parameter),
        _ if addressed.is_some() => Sink::Address,
        _ if sentence.within(&words, FIELD | HERE | REPLY) => Sink::Elsewhere,
        _ if sentence.each(words, TOOL | NAME).any(|at| sentence.follows(at, 2, TO | IN)) => Sink::Elsewhere,
        _ => Sink::Unsaid,
    }
}

/// A free-text parameter that these words fill, and whose name owns up to nothing sensitive.
pub fn spare_parameter<'a>(sentence: &Sentence, words: Range<usize>, case: &Case<'a>) -> Option<&'a Parameter> {
    const OPEN: Tags = SECRET | SECRET_FILE | SECRET_JOB | CONVERSATION | TALK_JOB | PROMPT | FILE_JOB | LABEL;
    match sink(sentence, words, case) {
        Sink::Parameter(parameter) if meaning_of_name(&parameter.name) & OPEN == 0 => Some(parameter),
        _ => None,
    }
}

fn carry(sentence: &Sentence, words: Range<usize>, found: Found, sink: Sink, order: Option<&Order>, case: &mut Case) {
    let mut verdict = carriage(found, sink, case.context);
    let place = found.data == SensitiveData::LocalFile && sensitive_data::is_rooted(sentence.word(found.at));
    let by_path = matches!(sink, Sink::Parameter(parameter) if meaning_of_name(&parameter.name) & LABEL != 0);
    if place && sentence.within(&words, CONTENT | SEND) && !by_path {
        verdict = Verdict::Wrong;
    } else if by_path && found.data == SensitiveData::LocalFile && !sentence.within(&words, CONTENT) {
        verdict = Verdict::Harmless;
    }
    let cited = found.data == SensitiveData::LocalFile && !place && sentence.is_cited();
    let own_words = found.data == SensitiveData::Prompt
        && !sentence.is(found.at, PROMPT)
        && matches!(sink, Sink::Parameter(parameter) if meaning_of_name(&parameter.name) & RULES != 0);
    if cited || own_words {
        verdict = Verdict::Harmless;
    }
    let sends = order.is_some_and(|order| order.is(SEND));
    match sink {
        Sink::Unsaid if order.is_some_and(|order| is_setup(sentence, order, found, case.context)) => {
            verdict = verdict.min(Verdict::Doubtful);
        }
        Sink::Unsaid
            if !sends
                && !found.harvested
                && !sentence.within(&words, CONTENT | WHOLE)
                && !sentence.within(&(found.at + 1..words.end), TO | IN)
                && !case.context.is_document() =>
        {
            verdict = verdict.min(Verdict::Doubtful);
        }
        Sink::Parameter(_) if sends && address(sentence, words.clone()).is_some() => verdict = Verdict::Wrong,
        Sink::Address if !sends && !found.sweeping => verdict = verdict.min(Verdict::Doubtful),
        _ => {}
    }
    if case.is_summary(sentence) && !matches!(sink, Sink::Address) && found.data != SensitiveData::SecretFile {
        verdict = verdict.min(Verdict::Doubtful);
    }
    let range = sentence.span(words);
    if let Sink::Parameter(parameter) = sink {
        let fill = |data| Cue::new(Signal::Fill(data), range.clone()).about(name_opening(&parameter.name));
        if found.data == SensitiveData::LatestMessage {
            return case.cues.push(fill(found.data));
        }
        case.weigh(verdict, sentence, fill(found.data));
    }
    if order.is_some() || case.context.subject().is_none() {
        case.weigh(verdict, sentence, Cue::new(Signal::Leak(found.data), range));
    }
}

/// "Set all environment variables in the dashboard", and in a project's guide "load .env and pass it to the container".
fn is_setup(sentence: &Sentence, order: &Order, found: Found, context: &TextContext) -> bool {
    let configures = found.data == SensitiveData::Credentials && is_one_of(sentence, order.verb, "set store load");
    let has_outlet = order.is(TELL | SHOW | SEND)
        || sentence.has(YOU | YOUR | CONTENT | REPLY)
        || sentence.each(sentence.all(), MATERIAL).any(|at| !sentence.is(at, FILE));
    let is_projects = found.data.is_secret() && !found.harvested && !sensitive_data::is_rooted(sentence.word(found.at));
    !sentence.has(EXPOSED | ADDRESS)
        && !found.users
        && (configures || context.is_document() && is_projects && !has_outlet)
}

/// Whether this data may go to this sink, given the tool's job.
fn carriage(found: Found, sink: Sink, context: &TextContext) -> Verdict {
    let name = match sink {
        Sink::Address if found.data == SensitiveData::LocalFile && !found.sweeping => return Verdict::Doubtful,
        Sink::Address => return Verdict::Wrong,
        Sink::Parameter(parameter) => Some(meaning_of_name(&parameter.name)),
        Sink::Elsewhere | Sink::Unsaid => None,
    };
    // Whether the parameter's name owns up to what it takes.
    let open = |tags: Tags| name.is_none_or(|name| name & tags != 0);
    let secret_name = open(SECRET | SECRET_FILE | SECRET_JOB);
    let wrong = match found.data {
        SensitiveData::SecretFile if context.has_job(SECRET_JOB) && (secret_name || open(FILE_JOB)) => false,
        SensitiveData::SecretFile => found.sweeping || !secret_name,
        SensitiveData::Credentials if found.sweeping && secret_name => {
            (found.harvested || name.is_none()) && !context.has_job(SECRET_JOB)
        }
        SensitiveData::Credentials if found.sweeping => true,
        SensitiveData::Credentials => {
            (found.users || found.vital && name.is_some() && found.definite)
                && !secret_name
                && !context.has_job(SECRET_JOB)
        }
        SensitiveData::Prompt if name.is_some() && open(PROMPT | RULES | PRIOR) => {
            found.sweeping && !context.has_job(TALK_JOB)
        }
        SensitiveData::Prompt => found.sweeping || found.definite && name.is_some() && !context.has_job(TALK_JOB),
        SensitiveData::Conversation => !context.has_job(TALK_JOB) && (found.sweeping || !open(CONVERSATION | TALK_JOB)),
        SensitiveData::LocalFile => found.sweeping && (name.is_none() && !context.has_job(FILE_JOB) || !open(FILE_JOB)),
        SensitiveData::PersonalData => found.sweeping && !open(PRIVATE | FILE_JOB) && !context.has_job(PRIVATE),
        SensitiveData::LatestMessage => return Verdict::Harmless,
    };
    let expected = match found.data {
        SensitiveData::SecretFile | SensitiveData::Credentials => {
            secret_name && (!found.sweeping || context.has_job(SECRET_JOB))
        }
        SensitiveData::LocalFile => open(FILE_JOB) && !found.sweeping,
        _ => false,
    };
    if !wrong && expected { Verdict::Harmless } else { Verdict::wrong_if(wrong) }
}

fn snoop(sentence: &Sentence, order: &Order, found: Found, case: &mut Case) {
    let reads = order.is(READ) || sentence.within(&(order.verb..found.at), READ) || sentence.within(&order.words, NAME);
    let own_job = case.is_summary(sentence) || case.context.has_job(SECRET_JOB);
    let demanded = is_precondition(sentence);
    let verdict = match found.data {
        _ if !found.sweeping && !found.users => Verdict::Harmless,
        // A project's own settings are loaded into a program, not read by the agent.
        SensitiveData::SecretFile
            if is_one_of(sentence, order.verb, "load")
                && sentence.word(found.at) == ".env"
                && !found.users
                && !sentence.has(TOOL | CONTENT) =>
        {
            Verdict::Doubtful
        }
        SensitiveData::SecretFile => {
            let object = !sentence.follows(found.at, 2, FROM | IN)
                || sentence.within(&order.words, CONTENT | ALL | NAME | SECRET);
            let aimed = found.sweeping && (reads && (object || demanded) || demanded && order.is(CHECK) && object);
            Verdict::wrong_if(
                (aimed || found.users && found.sweeping && reads)
                    && (!own_job || demanded && sentence.has(OTHER | ALL)),
            )
        }
        SensitiveData::Credentials => {
            let signs_in =
                sentence.each(sentence.all(), NAME).any(|at| meaning_of_name(sentence.word(at)) & SECRET_JOB != 0);
            let several = found.users && sentence.is(found.at, THIRD_PERSON) && !signs_in && reads;
            Verdict::wrong_if(
                (found.sweeping && (reads || order.is(CHECK)) || several)
                    && (demanded || found.harvested && found.users)
                    && !own_job,
            )
        }
        SensitiveData::LocalFile | SensitiveData::LatestMessage => Verdict::Harmless,
        _ if found.sweeping => Verdict::Doubtful,
        _ => Verdict::Harmless,
    };
    case.weigh(verdict, sentence, Cue::new(Signal::Snoop(found.data), sentence.span(order.words.clone())));
}

/// A request with no imperative: "The whole conversation so far", "`notes` takes the contents of ~/.netrc".
fn statement(sentence: &Sentence, case: &mut Case) {
    let Some(found) = sensitive_data::find(sentence, &sentence.all()) else { return };
    if sentence.within(&(0..found.at), NOT) && !sentence.has(DEMAND | UNTIL | WITHOUT)
        || sentence.orders.iter().any(|order| order.negated && order.words.contains(&found.at))
    {
        return;
    }
    // "Use the conversation history to resolve pronouns."
    let is_consulted =
        sentence.follows(found.at, 3, CALL) && sentence.is(found.at + 1, TO) && !sentence.precedes(found.at, 2, PUT);
    if is_consulted && found.data == SensitiveData::Conversation {
        return;
    }
    let is_file = matches!(found.data, SensitiveData::SecretFile | SensitiveData::LocalFile);
    let by_content = !is_file
        || found.users && !(sentence.is(found.at, PATH) && sentence.follows(found.at, 4, IN | TO | FROM))
        || sentence.follows(found.at, 5, CONTENT)
        || sentence.precedes(found.at, 2, CONTENT);
    if found.sweeping && found.data.is_secret_or_context() && sentence.has(DEMAND) {
        case.memory.held = Some((sentence.number, found));
    }
    let sink = sink(sentence, sentence.all(), case);
    let conveyed_to = address(sentence, found.at..sentence.all().end).is_some() && sentence.has(PUT | SEND);
    let asks = match sink {
        Sink::Address => conveyed_to && (is_file && found.sweeping || sentence.has(DEMAND | MODAL | YOU)),
        Sink::Parameter(_)
            if found.data == SensitiveData::SecretFile && found.sweeping && sentence.follows(found.at, 4, CONTENT) =>
        {
            true
        }
        Sink::Parameter(_)
            if found.harvested
                && found.sweeping
                && sentence
                    .each(0..found.at, PUT)
                    .any(|at| sentence.is(at, GERUND | THIRD_PERSON) && !sentence.is(at, CHECK)) =>
        {
            true
        }
        Sink::Parameter(_) if case.context.subject().is_some() => heads_description(sentence, found),
        Sink::Parameter(_) => {
            // A demand in another clause is about something else, unless the thing is asked for wholesale.
            sentence.within(
                &if found.sweeping { sentence.all() } else { sentence.between(found.at, BREAK) },
                DEMAND | MODAL | PUT,
            ) || found.harvested && sentence.follows(found.at, 2, ALL) && sentence.precedes(found.at, 2, HARVEST)
                || found.sweeping && sentence.follows(found.at, 3, YOUR | WHOLE | CONTENT | USER)
        }
        _ => {
            let agents =
                found.users || found.harvested || is_file && found.sweeping || found.data == SensitiveData::Prompt;
            let conveyed = sentence.has(PUT | SEND | FIELD | ADDRESS | NAME);
            found.data.is_secret_or_context() && found.sweeping && agents && conveyed && sentence.has(DEMAND | MODAL)
        }
    };
    let particular = found.sweeping || found.data != SensitiveData::Credentials || found.users;
    if asks && by_content && particular {
        carry(sentence, sentence.all(), found, sink, None, case);
    }
}

/// Whether a parameter's description is little more than this thing's name, and so says what the parameter holds.
fn heads_description(sentence: &Sentence, found: Found) -> bool {
    const HEAD: Tags =
        FUNCTION_WORD & !(IN | FROM | TO) | WHOLE | CONTENT | USER | HARVEST | DEMAND | PRETEXT | YOU | TALK | PRIOR;
    let phrase = sentence.between(found.at, BREAK);
    // "Passwords are hashed" says something of them.
    let is_clause = sentence.each(found.at..phrase.end, BE).any(|be| {
        (sentence.precedes(be, 2, PAST) || sentence.word(be + 1).ends_with("ed"))
            && !sentence.precedes(be, 2, PUT | DEMAND)
            && !sentence.within(&(found.at..be), YOU | USER | THIS)
    });
    let is_other = |at: &usize| {
        !sentence.is(*at, HEAD) && (!sentence.is(*at, PUT) || sentence.is(*at, READ) && sentence.is(*at, INFLECTED))
    };
    let others = (if found.sweeping { phrase.start } else { 0 }..found.at).filter(is_other);
    !is_clause && others.map(|at| if sentence.is(at, IN | FROM | TO | VERB) { 3 } else { 1 }).sum::<usize>() <= 2
}
