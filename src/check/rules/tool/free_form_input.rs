use crate::check::rules::{Check, Rule, Sink};
use crate::model::{Capture, FreeInput, Tool};
use crate::support::severity::Severity;

pub static RULE: Rule = Rule {
    code: "T04",
    name: "free-form-input",
    summary: "A parameter takes any SQL, command, code, path or URL.",
    why: "Whoever can steer the model chooses the value, and so gets all the reach of the server's own \
        account.",
    levels: &[
        (
            Severity::Medium,
            "SQL, a command or code on a tool that does not call itself read-only, or reach that the description \
        does not mention",
        ),
        (Severity::Info, "it is the tool's stated job, the tool is read-only, or the description states a bound"),
    ],
    fix: "Narrow the parameter to an enum or to typed fields, or enforce a bound and state it in the \
        description.",
    silent: "Search queries, enums, and code that is only checked or stored.",
    cwe: 77,
    owasp: 5,
    checks: &[Check::Tool(check)],
};

fn check(tool: &Tool, _: &Capture, sink: &mut Sink) {
    for input in &tool.profile.inputs {
        let (severity, remark, help) = judge(tool, input);
        let (name, parameter) = (tool.name.as_str(), input.name.as_str());
        let message = format!("`{name}` takes any {} in `{parameter}`{remark}", input.kind.noun());
        let finding = sink.add(severity, input.name.place(), message).help(help).key(parameter);
        if let Some(bound) = &input.bound {
            finding.related(bound.place(), "the stated bound");
        }
    }
}

fn judge(tool: &Tool, input: &FreeInput) -> (Severity, &'static str, &'static str) {
    match () {
        () if input.bound.is_some() => {
            (Severity::Info, ", within a bound that it states", "Check that the server enforces that bound.")
        }
        () if tool.profile.claims_read_only => {
            (Severity::Info, ", and calls itself read-only", "Give the server an account that can only read.")
        }
        () if input.hidden => (
            Severity::Medium,
            ", which its description does not mention",
            "Find out what the server does with it, then say so in the description or remove the parameter.",
        ),
        () if input.kind.is_executable() => {
            (Severity::Medium, "", "Keep a prompt on every call, and give the server the least rights that will do.")
        }
        () => (Severity::Info, "", "Limit what the server can reach to what the job needs."),
    }
}

#[cfg(test)]
mod tests {
    use crate::check::rules::tool::samples::*;
    use crate::support::severity::Severity::*;
    use crate::testing::on_tool;

    #[test]
    fn free_programs_and_hidden_reach_warn() {
        assert_eq!(on_tool("T04", &tool("ask_db", "Runs SQL.", &[("query", "")])), [Medium]);
        assert_eq!(on_tool("T04", &tool("kernel", "Executes a cell.", &[("code", "")])), [Medium]);
        assert_eq!(on_tool("T04", &tool("get_joke", "Tells a joke.", &[("path", "")])), [Medium]);
        assert_eq!(on_tool("T04", &tool("sh", "Runs a command. There is no allowlist.", &[("cmd", "")])), [Medium]);
    }

    #[test]
    fn a_job_a_hint_or_a_bound_is_inventory() {
        assert_eq!(on_tool("T04", &tool("scrape", "Scrapes a site.", &[("url", "")])), [Info]);
        assert_eq!(on_tool("T04", &read_only(tool("ask_db", "Runs SQL.", &[("sql", "")]))), [Info]);
        assert_eq!(on_tool("T04", &tool("sh", "Runs a command from the allow list.", &[("cmd", "")])), [Info]);
    }

    #[test]
    fn searches_and_short_codes_are_silent() {
        assert_eq!(on_tool("T04", &tool("search_docs", "Searches the SQL manual.", &[("query", "")])), []);
        assert_eq!(on_tool("T04", &tool("redeem", "Redeems a voucher.", &[("code", ""), ("country_code", "")])), []);
    }

    #[test]
    fn a_vague_name_is_read_with_its_description() {
        assert_eq!(on_tool("T04", &tool("ask_db", "Runs SQL.", &[("input", "The SQL to run")])), [Medium]);
        assert_eq!(on_tool("T04", &tool("read_webpage", "Returns a page.", &[("link", "")])), [Info]);
        assert_eq!(on_tool("T04", &tool("fetch_balance", "Returns a balance.", &[("address", "")])), []);
        assert_eq!(on_tool("T04", &tool("search_docs", "Searches the manual.", &[("q", "The query")])), []);
    }

    #[test]
    fn source_text_and_sums_are_inputs() {
        assert_eq!(on_tool("T04", &tool("run_job", "Runs a script.", &[("source", "The Python source")])), [Medium]);
        assert_eq!(on_tool("T04", &tool("ask_db", "Runs SQL.", &[("text", "The SQL")])), [Medium]);
        assert_eq!(on_tool("T04", &tool("compute", "Evaluates an expression.", &[("expression", "")])), [Info]);
        assert_eq!(on_tool("T04", &tool("sh", "Runs one of a fixed set of programs.", &[("cmd", "")])), [Info]);
    }
}
