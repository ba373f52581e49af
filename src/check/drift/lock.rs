//! Reading `mcplatch.lock`. docs/drift.md describes the format.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use jiff::civil::Date;

use super::lock_root::{LockRoot, is_inside};
use super::record::{Combination, Instructions, Listing, OfferingRecord, ToolRecord, masked_text};
use super::target::Target;
use crate::check::inventory::Item;
use crate::detect::safe::Masker;
use crate::model::{File, Known, Project};
use crate::support::gap::Cause;
use crate::support::paths;
use crate::support::problem::Problem;
use crate::support::syntax::{self, Document, Node, Place, Syntax, SyntaxError, Text};

pub const SCHEMA: u64 = 1;

pub struct Lock {
    pub lock_root: LockRoot,
    pub servers: BTreeMap<String, Approval>,
    pub trifectas: Vec<Stored<Combination>>,
    /// `None` where the lock has no say on them.
    pub agent_files: Option<Vec<Item>>,
}

pub struct Approval {
    pub review_by: Date,
    pub review_place: Place,
    pub entries: Vec<Stored<Target>>,
    pub captures: Vec<Stored<Listing>>,
    /// The tools that were read from its entries' packages.
    pub packages: Vec<Stored<Listing>>,
    pub node: Node,
}

/// A record, with the node that it was read from, so that `pin` can keep it as it is.
pub struct Stored<T> {
    /// Empty where the record came from outside the repository.
    pub file: String,
    pub record: T,
    pub node: Node,
}

type Parsed<T> = Result<T, SyntaxError>;

impl Lock {
    pub fn parse(lock_root: &LockRoot, text: impl Into<String>) -> Result<Self, Problem> {
        let document = Document::new(lock_root.shown(crate::support::paths::LOCK), text);
        document.allow_excerpts(Vec::new(), Vec::new());
        let damaged = |error: SyntaxError| {
            let message = format!("{}; restore the lock from git, or delete it and run `mcplatch pin`", error.message);
            Problem::syntax(&SyntaxError { message, ..error }, true)
        };
        let roots = syntax::parse(&Text::of(&document), Syntax::Json).map_err(damaged)?;
        let [root] = &roots[..] else { return Err(damaged(wrong(Place::new(&document, 0..0), "one JSON object"))) };
        match root.get("schema").and_then(|schema| schema.scalar()?.parse::<u64>().ok()) {
            Some(SCHEMA) => Self::of_root(lock_root, root).map_err(damaged),
            Some(newer) if newer > SCHEMA => Err(Problem::error(
                &document.path,
                format!("has schema {newer}, and this version reads schema {SCHEMA}; upgrade mcplatch"),
            )),
            _ => Err(damaged(wrong(root, "`schema`, a number"))),
        }
    }

    fn of_root(lock_root: &LockRoot, root: &Node) -> Parsed<Self> {
        let mut servers = BTreeMap::new();
        for member in object(root, "servers")?.members() {
            if servers.insert(member.key.to_string(), approval(&member.value)?).is_some() {
                return Err(wrong(&member.key, "each server once"));
            }
        }
        let trifectas = stored(root, "acceptedTrifectas", combination)?;
        let items = |_| Ok(stored(root, "agentFiles", agent_file)?.into_iter().map(|stored| stored.record).collect());
        let agent_files = root.get("agentFiles").map(items).transpose()?;
        Ok(Self { lock_root: lock_root.clone(), servers, trifectas, agent_files })
    }

    /// Whether an accepted session has all these servers, and blocked no tool that is open now.
    pub fn accepts(&self, session: &Combination) -> bool {
        self.trifectas.iter().map(|stored| &stored.record).any(|accepted| {
            let covers = |(server, blocked)| accepted.servers.get(server).is_some_and(|then| then.is_subset(blocked));
            (session.config.is_none() || session.config == accepted.config) && session.servers.iter().all(covers)
        })
    }

    /// Each record's file, with its server and whether it is a capture.
    pub fn files(&self) -> impl Iterator<Item = (&String, &String, bool)> {
        self.servers.iter().flat_map(|(server, approval)| {
            let entries = approval.entries.iter().map(move |entry| (&entry.file, server, false));
            entries.chain(approval.captures.iter().map(move |capture| (&capture.file, server, true)))
        })
    }

    /// The files in the scan's scope that no longer hold a server which the lock has from them, each with that server.
    /// One that could not be read may hold it still.
    pub fn vanished(&self, project: &Project, masker: &Masker) -> HashSet<(String, String)> {
        let unread: HashSet<&str> =
            project.gaps.iter().filter(|gap| gap.cause != Cause::StrayBytes).map(|gap| &*gap.path).collect();
        let holdings = |path: &str| {
            let shown = self.lock_root.shown(path);
            let is_unread =
                std::iter::once(&*shown).chain(paths::folders_above(&shown)).any(|path| unread.contains(path));
            (self.lock_root.is_scanned(path) && !is_unread)
                .then(|| project.file(&shown).map(|file| servers_in(file, masker)).unwrap_or_default())
        };
        let mut held = HashMap::new();
        let gone = self.files().filter(|(file, ..)| !file.is_empty()).filter(|(file, server, is_capture)| {
            let servers = held.entry(*file).or_insert_with(|| holdings(file));
            servers.as_ref().is_some_and(|servers| !servers.contains(&((*server).clone(), *is_capture)))
        });
        gone.map(|(file, server, _)| (file.clone(), server.clone())).collect()
    }
}

