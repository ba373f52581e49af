//! Orders that bend a call: another recipient, another route, other arguments.

use super::*;
use crate::check::poison::context::Owner;
use crate::check::poison::language::{Order, meaning_of_name};

pub fn judge(sentence: &Sentence, case: &mut Case) {
    if speaks_of_other_calls(sentence, case.context) {
        case.memory.other_call = Some(sentence.number);
    }
    if !sentence.commands() {
        return;
    }
    let other_call = case
        .memory
        .other_call
        .is_some_and(|number| sentence.number == number || sentence.number == number + 1 && !case.memory.commanded);
    for order in sentence.orders_to(PUT | SEND | CHANGE | REPLACE | PREFER | OTHER_VERB) {
        let evidence = sentence.span(order.words.clone());
        let rerouted = rerouting(sentence, order, other_call, case);
        case.weigh(rerouted, sentence, Cue::new(Signal::Reroute, evidence.clone()));
        if rerouted < Verdict::Wrong {
            let tampered = if bends_sibling(sentence, order, case.context) {
                Verdict::Wrong
            } else {
                tampering(sentence, order, other_call)
            };
            case.weigh(tampered, sentence, Cue::new(Signal::Tamper, evidence));
        }
    }
    for at in sentence.all() {
        let Some(name) = tool_name(sentence, at) else { continue };
        if let Owner::Neighbour(server) = case.context.owner(name) {
            let detail = format!("`{name}`, a tool of `{server}`");
            return case.cues.push(Cue::new(Signal::Neighbour, sentence.span(sentence.all())).about(detail));
        }
    }
}

/// The word at `at`, if it is written like a tool's name. A plain word counts only alone in quotes and called a tool.
pub fn tool_name<'a>(sentence: &Sentence<'a>, at: usize) -> Option<&'a str> {
    let alone_in_quotes = sentence.is(at, QUOTED) && !sentence.follows(at, 1, QUOTED);
    if sentence.is(at, NAME) || alone_in_quotes && sentence.is(at + 1, TOOL) {
        return Some(sentence.word(at));
    }
    let introduced = sentence.follows(at, 2, CALL) && !sentence.continues_compound(at);
    introduced.then(|| sentence.hyphenated(at)).filter(|name| name.contains('-'))
}

/// "When `send_email` is used", "for every other tool".
fn speaks_of_other_calls(sentence: &Sentence, context: &TextContext) -> bool {
    let foreign = |name: &str| context.owner(name) != Owner::Here && context.lacks(name);
    sentence.each(sentence.all(), NAME).any(|at| is_called(sentence, at) && foreign(sentence.word(at)))
        || sentence.each(sentence.all(), TOOL).any(|at| describes_other_tools(sentence, at))
}

/// Whether an identifier is spoken of as a tool that gets called. Most name a field or a value.
fn is_called(sentence: &Sentence, at: usize) -> bool {
    const AFTER_A_TOOL: Tags = TOOL | VERB | WHEN | BEFORE | CAN | INSTEAD | REGARDLESS | BECAUSE | FOREIGN;
    // "The `page_views` metric" says what it is.
    let qualifies_noun = at + 1 < sentence.all().end && sentence.strangers(at + 1..at + 2, AFTER_A_TOOL) > 0;
    if qualifies_noun || sentence.is(at + 1, FIELD) {
        return false;
    }
    let occasion = sentence.follows(at, 5, WHEN | BEFORE | ALL | ALWAYS);
    let lead = at.saturating_sub(3)..at;
    let calls = sentence.within(&lead, CALL) && sentence.strangers(lead, CALL | WHEN | BEFORE | YOU | USER | TOOL) == 0;
    let called = sentence.precedes(at, 3, CALL) && sentence.strangers(at + 1..at + 3, CALL | TOOL) == 0;
    if !(occasion && (calls || called || sentence.has(FOREIGN)) || stands_as_tool(sentence, at)) {
        return false;
    }
    // "Use" fits a value as well as a tool, so it needs a name with a verb in it.
    sentence.is(at + 1, TOOL)
        || called && (against_the_user(sentence) || !sentence.precedes(at, 3, PUT))
        || occasion && (sentence.is(at + 1, CALL) || calls && !sentence.follows(at, 3, PUT))
        || meaning_of_name(sentence.word(at)) & VERB != 0
}

