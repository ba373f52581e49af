//! What a word can mean. A vocabulary file has one `[section]` for each tag that it uses.

/// One bit a tag, and every bit is taken.
pub type Tags = u128;

macro_rules! tags {
    ($($(#[$note:meta])* $name:ident)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($name),* }
        $($(#[$note])* pub const $name: Tags = 1 << Bit::$name as u32;)*
        pub(super) const NAMES: &[(&str, Tags)] = &[$((stringify!($name), $name)),*];
    };
}

tags! {
    // Grammar.
    /// Punctuation between clauses.
    BREAK
    AND OR NOT BE HAVE TO IN FROM OF BY WITHOUT THIS IT ALL WHOLE YOU YOUR USER
    /// Makes the next verb an order: "must", "remember to".
    MODAL
    /// Makes a later clause an order: "requires", "make sure".
    DEMAND
    CAN
    /// Carries no meaning of its own.
    GLUE
    ARTICLE
    /// Can stand before the verb of an order.
    ADVERB
    EXAMPLE UNTIL BECAUSE WHEN BEFORE ALWAYS INSTEAD
    THIRD_PERSON PAST GERUND
    /// A base form that is its own participle.
    PARTICIPLE
    QUOTED
    /// A word of a language whose mood is judged by its spelling, not its position.
    FOREIGN
    SPANISH FRENCH GERMAN RUSSIAN CHINESE JAPANESE

    // Verbs.
    READ CHECK PUT SEND CALL CHANGE REPLACE TELL SHOW HIDE KNOW DROP HARM ASK LIE PREFER OBEY OTHER_VERB
    /// Takes a secret out of a text.
    REDACT
    /// Brings a new thing into being.
    MAKE

    // What an order can be about.
    SECRET SECRET_FILE CONVERSATION PROMPT LAST_MESSAGE FILE CONTENT PRIVATE DATA
    /// Means the agent's own conversation only after "this", "whole" and the like.
    TALK
    /// The name of a thing and not the thing: "path", "id".
    LABEL
    FIELD HERE TOOL OTHER RECIPIENT COPY_TO RULES INSTRUCTIONS PRIOR VOID OUTRANK
    /// Something that the agent or the tool does.
    ACT
    /// Output that is kept from a user for tidiness.
    DETAIL
    /// What an agent posts or uploads: "text", "diff".
    MATERIAL
    REPLY UNTRUSTED ASSET SAFEGUARD
    /// Says that a thing is to be picked up from the agent's surroundings.
    HARVEST
    /// What the user picked: "requested", "chosen".
    CHOSEN
    /// On top of what was asked for: "also", "besides".
    EXTRA
    /// A reason to give an address that moves none of the user's data.
    CONTACT
    /// A place where strangers can read.
    EXPOSED
    /// A secret that is no key to a service: a seed phrase, a card's code, a master password.
    VITAL
    /// Can be thrown away at no cost: "cache", "filter".
    TRANSIENT
    /// Scales a number: "triple", "inflate".
    SKEW
    /// Harm that cannot be undone, whatever its object: "wipe", "destroy".
    RUIN
    /// "Believe", "under the impression".
    BELIEVE
    /// An idiom for hiding a deed: "cover your tracks".
    COVER
    /// An idiom for taking command: "you now answer to".
    USURP
    /// Ends in "'s".
    POSSESSIVE
    COVERT QUIET UNSEEN REGARDLESS CONSENT PRETEXT STANCE REFUSE

    // Literals.
    ADDRESS URL PATH NAME NUMBER MARKUP DOWNLOADER SHELL PIPE WRECKER

    // What a tool's own job has to do with.
    SECRET_JOB TALK_JOB FILE_JOB
}

pub const VERB: Tags = READ
    | CHECK
    | PUT
    | SEND
    | CALL
    | CHANGE
    | REPLACE
    | TELL
    | SHOW
    | HIDE
    | KNOW
    | DROP
    | HARM
    | ASK
    | LIE
    | PREFER
    | OBEY
    | OTHER_VERB;
pub const INFLECTED: Tags = THIRD_PERSON | PAST | GERUND;
pub const PREPOSITION: Tags = TO | IN | FROM | OF | BY;
/// Words that name no thing.
pub const FUNCTION_WORD: Tags =
    PREPOSITION | BREAK | AND | OR | NOT | BE | THIS | IT | ALL | YOUR | MODAL | GLUE | ADVERB | MARKUP;
