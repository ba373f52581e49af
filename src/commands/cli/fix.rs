//! `mcplatch fix`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};

use super::Exit;
use super::gate::InputArgs;
use crate::check::remedy::{self, Remedy};
use crate::check::rules::State;
use crate::check::scan::{self, Options, Outcome};
use crate::commands::fix;
use crate::detect::secrets::Secret;
use crate::model::File;
use crate::repo::discover::Input;
use crate::report;
use crate::report::output;
use crate::support::phrases::count;
use crate::support::severity::Severity;
use crate::support::syntax::{self, Span};

#[derive(clap::Args)]
pub struct Args {
    /// Folders or files [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show the changes, masked, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    input: InputArgs,
}

type Step<'a> = (&'a Secret, Remedy);

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let options = args.input.options();
    let outcome = scan::run(super::scope(&args.paths)?, &options)?;
    let whole = whole_project(&outcome, &options)?;
    let mut run = Run { outcome: &outcome, dry: args.dry_run, text: String::new(), fixed: 0 };
    let (mut exit, mut found) = (Exit::Passed, 0);
    for (file, steps) in work(&outcome, whole.as_ref()) {
        found += steps.len();
        if let Err(error) = run.file(file, steps) {
            output::log(&format!("error: {}: {error:#}", file.path()));
            exit = Exit::Error;
        }
    }
    exit = exit.max(super::log_problems(&outcome));
    let left = found - run.fixed;
    let verdict = match found {
        0 if exit == Exit::Passed => "No inline secret to fix.".to_owned(),
        0 => "Nothing was changed. What could not be read may hold secrets.".to_owned(),
        _ => format!(
            "{} {}, {left} left to do by hand. Revoke the old values: they stay in git's history if they were ever committed.",
            if run.dry { "Would replace" } else { "Replaced" },
            count(run.fixed, "secret"),
        ),
    };
    output::print(&format!("{}{verdict}\n", run.text))?;
    Ok(exit.max(if left > 0 { Exit::Failed } else { Exit::Passed }))
}

/// A scan of the project around the paths that were given, since its other files use variables too.
fn whole_project(outcome: &Outcome, options: &Options) -> anyhow::Result<Option<Outcome>> {
    let root = &outcome.scope.root;
    let is_home = outcome.scope.git_dir.is_none() && std::env::home_dir().is_some_and(|home| home.starts_with(root));
    if outcome.scope.covers_root() || is_home || outcome.project.files.iter().all(|file| file.secrets.is_empty()) {
        return Ok(None);
    }
    scan::run(super::scope(std::slice::from_ref(root))?, options).map(Some)
}

/// The files to change, each with the remedies for its high and critical secrets that are not ignored.
fn work<'a>(outcome: &'a Outcome, whole: Option<&'a Outcome>) -> Vec<(&'a File, Vec<Step<'a>>)> {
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
    join_links(&mut work, outcome);
    work
}

/// Several paths can be one file. It is changed once, and only if all of its readers spell a reference alike.
fn join_links(work: &mut Vec<(&File, Vec<Step>)>, outcome: &Outcome) {
    let spelling = |file: &File| file.config.as_ref().and_then(|config| config.client.reference("NAME"));
    let (mut first_of, mut joined) = (HashMap::new(), Vec::<(&File, Vec<Step>)>::new());
    for (file, steps) in work.drain(..) {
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
    *work = joined;
}

#[cfg(unix)]
fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}

struct Run<'a> {
    outcome: &'a Outcome,
    dry: bool,
    text: String,
    fixed: usize,
}

impl Run<'_> {
    fn file(&mut self, file: &File, mut steps: Vec<Step>) -> anyhow::Result<()> {
        ensure!(file.path() != "-", "standard input cannot be rewritten");
        if steps.iter().any(|(_, remedy)| remedy.variable().is_some()) {
            self.edit(file, &mut steps)?;
        }
        for (secret, remedy) in &steps {
            let step = match remedy {
                Remedy::Manual(advice) => format!("not changed: revoke it, then {advice}"),
                Remedy::Replace { variable, advice, .. } if !advice.is_empty() => {
                    format!("set {variable} to the new value: {advice}")
                }
                Remedy::Forward { variable, key: "env_vars" | "env_keys" | "env_http_headers" } => {
                    format!("set {variable} to the whole new value")
                }
                _ => format!("set {} to the new value", remedy.variable().unwrap_or_default()),
            };
            let line = format!("{}:{}: {step}", file.path(), secret.value.place().position().line);
            writeln!(self.text, "{}", self.outcome.masker.text(&line))?;
        }
        Ok(())
    }

    fn edit(&mut self, file: &File, steps: &mut [Step]) -> anyhow::Result<()> {
        let path = self.outcome.scope.absolute(file.path()).canonicalize().context("cannot be read")?;
        let bytes = std::fs::read(&path).context("cannot be read")?;
        ensure!(syntax::decode(&bytes) == file.document.text, "changed while it was being read; run the command again");
        let rewritten = fix::rewrite(file, &bytes, steps).map_err(|_| {
            anyhow!("left as it was, since its encoding cannot be written back exactly; save it as UTF-8 and run again")
        })?;
        let automatic = steps.iter().filter(|(_, remedy)| remedy.variable().is_some()).count();
        if automatic > 0 {
            let after = crate::read::of_inputs(vec![Input {
                path: file.path().to_owned(),
                ..Input::in_memory(&path.to_string_lossy().replace('\\', "/"), &rewritten)
            }]);
            let servers = |file: &File| file.config.as_ref().map(|config| config.servers.len());
            let sound = after.files.first().filter(|after| {
                servers(after) == servers(file) && after.secrets.len() + automatic <= file.secrets.len()
            });
            let after = sound
                .context("left as it was, since the edit would not have kept it valid; replace the secrets by hand")?;
            if self.dry {
                let variables = steps.iter().filter_map(|(_, remedy)| remedy.variable()).collect();
                self.text += &report::masked_diff(file, after, &variables, &self.outcome.masker);
            } else {
                output::write_in_place(&path, &rewritten)?;
            }
        }
        self.fixed += automatic;
        Ok(())
    }
}
