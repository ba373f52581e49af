//! Where a tool's data comes from. A reader counts as private unless its definition plainly shows otherwise.

use super::Reading;
use super::lexicon::{self, Gap, Tag, Tags, Word};
use crate::model::{Act, Class, Effect, FreeInput, InputKind, Tool};

/// Words that tie what is read to the user or their organisation.
const THE_USERS: &[Tag] = &[Tag::Own, Tag::Internal, Tag::Personal, Tag::Health, Tag::Data];
/// Things that somebody keeps.
const KEPT: &[Tag] = {
    use Tag::*;
    &[Disk, Outsider, Case, Edited, Small, Vital, Infra, Money, Finance, Delivery, Profile, Environment, Env, Records]
};

/// Whether a reader plainly returns nothing of the user's.
pub fn is_impersonal(reading: &Reading) -> bool {
    let opens_a_file = reading.parameters.iter().any(|(_, name)| Tags::of(name).any(&[Tag::Disk, Tag::Path]));
    !reading.context.any(THE_USERS) && (is_published(reading) || !opens_a_file && only_computes(reading))
}

/// A public collection, or documentation that says whose it is. A bare `search_docs` may be a company's own.
fn is_published(reading: &Reading) -> bool {
    let context = reading.context;
    let is_kept = context.any(&[Tag::Edited, Tag::Case]) || reading.name_tags.has(Tag::Disk);
    let is_open = context.has(Tag::Open)
        || reading.parameters.iter().any(|(_, name)| name.iter().any(|word| word.stem == "package"));
    let crawls = reading.name.iter().any(|word| matches!(word.stem, "scrape" | "crawl"));
    let searches_feed =
        matches!(reading.name.as_slice(), [.., verb, what] if verb.stem == "search" && what.stem == "tweet");
    !is_kept && (crawls || searches_feed || context.has(Tag::Published) || context.has(Tag::Docs) && is_open)
}

/// It works on what it is passed. `calculate_revenue` takes two dates and looks the rest up.
fn only_computes(reading: &Reading) -> bool {
    let opening = reading.description.clauses.first().map(|clause| &clause.verb);
    let computes = reading.name.iter().chain(opening).any(|word| word.has(Tag::Compute));
    let looks_up = reading.name.iter().any(|word| matches!(word.stem, "list" | "search" | "read" | "fetch" | "query"));
    let mut lasts = reading.parameters.iter().filter_map(|(_, name)| name.last());
    let is_given = lasts.clone().any(|last| last.has(Tag::Operand) || last.text.len() == 1);
    let needs_nothing = reading.context.has(Tag::Maths)
        && !reading.parameters.is_empty()
        && !reading.context.any(KEPT)
        && !reading.context.has(Tag::Deal)
        || reading.name.iter().any(|word| matches!(word.stem, "random" | "uuid"));
    computes && !looks_up && (is_given || needs_nothing) && !lasts.any(|last| last.has(Tag::Stored))
}

/// Whether the tool runs any command that it is given, and so can read, fetch and send anything.
pub fn is_shell(reading: &Reading, acts: &[Act], inputs: &[FreeInput]) -> bool {
    let lead = reading.description.lead();
    let is_line = |input: &&FreeInput| {
        input.kind == InputKind::Command || input.kind == InputKind::Code && reading.name_tags.has(Tag::Shell)
    };
    let takes_any = match inputs.iter().find(is_line) {
        Some(input) => input.bound.is_none(),
        None => !reading.tool.known.parameters && super::inputs::bound(&reading.description.words).is_none(),
    };
    // A debugger, an editor and a game have commands too, and say so.
    let is_plain = |word: &Word| word.any(&[Tag::Run, Tag::Start, Tag::Command, Tag::Filler, Tag::Host]);
    let is_qualified = |at: usize| {
        let place = lead[at + 1..].iter().take(5).take_while(|word| word.gap == Gap::None);
        let place: Vec<_> = place.skip_while(|word| !matches!(word.stem, "in" | "on" | "against")).collect();
        at > 0 && !is_plain(&lead[at - 1]) || !place.is_empty() && !place.iter().any(|word| word.has(Tag::Host))
    };
    let on_host = match lead.iter().position(|word| word.stem.starts_with("command")) {
        Some(at) => !is_qualified(at) && !reading.name_tags.any(&[Tag::Browser, Tag::Data]),
        None => {
            reading.name.iter().all(is_plain) && reading.name.iter().any(|word| matches!(word.stem, "command" | "cmd"))
        }
    };
    acts.iter().any(|act| act.effect == Effect::Run)
        && takes_any
        && (reading.context.has(Tag::Shell) || on_host)
        && !reading.context.has(Tag::Pretend)
}

/// Takes the private leg off the tools that only look at what a sibling brings from the web.
///
/// One definition cannot show this: `get_page` beside `navigate` reads the web, and in a wiki it does not.
pub fn mind_siblings(tools: &mut [Tool]) {
    let takes_url = |tool: &Tool| tool.profile.inputs.iter().any(|input| input.kind == InputKind::Url);
    let fetches = |tool: &Tool| {
        takes_url(tool)
            && tool.profile.legs.outward
            && tool.profile.class != Class::Destructive
            && !tool.profile.legs.private
    };
    let opens = |word: &Word| matches!(word.stem, "navigate" | "goto" | "visit" | "browse");
    let browses = tools
        .iter()
        .any(|tool| (fetches(tool) || !tool.known.parameters) && lexicon::name(&tool.name).iter().any(opens));
    // A server that sends or deletes something keeps more than what it fetched.
    let only_fetches = tools.iter().any(fetches)
        && tools
            .iter()
            .all(|tool| tool.profile.class != Class::Destructive && (fetches(tool) || !tool.profile.legs.outward));
    if !browses && !only_fetches {
        return;
    }
    for tool in tools.iter_mut().filter(|tool| tool.profile.legs.private && tool.profile.class != Class::Destructive) {
        let reading = Reading::new(tool);
        if browses && looks_at_page(&reading)
            || only_fetches && !names_a_store(&reading) && tool.profile.personal_data.is_none()
        {
            (tool.profile.legs.private, tool.profile.personal_data) = (false, None);
        }
    }
}

fn looks_at_page(reading: &Reading) -> bool {
    let is_shown = |word: &Word| word.any(&[Tag::Browser, Tag::Shown]);
    let is_mail = |word: &Word| word.has(Tag::Outsider) && !word.stem.contains("page") && word.stem != "message";
    let aims_at_page =
        reading.parameters.iter().any(|(_, name)| name.iter().any(|word| matches!(word.stem, "selector" | "browser")));
    (reading.name.iter().any(is_shown)
        || aims_at_page
        || reading.description.lead().iter().any(|word| word.stem == "web_page"))
        && !reading.name.iter().any(is_mail)
        && !reading.name_tags.any(THE_USERS)
        && !reading.name_tags.has(Tag::Disk)
        && !reading.context.has(Tag::Profile)
}

/// Whether anything in the definition points to records, files or settings that are kept somewhere.
fn names_a_store(reading: &Reading) -> bool {
    let picks_one = |name: &[Word]| {
        Tags::of(name).any(&[Tag::Disk, Tag::Path]) || name.last().is_some_and(|last| matches!(last.stem, "id" | "key"))
    };
    let is_fetched = reading
        .name
        .iter()
        .any(|word| word.has(Tag::Web) || matches!(word.stem, "research" | "download" | "downloaded"));
    reading.context.any(THE_USERS)
        || !is_fetched && reading.context.any(KEPT)
        || reading.parameters.iter().any(|(_, name)| picks_one(name))
}
