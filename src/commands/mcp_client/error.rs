//! Why a request got no result.

use std::fmt;

use serde_json::Value;

/// Displays without anything that the server wrote. [`Error::server_text`] has that.
#[derive(Debug)]
pub enum Error {
    /// The server answered this very request with a JSON-RPC error.
    Rejected(RpcError),
    /// An HTTP failure, with the JSON-RPC error in its body if there is one.
    Status(u16, Option<RpcError>),
    Unauthorized(u16),
    /// The server no longer knows the session.
    SessionEnded,
    /// With the address that the server pointed to.
    Redirected(Option<String>),
    Timeout,
    /// With the limit in bytes.
    TooLarge(usize),
    /// The server's process or stream ended. With the last of its standard error.
    Ended(String, Option<String>),
    Unreachable(String),
    Protocol(String),
}

#[derive(Debug)]
pub struct RpcError {
    pub code: i64,
    message: String,
}

impl RpcError {
    pub(super) fn of(reply: &Value) -> Option<Self> {
        let error = reply.get("error")?;
        let message = error["message"].as_str().unwrap_or_default().to_owned();
        Some(Self { code: error["code"].as_i64()?, message })
    }
}

impl Error {
    pub fn rpc_code(&self) -> Option<i64> {
        match self {
            Self::Rejected(error) | Self::Status(_, Some(error)) => Some(error.code),
            _ => None,
        }
    }

    /// The server's own words, which may hold anything.
    pub fn server_text(&self) -> Option<&str> {
        match self {
            Self::Rejected(error) | Self::Status(_, Some(error)) => Some(&error.message),
            Self::Redirected(text) | Self::Ended(_, text) => text.as_deref(),
            _ => None,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rejected(error) => write!(f, "the server answered with JSON-RPC error {}", error.code),
            Self::Status(status, _) => write!(f, "the server answered with HTTP {status}"),
            Self::Unauthorized(status) => write!(f, "the server needs credentials, or refused them (HTTP {status})"),
            Self::SessionEnded => f.write_str("the server ended the session (HTTP 404)"),
            Self::Redirected(_) => f.write_str("the server redirects, and redirects are not followed"),
            Self::Timeout => f.write_str("the server did not answer in time"),
            Self::TooLarge(limit) => write!(f, "the server sent more than the limit of {} MiB", limit >> 20),
            Self::Ended(reason, _) | Self::Unreachable(reason) | Self::Protocol(reason) => f.write_str(reason),
        }
    }
}

impl std::error::Error for Error {}

impl From<ureq::Error> for Error {
    fn from(error: ureq::Error) -> Self {
        match error {
            ureq::Error::Timeout(_) => Self::Timeout,
            ureq::Error::Io(error) if error.kind() == std::io::ErrorKind::TimedOut => Self::Timeout,
            // These quote the address or a header.
            ureq::Error::BadUri(_) | ureq::Error::Http(_) => Self::Unreachable("the request cannot be sent".to_owned()),
            ureq::Error::Io(error) => Self::Unreachable(format!("the connection failed: {error}")),
            error => Self::Unreachable(format!("the connection failed: {error}")),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        ureq::Error::from(error).into()
    }
}
