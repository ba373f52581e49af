//! `mcplatch init`.

mod pre_commit;
mod upstream;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::Exit;
use crate::check::policy;
use crate::report::output;
use upstream::Upstream;

const WORKFLOWS: &str = ".github/workflows";
const WORKFLOW: &str = ".github/workflows/mcplatch.yml";
const HOOKS: &str = ".pre-commit-config.yaml";

#[derive(clap::Args)]
pub struct Args {
    /// The repository that the workflow and the hook take mcplatch from, such as your fork
    #[arg(long, value_name = "URL", default_value = env!("CARGO_PKG_REPOSITORY"))]
    repository: String,
    /// Its tag or commit
    #[arg(long, value_name = "REF", default_value = concat!("v", env!("CARGO_PKG_VERSION")))]
    rev: String,
}

enum Done {
    Created(&'static str),
    Extended(&'static str),
    Kept(String),
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let upstream = Upstream::new(&args.repository, &args.rev)?;
    let root = super::scope(&[])?.root;
    let (mut exit, mut changed) = (Exit::Passed, false);
    // One file that cannot be written does not stop the others.
    for result in [workflow(&root, &upstream), hook(&root, &upstream), policy(&root)] {
        changed |= matches!(result, Ok(Done::Created(_) | Done::Extended(_)));
        match result {
            Ok(Done::Created(path)) => output::print(&format!("created  {path}\n"))?,
            Ok(Done::Extended(path)) => output::print(&format!("added to {path}\n"))?,
            Ok(Done::Kept(path)) => output::print(&format!("kept     {}\n", crate::detect::safe::line(&path)))?,
            Err(error) => {
                format!("error: {error:#}").lines().for_each(output::log);
                exit = Exit::Error;
            }
        }
    }
    if changed {
        output::print(&upstream.fill(include_str!("init/next-steps.txt")))?;
    } else if exit == Exit::Passed {
        output::print("\nNothing was changed.\n")?;
    }
    Ok(exit)
}

fn workflow(root: &Path, upstream: &Upstream) -> anyhow::Result<Done> {
    let files = std::fs::read_dir(root.join(WORKFLOWS)).into_iter().flatten().flatten();
    let files = files.filter(|file| file.file_type().is_ok_and(|kind| kind.is_file()));
    let has_action = |text: String| text.lines().any(|line| upstream.is_used_by(line));
    let using = files.filter(|file| std::fs::read_to_string(file.path()).is_ok_and(has_action));
    if let Some(name) = using.map(|file| file.file_name()).min() {
        return Ok(Done::Kept(format!("{WORKFLOWS}/{}", name.display())));
    }
    let branch = serde_json::Value::from(default_branch(root).unwrap_or_else(|| "main".to_owned()));
    create(root, WORKFLOW, &upstream.fill(include_str!("init/workflow.txt")).replace("{branch}", &branch.to_string()))
}

fn default_branch(root: &Path) -> Option<String> {
    let repository = gix::open_opts(root, gix::open::Options::isolated()).ok()?;
    let named_by = |reference: &str, prefix: &str| {
        let reference = repository.find_reference(reference).ok()?;
        reference.target().try_name()?.to_string().strip_prefix(prefix).map(str::to_owned)
    };
    let exists = |name: &&str| repository.find_reference(format!("refs/heads/{name}").as_str()).is_ok();
    named_by("refs/remotes/origin/HEAD", "refs/remotes/origin/")
        .or_else(|| ["main", "master"].into_iter().find(exists).map(str::to_owned))
        .or_else(|| named_by("HEAD", "refs/heads/"))
}

fn hook(root: &Path, upstream: &Upstream) -> anyhow::Result<Done> {
    let path = root.join(HOOKS);
    let extend = || {
        let old = match path.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            found => {
                ensure!(found?.is_file(), "it is a link or a folder");
                Some(std::fs::read_to_string(&path)?)
            }
        };
        let Some(new) = pre_commit::with_hook(old.as_deref().unwrap_or_default(), upstream)? else {
            return Ok(Done::Kept(HOOKS.to_owned()));
        };
        output::write_atomically(&path, new.as_bytes())?;
        Ok(if old.is_some() { Done::Extended(HOOKS) } else { Done::Created(HOOKS) })
    };
    extend().map_err(|error| {
        let entry = pre_commit::entry(upstream, "  ");
        anyhow::anyhow!("{HOOKS} was left as it is: {error:#}\nAdd this under `repos:`\n{entry}")
    })
}

fn policy(root: &Path) -> anyhow::Result<Done> {
    let path = policy::PATHS.into_iter().find(|path| exists(&root.join(path))).unwrap_or(policy::PATHS[0]);
    create(root, path, include_str!("init/policy.txt"))
}

/// A link that leads nowhere exists too.
fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn create(root: &Path, name: &'static str, text: &str) -> anyhow::Result<Done> {
    let path = root.join(name);
    if exists(&path) {
        return Ok(Done::Kept(name.to_owned()));
    }
    let folder: PathBuf = path.ancestors().find_map(|folder| folder.canonicalize().ok()).context("no such folder")?;
    ensure!(folder.starts_with(root), "{name} was not written, since a link on its path leads out of the repository");
    output::write_atomically(&path, text.as_bytes()).map(|()| Done::Created(name))
}
