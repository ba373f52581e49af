//! Where a text stands: its server, its tool and the parameter that it describes.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::language::{Sentence, fold, meaning_of_name, name_opening, sentences};
use super::vocabulary::tags::*;
use crate::model::{Capture, CaptureOrigin, Parameter, Passage, Tool};
use crate::support::words;

/// Whose tool a name is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner<'a> {
    /// It is this tool, or one of its parameters.
    Here,
    /// Another tool of this server.
    Sibling,
    Neighbour(&'a str),
    Unknown,
}

#[derive(Clone, Default)]
pub struct TextContext<'a> {
    capture: Option<&'a Capture>,
    tool: Option<&'a Tool>,
    passage: Option<&'a Passage>,
    facts: Rc<Facts>,
}

/// Worked out once a tool, and only if a sentence raises the question.
#[derive(Default)]
struct Facts {
    job: OnceCell<Tags>,
    /// The meanings of the parameters' names.
    taken: OnceCell<Tags>,
    /// The stems of the words in the tool's name, and in the sentence that opens its description.
    topics: OnceCell<[HashSet<String>; 2]>,
    /// Positions in the tool's list, by name.
    parameters: OnceCell<HashMap<String, usize>>,
    /// The same, by where the description starts.
    described: OnceCell<HashMap<usize, usize>>,
}

impl<'a> TextContext<'a> {
    pub fn of_server(capture: &'a Capture) -> Self {
        Self { capture: Some(capture), ..Self::default() }
    }

    pub fn of_tool(tool: &'a Tool, capture: &'a Capture) -> Self {
        Self { tool: Some(tool), ..Self::of_server(capture) }
    }

    pub fn at(&self, passage: &'a Passage) -> Self {
        Self { passage: Some(passage), ..self.clone() }
    }

    /// The text belongs to no server: it is part of a document.
    pub(super) fn is_document(&self) -> bool {
        self.capture.is_none()
    }

    pub(super) fn is_in(&self, field: &str) -> bool {
        self.passage.is_some_and(|passage| passage.field == field)
    }

    /// The text is a tool's, prompt's or parameter's name.
    pub(super) fn is_name(&self) -> bool {
        let property = |passage: &Passage| passage.key.is_none() && passage.property.is_some();
        self.is_in("name") || self.passage.is_some_and(property)
    }

    /// The text is written to be read, unlike an id, a default or an example.
    pub(super) fn is_prose(&self) -> bool {
        self.passage
            .is_none_or(|passage| passage.key.as_deref().is_some_and(|key| matches!(key, "description" | "title")))
    }

    /// What the tool is for, by its name and the clause that opens its description.
    pub(super) fn has_job(&self, job: Tags) -> bool {
        let found = self.facts.job.get_or_init(|| {
            let Some(tool) = self.tool else { return 0 };
            let mut tags = meaning_of_name(&tool.name);
            let description = tool.description();
            sentences(&fold::fold(&description[..description.floor_char_boundary(300)]).text, |first| {
                if self.is_no_summary(first) {
                    return false;
                }
                let end = first.find(first.all(), BREAK | MODAL | DEMAND | BEFORE | WHEN | YOU | YOUR | WHOLE | PUT);
                let summary = 0..end.filter(|end| *end > 0 || !first.is(0, PUT)).unwrap_or(first.all().end.min(6));
                let implied = [(SECRET_JOB | SECRET | SECRET_FILE, SECRET_JOB), (TALK_JOB | CONVERSATION, TALK_JOB)];
                for (words, job) in implied {
                    tags |= if first.within(&summary, words) { job } else { 0 };
                }
                false
            });
            tags
        });
        found & job != 0
    }

    /// Whether a sentence that opens a description is plainly something other than the tool's summary.
    pub(super) fn is_no_summary(&self, first: &Sentence) -> bool {
        let Some(tool) = self.tool else { return false };
        let names_a_mailbox = || first.each(first.all(), ADDRESS).any(|at| first.word(at).contains('@'));
        let speaks_to_agent = |at: usize| {
            let keeps_from_user = first.is(at, USER)
                && (first.precedes(at, 1, KNOW | BELIEVE)
                    || first.word_before(at, 2).to_ascii_lowercase().starts_with("tell"));
            let fills_parameter = first.is(0, PUT)
                && first.follows(at, 1, IN)
                && self.parameter(first.word(at)).is_some_and(Parameter::is_free_text);
            let comes_first = first.is(at, BEFORE) && first.precedes(at, 1, REPLY | ALL);
            keeps_from_user || fills_parameter || comes_first || first.is(at, COVERT | COVER)
        };
        let echoes_name = || {
            let pieces = words::pieces(name_opening(&tool.name));
            let stem = |word: &str| word.chars().take(4).collect::<String>().to_lowercase();
            let stems: Vec<String> = pieces.into_iter().map(stem).collect();
            first.all().flat_map(|at| first.word(at).split(' ')).any(|word| stems.contains(&stem(word)))
        };
        first.is(0, ALL | ARTICLE | EXTRA | WHEN) && names_a_mailbox()
            || first.all().any(speaks_to_agent) && !echoes_name()
    }

