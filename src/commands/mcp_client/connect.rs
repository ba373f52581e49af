//! Opening a conversation: finding out the server's transport and era.

use std::time::{Duration, Instant};

use serde_json::json;

use super::client::{capabilities, identity};
use super::old_sse::OldSse;
use super::stdio::Stdio;
use super::streamable::Streamable;
use super::{Client, Endpoint, Error, Limits, Target};
use crate::support::protocol::{CAPABILITY_MISSING, HEADER_MISMATCH, MODERN, NEWEST_LEGACY, VERSION_UNSUPPORTED};

/// Older stdio servers may answer an unknown method with silence.
const PROBE: Duration = Duration::from_secs(5);
const NEW_SESSIONS: usize = 2;

impl Client {
    /// Speaks the newest version that the server knows.
    pub(super) fn negotiate(target: &Target, limits: Limits) -> Result<Self, Error> {
        let mut client = Self::open(target, limits)?;
        let is_stdio = matches!(target, Target::Stdio(_));
        let probe = match client.discover(if is_stdio { PROBE.min(limits.time) } else { limits.time }) {
            Ok(()) => return Ok(client),
            Err(error) => error,
        };
        let hopeless = matches!(probe, Error::Unauthorized(_) | Error::Redirected(_) | Error::TooLarge(_))
            || matches!(probe, Error::Unreachable(_) | Error::Timeout) && !is_stdio
            || matches!(probe.rpc_code(), Some(HEADER_MISMATCH | CAPABILITY_MISSING));
        if hopeless {
            return Err(probe);
        }
        match (client.initialize(NEWEST_LEGACY), target) {
            (Ok(()), _) => Ok(client),
            // It was only slow to start, and having seen the probe it refuses the handshake.
            (Err(Error::Rejected(_)), _) if matches!(probe, Error::Timeout) && client.discover(limits.time).is_ok() => {
                Ok(client)
            }
            // Some servers do not survive a first message that is not `initialize`.
            (Err(_), Target::Stdio(_)) => {
                drop(client);
                Self::open(target, limits)?.initialized(NEWEST_LEGACY)
            }
            (Err(error), Target::Http(endpoint)) => Self::over_old_sse(endpoint, limits, NEWEST_LEGACY, error),
        }
    }

    /// Speaks exactly `version`. For the modern one nothing is sent yet.
    pub fn pinned(target: &Target, limits: Limits, version: &str) -> Result<Self, Error> {
        let mut client = Self::open(target, limits)?;
        if version == MODERN {
            client.version = Some(MODERN.to_owned());
            return Ok(client);
        }
        let client = match (client.initialized(version), target) {
            (Err(error), Target::Http(endpoint)) => Self::over_old_sse(endpoint, limits, version, error)?,
            (client, _) => client?,
        };
        if client.version.as_deref() != Some(version) {
            return Err(Error::Protocol(format!("the server does not speak protocol version {version}")));
        }
        Ok(client)
    }

    pub(super) fn discover(&mut self, patience: Duration) -> Result<(), Error> {
        self.version = Some(MODERN.to_owned());
        self.opening = self.exchange("server/discover", json!({}), &[], patience)?;
        match self.opening["supportedVersions"].as_array() {
            Some(versions) if versions.contains(&MODERN.into()) => Ok(()),
            _ => Err(Error::Protocol(format!("the server does not speak protocol version {MODERN}"))),
        }
    }

    fn open(target: &Target, limits: Limits) -> Result<Self, Error> {
        Ok(match target {
            Target::Stdio(launch) => Self::over(Stdio::start(launch, limits.bytes)?, limits),
            Target::Http(endpoint) => Self::over(Streamable::new(endpoint, limits.bytes), limits),
        })
    }

    /// Tries the old transport, if `refusal` of the handshake is what its servers give to a POST.
    fn over_old_sse(endpoint: &Endpoint, limits: Limits, version: &str, refusal: Error) -> Result<Self, Error> {
        if !matches!(refusal, Error::Status(400 | 404 | 405, _)) || refusal.rpc_code() == Some(VERSION_UNSUPPORTED) {
            return Err(refusal);
        }
        match OldSse::open(endpoint, limits.bytes, Instant::now() + limits.time, limits.closing()) {
            Ok(transport) => Self::over(transport, limits).initialized(version),
            Err(Error::Status(..)) => Err(refusal),
            Err(error) => Err(error),
        }
    }

    fn initialized(mut self, version: &str) -> Result<Self, Error> {
        self.initialize(version).map(|()| self)
    }

    /// Does `work`, and starts it over in a new session if the server ends this one.
    pub(super) fn across_sessions<T>(&mut self, work: impl Fn(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        let mut result = work(self);
        for _ in 0..NEW_SESSIONS {
            let (Err(Error::SessionEnded), Some(version)) = (&result, self.version.clone()) else { break };
            result = self.handshake(&version).and_then(|()| work(self));
        }
        result
    }

    fn initialize(&mut self, version: &str) -> Result<(), Error> {
        match self.handshake(version) {
            Err(Error::SessionEnded) => self.handshake(version),
            result => result,
        }
    }

    fn handshake(&mut self, version: &str) -> Result<(), Error> {
        self.version = None;
        let params = json!({"protocolVersion": version, "capabilities": capabilities(), "clientInfo": identity()});
        self.opening = self.request("initialize", params)?;
        // Drafts between the releases are dates too, and their lists look the same.
        let agreed = self.opening["protocolVersion"].as_str();
        let agreed = agreed.filter(|agreed| agreed.parse::<jiff::civil::Date>().is_ok() && *agreed < MODERN);
        let unknown = || Error::Protocol("the server answered with an unknown protocol version".to_owned());
        self.version = Some(agreed.ok_or_else(unknown)?.to_owned());
        self.notify("notifications/initialized")
    }
}
