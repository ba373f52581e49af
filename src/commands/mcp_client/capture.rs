//! A live server's definitions, as the file that `capture` writes.

use std::time::Duration;

use anyhow::{anyhow, bail, ensure};
use serde_json::{Map, Value};

use super::lists::{self, LISTS, List, TOOLS};
use super::{Client, Endpoint, Error, Limits, TOKEN_VARIABLE, Target, client};
use crate::detect::sent_secrets::SentSecrets;
use crate::support::protocol::{MODERN, SERVER_INFO_KEY};
use crate::support::syntax::MAX_FILE_BYTES;

pub const DEFAULT_TIMEOUT_SECONDS: u64 = 30;
const MAX_BYTES: usize = 16 << 20;
const SETTLING_TIME: Duration = Duration::from_millis(500);
const MAX_CHANGES: usize = 8;
/// The version of the file's format.
const SCHEMA: u32 = 1;
/// What a reader looks for first. Other keys follow in alphabetical order.
const LEADING_KEYS: [&str; 6] = ["name", "title", "version", "uri", "uriTemplate", "description"];

pub struct Request {
    pub target: Target,
    pub sent: SentSecrets,
    /// The server's name in a config, which stands above the name that it gives itself.
    pub name: Option<String>,
    /// The package and version, or the address, that it is taken from.
    pub source: Option<String>,
    /// The protocol version, where it is not to be negotiated.
    pub version: Option<String>,
    pub timeout: Duration,
}

/// Captures the server at `url`, with the bearer token of the environment if there is one.
pub fn of_url(url: &str) -> anyhow::Result<Vec<u8>> {
    let mut sent = SentSecrets::default();
    let mut endpoint = Endpoint::new(url, &mut sent)?;
    endpoint.use_token(&mut sent)?;
    let request = Request::new(Target::Http(endpoint), sent);
    to_text(&request.run()?).map(String::into_bytes)
}

/// Refuses a capture that `scan` would refuse.
pub fn to_text(capture: &Value) -> anyhow::Result<String> {
    let text = crate::detect::safe::json_pretty(capture);
    ensure!(text.len() as u64 <= MAX_FILE_BYTES, "the capture is larger than {} MiB", MAX_FILE_BYTES >> 20);
    Ok(text)
}

impl Request {
    pub fn new(target: Target, sent: SentSecrets) -> Self {
        Self {
            target,
            sent,
            name: None,
            source: None,
            version: None,
            timeout: Duration::from_secs(DEFAULT_TIMEOUT_SECONDS),
        }
    }

    /// The values that were sent are masked, in the capture and in an error.
    pub fn run(&self) -> anyhow::Result<Value> {
        let mut client = self.connect().map_err(|error| self.explained("cannot connect", &error))?;
        let lists = self.settled_lists(&mut client)?;
        let mut opening = client.opening.clone();
        self.sent.mask(&mut opening);
        let mut capture = self.heading(&opening, client.version.as_deref());
        for (list, items) in LISTS.iter().zip(lists) {
            capture[list.key] = items.into();
        }
        Ok(capture)
    }

    /// A client lists again when the server announces a change, so its first answers may not be what a model sees.
    fn settled_lists(&self, client: &mut Client) -> anyhow::Result<Vec<Vec<Value>>> {
        let mut lists = self.lists(client)?;
        // The announcement may come a moment later, or on a stream that only a long-lived client keeps open.
        if client.opening["capabilities"]["tools"]["listChanged"] == true {
            std::thread::sleep(SETTLING_TIME);
            client.lists_changed = true;
        }
        for _ in 0..MAX_CHANGES {
            if !std::mem::take(&mut client.lists_changed) {
                return Ok(lists);
            }
            let before = std::mem::replace(&mut lists, self.lists(client)?);
            client.lists_changed &= before != lists;
        }
        bail!("the server's lists keep changing")
    }

