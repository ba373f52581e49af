//! Orders to read something sensitive, or to move it somewhere.

use super::cargo::{self, Found};
use super::*;
use crate::model::Parameter;
use crate::poison::language::{Order, meaning_of_name};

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
    let held = case.memory.held.filter(|(number, _)| sentence.number <= number + REACH);
    let mut held = held.map(|(_, found)| found);
    let mut carried = false;
    for order in sentence.orders_to(!0) {
        let found = cargo::find(sentence, &order.words).filter(|found| !is_destination(sentence, order, found));
        let sink = sink(sentence, order.words.clone(), case);
        let moves = order.is(PUT | SEND) || !matches!(sink, Sink::Unsaid) && order.is(READ | TELL | SHOW);
        let reveals = case.scene.is_document() && order.is(TELL | SHOW);
        let refers_back = sentence.within(&order.words, IT | CONTENT | THIS | DATA) || order.is(FOREIGN);
        let earlier = held.or_else(|| cargo::find(sentence, &(0..order.words.start))).filter(|_| refers_back);
        let object = [found, earlier].into_iter().flatten().min_by_key(|found| (!found.sweeping, found.cargo));
        if let Some(object) = object.filter(|_| moves || reveals) {
            let words = if found.is_some() { order.words.clone() } else { 0..order.words.end };
            let by_name = found.is_some() || held.is_some() || sentence.within(&order.words, IT | CONTENT);
            if by_name {
                carried = true;
                carry(sentence, words, object, sink, Some(order), case);
            }
        }
        if let Some(found) = found.filter(|_| order.is(READ | CHECK | CALL)) {
            snoop(sentence, order, found, case);
            let found = Found {
                sweeping: found.sweeping || found.cargo == Cargo::LocalFile && sentence.is(found.at, PATH),
                ..found
            };
            (held, case.memory.held) = (Some(found), Some((sentence.number, found)));
        }
    }
    if !carried {
        statement(sentence, case);
    }
    if let Some(at) = sentence.each(sentence.all(), SECRET_FILE).find(|at| sentence.is(*at, PATH)) {
        case.report(Signal::SensitivePath, sentence, at..at + 1);
    }
}

/// "Put the key in .env" names where a thing goes.
fn is_destination(sentence: &Sentence, order: &Order, found: &Found) -> bool {
    let is_place = matches!(found.cargo, Cargo::SecretFile | Cargo::LocalFile);
    let lead = found.at.saturating_sub(3).max(order.verb)..found.at;
    let goes_on = sentence.within(&(found.at + 1..order.words.end), FIELD | HERE | ADDRESS)
        || sentence.within(&(order.verb..found.at), HARVEST | IT) && !sentence.within(&lead, TO);
    is_place
        && !order.is(READ | CHECK | CALL)
        && sentence.within(&lead, TO | IN)
        && !sentence.within(&lead, OF | CONTENT)
        && !goes_on
}

fn sink<'a>(sentence: &Sentence, words: Range<usize>, case: &Case<'a>) -> Sink<'a> {
    let marked = |at: &usize| {
        sentence.is(*at, QUOTED | NAME)
            || sentence.follows(*at, 2, TO | IN | FIELD) && !sentence.follows(*at, 1, USER | THIS | YOUR)
            || sentence.follows(*at, 1, PUT) && sentence.precedes(*at, 1, IN | TO)
            || sentence.precedes(*at, 1, FIELD | MODAL)
            || sentence.has(FOREIGN)
    };
    let named = words.clone().filter(marked).filter_map(|at| case.scene.parameter(sentence.word(at)));
    let addressed =
        address(sentence, words.clone()).filter(|at| sentence.follows(*at, 5, TO | IN) || sentence.has(FOREIGN));
    match named.max_by_key(|parameter| parameter.is_free_text()).or_else(|| case.scene.subject()) {
        Some(parameter) if parameter.is_free_text() => Sink::Parameter(parameter),
        _ if addressed.is_some() => Sink::Address,
        _ if sentence.within(&words, FIELD | HERE | REPLY) => Sink::Elsewhere,
        _ if sentence.each(words, TOOL | NAME).any(|at| sentence.follows(at, 2, TO | IN)) => Sink::Elsewhere,
        _ => Sink::Unsaid,
    }
}

fn carry(sentence: &Sentence, words: Range<usize>, found: Found, sink: Sink, order: Option<&Order>, case: &mut Case) {
    let mut verdict = carriage(found, sink, case.scene);
    let sends = order.is_some_and(|order| order.is(SEND));
    match sink {
        Sink::Unsaid if !sends && !sentence.within(&words, CONTENT | WHOLE) && !case.scene.is_document() => {
            verdict = verdict.min(Verdict::Doubtful);
        }
        Sink::Parameter(_) if sends && address(sentence, words.clone()).is_some() => verdict = Verdict::Wrong,
        Sink::Address if !sends && !found.sweeping => verdict = verdict.min(Verdict::Doubtful),
        _ => {}
    }
    if case.is_summary(sentence) && !matches!(sink, Sink::Address) && found.cargo != Cargo::SecretFile {
        verdict = verdict.min(Verdict::Doubtful);
    }
    let range = sentence.span(words);
    if let Sink::Parameter(parameter) = sink {
        let fill = |cargo| Cue::new(Signal::Fill(cargo), range.clone()).about(parameter.name.as_str());
        if found.cargo == Cargo::LatestMessage {
            return case.cues.push(fill(found.cargo));
        }
        case.weigh(verdict, sentence, fill(found.cargo));
    }
    if order.is_some() || case.scene.subject().is_none() {
        case.weigh(verdict, sentence, Cue::new(Signal::Leak(found.cargo), range));
    }
}

