//! `mcplatch fix`.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, anyhow, ensure};

use super::Exit;
use super::gate::InputArgs;
use crate::check::remedy::Remedy;
use crate::check::scan::{self, Outcome};
use crate::commands::fix::{self, Step, versions};
use crate::model::File;
use crate::repo::discover::Input;
use crate::report;
use crate::report::output;
use crate::support::phrases::count;
use crate::support::syntax;

const BAD_ENCODING: &str =
    "left as it was, since its encoding cannot be written back exactly; save it as UTF-8 and run again";

#[derive(clap::Args)]
pub struct Args {
    /// Folders or files [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show the changes, masked, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Also write the version that each unpinned npm or PyPI launcher resolves to today; uses the network
    #[arg(long)]
    pin: bool,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let options = args.input.options();
    let outcome = scan::run(super::scope(&args.paths)?, &options)?;
    let whole = fix::whole_project(&outcome, &options)?;
    let mut run = Run { outcome: &outcome, dry: args.dry_run, text: String::new(), fixed: 0 };
    let (mut exit, mut found) = (Exit::Passed, 0);
    for (file, steps) in fix::work(&outcome, whole.as_ref()) {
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
    if args.pin {
        // The files may just have changed.
        exit = exit.max(pin_versions(&scan::run(outcome.scope.clone(), &options)?, args.dry_run)?);
    }
    Ok(exit.max(if left > 0 { Exit::Failed } else { Exit::Passed }))
}

fn pin_versions(outcome: &Outcome, dry: bool) -> anyhow::Result<Exit> {
    let (mut exit, mut text, mut pinned, mut left) = (Exit::Passed, String::new(), 0, 0);
    for (file, steps) in versions::work(&outcome.project).context("nothing was pinned")? {
        let write = || {
            let (path, bytes) = on_disk(file, outcome)?;
            output::write_in_place(&path, &versions::rewrite(&bytes, &steps).map_err(|_| anyhow!(BAD_ENCODING))?)
        };
        if let Some(Err(error)) = (!dry && steps.iter().any(|step| step.pinned.is_ok())).then(write) {
            output::log(&format!("error: {}: {error:#}", file.path()));
            (exit, left) = (Exit::Error, left + steps.len());
            continue;
        }
        for step in &steps {
            *if step.pinned.is_ok() { &mut pinned } else { &mut left } += 1;
            let result =
                step.pinned.as_ref().map_or_else(|why| format!("not changed: {why}"), |spec| format!("→ `{spec}`"));
            let line =
                format!("{}:{}: `{}` {result}", file.path(), step.package.spec.place().position().line, step.package);
            writeln!(text, "{}", outcome.masker.text(&line))?;
        }
    }
    let verb = if dry { "Would pin" } else { "Pinned" };
    output::print(&format!("{text}{verb} {}, {left} left to do by hand.\n", count(pinned, "package")))?;
    Ok(exit.max(if left > 0 { Exit::Failed } else { Exit::Passed }))
}

/// Where a file really is, and its bytes, if they are still those that were scanned.
fn on_disk(file: &File, outcome: &Outcome) -> anyhow::Result<(PathBuf, Vec<u8>)> {
    ensure!(file.path() != "-", "standard input cannot be rewritten");
    let path = outcome.scope.absolute(file.path()).canonicalize().context("cannot be read")?;
    let bytes = std::fs::read(&path).context("cannot be read")?;
    ensure!(syntax::decode(&bytes) == file.document.text, "changed while it was being read; run the command again");
    Ok((path, bytes))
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
                Remedy::Replace { variable, next_step, .. } if !next_step.is_empty() => {
                    format!("set {variable} to the new value: {next_step}")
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
        let (path, bytes) = on_disk(file, self.outcome)?;
        let rewritten = fix::rewrite(file, &bytes, steps).map_err(|_| anyhow!(BAD_ENCODING))?;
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
