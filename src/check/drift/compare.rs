//! How a capture differs from an earlier listing of its server.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use serde_json::Value;

use super::change::{Against, Change, Drift};
use super::diff;
use super::record::{Instructions, Listing, OfferingRecord, ToolRecord, masked, masked_text, value_of};
use crate::check::poison;
use crate::detect::safe::Masker;
use crate::model::{Act, Basis, Capture, Class, Known, Offering, Tool};
use crate::support::fingerprint;
use crate::support::order::Order;
use crate::support::syntax::{self, Place};

/// Each hint, and the value with which it says "safer".
const SAFER: [(&str, bool); 4] =
    [("readOnlyHint", true), ("destructiveHint", false), ("idempotentHint", true), ("openWorldHint", false)];
const BEHIND_MASK: &str = "the change is in text that is masked here, since it looks like a credential";

pub struct Comparison<'a> {
    pub capture: &'a Capture,
    pub against: Against,
    pub masker: &'a Masker,
}

impl Comparison<'_> {
    /// `new` is the capture's own listing.
    pub fn run(&self, old: &Listing, new: &Listing) -> Vec<Drift> {
        let approved: HashSet<&str> = old.tools.iter().map(|tool| tool.fingerprint.as_str()).collect();
        let by_name: HashMap<&str, &ToolRecord> = old.tools.iter().map(|tool| (tool.name.as_str(), tool)).collect();
        let tools = self.capture.tools.par_iter().zip(&new.tools).with_min_len(16);
        let unapproved = tools.filter(|(_, record)| !approved.contains(record.fingerprint.as_str()));
        let mut drift: Vec<Drift> = unapproved
            .flat_map_iter(|(tool, _)| match by_name.get(tool.name.as_str()) {
                Some(earlier) => self.changed(tool, earlier),
                None if old.complete => vec![self.added(tool)],
                None => Vec::new(),
            })
            .collect();
        // The lock holds a name that has a secret in it masked, so that only its fingerprint finds it.
        let mut present: HashSet<&str> = new.tools.iter().flat_map(|tool| [&*tool.name, &tool.fingerprint]).collect();
        for tool in old.tools.iter().filter(|_| new.complete) {
            if !present.contains(tool.fingerprint.as_str()) && present.insert(&tool.name) {
                let removed = self.drift(Change::RemovedTool, self.capture.place.clone());
                drift.push(Drift { tool: Some(tool.name.clone()), ..removed });
            }
        }
        drift.extend(self.offerings(old, new));
        drift.extend(self.instructions(&old.instructions, &new.instructions));
        drift
    }

    fn drift(&self, change: Change, place: Place) -> Drift {
        Drift::new(change, self.against, &self.capture.server, place)
    }

    fn of_tool(&self, tool: &Tool, change: Change, place: Place, now: &Value) -> Drift {
        Drift { tool: Some(tool.name.to_string()), key: fingerprint::of_json(now), ..self.drift(change, place) }
    }

    fn added(&self, tool: &Tool) -> Drift {
        let profile = &tool.profile;
        let change =
            Change::AddedTool { class: profile.class, outward: profile.legs.outward, reason: profile.reason.clone() };
        self.of_tool(tool, change, tool.name.place(), &masked(&value_of(&tool.definition), self.masker))
    }

    fn changed(&self, tool: &Tool, earlier: &ToolRecord) -> Vec<Drift> {
        let (mut old, mut new) = (comparable(&earlier.definition), comparable(&tool.definition));
        let left_out = drop_unknown(&mut old, earlier.known, &mut new, tool.known);
        let flip = self.flip(tool, &mut old, &mut new);
        let (old_shown, new_shown) = (masked(&old, self.masker), masked(&new, self.masker));
        let mut fields = differing(&old_shown, &new_shown);
        let mut lines = diff::Lines::default();
        fields.iter().for_each(|field| lines.add(field, old_shown.get(field), new_shown.get(field)));
        let mut shown = lines.finish();
        // Against the lock, which holds masked text, only the fingerprint can tell that such text has changed.
        if fields.is_empty() && (self.against != Against::Lock || !left_out && flip.is_none()) {
            fields = differing(&old, &new);
            shown.push(BEHIND_MASK.to_owned());
        }
        let definition = fields.first().map(|first| {
            let is_changed = |field: &str| field == "other field" || fields.iter().any(|name| name.starts_with(field));
            let mut passages = tool.passages.iter().filter(|passage| is_changed(passage.field));
            let poisoned = passages.any(|passage| poison::passage_fails(passage, tool, self.capture));
            let place = tool.definition.member(first).map_or_else(|| tool.name.place(), |member| member.key.place());
            let now = fields.iter().map(|field| (field.clone(), new_shown[field].clone())).collect();
            Drift { shown, ..self.of_tool(tool, Change::Definition { fields: fields.clone(), poisoned }, place, &now) }
        });
        flip.into_iter().chain(definition).collect()
    }

    /// Takes the hints that flipped toward safer out of both definitions.
    fn flip(&self, tool: &Tool, old: &mut Value, new: &mut Value) -> Option<Drift> {
        let flipped = SAFER.into_iter().filter(|(hint, safer)| {
            // A first, truthful hint on a tool that had none is no flip.
            let was_riskier = old["annotations"][hint].as_bool().map_or_else(
                || contradictions(tool, hint).any(|act| !matches!(act.basis, Basis::Hint | Basis::Nothing)),
                |earlier| earlier != *safer,
            );
            new["annotations"][hint] == *safer && was_riskier
        });
        let flipped: Vec<_> = flipped.collect();
        let place = tool.definition.at(&["annotations", flipped.first()?.0])?.place.clone();
        for definition in [old, new].into_iter().filter_map(Value::as_object_mut) {
            let Some(Value::Object(hints)) = definition.get_mut("annotations") else { continue };
            hints.retain(|key, _| flipped.iter().all(|(hint, _)| hint != key));
            if hints.is_empty() {
                definition.shift_remove("annotations");
            }
        }
        let mut acts = flipped.iter().flat_map(|(hint, _)| contradictions(tool, hint));
        let contradiction = acts.find(|act| act.basis == Basis::Name).map(Act::to_string);
        let hints: Vec<String> = flipped.iter().map(|(hint, value)| format!("{hint}: {value}")).collect();
        let now = hints.clone().into();
        Some(self.of_tool(tool, Change::Flip { hints, contradiction }, place, &now))
    }

    fn offerings(&self, old: &Listing, new: &Listing) -> Vec<Drift> {
        let (Some(old), Some(new)) = (&old.offerings, &new.offerings) else { return Vec::new() };
        let known: HashSet<&str> = old.iter().map(|record| &*record.fingerprint).collect();
        let by_name: HashMap<&str, _> = old.iter().map(|record| (&*record.name, record)).collect();
        let unknown =
            self.capture.offerings.iter().zip(new).filter(|(_, record)| !known.contains(&*record.fingerprint));
        let drift = |(offering, record): (&Offering, &OfferingRecord)| {
            let shown = |record: &OfferingRecord| masked(&comparable(&record.definition), self.masker);
            let (before, after, mut lines) =
                (by_name.get(&*record.name).map(|earlier| shown(earlier)), shown(record), diff::Lines::default());
            let change = Change::Offering {
                name: record.name.clone(),
                verb: if before.is_some() { "changed" } else { "added" },
            };
            let before = before.unwrap_or_default();
            differing(&before, &after).iter().for_each(|field| lines.add(field, before.get(field), after.get(field)));
            Drift {
                key: fingerprint::of_json(&after),
                shown: lines.finish(),
                ..self.drift(change, offering.name.place())
            }
        };
        unknown.map(drift).collect()
    }

    fn instructions(&self, old: &Instructions, new: &Instructions) -> Option<Drift> {
        use Instructions::{Absent, Given};
        let (verb, before, after) = match (old, new) {
            (Absent, Given { text, .. }) => ("added", "", text.as_str()),
            (Given { text, .. }, Absent) => ("removed", text.as_str(), ""),
            (Given { text: before, fingerprint: earlier }, Given { text, fingerprint }) if earlier != fingerprint => {
                ("changed", before.as_str(), text.as_str())
            }
            _ => return None,
        };
        let (before, after) = (masked_text(before, self.masker), masked_text(after, self.masker));
        let shown = match before == after {
            true => BEHIND_MASK.to_owned(),
            false => format!("instructions: {}", diff::words(&before, &after)),
        };
        let place = self.capture.instructions.as_ref().map_or_else(|| self.capture.place.clone(), Place::from);
        let change = Change::Instructions { verb, poisoned: poison::instructions_fail(self.capture) };
        Some(Drift { key: fingerprint::of_json(&after.into()), shown: vec![shown], ..self.drift(change, place) })
    }
}

