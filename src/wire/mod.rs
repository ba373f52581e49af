//! A small MCP client that keeps raw JSON, for `capture` and `replay`.
