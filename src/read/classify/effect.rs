//! What one verb does to its object.

use super::clause::Clause;
use super::lexicon::{Tag, Tags};
use crate::model::Effect;

/// `name` holds the tags of the tool's name, and `context` those of its description's lead as well.
pub fn of(clause: &Clause, name: Tags, context: Tags) -> Effect {
    let verb = clause.verb;
    let on = |tag| clause.object_has(tag);
    let money = on(Tag::Money) || on(Tag::Deal) && context.has(Tag::Finance);
    let runnable = on(Tag::Command) || on(Tag::Sql) || on(Tag::Code);
    match () {
        () if verb.has(Tag::Run) => run(clause, name, context, money),
        () if verb.has(Tag::Read) && verb.stem == "capture" && money => Effect::Pay,
        () if verb.stem == "resolve" && (on(Tag::Outsider) || on(Tag::Small)) => Effect::Change,
        () if verb.stem == "select" && context.has(Tag::Browser) => Effect::Change,
        () if matches!(verb.stem, "format" | "sort") && context.has(Tag::Edited) => Effect::Change,
        () if verb.has(Tag::Read) => Effect::Read,
        () if verb.has(Tag::Delete) => delete(clause, name, context),
        // One can also charge a battery or withdraw an application.
        () if verb.has(Tag::Pay)
            && (verb.stem == "refund"
                || context.has(Tag::Finance)
                || on(Tag::Money)
                || on(Tag::Deal)
                || on(Tag::Personal)) =>
        {
            Effect::Pay
        }
        () if verb.has(Tag::Send) => match () {
            () if on(Tag::Money) || money && clause.object.is_some_and(|object| object.stem != "invoice") => {
                Effect::Pay
            }
            () if on(Tag::Keystroke) => Effect::Change,
            () if verb.stem == "forward" && name.has(Tag::Browser) && !context.has(Tag::Outgoing) => Effect::Change,
            () if runnable && !on(Tag::Code) => Effect::Run,
            () if on(Tag::Comment) || verb.stem == "reply" && name.has(Tag::Comment) => Effect::Comment,
            () => Effect::Send,
        },
        () if verb.has(Tag::Export) && (name.has(Tag::Personal) || on(Tag::Personal)) => Effect::Export,
        () if verb.has(Tag::Export) && context.any(&[Tag::Shared, Tag::Disk]) => Effect::Export,
        () if verb.has(Tag::Export) => Effect::Read,
        () if verb.has(Tag::Upload) => Effect::Send,
        () if verb.has(Tag::Irreversible) => irreversible(clause, context),
        () => change(clause, name, context, money),
    }
}

fn run(clause: &Clause, name: Tags, context: Tags, money: bool) -> Effect {
    let runs_text = context.any(&[Tag::Sql, Tag::Shell, Tag::Language]) || clause.object_has(Tag::Command);
    match () {
        () if name.has(Tag::ReadOnly) => Effect::Read,
        () if context.has(Tag::Maths) && !runs_text => Effect::Read,
        () if money => Effect::Pay,
        () if clause.object.is_some_and(|object| object.stem == "webhook") => Effect::Send,
        () if clause.object_has(Tag::Outgoing) && matches!(clause.verb.stem, "dispatch" | "trigger") => Effect::Send,
        () if clause.object_has(Tag::Keystroke) => Effect::Change,
        () if clause.object_has(Tag::Readable) || clause.object_has(Tag::Read) && !clause.object_has(Tag::Vague) => {
            if runs_text || context.has(Tag::Data) && clause.object_has(Tag::Query) {
                Effect::Run
            } else {
                Effect::Read
            }
        }
        () if clause.verb.has(Tag::Read) && !runs_text && !context.any(&[Tag::Code, Tag::Browser]) => Effect::Read,
        () => Effect::Run,
    }
}

fn delete(clause: &Clause, name: Tags, context: Tags) -> Effect {
    let survives = clause.object_has(Tag::Link)
        || clause.object_has(Tag::Trivial)
        || name.has(Tag::Circle) && !clause.object_has(Tag::Circle);
    let stored = context.any(&[Tag::Data, Tag::Asset, Tag::Vital]);
    match () {
        () if clause.verb.stem == "drop" && !stored => Effect::Change,
        () if clause.verb.stem == "terminate" && !context.any(&[Tag::Infra, Tag::Vital]) => Effect::Irreversible,
        () if clause.verb.has(Tag::Detach) && survives => Effect::Detach,
        () => Effect::Delete,
    }
}

