//! What a name says with no definition behind it.

use super::clause::{self, Clause, Description};
use super::effect;
use super::lexicon::{self, Tag, Tags};
use crate::model::Effect;

/// What a tool's name alone plainly says. A config's allow list gives nothing else to go by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameSays {
    Nothing,
    Reads,
    Writes,
    /// Runs a browser script or a query language.
    RunsScripts,
    /// Runs commands or code on the host.
    RunsCommands,
}

pub fn name_says(name: &str) -> NameSays {
    let words = lexicon::name(name);
    let tags = Tags::of(&words);
    let clauses = clause::of_name(&words, &Description::default());
    let Some(last) = words.last() else { return NameSays::Nothing };
    let verbless = clauses
        .iter()
        .all(|clause| clause.verb.has(Tag::Vague) && !clause.verb.has(Tag::Run) && clause.verb.stem != "interact");
    let queries = last.stem == "query" && (words.len() == 1 || tags.any(&[Tag::Sql, Tag::Data])) || last.has(Tag::Sql);
    match () {
        () if words[0].has(Tag::Question) => NameSays::Reads,
        () if queries
            && !tags.has(Tag::ReadOnly)
            && clauses.iter().all(|clause| matches!(clause.verb.stem, "query" | "write")) =>
        {
            NameSays::RunsScripts
        }
        () if clauses.is_empty() && (last.has(Tag::Shell) || tags.has(Tag::Shell) && last.has(Tag::Command)) => {
            NameSays::RunsCommands
        }
        () if clauses.is_empty() && last.stem == "shell_command" => NameSays::RunsCommands,
        () if last.has(Tag::Readable)
            && (verbless
                || clauses.iter().all(|clause| {
                    clause.doubtful && !clause.verb.any(&[Tag::Send, Tag::Run]) && clause.verb.stem != "set"
                })) =>
        {
            NameSays::Reads
        }
        () => clauses.iter().map(|clause| of_clause(clause, tags)).max().unwrap_or(NameSays::Nothing),
    }
}

fn of_clause(clause: &Clause, tags: Tags) -> NameSays {
    let verb = clause.verb;
    match effect::of(clause, tags, tags) {
        Effect::Run => runs(clause, tags),
        Effect::Read if verb.stem == "eval" || verb.stem == "evaluate" && clause.object.is_none() => {
            NameSays::RunsScripts
        }
        Effect::Read if verb.has(Tag::Run) && clause.object_has(Tag::Query) && !tags.has(Tag::ReadOnly) => {
            NameSays::RunsScripts
        }
        Effect::Read if verb.has(Tag::Export) || verb.has(Tag::Write) => NameSays::Nothing,
        Effect::Read => NameSays::Reads,
        Effect::Change if verb.has(Tag::Weak) || verb.has(Tag::Vague) && verb.has(Tag::Noun) => NameSays::Nothing,
        _ => NameSays::Writes,
    }
}

fn runs(clause: &Clause, tags: Tags) -> NameSays {
    let verb = clause.verb.stem;
    let script = clause.object.is_some_and(|object| matches!(object.stem, "script" | "function" | "expression"));
    match () {
        () if tags.any(&[Tag::Browser, Tag::Sql, Tag::Query, Tag::Data]) && !tags.has(Tag::Shell) => {
            NameSays::RunsScripts
        }
        () if script && verb != "run" && !tags.any(&[Tag::Shell, Tag::Language]) => NameSays::RunsScripts,
        () if clause.runs_program(tags) || verb == "exec" => NameSays::RunsCommands,
        () if matches!(verb, "eval" | "evaluate" | "execute") && clause.object.is_none() => NameSays::RunsScripts,
        () if clause.doubtful && verb != "run" => NameSays::Nothing,
        () => NameSays::Writes,
    }
}
