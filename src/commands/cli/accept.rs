//! `mcplatch accept`.

use std::path::PathBuf;

use anyhow::{Context, anyhow, bail, ensure};
use jiff::civil::Date;

use super::Exit;
use super::gate::GateArgs;
use crate::check::policy::{self, accept::Acceptance};
use crate::check::rules::{Finding, State};
use crate::check::scan::{self, Options, Outcome};
use crate::repo::sources::Mode;
use crate::report::output;
use crate::support::clock::today;
use crate::support::phrases::count;
use crate::support::syntax;

const SHORTEST_PREFIX: usize = 4;

#[derive(clap::Args)]
pub struct Args {
    /// A finding's fingerprint, or its first characters
    #[arg(value_name = "FINGERPRINT", required_unless_present = "all")]
    fingerprints: Vec<String>,
    /// Accept every finding that fails the run, except secrets
    #[arg(long)]
    all: bool,
    /// Why it is acceptable, for whoever reviews the policy
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// The last day on which it applies, as YYYY-MM-DD [default: never, or the latest that the organisation allows]
    #[arg(long, value_name = "DATE")]
    expires: Option<Date>,
    /// Look for the findings as `scan --staged` does
    #[arg(long)]
    staged: bool,
    /// Look for the findings as `scan --diff-base REF` does
    #[arg(long, value_name = "REF")]
    diff_base: Option<String>,
    /// Look for the findings as `scan --history` does
    #[arg(long)]
    history: bool,
    #[command(flatten)]
    gate: GateArgs,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let reason = args.reason.trim();
    ensure!(!reason.is_empty(), "--reason must say why");
    ensure!(args.expires.is_none_or(|date| date >= today()), "--expires: that day has passed");
    let mode = Mode { staged: args.staged, diff_base: args.diff_base.clone(), parent: None };
    let options = Options { mode, history: args.history, ..args.gate.options()? };
    let mut scope = super::scope(&[])?;
    scope.paths = vec![scope.root.clone()];
    let _turn = output::take_turn(&scope.root);
    let outcome = scan::run(scope, &options)?;
    let exit = super::log_problems(&outcome);
    ensure!(
        outcome.masker.name(reason).unescaped() == crate::detect::safe::without_home(reason),
        "--reason holds a secret"
    );

    let acceptance = Acceptance { reason, expires: args.expires.or(outcome.limits.last_day(today())) };
    let (accepted, left) = chosen(&args, &acceptance, &outcome).context("nothing was accepted")?;
    let line = |finding: &Finding| format!("{} in {}: {}", finding.rule.code, finding.path(), finding.message);
    let mut text: String =
        accepted.iter().map(|finding| format!("accepted {}\n", outcome.masker.text(&line(finding)))).collect();
    for (finding, why) in &left {
        text += &format!(
            "left {} {}\n",
            &finding.fingerprint[..crate::report::SHORT_FINGERPRINT],
            outcome.masker.text(&format!("{}; {why}", line(finding)))
        );
    }
    let verdict = match accepted.is_empty() {
        true => "Nothing was accepted".to_owned(),
        false => {
            let path = write(&acceptance, &accepted, &outcome)?;
            let until = acceptance.expires.map(|date| format!(", until {date}")).unwrap_or_default();
            format!("Accepted {} in {}{until}", count(accepted.len(), "finding"), outcome.scope.display(&path))
        }
    };
    let rest = if left.is_empty() { String::new() } else { format!("; left {}", count(left.len(), "finding")) };
    output::print(&format!("{text}{verdict}{rest}.\n"))?;
    Ok(exit.max(if left.is_empty() { Exit::Passed } else { Exit::Failed }))
}

type Left<'a> = Vec<(&'a Finding, String)>;

/// The findings to accept, and those of `--all` that are left, each with why.
fn chosen<'a>(
    args: &Args,
    acceptance: &Acceptance,
    outcome: &'a Outcome,
) -> anyhow::Result<(Vec<&'a Finding>, Left<'a>)> {
    let refusal = |finding: &Finding| match finding.breaks_central_list {
        true => Some("a repository's ignore cannot lift the organisation's list".to_owned()),
        false => {
            let barred = finding.bar_to_ignores(outcome.has_base).filter(|_| finding.state == State::New);
            barred.map(str::to_owned).or_else(|| outcome.limits.refusal(finding.rule, acceptance.expires, today()))
        }
    };
    let mut named =
        args.fingerprints.iter().map(|prefix| with_fingerprint(prefix, outcome)).collect::<anyhow::Result<Vec<_>>>()?;
    if let Some((finding, why)) = named.iter().find_map(|finding| Some((finding, refusal(finding)?))) {
        bail!("{} cannot be accepted: {why}", finding.rule.code);
    }
    named.retain(|finding| finding.state != State::Ignored);
    let (mut accepted, mut left) = (Vec::new(), Vec::new());
    for finding in &outcome.findings {
        let by_name =
            || finding.secret.as_ref().map(|_| "revoke the secret, then accept it by its fingerprint".to_owned());
        if named.iter().any(|named| named.fingerprint == finding.fingerprint) {
            accepted.push(finding);
        } else if args.all && outcome.blocks(finding) {
            match refusal(finding).or_else(by_name) {
                Some(why) => left.push((finding, why)),
                None => accepted.push(finding),
            }
        }
    }
    Ok((accepted, left))
}

fn with_fingerprint<'a>(prefix: &str, outcome: &'a Outcome) -> anyhow::Result<&'a Finding> {
    let prefix = prefix.trim().to_ascii_lowercase();
    let is_one = (SHORTEST_PREFIX..=32).contains(&prefix.len()) && prefix.bytes().all(|byte| byte.is_ascii_hexdigit());
    ensure!(is_one, "a fingerprint is {SHORTEST_PREFIX} to 32 hexadecimal digits");
    let start = &prefix[..prefix.len().min(crate::report::SHORT_FINGERPRINT)];
    match outcome.findings.iter().filter(|finding| finding.fingerprint.starts_with(&prefix)).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        [] => bail!(
            "no finding's fingerprint starts with `{start}`; give the options of the scan that showed it, such as --diff-base or --packages"
        ),
        ref several => bail!("`{start}` starts the fingerprints of {} findings; give more of it", several.len()),
    }
}

fn write(acceptance: &Acceptance, findings: &[&Finding], outcome: &Outcome) -> anyhow::Result<PathBuf> {
    let paths = policy::PATHS.map(|path| outcome.scope.root.join(path));
    let path = paths.iter().find(|path| path.symlink_metadata().is_ok());
    let (bytes, path) = (path.map(std::fs::read).transpose(), path.unwrap_or(&paths[0]));
    let attempt = || {
        let bytes = bytes?.unwrap_or_default();
        let text = acceptance.written_into(&syntax::decode(&bytes), findings, outcome)?;
        let bytes = syntax::edited(&bytes, |_| text)
            .map_err(|_| anyhow!("its encoding cannot be written back exactly; save it as UTF-8"))?;
        ensure!(policy::parse("", &bytes).is_ok(), "it has a mistake, which `mcplatch scan` shows");
        output::write_atomically(path, &bytes)
    };
    attempt().with_context(|| format!("{} was left as it is", outcome.scope.display(path)))?;
    Ok(path.clone())
}
