//! What each tool does. This runs in a worker, so that no input can hang or crash the server.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Bounds, answer};
use crate::check::rules;
use crate::check::scan::{self, Options, Outcome};
use crate::commands::fleet::worker;
use crate::commands::remote::{self, Standing};
use crate::repo::discover::{Input, Scope};
use crate::repo::registry;
use crate::report::manual;
use crate::support::severity::Severity;

pub struct Scanner {
    pub bounds: Bounds,
    pub limit: Duration,
}

#[derive(Deserialize)]
#[serde(tag = "name", content = "arguments", rename_all = "snake_case", deny_unknown_fields)]
enum Call {
    ScanRepository {
        path: Option<String>,
        url: Option<String>,
        package: Option<String>,
        source: Option<bool>,
        min_severity: Option<Severity>,
    },
    ScanToolManifest {
        manifest: Value,
        min_severity: Option<Severity>,
    },
    ScanConfig {
        content: String,
        file_name: Option<String>,
        min_severity: Option<Severity>,
    },
    ExplainRule {
        rule: Option<String>,
    },
}

impl Scanner {
    /// The worker's side: answers the one call that it is asked about.
    pub fn work(&self) -> anyhow::Result<()> {
        worker::answer(|call: Value| self.call(serde_json::from_value(call).map_err(wrong_arguments)?))
    }

    fn call(&self, call: Call) -> anyhow::Result<Value> {
        let (outcome, min_severity) = match call {
            Call::ScanRepository { path, url, package: Some(name), min_severity, .. } => {
                ensure!(path.is_none() && url.is_none(), "give only one of `path`, `url` and `package`");
                ensure!(!self.bounds.hosts.is_empty(), "the server was started with --offline, and fetches nothing");
                let package = registry::package_named(&name).context("`package` must start with `npm:` or `pypi:`")?;
                (remote::scan_package(&package, &Options::default())?.0, min_severity)
            }
            Call::ScanRepository { path, url, source, min_severity, .. } => {
                let options = Options { source: source.unwrap_or(true), ..Options::default() };
                (self.repository(path, url, options)?, min_severity)
            }
            Call::ScanToolManifest { manifest, min_severity } => (of_manifest(manifest)?, min_severity),
            Call::ScanConfig { content, file_name, min_severity } => {
                (of_text(file_name.as_deref().unwrap_or("config"), &content)?, min_severity)
            }
            Call::ExplainRule { rule: None } => return Ok(json!({"markdown": manual::index()})),
            Call::ExplainRule { rule: Some(name) } => {
                let rule =
                    rules::find(&name).context("no rule has that code or name; leave `rule` out for the list")?;
                return Ok(json!({"markdown": manual::page(rule)}));
            }
        };
        Ok(answer::of_scan(&outcome, min_severity.unwrap_or(Severity::Low)))
    }

    fn repository(&self, path: Option<String>, url: Option<String>, options: Options) -> anyhow::Result<Outcome> {
        match (path, url) {
            (Some(_), Some(_)) => bail!("give `path` or `url`, not both"),
            (None, Some(url)) => {
                Ok(remote::scan_url(&self.bounds.url(&url)?, Standing::UnderAudit, &options, self.limit)?.0)
            }
            (path, None) => self.on_disk(path.as_deref().unwrap_or("."), options),
        }
    }

    fn on_disk(&self, path: &str, options: Options) -> anyhow::Result<Outcome> {
        let (path, root) = self.bounds.path(path)?;
        let mut scope = Scope::new(root, &[path])?;
        // The root may be part of a larger repository, through all of which a walk would follow links.
        if self.bounds.root_of(&scope.root).is_none() {
            (scope.root, scope.git_dir) = (root.to_owned(), None);
        }
        scan::run(scope, &options)
    }
}

/// serde quotes a value of the wrong type, which may be a secret.
fn wrong_arguments(error: serde_json::Error) -> anyhow::Error {
    let text = error.to_string();
    match text.rsplit_once(", expected ").filter(|_| !text.starts_with("unknown field")) {
        Some((_, expected)) => anyhow::anyhow!("an argument has a wrong value: expected {expected}"),
        None => anyhow::anyhow!("wrong arguments: {text}"),
    }
}

fn of_manifest(manifest: Value) -> anyhow::Result<Outcome> {
    let text = match manifest {
        Value::String(text) => text,
        Value::Object(_) | Value::Array(_) => format!("{manifest:#}"),
        _ => bail!("`manifest` must be an object, an array, or a string of JSON"),
    };
    let outcome = of_text("manifest.tools.json", &text)?;
    let is_judged = outcome.project.captures().next().is_some() || !outcome.project.problems.is_empty();
    ensure!(is_judged, "`manifest` holds no list of tools");
    Ok(outcome)
}

/// Text that holds nothing to judge is an error, since a pass would be taken for a verdict on it.
fn of_text(name: &str, text: &str) -> anyhow::Result<Outcome> {
    ensure!(Path::new(name).file_name().is_some() && name != "-", "`file_name` must name a file");
    let inputs = vec![Input::in_memory(&name.replace('\\', "/"), text.as_bytes())];
    let outcome = remote::scan_inputs(&Options { inputs, ..Options::default() })?;
    let project = &outcome.project;
    let is_judged = !project.files.is_empty() || project.problems.iter().any(|problem| problem.fatal);
    ensure!(is_judged, "that holds no MCP config or list of tools");
    Ok(outcome)
}
