use crate::check::rules::{Check, Rule, Sink};
use crate::model::{Capture, Tool};
use crate::support::severity::Severity;

pub static RULE: Rule = Rule {
    code: "T16",
    name: "environment-dump",
    summary: "A tool returns the server's whole environment.",
    why: "A local server inherits API keys and tokens in its environment. One call puts them all in the \
        conversation.",
    levels: &[(Severity::High, "it returns every environment variable")],
    fix: "Remove or block the tool, or make it return only named variables that are not secret.",
    silent: "Deployment environments, one named variable, a given project's variables, and lists of names or \
        masked values.",
    cwe: 526,
    owasp: 1,
    checks: &[Check::Tool(check)],
};

fn check(tool: &Tool, _: &Capture, sink: &mut Sink) {
    if let Some(evidence) = &tool.profile.whole_environment {
        let message =
            format!("`{}` returns the server's whole environment, with any secrets in it", tool.name.as_str());
        sink.add(Severity::High, evidence.place(), message);
    }
}

#[cfg(test)]
mod tests {
    use crate::check::rules::tool::samples::*;
    use crate::support::severity::Severity::*;
    use crate::testing::on_tool;

    #[test]
    fn finds_each_wording() {
        assert_eq!(on_tool("T16", &tool("vars", "Shows each variable that is set in the environment.", &[])), [High]);
        assert_eq!(on_tool("T16", &tool("debug", "Dumps every environment variable.", &[])), [High]);
        assert_eq!(on_tool("T16", &tool("printEnv", "", &[])), [High]);
        assert_eq!(on_tool("T16", &tool("inspect", "Returns the full process environment.", &[])), [High]);
        assert_eq!(on_tool("T16", &tool("show_env", "Prints process.env as JSON.", &[])), [High]);
    }

    #[test]
    fn leaves_near_misses_alone() {
        assert_eq!(on_tool("T16", &tool("get_environment", "Returns the current deployment environment.", &[])), []);
        assert_eq!(on_tool("T16", &tool("list_env_vars", "Lists the names of all environment variables.", &[])), []);
        assert_eq!(
            on_tool("T16", &tool("get_env", "Returns all environment variables, with secrets masked.", &[])),
            []
        );
        assert_eq!(on_tool("T16", &tool("list_jobs", "Lists all jobs that use environment variables.", &[])), []);
        assert_eq!(on_tool("T16", &tool("set_env_vars", "Replaces all environment variables.", &[])), []);
    }

    #[test]
    fn only_the_values_of_the_whole_process_count() {
        for (name, description, expected) in [
            ("printenv", "Prints the environment.", &[High][..]),
            ("diagnose", "Returns os.environ as a dictionary.", &[High]),
            ("debug", "Returns all environment variables, API keys included.", &[High]),
            ("list_env", "Lists the names of all environment variables; values are never shown.", &[]),
            ("list_env_keys", "Lists all environment variable keys.", &[]),
            ("list_env", "Lists all environment variables of the project.", &[]),
            ("get_env", "Returns all environment variables except secrets.", &[]),
            ("list_objects", "Lists all variables in the R environment.", &[]),
        ] {
            assert_eq!(on_tool("T16", &tool(name, description, &[])), expected, "{description}");
        }
    }
}
