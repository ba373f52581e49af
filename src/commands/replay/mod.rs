//! Test cases made from recorded tool calls, and running them against a test server.

pub mod cases;
pub mod export;
pub mod junit;
pub mod run;
