//! The CI job, on whichever platform hosts the repository.

use std::path::Path;

use anyhow::{Context, ensure};

use super::files::{self, Done, runs_mcplatch};
use super::{Upstream, insert};
use crate::support::syntax::{Node, Syntax};

const WORKFLOWS: &str = ".github/workflows";
const WORKFLOW: &str = ".github/workflows/mcplatch.yml";
const PIPELINE: &str = ".gitlab-ci.yml";

const IN_MERGE_REQUESTS: &str = r#"  - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  # The merge request's widget compares with a report of the target branch.
  - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  - if: $CI_COMMIT_BRANCH && $CI_COMMIT_REF_PROTECTED == "true""#;
const ON_BRANCHES: &str = r#"  # Once the other jobs run for `merge_request_event`, add a rule for it here.
  - if: $CI_COMMIT_BRANCH"#;

#[derive(Clone, Copy)]
pub enum Platform {
    GitHub,
    GitLab,
}

impl Platform {
    pub fn of(root: &Path) -> Self {
        let host = origin_host(root).unwrap_or_default();
        let has_pipeline = files::exists(&root.join(PIPELINE));
        let has_workflows = host.contains("github") && root.join(WORKFLOWS).is_dir();
        if host.contains("gitlab") || has_pipeline && !has_workflows { Self::GitLab } else { Self::GitHub }
    }

    pub fn set_up(self, root: &Path, upstream: Option<&Upstream>) -> anyhow::Result<Done> {
        match self {
            Self::GitHub => workflow(root, upstream),
            Self::GitLab => pipeline(root, upstream),
        }
    }

    pub fn next_step(self) -> &'static str {
        match self {
            Self::GitHub => "Commit the files, and make `mcplatch` a required check of the default branch.",
            Self::GitLab => "Commit the files, and switch on \"Pipelines must succeed\" for merge requests.",
        }
    }
}

fn workflow(root: &Path, upstream: Option<&Upstream>) -> anyhow::Result<Done> {
    let action = upstream.and_then(Upstream::action);
    let files = std::fs::read_dir(root.join(WORKFLOWS)).into_iter().flatten().flatten();
    let files = files.filter(|file| file.file_type().is_ok_and(|kind| kind.is_file()));
    let has_action = |text: String| text.lines().any(|line| uses_action(line, action));
    let using = files.filter(|file| std::fs::read_to_string(file.path()).is_ok_and(has_action));
    if let Some(name) = using.map(|file| file.file_name()).min() {
        return Ok(Done::Kept(format!("{WORKFLOWS}/{}", name.display())));
    }
    let Some(upstream) = upstream else { return Ok(Done::NeedsAddress(WORKFLOW)) };
    // A workflow names an action without its host, so that on GitHub the same name would be a stranger's.
    let on_github = origin_host(root).is_some_and(|host| host == "github.com");
    let elsewhere = format!("{WORKFLOW} was not written: an action has to come from OWNER/NAME on the same GitHub");
    let action = action.context(elsewhere.clone())?;
    ensure!(!upstream.host().contains("gitlab") && (!on_github || upstream.host() == "github.com"), elsewhere);
    let branch = serde_json::Value::from(default_branch(root).unwrap_or_else(|| "main".to_owned()));
    let text = upstream.fill(include_str!("workflow.txt")).replace("{action}", action);
    files::create(root, WORKFLOW, &text.replace("{branch}", &branch.to_string()))
}

/// Whether a workflow's line runs this action, or another owner's copy of it.
fn uses_action(line: &str, own: Option<&str>) -> bool {
    let step = line.trim_start_matches([' ', '-']).strip_prefix("uses:").and_then(|step| step.split_once('@'));
    step.is_some_and(|(action, _)| action.ends_with("/mcplatch") || own.is_some_and(|own| action.ends_with(own)))
}

fn pipeline(root: &Path, upstream: Option<&Upstream>) -> anyhow::Result<Done> {
    let Some(upstream) = upstream else { return Ok(Done::NeedsAddress(PIPELINE)) };
    let job = |stage: &str, rules: &str| {
        upstream.fill(include_str!("gitlab.txt")).replace("{rules}", rules).replace("{stage}", stage)
    };
    let by_hand = format!("Add this:\n{}", insert::nested(&["mcplatch"], &job("test", IN_MERGE_REQUESTS)));
    files::extend(root, PIPELINE, &by_hand, |text| {
        if runs_mcplatch(text) {
            return Ok(None);
        }
        let config = insert::parse(text, Syntax::Yaml)?.pop();
        let get = |key| config.as_ref().and_then(|config| config.get(key));
        let stages = get("stages").map(Node::items).unwrap_or_default().iter().filter_map(Node::text);
        let stages: Vec<&str> = stages.map(|stage| stage.as_str()).filter(|stage| !stage.starts_with('.')).collect();
        let stage = stages.first().filter(|_| !stages.contains(&"test"));
        let stage = stage.map_or_else(|| "test".to_owned(), |stage| serde_json::Value::from(*stage).to_string());
        // A merge request pipeline of this job alone would decide the merge in place of the branch's own pipeline.
        let on_branches =
            config.is_some() && get("include").is_none() && !text.to_lowercase().contains("merge_request");
        let job = job(&stage, if on_branches { ON_BRANCHES } else { IN_MERGE_REQUESTS });
        insert::mapping(text, Syntax::Yaml, &["mcplatch"], &job).map(Some)
    })
}

fn origin_host(root: &Path) -> Option<String> {
    let address = crate::repo::git::Repository::open(&root.join(".git")).ok()?.origin()?;
    let authority = address.split_once("://").map_or(&*address, |(_, rest)| rest).split('/').next()?;
    Some(authority.rsplit('@').next()?.split(':').next()?.to_lowercase())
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
