//! A cheap look at a file's bytes, so that unrelated data is never parsed.

use std::borrow::Cow;

use crate::support::cues::Cues;
use crate::support::syntax;

/// What an MCP config, a capture or recorded traffic is bound to contain. A key spelled with escapes counts too.
static CUES: Cues = Cues::new(&[
    "mcp",
    "Mcp",
    "MCP",
    "modelcontextprotocol",
    "context_servers",
    "nputSchema",
    "NPUTSCHEMA",
    "nputschema",
    "nput_schema",
    "\"stdio\"",
    ": stdio",
    "\"sse\"",
    "\"streamable",
    "\"function\"",
    "jsonrpc",
    "gen_ai.",
    "protocolVersion",
    "utoApprove",
    "always_allow",
    "\"desc\"",
    "\"prompts\"",
    "\"uriTemplate\"",
    "registryType",
    "isSecret",
    "\\u006",
    "\\u007",
]);
/// These count only where a client or a CI service looks for a file.
static CUES_AT_KNOWN_PATHS: Cues = Cues::new(&[
    "\"hooks\"",
    "folderOpen",
    "\"chat.",
    "Commands\"",
    "allowedCommands",
    "\"tasks\"",
    "claude",
    "codex",
    "gemini",
    "copilot",
    "opencode",
]);
/// Keys that make a file that does not parse worth a message.
const KEYS: &[&str] = &[
    "mcpservers",
    "mcp_servers",
    "mcp-servers",
    "context_servers",
    "\"mcp\"",
    "mcp.servers",
    "\"inputschema\"",
    "mcp-config",
];
const KEYS_AT_KNOWN_PATHS: &[&str] = &["\"hooks\"", "hooks:", "allowed-tools", "permissionmode", "folderopen"];

fn narrowed(bytes: &[u8]) -> Cow<'_, [u8]> {
    if syntax::is_utf16(bytes) { syntax::decode(bytes).into_bytes().into() } else { bytes.into() }
}

pub fn may_be_mcp(bytes: &[u8], at_known_path: bool) -> bool {
    let bytes = narrowed(bytes);
    if at_known_path && CUES_AT_KNOWN_PATHS.are_in(&bytes) {
        return true;
    }
    // Schemas and syntax trees are full of the word.
    let is_type_of_tool = |start: usize| {
        let key = bytes[..start].trim_ascii_end().strip_suffix(b":").map(<[u8]>::trim_ascii_end);
        key.is_some_and(|key| key.ends_with(b"type\"") || key.ends_with(b"type"))
    };
    // Three letters turn up by chance in base64, where they have no word boundary.
    let stands_out = |start: usize, end: usize| {
        let (before, after) = (start.checked_sub(1).map(|at| bytes[at]), &bytes[end..]);
        if &bytes[start..end] == b"\"function\"" {
            return is_type_of_tool(start);
        }
        end - start > 3
            || !before.is_some_and(|byte| byte.is_ascii_alphanumeric() || b"+".contains(&byte))
            || [&b"Server"[..], b"json"].iter().any(|rest| after.starts_with(rest))
    };
    CUES.any_at(&bytes, stands_out)
}

/// Whether prose has a comment, a hidden element or a character that could be invisible.
pub fn may_hide_text(bytes: &[u8]) -> bool {
    let marks: [&[u8]; 9] = [
        b"<!--",
        b"]: #",
        b"]: <>",
        b" hidden",
        b"display:",
        b"\xE2\x80\x8B",
        b"\xE2\x80\x8C",
        b"\xEF\xB8",
        b"\xF3\xA0",
    ];
    syntax::is_utf16(bytes) || marks.iter().any(|mark| memchr::memmem::find(bytes, mark).is_some())
}

pub fn mentions_mcp_key(bytes: &[u8], at_known_path: bool) -> bool {
    let lower = narrowed(bytes).to_ascii_lowercase();
    let mut keys = KEYS.iter().chain(KEYS_AT_KNOWN_PATHS.iter().filter(|_| at_known_path));
    keys.any(|key| memchr::memmem::find(&lower, key.as_bytes()).is_some())
}

/// Whether a page may show an MCP config, or a command that adds a server.
pub fn may_show_config(bytes: &[u8]) -> bool {
    static MARKS: Cues =
        Cues::new(&["mcpServers", "mcp_servers", "context_servers", "\"servers\"", "\"mcp\"", "mcp add", "\"env\""]);
    static NAMES: Cues = Cues::new(&["mcp", "MCP", "Mcp", "context_servers"]);
    let bytes = narrowed(bytes);
    NAMES.are_in(&bytes) && MARKS.are_in(&bytes)
}
