//! The captures that `--baseline` names.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::record::has_own_name;
use crate::model::{Capture, CaptureOrigin, File, Project};
use crate::repo::discover::Scope;
use crate::support::gap::Cause;
use crate::support::problem::Problem;

/// Reads the baselines, and takes their files out of what is scanned.
pub fn take(paths: &[PathBuf], scope: &Scope, project: &mut Project, base: Option<&mut Project>) -> Vec<Capture> {
    if paths.is_empty() {
        return Vec::new();
    }
    let read = match Scope::new(&scope.cwd, paths).and_then(|named| crate::read::on_disk(&named)) {
        Ok(read) => read,
        Err(error) => {
            project.problems.push(Problem::error("--baseline", format!("{error:#}")));
            return Vec::new();
        }
    };
    let mut problems = read.problems;
    let unread = read.gaps.into_iter().filter(|gap| gap.cause != Cause::StrayBytes);
    problems.extend(unread.map(|gap| Problem { position: gap.position, ..Problem::error(&gap.path, gap.message) }));
    let mut baselines = Vec::new();
    for file in read.files {
        project.past_secrets.extend(file.secrets.iter().map(|secret| secret.value.clone()));
        if file.named && file.captures.is_empty() && problems.iter().all(|problem| problem.path != file.path()) {
            problems.push(Problem::error(file.path(), "holds no capture"));
        }
        baselines.extend(file.captures);
    }
    if baselines.is_empty() && problems.is_empty() {
        problems.push(Problem::error(&paths[0].to_string_lossy(), "holds no capture"));
    }
    let taken: HashSet<&str> =
        baselines.iter().map(Capture::path).chain(problems.iter().map(|problem| problem.path.as_str())).collect();
    // A file that is all there is to scan stays, though it is its own baseline.
    let is_scanned = |file: &File| !taken.contains(file.path()) || file.named && scope.paths.len() == 1;
    for side in std::iter::once(&mut *project).chain(base) {
        side.retain_files(is_scanned);
        side.gaps.retain(|gap| !taken.contains(gap.path.as_str()));
        side.problems.retain(|problem| !taken.contains(problem.path.as_str()));
    }
    let required =
        |problem: Problem| Problem { fatal: true, message: format!("baseline: {}", problem.message), ..problem };
    project.problems.extend(problems.into_iter().map(required));
    baselines
}

/// The captures that a baseline can pair with.
fn candidates(project: &Project) -> Vec<&Capture> {
    let files = project.files.iter().filter(|file| !file.sample);
    files.flat_map(|file| &file.captures).filter(|capture| capture.origin != CaptureOrigin::Source).collect()
}

/// Finds a capture's baselines: by the server's name, or else by what the server calls itself.
pub struct Pairing<'a> {
    by_name: HashMap<&'a str, Vec<&'a Capture>>,
    /// Only the baselines that no capture has the name of.
    by_reported_name: HashMap<&'a str, Vec<&'a Capture>>,
    /// One capture and one baseline pair without their names, unless both have names of their own.
    nameless: Option<&'a Capture>,
}

impl<'a> Pairing<'a> {
    pub fn new(baselines: &'a [Capture], project: &Project) -> Self {
        let captures = candidates(project);
        let nameless = match (baselines, &captures[..]) {
            ([baseline], [capture]) if !has_own_name(baseline) || !has_own_name(capture) => Some(baseline),
            _ => None,
        };
        let servers: HashSet<&str> = captures.iter().map(|capture| capture.server.as_str()).collect();
        let mut pairing = Self { by_name: HashMap::new(), by_reported_name: HashMap::new(), nameless };
        for baseline in baselines {
            pairing.by_name.entry(&baseline.server).or_default().push(baseline);
            if let Some(name) =
                baseline.reported_name.as_deref().filter(|_| !servers.contains(baseline.server.as_str()))
            {
                pairing.by_reported_name.entry(name).or_default().push(baseline);
            }
        }
        pairing
    }

    pub fn of(&self, capture: &Capture) -> &[&'a Capture] {
        let found =
            [&self.by_name, &self.by_reported_name].into_iter().find_map(|names| names.get(capture.server.as_str()));
        found.map_or(self.nameless.as_slice(), Vec::as_slice)
    }
}

/// A problem for each baseline that nothing was compared with. It is an error where that goes for all of them.
pub fn unpaired(baselines: &[Capture], project: &Project) -> Vec<Problem> {
    let pairing = Pairing::new(baselines, project);
    let paired = candidates(project).into_iter().flat_map(|capture| pairing.of(capture));
    let paired: HashSet<&str> = paired.map(|baseline| baseline.server.as_str()).collect();
    let left: Vec<&Capture> = baselines.iter().filter(|baseline| !paired.contains(baseline.server.as_str())).collect();
    let fatal = left.len() == baselines.len();
    let problem = |baseline: &&Capture| {
        let message =
            format!("baseline: no scanned capture is of server `{}`, so nothing was compared with it", baseline.server);
        Problem { fatal, ..Problem::error(baseline.path(), message) }
    };
    left.iter().map(problem).collect()
}
