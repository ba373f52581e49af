//! Judging what a tool does from its name, description, schema and hints.

mod acts;
mod clause;
mod effect;
mod environment;
mod harmless;
mod inputs;
mod lexicon;
mod name;
mod output;
mod sensitive;
mod source;
mod stakes;

pub use name::{NameSays, name_says};
pub use sensitive::{Sensitive, sensitive};
pub use source::mind_siblings;

use self::clause::{Description, stated};
use self::lexicon::{Tag, Tags, Word};
use crate::model::{Class, Effect, InputKind, Legs, Parameter, Profile, Tool};
use crate::support::syntax::Text;

/// `tool.profile` is not yet set when this runs.
pub fn profile(tool: &Tool) -> Profile {
    let reading = Reading::new(tool);
    let inputs = inputs::free(&reading);
    let found = acts::of(&reading, &inputs);
    let loss = stakes::worst(&reading, &found).filter(|_| !inputs::is_guarded(&reading));
    let acts: Vec<_> = found.into_iter().map(|found| found.act).collect();
    // Of equal acts the first gives the reason.
    let worst = acts.iter().rev().max_by_key(|act| act.effect.class());
    let class = worst.map_or(Class::Read, |act| act.effect.class());
    let queries =
        inputs.iter().any(|input| input.kind == InputKind::Query) && acts.iter().any(|act| act.effect == Effect::Run);
    let reads = queries || acts.iter().any(|act| act.reads(class));
    let requested = output::requested_url(&reading, &inputs, reads);
    let fetched =
        requested.filter(|input| !Tags::of(&lexicon::name(&input.name)).and(reading.name_tags).has(Tag::Hook));
    let web = output::open_web(&reading, fetched).filter(|_| reads || fetched.is_some());
    let sends = acts.iter().any(|act| act.effect.is_outward());
    let shown = web.clone().filter(|_| reads || output::shows_what_it_fetches(&reading));
    let outsider_text = reads.then(|| output::outsider_text(&reading)).flatten().or(shown);
    let private = reads && web.is_none() && !source::is_impersonal(&reading);
    let shell = source::is_shell(&reading, &acts, &inputs);
    Profile {
        class,
        reason: worst.map(ToString::to_string).unwrap_or_default(),
        legs: Legs {
            private: shell || private,
            untrusted: shell || outsider_text.is_some(),
            outward: shell || sends || requested.is_some(),
        },
        destination: requested
            .map(|input| input.name.clone())
            .or_else(|| sends.then(|| inputs::destination(&reading))?),
        personal_data: private.then(|| output::personal_data(&reading)).flatten(),
        whole_environment: reads.then(|| environment::dumped(&reading)).flatten(),
        claims_read_only: reading.claims_read_only(),
        narrow_promise: reading.narrow_promise(),
        outsider_text,
        unguarded: loss,
        acts,
        inputs,
    }
}

/// A tool's definition as tagged words.
struct Reading<'a> {
    tool: &'a Tool,
    name: Vec<Word<'a>>,
    description: Description<'a>,
    /// Each parameter, and the words of its name.
    parameters: Vec<(&'a Parameter, Vec<Word<'a>>)>,
    name_tags: Tags,
    description_tags: Tags,
    /// The tags of the name and of the description's lead.
    context: Tags,
}

impl<'a> Reading<'a> {
    fn new(tool: &'a Tool) -> Self {
        let name = lexicon::name(&tool.name);
        let description = Description::new(tool.description(), &name);
        Self {
            tool,
            parameters: tool
                .parameters
                .list
                .iter()
                .map(|parameter| (parameter, lexicon::name(&parameter.name)))
                .collect(),
            name_tags: Tags::of(&name),
            description_tags: Tags::of(&description.words),
            context: Tags::of(&name).and(Tags::of(description.lead())),
            name,
            description,
        }
    }

    fn in_description(&self, word: &Word) -> Text {
        self.tool.description.as_ref().map_or_else(|| self.tool.name.clone(), |text| text.locate(word.text))
    }

    /// The first matching word of the name, the description's lead, or a sentence that says what is returned.
    fn find(&self, matches: impl Fn(&[Word], usize) -> bool) -> Option<Text> {
        let first = |words: &[Word<'a>]| (0..words.len()).find(|at| matches(words, *at)).map(|at| words[at]);
        let returns = |sentence: &&[Word]| {
            sentence.iter().take(2).any(|word| matches!(word.stem, "return" | "result") && word.inflected)
        };
        let mut sentences = std::iter::once(self.description.lead())
            .chain(lexicon::sentences(&self.description.words).take(4).filter(returns));
        let in_name = first(&self.name).map(|word| self.tool.name.locate(word.text));
        in_name.or_else(|| sentences.find_map(first).map(|word| self.in_description(&word)))
    }

    /// The vocabulary is English, so what another language leaves unsaid cannot be told.
    fn is_english(&self) -> bool {
        !self.description.clauses.is_empty()
    }

    /// Whether the tool calls itself read-only: by a hint, by its name or in its description's lead.
    fn claims_read_only(&self) -> bool {
        self.tool.hints.read_only == Some(true) || self.read_only_words().is_some()
    }

    fn read_only_words(&self) -> Option<Text> {
        let lead = self.description.lead();
        let writes = lead.iter().any(|word| matches!(word.stem, "insert" | "update" | "delete" | "write" | "drop"));
        let names_reading = |word: &&Word| {
            word.has(Tag::ReadOnly)
                || matches!(word.stem, "read" | "select") && self.name_tags.any(&[Tag::Query, Tag::Sql])
        };
        let selects = lead.iter().find(|word| word.text == "SELECT").copied();
        (stated(lead, Tag::ReadOnly).or(selects.filter(|_| !writes)).map(|word| self.in_description(&word)))
            .or_else(|| self.name.iter().find(names_reading).map(|word| self.tool.name.locate(word.text)))
    }

    /// Where the tool says that it runs only one kind of statement.
    fn narrow_promise(&self) -> Option<Text> {
        let lead = self.description.lead();
        let examples = lead.iter().any(|word| matches!(word.text, "any" | "arbitrary" | "such" | "etc" | "including"));
        // A list of write statements leaves little out.
        let examples =
            examples || lead.iter().filter(|word| inputs::statement_keyword(&[**word]).is_some()).count() > 1;
        let keyword = || inputs::statement_keyword(lead).filter(|_| !examples).map(|word| self.in_description(&word));
        self.read_only_words().or_else(keyword)
    }
}

#[cfg(test)]
mod tests;
