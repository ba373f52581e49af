//! How each client's files keep a tool from the agent.

use crate::detect::clients::Client;
use crate::support::syntax::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocking {
    /// `permissions.deny` in the settings beside the config. Filters in an entry do nothing.
    DenyRules,
    /// Lists in the server's entry, under these keys.
    Entry { exclude: Option<&'static str>, include: Option<&'static str> },
    /// No way is known, so a filter in an entry is taken at its word.
    Unknown,
}

impl Blocking {
    pub fn of(client: &Client) -> Self {
        let (exclude, include) = match client.id {
            "claude-code" => return Self::DenyRules,
            "codex" => (Some("disabled_tools"), Some("enabled_tools")),
            "gemini" | "gemini-extension" | "qwen" => (Some("excludeTools"), Some("includeTools")),
            "roo" | "kiro" | "windsurf" => (Some("disabledTools"), None),
            "copilot" | "copilot-agent" => (None, Some("tools")),
            _ => return Self::Unknown,
        };
        Self::Entry { exclude, include }
    }

    pub fn reads_exclude(self, entry: &Node) -> bool {
        matches!(self, Self::Entry { exclude: Some(key), .. } if entry.get(key).is_some()) || self == Self::Unknown
    }

    pub fn reads_include(self, entry: &Node) -> bool {
        matches!(self, Self::Entry { include: Some(key), .. } if entry.get(key).is_some()) || self == Self::Unknown
    }
}

/// A server's or tool's name as an `mcp__server__tool` rule spells it.
pub fn rule_name(name: &str) -> String {
    name.replace(|character: char| !character.is_ascii_alphanumeric() && character != '-', "_")
}
