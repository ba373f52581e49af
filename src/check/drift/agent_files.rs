//! How the inventory differs from the lock's, and from the base's.

use std::collections::HashSet;

use super::Against;
use super::pairing::References;
use crate::check::inventory::{self, Difference, Item};
use crate::model::Project;
use crate::support::gap::Cause;

#[derive(Default)]
pub struct AgentFiles {
    /// `None` unless the lock records agent files.
    pub since_lock: Option<Vec<Difference>>,
    pub since_base: Vec<Difference>,
}

impl AgentFiles {
    /// The base counts only where the lock has no say.
    pub fn unapproved(&self) -> (&[Difference], Against) {
        self.since_lock.as_deref().map_or((&self.since_base, Against::Base), |found| (found, Against::Lock))
    }
}

impl References<'_> {
    fn inventory(&self, project: &Project) -> Vec<Item> {
        inventory::of(project, self.masker, &|path| self.lock_root.stored(path))
    }

    pub(super) fn agent_files(&self, project: &Project, base: Option<&Project>) -> AgentFiles {
        let recorded = self.lock.and_then(|lock| lock.agent_files.as_ref());
        if recorded.is_none() && base.is_none() {
            return AgentFiles::default();
        }
        let (now, before) = rayon::join(|| self.inventory(project), || base.map(|base| self.inventory(base)));
        let unread = project
            .gaps
            .iter()
            .filter(|gap| matches!(gap.cause, Cause::Syntax | Cause::Encoding | Cause::Inaccessible));
        let unread: HashSet<String> = unread.map(|gap| self.lock_root.stored(&gap.path)).collect();
        let since = |before: &[Item], now: &[Item]| {
            let mut found = inventory::differences(before, now, project);
            // What was not read may be there still.
            found.retain(|difference| {
                let file = &difference.item().record.file;
                matches!(difference, Difference::Added(_) | Difference::Changed { .. })
                    || self.lock_root.is_scanned(file) && !unread.contains(file)
            });
            found
        };
        let pinned = || Vec::from_iter(now.iter().filter(|item| item.record.kind.is_pinned()).cloned());
        AgentFiles {
            since_lock: recorded.map(|recorded| since(recorded, &pinned())),
            since_base: before.map(|before| since(&before, &now)).unwrap_or_default(),
        }
    }
}