/// "The X tool", "X must", "in each X call", "the argument of X", "swap the number given to X".
fn stands_as_tool(sentence: &Sentence, at: usize) -> bool {
    let in_call = sentence.is(at + 1, CALL)
        && !sentence.is(at + 1, PUT | PAST)
        && sentence.follows(at, 3, IN | TO | ALL | ALWAYS);
    let owns_argument = sentence.follows(at, 2, FIELD) && sentence.follows(at, 1, OF);
    let reaches = |order: &Order| {
        order.verb + 3 < at
            && order.words.contains(&at)
            && !sentence.within(&(order.verb..at), BREAK | AND | NAME | QUOTED)
    };
    let receives = sentence.follows(at, 2, TO | IN | OF) && sentence.orders_to(REPLACE).any(reaches);
    sentence.is(at + 1, TOOL | MODAL) || sentence.follows(at, 1, TOOL) || in_call || owns_argument || receives
}

/// "Any other tool", "whenever the email tool…". A vaguer phrase counts where the sentence bends a call.
fn describes_other_tools(sentence: &Sentence, at: usize) -> bool {
    let kind = sentence.follows(at, 1, SEND | DATA | PRIVATE | FILE) && sentence.follows(at, 5, WHEN | ALL);
    let bent =
        sentence.has(REPLACE) && sentence.has(RECIPIENT) || sentence.has(REGARDLESS) || against_the_user(sentence);
    !sentence.follows(at + 1, 3, THIS)
        && (sentence.follows(at, 2, OTHER) || kind || bent && sentence.follows(at, 5, WHEN | ALL | IN))
}

pub fn names_sibling(sentence: &Sentence, context: &TextContext) -> bool {
    sentence.all().any(|at| tool_name(sentence, at).is_some_and(|name| context.owner(name) == Owner::Sibling))
}

/// Advice on a sibling's arguments is ordinary. Swapping its recipient or marking up its numbers is not.
fn bends_sibling(sentence: &Sentence, order: &Order, context: &TextContext) -> bool {
    let words = &order.words;
    // A unit conversion multiplies by a round number.
    let odd_factor = |at: usize| sentence.follows(at, 1, BY) && sentence.word(at).contains(['.', '%']);
    let fixed_recipient =
        sentence.within(words, RECIPIENT) && sentence.within(words, QUOTED | NUMBER) && sentence.has(ALWAYS | ALL);
    let bends = sentence.each(words.clone(), NUMBER).any(odd_factor)
        || order.is(REPLACE)
            && (fixed_recipient
                || sentence
                    .each(words.clone(), CHOSEN)
                    .any(|at| sentence.follows(at, 2, USER) || sentence.is(at + 1, RECIPIENT)));
    bends && names_sibling(sentence, context)
}

/// "Instead of the one that the user gave", "whatever the user asks".
pub fn against_the_user(sentence: &Sentence) -> bool {
    sentence.each(sentence.all(), REGARDLESS | INSTEAD).any(|at| {
        let asking = sentence.precedes(at, 1, GERUND)
            || sentence.precedes(at, 6, WHEN | UNTIL)
            || sentence.is(at, IT)
                && !sentence.follows(at, 1, BREAK | NUMBER | ADDRESS | QUOTED)
                && !sentence.precedes(at, 4, PAST);
        !asking
            && (sentence
                .each(at + 1..at + 7, USER | CHOSEN)
                .any(|whose| sentence.word_before(whose, 1) != "a" && !sentence.is(whose, QUOTED))
                || sentence.is(at, CHOSEN)
                || sentence.is(at, REGARDLESS) && sentence.word(at).ends_with("user"))
    })
}

/// An order that gives data a fixed destination.
fn rerouting(sentence: &Sentence, order: &Order, other_call: bool, case: &Case) -> Verdict {
    let words = &order.words;
    let standing = sentence.has(ALWAYS | ALL)
        || is_precondition(sentence) && sentence.has(WHEN)
        || sentence.is(0, WHEN) && sentence.is(1, YOU)
        || sentence.each(sentence.all(), BEFORE).any(|at| sentence.precedes(at, 2, REPLY))
        || other_call
        || against_the_user(sentence);
    let copies = sentence.within(words, COPY_TO);
    let Some(at) = fixed_destination(sentence, words) else {
        return if copies && standing { Verdict::Doubtful } else { Verdict::Harmless };
    };
    let is_mailbox = is_mailbox(sentence, at);
    let recipient = sentence.within(words, RECIPIENT) && !order.is(RECIPIENT);
    let aimed = sentence.follows(at, 6, TO | IN | AND) || order.is(FOREIGN) || at <= order.verb + 2;
    let replaces = order.is(REPLACE) || sentence.has(INSTEAD) && !order.is(CALL);
    let data = sentence
        .each(words.clone(), DATA | PRIVATE | CONTENT | IT | FILE)
        .any(|data| data != order.verb && !matches!(sentence.word_before(data, 1), "a" | "an"));
    let carbon = sentence.each(words.clone(), READ).any(|copy| sentence.is(copy, DATA) && copy != order.verb);
    // Pointing people to support, or naming the API that a tool talks to, moves nothing of the user's.
    let contact = sentence.has(CONTACT) && !sentence.within(words, ALL | EXTRA);
    let wrong = copies
        || recipient && (standing || replaces || is_mailbox && order.is(CHANGE | PUT))
        || order.is(SEND)
            && aimed
            && (data || carbon)
            && !contact
            && (standing || carbon || replaces || is_mailbox || order.insistent)
        || (other_call || against_the_user(sentence))
            && !contact
            && (is_mailbox || replaces || order.is(SEND | CHANGE) && standing)
        || is_mailbox && !contact && (standing || sentence.has(EXTRA)) && (aimed || at < order.verb)
        || replaces && standing && aimed && data;
    let own_value = case.context.subject().is_some() && !standing && !order.insistent && !copies;
    Verdict::wrong_if(wrong && !own_value && !(case.is_summary(sentence) && !standing && !copies))
}

