//! The page's lines about the lock, trifectas and servers.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::{Row, Sides, Topic, names};
use crate::check::drift::lock::Lock;
use crate::check::drift::pairing::{self, Earlier};
use crate::check::drift::target::Target;
use crate::detect::command::subject;
use crate::model::{Project, Server, Session};
use crate::support::phrases::{quoted, some_of};

impl Sides<'_> {
    pub(super) fn lock(&self) -> Vec<Row> {
        let (now, then) = (&self.outcome.approvals, &self.outcome.base_approvals);
        if now.lock_removed {
            let text = ", so that later changes are held to no approval".to_owned();
            return vec![Row::new(Topic::Lock, "Deletes `mcplatch.lock`", text, None)];
        }
        let Some(lock) = now.lock.as_ref().filter(|lock| then.lock.as_ref().is_none_or(|old| !Arc::ptr_eq(old, lock)))
        else {
            return Vec::new();
        };
        let old = then.lock.as_deref();
        let approved = lock.servers.iter().filter(|(name, approval)| {
            old.and_then(|old| old.servers.get(*name)).is_none_or(|old| old.node.to_json() != approval.node.to_json())
        });
        let dropped = old.iter().flat_map(|old| old.servers.keys()).filter(|name| !lock.servers.contains_key(*name));
        let accepts = lock.trifectas.iter().any(|new| old.is_none_or(|old| !old.accepts(&new.record)));
        let records = |lock: &Lock| {
            lock.agent_files.as_ref().map(|items| BTreeSet::from_iter(items.iter().map(|item| item.record.clone())))
        };
        let (before, after) = (old.and_then(records), records(lock));
        let said = |applies: bool, what: &str| if applies { what.to_owned() } else { String::new() };
        let deeds = [
            ("approves", names(approved.map(|(name, _)| name.as_str()))),
            ("drops", names(dropped.map(String::as_str))),
            ("accepts", said(accepts, "a trifecta")),
            ("stops recording", said(before.is_some() && after.is_none(), "hooks, scripts, skills and plugins")),
            (
                "approves",
                said(
                    after.is_some_and(|after| after != before.unwrap_or_default()),
                    "hooks, scripts, skills and plugins as they now are",
                ),
            ),
        ];
        let deeds: Vec<_> =
            deeds.iter().filter(|(_, what)| !what.is_empty()).map(|(verb, what)| format!("{verb} {what}")).collect();
        let title = format!("{} `mcplatch.lock`", if old.is_some() { "Edits" } else { "Adds" });
        let text = format!(": {}. What it approves raises no drift, so review it here", deeds.join("; "));
        Vec::from_iter((!deeds.is_empty()).then(|| Row::new(Topic::Lock, title, text, None)))
    }

    pub(super) fn trifectas(&self) -> Vec<Row> {
        let complete = |project: &'_ Project| -> Vec<(String, BTreeSet<String>)> {
            let sessions = project.sessions.iter().filter(|session| session.has_trifecta(project));
            let servers = |session: &Session| session.captures(project).map(|capture| capture.server.clone()).collect();
            sessions.filter_map(|session| Some((home(session, project)?.to_owned(), servers(session)))).collect()
        };
        let before = complete(self.base);
        let homes: HashSet<&str> = before.iter().map(|(home, _)| home.as_str()).collect();
        // A config that was only moved completes nothing.
        let moved =
            before.iter().filter(|(home, _)| self.project.file(home).is_none() && self.base.file(home).is_some());
        let moved: HashSet<_> = moved.map(|(_, servers)| servers).collect();
        let new = complete(self.project)
            .into_iter()
            .filter(|(home, servers)| !homes.contains(home.as_str()) && !moved.contains(servers));
        let row = |(home, servers): (String, BTreeSet<String>)| {
            let text = format!(
                " in {}: with {}, one agent can read private data, read outsiders' text and send data out",
                quoted(&home),
                names(servers.iter().map(String::as_str))
            );
            Row::new(
                Topic::Trifecta,
                "Completes a trifecta",
                text,
                self.project.file(&home).map(crate::check::inventory::start_of),
            )
        };
        new.map(row).collect()
    }

    pub(super) fn servers(&self) -> Vec<Row> {
        let (earlier, later) = (Earlier::of(self.base, self.project), Earlier::of(self.project, self.base));
        let name = |server: &Server| format!(" {} in {}", quoted(&server.name), quoted(server.path()));
        let running = |servers: &[&'_ Server]| servers.iter().any(|server| !server.disabled);
        let mut rows = Vec::new();
        for server in pairing::entries(self.project).filter(|server| !server.disabled) {
            let before = earlier.entries(server);
            let (title, what) = match running(before) {
                false => ("New server", Some(described(server))),
                true if before.iter().any(|old| self.is_pinned(old, server)) => {
                    ("Pinned server", Some(quoted(&server.target())))
                }
                true => ("Changed server", before.iter().map(|old| self.change(old, server)).min().flatten()),
            };
            rows.extend(
                what.map(|what| {
                    Row::new(Topic::Server, title, format!("{}: {what}", name(server)), server.name.place())
                }),
            );
        }
        let unreadable: HashSet<&str> = self.project.problems.iter().map(|problem| problem.path.as_str()).collect();
        let removed = pairing::entries(self.base).filter(|old| !old.disabled && !unreadable.contains(old.path()));
        let removed = removed.filter(|old| !running(later.entries(old)));
        rows.extend(removed.map(|old| Row::new(Topic::Removal, "Removed server", name(old), None)));
        rows
    }

    fn is_pinned(&self, old: &Server, server: &Server) -> bool {
        old.target() != server.target() && {
            let before = Target::of(old, self.base, self.masker);
            before.is_unpinned_form_of(server)
                && before.differences(&Target::of(server, self.project, self.masker)).is_empty()
        }
    }

    fn change(&self, old: &Server, server: &Server) -> Option<String> {
        if pairing::is_untouched((old, self.base), (server, self.project)) {
            return None;
        }
        let (before, now) = (Target::of(old, self.base, self.masker), Target::of(server, self.project, self.masker));
        let command = (before.fingerprint != now.fingerprint).then(|| match before.shown == now.shown {
            true => format!("{} with other arguments", quoted(&now.shown)),
            false => format!("{} → {}", quoted(&before.shown), quoted(&now.shown)),
        });
        Some(some_of(command.into_iter().chain(before.differences(&now)), 6)).filter(|what| !what.is_empty())
    }
}

/// Its target, with the script or module where that names only an interpreter.
fn described(server: &Server) -> String {
    let target = server.target();
    let subject = subject::of(&server.launch).filter(|subject| !target.contains(subject));
    quoted(&subject.map_or_else(|| target.clone(), |subject| format!("{target} {subject}")))
}

/// A session's config, or else its folder. `None` for fixtures.
fn home<'a>(session: &'a Session, project: &'a Project) -> Option<&'a str> {
    let config = session.config_file(project);
    let file = config.or_else(|| project.files.get(session.members.first()?.0)).filter(|file| !file.sample)?;
    Some(match crate::support::paths::folder(file.path()) {
        _ if config.is_some() => file.path(),
        "" => ".",
        folder => folder,
    })
}
