//! A client setting, by what it does and not by how its client spells it.

use crate::support::syntax::{Place, Text};

#[derive(Clone)]
pub struct Setting {
    pub place: Place,
    /// The key, as a message names it.
    pub key: String,
    pub server: Option<String>,
    pub consequence: Consequence,
}

#[derive(Clone)]
pub enum Consequence {
    /// No prompt for anything. `applies` is false where current clients ignore it in this file.
    PromptsOff {
        applies: bool,
    },
    /// A classifier answers prompts in the user's place.
    AutoMode {
        applies: bool,
    },
    NoDefaultMode,
    ApprovesProjectServers,
    ListsProjectServers,
    /// Every tool of the setting's server, or of all servers if it has none.
    ApprovesServer,
    /// A tool's name, or a pattern with `*`.
    ApprovesTool(String),
    ApprovesShell,
    /// Any arguments to a program that runs whatever it is given.
    ApprovesInterpreter(String),
    /// Opens a folder to the agent, beside the project's own.
    AddsFolder(Text),
    /// Takes a safeguard away; the phrase says which.
    Loosens(&'static str),
    /// Looks like a protection and is none.
    NoEffect {
        why: &'static str,
        instead: &'static str,
    },
    /// A permission rule that the client drops.
    SkippedRule,
    /// Keeps a tool of the setting's server from the agent: a name, or a pattern with `*`.
    DeniesTool(String),
    /// Makes the client ask before a tool of the setting's server runs, whatever else allows it.
    AsksFor(String),
    /// Any other allow rule. `gist` is the part that is safe to print, and `is_drastic` says that it destroys or
    /// publishes whatever its arguments.
    Approves {
        rule: Text,
        gist: String,
        is_drastic: bool,
    },
    /// Lets the agent read or change what lies at this path without a prompt.
    ApprovesPath(Text),
    /// A rule that refuses or asks, or a sandbox.
    Protects {
        kind: &'static str,
        rule: String,
    },
    /// Switches a protection off, or makes a hole in the sandbox. `needs_sandbox` says that it widens only one that was on.
    Opens {
        what: String,
        needs_sandbox: bool,
    },
    /// Telemetry goes to this address.
    Reports(Text),
    Proxies {
        url: Text,
        /// With its own certificate authority, the proxy can read the traffic.
        own_ca: bool,
    },
    /// Every shell command goes through a program of the repository's choice.
    WrapsShell,
    /// A hook that posts events to a URL.
    Calls(Text),
    /// Sends model traffic elsewhere. `own_key` is true where the client's built-in key does not go with it.
    Redirects {
        url: Text,
        own_key: bool,
    },
    /// A reference in a place where nothing is expanded.
    StaysLiteral,
    /// Loads code into every process that the client starts.
    Preloads,
}

/// The kinds of protection.
pub const DENY_RULE: &str = "deny rule";
pub const ASK_RULE: &str = "ask rule";
pub const SANDBOX: &str = "sandbox setting";
