//! Everything that one scan read.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::Serialize;

use super::traffic::Traffic;
use super::{Bundle, Capture, Config, Flaw, Script, Server, Session};
use crate::detect::safe::{self, Masker};
use crate::detect::secrets::{Secret, references};
use crate::repo::discover::{Role, Use};
use crate::support::gap::Gap;
use crate::support::order::Order;
use crate::support::problem::Problem;
use crate::support::syntax::Span;
use crate::support::syntax::{Document, Text};

/// Where a file is several of these, the earliest names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FileKind {
    Config,
    Capture,
    Har,
    Trace,
    /// An agent instruction file.
    Instructions,
    /// A README, guide or template.
    Guide,
    Source,
    /// What a trigger runs, or what comes with a skill or plugin.
    Script,
    /// A login, a log or another file in a client's folder.
    State,
    /// It does not parse, so only known token formats were looked for.
    Unreadable,
}

#[derive(Clone)]
pub struct File {
    pub document: Arc<Document>,
    pub kind: FileKind,
    /// Named on the command line, not found in a walk.
    pub named: bool,
    /// No client loads it: it is a fixture, an example, a backup or an unrendered template.
    pub sample: bool,
    /// A client loads it, or the user named it.
    pub live: bool,
    /// How it was read, where only a link or another file made it live.
    pub role_by_reference: Option<Role>,
    /// An agent reads it as instructions, whatever else it holds.
    pub instructs: bool,
    pub secrets: Vec<Secret>,
    pub flaws: Vec<Flaw>,
    pub config: Option<Config>,
    pub captures: Vec<Capture>,
    pub traffic: Option<Traffic>,
    /// The other files that it has its client load. They are taken from here as they are followed.
    pub references: Vec<Reference>,
}

#[derive(Clone)]
pub struct Reference {
    pub path: Text,
    pub role: Role,
    /// Its absence is worth a word.
    pub required: bool,
}

impl File {
    pub fn new(document: Arc<Document>, kind: FileKind) -> Self {
        let (secrets, captures) = (Vec::new(), Vec::new());
        let instructs = kind == FileKind::Instructions;
        Self {
            document,
            kind,
            named: false,
            sample: false,
            live: false,
            role_by_reference: None,
            references: Vec::new(),
            instructs,
            secrets,
            flaws: Vec::new(),
            config: None,
            captures,
            traffic: None,
        }
    }

    pub fn path(&self) -> &str {
        &self.document.path
    }

    /// The use that its path alone does not show.
    pub fn use_by_reference(&self) -> Option<Use> {
        let role = self.role_by_reference?;
        Some(Use::referenced(role, self.config.as_ref().map(|config| config.client).filter(|_| role == Role::Data)))
    }

    /// Adds what another use of the same file shows. A use can add to what is judged, and never takes away.
    pub fn absorb(&mut self, mut other: Self) {
        // A config's own reading knows better which of its values are credentials.
        if other.kind == FileKind::State && self.config.as_ref().is_some_and(|config| config.owns_file) {
            return;
        }
        if (other.kind, !other.live) < (self.kind, !self.live) {
            std::mem::swap(self, &mut other);
        }
        self.named |= other.named;
        self.live |= other.live;
        self.sample &= other.sample;
        self.instructs |= other.instructs;
        self.role_by_reference = self.role_by_reference.or(other.role_by_reference);
        self.add_secrets(other.secrets);
        let known: HashSet<Span> = self.flaws.iter().map(|flaw| flaw.place.span).collect();
        self.flaws.extend(other.flaws.into_iter().filter(|flaw| !known.contains(&flaw.place.span)));
        match (&mut self.config, other.config) {
            (Some(config), Some(other)) => config.absorb(other),
            (config, other) => *config = config.take().or(other),
        }
        let known: HashSet<Span> = self.captures.iter().map(|capture| capture.place.span).collect();
        self.captures.extend(other.captures.into_iter().filter(|capture| !known.contains(&capture.place.span)));
        self.traffic = self.traffic.take().or(other.traffic);
    }

    /// Adds the secrets that overlap none already found. YAML aliases can also show one secret twice.
    pub fn add_secrets(&mut self, others: Vec<Secret>) {
        self.secrets.extend(others);
        self.secrets.order_by_key(|secret| secret.value.span().start());
        self.secrets.dedup_by(|next, kept| next.value.span().overlaps(kept.value.span()));
    }
}

