//! Writing the lock.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use anyhow::{bail, ensure};
use jiff::ToSpan;
use jiff::civil::Date;
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use super::compare::comparable;
use super::lock::{self, Approval, Lock, Stored};
use super::lock_root::LockRoot;
use super::pairing;
use super::record::{Combination, Instructions, Listing, OfferingRecord, ToolRecord, masked, masked_text};
use super::target::Target;
use crate::check::inventory::{self, Kind, Record};
use crate::detect::safe::{self, Masker};
use crate::model::{Capture, FileKind, Project, Server};
use crate::repo::discover::Scope;
use crate::support::order::Order;
use crate::support::phrases::{count, some_of};
use crate::support::syntax::MAX_FILE_BYTES;

pub const REVIEW_AFTER_DAYS: i32 = 180;

pub struct Request<'a> {
    /// All that were read, if this is empty.
    pub servers: &'a [String],
    pub today: Date,
    /// `None` keeps the date of a server that is unchanged, and gives the others the usual time.
    pub review_by: Option<Date>,
    /// The whole repository was read.
    pub whole: bool,
}

pub struct Pinned {
    pub path: PathBuf,
    pub text: String,
    pub approved: HashSet<String>,
    /// What was approved, dropped and accepted, a line each.
    pub lines: Vec<String>,
}

/// What one server is today.
#[derive(Default)]
struct Present<'a> {
    entries: Vec<&'a Server>,
    captures: Vec<&'a Capture>,
    packages: Vec<&'a Capture>,
}

struct Writer<'a> {
    project: &'a Project,
    approvals: &'a super::Approvals,
    request: &'a Request<'a>,
    lock_root: LockRoot,
    masker: Masker,
    lines: Vec<String>,
}

/// The lock with the requested servers approved as the project has them, and the rest as it was.
pub fn update(
    project: &Project,
    approvals: &super::Approvals,
    scope: &Scope,
    request: &Request,
) -> anyhow::Result<Pinned> {
    let mut writer = Writer {
        project,
        approvals,
        request,
        lock_root: LockRoot::of(scope),
        masker: crate::model::masker_of([project]),
        lines: Vec::new(),
    };
    let old = approvals.lock.as_deref();
    let present = writer.chosen()?;
    writer.ensure_readable(&present)?;
    let agent_files = writer.agent_files(old);
    ensure!(
        !present.is_empty() || old.is_some() || agent_files.as_ref().is_some_and(|records| !records.is_empty()),
        "no server, capture, hook, skill or plugin was found, so there is nothing to pin"
    );

    let earlier = old.iter().flat_map(|lock| &lock.servers);
    let mut servers: BTreeMap<String, Value> =
        earlier.map(|(name, kept)| (name.clone(), kept.node.to_json())).collect();
    for (name, present) in &present {
        match writer.approval(name, present, old.and_then(|lock| lock.servers.get(name))) {
            Some(approval) => servers.insert(name.clone(), approval),
            None => servers.remove(name),
        };
    }
    let trifectas = writer.trifectas(old, &present, &servers);
    let servers: Map<_, _> = servers.into_iter().collect();
    let mut root = json!({"schema": lock::SCHEMA});
    (root["servers"], root["acceptedTrifectas"]) = (servers.into(), trifectas.into());
    if let Some(records) = agent_files {
        root["agentFiles"] = json!(records);
    }
    let text = safe::json_pretty(&root);
    ensure!(text.len() as u64 <= MAX_FILE_BYTES, "the lock would be larger than the limit of 64 MiB");
    if Lock::parse(&writer.lock_root, text.as_str()).is_err() {
        bail!("a definition is nested too deeply to be read back from the lock");
    }
    let approved = present.into_keys().collect();
    Ok(Pinned {
        path: writer.lock_root.scope.root.join(crate::support::paths::LOCK),
        text,
        approved,
        lines: writer.lines,
    })
}

