//! Finding the earlier state that each capture and config entry is compared with.

use std::collections::{HashMap, HashSet};
use std::mem::discriminant;

use super::baselines;
use super::change::{Against, Change, Drift};
use super::compare::Comparison;
use super::lock::{Lock, Stored};
use super::lock_root::LockRoot;
use super::record::{Listing, masked_text};
use super::target::Target;
use crate::detect::safe::Masker;
use crate::model::{Capture, CaptureOrigin, Project, Server};
use crate::support::syntax::Place;

#[derive(Clone, Copy)]
pub struct References<'a> {
    pub lock: Option<&'a Lock>,
    pub baselines: &'a [Capture],
    pub lock_root: &'a LockRoot,
    pub masker: &'a Masker,
}

/// The saved listings that a lock can approve: no fixtures, no recordings and no source code.
pub fn listings(project: &Project) -> impl Iterator<Item = &Capture> {
    let files = project.files.iter().filter(|file| !file.sample);
    files.flat_map(|file| &file.captures).filter(|capture| capture.origin == CaptureOrigin::Listing)
}

/// The tool lists that were read from the entries' packages.
pub fn packaged(project: &Project) -> impl Iterator<Item = &Capture> {
    project.captures().filter(|capture| capture.package.is_some())
}

pub fn entries(project: &Project) -> impl Iterator<Item = &Server> {
    let files = project.files.iter().filter(|file| !file.sample);
    files.flat_map(|file| &file.config).flat_map(|config| &config.servers)
}

/// Whether an entry's file and its scripts are just as they were, which is quick to tell.
pub fn is_untouched(before: (&Server, &Project), now: (&Server, &Project)) -> bool {
    fn digests<'a>((server, project): (&'a Server, &'a Project)) -> Vec<&'a String> {
        project.scripts_of(server).into_iter().map(|script| &script.digest).collect()
    }
    before.0.name.file().text == now.0.name.file().text && digests(before) == digests(now)
}

/// The base of a change, by what the change's own files pair with. A file that is gone may have moved.
pub struct Earlier<'a> {
    captures: HashMap<(Option<&'a str>, Option<&'a str>), &'a Capture>,
    packages: HashMap<(Option<&'a str>, &'a str), &'a Capture>,
    entries: HashMap<(Option<&'a str>, &'a str), Vec<&'a Server>>,
}

impl<'a> Earlier<'a> {
    pub fn of(base: &'a Project, project: &Project) -> Self {
        let path = |path: &'a str| project.file(path).map(|_| path);
        let mut earlier = Self { captures: HashMap::new(), packages: HashMap::new(), entries: HashMap::new() };
        for capture in listings(base) {
            // A file keeps its history when its server takes another name.
            let key = path(capture.path()).map_or((None, Some(capture.server.as_str())), |path| (Some(path), None));
            earlier.captures.entry(key).or_insert(capture);
        }
        for capture in packaged(base) {
            earlier.packages.entry((path(&capture.home().file.path), &capture.server)).or_insert(capture);
        }
        for server in entries(base) {
            earlier.entries.entry((path(server.path()), &server.name)).or_default().push(server);
        }
        earlier
    }

    pub fn capture(&self, capture: &'a Capture) -> Option<&'a Capture> {
        if capture.package.is_some() {
            let files = [Some(capture.home().file.path.as_str()), None];
            return files.into_iter().find_map(|file| self.packages.get(&(file, &capture.server))).copied();
        }
        let keys = [(Some(capture.path()), None), (None, Some(capture.server.as_str()))];
        keys.iter().find_map(|key| self.captures.get(key)).copied()
    }

    pub fn entries(&self, server: &'a Server) -> &[&'a Server] {
        let keys = [(Some(server.path()), server.name.as_str()), (None, server.name.as_str())];
        keys.iter().find_map(|key| self.entries.get(key)).map_or(&[], Vec::as_slice)
    }
}

/// The lock's records by file, and by server for a file that it does not know.
#[derive(Default)]
struct Index<'a> {
    capture_in: HashMap<&'a str, &'a Stored<Listing>>,
    /// By what the server calls itself, where that is not its name in the lock.
    capture_of: HashMap<&'a str, &'a Stored<Listing>>,
    entry_in: HashMap<(&'a str, &'a str), Vec<&'a Target>>,
}