/// What the tool does that the safer value of this hint denies.
fn contradictions<'a>(tool: &'a Tool, hint: &'a str) -> impl Iterator<Item = &'a Act> {
    tool.profile.acts.iter().filter(move |act| match hint {
        "readOnlyHint" => act.effect.class() != Class::Read,
        "destructiveHint" => act.effect.class() == Class::Destructive,
        _ => false,
    })
}

/// A definition without its name, and with a schema that an export stored as a string unpacked.
pub fn comparable(definition: &syntax::Node) -> Value {
    let mut value = value_of(definition);
    if let Some(members) = value.as_object_mut() {
        members.shift_remove("name");
        let schema = definition.text_of("inputSchema").and_then(syntax::embedded_json);
        members.extend(schema.map(|schema| ("inputSchema".to_owned(), value_of(&schema))));
    }
    value
}

/// Takes out of each side the fields that the other side's format cannot show. True if there were any.
fn drop_unknown(old: &mut Value, old_known: Known, new: &mut Value, new_known: Known) -> bool {
    let counts = |field: &str, holder: Known, lacker: Known| match field {
        "description" => lacker.description,
        "inputSchema" => lacker.parameters,
        // A provider's shape lacks MCP's other fields, and has some of its own, such as `strict`.
        _ => holder.hints && lacker.hints,
    };
    let (Some(old), Some(new)) = (old.as_object_mut(), new.as_object_mut()) else { return false };
    let before = old.len() + new.len();
    old.retain(|field, _| new.contains_key(field) || counts(field, old_known, new_known));
    new.retain(|field, _| old.contains_key(field) || counts(field, new_known, old_known));
    old.len() + new.len() < before
}

/// The description comes first, since it says most.
fn differing(old: &Value, new: &Value) -> Vec<String> {
    let names = [old, new].into_iter().filter_map(Value::as_object).flat_map(|members| members.keys());
    let mut fields: Vec<String> = names.filter(|name| !diff::same(old.get(name), new.get(name))).cloned().collect();
    fields.order_by(|a, b| (a != "description", a).cmp(&(b != "description", b)));
    fields.dedup();
    fields
}
