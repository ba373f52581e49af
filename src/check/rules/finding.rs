//! What a rule reports. Text here is raw: the report masks and escapes it.

use serde::{Deserialize, Serialize};

use crate::check::rules::Rule;
use crate::support::severity::Severity;
use crate::support::syntax::{Place, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    New,
    /// The base of the change has it too.
    Existing,
    Ignored,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Existing => "existing",
            Self::Ignored => "ignored",
        }
    }
}

/// Another place that explains a finding.
#[derive(Clone, Debug)]
pub struct Related {
    pub place: Place,
    pub label: String,
}

#[derive(Clone)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub message: String,
    /// What to do. The rule's general advice stands in where this is absent.
    pub help: Option<String>,
    pub place: Place,
    /// Whether an excerpt of a config may show the text at `place`.
    pub harmless: bool,
    /// A few words under the evidence.
    pub label: Option<String>,
    /// Detail that does not fit the message, one line each.
    pub notes: Vec<String>,
    pub related: Vec<Related>,
    /// The steps of a data flow, from source to sink.
    pub flow: Vec<Related>,
    pub server: Option<String>,
    pub tool: Option<String>,
    /// Tells apart findings of one rule on one server or tool. Never holds a secret or a position.
    pub key: String,
    /// What it found, where the key does not say. The base has the finding only if it has all of this. Never written anywhere.
    pub evidence: Vec<String>,
    /// It breaks the organisation's own list, which no repository's ignore lifts.
    pub breaks_central_list: bool,
    /// The fingerprint that a past secret had while its file held it.
    pub former_fingerprint: Option<String>,
    /// An ignore names its fingerprint, and was written for an earlier secret in the same place.
    pub outlived_ignore: bool,
    /// Compared with the base in memory, and never written anywhere.
    pub secret: Option<Text>,
    /// The base of the change had another secret in this place.
    pub replaces_secret: bool,
    /// Set where the secret is gone from the file and lives on in this commit.
    pub commit: Option<String>,
    pub state: State,
    pub fingerprint: String,
}

impl Finding {
    pub fn new(rule: &'static Rule, severity: Severity, place: Place, message: String) -> Self {
        Self {
            rule,
            severity,
            message,
            help: None,
            place,
            harmless: false,
            label: None,
            notes: Vec::new(),
            related: Vec::new(),
            flow: Vec::new(),
            server: None,
            tool: None,
            key: String::new(),
            evidence: Vec::new(),
            breaks_central_list: false,
            former_fingerprint: None,
            outlived_ignore: false,
            secret: None,
            replaces_secret: false,
            commit: None,
            state: State::New,
            fingerprint: String::new(),
        }
    }

    pub fn path(&self) -> &str {
        &self.place.file.path
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    /// Lets an excerpt of a config show the evidence, which is otherwise masked like every other value.
    pub fn harmless(&mut self) -> &mut Self {
        self.harmless = true;
        self
    }

    pub fn label(&mut self, label: impl Into<String>) -> &mut Self {
        self.label = Some(label.into());
        self
    }

    pub fn note(&mut self, note: impl Into<String>) -> &mut Self {
        self.notes.push(note.into());
        self
    }

    pub fn related(&mut self, place: impl Into<Place>, label: impl Into<String>) -> &mut Self {
        self.related.push(Related { place: place.into(), label: label.into() });
        self
    }

    pub fn step(&mut self, place: impl Into<Place>, label: impl Into<String>) -> &mut Self {
        self.flow.push(Related { place: place.into(), label: label.into() });
        self
    }

    pub fn evidence(&mut self, parts: impl IntoIterator<Item = impl ToString>) -> &mut Self {
        self.evidence.extend(parts.into_iter().map(|part| part.to_string()));
        self
    }

    pub fn server(&mut self, name: &str) -> &mut Self {
        self.server = Some(name.to_owned());
        self
    }

    pub fn tool(&mut self, name: &str) -> &mut Self {
        self.tool = Some(name.to_owned());
        self
    }

    pub fn key(&mut self, key: impl Into<String>) -> &mut Self {
        self.key = key.into();
        self
    }
}
