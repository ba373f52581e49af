//! Cutting a server's bytes into messages, within a limit.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};
use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Instant;

use regex::{Captures, Regex};
use serde_json::Value;

use super::{Error, time_left};
use crate::support::sse::{self, Event};
use crate::support::syntax::{Document, Text};

/// The JSON-RPC messages in a line, a body or an event: one, a batch, or none.
pub fn messages(text: &str) -> Vec<Value> {
    let text = text.trim_start_matches('\u{FEFF}');
    let repaired = || serde_json::from_str(&without_lone_surrogates(text)?).ok();
    let mut messages = match serde_json::from_str(text).ok().or_else(repaired) {
        Some(Value::Array(batch)) => batch,
        message => Vec::from_iter(message),
    };
    messages.retain(|message| ["method", "result", "error"].iter().any(|key| message.get(key).is_some()));
    messages
}

pub fn in_event(event: &Event) -> Vec<Value> {
    if sse::is_message(event.name.as_deref()) { messages(&event.data) } else { Vec::new() }
}

/// JavaScript writes half a surrogate pair where a description was cut short inside an emoji.
fn without_lone_surrogates(json: &str) -> Option<String> {
    static ESCAPE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})").ok()
    });
    let replace = |found: &Captures| if found.get(1).is_some() { r"\ufffd".to_owned() } else { found[0].to_owned() };
    let escape = json.contains(r"\u").then(|| ESCAPE.as_ref())??;
    Some(escape.replace_all(json, replace).into_owned())
}

/// Reads a stream piece by piece, and fails once the whole of it passes the limit.
pub struct Bounded {
    reader: BufReader<std::io::Take<Box<dyn Read + Send>>>,
    limit: usize,
    events: VecDeque<Event>,
}

impl Bounded {
    pub fn new(reader: impl Read + Send + 'static, limit: usize) -> Self {
        let reader: Box<dyn Read + Send> = Box::new(reader);
        Self { reader: BufReader::new(reader.take(limit as u64 + 1)), limit, events: VecDeque::new() }
    }

    pub fn rest(mut self) -> Result<String, Error> {
        let mut bytes = Vec::new();
        self.reader.read_to_end(&mut bytes)?;
        self.checked(&bytes)
    }

    /// With its line break. `None` at the end.
    pub fn line(&mut self) -> Result<Option<String>, Error> {
        let mut bytes = Vec::new();
        self.reader.read_until(b'\n', &mut bytes)?;
        self.checked(&bytes).map(|line| Some(line).filter(|line| !line.is_empty()))
    }

    /// The next server-sent event. `None` at the end.
    pub fn event(&mut self) -> Result<Option<Event>, Error> {
        while self.events.is_empty() {
            let mut block = String::new();
            while let Some(line) = self.line()? {
                block.push_str(&line);
                if matches!(line.as_str(), "\n" | "\r\n") {
                    break;
                }
            }
            if block.is_empty() {
                break;
            }
            self.events.extend(sse::events(&Text::of(&Document::new("-", block))));
        }
        Ok(self.events.pop_front())
    }

    fn checked(&self, bytes: &[u8]) -> Result<String, Error> {
        if self.reader.get_ref().limit() == 0 {
            return Err(Error::TooLarge(self.limit));
        }
        Ok(String::from_utf8_lossy(bytes).into_owned())
    }
}

/// What a thread reads from a stream that stays open between requests, so that waiting for it can time out.
pub struct Inbox<T>(Receiver<Result<T, Error>>);

impl<T: Send + 'static> Inbox<T> {
    /// Calls `read` until it fails or gives `None`.
    pub fn of(mut read: impl FnMut() -> Result<Option<T>, Error> + Send + 'static) -> Self {
        let (sender, receiver) = sync_channel(16);
        std::thread::spawn(move || {
            while let Some(item) = read().transpose() {
                let failed = item.is_err();
                if sender.send(item).is_err() || failed {
                    break;
                }
            }
        });
        Self(receiver)
    }

    /// `None` once the stream has ended.
    pub fn next(&self, deadline: Instant) -> Result<Option<T>, Error> {
        match self.0.recv_timeout(time_left(deadline)?) {
            Ok(item) => item.map(Some),
            Err(RecvTimeoutError::Timeout) => Err(Error::Timeout),
            Err(RecvTimeoutError::Disconnected) => Ok(None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_are_opened_and_log_lines_skipped() {
        assert_eq!(messages(r#"[{"id":1,"result":{}},{"method":"ping"},7]"#).len(), 2);
        assert!(messages("listening on stdio").is_empty() && messages(r#"{"level":"info"}"#).is_empty());
    }

    #[test]
    fn half_a_surrogate_pair_costs_only_itself() {
        let found = messages(r#"{"result":"\ud83d\ude00 \\ud83d \ud83d"}"#);
        assert_eq!(found[0]["result"], "😀 \\ud83d \u{FFFD}");
    }

    #[test]
    fn the_limit_is_exact() {
        assert_eq!(Bounded::new(&b"1234"[..], 4).rest().unwrap(), "1234");
        assert!(matches!(Bounded::new(&b"12345"[..], 4).line(), Err(Error::TooLarge(4))));
    }
}