impl<'a> Writer<'a> {
    /// The servers to approve. One that is only left in the lock has nothing present.
    fn chosen(&self) -> anyhow::Result<BTreeMap<String, Present<'a>>> {
        let (project, wanted) = (self.project, self.request.servers);
        let name = |name: &str| masked_text(name, &self.masker);
        let mut present = BTreeMap::<String, Present>::new();
        pairing::entries(project).for_each(|entry| present.entry(name(&entry.name)).or_default().entries.push(entry));
        for capture in pairing::listings(project) {
            present.entry(name(&capture.server)).or_default().captures.push(capture);
        }
        pairing::packaged(project)
            .for_each(|capture| present.entry(name(&capture.server)).or_default().packages.push(capture));
        for (_, server) in &self.approvals.vanished {
            present.entry(server.clone()).or_default();
        }
        if wanted.is_empty() {
            return Ok(present);
        }
        if let Some(missing) = wanted.iter().find(|name| !present.contains_key(*name)) {
            bail!("no config or capture here has a server `{missing}`; there are: {}", some_of(present.keys(), 20));
        }
        // A capture goes with the entry that loads it, also where the server calls itself something else.
        let mut chosen: HashSet<String> = wanted.iter().cloned().collect();
        let loads = project.sessions.iter().flat_map(|session| session.entries(project));
        let loaded = loads.filter(|(entry, _)| wanted.iter().any(|server| server == entry.name.as_str()));
        chosen.extend(loaded.map(|(_, capture)| name(&capture.server)));
        present.retain(|name, _| chosen.contains(name));
        // A file that now gives its server another name leaves the old one, whose other records stay as they are.
        let captures = present.values().flat_map(|present| &present.captures);
        let files: HashSet<String> = captures.map(|capture| self.lock_root.stored(capture.path())).collect();
        for (_, former) in self.approvals.vanished.iter().filter(|(file, _)| files.contains(file)) {
            present.entry(former.clone()).or_default();
        }
        Ok(present)
    }

    fn ensure_readable(&self, present: &BTreeMap<String, Present>) -> anyhow::Result<()> {
        let mut unreadable = self.project.files.iter().filter(|file| file.kind == FileKind::Unreadable && !file.sample);
        if let Some(file) = unreadable.next().filter(|_| self.request.servers.is_empty()) {
            bail!("{} does not parse; mend it, or leave it out with --exclude", file.path());
        }
        let stale: HashSet<&str> = self.project.stale_captures().iter().map(|(capture, _)| capture.path()).collect();
        for capture in present.values().flat_map(|present| &present.captures) {
            let path = capture.path();
            ensure!(
                !stale.contains(path),
                "{path} was taken from another version or address than its entry names; capture the server again"
            );
            ensure!(
                capture.open_cursor.is_none(),
                "{path} is only one page of the tool list; capture the server again"
            );
            ensure!(
                capture.malformed.is_empty(),
                "{path} lists something that is not a tool; capture the server again"
            );
        }
        Ok(())
    }

    /// `None` while the lock has no say on them: only a run that reads everything can start that record.
    fn agent_files(&mut self, old: Option<&Lock>) -> Option<BTreeSet<Record>> {
        let old =
            old.and_then(|lock| lock.agent_files.as_ref()).map(|items| items.iter().map(|item| item.record.clone()));
        if !self.request.servers.is_empty() || old.is_none() && !self.request.whole {
            return old.map(Iterator::collect);
        }
        let items = inventory::of(self.project, &self.masker, &|path| self.lock_root.stored(path));
        let mut records: BTreeSet<Record> =
            items.into_iter().map(|item| item.record).filter(|record| record.kind.is_pinned()).collect();
        let kinds = [
            (Kind::Trigger, "trigger"),
            (Kind::Script, "script"),
            (Kind::Skill, "skill"),
            (Kind::Plugin, "plugin"),
            (Kind::Protection, "protection"),
        ];
        let counts = kinds.map(|(kind, noun)| (records.iter().filter(|record| record.kind == kind).count(), noun));
        let counts = some_of(
            counts.iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(*number, noun)),
            kinds.len(),
        );
        self.lines.extend((!counts.is_empty()).then(|| format!("approved {counts}")));
        let renewed: HashSet<String> = records.iter().map(|record| record.file.clone()).collect();
        records.extend(
            old.into_iter()
                .flatten()
                .filter(|record| !self.lock_root.is_scanned(&record.file) && !renewed.contains(&record.file)),
        );
        Some(records)
    }

    /// `None` where nothing is left of the server.
    fn approval(&mut self, name: &str, present: &Present, old: Option<&Approval>) -> Option<Value> {
        let entries = present.entries.iter().map(|entry| self.entry(entry)).collect();
        let entries = self.merged(name, entries, old.map_or(&[], |old| &old.entries));
        let captures = present.captures.iter().map(|capture| self.capture(capture)).collect();
        let captures = self.merged(name, captures, old.map_or(&[], |old| &old.captures));
        if entries.is_empty() && captures.is_empty() {
            self.lines.push(format!("dropped `{name}`, which is gone"));
            return None;
        }
        let targets: BTreeSet<String> = present.entries.iter().map(|entry| entry.target()).collect();
        let tools = present.captures.iter().chain(&present.packages).map(|new| {
            format!(
                "{} in {}",
                count(new.tools.len(), "tool"),
                new.package.as_ref().map_or(new.path(), |package| &package.label)
            )
        });
        // What was read from a package holds only while the entry stays as it was.
        let packages = present.packages.iter().map(|capture| self.capture(capture)).collect();
        let packages = self.merged(
            name,
            packages,
            old.filter(|_| !self.approvals.drifted.contains(name)).map_or(&[], |old| &old.packages),
        );
        let parts = some_of(targets.into_iter().chain(tools), 6);
        let Request { today, review_by, servers, .. } = *self.request;
        // Who names an overdue server has reviewed it.
        let is_kept = |old: &&Approval| {
            review_by.is_none()
                && !self.approvals.drifted.contains(name)
                && (old.review_by >= today || servers.is_empty())
        };
        let kept = old.filter(|old| parts.is_empty() || is_kept(old));
        let review_by = kept
            .map(|old| old.review_by)
            .or(review_by)
            .unwrap_or_else(|| today.saturating_add(REVIEW_AFTER_DAYS.days()));
        let uncaptured =
            if captures.is_empty() && packages.is_empty() { "; no capture, so its tools are not covered" } else { "" };
        self.lines.push(match parts.is_empty() {
            true => format!("dropped the files that no longer hold `{name}`"),
            false => format!("approved `{name}` until {review_by}: {parts}{uncaptured}"),
        });
        let mut approval = match kept {
            Some(old) => old.node.to_json(),
            None => json!({"approvedOn": today, "reviewBy": review_by}),
        };
        (approval["entries"], approval["captures"]) = (entries.into(), captures.into());
        if let Some(members) = approval.as_object_mut() {
            members.shift_remove("packages");
            members.extend((!packages.is_empty()).then(|| ("packages".to_owned(), packages.into())));
        }
        Some(approval)
    }

    /// The new records, with the old ones from files that this run did not read.
    fn merged<T>(&self, name: &str, mut records: Vec<Value>, old: &[Stored<T>]) -> Vec<Value> {
        let file = |record: &Value| record["file"].as_str().unwrap_or_default().to_owned();
        let renewed: HashSet<String> = records.iter().map(file).collect();
        let is_kept = |stored: &&Stored<T>| match stored.file.as_str() {
            "" => renewed.is_empty(),
            file => !renewed.contains(file) && !self.approvals.vanished.contains(&(file.into(), name.into())),
        };
        records.extend(old.iter().filter(is_kept).map(|stored| stored.node.to_json()));
        records.sort_by_cached_key(file);
        records.dedup();
        records
    }

    /// An object without the members that say nothing.
    fn record<const N: usize>(members: [(&str, Value); N]) -> Value {
        let says =
            |value: &Value| !value.is_null() && *value != "" && value.as_array().is_none_or(|list| !list.is_empty());
        members
            .into_iter()
            .filter(|(key, value)| says(value) || matches!(*key, "name" | "target" | "offerings"))
            .collect()
    }

    fn entry(&self, server: &Server) -> Value {
        let Target { shown, fingerprint, details } = Target::of(server, self.project, &self.masker);
        let file = self.lock_root.stored(server.path());
        Self::record([
            ("file", file.into()),
            ("target", shown.into()),
            ("fingerprint", fingerprint.into()),
            ("details", json!(details)),
        ])
    }

    fn capture(&self, capture: &Capture) -> Value {
        let Listing { instructions, mut tools, offerings, .. } = Listing::of(capture);
        let mut offerings = offerings.unwrap_or_default();
        offerings.order_by(|a, b| (&a.name, &a.fingerprint).cmp(&(&b.name, &b.fingerprint)));
        tools.order_by(|a, b| (&a.name, &a.fingerprint).cmp(&(&b.name, &b.fingerprint)));
        let unknown = Vec::from_iter((instructions == Instructions::Unknown).then_some("instructions"));
        let instructions = match instructions {
            Instructions::Given { text, fingerprint } => {
                json!({"fingerprint": fingerprint, "text": masked_text(&text, &self.masker)})
            }
            _ => Value::Null,
        };
        let tools: Vec<Value> = tools.par_iter().with_min_len(16).map(|tool| self.tool(tool)).collect();
        Self::record([
            ("file", self.lock_root.stored(&capture.home().file.path).into()),
            ("package", capture.package.as_ref().map(|package| masked_text(&package.label, &self.masker)).into()),
            ("reportedName", capture.reported_name.as_deref().map(|name| masked_text(name, &self.masker)).into()),
            ("version", capture.version.as_deref().map(|version| masked_text(version, &self.masker)).into()),
            ("unknown", unknown.into()),
            ("instructions", instructions),
            ("tools", tools.into()),
            ("offerings", offerings.into_iter().map(|offering| self.offering(&offering)).collect()),
        ])
    }

    fn offering(&self, OfferingRecord { name, fingerprint, definition }: &OfferingRecord) -> Value {
        let mut definition = masked(&comparable(definition), &self.masker);
        definition.sort_all_objects();
        json!({"name": masked_text(name, &self.masker), "fingerprint": fingerprint, "definition": definition})
    }

    fn tool(&self, tool: &ToolRecord) -> Value {
        let known = tool.known;
        let parts =
            [("annotations", known.hints), ("description", known.description), ("inputSchema", known.parameters)];
        let mut definition = masked(&comparable(&tool.definition), &self.masker);
        definition.sort_all_objects();
        Self::record([
            ("name", masked_text(&tool.name, &self.masker).into()),
            ("fingerprint", tool.fingerprint.as_str().into()),
            ("unknown", parts.into_iter().filter_map(|(part, known)| (!known).then_some(part)).collect()),
            ("definition", definition),
        ])
    }

    /// The sessions with a trifecta that have an approved server in them, and no server that is not in the lock.
    fn trifectas(
        &mut self,
        old: Option<&Lock>,
        approved: &BTreeMap<String, Present>,
        servers: &BTreeMap<String, Value>,
    ) -> Vec<Value> {
        let key = |session: &Combination| match &session.config {
            Some(config) => (Some(config.clone()), Vec::new()),
            None => (None, session.servers.keys().cloned().collect()),
        };
        let is_locked = |session: &Combination| session.servers.keys().all(|server| servers.contains_key(server));
        let afresh = self.request.whole && self.request.servers.is_empty();
        let kept = old.iter().flat_map(|lock| &lock.trifectas).filter(|stored| !afresh && is_locked(&stored.record));
        let mut accepted: BTreeMap<_, _> = kept.map(|stored| (key(&stored.record), stored.node.to_json())).collect();
        for session in self.project.sessions.iter().filter(|session| session.has_trifecta(self.project)) {
            let session = Combination::of(session, self.project, &self.lock_root);
            if !is_locked(&session) || !session.servers.keys().any(|server| approved.contains_key(server)) {
                continue;
            }
            let names = some_of(session.servers.keys().map(|server| format!("`{server}`")), 6);
            let config = session.config.as_ref().map(|config| format!(" in {config}")).unwrap_or_default();
            self.lines.push(format!("accepted the trifecta (S01) of {names}{config}"));
            let blocked = |tools: &BTreeSet<String>| Self::record([("blocked", json!(tools))]);
            let servers = session.servers.iter().map(|(server, tools)| (server.clone(), blocked(tools))).collect();
            accepted
                .insert(key(&session), Self::record([("config", session.config.clone().into()), ("servers", servers)]));
        }
        accepted.into_values().collect()
    }
}
