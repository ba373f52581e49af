//! Sending one case, and judging what came back. No verdict quotes the server.

use std::time::Duration;

use serde_json::Value;

use super::cases::{Case, Expect};
use crate::commands::mcp_client::{Client, Error, Limits, Target};
use crate::detect::secrets::MASK;
use crate::support::protocol::{CAPABILITY_MISSING, HEADER_MISMATCH, URL_ELICITATION_REQUIRED, VERSION_UNSUPPORTED};

const LIMITS: Limits = Limits { time: Duration::from_secs(15), bytes: 1 << 20 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Passed,
    Failed,
    /// It neither passed nor failed, and a person has to look.
    Review,
    Skipped,
}

pub struct Verdict {
    pub status: Status,
    pub reason: String,
}

/// A case, and how it went.
pub struct Row<'a> {
    pub case: &'a Case,
    pub verdict: Verdict,
    pub time: Duration,
}

/// How many rows have this status.
pub fn with_status(rows: &[Row], status: Status) -> usize {
    rows.iter().filter(|row| row.verdict.status == status).count()
}

fn verdict(status: Status, reason: impl Into<String>) -> Verdict {
    Verdict { status, reason: reason.into() }
}

/// Why a case would not be sent, if so.
pub fn held_back(case: &Case) -> Option<Verdict> {
    if case.expect == Expect::Observe {
        return Some(verdict(Status::Skipped, "not confirmed"));
    }
    let is_masked = |value: &Value| value.to_string().contains(MASK);
    let pointer = case.masked.iter().find(|pointer| case.arguments.pointer(pointer).is_some_and(is_masked))?;
    Some(verdict(Status::Review, format!("argument `{pointer}` is still masked; put in a test value")))
}

/// Each case gets a connection of its own, in exactly its protocol version.
pub fn execute(case: &Case, target: &Target) -> Verdict {
    if let Some(verdict) = held_back(case) {
        return verdict;
    }
    let mut client = match Client::pinned(target, LIMITS, case.protocol_version) {
        Ok(client) => client,
        Err(error) => return verdict(Status::Failed, format!("the handshake failed: {error}")),
    };
    let reply = client.call_tool(&case.tool, &case.arguments);
    let needs_input = || verdict(Status::Review, "the server asks for more input");
    let (outcome, reason) = match reply {
        _ if client.was_asked_for_input() => return needs_input(),
        Ok(result) => match result["resultType"].as_str() {
            Some("input_required") => return needs_input(),
            Some(kind) if kind != "complete" => return verdict(Status::Review, "the result is not a final one"),
            _ if result["isError"] == true => (Expect::Error, "the tool reported an error".to_owned()),
            _ => (Expect::Success, "the call completed".to_owned()),
        },
        Err(Error::Rejected(error)) => match error.code {
            CAPABILITY_MISSING | URL_ELICITATION_REQUIRED => return needs_input(),
            // The call never reached the tool, so these prove no rejection.
            VERSION_UNSUPPORTED => return verdict(Status::Failed, "the server does not speak this protocol version"),
            HEADER_MISMATCH => return verdict(Status::Failed, "the server refused the request's headers"),
            code => (Expect::Error, format!("the call was rejected with JSON-RPC error {code}")),
        },
        Err(error) => return verdict(Status::Failed, error.to_string()),
    };
    match outcome == case.expect {
        true => verdict(Status::Passed, reason),
        false => verdict(Status::Failed, format!("expected {}, but {reason}", case.expect)),
    }
}
