//! One GET request, with its redirects, retries and limits.

use std::io::Read;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, bail, ensure};
use ureq::http::{Response, header};
use ureq::{Agent, Body};
use url::Url;

use super::settings::Settings;
use crate::support::host::HostScope;
use crate::support::http;

/// How long a registry may stay silent.
const SILENCE: Duration = Duration::from_secs(8);
const LONGEST_DOWNLOAD: Duration = Duration::from_secs(300);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const TRIES: u32 = 4;
const MAX_REDIRECTS: usize = 8;

pub struct Downloader {
    direct: Agent,
    proxied: Agent,
}

pub struct Page {
    /// After any redirects.
    pub url: Url,
    pub body: Vec<u8>,
}

enum Failure {
    /// With the pause that the registry asks for.
    Passing(anyhow::Error, Option<Duration>),
    Final(anyhow::Error),
}

impl Downloader {
    pub fn new() -> Self {
        Self { direct: http::agent(true), proxied: http::agent(false) }
    }

    /// `None` where the registry has no such page. No error holds more of an address than its host.
    pub fn get(&self, url: &Url, accept: &str, limit: u64, settings: &Settings) -> anyhow::Result<Option<Page>> {
        let (mut tries, mut waited) = (0, Duration::ZERO);
        let result = loop {
            let start = Instant::now();
            let attempt = self.attempt(url, accept, limit, settings);
            (tries, waited) = (tries + 1, waited + start.elapsed());
            match attempt {
                Ok(page) => break Ok(page),
                Err(Failure::Passing(error, Some(pause))) if pause > LONGEST_PAUSE => {
                    break Err(anyhow!("{error}, and asks for a pause of {} s", pause.as_secs()));
                }
                Err(Failure::Passing(_, pause)) if tries < TRIES && waited < 2 * SILENCE => {
                    std::thread::sleep(pause.unwrap_or(Duration::from_millis(100 << tries)));
                }
                Err(Failure::Passing(error, _) | Failure::Final(error)) => break Err(error),
            }
        };
        result.with_context(|| format!("cannot fetch from `{}`", url.host_str().unwrap_or_default()))
    }

    fn attempt(&self, url: &Url, accept: &str, limit: u64, settings: &Settings) -> Result<Option<Page>, Failure> {
        let mut url = url.clone();
        for _ in 0..MAX_REDIRECTS {
            let response =
                self.request(&url, accept, settings).map_err(|error| Failure::Passing(explained(&error), None))?;
            let value = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
            match response.status().as_u16() {
                200 => return Ok(Some(Page { url, body: body(response.into_body(), limit)? })),
                404 | 410 => return Ok(None),
                301..=303 | 307 | 308 => url = redirected(&url, value(header::LOCATION)).map_err(Failure::Final)?,
                status @ (408 | 429 | 500..) => {
                    return Err(Failure::Passing(
                        anyhow!("it answers with status {status}"),
                        value(header::RETRY_AFTER).and_then(pause),
                    ));
                }
                status @ (401 | 403) => {
                    return Err(Failure::Final(anyhow!(
                        "it refuses access (status {status}); check your token for it"
                    )));
                }
                status => return Err(Failure::Final(anyhow!("it answers with status {status}"))),
            }
        }
        Err(Failure::Final(anyhow!("it redirects too often")))
    }

    fn request(&self, url: &Url, accept: &str, settings: &Settings) -> Result<Response<Body>, ureq::Error> {
        let is_loopback = url.host_str().is_some_and(|host| HostScope::of(host) == HostScope::Loopback);
        let mut plain = url.clone();
        plain.set_fragment(None);
        let request =
            if is_loopback { &self.direct } else { &self.proxied }.get(plain.as_str()).header(header::ACCEPT, accept);
        let request = settings
            .authorization(url)
            .into_iter()
            .fold(request, |request, value| request.header(header::AUTHORIZATION, value));
        let config = request.config().timeout_resolve(Some(SILENCE)).timeout_connect(Some(SILENCE));
        config.timeout_recv_response(Some(SILENCE)).timeout_recv_body(Some(LONGEST_DOWNLOAD)).build().call()
    }
}

fn explained(error: &ureq::Error) -> anyhow::Error {
    match error {
        ureq::Error::Timeout(_) => anyhow!("it gives no answer within {} s", SILENCE.as_secs()),
        ureq::Error::Io(_) | ureq::Error::HostNotFound | ureq::Error::Rustls(_) | ureq::Error::ConnectionFailed => {
            anyhow!("{error}")
        }
        // The others may quote the address.
        _ => anyhow!("the request failed"),
    }
}

fn redirected(from: &Url, location: Option<&str>) -> anyhow::Result<Url> {
    let to = location.and_then(|location| from.join(location).ok()).context("it redirects to no address")?;
    ensure!(to.scheme() == "https" || to.scheme() == from.scheme(), "it redirects from HTTPS to another scheme");
    Ok(to)
}

/// `Retry-After` is a number of seconds or a date.
fn pause(value: &str) -> Option<Duration> {
    let until = || jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok();
    let left = |date: jiff::Timestamp| date.duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default();
    value.trim().parse().map(Duration::from_secs).ok().or_else(|| until().map(left))
}

/// The client only limits a body's whole time, so another thread reads while this one watches for silence.
fn body(body: Body, limit: u64) -> Result<Vec<u8>, Failure> {
    let (sender, chunks) = mpsc::sync_channel(16);
    std::thread::spawn(move || {
        let (mut reader, mut buffer) = (body.into_reader(), vec![0; 64 << 10]);
        while sender.send(reader.read(&mut buffer).map(|length| buffer[..length].to_vec())).is_ok() {}
    });
    let mut bytes = Vec::new();
    let mut read = || loop {
        match chunks.recv_timeout(SILENCE) {
            Ok(Ok(chunk)) if chunk.is_empty() || bytes.len() as u64 > limit => return Ok(()),
            Ok(Ok(chunk)) => bytes.extend(chunk),
            Ok(Err(_)) => bail!("the download was cut short"),
            Err(_) => bail!("the download stalled for {} s", SILENCE.as_secs()),
        }
    };
    read().map_err(|error| Failure::Passing(error, None))?;
    match bytes.len() as u64 > limit {
        true => Err(Failure::Final(anyhow!("its answer is larger than the limit of {} MiB", limit >> 20))),
        false => Ok(bytes),
    }
}
