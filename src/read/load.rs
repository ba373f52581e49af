//! From a tree to its project: the files that a walk chooses, then all that those name.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::bundles::Home;
use super::chain::{Lead, ScriptKey};
use super::{Read, Readings, sessions, source};
use crate::detect::clients::{self, Client};
use crate::model::{Capture, File, MAX_NAME_BYTES, NAME_TOO_LONG, Project, Reference};
use crate::repo::discover::Scope;
use crate::repo::discover::{Finder, Found, Input, Origin, Request, Role, Use};
use crate::repo::sources::{Mode, Sources};
use crate::repo::tree::Kind;
use crate::support::gap::{Cause, Gap};
use crate::support::order::Order;
use crate::support::paths;

/// How many files may name one another in a row.
pub(super) const MAX_ROUNDS: usize = 32;

/// Gathers one project, perhaps from several trees.
#[derive(Default)]
pub struct Loader {
    pub(super) files: BTreeMap<String, File>,
    /// All but its files.
    pub(super) project: Project,
    code: Vec<Input>,
    /// The uses that have been asked for by name.
    pub(super) requested: HashSet<(String, Role, Option<&'static str>)>,
    pub(super) leads: Vec<Lead>,
    pub(super) homes: Vec<Home>,
    /// Each script's index in the project.
    pub(super) script_keys: HashMap<ScriptKey, usize>,
    pub(super) readings: Readings,
}

/// A file that a live one names.
struct Named {
    /// Where its client meets the file that names it, as reports spell paths.
    from: String,
    /// How many of that path's components are the client's own, where that says which folder paths start from.
    depth: Option<usize>,
    client: Option<&'static Client>,
    reference: Reference,
}

impl Loader {
    pub fn sharing(readings: &Readings) -> Self {
        Self { readings: readings.clone(), ..Self::default() }
    }

    /// Reads the state under review: the scanned paths, and what `more` finds in the same tree.
    pub fn add_head(
        &mut self,
        scope: &Scope,
        sources: &Sources,
        wanted: &(dyn Fn(&str) -> bool + Sync),
        more: impl Fn(&Finder) -> Found,
    ) {
        let finder = sources.finder(scope, &sources.head);
        self.add_tree(&finder, finder.walk(wanted).join(sources.named_on_disk(scope, &finder)).join(more(&finder)));
        for finder in sources.outside(scope) {
            self.add_tree(&finder, finder.walk(&|_| true));
        }
    }

    /// Reads what was found in a tree, and follows what it names there.
    pub fn add_tree(&mut self, finder: &Finder, found: Found) {
        let mut named = self.add_round(found);
        for _ in 0..MAX_ROUNDS {
            let mut found = Found::default();
            let requests = named.drain(..).flat_map(|named| self.requests(finder, &named, &mut found)).collect();
            named = self.add_round(found.join(finder.open(requests)));
        }
        let too_deep =
            |named: Named| Gap::new(&named.from, Cause::Limit, "files name one another too deeply to be read");
        self.project.gaps.extend(named.into_iter().map(|named| too_deep(named).live(true)));
        if finder.is_archive() {
            self.add_install_scripts(finder);
        }
        let first = self.project.bundles.len();
        self.open_bundles(finder);
        self.follow(finder);
        self.judge_bundles(finder, first);
    }

    /// Reads files without following what they name.
    pub fn add(&mut self, found: Found) {
        self.add_round(found);
    }

    fn add_round(&mut self, Found { inputs, gaps, ignored, trace }: Found) -> Vec<Named> {
        self.project.gaps.extend(gaps);
        self.project.ignored.extend(ignored);
        self.project.trace.extend(trace);
        let (code, mut inputs): (Vec<_>, Vec<_>) = inputs.into_iter().partition(|input| input.role == Role::Code);
        self.code.extend(code);
        inputs.order_by(|a, b| (&a.path, rank(a), &a.seen_as).cmp(&(&b.path, rank(b), &b.seen_as)));
        let read = |input: Input| {
            let mut read = self.readings.file(&input);
            let references = read.file.iter_mut().flat_map(|file| std::mem::take(&mut file.references));
            let depth = input.known.filter(|_| input.origin != Origin::Referenced).map(|known| known.depth);
            let client = input.known.map(|known| known.client);
            let named = references.map(|reference| Named { from: input.seen_as.clone(), depth, client, reference });
            let named: Vec<_> = named.filter(|_| input.is_live()).collect();
            let conducts = read
                .file
                .iter()
                .filter(|_| input.is_live())
                .flat_map(|file| &file.config)
                .flat_map(|config| config.conducts());
            // A plugin's own file, and a skill, start from their own folder.
            let depth = depth.filter(|_| input.role == Role::Data).or(Some(1));
            let lead = |call| Lead { call: Arc::clone(call), from: input.seen_as.clone(), depth };
            let leads: Vec<Lead> = conducts.flat_map(|conduct| &conduct.calls).map(lead).collect();
            (read, named, leads, Home::of(&input))
        };
        let mut all = Vec::new();
        for (Read { file, gaps, warning }, named, leads, home) in inputs.into_par_iter().map(read).collect::<Vec<_>>() {
            self.leads.extend(leads);
            self.homes.extend(home);
            self.project.gaps.extend(gaps);
            self.project.problems.extend(warning);
            file.into_iter().for_each(|file| self.insert(file));
            all.extend(named);
        }
        all
    }

