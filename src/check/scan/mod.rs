//! One scan: discover, read, check, compare with the base, apply the policy.

mod compare;
mod history;
mod judge;
mod policies;
mod sessions;
mod sources;

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

pub use sources::{Source, Sources};

use crate::check::drift::Approvals;
use crate::check::policy::{FailOn, Ignore, Policy};
use crate::check::rules;
use crate::check::rules::Context;
use crate::check::rules::{Finding, State};
use crate::detect::advisories::Advisories;
use crate::detect::safe::Masker;
use crate::model::{Capture, MAX_NAME_BYTES, NAME_TOO_LONG, Project};
use crate::repo::discover::{Found, Input, Role, Scope};
use crate::support::clock::today;
use crate::support::problem::Problem;

#[derive(Clone, Default)]
pub struct Options {
    pub fail_on: Option<FailOn>,
    pub exclude: Vec<String>,
    pub public_tools: Vec<String>,
    pub source: bool,
    pub staged: bool,
    pub diff_base: Option<String>,
    pub history: bool,
    /// Scan this commit in place of the work tree.
    pub commit: Option<String>,
    pub config: Option<PathBuf>,
    pub no_config: bool,
    /// Disregard `mcplatch.lock`, in which a repository could approve its own trifecta.
    pub no_lock: bool,
    pub policy_from: Option<String>,
    pub advisories: Arc<Advisories>,
    pub baselines: Vec<PathBuf>,
    /// Files that are not on disk, to scan beside the scope's.
    pub inputs: Vec<Input>,
}

impl Options {
    /// Whether a scan of the whole repository would find all that an ignore could cover.
    fn looks_for(&self, ignore: &Ignore) -> bool {
        let may_be_past = ignore.fingerprint.is_some() && rules::reports_secrets(ignore.rule);
        !self.staged
            && self.exclude.is_empty()
            && (self.history || !may_be_past)
            && (self.source || !rules::needs_source(ignore.rule))
    }
}

pub struct Outcome {
    pub scope: Scope,
    pub project: Project,
    /// The project before the change, under `--diff-base` or `--staged`.
    pub base: Option<Project>,
    pub approvals: Approvals,
    pub base_approvals: Approvals,
    /// New ones first, then worst first.
    pub findings: Vec<Finding>,
    pub fail_on: FailOn,
    /// Each ignore and each loosening of the policy that the change adds.
    pub policy_changes: Vec<String>,
    /// Knows every secret of the project, its base and its past.
    pub masker: Masker,
}

pub fn run(mut scope: Scope, options: &Options) -> anyhow::Result<Outcome> {
    let sources = Sources::open(&scope, options)?;
    let policies::Resolved { policy, changes, problems } = policies::resolve(&scope, &sources, options)?;
    scope.source = options.source;
    for pattern in &policy.exclude {
        scope.excludes.add(pattern)?;
    }
    for pattern in &options.exclude {
        scope.excludes.add(pattern).map_err(|error| anyhow::anyhow!("--exclude: {error}"))?;
    }

    let (mut found, base_files) = sources.files(&scope)?;
    found.inputs.extend(options.inputs.iter().cloned());

    found.problems.extend(problems);
    let mut project = prepare(found, &policy, options);
    let mut base = base_files.map(|found| prepare(found, &policy, options));
    let (approvals, base_approvals) =
        crate::check::drift::attach(&mut project, base.as_mut(), &scope, &sources, options);

    let context =
        |approvals| Context { advisories: Arc::clone(&options.advisories), servers: policy.servers.clone(), approvals };
    let (context, base_context) = (context(approvals), context(base_approvals));
    let mut findings = judge::findings(&project, &context, &policy);
    if let Some(base) = &base {
        compare::mark_existing(&mut findings, &project, &judge::findings(base, &base_context, &policy), base);
        compare::forgive_old_breakage(&mut project, base);
    }
    findings.extend(history::findings(&scope, &sources, options, &policy, &mut project, base.as_ref())?);
    judge::fingerprint(&mut findings, &scope);
    let mut stale =
        policy.ignore(&mut findings, &scope, today(), |ignore| scope.covers_root() && options.looks_for(ignore));
    stale.retain_mut(|finding| policy.grade(finding));
    judge::fingerprint(&mut stale, &scope);
    findings.extend(stale);
    judge::sort(&mut findings);
    project.problems.sort_by(|a, b| {
        (&a.path, a.position.map(|at| at.line), &a.message).cmp(&(&b.path, b.position.map(|at| at.line), &b.message))
    });
    project.problems.dedup_by(|a, b| (&a.path, a.position, &a.message) == (&b.path, b.position, &b.message));

    let fail_on = options.fail_on.or(policy.fail_on).unwrap_or(FailOn::DEFAULT);
    let masker = crate::model::masker_of(std::iter::once(&project).chain(&base));
    Ok(Outcome {
        scope,
        project,
        base,
        approvals: context.approvals,
        base_approvals: base_context.approvals,
        findings,
        fail_on,
        policy_changes: changes,
        masker,
    })
}

impl Outcome {
    pub fn blocks(&self, finding: &Finding) -> bool {
        finding.state == State::New && self.fail_on.is_met_by(finding.severity)
    }
}

fn prepare(found: Found, policy: &Policy, options: &Options) -> Project {
    let mut project = read(found.inputs);
    project.problems.extend(found.problems);
    let captures = project.files.iter_mut().flat_map(|file| &mut file.captures);
    captures.for_each(|capture| crate::read::classify::mind_siblings(&mut capture.tools));
    let is_public = |name: &str| policy.public_tools.iter().chain(&options.public_tools).any(|public| public == name);
    let tools = project.files.iter_mut().flat_map(|file| &mut file.captures).flat_map(|capture| &mut capture.tools);
    tools.filter(|tool| is_public(&tool.name)).for_each(|tool| tool.profile.legs.private = false);
    sessions::group(&mut project);
    project
}

/// The model of some inputs, with no policy.
pub fn load(inputs: Vec<Input>) -> Project {
    prepare(Found { inputs, problems: Vec::new() }, &Policy::default(), &Options::default())
}

fn read(inputs: Vec<Input>) -> Project {
    let (code, others): (Vec<_>, Vec<_>) = inputs.into_iter().partition(|input| input.role == Role::Code);
    let mut project = Project::default();
    let read: Vec<(_, Option<Problem>)> = others.into_par_iter().map(|input| crate::read::file(&input)).collect();
    for (file, problem) in read {
        project.files.extend(file);
        project.problems.extend(problem);
    }
    if !code.is_empty() {
        let (files, problems) = crate::read::source::read(code);
        project.files.extend(files);
        project.problems.extend(problems);
    }
    let has_overlong_name = |capture: &mut Capture| {
        capture.server.len() > MAX_NAME_BYTES || capture.tools.iter().any(|tool| tool.name.len() > MAX_NAME_BYTES)
    };
    for file in &mut project.files {
        let refused = file.captures.extract_if(.., has_overlong_name);
        project.problems.extend(
            refused.map(|capture| Problem { fatal: !file.sample, ..Problem::error(capture.path(), NAME_TOO_LONG) }),
        );
    }
    project.files.sort_by(|a, b| a.path().cmp(b.path()));
    project
}
