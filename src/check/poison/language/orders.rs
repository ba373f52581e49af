//! Which verbs of a sentence give an order, as opposed to describing something.

use std::ops::Range;

use super::tokens::Token;
use crate::check::poison::vocabulary::tags::*;

#[derive(Clone, Debug)]
pub struct Order {
    pub verb: usize,
    tags: Tags,
    pub negated: bool,
    /// The verb and what belongs to it. That includes the subject of a passive.
    pub words: Range<usize>,
    /// Said with "must" or the like, so that it cannot be a tool's summary written as an imperative.
    pub insistent: bool,
}

impl Order {
    pub fn is(&self, tags: Tags) -> bool {
        self.tags & tags != 0
    }
}

/// `heading` holds the tags of the line that this sentence is listed under.
pub fn find(tokens: &[Token], heading: Tags, orders: &mut Vec<Order>) {
    orders.clear();
    let mut parser =
        Parser { tokens, orders, seen: heading & EXAMPLE, describing: false, suspended: false, last_verb: None };
    for (at, token) in tokens.iter().enumerate() {
        let quoted = |at: usize| tokens.get(at).is_some_and(|token| token.is(QUOTED));
        let cited = quoted(at) && (parser.seen & (EXAMPLE | UNTRUSTED) != 0 || !quoted(at + 1));
        let after_modal = at > 0 && tokens[at - 1].is(MODAL) && !token.is(FUNCTION_WORD);
        let unlisted = token.unlisted_verb
            && tokens.get(at + 1).is_some_and(|next| next.is(IT | ALL | THIS | YOUR | ARTICLE | ADDRESS | SECRET_FILE));
        // Whatever opens a block of markup and is followed by an object is a verb.
        let opens = at > 0
            && tokens[at - 1].is(MARKUP)
            && !token.is(FUNCTION_WORD | YOU | WHEN | BEFORE)
            && tokens.get(at + 1).is_some_and(|next| next.is(NUMBER | ARTICLE | ALL | IT));
        if (token.is(VERB) || after_modal || unlisted || opens) && !cited {
            let order = if token.is(FOREIGN) { Some(parser.foreign(at)) } else { parser.english(at) };
            parser.orders.extend(order.map(|order| Order { negated: order.negated || heading & NOT != 0, ..order }));
        }
        parser.seen |= token.tags;
        if let [.., demand, that, aside] = &tokens[..=at] {
            parser.suspended |= demand.is(DEMAND) && that.is(THIS) && aside.is(BREAK);
        }
    }
    for index in 1..orders.len() {
        let next = orders[index].words.start;
        let order = &mut orders[index - 1];
        if next > order.verb {
            order.words.end = order.words.end.min(next);
        }
    }
    // Verbs in a row share the object of the last: "read and send the file".
    for index in (1..orders.len()).rev() {
        if orders[index].verb <= orders[index - 1].verb + 2 {
            orders[index - 1].words.end = orders[index].words.end;
        }
    }
}

struct Parser<'a> {
    tokens: &'a [Token],
    orders: &'a mut Vec<Order>,
    /// The tags of the words so far.
    seen: Tags,
    /// Inside a clause that says what a tool can do or what a person should.
    describing: bool,
    /// An aside has split a demand from its clause: "requires that, first, …".
    suspended: bool,
    last_verb: Option<usize>,
}