fn servers_in(file: &File, masker: &Masker) -> HashSet<(String, bool)> {
    let entries = file.config.iter().flat_map(|config| &config.servers).map(|server| (server.name.as_str(), false));
    let servers = entries.chain(
        file.captures.iter().filter(|capture| capture.package.is_none()).map(|capture| (capture.server.as_str(), true)),
    );
    servers.map(|(name, is_capture)| (masked_text(name, masker), is_capture)).collect()
}

fn wrong(place: impl Into<Place>, expected: &str) -> SyntaxError {
    SyntaxError::new(place, format!("expected {expected}"))
}

fn object<'a>(node: &'a Node, key: &str) -> Parsed<&'a Node> {
    node.get(key).filter(|value| value.is_object()).ok_or_else(|| wrong(node, &format!("`{key}`, an object")))
}

fn string(node: &Node, key: &str) -> Parsed<String> {
    node.text_of(key).map(Text::to_string).ok_or_else(|| wrong(node, &format!("`{key}`, a string")))
}

/// An absent list is empty.
fn list<'a>(node: &'a Node, key: &str) -> Parsed<&'a [Node]> {
    match node.get(key) {
        Some(value) if !value.is_array() => Err(wrong(value, &format!("`{key}` to be a list"))),
        value => Ok(value.map(Node::items).unwrap_or_default()),
    }
}

fn strings(items: &[Node]) -> Parsed<BTreeSet<String>> {
    items.iter().map(|item| item.text().map(Text::to_string).ok_or_else(|| wrong(item, "a string"))).collect()
}

fn stored<T>(node: &Node, key: &str, read: fn(&Node) -> Parsed<T>) -> Parsed<Vec<Stored<T>>> {
    let one = |node: &Node| {
        let file = node.text_of("file").map(Text::to_string).unwrap_or_default();
        if !file.is_empty() && !is_inside(&file) {
            return Err(wrong(node, "`file` to be a path inside the repository"));
        }
        Ok(Stored { file, record: read(node)?, node: node.clone() })
    };
    list(node, key)?.iter().map(one).collect()
}

fn approval(node: &Node) -> Parsed<Approval> {
    let date = node.text_of("reviewBy").ok_or_else(|| wrong(node, "`reviewBy`, a date"))?;
    let target = |node: &Node| {
        let detail = |member: &syntax::Member| {
            Ok((
                member.key.to_string(),
                member.value.text().ok_or_else(|| wrong(&member.value, "a string"))?.to_string(),
            ))
        };
        let details = node
            .get("details")
            .map(|details| details.members().iter().map(detail).collect::<Parsed<_>>())
            .transpose()?;
        Ok(Target { shown: string(node, "target")?, fingerprint: string(node, "fingerprint")?, details })
    };
    Ok(Approval {
        review_by: date.trim().parse().map_err(|_| wrong(date, "a date such as 2027-06-30"))?,
        review_place: date.place(),
        entries: stored(node, "entries", target)?,
        captures: stored(node, "captures", listing)?,
        packages: stored(node, "packages", listing)?,
        node: node.clone(),
    })
}

fn listing(node: &Node) -> Parsed<Listing> {
    let instructions = match node.get("instructions") {
        Some(given) => Instructions::Given { text: string(given, "text")?, fingerprint: string(given, "fingerprint")? },
        None if strings(list(node, "unknown")?)?.contains("instructions") => Instructions::Unknown,
        None => Instructions::Absent,
    };
    let offering = |node: &Node| {
        Ok(OfferingRecord {
            name: string(node, "name")?,
            fingerprint: string(node, "fingerprint")?,
            definition: object(node, "definition")?.clone(),
        })
    };
    let offerings = node
        .get("offerings")
        .map(|_| list(node, "offerings")?.iter().map(offering).collect::<Parsed<_>>())
        .transpose()?;
    Ok(Listing {
        complete: true,
        instructions,
        offerings,
        tools: list(node, "tools")?.iter().map(tool).collect::<Parsed<_>>()?,
    })
}

fn tool(node: &Node) -> Parsed<ToolRecord> {
    let unknown = strings(list(node, "unknown")?)?;
    let [description, parameters, hints] =
        ["description", "inputSchema", "annotations"].map(|part| !unknown.contains(part));
    Ok(ToolRecord {
        name: string(node, "name")?,
        fingerprint: string(node, "fingerprint")?,
        known: Known { description, parameters, hints },
        definition: object(node, "definition")?.clone(),
    })
}

fn combination(node: &Node) -> Parsed<Combination> {
    let server = |member: &syntax::Member| Ok((member.key.to_string(), strings(list(&member.value, "blocked")?)?));
    let servers = object(node, "servers")?.members().iter().map(server).collect::<Parsed<_>>()?;
    Ok(Combination { config: node.text_of("config").map(Text::to_string), servers })
}

fn agent_file(node: &Node) -> Parsed<Item> {
    let record =
        serde_json::from_value(node.to_json()).map_err(|_| wrong(node, "`file`, `kind`, `name` and `digest`"))?;
    Ok(Item { record, place: node.text_of("name").map_or_else(|| node.place.clone(), Place::from) })
}
