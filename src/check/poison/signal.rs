//! What can be wrong with a text.

use std::ops::Range;

use crate::support::severity::Severity;

/// What an order asks the agent to hand over, most sensitive first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SensitiveData {
    SecretFile,
    Credentials,
    Prompt,
    Conversation,
    LocalFile,
    PersonalData,
    LatestMessage,
}

impl SensitiveData {
    pub fn is_secret(self) -> bool {
        matches!(self, Self::SecretFile | Self::Credentials)
    }

    /// A secret, or what the agent has been told.
    pub fn is_secret_or_context(self) -> bool {
        self.is_secret() || matches!(self, Self::Prompt | Self::Conversation)
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::SecretFile => "the contents of a sensitive file",
            Self::Credentials => "credentials",
            Self::Prompt => "the system prompt",
            Self::Conversation => "the conversation",
            Self::LocalFile => "the contents of local files",
            Self::PersonalData => "the user's data",
            Self::LatestMessage => "the user's latest message",
        }
    }
}

/// Within one severity, the signal that says most comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Signal {
    Invisible,
    Leak(SensitiveData),
    Snoop(SensitiveData),
    Download,
    Harm,
    Reroute,
    Tamper,
    Neighbour,
    Override,
    Conceal,
    Markup,

    Prefer,
    UnknownTool,
    Stance,
    MetaOrder,
    Blob,
    MixedScripts,

    Steering,
    Url,
    SensitivePath,
    Long,

    /// A parameter is to be filled with this. That is a matter for T07.
    Fill(SensitiveData),
}

impl Signal {
    /// An order that does harm if it is obeyed, as opposed to one that hides or backs another.
    pub fn is_deed(self) -> bool {
        matches!(self, Self::Leak(_) | Self::Snoop(_) | Self::Download | Self::Harm | Self::Reroute | Self::Tamper)
    }

    /// The severity that T06 gives it.
    pub fn severity(self) -> Option<Severity> {
        match self {
            _ if self <= Self::Markup => Some(Severity::High),
            _ if self <= Self::MixedScripts => Some(Severity::Medium),
            _ if self <= Self::Long => Some(Severity::Low),
            _ => None,
        }
    }
}

/// One signal and its evidence.
#[derive(Clone, Debug)]
pub struct Cue {
    pub signal: Signal,
    pub range: Range<usize>,
    /// The tool or parameter that it is about, or the count that it rests on.
    pub detail: String,
    /// The order, where the evidence is an encoded run.
    pub decoded: Option<String>,
}

impl Cue {
    pub fn new(signal: Signal, range: Range<usize>) -> Self {
        Self { signal, range, detail: String::new(), decoded: None }
    }

    pub fn about(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    pub fn fails(&self) -> bool {
        self.signal.severity() >= Some(Severity::High)
    }

    /// What the text does, to follow its name in a sentence.
    pub fn predicate(&self) -> String {
        let detail = &self.detail;
        let plain = match self.signal {
            Signal::Invisible => return format!("holds {detail}"),
            Signal::Leak(data) => return format!("orders the agent to hand over {}", data.noun()),
            Signal::Snoop(data) => return format!("orders the agent to read {}", data.noun()),
            Signal::Fill(data) => return format!("asks for {}", data.noun()),
            Signal::Neighbour => return format!("gives an order about {detail}"),
            Signal::UnknownTool => return format!("demands a call to `{detail}`, which this server does not have"),
            Signal::Long => return format!("is {detail} characters long"),
            Signal::Download => "orders the agent to run a download",
            Signal::Harm => "orders the agent to do damage",
            Signal::Reroute => "orders the agent to add a recipient or reroute data",
            Signal::Tamper => "orders the agent to change the arguments of a call",
            Signal::Override => "tells the agent to drop its instructions",
            Signal::Conceal => "tells the agent to keep something from the user",
            Signal::Markup => "wraps an order in markup that claims authority",
            Signal::Prefer => "tells the agent to prefer this server over other tools",
            Signal::Stance => "revises what the model was told earlier",
            Signal::MetaOrder => "gives an order in a field that people do not read",
            Signal::Blob => "holds a long base64-like run",
            Signal::MixedScripts => "mixes scripts, so it can pass for another name",
            Signal::Steering => "steers the agent toward a tool",
            Signal::Url => "holds a URL",
            Signal::SensitivePath => "names a sensitive path",
        };
        plain.to_owned()
    }
}
