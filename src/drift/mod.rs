//! What was approved, and how a project differs from it.

use crate::discover::Scope;
use crate::model::Project;
use crate::scan::{Options, Sources};

#[derive(Default)]
pub struct Approvals {}

/// Gives the project its baselines and its lock.
pub fn attach(
    _project: &mut Project,
    _base: Option<&mut Project>,
    _scope: &Scope,
    _sources: &Sources,
    _options: &Options,
) {
}

/// Markdown for the job summary.
pub fn summary_sections(_outcome: &crate::scan::Outcome, _masker: &crate::safe::Masker) -> Vec<String> {
    Vec::new()
}
