//! What a manifest says of its package.

use std::collections::HashMap;

use super::select::{Language, mentions_sdk};
use crate::repo::discover::Input;
use crate::support::paths::folder;
use crate::support::syntax::{self, Document, Node, Syntax, Text};
use crate::support::words;

pub struct Manifest {
    pub language: Language,
    pub root: String,
    pub name: String,
    pub uses_sdk: bool,
    /// Their names, as [`key`] gives them.
    pub dependencies: Vec<String>,
    /// The files that a JavaScript package offers, by the path below its name.
    pub exports: HashMap<String, String>,
}

/// A package's name, such that the ways to spell it are equal.
pub fn key(language: Language, name: &str) -> String {
    match language {
        Language::Python | Language::Rust => name.to_lowercase().replace(['-', '.'], "_"),
        Language::JavaScript | Language::Go => name.to_owned(),
    }
}

impl Manifest {
    /// `None` where it names no package, like the `package.json` that only marks a build folder's module type.
    pub fn read(input: &Input, language: Language) -> Option<Self> {
        let text = Text::of(&Document::new(&input.path, syntax::decode(&input.bytes)));
        let line = |label: &str| text.lines().find_map(|line| line.strip_prefix(label)).map(|name| name.trim().into());
        let parsed = |syntax: Syntax| syntax::parse(&text, syntax).ok()?.pop();
        let (mut root, mut exports) = (folder(&input.path), HashMap::new());
        let (name, dependencies) = match language {
            Language::JavaScript => {
                let tree = parsed(Syntax::Json)?;
                exports = exports_of(&tree);
                listing(&tree, &["name"], &["dependencies", "devDependencies", "peerDependencies"])?
            }
            Language::Python if input.path.ends_with("METADATA") => {
                root = folder(root);
                (line("Name:")?, Vec::new())
            }
            Language::Python => {
                let lists = ["project.dependencies", "tool.poetry.dependencies"];
                listing(&parsed(Syntax::Toml)?, &["project.name", "tool.poetry.name"], &lists)?
            }
            Language::Go => {
                (line("module ")?, text.split_whitespace().filter(|word| word.contains('/')).map(Into::into).collect())
            }
            Language::Rust => listing(&parsed(Syntax::Toml)?, &["package.name"], &["dependencies"])?,
        };
        let dependencies = dependencies.iter().map(|name| key(language, name)).collect();
        Some(Self {
            language,
            root: root.to_owned(),
            name,
            uses_sdk: mentions_sdk(&input.bytes),
            dependencies,
            exports,
        })
    }

    pub fn names_mcp(&self) -> bool {
        words::split(&self.name).iter().any(|word| word == "mcp")
    }

    /// Whether the package is called like a server, as `notes-mcp` and `mcp-server-notes` are.
    pub fn names_a_server(&self) -> bool {
        let words = words::split(&self.name);
        self.names_mcp()
            && (words.iter().any(|word| word == "server") || words.last().is_some_and(|last| last == "mcp"))
    }
}

/// The name at the first of the dotted paths `names`, and the dependencies in the tables or arrays at `lists`.
fn listing(tree: &Node, names: &[&str], lists: &[&str]) -> Option<(String, Vec<String>)> {
    let at = |path: &&str| tree.at(&path.split('.').collect::<Vec<_>>());
    let mut dependencies = Vec::new();
    for list in lists.iter().filter_map(at) {
        dependencies.extend(list.members().iter().map(|member| member.key.to_string()));
        let ends_name = |letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter);
        dependencies.extend(list.items().iter().filter_map(|item| Some(item.text()?.split(ends_name).next()?.into())));
    }
    Some((names.iter().find_map(|path| at(path)?.text())?.to_string(), dependencies))
}

fn exports_of(tree: &Node) -> HashMap<String, String> {
    let file = |target: &Node| {
        let mut found = None;
        target.walk(&mut |_, node| found = found.or(node.text().filter(|path| !path.contains(".d."))));
        found.map(Text::to_string)
    };
    let main = tree.get_any(&["main", "module", "exports"]).and_then(file).map(|main| (String::new(), main));
    let subpaths = tree.get("exports").into_iter().flat_map(Node::members).filter_map(|member| {
        Some((member.key.strip_prefix('.')?.trim_start_matches('/').to_owned(), file(&member.value)?))
    });
    main.into_iter().chain(subpaths).collect()
}
