//! Which secrets a run replaces, and with what.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use crate::check::remedy::{self, Remedy};
use crate::check::rules::State;
use crate::check::scan::{self, Options, Outcome};
use crate::detect::secrets::Secret;
use crate::model::File;
use crate::repo::discover::Scope;
use crate::support::severity::Severity;
use crate::support::syntax::Span;

pub type Step<'a> = (&'a Secret, Remedy);
type Work<'a> = Vec<(&'a File, Vec<Step<'a>>)>;

/// A scan of the project around the paths that were given, since its other files use variables too.
pub fn whole_project(outcome: &Outcome, options: &Options) -> anyhow::Result<Option<Outcome>> {
    let root = &outcome.scope.root;
    let is_home = outcome.scope.git_dir.is_none() && std::env::home_dir().is_some_and(|home| home.starts_with(root));
    if outcome.scope.covers_root() || is_home || outcome.project.files.iter().all(|file| file.secrets.is_empty()) {
        return Ok(None);
    }
    scan::run(Scope::new(&outcome.scope.cwd, std::slice::from_ref(root))?, options).map(Some)
}

/// The files to change, each with the remedies for its high and critical secrets that are not ignored.
pub fn work<'a>(outcome: &'a Outcome, whole: Option<&'a Outcome>) -> Work<'a> {
    let open =
        outcome.findings.iter().filter(|finding| finding.state != State::Ignored && finding.severity >= Severity::High);
    let wanted: HashSet<(&str, Span)> =
        open.filter(|finding| finding.secret.is_some()).map(|finding| (finding.path(), finding.place.span)).collect();
    let files = whole.into_iter().chain([outcome]).flat_map(|scanned| &scanned.project.files);
    let files: Vec<&File> = BTreeMap::from_iter(files.map(|file| (file.path(), file))).into_values().collect();
    let steps_of = |(file, remedies): (&'a File, Vec<Remedy>)| {
        let steps = file.secrets.iter().zip(remedies);
        (file, Vec::from_iter(steps.filter(|(secret, _)| wanted.contains(&(file.path(), secret.value.span())))))
    };
    let mut work: Vec<_> = files.iter().copied().zip(remedy::plan(&files)).map(steps_of).collect();
    work.retain(|(_, steps)| !steps.is_empty());
    join_links(work, outcome)
}

/// Several paths can be one file. It is changed once, and only if all of its readers spell a reference alike.
fn join_links<'a>(work: Work<'a>, outcome: &Outcome) -> Work<'a> {
    let spelling = |file: &File| file.config.as_ref().and_then(|config| config.client.reference("NAME"));
    let (mut first_of, mut joined) = (HashMap::new(), Work::new());
    for (file, steps) in work {
        let first =
            identity(&outcome.scope.absolute(file.path())).map(|id| *first_of.entry(id).or_insert(joined.len()));
        match first.and_then(|first| joined.get_mut(first)) {
            None => joined.push((file, steps)),
            Some((first, _)) if spelling(first) == spelling(file) => {}
            Some((_, steps)) => {
                let advice = format!("unlink it from {}, whose client spells references differently", file.path());
                steps.iter_mut().for_each(|(_, remedy)| *remedy = Remedy::Manual(advice.clone()));
            }
        }
    }
    joined
}

#[cfg(unix)]
fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> Option<std::path::PathBuf> {
    path.canonicalize().ok()
}
