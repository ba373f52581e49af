//! Streamable HTTP: each request is a POST, answered with JSON or with an event stream.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::framing::{self, Bounded};
use super::http::{Http, is_event_stream};
use super::{Endpoint, Error, Headers, Transport, time_left};
use crate::support::protocol::{METHOD_HEADER, SESSION_HEADER};

const RESUME_AFTER: Duration = Duration::from_millis(250);
const FAREWELL: Duration = Duration::from_secs(2);

pub struct Streamable {
    http: Http,
    limit: usize,
    session: Option<String>,
    /// Those of the latest request.
    headers: Vec<(String, String)>,
    reply: Reply,
}

#[derive(Default)]
struct Reply {
    messages: VecDeque<Value>,
    stream: Option<Bounded>,
    last_event: Option<String>,
    retry: Option<Duration>,
}

impl Streamable {
    pub fn new(endpoint: &Endpoint, limit: usize) -> Self {
        Self { http: Http::new(endpoint), limit, session: None, headers: Vec::new(), reply: Reply::default() }
    }

    fn in_session(&self, headers: &Headers) -> Vec<(String, String)> {
        let session = self.session.clone().map(|session| (SESSION_HEADER.to_owned(), session));
        [headers, session.as_slice()].concat()
    }

    /// A server of the handshake era may close a stream early, and go on when asked for what follows its last event.
    fn resume(&mut self, deadline: Instant) -> Result<(), Error> {
        let modern = self.headers.iter().any(|(name, _)| name == METHOD_HEADER);
        let Some(last_event) = self.reply.last_event.clone().filter(|_| !modern) else {
            return Err(Error::Protocol("the server's reply holds no JSON-RPC answer to the request".to_owned()));
        };
        std::thread::sleep(self.reply.retry.unwrap_or(RESUME_AFTER).min(time_left(deadline)?));
        let headers = [self.headers.as_slice(), &[("last-event-id".to_owned(), last_event)]].concat();
        self.reply.stream = Some(Bounded::new(self.http.listen(&headers, deadline)?.into_reader(), self.limit));
        Ok(())
    }
}

impl Transport for Streamable {
    fn send(&mut self, message: &Value, headers: &Headers, deadline: Instant) -> Result<(), Error> {
        if message["method"] == "initialize" {
            self.session = None;
        }
        let response = self.http.post(&self.http.endpoint.url, message, &self.in_session(headers), deadline)?;
        if message.get("method").and(message.get("id")).is_none() {
            return Ok(());
        }
        if message["method"] == "initialize" {
            self.session = response.headers().get(SESSION_HEADER).and_then(|id| id.to_str().ok()).map(str::to_owned);
        }
        self.headers = self.in_session(headers);
        let streams = is_event_stream(response.body());
        let body = Bounded::new(response.into_body().into_reader(), self.limit);
        self.reply = match streams {
            true => Reply { stream: Some(body), ..Reply::default() },
            false => Reply { messages: framing::messages(&body.rest()?).into(), ..Reply::default() },
        };
        Ok(())
    }

    fn receive(&mut self, deadline: Instant) -> Result<Value, Error> {
        loop {
            time_left(deadline)?;
            let reply = &mut self.reply;
            if let Some(message) = reply.messages.pop_front() {
                return Ok(message);
            }
            match reply.stream.as_mut().map(Bounded::event).transpose()?.flatten() {
                Some(event) => {
                    reply.messages.extend(framing::in_event(&event));
                    reply.last_event = event.id.map(|id| id.to_string()).or(reply.last_event.take());
                    reply.retry = event.retry.map(Duration::from_millis).or(reply.retry);
                }
                None => self.resume(deadline)?,
            }
        }
    }
}

impl Drop for Streamable {
    fn drop(&mut self) {
        if self.session.is_some() {
            // A courtesy: a server that refuses it lets the session expire.
            let _ = self.http.delete(&self.headers, Instant::now() + FAREWELL);
        }
    }
}
