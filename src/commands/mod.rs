//! The command line, and what only one command needs.

pub mod cli;
pub mod fix;
pub mod fleet;
pub mod mcp_client;
pub mod remote;
pub mod replay;
pub mod serve;
