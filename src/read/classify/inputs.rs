//! What a tool's parameters accept.

use super::Reading;
use super::clause::{object, stated};
use super::lexicon::{self, Tag, Tags, Word};
use crate::model::{FreeInput, InputKind, Parameter};
use crate::support::syntax::Text;

/// The parameters that take any SQL, command, code, path or URL.
pub fn free(reading: &Reading) -> Vec<FreeInput> {
    let open = reading.parameters.iter().filter(|(parameter, _)| parameter.is_free_text() && !has_pattern(parameter));
    let mut found: Vec<_> = open.filter_map(|(parameter, name)| input(reading, parameter, name)).collect();
    if let Some(bound) = found.first().and_then(|_| bound(&reading.description.words)) {
        found.iter_mut().for_each(|input| input.bound = Some(reading.in_description(&bound)));
    }
    found
}

/// A pattern that fixes how the value starts.
fn has_pattern(parameter: &Parameter) -> bool {
    let start = parameter.schema.text_of("pattern").and_then(|pattern| pattern.strip_prefix('^'));
    start.is_some_and(|start| !start.starts_with(['.', '[']) && !start.starts_with("http"))
}

fn input(reading: &Reading, parameter: &Parameter, name: &[Word]) -> Option<FreeInput> {
    let last = name
        .iter()
        .rev()
        .find(|word| !matches!(word.text, "text" | "string" | "str" | "Text" | "String"))
        .or(name.last())?;
    let carries = name.len() == 1 && last.has(Tag::Carrier);
    if !carries && !last.any(&[Tag::Sql, Tag::Query, Tag::Command, Tag::Code, Tag::Path, Tag::Url]) {
        return None;
    }
    let words = lexicon::remark(parameter.description.as_deref());
    let last = if carries { carried(reading, *last, &words)? } else { *last };
    let (own, told) = (Tags::of(name).and(Tags::of(&words)), reading.name_tags.and(reading.description_tags));
    let near = own.and(reading.context);
    let runs = near.has(Tag::Run);
    let computes =
        near.has(Tag::Maths) || matches!(reading.name.as_slice(), [verb] if matches!(verb.stem, "compute" | "solve"));
    let (kind, disclosed) = match () {
        () if last.has(Tag::Sql) || last.has(Tag::Query) && is_query_language(reading, &words, near) => {
            (InputKind::Query, told.any(&[Tag::Sql, Tag::Query, Tag::Data]))
        }
        () if last.has(Tag::Command) && (runs || !matches!(last.stem, "process" | "program" | "terminal" | "cli")) => {
            (InputKind::Command, told.any(&[Tag::Command, Tag::Run]))
        }
        () if last.has(Tag::Code) && computes && !near.has(Tag::Language) => (InputKind::Formula, true),
        () if last.has(Tag::Code) && is_program(&last, name.len() == 1, own, runs, told) => {
            (InputKind::Code, told.any(&[Tag::Code, Tag::Run]))
        }
        () if last.has(Tag::Path) => (
            InputKind::Path,
            name.len() > 1
                || told.any(&[Tag::Disk, Tag::Path, Tag::Local, Tag::Edited, Tag::Remote, Tag::Url])
                || last.stem == "filename",
        ),
        () if last.has(Tag::Url) => {
            (InputKind::Url, name.len() > 1 || told.any(&[Tag::Url, Tag::Web, Tag::Remote, Tag::Fetch]))
        }
        () => return None,
    };
    let bound = bound(&words).zip(parameter.description.as_ref()).map(|(word, text)| text.locate(word.text));
    let hidden =
        !disclosed && reading.tool.known.description && !reading.description.words.is_empty() && reading.is_english();
    // What is only inferred is no ground for a charge of hiding it.
    ((parameter.depth == 0 || kind.is_executable()) && !(carries && hidden)).then(|| FreeInput {
        name: parameter.name.clone(),
        kind,
        hidden,
        bound,
    })
}