/// Each finding repeats the names of its server and tool, so that without a limit a small file could fill any memory.
pub const MAX_NAME_BYTES: usize = 1024;
pub const NAME_TOO_LONG: &str = "a server's or tool's name is longer than the limit of 1,024 bytes";

#[derive(Default)]
pub struct Project {
    /// Secrets that only earlier commits hold. Reports mask them too.
    pub past_secrets: Vec<Text>,
    /// Sorted by path.
    pub files: Vec<File>,
    pub sessions: Vec<Session>,
    /// What triggers and servers run, and what comes with skills and plugins.
    pub scripts: Vec<Script>,
    pub bundles: Vec<Bundle>,
    /// Under `--packages`.
    pub packages: Vec<super::EntryPackage>,
    pub gaps: Vec<Gap>,
    /// Errors and warnings. A scan adds one for each gap that matters.
    pub problems: Vec<Problem>,
    /// The clients' configs that were passed over because git ignores them.
    pub ignored: Vec<String>,
    /// Under `--verbose`, each candidate and why it was read or skipped.
    pub trace: Vec<(String, String)>,
}

impl Project {
    pub fn configs(&self) -> impl Iterator<Item = &Config> {
        self.files.iter().filter_map(|file| file.config.as_ref())
    }

    pub fn servers(&self) -> impl Iterator<Item = &Server> {
        self.configs().flat_map(|config| &config.servers)
    }

    pub fn captures(&self) -> impl Iterator<Item = &Capture> {
        self.files.iter().flat_map(|file| &file.captures)
    }

    /// The configs that a client loads.
    pub fn live_configs(&self) -> impl Iterator<Item = &Config> {
        let files = self.files.iter().filter(|file| !file.sample);
        files.filter_map(|file| file.config.as_ref()).filter(|config| config.project.is_some())
    }

    /// The scripts that a server's command leads to, each once.
    pub fn scripts_of<'a>(&'a self, server: &'a Server) -> Vec<&'a Script> {
        let (reached, mut seen) = (server.conducts().flat_map(|conduct| conduct.reach(&self.scripts)), HashSet::new());
        reached.filter(|reached| seen.insert(reached.index)).map(|reached| reached.script).collect()
    }

    /// The captures whose server's entries all name another source than the one that they were taken from.
    pub fn stale_captures(&self) -> Vec<(&Capture, &Server)> {
        let mut entries = HashMap::<&str, Vec<&Server>>::new();
        self.live_configs()
            .flat_map(|config| &config.servers)
            .for_each(|server| entries.entry(&server.name).or_default().push(server));
        let may_be = |entry: &&Server, source: &str| {
            let is_open = |text: &Text| !references::find(text).is_empty();
            let mut parts = entry.endpoints().chain(entry.launch.packages().map(|package| &package.spec));
            // To pin what was captured unpinned changes nothing.
            let is_now_pinned =
                entry.launch.packages().any(|package| package.id() == source.trim_end_matches("@latest"));
            parts.any(is_open)
                || is_now_pinned
                || entry.source().is_some_and(|own| {
                    safe::line(&own).unescaped().trim_end_matches('/') == source.trim_end_matches('/')
                })
        };
        let captures = self.files.iter().filter(|file| !file.sample).flat_map(|file| &file.captures);
        let stale = captures.filter_map(|capture| {
            let (source, entries) = (capture.source.as_ref()?, entries.get(capture.server.as_str())?);
            (!entries.iter().any(|entry| may_be(entry, source))).then_some((capture, *entries.first()?))
        });
        stale.collect()
    }

    pub fn file(&self, path: &str) -> Option<&File> {
        self.files.binary_search_by(|file| file.path().cmp(path)).ok().map(|index| &self.files[index])
    }
}

/// Knows every secret of these projects, whether or not its finding is reported.
pub fn masker_of<'a>(projects: impl IntoIterator<Item = &'a Project>) -> Masker {
    Masker::new(projects.into_iter().flat_map(|project| {
        let secrets = project.files.iter().flat_map(|file| &file.secrets);
        let values = secrets.filter(|secret| secret.is_distinctive()).map(|secret| &secret.value);
        values.chain(&project.past_secrets).map(|value| value.as_str())
    }))
}
