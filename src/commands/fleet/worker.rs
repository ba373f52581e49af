//! One job in a process of its own, since only a process can be stopped at any point, and crash alone.
//!
//! The worker is this program with the same arguments and `--worker`. A job and its answer are each a line of JSON.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::detect::safe;
use crate::report::output;

/// A fetch keeps to the limit by itself, and is given this long to say so.
const GRACE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(50);

/// Has a worker do the job, and kills it at the time limit or once the answer is no longer wanted.
pub fn ask<T: DeserializeOwned>(job: &impl Serialize, limit: Duration, wanted: impl Fn() -> bool) -> anyhow::Result<T> {
    let line = serde_json::to_string(job)? + "\n";
    let mut arguments = std::env::args_os().skip(1);
    let mut command = Command::new(std::env::current_exe()?);
    command.args(arguments.next()).arg("--worker").args(arguments);
    // What a crash prints has not been masked.
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().context("cannot start a process for the scan")?;
    let (mut stdin, mut stdout) = child.stdin.take().zip(child.stdout.take()).context("the scan has no pipes")?;
    let (sender, answered) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        let talked = stdin.write_all(line.as_bytes()).and_then(|()| stdout.read_to_end(&mut bytes));
        sender.send(talked.map(|_| bytes).unwrap_or_default())
    });
    let deadline = Instant::now() + limit + GRACE;
    let answer = loop {
        match answered.recv_timeout(TICK) {
            Err(RecvTimeoutError::Timeout) if Instant::now() < deadline && wanted() => {}
            other => break other,
        }
    };
    // This fails only if it has ended already.
    let _ = child.kill();
    let status = child.wait()?;
    let bytes = answer.map_err(|_| anyhow!("stopped at the time limit of {} s (--timeout)", limit.as_secs()))?;
    let answer: Result<T, String> =
        serde_json::from_slice(&bytes).map_err(|_| anyhow!("the scan ended without a result ({status})"))?;
    answer.map_err(anyhow::Error::msg)
}

/// The worker's side. It ends early if the process that asked is gone.
pub fn answer<J: DeserializeOwned, T: Serialize>(work: impl FnOnce(J) -> anyhow::Result<T>) -> anyhow::Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    std::thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        std::process::exit(2)
    });
    let result = serde_json::from_str(&line).context("cannot read the job").and_then(work);
    let result = result.map_err(|error| safe::line(&format!("{error:#}")));
    output::to_stdout(|out| Ok(serde_json::to_writer(out, &result)?))
}
