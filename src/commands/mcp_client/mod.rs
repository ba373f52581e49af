//! A small blocking MCP client. It keeps the raw JSON that a server sends, unknown fields included.

pub mod capture;
mod client;
pub mod configured;
mod connect;
mod endpoint;
mod error;

mod framing;
mod http;
mod lists;
mod mirror;
mod old_sse;
mod process;

mod stdio;
mod streamable;

use std::time::{Duration, Instant};

pub use client::Client;
pub use endpoint::{Endpoint, TOKEN_VARIABLE};
pub use error::Error;
pub use process::Launch;
use serde_json::Value;

pub enum Target {
    Stdio(Launch),
    Http(Endpoint),
}

#[derive(Clone, Copy)]
pub struct Limits {
    /// For one request and its reply.
    pub time: Duration,
    /// Of one reply, or of a stream that carries all the replies.
    pub bytes: usize,
}

impl Limits {
    /// When a conversation that starts now has to be over.
    fn closing(self) -> Instant {
        Instant::now() + 10 * self.time
    }
}

type Headers = [(String, String)];

trait Transport {
    /// Transports that have no headers ignore them.
    fn send(&mut self, message: &Value, headers: &Headers, deadline: Instant) -> Result<(), Error>;

    /// The next message from the server.
    fn receive(&mut self, deadline: Instant) -> Result<Value, Error>;
}

/// An empty variable counts as unset: that is what CI gives for a secret that it withholds.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn time_left(deadline: Instant) -> Result<Duration, Error> {
    deadline.checked_duration_since(Instant::now()).filter(|left| !left.is_zero()).ok_or(Error::Timeout)
}
