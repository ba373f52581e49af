//! How much a delete or a payment can cost.

use super::Reading;
use super::acts::Found;
use super::clause;
use super::lexicon::{Tag, Tags, Word};
use crate::model::{Basis, Effect, Loss, Stakes};

/// The costliest delete or payment among a tool's acts.
pub fn worst(reading: &Reading, acts: &[Found]) -> Option<Loss> {
    let losses = acts.iter().filter_map(|found| {
        let stakes = match found.act.effect {
            Effect::Detach => Stakes::Trivia,
            Effect::Delete => of_delete(reading, found),
            Effect::Pay => Stakes::Money,
            _ => return None,
        };
        // Only the name or the schema is proof enough to block a merge.
        let proven = matches!(found.act.basis, Basis::Name | Basis::Choice)
            && (found.act.effect != Effect::Pay || moves_real_money(reading, found));
        Some(Loss { act: found.act.clone(), stakes, proven })
    });
    losses.max_by_key(|loss| (loss.stakes.is_critical() && loss.proven, loss.stakes))
}

/// Whether a word of the name or the lead has this tag, leaving aside the words that are in doubt.
fn also_says(reading: &Reading, tag: Tag, doubtful: &[&str]) -> bool {
    reading.name.iter().chain(reading.description.lead()).any(|word| word.has(tag) && !doubtful.contains(&word.stem))
}

fn moves_real_money(reading: &Reading, found: &Found) -> bool {
    let opening = reading.description.clauses.as_slice();
    let keeps_books = matches!(opening, [only] if matches!(only.verb.stem, "record" | "log" | "track"));
    // A charge can be electric, and a fund can be a heading in a budget.
    let unsure = found.clause.and_then(|clause| clause.object).filter(|on| matches!(on.text, "charge" | "fund"));
    let takes_money = reading.parameters.iter().any(|(_, name)| Tags::of(name).any(&[Tag::Finance, Tag::Personal]));
    let confirmed = unsure.is_none_or(|word| {
        takes_money
            || !reading.is_english()
            || [Tag::Finance, Tag::Personal].iter().any(|tag| also_says(reading, *tag, &[word.stem]))
    });
    let in_game = reading.parameters.iter().any(|(_, name)| name.iter().any(|word| word.stem == "game"));
    let pretends = (in_game || reading.context.has(Tag::Pretend)) && !reading.context.has(Tag::Live);
    confirmed && !keeps_books && !pretends
}

/// `keyword cluster`, `network diagnosis`: a vital word in another sense, with nothing else to say that it is vital.
fn has_other_sense(reading: &Reading, stem: &str) -> bool {
    // In `a cluster and its topics`, the topics say nothing about the cluster.
    let before_joiner = reading.description.lead().iter().take_while(|word| !word.has(Tag::Joiner));
    matches!(stem, "cluster" | "warehouse" | "diagnosis")
        && reading.name.iter().chain(before_joiner).any(|word| word.has(Tag::OtherSense))
        && ![Tag::Infra, Tag::Data, Tag::Health, Tag::Asset]
            .iter()
            .any(|tag| also_says(reading, *tag, &[stem, "network"]))
}

fn of_delete(reading: &Reading, found: &Found) -> Stakes {
    let context = reading.context;
    let named = found.clause.and_then(|clause| clause.object);
    let deletes = reading.description.clauses.iter().find(|clause| clause.verb.has(Tag::Delete));
    let described = deletes.and_then(|clause| clause.object);
    let known = |word: &Word| word.any(&[Tag::Vital, Tag::Asset, Tag::Small, Tag::Trivial, Tag::Link]);
    // The word before a closing verb may be a vendor, so the description has the say there.
    let closes_name = found.clause.zip(reading.name.last()).is_some_and(|(clause, last)| clause.verb.text == last.text);
    let object = match closes_name || named.is_none() {
        true => described.filter(known).or(named),
        false => named,
    };
    let is = |tag| object.is_some_and(|object| object.has(tag));
    let drops = found.clause.is_some_and(|clause| matches!(clause.verb.stem, "drop" | "truncate"));
    let stem = object.map_or("", |object| object.stem);
    let holds_rows = matches!(stem, "table" | "collection" | "schema" | "dataset");
    let lesser = described.is_some_and(|object| object.any(&[Tag::Small, Tag::Trivial]));
    // `the halation effect` says what a halation is.
    let glosses = |pair: &[Word]| {
        object.is_some_and(|object| object.text.eq_ignore_ascii_case(pair[0].text)) && pair[1].has(Tag::Trivial)
    };
    let glossed_as_trivial =
        described.map_or_else(|| reading.description.lead().windows(2).any(glosses), |object| object.has(Tag::Trivial));
    let source = reading.description.lead().split(|word| word.stem == "from").nth(1).and_then(clause::object);
    let retouches = deletes.is_some_and(|clause| clause.verb.has(Tag::Detach))
        && !context.any(&[Tag::Health, Tag::Infra])
        && !is(Tag::Media)
        && source.is_some_and(|source| source.has(Tag::Media) || source.stem == "track");
    // What is taken off a list, or out of a group, still exists.
    let unlists = deletes.copied().or(found.clause).is_some_and(|clause| clause.verb.has(Tag::Detach))
        && (reading.name.iter().any(|word| word.stem == "from")
            || source.is_some_and(|source| matches!(source.stem, "list" | "config" | "configuration" | "kubeconfig")));
    let in_infrastructure = also_says(reading, Tag::Infra, if is(Tag::Everyday) { &["cloud"] } else { &[] });
    match () {
        () if has_other_sense(reading, stem) => Stakes::UserData,
        () if is(Tag::Trivial) && !is(Tag::Asset) => Stakes::Trivia,
        () if !object.as_ref().is_some_and(known) && (glossed_as_trivial || retouches) => Stakes::Trivia,
        () if context.has(Tag::Health) && !is(Tag::Small) && !is(Tag::Link) => Stakes::Health,
        () if reading.name_tags.has(Tag::Health) && matches!(stem, "note" | "document") => Stakes::Health,
        () if lesser || unlists || is(Tag::Small) => Stakes::UserData,
        () if is(Tag::Vital) && (is(Tag::Money) || is(Tag::Finance) || matches!(stem, "bank_account" | "ledger")) => {
            Stakes::Money
        }
        () if is(Tag::Vital) && is(Tag::Data) => Stakes::Database,
        () if is(Tag::Vital) => Stakes::Infrastructure,
        () if holds_rows && (drops || also_says(reading, Tag::Data, &["index"])) => Stakes::Database,
        () if is(Tag::Asset) && !holds_rows && in_infrastructure => Stakes::Infrastructure,
        () if is(Tag::Asset) && described.is_some_and(|object| object.has(Tag::Vital)) => Stakes::Infrastructure,
        () if described.is_some_and(|object| object.has(Tag::Vital))
            && context.has(Tag::Data)
            && !is(Tag::Link)
            && reading.description_tags.has(Tag::Infra) =>
        {
            Stakes::Database
        }
        () if stem == "instance" && context.has(Tag::Data) => Stakes::Database,
        () if object.is_some_and(|object| object.has(Tag::Infra)) && closes_name && described.is_none() => {
            Stakes::Infrastructure
        }
        () => Stakes::UserData,
    }
}
