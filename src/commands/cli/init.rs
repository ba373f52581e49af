//! `mcplatch init`.

mod ci;
mod files;
mod hook;
mod insert;
mod pre_commit;
mod upstream;

use std::path::Path;

use self::files::Done;
use self::upstream::Upstream;
use super::Exit;
use crate::check::policy;
use crate::report::output;

#[derive(clap::Args)]
pub struct Args {
    /// The repository that CI and pre-commit take mcplatch from, such as your fork. Without it, no CI job is written
    #[arg(long, value_name = "URL")]
    repository: Option<String>,
    /// Its tag or commit
    #[arg(long, value_name = "REF", default_value = concat!("v", env!("CARGO_PKG_VERSION")))]
    rev: String,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let upstream = args.repository.map(|url| Upstream::new(&url, &args.rev)).transpose()?;
    let (upstream, root) = (upstream.as_ref(), super::scope(&[])?.root);
    let (platform, manager) = (ci::Platform::of(&root), hook::Manager::of(&root));
    let (mut exit, mut changed) = (Exit::Passed, false);
    // One file that cannot be written does not stop the others.
    for result in [platform.set_up(&root, upstream), manager.set_up(&root, upstream), policy(&root)] {
        changed |= matches!(result, Ok(Done::Created(_) | Done::Extended(_)));
        match result {
            Ok(done) => output::print(&format!("{done}\n"))?,
            Err(error) => {
                format!("error: {error:#}").lines().for_each(output::log);
                exit = Exit::Error;
            }
        }
    }
    if changed {
        output::print(&next_steps(upstream, platform, manager))?;
    } else if exit == Exit::Passed {
        output::print("\nNothing was changed.\n")?;
    }
    Ok(exit)
}

fn policy(root: &Path) -> anyhow::Result<Done> {
    let path = policy::PATHS.into_iter().find(|path| files::exists(&root.join(path))).unwrap_or(policy::PATHS[0]);
    files::create(root, path, include_str!("init/policy.txt"))
}

fn next_steps(upstream: Option<&Upstream>, platform: ci::Platform, manager: hook::Manager) -> String {
    let source = match upstream {
        Some(upstream) => upstream.fill(
            "Check that {url} has {rev} and is a source that you trust:\n     \
            these files run its code. A commit id is a safer pin than a tag.",
        ),
        None => "Run `mcplatch init --repository URL` for the CI job. URL holds your copy of mcplatch.".to_owned(),
    };
    let scan = "Run `mcplatch` to see today's findings. They will not block a commit or a merge.";
    let steps = [&source, scan, manager.next_step(upstream.is_some()), platform.next_step()];
    (1..).zip(steps).fold("\nNext:\n".to_owned(), |text, (number, step)| format!("{text}  {number}. {step}\n"))
}
