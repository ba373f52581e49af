//! Grouping code into packages, by the manifests above it.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::files::{FileId, Sources};
use super::select::{Language, mentions_sdk};
use crate::repo::discover::Input;
use crate::support::paths::folder;
use crate::support::syntax::{self, Document, Syntax, Text};
use crate::support::words;

pub struct Manifest {
    pub language: Language,
    pub root: String,
    pub name: String,
    uses_sdk: bool,
}

impl Manifest {
    /// `None` where it names no package, like the `package.json` that only marks a build folder's module type.
    pub fn read(input: &Input, language: Language) -> Option<Self> {
        let text = Text::of(&Document::new(&input.path, syntax::decode(&input.bytes)));
        let line = |label: &str| text.lines().find_map(|line| line.strip_prefix(label)).map(|name| name.trim().into());
        let member = |syntax: Syntax, paths: &[&[&str]]| {
            let root = syntax::parse(&text, syntax).ok()?.pop()?;
            paths.iter().find_map(|path| root.at(path)?.text()).map(Text::to_string)
        };
        let here = folder(&input.path);
        let (root, name) = match language {
            Language::JavaScript => (here, member(Syntax::Json, &[&["name"]])?),
            Language::Python if input.path.ends_with("METADATA") => (folder(here), line("Name:")?),
            Language::Python => (here, member(Syntax::Toml, &[&["project", "name"], &["tool", "poetry", "name"]])?),
            Language::Go => (here, line("module ")?),
            Language::Rust => (here, member(Syntax::Toml, &[&["package", "name"]])?),
        };
        Some(Self { language, root: root.to_owned(), name, uses_sdk: mentions_sdk(&input.bytes) })
    }

    /// Whether the package is called like a server, as `notes-mcp` and `mcp-server-notes` are.
    pub fn names_a_server(&self) -> bool {
        let words = words::split(&self.name);
        let has = |word: &str| words.iter().any(|other| other == word);
        has("mcp") && (has("server") || words.last().is_some_and(|last| last == "mcp"))
    }
}

pub struct Package<'a> {
    pub manifest: Option<&'a Manifest>,
    pub files: Vec<FileId>,
}

/// The packages that use an MCP SDK. Nothing in the others is parsed.
pub fn with_sdk(sources: &Sources) -> Vec<Package<'_>> {
    let mut groups: BTreeMap<_, Vec<FileId>> = BTreeMap::new();
    for (id, file) in sources.files.iter().enumerate() {
        groups.entry((file.manifest, file.language)).or_default().push(id);
    }
    let package = |((manifest, _), files): ((Option<usize>, _), _)| Package {
        manifest: manifest.map(|manifest| &sources.manifests[manifest]),
        files,
    };
    let uses_sdk = |package: &Package| {
        package.manifest.is_some_and(|manifest| manifest.uses_sdk || manifest.names_a_server())
            || package.files.par_iter().any(|file| mentions_sdk(&sources.files[*file].input.bytes))
    };
    groups.into_par_iter().map(package).filter(uses_sdk).collect()
}
