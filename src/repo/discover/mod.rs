//! Choosing the files of a tree to read, and each way in which one is used.

mod finder;
mod home;
mod scope;
mod screen;
mod uses;

use std::collections::HashSet;
use std::sync::Arc;

pub use finder::{Finder, Request};
pub use scope::{Excludes, Scope};
pub use screen::{may_show_config, mentions_mcp_key};
pub use uses::{Use, is_named_as_capture, syntax_of};

use crate::detect::clients::{Client, KnownPath};
use crate::support::gap::Gap;

/// How a file came to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Named,
    /// A live file or the lock names it.
    Referenced,
    Walk,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// A config, a capture or recorded traffic.
    Data,
    /// A file from which the lock has a tool list.
    Capture,
    /// `NAME=value` lines.
    Env,
    /// Text for an agent, perhaps with a config in its frontmatter.
    Instructions,
    /// A README, guide or template: written for people, and read by agents too.
    Guide,
    /// Any other Markdown, which may show a config.
    Page,
    /// Something that a trigger runs, or that comes with a skill or plugin.
    Script,
    /// Any other file in a client's folder: a login, a session log.
    State,
    /// A server's source, under `--source`.
    Code,
}

/// One use of one file.
#[derive(Clone)]
pub struct Input {
    /// Where the file really is: relative to the working directory, with `/`.
    pub path: String,
    /// Where its user meets it, which differs behind a link. This name says how it is read.
    pub seen_as: String,
    pub bytes: Vec<u8>,
    pub origin: Origin,
    pub role: Role,
    pub known: Option<KnownPath>,
    /// The client whose file this is a template or a backup of, as `.mcp.json.example` is.
    pub template_for: Option<&'static Client>,
    /// No client loads it, since it is a fixture, an example, a backup or an unrendered template.
    pub sample: bool,
    /// In the home folder's own client folder, where settings apply that a project's file cannot make.
    pub user_level: bool,
    /// The npm packages that the `package.json` files around this one depend on.
    pub dependencies: Vec<Arc<HashSet<String>>>,
}

impl Input {
    /// A file that is named, and not on disk.
    pub fn in_memory(path: &str, bytes: &[u8]) -> Self {
        Use::named(path).input(path.to_owned(), path.to_owned(), bytes.to_vec())
    }

    pub fn is_live(&self) -> bool {
        let Self { origin, role, known, template_for, sample, .. } = *self;
        Use { origin, role, known, template_for, sample }.is_live(&self.seen_as)
    }
}

#[derive(Default)]
pub struct Found {
    pub inputs: Vec<Input>,
    pub gaps: Vec<Gap>,
    /// The clients' configs that were passed over because git ignores them.
    pub ignored: Vec<String>,
    /// Under `--verbose`, each candidate and why it was read or skipped.
    pub trace: Vec<(String, String)>,
}

impl Found {
    pub fn join(mut self, other: Self) -> Self {
        self.inputs.extend(other.inputs);
        self.gaps.extend(other.gaps);
        self.ignored.extend(other.ignored);
        self.trace.extend(other.trace);
        self
    }
}
