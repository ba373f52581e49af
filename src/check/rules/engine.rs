//! Runs every rule over a project.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Check, Rule};
use crate::check::drift::Approvals;
use crate::check::rules::Finding;
use crate::detect::advisories::Advisories;
use crate::model::{CaptureOrigin, Config, File, FileKind, Project};
use crate::support::severity::Severity;
use crate::support::syntax::{Place, Text};

/// Subjects are handed to threads in batches of at least this many.
const BATCH: usize = 16;

/// What rules judge against, besides the files.
#[derive(Default)]
pub struct Context {
    pub advisories: Arc<Advisories>,
    pub servers: super::ServerLists,
    pub approvals: Approvals,
}

/// An instruction file or a guide. Its checks see no more than this, so that their findings hold for any copy.
pub struct Prose {
    pub text: Text,
    /// Otherwise it is written for people.
    pub instructs: bool,
}

impl Prose {
    fn of(file: &File) -> Option<Self> {
        (file.instructs || file.kind == FileKind::Guide)
            .then(|| Self { text: Text::of(&file.document), instructs: file.instructs })
    }

    pub fn path(&self) -> &str {
        &self.text.file().path
    }
}

/// Where a check puts its findings. It fills in the rule, and the server and tool that are being checked.
pub struct Sink<'a> {
    rule: &'static Rule,
    context: &'a Context,
    server: Option<&'a str>,
    tool: Option<&'a str>,
    findings: &'a mut Vec<Finding>,
}

impl<'a> Sink<'a> {
    pub fn add(&mut self, severity: Severity, place: impl Into<Place>, message: impl Into<String>) -> &mut Finding {
        let mut finding = Finding::new(self.rule, severity, place.into(), message.into());
        finding.server = self.server.map(str::to_owned);
        finding.tool = self.tool.map(str::to_owned);
        self.findings.push_mut(finding)
    }

    pub fn push(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    pub fn count(&self) -> usize {
        self.findings.len()
    }

    /// The findings that were added since there were this many.
    pub fn since(&mut self, count: usize) -> &mut [Finding] {
        &mut self.findings[count..]
    }

    pub fn context(&self) -> &'a Context {
        self.context
    }
}

/// The order of the findings does not depend on the number of threads.
pub fn check(project: &Project, context: &Context) -> Vec<Finding> {
    let engine = Engine::new(context);
    engine.project(project, |prose| engine.prose(prose))
}

/// The same for a project and its base. Prose that both have is judged once.
pub fn check_both(head: (&Project, &Context), base: (&Project, &Context)) -> (Vec<Finding>, Vec<Finding>) {
    let engine = Engine::new(head.1);
    let judge = |file| Prose::of(file).map(|prose| (file.path(), (engine.prose(&prose), prose)));
    let judged: HashMap<&str, (Vec<Finding>, Prose)> = head.0.files.par_iter().filter_map(judge).collect();
    let recall = |prose: &Prose| match judged.get(prose.path()) {
        Some((findings, known)) if known.instructs == prose.instructs && *known.text == *prose.text => findings.clone(),
        _ => engine.prose(prose),
    };
    rayon::join(|| engine.project(head.0, recall), || Engine::new(base.1).project(base.0, recall))
}

struct Engine<'a> {
    checks: Vec<(&'static Rule, &'static Check)>,
    context: &'a Context,
}

impl<'a> Engine<'a> {
    fn new(context: &'a Context) -> Self {
        let checks = super::all().into_iter().flat_map(|rule| rule.checks.iter().map(move |check| (rule, check)));
        Self { checks: checks.collect(), context }
    }

    fn project(&self, project: &Project, of_prose: impl Fn(&Prose) -> Vec<Finding> + Sync) -> Vec<Finding> {
        let of_file =
            |file| self.file(file).into_iter().chain(Prose::of(file).into_iter().flat_map(|prose| of_prose(&prose)));
        let mut findings: Vec<Finding> = project.files.par_iter().flat_map_iter(of_file).collect();
        findings.extend(self.run(None, None, |check, sink| match check {
            Check::Session(check) => project.sessions.iter().for_each(|session| check(session, project, sink)),
            Check::Project(check) => check(project, sink),
            _ => {}
        }));
        findings
    }

