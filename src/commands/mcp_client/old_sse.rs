//! The deprecated HTTP+SSE transport: one stream carries every reply, and names the address to post to.

use std::collections::VecDeque;
use std::time::Instant;

use serde_json::Value;
use url::Url;

use super::framing::{self, Bounded, Inbox};
use super::http::Http;
use super::{Endpoint, Error, Headers, Transport};
use crate::support::sse::Event;

pub struct OldSse {
    http: Http,
    post_to: Url,
    events: Inbox<Event>,
    messages: VecDeque<Value>,
}

impl OldSse {
    /// The stream has to open by `deadline`, and is closed at `closing`.
    pub fn open(endpoint: &Endpoint, limit: usize, deadline: Instant, closing: Instant) -> Result<Self, Error> {
        let (listener, mut stream) = (Http::new(endpoint), None);
        let events = Inbox::of(move || match &mut stream {
            None => stream.insert(Bounded::new(listener.listen(&[], closing)?.into_reader(), limit)).event(),
            Some(stream) => stream.event(),
        });
        let announced = loop {
            let event = next(&events, deadline)?;
            if event.name.as_deref() == Some("endpoint") {
                break event.data;
            }
        };
        // Credentials go with every POST, so they must not follow the server elsewhere.
        let post_to = endpoint.url.join(announced.trim()).ok().filter(|url| url.origin() == endpoint.url.origin());
        let foreign = || Error::Protocol("the server's stream names an address on another origin".to_owned());
        Ok(Self { http: Http::new(endpoint), post_to: post_to.ok_or_else(foreign)?, events, messages: VecDeque::new() })
    }
}

fn next(events: &Inbox<Event>, deadline: Instant) -> Result<Event, Error> {
    events.next(deadline)?.ok_or_else(|| Error::Ended("the server closed its event stream".to_owned(), None))
}

impl Transport for OldSse {
    fn send(&mut self, message: &Value, headers: &Headers, deadline: Instant) -> Result<(), Error> {
        self.http.post(&self.post_to, message, headers, deadline).map(drop)
    }

    fn receive(&mut self, deadline: Instant) -> Result<Value, Error> {
        loop {
            match self.messages.pop_front() {
                Some(message) => return Ok(message),
                None => self.messages.extend(framing::in_event(&next(&self.events, deadline)?)),
            }
        }
    }
}
