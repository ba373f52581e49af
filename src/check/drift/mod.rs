//! What was approved, and how a project differs from it.

mod agent_files;
mod baselines;
mod change;
mod compare;
mod diff;
mod lock;
mod lock_root;
mod locks;
pub mod page;
mod pairing;
pub mod pin;
mod record;
mod target;

use std::collections::HashSet;
use std::sync::Arc;

pub use change::{Against, Change, Drift};
use jiff::civil::Date;
pub use locks::Locks;

use self::lock::Lock;
#[cfg(test)]
use self::lock_root::LockRoot;
use self::pairing::References;
#[cfg(test)]
use crate::detect::safe::Masker;
use crate::model::{Project, Session};
use crate::repo::discover::Scope;

/// What the lock, the baselines and the base of a change say about a project.
#[derive(Default)]
pub struct Approvals {
    pub drift: Vec<Drift>,
    pub agent_files: agent_files::AgentFiles,
    lock: Option<Arc<Lock>>,
    /// The change deletes the lock, so `lock` is the base's.
    lock_removed: bool,
    /// The servers that differ from what the lock approved.
    drifted: HashSet<String>,
    /// The files of the lock's records that no longer hold their server, each with that server.
    vanished: HashSet<(String, String)>,
}

impl Approvals {
    fn settle(&mut self, references: References, project: &Project, base: Option<&Project>, lock: Option<Arc<Lock>>) {
        self.vanished = lock.iter().flat_map(|lock| lock.vanished(project, references.masker)).collect();
        self.drift = references.drift(project, base, &self.vanished);
        let unapproved = self.drift.iter().filter(|drift| drift.against == Against::Lock && drift.change.is_gain());
        self.drifted = unapproved.map(|drift| drift.server.clone()).collect();
        self.agent_files = references.agent_files(project, base);
        self.lock = lock;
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
    locks: Locks,
    baselines: &[std::path::PathBuf],
) -> (Approvals, Approvals) {
    let baselines = baselines::take(baselines, scope, project, base.as_deref_mut());
    let (mut now, mut then) =
        (Approvals { lock_removed: locks.is_removed, ..Approvals::default() }, Approvals::default());
    project.problems.extend(locks.problems);
    if locks.own.is_none() && baselines.is_empty() && base.is_none() {
        return (now, then);
    }
    let masker = crate::model::masker_of(std::iter::once(&*project).chain(base.as_deref()));
    let references =
        References { lock: locks.own.as_deref(), baselines: &baselines, lock_root: &locks.root, masker: &masker };
    let unpaired = baselines::unpaired(&baselines, project);
    project.problems.extend(unpaired);
    now.settle(references, project, base.as_deref(), locks.own.clone());
    if let Some(base) = base {
        then.settle(References { lock: locks.base.as_deref(), ..references }, base, None, locks.base.clone());
    }
    (now, then)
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
    let drift = references.drift(&project, None, &HashSet::new());
    (project, Approvals { drift, ..Approvals::default() })
}

/// The project of the `now` files, with its drift from a lock that was pinned on the `then` files.
#[cfg(test)]
pub fn against_lock(then: &[(&str, &str)], review_by: Date, now: &[(&str, &str)]) -> (Project, Approvals) {
    let lock_root = LockRoot::of(&Scope::of_bare_repository("/repository".as_ref()));
    let request = pin::Request { servers: &[], today: review_by, review_by: Some(review_by), whole: true };
    let pinned =
        pin::update(&crate::testing::project(then), &Approvals::default(), &lock_root.scope, &request).unwrap();
    let lock = Arc::new(Lock::parse(&lock_root, pinned.text).unwrap());
    let (project, mut approvals) = (crate::testing::project(now), Approvals::default());
    let references =
        References { lock: Some(&lock), baselines: &[], lock_root: &lock_root, masker: &Masker::default() };
    approvals.settle(references, &project, None, Some(Arc::clone(&lock)));
    (project, approvals)
}
