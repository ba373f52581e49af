//! The stdio transport: one JSON message a line, to and from a child process.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Instant;

use serde_json::Value;

use super::framing::{self, Bounded, Inbox};
use super::process::{GRACE, Process};
use super::{Error, Headers, Launch, Transport};

const LOG_BYTES: usize = 16 << 10;
const LOG_LINES: usize = 8;

pub struct Stdio {
    /// Declared before `process`, so that the server sees its input close before it is stopped.
    input: Sender<String>,
    lines: Inbox<String>,
    messages: VecDeque<Value>,
    log: Receiver<String>,
    process: Process,
}

impl Stdio {
    pub fn start(launch: &Launch, limit: usize) -> Result<Self, Error> {
        let failed = |error: io::Error| Error::Unreachable(format!("cannot start `{}`: {error}", launch.program));
        let mut process = Process::start(launch).map_err(failed)?;
        let child = &mut process.child;
        let (Some(mut stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(failed(io::ErrorKind::BrokenPipe.into()));
        };
        // A server that reads nothing would block a write for good.
        let (input, outgoing) = channel::<String>();
        std::thread::spawn(move || outgoing.iter().try_for_each(|line| stdin.write_all(line.as_bytes())));
        let (ending, log) = channel();
        std::thread::spawn(move || ending.send(last_lines(stderr)));
        let mut stdout = Bounded::new(stdout, limit);
        Ok(Self { input, lines: Inbox::of(move || stdout.line()), messages: VecDeque::new(), log, process })
    }

    fn ended(&mut self) -> Error {
        let reason = match self.process.exit_within(GRACE) {
            Some(status) => format!("the server ended without answering ({status})"),
            None => "the server closed its standard output without answering".to_owned(),
        };
        Error::Ended(reason, self.log.recv_timeout(GRACE).ok().filter(|log| !log.is_empty()))
    }
}

/// Without stack frames, and whole lines only: a value that was cut in two could no longer be recognised and masked.
fn last_lines(mut stream: impl Read) -> String {
    let (mut kept, mut chunk, mut cut) = (VecDeque::new(), [0; 4096], false);
    while let Ok(length @ 1..) = stream.read(&mut chunk) {
        kept.extend(&chunk[..length]);
        cut |= kept.drain(..kept.len().saturating_sub(LOG_BYTES)).len() > 0;
    }
    let text = String::from_utf8_lossy(kept.make_contiguous());
    let says_something = |line: &&str| line.contains(char::is_alphanumeric) && !line.trim_start().starts_with("at ");
    let lines: Vec<&str> = text.lines().skip(cut.into()).filter(says_something).collect();
    lines[lines.len().saturating_sub(LOG_LINES)..].join("\n")
}

impl Transport for Stdio {
    fn send(&mut self, message: &Value, _: &Headers, _: Instant) -> Result<(), Error> {
        self.input.send(format!("{message}\n")).map_err(|_| self.ended())
    }

    fn receive(&mut self, deadline: Instant) -> Result<Value, Error> {
        loop {
            if let Some(message) = self.messages.pop_front() {
                return Ok(message);
            }
            let line = self.lines.next(deadline)?.ok_or_else(|| self.ended())?;
            self.messages.extend(framing::messages(&line));
        }
    }
}