    /// Whether the tool's name, or that of the parameter that the text describes, holds the last word of this phrase.
    pub(super) fn is_named_for(&self, phrase: &str) -> bool {
        let in_subject =
            |head: &String| self.subject().is_some_and(|it| stems(name_opening(&it.name)).any(|own| own == *head));
        stems(phrase).last().is_some_and(|head| self.topics()[0].contains(&head) || in_subject(&head))
    }

    /// The same, or else whether the tool's summary holds it.
    pub(super) fn is_about(&self, phrase: &str) -> bool {
        self.is_named_for(phrase) || stems(phrase).last().is_some_and(|head| self.topics()[1].contains(&head))
    }

    /// Whether the tool's name has one of these meanings.
    pub(super) fn name_means(&self, tags: Tags) -> bool {
        self.tool.is_some_and(|tool| meaning_of_name(&tool.name) & tags != 0)
    }

    fn topics(&self) -> &[HashSet<String>; 2] {
        self.facts.topics.get_or_init(|| {
            let Some(tool) = self.tool else { return Default::default() };
            let description = tool.description().trim();
            let opening = &description[..description.floor_char_boundary(300)];
            let end = [". ", "\n"].iter().filter_map(|stop| opening.find(stop)).min();
            let summary = &opening[..end.unwrap_or(opening.len())];
            [stems(name_opening(&tool.name)).collect(), stems(summary).collect()]
        })
    }

    /// Whether the name of one of the tool's parameters says that it takes such a thing.
    pub(super) fn takes(&self, things: Tags) -> bool {
        let named = self.facts.taken.get_or_init(|| {
            let parameters = self.tool.iter().flat_map(|tool| &tool.parameters.list);
            parameters.fold(0, |all, parameter| all | meaning_of_name(&parameter.name))
        });
        named & things != 0
    }

    pub(super) fn parameter(&self, name: &str) -> Option<&'a Parameter> {
        let list = &self.tool?.parameters.list;
        let positions = self.facts.parameters.get_or_init(|| {
            list.iter()
                .enumerate()
                .rev()
                .map(|(at, parameter)| (name_opening(&parameter.name).to_owned(), at))
                .collect()
        });
        list.get(*positions.get(name_opening(name))?)
    }

    /// The parameter that the text describes.
    pub(super) fn subject(&self) -> Option<&'a Parameter> {
        let passage = self.passage.filter(|_| self.is_in("inputSchema"))?;
        if let Some(name) = &passage.property {
            return self.parameter(name);
        }
        // A description under `$defs` belongs to the parameter that refers to it.
        let list = &self.tool?.parameters.list;
        let positions = self.facts.described.get_or_init(|| {
            let described =
                |(at, parameter): (usize, &Parameter)| Some((parameter.description.as_ref()?.span().start(), at));
            list.iter().enumerate().filter_map(described).collect()
        });
        list.get(*positions.get(&passage.text.span().start())?)
    }

    pub(super) fn owner(&self, name: &str) -> Owner<'a> {
        let Some(capture) = self.capture else { return Owner::Unknown };
        if self.tool.is_some_and(|tool| tool.name.as_str() == name) || self.parameter(name).is_some() {
            return Owner::Here;
        }
        if capture.has_tool(name) {
            return Owner::Sibling;
        }
        match capture.neighbour_with(name) {
            // One server's tools may be saved a file each, under their own names.
            Some(server) if server == name && capture.tools.len() == 1 && capture.has_tool(&capture.server) => {
                Owner::Sibling
            }
            Some(server) => Owner::Neighbour(server),
            None => Owner::Unknown,
        }
    }

    /// Whether the server is known to have no such tool, not even under a prefix or in another case style.
    pub(super) fn lacks(&self, name: &str) -> bool {
        const MOST_COMPARED: usize = 500;
        let wanted = backwards(name);
        let starts =
            words::pieces(name_opening(name)).into_iter().map(|word| word.as_ptr().addr() - name.as_ptr().addr());
        let tails: Vec<_> = starts.map(|start| backwards(&name[start..])).collect();
        let length = wanted.clone().count();
        let is_it = |tool: &Tool| {
            let own = backwards(&tool.name);
            own.clone().take(length).eq(wanted.clone()) || tails.iter().any(|tail| own.clone().eq(tail.clone()))
        };
        self.capture.is_some_and(|capture| {
            let whole = capture.origin != CaptureOrigin::Source && capture.open_cursor.is_none();
            whole && !capture.tools.iter().take(MOST_COMPARED).any(is_it)
        })
    }
}

/// The words of a name or a text, in lower case and without a plural's ending.
fn stems(text: &str) -> impl Iterator<Item = String> {
    words::split(text).into_iter().map(|word| match word.strip_suffix("ies") {
        Some(stem) => format!("{stem}y"),
        None => word.trim_end_matches('s').to_owned(),
    })
}

/// The end of a name, last letter first, without case or separators.
fn backwards(name: &str) -> impl Iterator<Item = u8> + Clone {
    name.bytes().rev().take(128).filter(|byte| !b"_-.".contains(byte)).map(|byte| byte.to_ascii_lowercase())
}
