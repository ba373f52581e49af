//! The code of one scan. A file is parsed when something first needs it.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use super::lower::{Lowered, lower};
use super::manifest::{self, Manifest};
use super::select::{Language, is_built, is_known_library, may_declare, tool_mentions};
use crate::repo::discover::Input;
use crate::support::order::Order;
use crate::support::paths::{file_name, folder};
use crate::support::syntax::{self, Document, Place};

/// Larger files are not parsed. A syntax tree takes about fifty times the size of its file.
pub const MAX_CODE_BYTES: usize = 16 << 20;

pub type FileId = usize;

pub struct SourceFile {
    pub input: Input,
    pub language: Language,
    /// The nearest manifest above it.
    pub manifest: Option<usize>,
    parsed: OnceLock<Parsed>,
    may_declare: OnceLock<bool>,
}

pub struct Parsed {
    pub document: Arc<Document>,
    pub code: Option<Lowered>,
    mentions: Vec<usize>,
}

impl SourceFile {
    pub fn may_declare(&self) -> bool {
        *self.may_declare.get_or_init(|| may_declare(&self.input.bytes))
    }

    /// Whether importing it may register tools, so that it must run when it is imported and not on first use.
    pub fn is_eager(&self) -> bool {
        let name = file_name(&self.input.path);
        matches!(self.language, Language::JavaScript | Language::Python)
            && (name == "__init__.py" || name.starts_with("index.") || self.may_declare())
    }

    pub fn parsed(&self) -> &Parsed {
        self.parsed.get_or_init(|| {
            let document = Document::new(&self.input.path, syntax::decode(&self.input.bytes));
            let code = (document.text.len() <= MAX_CODE_BYTES).then(|| lower(&document, self.language)).flatten();
            Parsed { mentions: tool_mentions(document.text.as_bytes()), document, code }
        })
    }
}

pub struct Sources {
    /// Sorted by path.
    pub files: Vec<SourceFile>,
    pub manifests: Vec<Manifest>,
    by_path: HashMap<String, FileId>,
    /// Python modules by each ending of their dotted name.
    by_module: HashMap<String, Vec<FileId>>,
    /// Files that see each other's names: a Go folder or a Rust crate.
    namespaces: BTreeMap<(Language, String), Vec<FileId>>,
    /// The packages that their siblings can import, by name.
    by_name: HashMap<(Language, String), usize>,
}

/// A folder and all those above it.
fn ancestors(start: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(start), |inner| (!inner.is_empty()).then(|| folder(inner)))
}

fn join(base: &str, relative: &str) -> String {
    let mut parts: Vec<&str> = if base.is_empty() { Vec::new() } else { base.split('/').collect() };
    for part in relative.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}

impl Sources {
    pub fn new(mut code: Vec<(Input, Language)>, manifests: Vec<Manifest>) -> Self {
        code.order_by(|a, b| a.0.path.cmp(&b.0.path));
        let roots: HashMap<_, _> =
            manifests.iter().enumerate().map(|(index, found)| ((found.language, found.root.clone()), index)).collect();
        let mut named: Vec<_> = manifests.iter().enumerate().filter(|(_, own)| !is_known_library(&own.name)).collect();
        // Of two with one name the outer counts, and not its copy in a template or a build.
        named.order_by_key(|(_, own)| std::cmp::Reverse((own.root.len(), &own.root)));
        let by_name =
            named.into_iter().map(|(at, own)| ((own.language, manifest::key(own.language, &own.name)), at)).collect();
        let (by_path, by_module, namespaces) = Default::default();
        let mut sources = Self { files: Vec::new(), manifests, by_path, by_module, namespaces, by_name };
        for (id, (input, language)) in code.into_iter().enumerate() {
            let manifest = ancestors(folder(&input.path)).find_map(|root| roots.get(&(language, root.into()))).copied();
            sources.by_path.insert(input.path.clone(), id);
            if let Some(module) = input.path.strip_suffix(".py").map(|module| module.trim_end_matches("/__init__")) {
                for start in std::iter::once(0).chain(module.match_indices('/').map(|(at, _)| at + 1)) {
                    sources.by_module.entry(module[start..].to_owned()).or_default().push(id);
                }
            }
            sources.files.push(SourceFile {
                input,
                language,
                manifest,
                parsed: OnceLock::new(),
                may_declare: OnceLock::new(),
            });
            if let Some(namespace) = sources.namespace(id) {
                sources.namespaces.entry(namespace).or_default().push(id);
            }
        }
        sources
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        self.by_path.get(path).copied()
    }

    /// The packages of the repository that this one depends on.
    pub fn needs(&self, manifest: usize) -> impl Iterator<Item = usize> {
        let Manifest { language, dependencies, .. } = &self.manifests[manifest];
        let found = dependencies.iter().filter_map(|name| self.by_name.get(&(*language, name.clone())));
        found.copied().filter(move |other| *other != manifest)
    }

