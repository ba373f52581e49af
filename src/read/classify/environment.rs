//! Telling a dump of the process's environment from the many other things called "environment".

use super::Reading;
use super::clause::{negated, stated};
use super::lexicon::{Gap, Tag, Tags, Word};
use super::output::is_modifier;
use crate::support::syntax::Text;
use crate::support::words::listed;

/// The words that show that the tool returns every variable of its own environment.
pub fn dumped(reading: &Reading) -> Option<Text> {
    let Reading { tool, description, .. } = reading;
    let lead = description.lead();
    // A required argument picks one variable, or another thing's environment.
    let picks = tool.parameters.list.iter().any(|parameter| parameter.depth == 0 && parameter.required);
    let scoped = reading.parameters.iter().any(|(_, name)| Tags::of(name).has(Tag::Asset));
    let first_clause = lead.iter().take_while(|word| word.gap == Gap::None);
    let foreign = reading.name.iter().chain(first_clause).any(|word| word.has(Tag::Owner))
        && !["server", "process", "host"].iter().any(|own| mentions(lead, own));
    let about = reading.context.has(Tag::Reference) || stated(&description.words, Tag::Masked).is_some();
    if picks || scoped || foreign || gives_only_names(reading) || about {
        return None;
    }
    let unselective = tool.known.parameters && tool.parameters.list.is_empty();
    let named = reading.name.last().filter(|last| last.any(&[Tag::Environment, Tag::Env]));
    let is_dump = |at: &usize| {
        let one = !lead[*at].inflected && lead[*at].stem.contains("var");
        let is_object = description
            .clauses
            .first()
            .and_then(|clause| clause.object)
            .is_some_and(|object| object.text == lead[*at].text);
        let is_table = matches!(lead[*at].stem, "environ" | "process_env") && is_object;
        means_variables(reading, *at)
            && (follows_whole(lead, *at) || unselective && (named.is_some() && !one || is_table))
    };
    let said = (0..lead.len()).find(is_dump).map(|at| reading.in_description(&lead[at]));
    let undescribed = unselective && tool.known.description && lead.is_empty();
    let dumps = unselective && reading.name.iter().any(|word| matches!(word.stem, "printenv" | "dump" | "print"));
    let bare = lead.last().is_some_and(|last| last.has(Tag::Env)) && is_unqualified(lead, lead.len() - 1);
    let named = named.filter(|word| undescribed && word.stem != "environment" || dumps && bare);
    said.or_else(|| named.map(|word| tool.name.locate(word.text)))
}

fn gives_only_names(reading: &Reading) -> bool {
    let lead = reading.description.lead();
    let keys = |words: &[Word]| {
        words.array_windows().any(|[of, word]| of.any(&[Tag::Environment, Tag::Env]) && word.stem == "key")
    };
    let denied = |at: usize| negated(lead, at) || lead[at..].iter().take(3).any(|word| word.has(Tag::Negation));
    let values = (0..lead.len()).any(|at| lead[at].stem == "value" && !denied(at));
    (mentions(lead, "name") || keys(lead) || keys(&reading.name)) && !values
}

/// Whether no word before `environment` makes it another one, as in `the R environment`.
fn is_unqualified(lead: &[Word], at: usize) -> bool {
    lead[..at].last().is_none_or(|before| {
        before.any(&[Tag::Filler, Tag::Preposition, Tag::Whole, Tag::Read])
            || listed("server host current running runtime os own container", &before.text.to_lowercase())
    })
}

fn mentions(words: &[Word], stem: &str) -> bool {
    words.iter().any(|word| word.stem == stem)
}

/// Whether this word of the lead means variables, and not staging or production.
fn means_variables(reading: &Reading, at: usize) -> bool {
    let lead = reading.description.lead();
    let word = &lead[at];
    let ends_phrase =
        lead.get(at + 1).is_none_or(|next| next.gap != Gap::None || next.any(&[Tag::Preposition, Tag::Joiner]));
    let owned = mentions(lead, "server") || mentions(lead, "host");
    let of_process = mentions(lead, "variable") || mentions(lead, "process") || owned && follows_whole(lead, at);
    let variables = word.has(Tag::Environment)
        || word.has(Tag::Env) && !word.inflected && ends_phrase && of_process && is_unqualified(lead, at);
    variables && !negated(lead, at) && !is_modifier(lead, at)
}

/// Whether `all` or the like governs this word. In `all jobs that use variables` it does not.
fn follows_whole(lead: &[Word], at: usize) -> bool {
    let before = &lead[at.saturating_sub(8)..at];
    before.iter().rposition(|word| word.has(Tag::Whole)).is_some_and(|whole| {
        let mut between = before[whole..].iter().take_while(|word| word.stem != "variable");
        between.all(|word| !word.has(Tag::Preposition) || word.stem == "of")
    })
}