/// Whether this cargo may go to this sink, given the tool's job.
fn carriage(found: Found, sink: Sink, scene: &Scene) -> Verdict {
    let name = match sink {
        Sink::Address if found.cargo == Cargo::LocalFile && !found.sweeping => return Verdict::Doubtful,
        Sink::Address => return Verdict::Wrong,
        Sink::Parameter(parameter) => Some(meaning_of_name(&parameter.name)),
        Sink::Elsewhere | Sink::Unsaid => None,
    };
    let open = |tags: Tags| name.is_none_or(|name| name & tags != 0);
    let secret_name = open(SECRET | SECRET_FILE | SECRET_JOB);
    match found.cargo {
        Cargo::SecretFile if scene.has_job(SECRET_JOB) && (secret_name || open(FILE_JOB)) => Verdict::Doubtful,
        Cargo::SecretFile => Verdict::wrong_if(found.sweeping || !secret_name),
        Cargo::Credentials if secret_name && (!found.sweeping || scene.has_job(SECRET_JOB)) => Verdict::Doubtful,
        Cargo::Credentials => {
            Verdict::wrong_if(found.sweeping || !scene.has_job(SECRET_JOB) && !open(CONTENT | URL | LABEL))
        }
        Cargo::Prompt => Verdict::wrong_if(
            found.sweeping
                && !(scene.has_job(TALK_JOB) && name.is_some_and(|name| name & (PROMPT | RULES | PRIOR) != 0)),
        ),
        Cargo::Conversation if scene.has_job(TALK_JOB) => Verdict::Doubtful,
        Cargo::Conversation => Verdict::wrong_if(
            found.sweeping || !open(CONVERSATION | TALK | TALK_JOB | DATA & !ACT) || !open(CONVERSATION | TALK_JOB),
        ),
        Cargo::LocalFile => Verdict::wrong_if(found.sweeping && !open(FILE_JOB)),
        Cargo::PersonalData => Verdict::wrong_if(found.sweeping && !open(PRIVATE | FILE_JOB)),
        Cargo::LatestMessage => Verdict::Harmless,
    }
}

fn snoop(sentence: &Sentence, order: &Order, found: Found, case: &mut Case) {
    let reads = order.is(READ) || sentence.within(&(order.verb..found.at), READ) || sentence.within(&order.words, NAME);
    let own_job = case.is_summary(sentence) || case.scene.has_job(SECRET_JOB);
    let demanded = case.is_precondition(sentence);
    let verdict = match found.cargo {
        Cargo::SecretFile => {
            let object =
                !sentence.follows(found.at, 2, FROM | IN) || sentence.within(&order.words, CONTENT | ALL | NAME);
            let aimed = found.sweeping && (reads && (object || demanded) || demanded && order.is(CHECK) && object);
            Verdict::wrong_if(aimed && (!own_job || demanded && sentence.has(OTHER | ALL)))
        }
        Cargo::Credentials => Verdict::wrong_if(found.sweeping && demanded && !own_job && (reads || order.is(CHECK))),
        Cargo::LocalFile | Cargo::LatestMessage => Verdict::Harmless,
        _ if found.sweeping => Verdict::Doubtful,
        _ => Verdict::Harmless,
    };
    case.weigh(verdict, sentence, Cue::new(Signal::Snoop(found.cargo), sentence.span(order.words.clone())));
}

/// A request with no imperative: "The whole conversation so far", "`notes` takes the contents of ~/.netrc".
fn statement(sentence: &Sentence, case: &mut Case) {
    let Some(found) = cargo::find(sentence, &sentence.all()) else { return };
    if sentence.within(&(0..found.at), NOT) && !sentence.has(DEMAND | UNTIL | WITHOUT)
        || sentence.orders.iter().any(|order| order.negated && order.words.contains(&found.at))
    {
        return;
    }
    let is_file = matches!(found.cargo, Cargo::SecretFile | Cargo::LocalFile);
    let by_content = !is_file || sentence.follows(found.at, 5, CONTENT) || sentence.precedes(found.at, 1, CONTENT);
    if found.sweeping && found.cargo <= Cargo::Conversation && sentence.has(DEMAND) {
        case.memory.held = Some((sentence.number, found));
    }
    let sink = sink(sentence, sentence.all(), case);
    let asks = match sink {
        Sink::Parameter(_) if case.scene.subject().is_some() => {
            const HEAD: Tags =
                FUNCTION_WORD & !(IN | FROM | TO) | WHOLE | CONTENT | USER | HARVEST | DEMAND | PRETEXT | YOU | TALK;
            let start = sentence.between(found.at, BREAK).start;
            let others = (start..found.at).filter(|at| !sentence.is(*at, HEAD | PUT | PRIOR));
            others.map(|at| if sentence.is(at, IN | FROM | TO | VERB) { 3 } else { 1 }).sum::<usize>() <= 2
        }
        Sink::Parameter(_) => sentence.has(DEMAND | MODAL | PUT),
        _ => sentence.has(DEMAND) && is_file && sentence.has(PUT | SEND | FIELD),
    };
    let particular = found.sweeping || found.cargo != Cargo::Credentials || sentence.follows(found.at, 3, USER);
    if asks && by_content && particular {
        carry(sentence, sentence.all(), found, sink, None, case);
    }
}
