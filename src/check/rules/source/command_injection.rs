use super::flows::{Judgement, report, says};
use crate::check::rules::{Check, Rule};
use crate::model::Tool;
use crate::model::flow::{Flow, Hazard};
use crate::support::severity::Severity::{Critical, Low};

pub static RULE: Rule = Rule {
    code: "I01",
    name: "command-injection",
    summary: "A tool's argument reaches a shell.",
    why: "A model fills in the argument, and any text that the model has read can steer it. With `;` or `$(…)` in \
          the value, that text runs commands with the server's rights.",
    levels: &[
        (Critical, "Nothing quotes or tests the value on the way."),
        (Low, "The value is quoted or tested on the way, or running any command is the tool's stated job."),
    ],
    fix: "Start the program with a list of arguments and no shell, or quote the value.",
    silent: "An argument vector without a shell; numbers, switches and enums. It needs `--source`.",
    cwe: 78,
    owasp: 5,
    checks: &[Check::Project(|project, sink| report(&JUDGEMENT, project, sink))],
};

static JUDGEMENT: Judgement = Judgement {
    hazard: Hazard::Shell,
    severity: Critical,
    target: "a shell",
    stated_job: (runs_any_command, "Run this server in a sandbox, and never approve this tool in advance."),
};

fn runs_any_command(tool: &Tool, flow: &Flow) -> bool {
    let about = format!("{} {}", tool.name, tool.description());
    let takes_command = says(&flow.argument, "command cmd cmdline script");
    says(&about, "run exec execute start spawn shell terminal bash")
        && (takes_command || flow.leads && says(&about, "command shell terminal bash"))
}

#[cfg(test)]
mod tests {
    use super::super::flows::on_python;
    use super::*;

    fn judge(signature: &str, body: &str) -> Vec<crate::support::severity::Severity> {
        on_python("I01", signature, "Shows the log.", body)
    }

    #[test]
    fn an_argument_in_a_shell_string_is_critical() {
        assert_eq!(judge("log(branch: str)", "subprocess.run(f'git log {branch}', shell=True)"), [Critical]);
        assert_eq!(judge("log(branch: str)", "subprocess.run(['sh', '-c', 'git log %s' % branch])"), [Critical]);
        assert_eq!(judge("log(branch: str)", "if not branch: return\nos.system('git log ' + branch)"), [Critical]);
    }

    #[test]
    fn a_check_or_the_stated_job_is_low() {
        assert_eq!(judge("log(branch: str)", "os.system('git log ' + shlex.quote(branch))"), [Low]);
        assert_eq!(
            judge("log(branch: str)", "if branch not in KNOWN: raise Bad\nos.system('git log ' + branch)"),
            [Low]
        );
        assert_eq!(on_python("I01", "terminal(command: str)", "Runs a command.", "os.system(command)"), [Low]);
    }

    #[test]
    fn a_check_of_another_argument_does_not_count() {
        assert_eq!(judge("log(a: str, b: str)", "if a not in KNOWN: raise Bad\nos.system('git log ' + b)"), [Critical]);
    }

    #[test]
    fn vectors_and_numbers_are_silent() {
        assert_eq!(judge("log(branch: str)", "subprocess.run(['git', 'log', branch])"), []);
        assert_eq!(judge("log(branch: str)", "subprocess.run(['sh', '-c', 'git log \"$0\"', branch])"), []);
        assert_eq!(judge("log(count: int)", "os.system(f'git log -n {count}')"), []);
    }
}
