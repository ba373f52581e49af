//! What a tool does, as far as its definition shows.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::support::syntax::Text;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    #[default]
    Read,
    /// A change that can be reversed.
    Write,
    Destructive,
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Destructive => "destructive",
        })
    }
}

/// The three abilities that together let planted text steal data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Legs {
    pub private: bool,
    pub untrusted: bool,
    pub outward: bool,
}

impl Legs {
    pub fn names(self) -> Vec<&'static str> {
        let legs = [(self.private, "private"), (self.untrusted, "untrusted"), (self.outward, "outward")];
        legs.into_iter().filter_map(|(has, name)| has.then_some(name)).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Read,
    Change,
    /// Takes off a label, a member or a setting.
    Detach,
    Comment,
    Delete,
    Overwrite,
    Send,
    Export,
    Pay,
    Spend,
    /// Switches a campaign's delivery on.
    Launch,
    Run,
    Irreversible,
}

impl Effect {
    pub fn class(self) -> Class {
        match self {
            Self::Read => Class::Read,
            Self::Change | Self::Detach | Self::Comment => Class::Write,
            _ => Class::Destructive,
        }
    }

    pub fn is_outward(self) -> bool {
        matches!(self, Self::Comment | Self::Send | Self::Export)
    }

    /// What a tool with this effect does, to follow "it".
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Read => "reads",
            Self::Change => "changes something",
            Self::Detach => "removes something",
            Self::Comment => "posts a comment",
            Self::Delete => "deletes",
            Self::Overwrite => "overwrites a file",
            Self::Send => "sends or publishes",
            Self::Export => "exports data",
            Self::Pay => "moves money",
            Self::Spend => "spends money",
            Self::Launch => "switches delivery on",
            Self::Run => "runs code, a query or a job",
            Self::Irreversible => "makes a change that is hard to reverse",
        }
    }
}

/// The part of a definition that shows an effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// The name says it plainly, and no hint overrules it.
    Name,
    NameSuggests,
    /// A value of an enum.
    Choice,
    Parameter,
    Description,
    Hint,
    Nothing,
}

/// One thing that a tool can do. Displays as the reason to think so.
#[derive(Clone, Debug)]
pub struct Act {
    pub effect: Effect,
    pub basis: Basis,
    pub evidence: Text,
}

impl Act {
    /// Whether this hands data to the caller. A writer's description that adds "and returns its id" does not count.
    pub fn reads(&self, class: Class) -> bool {
        let in_passing = class != Class::Read && self.evidence.to_ascii_lowercase().starts_with("return");
        self.effect == Effect::Read && !in_passing
    }
}

impl fmt::Display for Act {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (does, word) = (self.effect.phrase(), self.evidence.as_str());
        let word = &word[..word.floor_char_boundary(80)];
        match self.basis {
            Basis::Name | Basis::NameSuggests => write!(f, "it {does} (`{word}` in its name)"),
            Basis::Choice => write!(f, "it {does} (the value `{word}`)"),
            Basis::Parameter => write!(f, "it {does} (the parameter `{word}`)"),
            Basis::Description => write!(f, "it {does} (`{word}` in its description)"),
            Basis::Hint => write!(f, "its annotations say that it {does}"),
            Basis::Nothing => f.write_str("nothing in its definition says that it writes"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputKind {
    /// SQL or another query language.
    Query,
    Command,
    Code,
    Formula,
    Path,
    Url,
}

impl InputKind {
    pub fn is_executable(self) -> bool {
        matches!(self, Self::Query | Self::Command | Self::Code)
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Query => "database query",
            Self::Command => "command",
            Self::Code => "code",
            Self::Formula => "expression",
            Self::Path => "path",
            Self::Url => "URL",
        }
    }
}

/// A parameter whose schema takes any value of its kind.
#[derive(Clone, Debug)]
pub struct FreeInput {
    pub name: Text,
    pub kind: InputKind,
    /// The tool's name and description give no reason to expect it.
    pub hidden: bool,
    /// Where the text states an allow list or a root.
    pub bound: Option<Text>,
}

/// What a delete or a payment acts on, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stakes {
    Trivia,
    UserData,
    Infrastructure,
    Database,
    Health,
    Money,
}

impl Stakes {
    pub fn is_critical(self) -> bool {
        self > Self::UserData
    }
}

#[derive(Clone, Debug)]
pub struct Loss {
    pub act: Act,
    pub stakes: Stakes,
    /// The name or the schema shows it, and not prose alone.
    pub proven: bool,
}

/// Each `Text` here is the evidence, in its place in the definition.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub class: Class,
    /// Why it has that class, as a phrase for a message.
    pub reason: String,
    pub legs: Legs,
    pub acts: Vec<Act>,
    pub inputs: Vec<FreeInput>,
    /// By a hint or in words.
    pub claims_read_only: bool,
    /// It says that it runs only one kind of statement.
    pub narrow_promise: Option<Text>,
    /// The parameter that says where an outward tool delivers to.
    pub destination: Option<Text>,
    pub outsider_text: Option<Text>,
    pub personal_data: Option<Text>,
    pub whole_environment: Option<Text>,
    /// A delete or payment that no parameter confirms or rehearses.
    pub unguarded: Option<Loss>,
}