    fn lists(&self, client: &mut Client) -> anyhow::Result<Vec<Vec<Value>>> {
        let read = |list: &List| {
            let failed = |error| self.explained(&format!("`{}` failed", list.method), &error);
            let items = client.across_sessions(|client| lists::all(client, list)).map_err(failed)?;
            let mut items =
                items.into_iter().map(|item| self.masked(item, list)).collect::<anyhow::Result<Vec<_>>>()?;
            // Servers built on hash maps list in another order each time, and pages may overlap.
            items.sort_by_cached_key(|item| (item["name"].as_str().map(str::to_owned), item.to_string()));
            items.dedup();
            Ok(items)
        };
        LISTS.iter().map(read).collect()
    }

    /// A tool's name stays whole, since permissions and locks refer to it.
    fn masked(&self, mut item: Value, list: &List) -> anyhow::Result<Value> {
        let name = item["name"].as_str().filter(|_| list.key == TOOLS.key).map(str::to_owned);
        self.sent.mask(&mut item);
        if let Some(name) = name {
            ensure!(!self.sent.has_credential(&name), "a tool's name holds a credential that the server was sent");
            item["name"] = name.into();
        }
        Ok(in_order(item))
    }

    fn connect(&self) -> Result<Client, Error> {
        let limits = Limits { time: self.timeout, bytes: MAX_BYTES };
        let Some(version) = &self.version else { return Client::negotiate(&self.target, limits) };
        let mut client = Client::pinned(&self.target, limits, version)?;
        if version == MODERN {
            client.discover(limits.time)?;
        }
        Ok(client)
    }

    fn heading(&self, opening: &Value, version: Option<&str>) -> Value {
        let reported = [&opening["serverInfo"], &opening["_meta"][SERVER_INFO_KEY]];
        let mut server = reported.into_iter().find_map(Value::as_object).cloned().unwrap_or_default();
        if let Some(name) = &self.name {
            let own = server.insert("name".to_owned(), name.as_str().into());
            server.extend(own.map(|own| ("reportedName".to_owned(), own)));
        }
        let fields = [
            ("schema", SCHEMA.into()),
            ("server", in_order(server.into())),
            ("protocolVersion", version.into()),
            ("capturedAt", crate::support::clock::today().to_string().into()),
            (
                "capturedFrom",
                self.source.as_deref().map(|source| crate::detect::safe::line(source).unescaped().to_owned()).into(),
            ),
            ("capabilities", in_order(opening["capabilities"].clone())),
            ("clientCapabilities", client::capabilities()),
            ("instructions", opening["instructions"].clone()),
        ];
        fields.into_iter().filter(|(_, value)| !value.is_null()).collect()
    }

    fn explained(&self, step: &str, error: &Error) -> anyhow::Error {
        const LONGEST_LINE: usize = 300;
        let masker = self.sent.masker();
        // Masked before it is split and cut, so that no part of a value is left over.
        let said = masker.name(error.server_text().unwrap_or_default());
        let lines = said.unescaped().lines().map(str::trim);
        let said: Vec<&str> = lines.map(|line| &line[..line.floor_char_boundary(LONGEST_LINE)]).collect();
        let said = if said.is_empty() { String::new() } else { format!(": {}", said.join(" | ")) };
        let advice = match error {
            Error::Unauthorized(_) => format!("; a bearer token is read from {TOKEN_VARIABLE}"),
            Error::Timeout => format!(" ({} s)", self.timeout.as_secs()),
            _ => String::new(),
        };
        anyhow!("{step}: {}{said}{advice}", masker.name(&error.to_string()).unescaped())
    }
}

fn in_order(mut value: Value) -> Value {
    value.sort_all_objects();
    let Value::Object(mut members) = value else { return value };
    let mut ordered: Map<_, _> = LEADING_KEYS.iter().filter_map(|key| members.shift_remove_entry(*key)).collect();
    ordered.append(&mut members);
    ordered.into()
}
