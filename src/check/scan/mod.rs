//! One scan: discover, read, check, compare with the base, apply the policy.

mod compare;
mod gaps;
mod history;
mod judge;
mod package_findings;
mod packages;
mod policies;
mod sides;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use crate::check::drift::{self, Approvals, Locks};
use crate::check::policy::{FailOn, Ignore, Limits};
use crate::check::rules;
use crate::check::rules::Context;
use crate::check::rules::{Finding, State};
use crate::detect::advisories::Advisories;
use crate::detect::safe::Masker;
use crate::model::Project;
use crate::repo::code_owners::CodeOwners;
use crate::repo::discover::{Input, Scope};
use crate::repo::sources::{Mode, Sources};
use crate::support::clock::today;
use crate::support::problem::Problem;

#[derive(Clone, Default)]
pub struct Options {
    pub fail_on: Option<FailOn>,
    pub exclude: Vec<String>,
    pub public_tools: Vec<String>,
    pub source: bool,
    /// Also read each entry's package, which takes the network.
    pub packages: bool,
    pub mode: Mode,
    pub history: bool,
    pub no_ignore: bool,
    pub verbose: bool,
    /// A repository's ignores apply, and nothing else in its policy that asks for less.
    pub is_audit: bool,
    /// What a fleet's list, or the user, calls the repository.
    pub repository: Option<String>,
    /// Also read CODEOWNERS.
    pub owners: bool,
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
        !self.mode.staged
            && self.exclude.is_empty()
            && (self.history || !may_be_past)
            && (self.source || !rules::needs_source(ignore.rule))
            && (self.packages || ignore.rule.code != "CF19")
    }
}

pub struct Outcome {
    pub scope: Scope,
    pub project: Project,
    /// Under `--diff-base` or `--staged`.
    pub has_base: bool,
    /// The project before the change, unless that is the same.
    pub base: Option<Project>,
    pub approvals: Approvals,
    pub base_approvals: Approvals,
    /// New ones first, then worst first.
    pub findings: Vec<Finding>,
    pub fail_on: FailOn,
    /// Each ignore and each loosening of the policy that the change adds.
    pub policy_changes: Vec<String>,
    pub limits: Limits,
    pub owners: CodeOwners,
    /// Knows every secret of the project, its base and its past.
    pub masker: Masker,
}

pub fn run(scope: Scope, options: &Options) -> anyhow::Result<Outcome> {
    let sources = Sources::open(&scope, &options.mode)?;
    let mut outcome = against_base(scope.clone(), &sources, options)?;
    if options.mode.staged && options.mode.diff_base.is_none() {
        for parent in sources.repository()?.merge_heads() {
            let options = Options { mode: Mode { parent: Some(parent), ..options.mode.clone() }, ..options.clone() };
            let other = against_base(scope.clone(), &Sources::open(&scope, &options.mode)?, &options)?;
            compare::excuse_what_parent_has(&mut outcome, &other);
        }
    }
    judge::sort(&mut outcome.findings);
    Ok(outcome)
}

fn against_base(mut scope: Scope, sources: &Sources, options: &Options) -> anyhow::Result<Outcome> {
    let policies::Resolved { policy, changes, problems } = policies::resolve(&scope, sources, options)?;
    (scope.source, scope.no_ignore, scope.verbose) = (options.source, options.no_ignore, options.verbose);
    for pattern in &options.exclude {
        scope.flag_excludes.add(pattern).map_err(|error| anyhow::anyhow!("--exclude: {error}"))?;
    }
    policy.exclude.iter().chain(&options.exclude).try_for_each(|pattern| scope.excludes.add(pattern))?;
    let locks = Locks::read(&scope, sources, options.no_lock);
    let (mut project, base) = sides::read(&scope, sources, &locks, options);
    let is_own_base = matches!(base, sides::Base::Same);
    let mut base = if let sides::Base::Other(base) = base { Some(*base) } else { None };
    project.problems.extend(problems);
    if options.packages && !is_own_base {
        packages::join(&mut project, base.as_mut())?;
    }
    let public: HashSet<&str> = policy.public_tools.iter().chain(&options.public_tools).map(String::as_str).collect();
    std::iter::once(&mut project).chain(&mut base).for_each(|side| mark_public(side, &public));
    let (approvals, base_approvals) = drift::attach(&mut project, base.as_mut(), &scope, locks, &options.baselines);
    let context =
        |approvals| Context { advisories: Arc::clone(&options.advisories), servers: policy.servers.clone(), approvals };
    let (context, base_context) = (context(approvals), context(base_approvals));

    let (mut findings, of_base) =
        judge::findings((&project, &context), base.as_ref().map(|base| (base, &base_context)), &policy);
    if let Some(base) = &base {
        compare::mark_existing(&mut findings, &project, &of_base, base);
    }
    findings.iter_mut().filter(|_| is_own_base).for_each(|finding| finding.state = State::Existing);
    judge::fingerprint(&mut findings, &scope);
    let past = history::Past::read(&scope, sources, options, &mut project)?;
    let mut past =
        past.findings(&mut findings, (&project, base.as_ref().or(is_own_base.then_some(&project))), &policy, &scope);
    judge::fingerprint(&mut past, &scope);
    findings.extend(past);
    let fail_on = options.fail_on.or(policy.fail_on).unwrap_or(FailOn::DEFAULT);
    let looked_for = |ignore: &Ignore| scope.covers_root() && options.looks_for(ignore);
    let mut stale = policy.ignore(&mut findings, &scope, today(), fail_on, looked_for);
    stale.retain_mut(|finding| policy.grade(finding));
    judge::fingerprint(&mut stale, &scope);
    findings.extend(stale);

    let owners = match options.owners {
        true => CodeOwners::read(&sources.finder(&scope, &sources.head), &mut project.problems),
        false => CodeOwners::default(),
    };
    let (policy_changes, limits) = (changes.in_words(&findings, &scope), policy.limits);
    let unread = gaps::judge(&project, base.as_ref().or(is_own_base.then_some(&project)));
    project.problems.extend(unread);
    let order = |problem: &Problem| (problem.path.clone(), problem.position.map(|at| at.line), problem.message.clone());
    project.problems.sort_by_cached_key(|problem| (order(problem), !problem.fatal));
    project.problems.dedup_by_key(|problem| order(problem));
    let masker = crate::model::masker_of(std::iter::once(&project).chain(&base));
    let (approvals, base_approvals) = (context.approvals, base_context.approvals);
    Ok(Outcome {
        has_base: sources.base.is_some(),
        scope,
        project,
        base,
        approvals,
        base_approvals,
        findings,
        fail_on,
        policy_changes,
        limits,
        owners,
        masker,
    })
}

impl Outcome {
    pub fn blocks(&self, finding: &Finding) -> bool {
        finding.state == State::New && self.fail_on.is_met_by(finding.severity)
    }
}

fn mark_public(project: &mut Project, names: &HashSet<&str>) {
    let tools = project.files.iter_mut().flat_map(|file| &mut file.captures).flat_map(|capture| &mut capture.tools);
    tools.filter(|tool| names.contains(tool.name.as_str())).for_each(|tool| tool.profile.legs.private = false);
}
