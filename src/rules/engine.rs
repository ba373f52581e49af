//! Runs every rule over a project.

use rayon::prelude::*;

use super::{Check, Rule};
use crate::finding::{Finding, Severity};
use crate::model::{File, Project};
use crate::syntax::Place;

/// Where a check puts its findings. It fills in the rule, and the server and tool that are being checked.
pub struct Sink<'a> {
    rule: &'static Rule,
    server: Option<&'a str>,
    tool: Option<&'a str>,
    findings: &'a mut Vec<Finding>,
}

impl Sink<'_> {
    pub fn add(&mut self, severity: Severity, place: impl Into<Place>, message: impl Into<String>) -> &mut Finding {
        let mut finding = Finding::new(self.rule, severity, place.into(), message.into());
        finding.server = self.server.map(str::to_owned);
        finding.tool = self.tool.map(str::to_owned);
        self.findings.push_mut(finding)
    }
}

type Checks = [(&'static Rule, &'static Check)];

/// The order of the findings does not depend on the number of threads.
pub fn check(project: &Project) -> Vec<Finding> {
    let checks: Vec<_> =
        super::all().into_iter().flat_map(|rule| rule.checks.iter().map(move |check| (rule, check))).collect();
    let mut findings: Vec<Finding> = project.files.par_iter().flat_map_iter(|file| check_file(file, &checks)).collect();
    findings.extend(run(&checks, None, None, |check, sink| match check {
        Check::Session(check) => project.sessions.iter().for_each(|session| check(session, project, sink)),
        Check::Project(check) => check(project, sink),
        _ => {}
    }));
    findings
}

fn check_file(file: &File, checks: &Checks) -> Vec<Finding> {
    let mut findings = run(checks, None, None, |check, sink| {
        if let Check::File(check) = check {
            check(file, sink);
        }
    });
    for capture in &file.captures {
        findings.extend(run(checks, Some(&capture.server), None, |check, sink| {
            if let Check::Capture(check) = check {
                check(capture, sink);
            }
        }));
        findings.par_extend(capture.tools.par_iter().with_min_len(16).flat_map_iter(|tool| {
            run(checks, Some(&capture.server), Some(&tool.name), |check, sink| {
                if let Check::Tool(check) = check {
                    check(tool, capture, sink);
                }
            })
        }));
    }
    findings
}

fn run(checks: &Checks, server: Option<&str>, tool: Option<&str>, apply: impl Fn(&Check, &mut Sink)) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (rule, check) in checks {
        apply(check, &mut Sink { rule, server, tool, findings: &mut findings });
    }
    findings
}
