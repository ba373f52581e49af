//! The session of each config: its servers' captures, matched by name.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::permissions::{self, Permissions};
use crate::detect::clients;
use crate::model::{Capture, CaptureOrigin, Config, File, Load, Session, SessionKind};

/// A capture, with the index of its file and its index there.
type Candidate<'a> = ((usize, usize), &'a Capture);

pub fn sessions(files: &[File]) -> Vec<Session> {
    let by_name = captures_by_name(files);
    if files.iter().all(|file| file.captures.is_empty()) {
        return Vec::new();
    }
    let configs = || files.iter().enumerate().filter_map(|(at, file)| Some((at, file, loadable(file)?)));
    // A file without servers holds the rules for its client's other files in the same project folder.
    let mut shared = HashMap::<_, Permissions>::new();
    for (at, file, config) in configs().filter(|(.., config)| config.servers.is_empty()) {
        shared.entry(home(file, config)).or_default().add(at, &config.settings);
    }
    let session = |(at, file, config): (usize, &File, &Config)| {
        let mut own = Permissions::default();
        own.add(at, &config.settings);
        let permissions: Vec<&Permissions> = std::iter::once(&own).chain(shared.get(&home(file, config))).collect();
        let mut session = Session { config: Some(at), ..Session::new(SessionKind::Config, Vec::new()) };
        let packaged = file.captures.iter().enumerate().filter(|(_, capture)| capture.package.is_some());
        let packaged: HashMap<&str, Candidate> =
            packaged.map(|(index, capture)| (&*capture.server, ((at, index), capture))).collect();
        // Of two entries with one name, a client keeps the last.
        let entries: BTreeMap<&str, _> =
            config.servers.iter().enumerate().map(|entry| (&*entry.1.name, entry)).collect();
        for (entry, server) in entries.into_values().filter(|(_, server)| !server.disabled) {
            let candidates = by_name.get(&(file.sample, server.name.to_lowercase())).map_or(&[][..], Vec::as_slice);
            let of_package = packaged.get(server.name.as_str()).copied();
            for (member, capture) in nearest(candidates, file.path(), &server.name).into_iter().chain(of_package) {
                let access = permissions::access(server, &permissions, capture.tools.iter().map(|tool| &*tool.name));
                session.members.push(member);
                session.loads.push(Load { entry, access });
            }
        }
        (!session.members.is_empty()).then_some(session)
    };
    configs().filter_map(session).collect()
}

/// No client loads a template such as `.mcp.json.example`.
fn loadable(file: &File) -> Option<&Config> {
    let is_live =
        |config: &&Config| file.live || config.client.is(&clients::UNKNOWN) || clients::at_path(file.path()).is_some();
    file.config.as_ref().filter(is_live)
}

/// The client, and what is left of the path without the client's own part.
fn home<'a>(file: &'a File, config: &Config) -> (&'static str, &'a str) {
    let known = clients::at_path(file.path()).filter(|known| !known.client.is(&clients::WORKFLOW));
    let folder = known.map(|known| crate::support::paths::above(file.path(), known.depth));
    (config.client.id, folder.unwrap_or(file.path()))
}

/// Under its server's name and its file's, in lower case. Fixtures are kept apart from the rest.
fn captures_by_name(files: &[File]) -> HashMap<(bool, String), Vec<Candidate<'_>>> {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for (at, file) in files.iter().enumerate() {
        for (index, capture) in
            file.captures.iter().enumerate().filter(|(_, capture)| capture.origin == CaptureOrigin::Listing)
        {
            let mut names = vec![capture.server.to_lowercase(), capture.file_stem().to_lowercase()];
            names.dedup();
            names
                .into_iter()
                .for_each(|name| by_name.entry((file.sample, name)).or_default().push(((at, index), capture)));
        }
    }
    by_name
}

/// Of several captures of a server, those in the folder closest to the config. The others are copies or belong elsewhere.
fn nearest<'a>(candidates: &[Candidate<'a>], config: &str, server: &str) -> Vec<Candidate<'a>> {
    let closeness = |capture: &Capture| {
        let shared = config.split('/').zip(capture.path().split('/')).take_while(|(a, b)| a == b).count();
        (shared, capture.server == server, Reverse(capture.path().matches('/').count()))
    };
    let best = candidates.iter().map(|(_, capture)| closeness(capture)).max();
    candidates.iter().filter(|(_, capture)| Some(closeness(capture)) == best).copied().collect()
}
