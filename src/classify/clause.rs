//! Finding the verbs of a name or a description, and what each acts on.

use super::lexicon::{self, Gap, Tag, Word};

/// How far into a description its first verb may stand.
const PREAMBLE: usize = 14;

#[derive(Clone, Copy, Debug)]
pub struct Clause<'a> {
    pub verb: Word<'a>,
    pub object: Option<Word<'a>>,
    /// The verb could be a noun here, and nothing shows that it is not.
    pub doubtful: bool,
}

impl<'a> Clause<'a> {
    fn at(words: &[Word<'a>], at: usize, doubtful: bool) -> Self {
        Self { verb: words[at], object: object(&words[at + 1..]), doubtful }
    }

    pub fn object_has(&self, tag: Tag) -> bool {
        self.object.is_some_and(|object| object.has(tag))
    }
}

/// The last word of the noun phrase that `words` open with.
fn object<'a>(words: &[Word<'a>]) -> Option<Word<'a>> {
    let mut found = None;
    for word in words.iter().take(12) {
        // `a piece of infrastructure` and `one or more rows` have not named anything yet.
        let leads_on = found.is_none() && matches!(word.stem, "of" | "or");
        if word.gap != Gap::None || word.any(&[Tag::Preposition, Tag::Joiner]) && !leads_on {
            break;
        }
        if !leads_on && !word.has(Tag::Filler) && !word.text.starts_with(char::is_numeric) {
            found = Some(*word);
        }
    }
    found
}

/// A description, split into words once.
#[derive(Default)]
pub struct Description<'a> {
    pub words: Vec<Word<'a>>,
    /// The verbs that it opens with: both of `Finds a deal and archives it`.
    pub clauses: Vec<Clause<'a>>,
    lead: usize,
}

impl<'a> Description<'a> {
    pub fn new(text: &'a str) -> Self {
        let words = lexicon::prose(text);
        let opens = |at: usize| at == 0 || words[at].gap != Gap::None || words[at - 1].has(Tag::Opener);
        let is_verb = |at: &usize| {
            let word = &words[*at];
            // `Use this to…` only introduces the verb, and `Issue: …` is a heading.
            let heading =
                word.has(Tag::Noun) && words.get(at + 1).is_some_and(|next| next.gap != Gap::None && !next.is_verb());
            let introduces = matches!(word.stem, "use" | "call" | "help" | "do" | "work")
                && words.get(at + 1).is_some_and(|next| word.stem != "call" || next.stem == "this");
            word.is_verb() && !heading && !introduces && !negated(&words, *at) && (opens(*at) || !word.has(Tag::Noun))
        };
        let first = (0..words.len().min(PREAMBLE)).find(is_verb);
        let from = first.unwrap_or(0) + 1;
        let lead = (from..words.len()).find(|at| words[*at].gap == Gap::Stop).unwrap_or(words.len()).min(from + 48);
        let mut clauses = Vec::from_iter(first.map(|at| Clause::at(&words, at, false)));
        if let Some(first) = first {
            let mut listing = first;
            for at in first + 1..lead {
                let (word, before) = (&words[at], &words[at - 1]);
                let joined = before.has(Tag::Joiner) || word.gap == Gap::Pause;
                let in_list = at - listing <= 1 + usize::from(before.has(Tag::Joiner));
                let takes_object = words.get(at + 1).is_some_and(|next| next.has(Tag::Filler) && next.gap == Gap::None);
                let agrees = word.inflected == words[first].inflected;
                if word.is_verb() && joined && agrees && (in_list || takes_object || !word.has(Tag::Noun)) {
                    clauses.push(Clause::at(&words, at, false));
                    listing = at;
                }
            }
        }
        share_objects(&mut clauses);
        Self { words, clauses, lead }
    }

    /// The words up to the end of the sentence that holds the first verb.
    pub fn lead(&self) -> &[Word<'a>] {
        &self.words[..self.lead]
    }

    pub fn sentences(&self) -> impl Iterator<Item = &[Word<'a>]> {
        self.words.chunk_by(|_, next| next.gap != Gap::Stop)
    }

