//! What the data-flow rules share.

use std::collections::BTreeMap;

use crate::check::rules::Sink;
use crate::model::flow::{Flow, Hazard};
use crate::model::{Project, Tool};
use crate::support::order::Order;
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
    pub stated_job: (IsJob, &'static str),
}

/// A flow with the tool that it starts in.
struct Arrival<'a> {
    server: &'a str,
    tool: &'a Tool,
    flow: &'a Flow,
    verdict: Verdict,
}

/// Worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Unchecked,
    StatedJob,
    Checked,
}

/// One finding for each dangerous call. It shows the first of the worst flows, and names the other tools.
pub fn report(judgement: &Judgement, project: &Project, sink: &mut Sink) {
    let mut calls: BTreeMap<_, Vec<Arrival>> = BTreeMap::new();
    for (capture, tool) in project.captures().flat_map(|capture| capture.tools.iter().map(move |tool| (capture, tool)))
    {
        for flow in tool.flows.iter().filter(|flow| flow.hazard == judgement.hazard) {
            let verdict = match flow.check {
                Some(_) => Verdict::Checked,
                None if judgement.stated_job.0(tool, flow) => Verdict::StatedJob,
                None => Verdict::Unchecked,
            };
            let arrival = Arrival { server: &capture.server, tool, flow, verdict };
            calls.entry((&flow.call.file.path, flow.call.span)).or_default().push(arrival);
        }
    }
    for mut arrivals in calls.into_values() {
        arrivals.order_by_key(|arrival| arrival.verdict);
        if let Some((shown, others)) = arrivals.split_first() {
            add(judgement, shown, others, sink);
        }
    }
}

fn add(judgement: &Judgement, shown: &Arrival, others: &[Arrival], sink: &mut Sink) {
    const NAMED: usize = 5;
    let Arrival { server, tool, flow, verdict } = shown;
    let (severity, ending, help) = match verdict {
        Verdict::Unchecked => (judgement.severity, " with no check on the way", None),
        Verdict::StatedJob => (Severity::Low, ", which is the tool's stated job", Some(judgement.stated_job.1)),
        Verdict::Checked => {
            (Severity::Low, " after a check", Some("Confirm that the check rejects every harmful value."))
        }
    };
    let message = format!("argument `{}` of `{}` reaches {}{ending}", flow.argument, tool.name, judgement.target);
    let finding = sink.add(severity, &flow.call, message).server(server).tool(&tool.name).key(&flow.argument);
    finding.help = help.map(str::to_owned);
    for step in &flow.steps {
        finding.step(&step.place, &step.label);
    }
    let arrival = format!("`{}` reaches `{}`", flow.argument, flow.callee);
    finding.step(&flow.call, &arrival).label(arrival);
    if let Some(check) = &flow.check {
        finding.related(check, format!("`{}` is checked here", flow.argument));
    }
    let alike: Vec<&Arrival> = others.iter().filter(|other| other.verdict == *verdict).collect();
    let mut names: Vec<String> =
        alike.iter().take(NAMED).map(|other| format!("`{}` of `{}`", other.flow.argument, other.tool.name)).collect();
    names.extend((alike.len() > NAMED).then(|| format!("and {} more", alike.len() - NAMED)));
    if !names.is_empty() {
        finding.note(format!("also reached by {}", names.join(", ")));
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
    let findings = crate::check::rules::check(&Project { files, ..Default::default() }, &Default::default());
    findings.iter().filter(|finding| finding.rule.code == code).map(|finding| finding.severity).collect()
}
