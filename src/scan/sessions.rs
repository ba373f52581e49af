//! Grouping captures into sessions.

use crate::model::Project;

/// Fills `project.sessions`, and each capture's `sessions`.
pub fn group(_project: &mut Project) {}
