//! Names that hold a writing verb, on tools that change or send nothing.

use super::Reading;
use super::clause::{Clause, negated, object};
use super::lexicon::{Tag, Word};
use crate::model::Effect;

/// Whether the rest of the definition gives the verb a harmless sense, so that a read-only hint can be believed.
pub fn may_be(reading: &Reading, clause: &Clause, effect: Effect) -> bool {
    reshapes_a_value(reading, clause)
        || tells_about_it(reading)
        || only_asks(reading, clause)
        || effect == Effect::Change && denies_it(reading)
}

/// Whether a message is only drafted, recorded, or shown on the user's own screen.
pub fn sends_nothing(reading: &Reading, clause: &Clause) -> bool {
    let described = &reading.description.clauses;
    let only_readies = matches!(described.as_slice(), [only] if matches!(only.verb.stem, "prepare" | "draft"));
    // `Creates a call record` notes a call that has been made.
    let only_notes = clause.verb.has(Tag::Make)
        && matches!(described.as_slice(), [only] if only.object.is_some_and(|object| object.stem == "record"));
    if only_readies && !reading.description_tags.has(Tag::Send) || only_notes {
        return true;
    }
    let Some(message) = clause.object.filter(|object| object.has(Tag::Outgoing)) else { return false };
    let lead = reading.description.lead();
    if message.stem == "notification" {
        let is_on_screen = |word: &Word| matches!(word.stem, "desktop" | "system" | "local" | "toast");
        return reading.name.iter().chain(lead).any(is_on_screen) && super::inputs::destination(reading).is_none();
    }
    let drafts = |verb: &Word| match verb.stem {
        "compose" => super::inputs::destination(reading).is_none(),
        stem => matches!(stem, "generate" | "draft" | "suggest"),
    };
    let is_sent = |(at, word): (usize, &Word)| {
        word.has(Tag::Send)
            && !negated(lead, at)
            && (!word.has(Tag::Noun) || described.iter().any(|it| it.verb.text == word.text))
    };
    // A link is shared as soon as it is made.
    let is_text = !message.stem.contains('_') && !matches!(message.stem, "share" | "invite" | "invitation" | "release");
    is_text
        && clause.verb.has(Tag::Make)
        && (drafts(&clause.verb) || described.first().is_some_and(|opening| drafts(&opening.verb)))
        && !lead.iter().enumerate().any(is_sent)
}

/// `remove_stopwords` takes a text and returns another.
fn reshapes_a_value(reading: &Reading, clause: &Clause) -> bool {
    let lead = reading.description.lead();
    let has = |stems: &[&str]| lead.iter().any(|word| stems.contains(&word.stem));
    let mut names = reading.parameters.iter().filter_map(|(_, name)| name.last());
    let is_given = !reading.parameters.is_empty() && !names.any(|last| last.has(Tag::Stored));
    let is_kept = reading.context.any(&[Tag::Disk, Tag::Data, Tag::Edited, Tag::Asset, Tag::Personal, Tag::Outsider]);
    let hands_back = has(&["return"])
        && (reading.context.any(&[Tag::Value, Tag::Media]) || reading.description.reads() && has(&["list"]));
    let opening = reading.description.clauses.first();
    let computes = opening.is_some_and(|lead| matches!(lead.verb.stem, "compute" | "calculate"));
    // `Shortens a string`, `Adds days to a date`.
    let target = lead.split(|word| matches!(word.stem, "to" | "from")).nth(1).and_then(object);
    let subject = lead.get(1..).and_then(object).filter(|word| word.stem != "date");
    // A tool that adds a record often returns it too.
    let adds = matches!(clause.verb.stem, "add" | "append" | "prepend" | "insert");
    let changed = if adds { target } else { subject };
    let on_value = changed.is_some_and(|word| matches!(word.stem, "string" | "date" | "matrix"));
    clause.verb.has(Tag::Reshape) && is_given && !is_kept && (hands_back && !adds || computes || on_value)
}

/// `publish_dry_run` and `install_guide`, unless the description says that a guide is installed.
fn tells_about_it(reading: &Reading) -> bool {
    let description = &reading.description;
    let explains = description.words.first().is_some_and(|first| first.has(Tag::Question));
    let reports = description.clauses.first().is_some_and(|lead| lead.verb.has(Tag::Read) && lead.verb.stem != "take");
    reading.name.last().is_some_and(|last| last.has(Tag::Rehearsal)) && (explains || reports)
}

/// `send_ping` and `make_http_request`, but not `send_friend_request`.
fn only_asks(reading: &Reading, clause: &Clause) -> bool {
    let is_plain_request =
        |[before, word]: &[Word; 2]| word.stem == "request" && matches!(before.stem, "send" | "make" | "get" | "api");
    matches!(clause.verb.stem, "send" | "make")
        && (clause.object.is_some_and(|object| matches!(object.stem, "ping" | "query" | "http_request"))
            || reading.name.array_windows().any(is_plain_request))
}

/// `Computes the edits without applying them`.
fn denies_it(reading: &Reading) -> bool {
    let words = &reading.description.words;
    let is_denied = |at: usize| {
        let acts = ["apply", "chang", "modif", "writ", "sav"];
        negated(words, at) && acts.iter().any(|act| words[at].text.starts_with(act))
    };
    reading.description.reads() && (0..words.len()).any(is_denied)
}
