//! One difference from an earlier state, as the rules get it.

use std::fmt;

use jiff::civil::Date;

use crate::model::Class;
use crate::support::syntax::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Against {
    Lock,
    Baseline,
    /// The base of the change under review.
    Base,
}

impl fmt::Display for Against {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Lock => "since it was approved",
            Self::Baseline => "since the baseline",
            Self::Base => "in this change",
        })
    }
}

pub struct Drift {
    pub change: Change,
    pub against: Against,
    pub server: String,
    pub tool: Option<String>,
    pub place: Place,
    /// Differs after a further change, so that a base with the earlier one does not excuse it. Depends on no secret.
    pub key: String,
    /// What else tells one such change from the next.
    pub evidence: Vec<String>,
    /// The change itself, masked, one line for each part.
    pub shown: Vec<String>,
}

pub enum Change {
    AddedTool {
        class: Class,
        outward: bool,
        reason: String,
    },
    /// A capture of which the lock has no record, and how many tools it has.
    UnapprovedTools(usize),
    RemovedTool,
    /// The file no longer holds the capture that the lock has from it.
    VanishedCapture(String),
    VanishedEntry(String),
    Definition {
        fields: Vec<String>,
        poisoned: bool,
    },
    /// Each hint that now says "safer", with its value, and what in the tool's name says otherwise.
    Flip {
        hints: Vec<String>,
        contradiction: Option<String>,
    },
    /// A prompt, resource or resource template. `verb` is `added` or `changed`.
    Offering {
        name: String,
        verb: &'static str,
    },
    /// `verb` is `added`, `changed` or `removed`.
    Instructions {
        verb: &'static str,
        poisoned: bool,
    },
    Retargeted {
        /// `None` where the command line and the address are the same.
        before: Option<String>,
        after: String,
        /// What else changed, each as a predicate.
        details: Vec<String>,
        disabled: bool,
    },
    UnapprovedEntry {
        target: String,
        /// An approved server that is gone from the same file.
        replaces: Option<String>,
        disabled: bool,
    },
    Overdue(Date),
}

impl Drift {
    pub(super) fn new(change: Change, against: Against, server: &str, place: Place) -> Self {
        Self {
            change,
            against,
            server: server.to_owned(),
            tool: None,
            place,
            key: String::new(),
            evidence: Vec::new(),
            shown: Vec::new(),
        }
    }
}

impl Change {
    /// Whether the agent gets something that it did not have.
    pub(super) fn is_gain(&self) -> bool {
        !matches!(self, Self::RemovedTool | Self::VanishedCapture(_) | Self::VanishedEntry(_) | Self::Overdue(_))
    }
}
