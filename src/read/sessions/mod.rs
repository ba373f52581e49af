//! Grouping captures into sessions.

mod configs;
mod permissions;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use crate::model::{CaptureOrigin, File, Project, Session, SessionKind, ToolOwners};

/// What the captures of one session have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Bond<'a> {
    Named,
    Folder(&'a str),
    /// One recording shows what one client talked to.
    Recording(usize),
    /// Source code does not show what it will run beside.
    Alone(usize, usize),
}

/// Fills `project.sessions`, and each capture's `sessions`.
pub fn group(project: &mut Project) {
    project.sessions = sessions(&project.files);
    project.files.iter_mut().flat_map(|file| &mut file.captures).for_each(|capture| capture.sessions.clear());
    let owners: Vec<_> = project.sessions.iter().map(|session| Arc::new(owners(session, project))).collect();
    for (session, owners) in project.sessions.iter_mut().zip(owners).filter(|(_, owners)| !owners.is_empty()) {
        for (file, index) in &session.members {
            project.files[*file].captures[*index].sessions.push(Arc::clone(&owners));
        }
        session.owners = owners;
    }
}

impl Project {
    /// Drops the other files, and with them their part in any session.
    pub fn retain_files(&mut self, keep: impl Fn(&File) -> bool) {
        let before = self.files.len();
        self.files.retain(keep);
        if self.files.len() < before {
            group(self);
        }
    }
}

fn sessions(files: &[File]) -> Vec<Session> {
    let mut sessions = configs::sessions(files);
    let loaded: HashSet<(usize, usize)> = sessions.iter().flat_map(|session| &session.members).copied().collect();
    let mut groups = BTreeMap::<Bond, Vec<_>>::new();
    for (at, file) in files.iter().enumerate() {
        for (index, capture) in file.captures.iter().enumerate() {
            let bond = match capture.origin {
                _ if file.named && capture.package.is_none() => Bond::Named,
                _ if loaded.contains(&(at, index)) => continue,
                CaptureOrigin::Listing => Bond::Folder(crate::support::paths::folder(file.path())),
                CaptureOrigin::Recording | CaptureOrigin::Quoted => Bond::Recording(at),
                CaptureOrigin::Source => Bond::Alone(at, index),
            };
            groups.entry(bond).or_default().push((at, index));
        }
    }
    // Where configs load all the named captures, they say better than the command line what runs together.
    groups.retain(|_, members| members.iter().any(|member| !loaded.contains(member)));
    let kind = |bond| if bond == Bond::Named { SessionKind::Named } else { SessionKind::Folder };
    sessions.extend(groups.into_iter().map(|(bond, members)| Session::new(kind(bond), members)));
    sessions
}

fn owners(session: &Session, project: &Project) -> ToolOwners {
    let mut owners = ToolOwners::new();
    for offered in session.tools(project).take_while(|_| session.members.len() > 1) {
        let servers = owners.entry(offered.tool.name.to_string()).or_default();
        if servers.last().is_none_or(|last| *last != offered.capture.server) {
            servers.push(offered.capture.server.clone());
        }
    }
    owners
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::project;

    const LISTING: &str = r#"{"tools": [{"name": "ping", "inputSchema": {}}]}"#;

    fn sizes(named: bool, origin: CaptureOrigin) -> Vec<usize> {
        let mut project = project(&[("a/x.json", LISTING), ("a/y.json", LISTING), ("b/z.json", LISTING)]);
        for file in &mut project.files {
            (file.named, file.captures[0].origin) = (named, origin);
        }
        sessions(&project.files).iter().map(|session| session.members.len()).collect()
    }

    #[test]
    fn captures_are_grouped_by_how_they_were_found() {
        assert_eq!(sizes(true, CaptureOrigin::Listing), [3]);
        assert_eq!(sizes(false, CaptureOrigin::Listing), [2, 1]);
        assert_eq!(sizes(false, CaptureOrigin::Recording), [1, 1, 1]);
        assert_eq!(sizes(false, CaptureOrigin::Source), [1, 1, 1]);
    }

    #[test]
    fn a_config_loads_the_nearest_capture_of_each_enabled_server() {
        let config = r#"{"mcpServers": {"X": {"command": "x"}, "y": {"command": "y"}, "z": {"command": "z", "disabled": true}}}"#;
        let renamed = LISTING.replace(r#"{"tools""#, r#"{"server": {"name": "acme"}, "tools""#);
        let project = project(&[
            ("app/.roo/mcp.json", config),
            ("app/old/x.json", LISTING),
            ("app/x.json", LISTING),
            ("x.json", LISTING),
            ("captures/y.tools.json", &renamed),
            ("app/z.json", LISTING),
        ]);
        let loaded =
            project.sessions[0].entries(&project).map(|(entry, capture)| (entry.name.as_str(), capture.path()));
        assert_eq!(loaded.collect::<Vec<_>>(), [("X", "app/x.json"), ("y", "captures/y.tools.json")]);
    }

    #[test]
    fn a_version_is_not_a_neighbour() {
        let neighbour = |other| {
            let project = project(&[("a/x.json", LISTING), (other, LISTING)]);
            project.files[0].captures[0].neighbour_with("ping").map(str::to_owned)
        };
        assert_eq!(neighbour("b/y.json").as_deref(), Some("y"));
        assert_eq!(neighbour("b/x.json"), None);
    }
}
