//! Reading `mcplatch.lock`. docs/drift.md describes the format.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use jiff::civil::Date;

use super::lock_root::{LockRoot, is_inside};
use super::record::{Combination, Instructions, Listing, Target, ToolRecord, masked_text};
use crate::check::scan::{Source, Sources};
use crate::detect::safe::Masker;
use crate::model::{File, FileKind, Known, Project};
use crate::repo::discover::{Chooser, Input};
use crate::support::problem::Problem;
use crate::support::syntax::{self, Document, Node, Place, Syntax, SyntaxError, Text};

pub const SCHEMA: u64 = 1;

pub struct Lock {
    pub lock_root: LockRoot,
    pub servers: BTreeMap<String, Approval>,
    pub trifectas: Vec<Stored<Combination>>,
    document: Arc<Document>,
}

pub struct Approval {
    pub review_by: Date,
    pub review_place: Place,
    pub entries: Vec<Stored<Target>>,
    pub captures: Vec<Stored<Listing>>,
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
    /// `None` where there is none. `known` is given back if the file has its text.
    pub fn read(
        lock_root: &LockRoot,
        sources: &Sources,
        source: Source,
        known: Option<&Arc<Self>>,
    ) -> Result<Option<Arc<Self>>, Problem> {
        let failed = |message: String| Problem::error(&lock_root.shown(crate::support::paths::LOCK), message);
        let bytes = sources
            .file(source, &lock_root.source_path(crate::support::paths::LOCK))
            .map_err(|error| failed(format!("{error:#}")))?;
        let Some(bytes) = bytes else { return Ok(None) };
        let text = syntax::decode(&bytes);
        match known.filter(|known| known.document.text == text) {
            Some(known) => Ok(Some(Arc::clone(known))),
            None => Self::parse(lock_root, text).map(|lock| Some(Arc::new(lock))),
        }
    }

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
        Ok(Self { lock_root: lock_root.clone(), servers, trifectas, document: Arc::clone(&root.place.file) })
    }

    /// Whether an accepted session has all these servers, and blocked no tool that is open now.
    pub fn accepts(&self, session: &Combination) -> bool {
        self.trifectas.iter().map(|stored| &stored.record).any(|accepted| {
            let covers = |(server, blocked)| accepted.servers.get(server).is_some_and(|then| then.is_subset(blocked));
            (session.config.is_none() || session.config == accepted.config) && session.servers.iter().all(covers)
        })
    }

    /// Each record's file, with its server and whether it is a capture.
    fn files(&self) -> impl Iterator<Item = (&String, &String, bool)> {
        self.servers.iter().flat_map(|(server, approval)| {
            let entries = approval.entries.iter().map(move |entry| (&entry.file, server, false));
            entries.chain(approval.captures.iter().map(move |capture| (&capture.file, server, true)))
        })
    }

    /// A file that holds an approved server must be readable, even if only its content selected it.
    pub fn require_its_files(&self, problems: &mut [Problem]) {
        let files: HashSet<String> = self.files().map(|(file, ..)| self.lock_root.shown(file)).collect();
        let unparsed = problems.iter_mut().filter(|problem| problem.position.is_some());
        unparsed.filter(|problem| files.contains(&problem.path)).for_each(|problem| problem.fatal = true);
    }

    /// The files in the scan's scope that no longer hold a server which the lock has from them, each with that server.
    pub fn vanished(
        &self,
        project: &Project,
        sources: &Sources,
        source: Source,
        masker: &Masker,
    ) -> HashSet<(String, String)> {
        let chooser = Chooser::new(&self.lock_root.scope);
        // `None` where that cannot be told.
        let holdings = |path: &str| {
            let shown = self.lock_root.shown(path);
            if let Some(file) = project.file(&shown) {
                return servers_in(file, masker);
            }
            // A scan passes over files that git ignores, and under `--staged` over most that did not change.
            let Some(bytes) = sources.file(source, &self.lock_root.source_path(path)).ok()? else {
                return Some(HashSet::new());
            };
            match crate::read::file(&Input::in_memory(&shown, &bytes)).0 {
                Some(file) if file.kind != FileKind::Unreadable => servers_in(&file, masker),
                _ => Some(HashSet::new()),
            }
        };
        let mut held = HashMap::new();
        let in_scope = self.files().filter(|(file, ..)| !file.is_empty() && !chooser.select(file).is_empty());
        let gone = in_scope.filter(|(file, server, is_capture)| {
            let servers = held.entry(*file).or_insert_with(|| holdings(file));
            servers.as_ref().is_some_and(|servers| !servers.contains(&((*server).clone(), *is_capture)))
        });
        gone.map(|(file, server, _)| (file.clone(), server.clone())).collect()
    }
}

fn servers_in(file: &File, masker: &Masker) -> Option<HashSet<(String, bool)>> {
    let entries = file.config.iter().flat_map(|config| &config.servers).map(|server| (server.name.as_str(), false));
    let servers = entries.chain(file.captures.iter().map(|capture| (capture.server.as_str(), true)));
    (file.kind != FileKind::Unreadable)
        .then(|| servers.map(|(name, is_capture)| (masked_text(name, masker), is_capture)).collect())
}

fn wrong(place: impl Into<Place>, expected: &str) -> SyntaxError {
    SyntaxError { place: place.into(), message: format!("expected {expected}") }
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
    let target = |node: &Node| Ok(Target { shown: string(node, "target")?, fingerprint: string(node, "fingerprint")? });
    Ok(Approval {
        review_by: date.trim().parse().map_err(|_| wrong(date, "a date such as 2027-06-30"))?,
        review_place: date.place(),
        entries: stored(node, "entries", target)?,
        captures: stored(node, "captures", listing)?,
        node: node.clone(),
    })
}

fn listing(node: &Node) -> Parsed<Listing> {
    let instructions = match node.get("instructions") {
        Some(given) => Instructions::Given { text: string(given, "text")?, fingerprint: string(given, "fingerprint")? },
        None if strings(list(node, "unknown")?)?.contains("instructions") => Instructions::Unknown,
        None => Instructions::Absent,
    };
    Ok(Listing { complete: true, instructions, tools: list(node, "tools")?.iter().map(tool).collect::<Parsed<_>>()? })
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