    fn prose(&self, prose: &Prose) -> Vec<Finding> {
        self.run(None, None, |check, sink| {
            if let Check::Prose(check) = check {
                check(prose, sink);
            }
        })
    }

    fn file(&self, file: &File) -> Vec<Finding> {
        let mut findings = self.run(None, None, |check, sink| {
            if let Check::File(check) = check {
                check(file, sink);
            }
        });
        findings.extend(file.config.iter().flat_map(|config| self.config(config)));
        for capture in &file.captures {
            let first = findings.len();
            findings.extend(self.run(Some(&capture.server), None, |check, sink| {
                if let Check::Capture(check) = check {
                    check(capture, sink);
                }
            }));
            findings.par_extend(capture.tools.par_iter().with_min_len(BATCH).flat_map_iter(|tool| {
                self.run(Some(&capture.server), Some(&tool.name), |check, sink| {
                    if let Check::Tool(check) = check {
                        check(tool, capture, sink);
                    }
                })
            }));
            // Poison reaches any agent that reads the file. What the tools can do does not.
            let is_capped = |finding: &&mut Finding| {
                capture.origin == CaptureOrigin::Quoted && !["T06", "T07"].contains(&finding.rule.code)
            };
            findings[first..]
                .iter_mut()
                .filter(is_capped)
                .for_each(|finding| finding.severity = finding.severity.min(Severity::Medium));
        }
        findings
    }

    fn config(&self, config: &Config) -> Vec<Finding> {
        let of_servers = config.servers.par_iter().with_min_len(BATCH).flat_map_iter(|server| {
            let judge = |reading| {
                self.run(Some(&server.name), None, |check, sink| {
                    if let Check::Server(check) = check {
                        check(reading, sink);
                    }
                })
            };
            let mut findings = judge(server);
            for other in server.alternatives.iter().flat_map(judge) {
                let says_it = |known: &Finding| {
                    known.rule.code == other.rule.code
                        && known.severity >= other.severity
                        && known.key == other.key
                        && known.evidence == other.evidence
                };
                if other.severity > Severity::Info && !findings.iter().any(says_it) {
                    findings.push(other);
                }
            }
            findings.into_iter().map(|finding| if server.disabled { dormant(finding) } else { finding })
        });
        let mut findings: Vec<Finding> = of_servers.collect();
        let running: HashSet<&str> =
            config.servers.iter().filter(|server| !server.disabled).map(|server| server.name.as_str()).collect();
        let disabled: HashSet<&str> =
            config.servers.iter().map(|server| server.name.as_str()).filter(|name| !running.contains(name)).collect();
        for setting in &config.settings {
            let found = self.run(setting.server.as_deref(), None, |check, sink| {
                if let Check::Setting(check) = check {
                    check(setting, sink);
                }
            });
            let off = setting.server.as_deref().is_some_and(|server| disabled.contains(server));
            findings.extend(found.into_iter().map(|finding| if off { dormant(finding) } else { finding }));
        }
        findings.extend(config.triggers.iter().flat_map(|trigger| {
            self.run(None, None, |check, sink| {
                if let Check::Trigger(check) = check {
                    check(trigger, sink);
                }
            })
        }));
        findings
    }

    fn run(&self, server: Option<&str>, tool: Option<&str>, apply: impl Fn(&Check, &mut Sink)) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (rule, check) in &self.checks {
            apply(check, &mut Sink { rule, context: self.context, server, tool, findings: &mut findings });
        }
        findings
    }
}

/// A finding about a server that its client does not start.
fn dormant(mut finding: Finding) -> Finding {
    if finding.severity > Severity::Info {
        finding.note(format!("lowered from {}, since the server is disabled", finding.severity));
        finding.severity = Severity::Info;
    }
    finding
}
