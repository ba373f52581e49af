//! What a tool returns, and whom it talks to.

use super::Reading;
use super::clause::{negated, object, stated};
use super::lexicon::{self, Gap, Tag, Tags, Word};
use crate::model::{FreeInput, InputKind};
use crate::support::syntax::Text;

/// The parameter whose URL the tool requests, where nothing bounds it.
pub fn requested_url<'a>(reading: &Reading, inputs: &'a [FreeInput], reads: bool) -> Option<&'a FreeInput> {
    let lead = Tags::of(reading.description.lead());
    let source = reading.description.lead().split(|word| word.stem == "from").nth(1).and_then(object);
    let fetches = reading.name_tags.has(Tag::Fetch)
        || reading.description.clauses.iter().any(|clause| clause.verb.has(Tag::Fetch) || clause.object_has(Tag::Url))
        || reading.context.has(Tag::Web)
        || reads && reading.description.lead().iter().any(|word| matches!(word.stem, "address" | "http"))
        || reads && source.is_some_and(|source| source.has(Tag::Url))
        || reading.context.has(Tag::Browser) && lead.has(Tag::Url)
        || reading.name.iter().any(|word| matches!(word.stem, "http" | "request" | "url" | "link"));
    inputs.iter().filter(|input| input.kind == InputKind::Url && input.bound.is_none()).find(|input| {
        let name = lexicon::name(&input.name);
        let general = name.len() == 1
            || name
                .first()
                .is_some_and(|first| first.any(&[Tag::Web, Tag::Browser, Tag::Start]) || first.text == "target");
        // An application loads its own things by URI too.
        let on_network = name.last().is_some_and(|last| last.stem != "uri")
            || reading.context.any(&[Tag::Web, Tag::Remote])
            || reading.name.iter().any(|word| word.stem == "fetch");
        general && fetches && on_network || !reads && Tags::of(&name).and(reading.name_tags).has(Tag::Hook)
    })
}

/// Where the tool says that it searches or fetches the open web.
pub fn open_web(reading: &Reading, requested: Option<&FreeInput>) -> Option<Text> {
    let verbs = || reading.name.iter().chain(reading.description.clauses.iter().map(|clause| &clause.verb));
    let searches = verbs().any(|word| word.has(Tag::Fetch) || word.stem.contains("search") || word.stem == "ask");
    let looks = verbs().any(|word| matches!(word.stem, "find" | "query" | "lookup" | "look_up"));
    // One also finds or queries a website of one's own.
    let is_open = |word: &Word| word.has(Tag::Web) && (searches || looks && word.stem != "website");
    let web = reading.find(|words, at| is_open(&words[at]) && !is_modifier(words, at));
    web.or_else(|| requested.map(|input| input.name.clone()))
}

/// Whether a tool that is no reader still hands back the page at its URL. One that files a link or saves a file does not.
pub fn shows_what_it_fetches(reading: &Reading) -> bool {
    let files_it = reading
        .name
        .iter()
        .find(|word| word.is_verb())
        .is_some_and(|verb| matches!(verb.stem, "add" | "create" | "register" | "save" | "set" | "update"));
    let returns_path =
        reading.description.clauses.iter().any(|clause| clause.verb.stem == "return" && clause.object_has(Tag::Path));
    !files_it && !returns_path
}

/// `email` in `email address`, `email and chat templates` or `the number of emails`.
pub fn is_modifier(words: &[Word], at: usize) -> bool {
    let is_metadata = |at: usize| words.get(at).is_some_and(|word| word.gap == Gap::None && word.has(Tag::Metadata));
    let paired =
        !words[at].inflected && words.get(at + 1).is_some_and(|next| next.has(Tag::Joiner)) && is_metadata(at + 3);
    let mut before = words[..at].iter().rev().take(4).filter(|word| !word.has(Tag::Filler)).map(|word| word.stem);
    let counted = matches!(
        (before.next(), before.next()),
        (Some("of" | "for"), Some("number" | "count" | "rate")) | (Some("count"), None)
    );
    is_metadata(at + 1) || paired || counted
}

/// `emails` in `their names, emails and phones`.
fn is_contact_detail(words: &[Word], at: usize) -> bool {
    let follows_name = words[at.saturating_sub(2)..at].iter().any(|word| word.stem == "name");
    let listed = words[at].gap == Gap::Pause || words[..at].last().is_some_and(|word| word.has(Tag::Joiner));
    follows_name && listed && matches!(words[at].stem, "email" | "phone" | "birthday" | "birthdate" | "dob")
}

/// The words that show that the tool returns what outsiders write.
pub fn outsider_text(reading: &Reading) -> Option<Text> {
    let named = |words: &[Word], at: usize| {
        let word = &words[at];
        let before = at.checked_sub(1).map(|before| &words[before]);
        // A person's email is an address, and a verb is not a thing.
        let address = word.stem == "email"
            && (before.is_some_and(|word| word.stem == "by")
                || is_contact_detail(words, at)
                || Tags::of(words).has(Tag::Personal) && !word.inflected);
        let verb = !word.inflected
            && (word.stem == "review" && at == 0
                || word.stem == "post" && words.get(at + 1).is_some_and(Word::is_verb));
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
    let returning = reading.description.clauses.iter().filter(|clause| clause.verb.stem != "count");
    let object = returning.filter_map(|clause| clause.object).find(is_personal);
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
            || is_contact_detail(words, at)
    }))
    .or_else(|| in_name.map(|at| reading.tool.name.locate(reading.name[at].text)))
    .or_else(|| object.map(|word| reading.in_description(&word)))
    .or_else(|| outputs().map(|field| field.name.clone()))
}
