//! "What this change gives your agents", for the job summary.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::Against;
use super::compare::Comparison;
use super::pairing::{self, Earlier};
use super::record::Listing;
use super::target::Target;
use crate::check::scan::Outcome;
use crate::detect::safe::Masker;
use crate::model::{Capture, Class, Consequence, Project, Server, Session, Setting};
use crate::support::phrases::{count, some_of};

const MOST_ROWS: usize = 20;
const MOST_NAMES: usize = 12;

/// Markdown for the job summary. Nothing without a base, or if the change gives and takes nothing.
pub fn summary_sections(outcome: &Outcome, masker: &Masker) -> Vec<String> {
    let Some(base) = &outcome.base else { return Vec::new() };
    let sides =
        Sides { project: &outcome.project, base, approvals: (&outcome.approvals, &outcome.base_approvals), masker };
    let groups = [sides.lock(), sides.trifectas(), sides.servers(), sides.tools(), sides.settings()];
    let mut rows = String::new();
    for group in groups {
        rows.extend(group.iter().take(MOST_ROWS).map(|row| format!("- {row}\n")));
        rows.extend((group.len() > MOST_ROWS).then(|| format!("- and {} more\n", group.len() - MOST_ROWS)));
    }
    Vec::from_iter((!rows.is_empty()).then(|| format!("### What this change gives your agents\n\n{rows}")))
}

struct Sides<'a> {
    project: &'a Project,
    base: &'a Project,
    approvals: (&'a super::Approvals, &'a super::Approvals),
    masker: &'a Masker,
}

