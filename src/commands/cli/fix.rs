//! `mcplatch fix`.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::Exit;
use super::gate::InputArgs;
use crate::check::remedy::Remedy;
use crate::check::rules::State;
use crate::check::scan::{self, Outcome};
use crate::commands::fix::{self, Rewrite};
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

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let outcome = scan::run(super::scope(&args.paths)?, &args.input.options())?;
    let mut wanted = HashMap::<&str, HashSet<Span>>::new();
    let open =
        outcome.findings.iter().filter(|finding| finding.state != State::Ignored && finding.severity >= Severity::High);
    for finding in open.filter(|finding| finding.secret.is_some()) {
        wanted.entry(finding.path()).or_default().insert(finding.place.span);
    }
    let mut run = Run { outcome: &outcome, dry: args.dry_run, text: String::new(), fixed: 0, left: 0 };
    let mut exit = Exit::Passed;
    for file in &outcome.project.files {
        if let Err(error) = wanted.get(file.path()).map_or(Ok(()), |spans| run.file(file, spans)) {
            output::log(&format!("error: {}: {error:#}", file.path()));
            exit = Exit::Error;
        }
    }
    exit = exit.max(super::log_problems(&outcome));
    let verdict = match (run.fixed, run.left) {
        (0, 0) => "No inline secret to fix.".to_owned(),
        (fixed, left) => format!(
            "{} {}, {left} left to do by hand. Revoke the old values: they stay in git's history if they were ever committed.",
            if run.dry { "Would replace" } else { "Replaced" },
            count(fixed, "secret"),
        ),
    };
    output::print(&format!("{}{verdict}\n", run.text))?;
    Ok(exit.max(if run.left > 0 { Exit::Failed } else { Exit::Passed }))
}

struct Run<'a> {
    outcome: &'a Outcome,
    dry: bool,
    text: String,
    fixed: usize,
    left: usize,
}

impl Run<'_> {
    fn file(&mut self, file: &File, wanted: &HashSet<Span>) -> anyhow::Result<()> {
        ensure!(file.path() != "-", "standard input cannot be rewritten");
        let path = self.outcome.scope.absolute(file.path()).canonicalize().context("cannot be read")?;
        let bytes = std::fs::read(&path).context("cannot be read")?;
        ensure!(syntax::decode(&bytes) == file.document.text, "changed while it was being read; run the command again");
        let Rewrite { bytes: rewritten, steps } = fix::rewrite(file, &bytes, wanted);
        let automatic = steps.iter().filter(|(_, remedy)| remedy.variable().is_some()).count();
        if automatic > 0 {
            let after = scan::load(vec![Input {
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
                output::write_atomically(&path, &rewritten)?;
            }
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
        self.fixed += automatic;
        self.left += steps.len() - automatic;
        Ok(())
    }
}
