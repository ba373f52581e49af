//! Finding the files to read: in the work tree, the index or a commit.

mod folder_links;
mod held;
mod scope;
mod screen;
mod select;
mod snapshot;
mod walk;
mod walker;

use std::collections::HashSet;

pub use folder_links::may_link_client_folder;
pub use held::Held;
pub use scope::{Excludes, Scope};
pub use screen::mentions_mcp_key;
pub use select::{Selection, syntax_of};
pub use snapshot::{Chooser, UNHELD_LINK, snapshot};
pub use walk::{read_whole, work_tree};

use crate::detect::clients::{self, Client, KnownPath};
use crate::support::problem::Problem;

/// How a file came to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Named,
    Walk,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A config, a capture or recorded traffic.
    Data,
    /// Text for an agent, perhaps with a config in its frontmatter.
    Instructions,
    /// A README, guide or template: written for people, and read by agents too.
    Guide,
    Code,
}

#[derive(Clone)]
pub struct Input {
    /// Relative to the working directory, with `/`.
    pub path: String,
    pub bytes: Vec<u8>,
    pub origin: Origin,
    pub role: Role,
    pub known: Option<KnownPath>,
    /// The client whose file this is a template of, as `.mcp.json.example` is.
    pub template_for: Option<&'static Client>,
    /// Below a test or example folder.
    pub sample: bool,
    /// In the home folder's own client folder, where settings apply that a project's file cannot make.
    pub user_level: bool,
    /// The npm packages that the project around this file depends on.
    pub dependencies: HashSet<String>,
}

impl Input {
    /// A file that is named, and not on disk.
    pub fn in_memory(path: &str, bytes: &[u8]) -> Self {
        Selection::named(path).input(path.to_owned(), bytes.to_vec())
    }

    /// Whether the run must fail if this file cannot be read.
    pub fn is_required(&self) -> bool {
        select::is_required(self.origin, self.known, self.sample)
    }

    /// Notes the dependencies of each `package.json` that `manifests` yields, if a launcher here could run one.
    fn with_dependencies(mut self, manifests: impl Iterator<Item = Vec<u8>>) -> Self {
        let launches = |launcher| memchr::memmem::find(&self.bytes, launcher).is_some();
        if (self.known.is_some() || self.role == Role::Data) && (launches(b"npx") || launches(b"bun")) {
            for manifest in manifests.filter_map(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).ok()) {
                let tables =
                    ["dependencies", "devDependencies"].into_iter().filter_map(|key| manifest[key].as_object());
                self.dependencies.extend(tables.flat_map(|table| table.keys().cloned()));
            }
        }
        self
    }
}

#[derive(Default)]
pub struct Found {
    pub inputs: Vec<Input>,
    pub problems: Vec<Problem>,
}

impl Found {
    fn add(&mut self, outcome: Result<Option<Input>, Problem>) {
        match outcome {
            Ok(input) => self.inputs.extend(input),
            Err(problem) => self.problems.push(problem),
        }
    }

    fn extend(&mut self, other: Found) {
        self.inputs.extend(other.inputs);
        self.problems.extend(other.problems);
    }

    /// Sorts, and keeps one input for a file that was reached twice: the one that asks most of it.
    fn settled(mut self) -> Self {
        let rank = |input: &Input| {
            let client = input.known.map(|known| known.client);
            let has_no_client = client.is_none_or(|client| client.is(&clients::UNKNOWN));
            (
                input.role == Role::Code,
                input.origin != Origin::Named,
                has_no_client,
                input.sample,
                client.map(|client| client.id),
            )
        };
        self.inputs.sort_by(|a, b| a.path.cmp(&b.path).then_with(|| rank(a).cmp(&rank(b))));
        self.inputs
            .dedup_by(|next, kept| next.path == kept.path && (next.role == Role::Code) == (kept.role == Role::Code));
        self
    }
}

pub const TOO_LARGE: &str = "larger than the limit of 64 MiB, so it was not read";

fn too_large(path: &str, fatal: bool) -> Problem {
    Problem { fatal, ..Problem::error(path, TOO_LARGE) }
}