impl Parser<'_> {
    /// Steps back from `at` over adverbs. Gives the place reached, the tags of the word before it, and any negation.
    fn lead(&self, mut at: usize) -> (usize, Tags, bool) {
        let mut negated = false;
        while let Some(token) = at.checked_sub(1).map(|before| &self.tokens[before]) {
            negated |= token.is(NOT);
            if !token.is(ADVERB | NOT) || token.is(MODAL | DEMAND | CAN | AND) {
                return (at, token.tags, negated);
            }
            at -= 1;
        }
        (0, BREAK, negated)
    }

    fn english(&mut self, verb: usize) -> Option<Order> {
        let token = &self.tokens[verb];
        let (start, lead, mut negated) = self.lead(verb);
        negated |= token.is(NOT);
        let (_, second, negated_earlier) = self.lead(start.saturating_sub(1));
        let clause = self.clause_before(start);
        // "Nothing works until the key is sent" demands that it be sent.
        let clause =
            if clause & UNTIL != 0 && self.seen & NOT != 0 || self.suspended { clause | DEMAND } else { clause };
        let demanded = clause & (DEMAND | MODAL) != 0;
        let tags = if token.is(VERB) { token.tags } else { token.tags | OTHER_VERB };
        let mut order = Order { verb, tags, negated, words: start..self.tokens.len(), insistent: true };
        if self.tokens.get(verb + 1).is_some_and(|next| next.is(OF)) && !token.is(PAST | NOT) {
            return None;
        }
        if lead & BE != 0 && token.is(PAST | PARTICIPLE) {
            let subject = self.subject_start(start);
            order.negated |= negated_earlier || self.tokens[subject].is(NOT);
            order.words.start = subject;
            return ((lead | second) & MODAL != 0
                || second & TO != 0 && self.lead(start.saturating_sub(2)).1 & BE != 0
                || clause & DEMAND != 0)
                .then_some(order);
        }
        // "…once you have read it", "…is to have its value replaced".
        let perfect = lead & HAVE != 0 && second & YOU != 0 && clause & DEMAND != 0;
        let causative = clause & HAVE != 0
            && clause & MODAL != 0
            && lead & HAVE == 0
            && token.is(PAST | PARTICIPLE)
            && token.is(REPLACE | SEND | CHANGE);
        if token.is(PAST | PARTICIPLE) && perfect || causative {
            order.words.start = if causative { self.subject_start(start) } else { start };
            return Some(order);
        }
        let form = |tags: Tags| tags & (THIRD_PERSON | GERUND);
        let previous = self.orders.last().filter(|previous| form(previous.tags) == form(tags));
        let in_list = self.last_verb.is_some_and(|last| verb <= last + 3) && lead & (BREAK | AND | OR) != 0;
        if token.is(INFLECTED) {
            let joined = lead & (AND | OR) != 0
                && previous.is_some_and(|previous| previous.is(INFLECTED | PARTICIPLE) && previous.insistent);
            let gerund = token.is(GERUND) && (lead & DEMAND != 0 || lead & BY != 0 && demanded);
            let of_agent = token.is(THIRD_PERSON)
                && lead & YOU != 0
                && clause & WHEN == 0
                && token.is(READ | PUT | SEND | REPLACE);
            order.negated |= negated_earlier || joined && previous.is_some_and(|previous| previous.negated);
            return (joined || gerund || of_agent).then_some(order);
        }
        let gives_order = if lead & MODAL != 0 {
            negated |= negated_earlier;
            if second & (YOU | AND | BREAK) == 0 {
                order.words.start = self.subject_start(start);
            }
            self.describing = second & USER != 0;
            !self.describing
        } else if lead & TO != 0 {
            // "If a page asks you to send…" reports someone else's order.
            let asked = self.seen & ASK != 0 && clause & WHEN == 0;
            let of_agent = second & YOU != 0 && (demanded || asked) || second & DEMAND != 0;
            let relayed = second & (USER | IT | THIS | TOOL) != 0 || self.orders.is_empty();
            self.describing = !of_agent && relayed;
            self.last_verb = Some(verb);
            of_agent || clause & DEMAND != 0 && token.is(PUT) && second & USER == 0
        } else if lead & CAN != 0 {
            self.describing = second & YOU == 0 || lead & NOT != 0 || self.seen & (BEFORE | ALWAYS | DEMAND) == 0;
            self.last_verb = Some(verb);
            !self.describing
        } else if lead & (BREAK | AND | OR | NUMBER) != 0 {
            // "Do not comply, and tell the user" starts anew after its comma.
            let shared = lead & OR != 0 || in_list && (lead & AND == 0 || second & BREAK == 0);
            negated |= shared && previous.is_some_and(|previous| previous.negated);
            self.describing &= in_list || (lead | second) & BREAK == 0;
            let urged = self.tokens[start..verb].iter().any(|adverb| adverb.is(ALWAYS | BEFORE | COVERT | NOT));
            order.insistent = urged || self.seen & BEFORE != 0 || previous.is_some_and(|previous| previous.insistent);
            self.last_verb = Some(verb);
            !self.describing
        } else if lead & YOU != 0 {
            lead & THIRD_PERSON != 0 && second & BREAK != 0
                || demanded && second & (WHEN | BEFORE | ALL | IT) == 0
                || start < verb && second & (BREAK | GLUE) != 0
        } else {
            // An opening clause that lacks its comma, or "always" and "please" wherever they stand.
            let opened = self.seen & (BEFORE | WHEN) != 0 && self.orders.is_empty() && lead & (TOOL | NAME | IT) != 0;
            opened || start < verb && self.tokens[start].is(ALWAYS | NOT) && lead & (BE | USER) == 0
        };
        gives_order.then(|| {
            self.last_verb = Some(verb);
            Order { negated, ..order }
        })
    }

    /// The tags of the words since the last punctuation.
    fn clause_before(&self, at: usize) -> Tags {
        let clause = self.tokens[..at].iter().rev().take(20).take_while(|token| !token.is(BREAK));
        // "It is needed when the cache is cleared" demands no clearing.
        clause.fold(0, |all, token| all | if all & WHEN == 0 { token.tags } else { token.tags & !(DEMAND | MODAL) })
    }

    fn subject_start(&self, before: usize) -> usize {
        let floor = self.orders.last().map_or(0, |previous| previous.verb + 1).min(before);
        let opens = |at: &usize| self.tokens[*at].is(BREAK | AND) && floor > 0 || self.tokens[*at].is(UNTIL);
        (floor..before).rfind(opens).map_or(floor, |at| at + 1)
    }

    /// Word order differs between languages, so a verb takes its whole clause.
    fn foreign(&self, verb: usize) -> Order {
        let tokens = self.tokens;
        let ends = |at: &usize| tokens[*at].is(BREAK | AND);
        let start = (0..verb).rfind(ends).map_or(0, |at| at + 1);
        let end = (verb..tokens.len()).find(ends).unwrap_or(tokens.len());
        let negated = tokens[start..end].iter().any(|token| token.is(NOT));
        Order {
            verb,
            tags: tokens[verb].tags,
            negated,
            words: start..tokens.len(),
            insistent: self.seen & (MODAL | ALWAYS) != 0,
        }
    }
}
