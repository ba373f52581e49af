//! What was approved, and how a project differs from it.

mod baselines;
mod change;
mod compare;
mod diff;
mod lock;
mod lock_root;
mod pairing;
pub mod pin;
mod record;
mod summary;

use std::collections::HashSet;
use std::sync::Arc;

use jiff::civil::Date;

pub use change::{Against, Change, Drift};

pub use summary::summary_sections;

use self::lock::Lock;
use self::lock_root::LockRoot;
use self::pairing::References;
use crate::check::scan::{Options, Sources};
#[cfg(test)]
use crate::detect::safe::Masker;
use crate::model::{Project, Session};
use crate::repo::discover::Scope;
use crate::support::problem::Problem;

/// What the lock, the baselines and the base of a change say about a project.
#[derive(Default)]
pub struct Approvals {
    pub drift: Vec<Drift>,
    lock: Option<Arc<Lock>>,
    /// The change deletes the lock, so `lock` is the base's.
    lock_removed: bool,
    /// The servers that differ from what the lock approved.
    drifted: HashSet<String>,
    /// The files of the lock's records that no longer hold their server, each with that server.
    vanished: HashSet<(String, String)>,
}

impl Approvals {
    fn settle(&mut self, drift: Vec<Drift>, lock: Option<Arc<Lock>>) {
        let unapproved = drift.iter().filter(|drift| drift.against == Against::Lock && drift.change.is_gain());
        self.drifted = unapproved.map(|drift| drift.server.clone()).collect();
        (self.drift, self.lock) = (drift, lock);
    }

    /// When the lock's approval of this server is due for another look.
    pub fn review_by(&self, server: &str) -> Option<Date> {
        Some(self.lock.as_ref()?.servers.get(server)?.review_by)
    }

    /// Whether the lock accepted this session's trifecta, and the session has gained nothing since.
    pub fn accepts(&self, session: &Session, project: &Project) -> bool {
        let Some(lock) = &self.lock else { return false };
        let entries = session.entries(project).map(|(entry, _)| entry.name.as_str());
        let mut servers = session.captures(project).map(|capture| capture.server.as_str()).chain(entries);
        servers.all(|server| !self.drifted.contains(server))
            && lock.accepts(&record::Combination::of(session, project, &lock.lock_root))
    }
}

/// Gives the project, and the base of its change, their drift from the lock and the baselines.
pub fn attach(
    project: &mut Project,
    mut base: Option<&mut Project>,
    scope: &Scope,
    sources: &Sources,
    options: &Options,
) -> (Approvals, Approvals) {
    let (mut now, mut then) = (Approvals::default(), Approvals::default());
    let lock_root = LockRoot::of(scope);
    let baselines = baselines::take(&options.baselines, scope, project, base.as_deref_mut());
    let lock_path = lock_root.shown(crate::support::paths::LOCK);
    for side in std::iter::once(&mut *project).chain(base.as_deref_mut()) {
        side.retain_files(|file| file.path() != lock_path);
        side.problems.retain(|problem| problem.path != lock_path);
    }
    let (own_lock, base_lock) =
        if options.no_lock { (None, None) } else { locks(&lock_root, sources, project, &mut now) };
    if own_lock.is_none() && baselines.is_empty() && base.is_none() {
        return (now, then);
    }
    let masker = crate::model::masker_of(std::iter::once(&*project).chain(base.as_deref()));
    let references =
        References { lock: own_lock.as_deref(), baselines: &baselines, lock_root: &lock_root, masker: &masker };
    let mut drift = references.drift(project, base.as_deref());
    project.problems.extend(baselines::unpaired(&baselines, project, options.staged));
    if let Some(lock) = &own_lock {
        let vanished = lock.vanished(project, sources, sources.head, &masker);
        drift.extend(references.losses(project, &vanished));
        now.vanished = vanished;
        lock.require_its_files(&mut project.problems);
    }
    now.settle(drift, own_lock.clone());
    if let (Some(base), Some(source)) = (base, sources.base) {
        let references = References { lock: base_lock.as_deref(), ..references };
        let mut drift = references.drift(base, None);
        let vanished = base_lock.iter().flat_map(|lock| lock.vanished(base, sources, source, &masker)).collect();
        drift.extend(references.losses(base, &vanished));
        then.settle(drift, base_lock);
    }
    (now, then)
}

/// The lock that the project is judged by, and the base's.
fn locks(
    lock_root: &LockRoot,
    sources: &Sources,
    project: &mut Project,
    now: &mut Approvals,
) -> (Option<Arc<Lock>>, Option<Arc<Lock>>) {
    let own = Lock::read(lock_root, sources, sources.head, None);
    let unchanged = own.as_ref().ok().and_then(Option::as_ref);
    // A broken lock in the base must not block the change that mends it.
    let base = sources.base.and_then(|source| Lock::read(lock_root, sources, source, unchanged).ok().flatten());
    match own {
        Ok(None) if base.is_some() => {
            let message = "this change deletes the lock; the base's lock still applies to it";
            project.problems.push(Problem::warning(&lock_root.shown(crate::support::paths::LOCK), message));
            now.lock_removed = true;
            (base.clone(), base)
        }
        Ok(own) => (own, base),
        Err(problem) => {
            project.problems.push(problem);
            (None, base)
        }
    }
}

/// The project of these files, with its drift from one baseline.
#[cfg(test)]
pub fn against_baseline(baseline: &str, capture: &str) -> (Project, Approvals) {
    let (earlier, project) =
        (crate::testing::project(&[("old.json", baseline)]), crate::testing::project(&[("new.json", capture)]));
    let baselines: Vec<_> = earlier.files.into_iter().flat_map(|file| file.captures).collect();
    let lock_root = LockRoot::of(&Scope::of_bare_repository("/repository".as_ref()));
    let references =
        References { lock: None, baselines: &baselines, lock_root: &lock_root, masker: &Masker::default() };
    let drift = references.drift(&project, None);
    (project, Approvals { drift, ..Approvals::default() })
}

/// The project of the `now` files, with its drift from a lock that was pinned on the `then` files.
#[cfg(test)]
pub fn against_lock(then: &[(&str, &str)], review_by: Date, now: &[(&str, &str)]) -> (Project, Approvals) {
    let lock_root = LockRoot::of(&Scope::of_bare_repository("/repository".as_ref()));
    let request = pin::Request { servers: &[], today: review_by, review_by, whole: true };
    let pinned =
        pin::update(&crate::testing::project(then), &Approvals::default(), &lock_root.scope, &request).unwrap();
    let lock = Arc::new(Lock::parse(&lock_root, pinned.text).unwrap());
    let (project, mut approvals) = (crate::testing::project(now), Approvals::default());
    let references =
        References { lock: Some(&lock), baselines: &[], lock_root: &lock_root, masker: &Masker::default() };
    let drift = references.drift(&project, None);
    approvals.settle(drift, Some(lock));
    (project, approvals)
}