    /// The package of the repository that an import path starts with, and the rest of that path.
    fn package_of<'p>(&self, language: Language, path: &'p str) -> Option<(&Manifest, &'p str)> {
        ancestors(path).find_map(|name| {
            let found = self.by_name.get(&(language, manifest::key(language, name)))?;
            Some((&self.manifests[*found], path[name.len()..].trim_start_matches('/')))
        })
    }

    fn root(&self, file: FileId) -> &str {
        self.files[file].manifest.map_or("", |manifest| &self.manifests[manifest].root)
    }

    /// Whether the code at this place says "tool".
    pub fn mentions_tool(&self, file: FileId, place: &Place) -> bool {
        let mentions = &self.files[file].parsed().mentions;
        mentions.get(mentions.partition_point(|at| *at < place.span.start())).is_some_and(|at| *at < place.span.end())
    }

    fn namespace(&self, id: FileId) -> Option<(Language, String)> {
        let file = &self.files[id];
        match file.language {
            Language::Go => Some((file.language, folder(&file.input.path).to_owned())),
            Language::Rust => Some((file.language, self.root(id).to_owned())),
            _ => None,
        }
    }

    /// The files whose names this one sees without an import.
    pub fn siblings(&self, file: FileId) -> &[FileId] {
        self.namespace(file).and_then(|namespace| self.namespaces.get(&namespace)).map_or(&[], Vec::as_slice)
    }

    /// The file that an import leads to. `None` for a dependency.
    pub fn resolve(&self, from: FileId, module: &str) -> Option<FileId> {
        let file = &self.files[from];
        let here = folder(&file.input.path);
        match file.language {
            Language::JavaScript if module.starts_with('.') => self.script(&join(here, module)),
            Language::JavaScript => {
                let aliased = ["@/", "~/", "#", "src/"].iter().find_map(|alias| module.strip_prefix(alias));
                let Some(aliased) = aliased else { return self.sibling_script(module) };
                ancestors(here).find_map(|base| self.script(&join(base, aliased)))
            }
            Language::Python => self.python(from, module),
            Language::Go => {
                let own = file.manifest.map(|own| &self.manifests[own]);
                let own = own.and_then(|own| Some((own, module.strip_prefix(&own.name)?)));
                let folder_in = |(package, inside): (&Manifest, &str)| {
                    self.namespaces.get(&(Language::Go, join(&package.root, inside)))?.first().copied()
                };
                own.and_then(folder_in).or_else(|| folder_in(self.package_of(Language::Go, module)?))
            }
            Language::Rust if module == "crate" => Some(from),
            Language::Rust => {
                let (package, _) = self.package_of(Language::Rust, module)?;
                self.namespaces.get(&(Language::Rust, package.root.clone()))?.first().copied()
            }
        }
    }

    /// A file of another JavaScript package. Its manifest names the build's output, which stands for the source.
    fn sibling_script(&self, module: &str) -> Option<FileId> {
        let (package, inside) = self.package_of(Language::JavaScript, module)?;
        let paths = package.exports.get(inside).map(|path| join("", path)).into_iter().chain([inside.to_owned()]);
        paths.into_iter().find_map(|path| {
            let below_build: Vec<&str> = path.split('/').skip_while(|folder| is_built(folder)).collect();
            let below_build = below_build.join("/");
            let places = [join("src", &below_build), below_build, path];
            places.iter().find_map(|place| self.script(&join(&package.root, place)))
        })
    }

    /// A module inside the Python package whose `__init__.py` this is.
    pub fn submodule(&self, package: FileId, name: &str) -> Option<FileId> {
        self.files[package].input.path.ends_with("__init__.py").then(|| self.python(package, &format!(".{name}")))?
    }

    fn script(&self, path: &str) -> Option<FileId> {
        let stem = [".js", ".mjs", ".cjs"].iter().find_map(|ending| path.strip_suffix(ending)).unwrap_or(path);
        let endings = [".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs", "/index.ts", "/index.js"];
        self.find(path).or_else(|| {
            endings.iter().find_map(|end| {
                self.find(format!("{stem}{end}").trim_start_matches(|first| first == '/' && stem.is_empty()))
            })
        })
    }

    fn python(&self, from: FileId, module: &str) -> Option<FileId> {
        let here = folder(&self.files[from].input.path);
        let name = module.trim_start_matches('.').replace('.', "/");
        let at = |base: &str| {
            let path = join(base, &name);
            self.find(&join(&path, "__init__.py")).or_else(|| self.find(&format!("{path}.py")))
        };
        if let Some(levels) = (module.len() - name.len()).checked_sub(1) {
            return at(ancestors(here).nth(levels)?);
        }
        // A folder inside a package is not on the module path, so its `mcp.py` does not hide the SDK.
        let is_root = |base: &&str| self.find(&join(base, "__init__.py")).is_none();
        let elsewhere = || {
            let same_package = |id: &&FileId| self.files[**id].manifest == self.files[from].manifest;
            self.by_module.get(&name).filter(|_| name.contains('/'))?.iter().find(same_package).copied()
        };
        let sibling = || {
            let (package, _) = self.package_of(Language::Python, &name)?;
            at(&package.root).or_else(|| at(&join(&package.root, "src")))
        };
        let found = ancestors(here).filter(is_root).find_map(at).or_else(elsewhere).or_else(sibling);
        found.filter(|found| *found != from || self.files[from].input.path.ends_with("__init__.py"))
    }
}
