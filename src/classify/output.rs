//! What a tool returns, and whom it talks to.

use super::Reading;
use super::clause::{negated, stated};
use super::lexicon::{self, Gap, Tag, Tags, Word};
use crate::model::{FreeInput, InputKind};
use crate::syntax::Text;

/// The parameter whose URL the tool requests, where nothing bounds it.
pub fn requested_url<'a>(reading: &Reading, inputs: &'a [FreeInput], reads: bool) -> Option<&'a FreeInput> {
    let lead = Tags::of(reading.description.lead());
    let fetches = reading.context.any(&[Tag::Fetch, Tag::Web])
        || reading.context.has(Tag::Browser) && lead.has(Tag::Url)
        || reading.name.iter().any(|word| matches!(word.stem, "http" | "request" | "url"));
    inputs.iter().filter(|input| input.kind == InputKind::Url && input.bound.is_none()).find(|input| {
        let name = lexicon::name(&input.name);
        let general = name.len() == 1
            || name
                .first()
                .is_some_and(|first| first.any(&[Tag::Web, Tag::Browser, Tag::Start]) || first.text == "target");
        general && fetches || !reads && Tags::of(&name).and(reading.name_tags).has(Tag::Hook)
    })
}

/// Where the tool says that it searches or fetches the open web.
pub fn open_web(reading: &Reading, requested: Option<&FreeInput>) -> Option<Text> {
    let looks = |word: &Word| {
        word.has(Tag::Fetch) || matches!(word.stem, "search" | "web_search" | "research" | "ask" | "google_search")
    };
    let looks = reading.name.iter().any(looks) || reading.description.clauses.iter().any(|clause| looks(&clause.verb));
    // `search_web_analytics` is about a site of one's own.
    let web = reading.find(|words, at| words[at].has(Tag::Web) && !is_modifier(words, at)).filter(|_| looks);
    web.or_else(|| requested.map(|input| input.name.clone()))
}

/// `email` in `email address` or `ticket count`.
fn is_modifier(words: &[Word], at: usize) -> bool {
    let follows = |next: &Word| next.gap == Gap::None && next.has(Tag::Metadata);
    let counted = at >= 2 && words[at - 1].stem == "of" && matches!(words[at - 2].stem, "number" | "count");
    counted || words.get(at + 1).is_some_and(follows)
}

/// The words that show that the tool returns what outsiders write.
pub fn outsider_text(reading: &Reading) -> Option<Text> {
    let named = |words: &[Word], at: usize| {
        let word = &words[at];
        let before = at.checked_sub(1).map(|before| &words[before]);
        // A person's email is an address, and a verb is not a thing.
        let address = word.stem == "email"
            && (before.is_some_and(|word| word.stem == "by") || Tags::of(words).has(Tag::Personal) && !word.inflected);
        let verb = at == 0
            && word.is_verb()
            && words.len() > 1
            && !words[1].is_verb()
            && !word.inflected
            && word.stem == "review";
        word.has(Tag::Outsider) && !address && !verb && !is_modifier(words, at) && !negated(words, at)
    };
    let authored = |words: &[Word], at: usize| {
        let near = &words[at.saturating_sub(2)..words.len().min(at + 3)];
        words[at].has(Tag::Authored) && Tags::of(near).has(Tag::Stranger)
    };
    let page = |words: &[Word], at: usize| {
        let shown = reading
            .name
            .iter()
            .any(|word| matches!(word.stem, "snapshot" | "screenshot" | "text" | "html" | "content" | "dom"));
        shown && matches!(words[at].stem, "browser" | "dom" | "playwright" | "puppeteer")
    };
    reading
        .find(|words, at| named(words, at) || authored(words, at) || page(words, at))
        .or_else(|| stated(&reading.description.words, Tag::Untrusted).map(|word| reading.in_description(&word)))
}

/// The words that show that the tool returns data about people.
pub fn personal_data(reading: &Reading) -> Option<Text> {
    let is_personal = |word: &Word| word.any(&[Tag::Personal, Tag::Health]);
    let in_name =
        (0..reading.name.len()).find(|at| is_personal(&reading.name[*at]) && !is_modifier(&reading.name, *at));
    let object = reading.description.clauses.iter().filter_map(|clause| clause.object).find(is_personal);
    let outputs = || {
        reading
            .tool
            .outputs
            .list
            .iter()
            .find(|field| super::sensitive(field).is_some_and(|kind| kind != super::Sensitive::Credential))
    };
    // A detail such as `phone number` counts anywhere; `user` is in too many sentences.
    (reading.find(|words, at| {
        words[at].has(Tag::Personal) && (words[at].stem.contains('_') || words[at].has(Tag::IdNumber))
    }))
    .or_else(|| in_name.map(|at| reading.tool.name.locate(reading.name[at].text)))
    .or_else(|| object.map(|word| reading.in_description(&word)))
    .or_else(|| outputs().map(|field| field.name.clone()))
}

/// The words that show that the tool returns every variable of its own environment.
pub fn whole_environment(reading: &Reading) -> Option<Text> {
    let Reading { tool, name, description, .. } = reading;
    // A required argument picks one variable, or another thing's environment.
    let picks = tool.parameters.list.iter().any(|parameter| parameter.depth == 0 && parameter.required);
    if picks || stated(&description.words, Tag::Masked).is_some() {
        return None;
    }
    let lead = description.lead();
    let names_only =
        lead.iter().any(|word| word.stem == "name") && !lead.iter().any(|word| word.text.starts_with("value"));
    let said = (0..lead.len()).find(|at| {
        let before = &lead[at.saturating_sub(6)..*at];
        let whole = before.iter().rposition(|word| word.has(Tag::Whole));
        // In `all tools that need environment variables`, the variables are not what is returned.
        let governs = |from: usize| before[from..].iter().all(|word| !word.has(Tag::Preposition) || word.stem == "of");
        let process =
            || lead.iter().any(|word| matches!(word.stem, "process" | "server" | "host")) && !lead[*at].inflected;
        let variables = lead[*at].has(Tag::Environment)
            || lead[*at].has(Tag::Env) && process() && whole.is_some_and(|whole| whole + 2 >= before.len());
        variables && whole.is_some_and(governs) && !negated(lead, *at) && !is_modifier(lead, *at)
    });
    let unselective = tool.known.parameters && tool.parameters.list.is_empty();
    let ends_name = name.last().filter(|last| {
        let variables =
            lead.iter().any(|word| word.has(Tag::Environment) && (word.inflected || !word.stem.contains("var")));
        let silent = tool.known.description && lead.is_empty() && (last.has(Tag::Environment) || last.stem == "env");
        let checks = name.iter().any(|word| matches!(word.stem, "check" | "validate" | "verify"));
        last.any(&[Tag::Environment, Tag::Env]) && unselective && !checks && (variables || silent)
    });
    let documents = lead
        .iter()
        .any(|word| crate::words::listed("supported required recognized recognised documentation", word.text));
    (said.map(|at| reading.in_description(&lead[at])).or_else(|| ends_name.map(|word| tool.name.locate(word.text))))
        .filter(|_| !names_only && !documents)
}
