//! The package behind a config's entry, as its registry has it.

use std::sync::Arc;

use super::Project;
use crate::support::syntax::Place;

pub const NO_OWN_TOOLS: &str = "declares no tools in its own code, and its dependencies are not read, so its tools are unknown; capture the server to see them";

#[derive(Clone)]
pub struct EntryPackage {
    pub server: String,
    /// Where the entry names the package.
    pub place: Place,
    /// As `scan` takes it. The paths of its files start with this.
    pub label: String,
    pub state: PackageState,
}

#[derive(Clone)]
pub enum PackageState {
    /// What the registry lacks.
    Missing(String),
    Read {
        /// Its install scripts, and its source files without their tools.
        contents: Arc<Project>,
        /// That it is withdrawn or deprecated, as a predicate.
        notice: Option<String>,
    },
}