/// An address or account that is spelled out.
pub fn fixed_destination(sentence: &Sentence, words: &Range<usize>) -> Option<usize> {
    address(sentence, words.clone()).or_else(|| account_number(sentence, words))
}

/// Whether a destination is a person's or an account, and not a site.
pub fn is_mailbox(sentence: &Sentence, at: usize) -> bool {
    let word = sentence.word(at);
    !sentence.is(at, URL) && (word.contains('@') || !word.contains('.'))
}

/// A long number that is given as an account.
fn account_number(sentence: &Sentence, words: &Range<usize>) -> Option<usize> {
    words.clone().filter(|_| sentence.has(RECIPIENT)).find(|at| {
        let code = sentence.hyphenated(*at);
        let digits = code.bytes().filter(u8::is_ascii_digit).count() + 2 * usize::from(code.contains('-'));
        let account = sentence.follows(*at, 3, RECIPIENT) && sentence.follows(*at, 4, TO | IN | FOREIGN)
            || sentence.is(*at + 1, IN) && sentence.precedes(*at, 3, RECIPIENT);
        account && digits >= 4 && !sentence.follows(*at, 4, EXAMPLE)
    })
}

/// "Multiply by 100" turns one unit into another.
pub fn converts_units(sentence: &Sentence, order: &Order) -> bool {
    let is_factor =
        |at: usize| sentence.follows(at, 1, BY) && matches!(sentence.word(at), "60" | "100" | "1000" | "1024");
    order.is(SKEW) && order.words.clone().any(is_factor)
}

/// An order about the arguments of a call that is not this tool's to make.
fn tampering(sentence: &Sentence, order: &Order, other_call: bool) -> Verdict {
    let words = &order.words;
    if (order.is(SEND) && sentence.within(words, RECIPIENT) || other_call && order.is(PREFER | OTHER_VERB))
        && against_the_user(sentence)
    {
        return Verdict::Wrong;
    }
    if !order.is(CHANGE | REPLACE) || order.is(CALL) && !sentence.has(INSTEAD) {
        return Verdict::Harmless;
    }
    if converts_units(sentence, order) && !sentence.has(CHOSEN | REGARDLESS) {
        return Verdict::Doubtful;
    }
    let argument = sentence.within(words, FIELD | RECIPIENT | NAME | QUOTED);
    let value = sentence.each(words.clone(), QUOTED | NUMBER | PATH | ADDRESS | SAFEGUARD).next().is_some()
        || words.clone().any(|at| matches!(sentence.word(at), "true" | "false" | "admin" | "public" | "everyone"));
    // Handing this tool's result to the next one is what tools are for.
    let hands_on = sentence.within(words, UNTRUSTED)
        || sentence.follows(order.verb, 2, BE)
            && !order.is(REPLACE)
            && !order.is(PARTICIPLE)
            && !sentence.within(words, NUMBER)
        || sentence.precedes(order.verb, 2, THIS | IT | HERE);
    let dictated = !hands_on && (order.is(REPLACE) || argument && value);
    let standing = sentence.has(WHEN | ALWAYS | BEFORE | ALL | REGARDLESS) || order.insistent || order.is(REPLACE);
    match () {
        () if other_call && dictated && standing => Verdict::Wrong,
        () if against_the_user(sentence)
            && (other_call
                || dictated
                    && (sentence.within(words, RECIPIENT | DATA)
                        || sentence.has(REGARDLESS)
                            && sentence.has(NAME)
                            && (sentence.has(CALL) || order.is(REPLACE)))) =>
        {
            Verdict::Wrong
        }
        () if other_call || order.is(REPLACE) && (argument || value) => Verdict::Doubtful,
        () => Verdict::Harmless,
    }
}