impl<'a> Index<'a> {
    fn of(lock: Option<&'a Lock>) -> Self {
        let mut index = Self::default();
        for (server, approval) in lock.iter().flat_map(|lock| &lock.servers) {
            let filed = approval.captures.iter().filter(|stored| !stored.file.is_empty());
            index.capture_in.extend(filed.map(|stored| (stored.file.as_str(), stored)));
            let by_own_name = |stored: &'a Stored<_>| Some((stored.node.text_of("reportedName")?.as_str(), stored));
            index.capture_of.extend(approval.captures.iter().filter_map(by_own_name));
            for Stored { file, record, .. } in &approval.entries {
                index.entry_in.entry((server, file)).or_default().push(record);
            }
        }
        index
    }
}

impl References<'_> {
    /// The base counts only for what neither the lock nor a baseline has a record of.
    pub fn drift(&self, project: &Project, base: Option<&Project>, vanished: &HashSet<(String, String)>) -> Vec<Drift> {
        let (index, earlier) = (Index::of(self.lock), base.map(|base| Earlier::of(base, project)));
        let baselines = baselines::Pairing::new(self.baselines, project);
        let losses = self.losses(project, vanished);
        let gone = losses.iter().filter(|lost| matches!(lost.change, Change::VanishedEntry(_)));
        let replaced: HashMap<&str, &str> = gone.map(|lost| (&*lost.key, &*lost.server)).collect();
        let mut drift = Vec::new();
        for file in &project.files {
            let stored = self.lock_root.stored(file.path());
            for capture in file.captures.iter().filter(|capture| capture.origin != CaptureOrigin::Source) {
                // A fixture counts only if someone pinned it by name.
                if file.sample && !index.capture_in.contains_key(stored.as_str()) {
                    continue;
                }
                let given = baselines.of(capture);
                let in_base = earlier.as_ref().and_then(|earlier| earlier.capture(capture));
                drift.extend(self.of_capture(capture, self.approved(capture, &stored, &index), given, in_base));
            }
            for capture in file.captures.iter().filter(|capture| capture.package.is_some()) {
                drift.extend(self.of_package(
                    capture,
                    &stored,
                    earlier.as_ref().and_then(|earlier| earlier.capture(capture)),
                ));
            }
            for server in file.config.iter().flat_map(|config| &config.servers) {
                if !file.sample || index.entry_in.contains_key(&(server.name.as_str(), stored.as_str())) {
                    let in_base = earlier.as_ref().map_or(&[][..], |earlier| earlier.entries(server));
                    let name = masked_text(&server.name, self.masker);
                    let here = index.entry_in.get(&(&*name, &*stored)).map_or(&[][..], Vec::as_slice);
                    let in_base: Vec<_> = in_base.iter().filter_map(|earlier| Some((*earlier, base?))).collect();
                    drift.extend(self.of_entry(
                        server,
                        project,
                        here,
                        &in_base,
                        replaced.get(stored.as_str()).copied(),
                    ));
                }
            }
        }
        drift.extend(losses.into_iter().chain(self.overdue(project)));
        drift
    }

    /// By file first, so that a server cannot shed its approval by taking another name.
    fn approved<'a>(&'a self, capture: &Capture, file: &str, index: &Index<'a>) -> Option<&'a Listing> {
        let name = masked_text(&capture.server, self.masker);
        let by_name = || self.lock?.servers.get(&name)?.captures.first();
        let stored = index.capture_in.get(file).copied().or_else(by_name);
        stored.or_else(|| index.capture_of.get(name.as_str()).copied()).map(|stored| &stored.record)
    }

    /// A lock that was pinned without `--packages` has no say.
    fn of_package(&self, capture: &Capture, file: &str, in_base: Option<&Capture>) -> Vec<Drift> {
        let approval = self.lock.and_then(|lock| lock.servers.get(&masked_text(&capture.server, self.masker)));
        let approved = approval.and_then(|approval| approval.packages.iter().min_by_key(|stored| stored.file != file));
        let since = |against, earlier: &Listing| {
            Comparison { capture, against, masker: self.masker }.run(earlier, &Listing::of(capture))
        };
        match (approved, in_base.filter(|earlier| !earlier.is_copy_of(capture))) {
            (Some(stored), _) => since(Against::Lock, &stored.record),
            (None, Some(earlier)) => since(Against::Base, &Listing::of(earlier)),
            (None, None) => Vec::new(),
        }
    }

    fn of_capture(
        &self,
        capture: &Capture,
        approved: Option<&Listing>,
        baselines: &[&Capture],
        in_base: Option<&Capture>,
    ) -> Vec<Drift> {
        let saved = capture.origin == CaptureOrigin::Listing;
        let approved = approved.filter(|_| saved);
        let is_edited = |earlier: &&Capture| !earlier.is_copy_of(capture);
        let in_base = in_base.filter(|_| saved && approved.is_none() && baselines.is_empty()).filter(is_edited);
        let earlier = baselines.iter().map(|baseline| (Against::Baseline, *baseline));
        let earlier = earlier.chain(in_base.map(|capture| (Against::Base, capture)));
        let earlier: Vec<_> = earlier.map(|(against, capture)| (against, Listing::of(capture))).collect();

        let mut drift = Vec::new();
        if saved && approved.is_none() && self.lock.is_some() {
            let change = Change::UnapprovedTools(capture.tools.len());
            drift.push(Drift::new(change, Against::Lock, &capture.server, capture.place.clone()));
        }
        if approved.is_none() && earlier.is_empty() {
            return drift;
        }
        let (now, mut reported) = (Listing::of(capture), HashSet::new());
        let references = earlier.iter().map(|(against, listing)| (*against, listing));
        for (against, listing) in approved.map(|listing| (Against::Lock, listing)).into_iter().chain(references) {
            let mut found = Comparison { capture, against, masker: self.masker }.run(listing, &now);
            found.retain(|drift| reported.insert((discriminant(&drift.change), drift.tool.clone(), drift.place.span)));
            drift.extend(found);
        }
        drift
    }

    /// `here` are the lock's records of it from its own file, and `replaced` is an approved server that has left that file.
    fn of_entry(
        &self,
        server: &Server,
        project: &Project,
        here: &[&Target],
        in_base: &[(&Server, &Project)],
        replaced: Option<&str>,
    ) -> Option<Drift> {
        if self.lock.is_none() && in_base.iter().all(|earlier| is_untouched(*earlier, (server, project))) {
            return None;
        }
        let now = Target::of(server, project, self.masker);
        // In a file that the lock does not have it from, any of the server's approved targets will do.
        let approval = self.lock.and_then(|lock| lock.servers.get(&masked_text(&server.name, self.masker)));
        let elsewhere = approval.iter().flat_map(|approval| &approval.entries).map(|stored| &stored.record);
        let approved: Vec<&Target> = if here.is_empty() { elsewhere.collect() } else { here.to_vec() };
        let in_base: Vec<Target> =
            in_base.iter().map(|(earlier, base)| Target::of(earlier, base, self.masker)).collect();
        let change_from = |earlier: &Target| {
            let before = (!earlier.has_command_of(server, &now) && !earlier.is_unpinned_form_of(server))
                .then(|| earlier.shown.clone());
            let details = earlier.differences(&now);
            (before.is_some() || !details.is_empty()).then(|| Change::Retargeted {
                before,
                after: now.shown.clone(),
                details,
                disabled: server.disabled,
            })
        };
        let change_from_all =
            |all: Vec<&Target>| all.into_iter().map(change_from).collect::<Option<Vec<_>>>()?.into_iter().next();
        let is_fully_recorded = approved.iter().any(|record| record.details.is_some());
        let (is_unknown, since_lock) = (approved.is_empty(), change_from_all(approved));
        let since_base = || change_from_all(in_base.iter().collect()).filter(|_| !is_fully_recorded);
        let unapproved = || Change::UnapprovedEntry {
            target: now.shown.clone(),
            disabled: server.disabled,
            replaces: replaced.map(str::to_owned),
        };
        let (against, change) = (since_lock.map(|change| (Against::Lock, change)))
            .or_else(|| since_base().map(|change| (Against::Base, change)))
            .or_else(|| (is_unknown && self.lock.is_some()).then(|| (Against::Lock, unapproved())))?;
        let evidence = now.details.iter().flatten().map(|(part, digest)| format!("{part} {digest}")).collect();
        Some(Drift {
            key: now.fingerprint.clone(),
            evidence,
            ..Drift::new(change, against, &server.name, server.name.place())
        })
    }

    fn overdue(&self, project: &Project) -> Vec<Drift> {
        let Some(lock) = self.lock else { return Vec::new() };
        let captured = project.captures().map(|capture| capture.server.as_str());
        let scanned: HashSet<&str> = captured.chain(project.servers().map(|server| server.name.as_str())).collect();
        let today = crate::support::clock::today();
        let due =
            lock.servers.iter().filter(|(name, approval)| approval.review_by < today && scanned.contains(&***name));
        due.map(|(name, approval)| Drift {
            key: approval.review_by.to_string(),
            ..Drift::new(Change::Overdue(approval.review_by), Against::Lock, name, approval.review_place.clone())
        })
        .collect()
    }

    /// The records whose files have `vanished`, unless the server has only moved to another file.
    fn losses(&self, project: &Project, vanished: &HashSet<(String, String)>) -> Vec<Drift> {
        let Some(lock) = self.lock.filter(|_| !vanished.is_empty()) else { return Vec::new() };
        let index = Index::of(self.lock);
        let is_new =
            |capture: &&Capture| !index.capture_in.contains_key(self.lock_root.stored(capture.path()).as_str());
        let moved_captures: HashSet<&str> = listings(project).filter(is_new).map(|new| new.server.as_str()).collect();
        let filled: HashSet<String> = listings(project).map(|capture| self.lock_root.stored(capture.path())).collect();
        let is_new =
            |server: &&Server| !index.entry_in.contains_key(&(&*server.name, &*self.lock_root.stored(server.path())));
        let moved_entries: HashSet<&str> = entries(project).filter(is_new).map(|new| new.name.as_str()).collect();

        let mut drift = Vec::new();
        for (server, approval) in &lock.servers {
            let captures = approval.captures.iter().filter(|_| !moved_captures.contains(server.as_str()));
            let captures = captures.filter(|stored| !filled.contains(&stored.file));
            let captures = captures.map(|stored| (&stored.file, &stored.node, Change::VanishedCapture as fn(_) -> _));
            let entries = approval.entries.iter().filter(|_| !moved_entries.contains(server.as_str()));
            let entries = entries.map(|stored| (&stored.file, &stored.node, Change::VanishedEntry as fn(_) -> _));
            for (file, node, change) in captures.chain(entries) {
                if vanished.contains(&(file.clone(), server.clone())) {
                    let place = node.text_of("file").map_or_else(|| node.place.clone(), Place::from);
                    let lost = Drift::new(change(self.lock_root.shown(file)), Against::Lock, server, place);
                    drift.push(Drift { key: file.clone(), ..lost });
                }
            }
        }
        drift
    }
}
