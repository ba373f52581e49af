//! The agents that a workflow runs: who can start each, what it can run, and what its job holds.

use std::collections::{HashMap, HashSet};

use super::job_condition::lets_stranger_in;
use super::{setting, strings};
use crate::detect::command::shell::Dialect;
use crate::detect::command::{Launch, Program};
use crate::model::{CiAgent, Consequence, Leg, Setting};
use crate::support::syntax::{self, Member, Node, Text};
use crate::support::words::{self, listed};

/// Events that anyone can cause, and that run with the repository's secrets.
const OPEN_EVENTS: &str = "issues issue_comment pull_request_target pull_request_review pull_request_review_comment \
    discussion discussion_comment";
/// The other activity types need a right in the repository.
const OPEN_TYPES: &str = "opened edited reopened created submitted synchronize ready_for_review";
const MODEL_WORDS: &str =
    "anthropic claude openai codex gemini google copilot opencode openrouter llm model bedrock vertex";
/// What a step that checks its user's rights is bound to mention.
const RIGHTS_CHECKS: &[&str] = &[
    "author_association",
    "ollaborator",
    "user-permission",
    "actor-permission",
    "embership",
    "has-permission",
    "repository-permission",
];

pub struct Workflow<'a> {
    root: &'a Node,
    /// Those that a stranger can cause.
    events: Vec<&'a Text>,
    jobs: HashMap<&'a str, &'a Node>,
}

impl<'a> Workflow<'a> {
    pub fn of(root: &'a Node) -> Self {
        let on = root.get("on");
        let is_open = |event: &&Member| {
            event.value.get("types").is_none_or(|types| strings(Some(types)).any(|kind| listed(OPEN_TYPES, kind)))
        };
        let with_types = on.into_iter().flat_map(Node::members).filter(is_open).map(|event| &event.key);
        let events = strings(on).chain(with_types).filter(|event| listed(OPEN_EVENTS, event)).collect();
        let jobs =
            root.get("jobs").into_iter().flat_map(Node::members).map(|job| (job.key.as_str(), &job.value)).collect();
        Self { root, events, jobs }
    }

    /// `settings` are those that the step's inputs and flags make.
    pub fn agent(&self, job: &Member, step: &Node, settings: &[Setting]) -> Option<CiAgent> {
        let Runner { agent, name, check, shell, reads_event } =
            step.text_of("uses").map_or_else(|| command(step), |action| of_action(action, step))?;
        let opens_shell = |setting: &&Setting| {
            matches!(
                setting.consequence,
                Consequence::ApprovesShell | Consequence::ApprovesInterpreter(_) | Consequence::PromptsOff { .. }
            )
        };
        let shell = shell.map(|flag| flag.place()).or_else(|| Some(settings.iter().find(opens_shell)?.place.clone()));
        let sees_text = reads_event
            || [&job.value]
                .into_iter()
                .chain(self.root.get("env"))
                .any(|node| mentions(node, &["github.event.", "GITHUB_EVENT_PATH", "toJSON(github"]));
        let event = self.events.iter().find(|event| sees_text && !self.is_guarded(&job.value, step, event));
        let open = event.and_then(|event| match check {
            Check::On => None,
            Check::Lifted(input) => {
                Some(Leg { place: input.place(), says: format!("anyone can start it through `{event}`") })
            }
            Check::Absent => Some(Leg { place: event.place(), says: format!("anyone can start it through `{event}`") }),
        });
        let shell = shell.map(|place| Leg { place, says: "it can run any command".to_owned() });
        Some(CiAgent {
            agent,
            job: job.key.to_string(),
            place: name.place(),
            open,
            shell,
            rights: self.rights(&job.value),
        })
    }

    /// A guard of a job that this one needs holds for it too.
    fn is_guarded(&self, job: &Node, step: &Node, event: &str) -> bool {
        let keeps_out = |node: &Node| {
            node.get("if").is_some_and(|test| {
                test.flag() == Some(false) || test.text().is_some_and(|test| !lets_stranger_in(test, event))
            })
        };
        let (mut pending, mut seen) = (vec![job], HashSet::new());
        while let Some(current) = pending.pop() {
            let steps = current.get("steps").map(Node::items).unwrap_or_default();
            let mut earlier = steps.iter().take_while(|other| !std::ptr::eq(*other, step));
            if keeps_out(current)
                || current.get("environment").is_some()
                || earlier.any(|other| mentions(other, RIGHTS_CHECKS))
            {
                return true;
            }
            let needs = strings(current.get("needs")).filter(|name| seen.insert(name.as_str()));
            pending.extend(needs.filter_map(|name| self.jobs.get(name.as_str())));
        }
        keeps_out(step)
    }

    fn rights(&self, job: &Node) -> Option<Leg> {
        let permissions = job.get("permissions").or(self.root.get("permissions"));
        let all = permissions
            .and_then(Node::text)
            .filter(|all| all.as_str() == "write-all")
            .map(|all| (all, "write-all".to_owned()));
        let writes = |scope: &&Member| {
            listed("contents packages actions workflows", &scope.key)
                && scope.value.text().is_some_and(|right| right.as_str() == "write")
        };
        let scope =
            || permissions?.members().iter().find(writes).map(|scope| (&scope.key, format!("{}: write", scope.key)));
        if let Some((at, right)) = all.or_else(scope) {
            return Some(Leg { place: at.place(), says: format!("its job has `{right}`") });
        }
        let mut found = None;
        for node in [job].into_iter().chain(self.root.get("env")) {
            node.walk(&mut |key, value| {
                found = found.take().or_else(|| other_secret(key.map_or("", Text::as_str), value.text()?))
            });
        }
        found
    }
}

