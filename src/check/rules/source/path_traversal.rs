use super::flows::{Judgement, report};
use crate::check::rules::{Check, Rule};
use crate::model::flow::Hazard;
use crate::support::severity::Severity::{High, Low};

pub static RULE: Rule = Rule {
    code: "I02",
    name: "path-traversal",
    summary: "A tool's argument decides which file is read or written.",
    why: "A model fills in the argument, and any text that the model has read can steer it. With `../` or an \
          absolute path, that text reaches every file that the server can.",
    levels: &[
        (High, "Nothing tests the path on the way."),
        (Low, "The path is tested or cut to a file name on the way."),
    ],
    fix: "Resolve the path, then refuse it unless it lies inside the folder that the tool is meant for.",
    silent: "Calls that only ask whether a file exists; numbers and enums. It needs `--source`.",
    cwe: 22,
    owasp: 5,
    checks: &[Check::Tool(|tool, _, sink| report(&JUDGEMENT, tool, sink))],
};

static JUDGEMENT: Judgement =
    Judgement { hazard: Hazard::Path, severity: High, target: "a file path", stated_job: None };

#[cfg(test)]
mod tests {
    use super::super::flows::on_python;
    use super::*;

    fn judge(body: &str) -> Vec<crate::support::severity::Severity> {
        on_python("I02", "note(title: str)", "Reads a note.", body)
    }

    #[test]
    fn an_argument_in_a_path_is_high() {
        assert_eq!(judge("return open(os.path.join(ROOT, title)).read()"), [High]);
        assert_eq!(
            judge("file = Path('/notes') / title\nif not file.exists(): return\nreturn file.read_text()"),
            [High]
        );
        assert_eq!(judge("if not title.endswith('.md'): return\nos.remove(title)"), [High]);
    }

    #[test]
    fn a_root_test_or_a_bare_name_is_low() {
        assert_eq!(
            judge("file = (ROOT / title).resolve()\nif not file.is_relative_to(ROOT): return\nfile.unlink()"),
            [Low]
        );
        assert_eq!(judge("open(os.path.join(ROOT, os.path.basename(title)))"), [Low]);
    }

    #[test]
    fn a_test_after_the_call_is_too_late() {
        assert_eq!(judge("text = open(title).read()\nif '..' in title: return\nreturn text"), [High]);
    }

    #[test]
    fn content_is_not_a_path() {
        assert_eq!(judge("Path('/notes/today').write_text(title)"), []);
    }
}