    pub(super) fn insert(&mut self, file: File) {
        match self.files.entry(file.path().to_owned()) {
            Entry::Vacant(slot) => drop(slot.insert(file)),
            Entry::Occupied(mut slot) => slot.get_mut().absorb(file),
        }
    }

    fn requests(&mut self, finder: &Finder, named: &Named, found: &mut Found) -> Vec<Request> {
        let Named { reference, client, .. } = named;
        let Some(from) = finder.in_root(&named.from) else { return Vec::new() };
        // An env file is where secrets belong, as long as it stays on one machine.
        if reference.role == Role::Env && !finder.is_shared() {
            return Vec::new();
        }
        let depth = named.depth.filter(|_| reference.role != Role::Instructions);
        let places = super::locate::places(finder, &reference.path, &from, depth, &[""]);
        if places.is_empty() && reference.required && super::locate::is_in_repository(&reference.path) {
            let message = format!(
                "names `{}`, which is not in the repository, so it was not read",
                paths::file_name(&reference.path)
            );
            let gap = Gap::new(&reference.path.file().path, Cause::NotSupplied, message);
            found.gaps.push(Gap { position: Some(reference.path.place().position()), ..gap }.live(true));
        }
        // A workflow hands its files to an agent, whose formats they have.
        let client = client.map(|client| if client.is(&clients::WORKFLOW) { &clients::CLAUDE_CODE } else { client });
        let usage = Use::referenced(reference.role, client.filter(|_| reference.role == Role::Data));
        let mut requests = Vec::new();
        for (seen_as, entry) in places.into_iter().filter(|(_, entry)| entry.kind != Kind::Folder) {
            if self.requested.insert((finder.shown(&seen_as), usage.role, client.map(|client| client.id))) {
                requests.extend(finder.requests(&seen_as, entry, vec![usage], found));
            }
        }
        requests
    }

    pub fn finish(mut self) -> Project {
        self.code.order_by(|a, b| (&a.path, rank(a)).cmp(&(&b.path, rank(b))));
        self.code.dedup_by(|next, kept| next.path == kept.path);
        if !self.code.is_empty() {
            let (files, problems) = source::read(std::mem::take(&mut self.code));
            files.into_iter().for_each(|file| self.insert(file));
            // Extraction is an estimate, so what it misses fails nothing.
            for problem in problems {
                let cause = if problem.fatal { Cause::Inaccessible } else { Cause::Limit };
                let gap = Gap::new(&problem.path, cause, problem.message).live(problem.fatal);
                self.project.gaps.push(Gap { position: problem.position, ..gap });
            }
        }
        let mut project = Project { files: self.files.into_values().collect(), ..self.project };
        let has_overlong_name = |capture: &mut Capture| {
            capture.server.len() > MAX_NAME_BYTES || capture.tools.iter().any(|tool| tool.name.len() > MAX_NAME_BYTES)
        };
        for file in &mut project.files {
            for capture in file.captures.extract_if(.., has_overlong_name) {
                let gap = Gap::new(capture.path(), Cause::Limit, NAME_TOO_LONG);
                project.gaps.push(gap.live(!file.sample).of_content(file.document.text.as_bytes()));
            }
            file.captures.iter_mut().for_each(|capture| super::classify::mind_siblings(&mut capture.tools));
        }
        sessions::group(&mut project);
        project
    }
}

/// Of several uses of one file, the first names its client in reports.
fn rank(input: &Input) -> impl Ord {
    let client = input.known.map(|known| known.client);
    let has_no_client = client.is_none_or(|client| client.is(&clients::UNKNOWN));
    (
        input.role == Role::State,
        input.origin != Origin::Named,
        has_no_client,
        input.sample,
        client.map(|client| client.id),
    )
}

/// The project of some files alone.
pub fn of_inputs(inputs: Vec<Input>) -> Project {
    of_found(Found { inputs, ..Found::default() })
}

pub fn of_found(found: Found) -> Project {
    let mut loader = Loader::default();
    loader.add(found);
    loader.finish()
}

/// The project of the files on disk that a scope covers, with no policy and no lock.
pub fn on_disk(scope: &Scope) -> anyhow::Result<Project> {
    let (sources, mut loader) = (Sources::open(scope, &Mode::default())?, Loader::default());
    loader.add_head(scope, &sources, &|_| true, |_| Found::default());
    Ok(loader.finish())
}