impl Sides<'_> {
    fn code(&self, text: &str) -> String {
        let masked = self.masker.value(text);
        let shown = masked.unescaped();
        match shown.char_indices().nth(120) {
            Some((end, _)) => self.masker.name(&format!("{}…", &shown[..end])).code(),
            None => masked.code(),
        }
    }

    fn names<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> String {
        some_of(names.into_iter().map(|name| self.code(name)), MOST_NAMES)
    }

    fn lock(&self) -> Vec<String> {
        let (now, then) = self.approvals;
        if now.lock_removed {
            return vec!["**Deletes `mcplatch.lock`**, so that later changes are held to no approval".to_owned()];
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
        let deeds = [
            ("approves", self.names(approved.map(|(name, _)| name.as_str()))),
            ("drops", self.names(dropped.map(String::as_str))),
            ("accepts", if accepts { "a trifecta".to_owned() } else { String::new() }),
        ];
        let deeds: Vec<_> =
            deeds.iter().filter(|(_, what)| !what.is_empty()).map(|(verb, what)| format!("{verb} {what}")).collect();
        let verb = if old.is_some() { "Edits" } else { "Adds" };
        let row = || {
            format!(
                "**{verb} `mcplatch.lock`**: {}. What it approves raises no drift, so review it here",
                deeds.join("; ")
            )
        };
        Vec::from_iter((!deeds.is_empty()).then(row))
    }

    fn trifectas(&self) -> Vec<String> {
        let complete = |project: &'_ Project| -> Vec<(String, BTreeSet<String>)> {
            let sessions = project.sessions.iter().filter(|session| session.has_trifecta(project));
            let servers = |session: &Session| session.captures(project).map(|capture| capture.server.clone()).collect();
            sessions.filter_map(|session| Some((home(session, project)?.to_owned(), servers(session)))).collect()
        };
        let before = complete(self.base);
        let homes: HashSet<&str> = before.iter().map(|(home, _)| home.as_str()).collect();
        // A config that was only moved completes nothing.
        let moved: HashSet<_> = before
            .iter()
            .filter(|(home, _)| self.project.file(home).is_none() && self.base.file(home).is_some())
            .map(|(_, servers)| servers)
            .collect();
        let new = complete(self.project)
            .into_iter()
            .filter(|(home, servers)| !homes.contains(home.as_str()) && !moved.contains(servers));
        new.map(|(home, servers)| {
            format!(
                "**Completes a trifecta** in {}: with {}, one agent can read private data, read outsiders' text and send data out",
                self.code(&home),
                self.names(servers.iter().map(String::as_str))
            )
        })
        .collect()
    }

    fn servers(&self) -> Vec<String> {
        let (earlier, later) = (Earlier::of(self.base, self.project), Earlier::of(self.project, self.base));
        let name = |server: &Server| format!("{} in {}", self.code(&server.name), self.code(server.path()));
        let running = |servers: &[&'_ Server]| servers.iter().any(|server| !server.disabled);
        let mut rows = Vec::new();
        for server in pairing::entries(self.project).filter(|server| !server.disabled) {
            let (before, target) = (earlier.entries(server), self.code(&server.target()));
            if !running(before) {
                rows.push(format!("**New server** {}: {target}", name(server)));
            } else if let Some(old) = before.first().filter(|_| {
                before.iter().all(|old| {
                    Target::of(old, self.base, self.masker).fingerprint
                        != Target::of(server, self.project, self.masker).fingerprint
                })
            }) {
                rows.push(match old.target() == server.target() {
                    true => format!("**Retargeted server** {}: {target} with other arguments", name(server)),
                    false => format!("**Retargeted server** {}: {} → {target}", name(server), self.code(&old.target())),
                });
            }
        }
        let unreadable: HashSet<&str> = self.project.problems.iter().map(|problem| problem.path.as_str()).collect();
        let removed = pairing::entries(self.base).filter(|old| !old.disabled && !unreadable.contains(old.path()));
        rows.extend(
            removed.filter(|old| !running(later.entries(old))).map(|old| format!("Removed server {}", name(old))),
        );
        rows
    }

    fn tools(&self) -> Vec<String> {
        let earlier = Earlier::of(self.base, self.project);
        let mut rows = Vec::new();
        for capture in pairing::listings(self.project) {
            let (old, server) = (earlier.capture(capture), self.code(&capture.server));
            if old.is_some_and(|old| old.place.file.text == capture.place.file.text) {
                continue;
            }
            for class in [Class::Destructive, Class::Write, Class::Read] {
                let new = capture.tools.iter().filter(|tool| tool.profile.class == class);
                let new: Vec<&str> =
                    new.map(|tool| &*tool.name).filter(|name| old.is_none_or(|old| !old.has_tool(name))).collect();
                if !new.is_empty() {
                    rows.push(format!(
                        "**{}** on {server}: {}",
                        count(new.len(), &format!("new {class} tool")),
                        self.names(new)
                    ));
                }
            }
            rows.extend(
                old.into_iter().flat_map(|old| self.edits(old, capture)).map(|edit| format!("{edit} on {server}")),
            );
        }
        rows
    }

    fn edits(&self, old: &Capture, capture: &Capture) -> Vec<String> {
        use super::Change::{Definition, Flip, Instructions, RemovedTool};
        let comparison = Comparison { capture, against: Against::Base, masker: self.masker };
        let drift = comparison.run(&Listing::of(old), &Listing::of(capture));
        let tools = |verb: &str, is: fn(&super::Change) -> bool| {
            let names: BTreeSet<&str> =
                drift.iter().filter(|drift| is(&drift.change)).filter_map(|drift| drift.tool.as_deref()).collect();
            (!names.is_empty()).then(|| format!("{verb} {}", self.names(names)))
        };
        let instructions = drift.iter().any(|drift| matches!(drift.change, Instructions { .. }));
        let rows = [
            tools("Changed", |change| matches!(change, Definition { .. } | Flip { .. })),
            instructions.then(|| "Changed the instructions".to_owned()),
            tools("Removed", |change| matches!(change, RemovedTool)),
        ];
        rows.into_iter().flatten().collect()
    }

    fn settings(&self) -> Vec<String> {
        let new = |project: &Project, other: &Project, describe: &dyn Fn(&Setting) -> Option<String>| {
            // A file that only one side has may have been renamed.
            let described = |project: &Project, other: &Project| -> Vec<(Option<String>, String, String)> {
                let files = project.files.iter().filter(|file| !file.sample);
                let settings = files.flat_map(|file| &file.config).flat_map(|config| &config.settings);
                let one = |setting: &Setting| {
                    let path = &setting.place.file.path;
                    Some((other.file(path).map(|_| path.clone()), describe(setting)?, path.clone()))
                };
                settings.filter_map(one).collect()
            };
            let mut seen: HashSet<_> =
                described(other, project).into_iter().map(|(path, what, _)| (path, what)).collect();
            let unseen = described(project, other)
                .into_iter()
                .filter(|(path, what, _)| seen.insert((path.clone(), what.clone())));
            unseen.map(|(_, what, path)| format!("{what} ({})", self.code(&path))).collect::<Vec<_>>()
        };
        let approvals = new(self.project, self.base, &|setting| self.approval(setting));
        let denials = new(self.base, self.project, &|setting| match &setting.consequence {
            Consequence::DeniesTool(tool) => Some(self.tool_on(tool, setting)),
            _ => None,
        });
        let approvals = approvals.into_iter().map(|what| format!("**New auto-approval** of {what}"));
        approvals.chain(denials.into_iter().map(|what| format!("**No longer blocks** {what}"))).collect()
    }

    fn tool_on(&self, tool: &str, setting: &Setting) -> String {
        let tool = if tool == "*" { "every tool".to_owned() } else { self.code(tool) };
        format!(
            "{tool} on {}",
            setting.server.as_deref().map_or_else(|| "any server".to_owned(), |name| self.code(name))
        )
    }

    fn approval(&self, setting: &Setting) -> Option<String> {
        Some(match &setting.consequence {
            Consequence::ApprovesTool(tool) => self.tool_on(tool, setting),
            Consequence::ApprovesServer => self.tool_on("*", setting),
            Consequence::ApprovesShell => "any shell command".to_owned(),
            Consequence::ApprovesInterpreter(program) => format!("any command that starts with {}", self.code(program)),
            Consequence::ApprovesProjectServers => "starting every server in the project".to_owned(),
            Consequence::PromptsOff { applies: true } => "everything: prompts are off".to_owned(),
            Consequence::AutoMode { applies: true } => "whatever the client's classifier allows".to_owned(),
            _ => return None,
        })
    }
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
