//! What the data-flow rules share.

use crate::check::rules::Sink;
use crate::model::Tool;
use crate::model::flow::{Flow, Hazard};
use crate::support::severity::Severity;
use crate::support::words::{listed, split};

type IsJob = fn(&Tool, &Flow) -> bool;

pub struct Judgement {
    pub hazard: Hazard,
    /// For a flow without a check.
    pub severity: Severity,
    /// Completes "`argument` reaches …".
    pub target: &'static str,
    /// Whether the flow is what the tool says it is for, and what to do then.
    pub stated_job: Option<(IsJob, &'static str)>,
}

pub fn report(judgement: &Judgement, tool: &Tool, sink: &mut Sink) {
    for flow in tool.flows.iter().filter(|flow| flow.hazard == judgement.hazard) {
        let job = judgement.stated_job.filter(|(is_job, _)| is_job(tool, flow));
        let (severity, ending, help) = match (&flow.check, job) {
            (Some(_), _) => {
                (Severity::Low, " after a check", Some("Confirm that the check rejects every harmful value."))
            }
            (None, Some((_, help))) => (Severity::Low, ", which is the tool's stated job", Some(help)),
            (None, None) => (judgement.severity, " with no check on the way", None),
        };
        let message = format!("argument `{}` of `{}` reaches {}{ending}", flow.argument, tool.name, judgement.target);
        let finding = sink.add(severity, &flow.call, message).key(&flow.argument);
        finding.help = help.map(str::to_owned);
        for step in &flow.steps {
            finding.step(&step.place, &step.label);
        }
        let arrival = format!("`{}` reaches `{}`", flow.argument, flow.callee);
        finding.step(&flow.call, &arrival).label(arrival);
        if let Some(check) = &flow.check {
            finding.related(check, format!("`{}` is checked here", flow.argument));
        }
    }
}

/// Whether a name or a sentence has one of these words, or its plural.
pub fn says(text: &str, words: &str) -> bool {
    split(text).iter().any(|word| listed(words, word) || word.strip_suffix('s').is_some_and(|stem| listed(words, stem)))
}

/// The severities that a rule gives to a Python tool with this signature, docstring and body.
#[cfg(test)]
pub fn on_python(code: &str, signature: &str, doc: &str, body: &str) -> Vec<Severity> {
    let imports = "import os, shlex, subprocess, httpx\nfrom pathlib import Path\nfrom fastmcp import FastMCP";
    let body = body.replace('\n', "\n    ");
    let server = format!("{imports}\nmcp = FastMCP('demo')\n@mcp.tool\ndef {signature}:\n    '{doc}'\n    {body}\n");
    let (files, problems) =
        crate::read::source::read(vec![crate::repo::discover::Input::in_memory("server.py", server.as_bytes())]);
    assert!(problems.is_empty(), "{problems:?}");
    let findings =
        crate::check::rules::check(&crate::model::Project { files, ..Default::default() }, &Default::default());
    findings.iter().filter(|finding| finding.rule.code == code).map(|finding| finding.severity).collect()
}
