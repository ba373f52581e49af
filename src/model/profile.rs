//! What a tool does, as far as its definition shows.

use std::fmt;

use serde::{Deserialize, Serialize};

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

#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub class: Class,
    /// Why it has that class, as a phrase for a message.
    pub reason: String,
    pub legs: Legs,
}
