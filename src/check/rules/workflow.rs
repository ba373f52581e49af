//! W01.

use super::{Check, Rule, Sink};
use crate::model::File;
use crate::support::severity::Severity::{High, Low, Medium};

pub static RULE: Rule = Rule {
    code: "W01",
    name: "open-agent-workflow",
    summary: "Anyone can start an agent in CI with text of their own.",
    why: "An issue or a comment is an order to the agent that reads it. With a shell, its author gets whatever the job \
        holds. This covers the Claude, Codex, Gemini, Copilot and opencode actions and CLIs.",
    levels: &[
        (
            High,
            "it can also run any command, and its job can write code or packages, or holds other secrets than the model's key",
        ),
        (Medium, "it can also run any command"),
        (Low, "it has only a short list of tools"),
    ],
    fix: "Let only people with write access start it, or give it a short list of tools and a read-only token.",
    silent: "A job behind the action's own check for write access, `author_association`, a label, an actor's name or an \
        environment. Template injection and unpinned actions are left to a workflow linter such as zizmor.",
    cwe: 1427,
    owasp: 6,
    checks: &[Check::File(check)],
};

fn check(file: &File, out: &mut Sink) {
    for agent in file.config.iter().flat_map(|config| &config.agents) {
        let legs: Vec<_> = [&agent.open, &agent.shell, &agent.rights].into_iter().map_while(Option::as_ref).collect();
        let Some(severity) = legs.len().checked_sub(1).map(|more| [Low, Medium, High][more]) else { continue };
        let said: Vec<&str> = legs.iter().map(|leg| leg.says.as_str()).collect();
        let message = format!("job `{}` runs {}: {}", agent.job, agent.agent, said.join("; "));
        let finding = out.add(severity, &legs[0].place, message).key(&agent.job).evidence(said.iter().skip(2));
        legs.iter().for_each(|leg| _ = finding.related(&leg.place, &leg.says));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::severities;

    #[test]
    fn each_leg_raises_the_severity_and_a_guard_silences_it() {
        let claude = |inputs: &str| format!("{{uses: anthropics/claude-code-action@v1, with: {{{inputs}}}}}");
        let (open, cli) = ("allowed_non_write_users: '*'", "{run: 'gemini -y -p \"${{ github.event.issue.body }}\"'}");
        let shell = claude(&format!("{open}, claude_args: --allowedTools Bash"));
        for (job, step, expected) in [
            ("permissions: {contents: write}", shell.as_str(), &[High][..]),
            ("env: {A: '${{ secrets.NPM_TOKEN }}'}", cli, &[High]),
            ("env: {A: '${{ secrets.GEMINI_API_KEY }}'}", cli, &[Medium]),
            ("permissions: write-all", &claude(open), &[Low]),
            ("permissions: write-all", &claude("claude_args: --allowedTools Bash"), &[]),
            ("environment: review", &shell, &[]),
            ("needs: gate", cli, &[]),
        ] {
            let gate = "gate: {if: github.event.issue.author_association == 'OWNER'}";
            let workflow = format!("on: [issues]\njobs:\n  {gate}\n  a:\n    {job}\n    steps:\n      - {step}\n");
            assert_eq!(severities("W01", &[(".github/workflows/a.yml", &workflow)]), expected, "{workflow}");
        }
    }
}
