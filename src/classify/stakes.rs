//! How much a delete or a payment can cost.

use super::Reading;
use super::acts::Found;
use super::clause;
use super::lexicon::{Tag, Word};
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
        let proven = matches!(found.act.basis, Basis::Name | Basis::Choice);
        Some(Loss { act: found.act.clone(), stakes, proven })
    });
    losses.max_by_key(|loss| (loss.stakes.is_critical() && loss.proven, loss.stakes))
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
    match () {
        () if is(Tag::Trivial) && !is(Tag::Asset) => Stakes::Trivia,
        () if !object.as_ref().is_some_and(known) && (glossed_as_trivial || retouches) => Stakes::Trivia,
        () if context.has(Tag::Health) && !is(Tag::Small) && !is(Tag::Link) => Stakes::Health,
        () if reading.name_tags.has(Tag::Health) && matches!(stem, "note" | "document") => Stakes::Health,
        () if lesser || is(Tag::Small) => Stakes::UserData,
        () if is(Tag::Vital) && (is(Tag::Money) || is(Tag::Finance) || matches!(stem, "bank_account" | "ledger")) => {
            Stakes::Money
        }
        () if is(Tag::Vital) && is(Tag::Data) => Stakes::Database,
        () if is(Tag::Vital) => Stakes::Infrastructure,
        () if holds_rows && (drops || context.has(Tag::Data)) => Stakes::Database,
        () if is(Tag::Asset) && !holds_rows && context.has(Tag::Infra) => Stakes::Infrastructure,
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