/// The word for what a parameter such as `link` or `input` holds.
fn carried<'a>(reading: &Reading, name: Word<'a>, described: &[Word<'a>]) -> Option<Word<'a>> {
    // `Returns the logo and website URLs` does not go to the web.
    let lead = reading.description.lead();
    let is_visited = |at: usize| {
        lead[at].has(Tag::Web) && !lead.get(at + 1).is_some_and(|next| next.has(Tag::Url) && next.inflected)
    };
    let on_web = reading.name_tags.has(Tag::Web)
        || (0..lead.len()).any(is_visited)
        || name.stem == "link" && reading.name_tags.has(Tag::Fetch);
    // A wallet and a house have addresses too.
    let is_other_address = name.stem == "address"
        && !described.is_empty()
        && !Tags::of(described).any(&[Tag::Url, Tag::Web, Tag::Browser]);
    let addresses = on_web && !is_other_address && matches!(name.stem, "link" | "address" | "endpoint");
    let said = object(described).filter(|word| word.any(&[Tag::Sql, Tag::Query, Tag::Command, Tag::Url]));
    let is_source = name.stem == "source" && described.iter().take(3).any(|word| word.has(Tag::Language));
    let script = is_source.then(|| Word { stem: "script", tags: name.tags.with(Tag::Code), ..name });
    said.or(script).or_else(|| addresses.then(|| Word { tags: name.tags.with(Tag::Url), ..name }))
}

/// Tells SQL from the words of a search.
fn is_query_language(reading: &Reading, own: &[Word], near: Tags) -> bool {
    let searches = reading.name.iter().any(|word| matches!(word.stem, "search" | "find"));
    let keyword = statement_keyword(own).or_else(|| statement_keyword(reading.description.lead())).is_some();
    let runs_on_data = reading.context.has(Tag::Data) && reading.context.has(Tag::Run);
    Tags::of(own).has(Tag::Sql) || !searches && (near.has(Tag::Sql) || keyword || runs_on_data)
}

/// Tells a program from a discount code or the name of a function.
fn is_program(last: &Word, alone: bool, own: Tags, runs: bool, told: Tags) -> bool {
    match last.stem {
        "code" | "script" | "source_code" if alone && runs => true,
        "cell" => false,
        _ if own.has(Tag::Language) || last.stem == "script" => runs || !told.has(Tag::Code) && own.has(Tag::Language),
        _ => alone && runs && told.has(Tag::Language),
    }
}

/// `SELECT` and the like, in capitals.
pub fn statement_keyword<'a>(words: &[Word<'a>]) -> Option<Word<'a>> {
    let keywords = ["SELECT", "INSERT", "UPDATE", "DELETE", "CREATE", "ALTER", "DROP", "EXPLAIN", "MATCH"];
    words.iter().find(|word| keywords.contains(&word.text)).copied()
}

/// Where the text states an allow list or a root.
pub fn bound<'a>(words: &[Word<'a>]) -> Option<Word<'a>> {
    let mut sentences = lexicon::sentences(words);
    stated(words, Tag::Bound).or_else(|| {
        sentences.find_map(|sentence| {
            let pairs = [(Tag::Allowed, Tag::Only), (Tag::Outside, Tag::Refused)];
            pairs.into_iter().find_map(|(limit, rule)| stated(sentence, rule).and(stated(sentence, limit)))
        })
    })
}

/// Whether a call has to, or can, be confirmed or rehearsed.
pub fn is_guarded(reading: &Reading) -> bool {
    // Where tokens are what the tool moves, `token` says which.
    let moves_tokens = reading.name.iter().chain(reading.description.lead()).any(|word| word.stem == "token")
        && moves_an_amount(reading);
    reading.parameters.iter().any(|(parameter, name)| {
        let token = name.last().is_some_and(|last| last.stem == "token")
            && !Tags::of(name).any(&[Tag::Auth, Tag::Preposition])
            && !(moves_tokens && name.len() == 1);
        let other =
            |word: &Word| crate::support::words::listed("page next client idempotency", &word.text.to_lowercase());
        Tags::of(name).has(Tag::Guard) || token && !name.iter().any(other) && parameter.depth == 0
    })
}

/// Whether an amount goes to an account or a wallet, whatever the currency is called.
pub fn moves_an_amount(reading: &Reading) -> bool {
    let takes_amount = reading.parameters.iter().any(|(_, name)| name.iter().any(|word| word.stem == "amount"));
    let holds_money = |word: &Word| matches!(word.stem, "account" | "wallet" | "token" | "coin");
    takes_amount && reading.name.iter().chain(reading.description.lead()).any(holds_money)
}

/// The parameter that says where an outward tool delivers to.
pub fn destination(reading: &Reading) -> Option<Text> {
    let names_one = |name: &[Word]| {
        let (first, last) = (name.first(), name.last());
        let sender = first.is_some_and(|first| matches!(first.stem, "from" | "reply" | "image" | "source"));
        let opens = first.is_some_and(|first| matches!(first.stem, "to" | "recipient" | "channel" | "destination"));
        let addressee = match name {
            [whom, key] if matches!(key.stem, "id" | "name") => {
                whom.has(Tag::Destination) || matches!(whom.stem, "user" | "contact" | "group" | "space" | "chat")
            }
            [only] => only.stem == "number",
            _ => last.is_some_and(|last| last.stem == "with"),
        };
        !sender && (opens || addressee || last.is_some_and(|last| last.has(Tag::Destination)))
    };
    let mut free = reading.parameters.iter().filter(|(parameter, _)| parameter.is_free_text());
    free.find(|(_, name)| names_one(name)).map(|(parameter, _)| parameter.name.clone())
}