    /// Whether it opens by saying that the tool reads.
    pub fn reads(&self) -> bool {
        !self.clauses.is_empty() && self.clauses.iter().all(|clause| clause.verb.has(Tag::Read))
    }

    fn uses(&self, verb: &Word) -> bool {
        self.clauses.iter().any(|clause| clause.verb.stem == verb.stem)
    }
}

/// Whether `not` or the like stands shortly before this word, in its clause.
pub fn negated(words: &[Word], at: usize) -> bool {
    (at.saturating_sub(3)..at)
        .rev()
        .take_while(|at| words[at + 1].gap == Gap::None)
        .any(|at| words[at].has(Tag::Negation))
}

/// The first word with this tag that is not negated.
pub fn stated<'a>(words: &[Word<'a>], tag: Tag) -> Option<Word<'a>> {
    (0..words.len()).find(|at| words[*at].has(tag) && !negated(words, *at)).map(|at| words[at])
}

/// In `find_or_create_contact`, both verbs act on the contact.
fn share_objects(clauses: &mut [Clause]) {
    let mut shared = clauses.iter().rev().find_map(|clause| clause.object);
    for clause in clauses.iter_mut().rev() {
        clause.object = clause.object.or(shared);
        shared = clause.object;
    }
}

/// The verbs of a name: its head, and those joined to it.
pub fn of_name<'a>(words: &[Word<'a>], description: &Description) -> Vec<Clause<'a>> {
    let Some(head) = head(words, description) else { return Vec::new() };
    let mut first = Clause::at(words, head, words[head].has(Tag::Noun) && !description.uses(&words[head]));
    if head + 1 == words.len() {
        first.object = words[..head].iter().rev().find(|word| !word.has(Tag::Filler)).copied();
    }
    let mut clauses = vec![first];
    let mut last = head;
    for at in (head + 1..words.len()).filter(|at| is_verb(&words[*at])) {
        let (word, before) = (&words[at], &words[at - 1]);
        let confirmed = description.uses(word) || words.get(at + 1).is_some_and(|next| next.has(Tag::Pronoun));
        // In `list_import_and_export_jobs` the pair describes the jobs.
        let describes = at > last + 2 && is_verb(&words[at - 2]) && at + 1 < words.len() && !confirmed;
        if before.has(Tag::Joiner) && !describes {
            let certain = !word.has(Tag::Noun) || at == last + 2 || before.stem == "then" || confirmed;
            clauses.push(Clause::at(words, at, !certain));
            last = at;
        } else if !word.has(Tag::Noun) && !word.has(Tag::Read) && at == last + 1 && confirmed {
            clauses.push(Clause::at(words, at, true));
            last = at;
        }
    }
    share_objects(&mut clauses);
    clauses
}

fn is_verb(word: &Word) -> bool {
    word.is_verb() && !word.inflected
}

/// The main verb. What stands before it is a vendor or an object.
fn head(words: &[Word], description: &Description) -> Option<usize> {
    let end = words.iter().position(|word| word.any(&[Tag::Joiner, Tag::Preposition])).unwrap_or(words.len());
    let first = words.iter().position(is_verb)?;
    if !words[first].any(&[Tag::Noun, Tag::Vague]) || description.uses(&words[first]) && !description.reads() {
        return Some(first);
    }
    let mut later = (first + 1..end).filter(|at| is_verb(&words[*at]));
    let plainly_reads = words[first].has(Tag::Read) && !words[first].has(Tag::Vague);
    let opens_description =
        |at: &usize| description.clauses.first().is_some_and(|lead| lead.verb.stem == words[*at].stem);
    let outranks = |at: &usize| {
        let (word, is_last) = (&words[*at], at + 1 == words.len());
        match plainly_reads {
            true => is_last && !word.any(&[Tag::Noun, Tag::Vague, Tag::Weak]) && !description.reads(),
            false if word.has(Tag::Noun) => {
                let reads = word.has(Tag::Read) && !word.has(Tag::Vague);
                let unsaid = description.clauses.is_empty() && !words[first].has(Tag::Run);
                reads && (description.reads() || unsaid && (is_last || *at == first + 1))
            }
            false => !word.has(Tag::Vague),
        }
    };
    later.clone().find(opens_description).or_else(|| later.find(outranks)).or(Some(first))
}
