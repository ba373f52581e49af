use super::flows::{Judgement, report, says};
use crate::check::rules::{Check, Rule};
use crate::model::Tool;
use crate::model::flow::{Flow, Hazard};
use crate::support::severity::Severity::{High, Low};
use crate::support::words::{listed, split};

pub static RULE: Rule = Rule {
    code: "I02",
    name: "path-traversal",
    summary: "A tool's argument decides which file is read or written.",
    why: "A model fills in the argument, and any text that the model has read can steer it. With `../` or an \
          absolute path, that text reaches every file that the server can.",
    levels: &[
        (High, "Nothing tests the path on the way."),
        (Low, "The path is tested or cut to a file name on the way, or opening any file is the tool's stated job."),
    ],
    fix: "Resolve the path, then refuse it unless it lies inside the folder that the tool is meant for.",
    silent: "Calls that only ask whether a file exists; numbers and enums. It needs `--source`.",
    cwe: 22,
    owasp: 5,
    checks: &[Check::Project(|project, sink| report(&JUDGEMENT, project, sink))],
};

static JUDGEMENT: Judgement = Judgement {
    hazard: Hazard::Path,
    severity: High,
    target: "a file path",
    stated_job: (opens_any_file, "Give this server only the files that it needs, or confine the tool to a folder."),
};

/// The tool asks for a whole path, and neither its code nor its text has a folder that the path should stay in.
fn opens_any_file(tool: &Tool, flow: &Flow) -> bool {
    const PATHS: &str = "path filepath pathname file filename dir dirname directory directories folder root cwd";
    let about = |argument: &str| {
        let parameter = tool.parameters.list.iter().find(|parameter| parameter.name.as_str() == argument);
        parameter.and_then(|parameter| parameter.description.as_deref()).unwrap_or_default()
    };
    let asks_for_path = |flow: &Flow| {
        flow.hazard == Hazard::Path && flow.leads && (says(&flow.argument, PATHS) || says(about(&flow.argument), PATHS))
    };
    let is_whole = flow.leads && tool.flows.iter().any(asks_for_path) || says(about(&flow.argument), "absolute");
    is_whole && !promises_a_root(tool.description()) && !promises_a_root(about(&flow.argument))
}

fn promises_a_root(text: &str) -> bool {
    split(text).windows(2).any(|pair| {
        listed("allowed permitted sandboxed", &pair[0]) && says(&pair[1], "directory directories folder path root")
            || listed("only restricted confined", &pair[0]) && listed("within inside under below", &pair[1])
    })
}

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
    fn a_whole_path_that_the_tool_asks_for_is_its_job() {
        let judge = |doc, body| on_python("I02", "convert(filename: str, sheet: str)", doc, body);
        assert_eq!(judge("Converts a file.", "open(filename)"), [Low]);
        assert_eq!(judge("Converts a file.", "open(os.path.join(filename, sheet))"), [Low]);
        assert_eq!(judge("Converts a file.", "open(os.path.join(os.getcwd(), filename))"), [Low]);
        assert_eq!(judge("Converts a file.", "open(ROOT + '/' + filename if rooted else filename)"), [Low]);
        assert_eq!(judge("Converts a file.", "open(os.path.join(ROOT, filename))"), [High]);
        assert_eq!(judge("Converts a file.", "open(sheet)"), [High]);
        assert_eq!(judge("Converts a file in the allowed folders.", "open(filename)"), [High]);
    }

    #[test]
    fn a_shared_root_is_a_check() {
        assert_eq!(judge("if os.path.commonpath([title, ROOT]) != ROOT: return\nopen(title)"), [Low]);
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
