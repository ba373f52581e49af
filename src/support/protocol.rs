//! The protocol's versions, reserved names and error codes.

/// The first version without a handshake: each request carries its own metadata.
pub const MODERN: &str = "2026-07-28";
pub const NEWEST_LEGACY: &str = "2025-11-25";
pub const VERSIONS: [&str; 5] = ["2024-11-05", "2025-03-26", "2025-06-18", NEWEST_LEGACY, MODERN];

pub const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
pub const SERVER_INFO_KEY: &str = "io.modelcontextprotocol/serverInfo";
pub const VERSION_HEADER: &str = "mcp-protocol-version";
pub const SESSION_HEADER: &str = "mcp-session-id";
pub const METHOD_HEADER: &str = "mcp-method";

pub const METHOD_NOT_FOUND: i64 = -32601;
pub const HEADER_MISMATCH: i64 = -32020;
pub const CAPABILITY_MISSING: i64 = -32021;
pub const VERSION_UNSUPPORTED: i64 = -32022;
pub const URL_ELICITATION_REQUIRED: i64 = -32042;

/// The supported version that is spelled like this.
pub fn version(spelled: &str) -> Option<&'static str> {
    VERSIONS.into_iter().find(|version| *version == spelled.trim())
}