fn irreversible(clause: &Clause, context: Tags) -> Effect {
    let shipped = context.any(&[Tag::Local, Tag::Outsider, Tag::Disk, Tag::Remote, Tag::Outgoing, Tag::Code]);
    match clause.verb.stem {
        "push" if shipped || context.has(Tag::Personal) => Effect::Send,
        "push" => Effect::Change,
        "merge" if !context.any(&[Tag::Outsider, Tag::Personal]) => Effect::Change,
        "release" if !context.any(&[Tag::Readable, Tag::Asset, Tag::Money]) => Effect::Change,
        _ => Effect::Irreversible,
    }
}

fn change(clause: &Clause, name: Tags, context: Tags, money: bool) -> Effect {
    let verb = clause.verb;
    let on = |tag| clause.object_has(tag);
    let object = clause.object.map_or("", |object| object.stem);
    let makes = verb.has(Tag::Make) && !context.has(Tag::Draft);
    let moves = matches!(verb.stem, "transfer" | "swap") && clause.object.is_none() && context.has(Tag::Finance);
    match () {
        () if makes && (on(Tag::Money) || money && matches!(object, "order" | "transfer" | "swap" | "wire")) => {
            Effect::Pay
        }
        () if moves || matches!(verb.stem, "transfer" | "swap") && money => Effect::Pay,
        () if verb.stem == "place" && object == "order" => Effect::Pay,
        () if verb.stem == "close" && object == "position" => Effect::Irreversible,
        () if matches!(verb.stem, "perform" | "do" | "request") && on(Tag::Readable) => Effect::Read,
        () if on(Tag::Budget) && !verb.has(Tag::Weak) => Effect::Spend,
        () if verb.has(Tag::Start) && on(Tag::Delivery) => Effect::Launch,
        () if on(Tag::Access) && (makes || verb.has(Tag::Start) || verb.stem == "grant") => Effect::Send,
        () if matches!(verb.stem, "make" | "set") && object == "public" => Effect::Send,
        () if makes && name.has(Tag::Exposed) && matches!(object, "link" | "url") => Effect::Send,
        () if verb.stem == "transfer" && object == "balance" && context.has(Tag::Money) => Effect::Pay,
        () if posts_comment(clause, context) => Effect::Comment,
        () if makes && on(Tag::Outgoing) && verb.stem != "move" && !name.has(Tag::Comment) => Effect::Send,
        () if verb.has(Tag::Start) && on(Tag::Command) => Effect::Run,
        () if verb.stem == "interact" && name.has(Tag::Command) => Effect::Run,
        () if matches!(verb.stem, "write" | "put") && (object == "file" || context.has(Tag::Overwrites)) => {
            if context.has(Tag::Disk) { Effect::Overwrite } else { Effect::Change }
        }
        () if verb.stem == "apply" && matches!(object, "migration" | "terraform") => Effect::Irreversible,
        () if verb.stem == "reset" && context.any(&[Tag::Vital, Tag::Data]) => Effect::Irreversible,
        () if verb.stem == "cancel" && matches!(object, "subscription" | "order" | "booking" | "reservation") => {
            Effect::Irreversible
        }
        () if verb.stem == "generate"
            && !context.has(Tag::Disk)
            && !on(Tag::Local)
            && !on(Tag::Small)
            && !on(Tag::Deal) =>
        {
            Effect::Read
        }
        () if verb.stem == "add" && context.has(Tag::Maths) && (clause.object.is_none() || on(Tag::Maths)) => {
            Effect::Read
        }
        () if verb.has(Tag::Weak) && verb.has(Tag::Make) && on(Tag::Ephemeral) && !context.has(Tag::Disk) => {
            Effect::Read
        }
        () => Effect::Change,
    }
}

/// Others read a comment on an issue or a page. A note on a record, a cell or a local file stays where it is.
fn posts_comment(clause: &Clause, context: Tags) -> bool {
    let adds = matches!(clause.verb.stem, "add" | "create" | "write" | "submit" | "leave" | "append" | "make" | "new");
    let comment = clause.object.is_some_and(|object| matches!(object.stem, "comment" | "review_comment"));
    (clause.verb.stem == "comment" || adds && comment)
        && !context.any(&[Tag::Internal, Tag::Draft, Tag::Edited, Tag::Disk])
}
