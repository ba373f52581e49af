//! Finding the verbs of a name or a description, and what each acts on.

use super::lexicon::{self, Gap, Tag, Tags, Word};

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

    /// Whether a verb that runs something plainly runs a command or a program, which `run_code_review` does not.
    pub fn runs_program(&self, name: Tags) -> bool {
        let is_program = |object: Word| {
            object.any(&[Tag::Command, Tag::Language])
                || matches!(object.stem, "code" | "script" | "snippet" | "cell")
                || object.has(Tag::Disk) && name.has(Tag::Language)
        };
        self.object.map_or(name.any(&[Tag::Command, Tag::Language]), is_program)
            || name.has(Tag::Shell) && !self.object_has(Tag::Readable)
    }

    pub fn object_has(&self, tag: Tag) -> bool {
        self.object.is_some_and(|object| object.has(tag))
    }
}

/// The last word of the noun phrase that `words` open with.
pub fn object<'a>(words: &[Word<'a>]) -> Option<Word<'a>> {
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
    /// `name` shows which unknown word is the verb of `Quarantine a host`.
    pub fn new(text: &'a str, name: &[Word]) -> Self {
        let mut words = lexicon::prose(text);
        if let [first, next, ..] = words.as_mut_slice()
            && !first.is_verb()
            && matches!(next.stem, "a" | "an" | "the")
            && name.iter().any(|word| is_form_of(first.text, word.text))
        {
            // Verbs that read are few and known.
            first.tags = first.tags.with(Tag::Write);
        }
        // `[Mail] Lists folders` opens with a category.
        let label = text.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(']'));
        let start = label.map_or(0, |(label, _)| lexicon::prose(label).len());
        let first = (start..words.len().min(start + PREAMBLE)).find(|at| is_opening_verb(&words, *at));
        let from = first.unwrap_or(0) + 1;
        let lead = (from..words.len()).find(|at| words[*at].gap == Gap::Stop).unwrap_or(words.len()).min(from + 48);
        let mut clauses = first.map(|first| joined(&words, first, lead)).unwrap_or_default();
        share_objects(&mut clauses);
        Self { words, clauses, lead }
    }

    /// The words up to the end of the sentence that holds the first verb.
    pub fn lead(&self) -> &[Word<'a>] {
        &self.words[..self.lead]
    }

    /// Whether it opens by saying that the tool reads.
    pub fn reads(&self) -> bool {
        !self.clauses.is_empty() && self.clauses.iter().all(|clause| clause.verb.has(Tag::Read))
    }

    fn uses(&self, verb: &Word) -> bool {
        self.clauses.iter().any(|clause| clause.verb.stem == verb.stem)
    }
}

fn is_form_of(spelled: &str, verb: &str) -> bool {
    spelled.eq_ignore_ascii_case(verb) || spelled.strip_suffix('s').is_some_and(|bare| bare.eq_ignore_ascii_case(verb))
}

fn is_opening_verb(words: &[Word], at: usize) -> bool {
    let (word, next) = (&words[at], words.get(at + 1));
    let opens = at == 0 || word.gap != Gap::None || words[at - 1].has(Tag::Opener);
    // `Issue: …` is a heading, and `Use this to…` only introduces the verb.
    let heading = word.has(Tag::Noun) && next.is_some_and(|next| next.gap != Gap::None && !next.is_verb());
    let introduces = matches!(word.stem, "use" | "help" | "do" | "work")
        || word.stem == "call" && next.is_some_and(|next| next.stem == "this");
    word.is_verb() && !heading && !introduces && !negated(words, at) && (opens || !word.has(Tag::Noun))
}

/// The verb at `first`, and those that a comma or a conjunction joins to it before `end`.
fn joined<'a>(words: &[Word<'a>], first: usize, end: usize) -> Vec<Clause<'a>> {
    // `Manages labels` says nothing yet, so the actions follow, in any form and often in the next sentence.
    let announces = words[first].stem == "manage";
    let end = if announces { words.len().min(end + 12) } else { end };
    let mut clauses = vec![Clause::at(words, first, false)];
    let mut last = first;
    for at in first + 1..end {
        let (word, before) = (&words[at], &words[at - 1]);
        let is_joined = before.has(Tag::Joiner) || word.gap == Gap::Pause;
        let in_list = at - last <= 1 + usize::from(before.has(Tag::Joiner));
        let takes_object = words.get(at + 1).is_some_and(|next| next.has(Tag::Filler) && next.gap == Gap::None);
        let agrees = word.inflected == words[first].inflected || announces && !word.inflected;
        let no_noun = in_list || takes_object || !word.has(Tag::Noun) || announces && word.has(Tag::Delete);
        if word.is_verb() && is_joined && agrees && no_noun {
            clauses.push(Clause::at(words, at, false));
            last = at;
        }
    }
    clauses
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
        } else if !word.any(&[Tag::Noun, Tag::Read]) && description.uses(word) {
            clauses.push(Clause::at(words, at, false));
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