/// A secret in this value that is neither a model's key nor the job's own token.
fn other_secret(key: &str, value: &Text) -> Option<Leg> {
    let is_models = |name: &str| words::split(name).iter().any(|word| listed(MODEL_WORDS, word));
    let names = value
        .split("secrets.")
        .skip(1)
        .filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next());
    let name = names
        .filter(|_| value.contains("${{"))
        .find(|name| !name.eq_ignore_ascii_case("GITHUB_TOKEN") && !is_models(name) && !is_models(key))?;
    Some(Leg { place: value.locate(name).place(), says: format!("its job holds the secret `{name}`") })
}

fn mentions(node: &Node, words: &[&str]) -> bool {
    let mut found = false;
    node.walk(&mut |_, value| found |= value.text().is_some_and(|text| words.iter().any(|word| text.contains(word))));
    found
}

/// An action's own check that its user can write to the repository.
enum Check {
    On,
    Lifted(Text),
    Absent,
}

struct Runner {
    agent: &'static str,
    name: Text,
    check: Check,
    /// What lets it run any command, where no permission rule says so.
    shell: Option<Text>,
    /// It puts the event's text before the model by itself.
    reads_event: bool,
}

fn of_action(action: &Text, step: &Node) -> Option<Runner> {
    let input = |name| step.get("with")?.text_of(name);
    let check =
        |name| input(name).filter(|users| users.trim() == "*").map_or(Check::On, |users| Check::Lifted(users.clone()));
    let (agent, check, shell) = match action.split('@').next()? {
        name if name.ends_with("claude-code-base-action") || name.ends_with("claude-code-action/base-action") => {
            ("Claude", Check::Absent, None)
        }
        name if name.ends_with("/claude-code-action") => ("Claude", check("allowed_non_write_users"), None),
        name if name.ends_with("/codex-action") => {
            let is_free = |value: &&Text| ["danger", "unsafe", "--yolo"].iter().any(|word| value.contains(word));
            (
                "Codex",
                check("allow-users"),
                ["sandbox", "safety-strategy", "codex-args"].into_iter().filter_map(input).find(is_free),
            )
        }
        name if name.ends_with("/run-gemini-cli") => {
            ("Gemini", Check::Absent, Some(action).filter(|_| gemini_has_shell(input("settings"))))
        }
        name if name.ends_with("opencode/github") => ("opencode", Check::On, Some(action)),
        _ => return None,
    };
    let reads_event = agent == "Claude" && input("prompt").is_none() && input("prompt_file").is_none();
    Some(Runner { agent, name: action.clone(), check, shell: shell.cloned(), reads_event })
}

/// The action always passes `--yolo`, so only a list of tools keeps the shell from it.
fn gemini_has_shell(settings: Option<&Text>) -> bool {
    let Some(settings) = settings else { return true };
    let Some(root) = syntax::embedded_json(&settings.trimmed()) else { return !settings.contains("core") };
    let list = |keys: [&str; 2]| keys.iter().find_map(|key| setting(&root, key));
    let has_shell = |list: &Node| strings(Some(list)).any(|tool| listed("run_shell_command ShellTool", tool));
    list(["tools.core", "coreTools"]).is_none_or(has_shell)
        && !list(["tools.exclude", "excludeTools"]).is_some_and(has_shell)
}

fn command(step: &Node) -> Option<Runner> {
    let script = step.text_of("run").filter(|script| {
        ["claude", "codex", "gemini", "copilot", "opencode"].iter().any(|name| script.contains(name))
    })?;
    let runners = Launch::of_line(script, Dialect::Posix)
        .programs
        .iter()
        .filter_map(|program| of_program(program, step))
        .collect::<Vec<_>>();
    runners.into_iter().rev().max_by_key(|runner| runner.shell.is_some())
}

fn of_program(program: &Program, step: &Node) -> Option<Runner> {
    let name = program
        .packages
        .first()
        .map_or(program.name.as_str(), |package| package.name.rsplit('/').next().unwrap_or_default());
    let (agent, flags) = match name {
        "claude" | "claude-code" => ("Claude", "--dangerously-skip-permissions bypassPermissions"),
        "codex" => ("Codex", "--yolo --dangerously-bypass-approvals-and-sandbox danger-full-access"),
        "gemini" | "gemini-cli" => ("Gemini", "--yolo -y yolo run_shell_command"),
        "copilot" => ("Copilot", "--yolo --allow-all --allow-all-tools shell shell(*)"),
        "opencode" | "opencode-ai" => ("opencode", if mentions(step, &["\"deny\""]) { "" } else { "run" }),
        _ => return None,
    };
    if program
        .arguments
        .first()
        .is_some_and(|first| listed("--version -v --help mcp auth login plugin extensions config github", first))
    {
        return None;
    }
    let is_denied = |at: usize| at > 0 && program.arguments[at - 1].contains("deny");
    let opens = |(at, word): &(usize, &Text)| listed(flags, word.rsplit('=').next().unwrap_or(word)) && !is_denied(*at);
    let shell = program.arguments.iter().enumerate().find(opens).map(|(_, flag)| flag.clone());
    Some(Runner { agent, name: program.word.clone(), check: Check::Absent, shell, reads_event: false })
}
