//! What a package holds for an entry that starts it: its tools, and what runs when it is installed.

use std::collections::HashSet;
use std::sync::Arc;

use super::chain::Lead;
use super::config::trigger;
use super::load::Loader;
use crate::detect::clients;
use crate::detect::command::shell::Dialect;
use crate::model::{Capture, CaptureOrigin, Config, EntryPackage, File, FileKind, Project};
use crate::repo::code_files;
use crate::repo::discover::{Finder, Found, Role, Scope, Use};
use crate::repo::sources::{Mode, Sources};
use crate::repo::tree::Archive;
use crate::support::gap::Gap;
use crate::support::syntax::{self, Document, Syntax, Text};

pub struct Packaged {
    pub contents: Arc<Project>,
    captures: Vec<Capture>,
}

impl Packaged {
    /// The paths of its files start with `label`.
    pub fn read(archive: Archive, label: &str) -> anyhow::Result<Self> {
        let scope = Scope::of_archive(Arc::new(archive), label)?;
        let sources = Sources::open(&scope, &Mode::default())?;
        let (finder, mut found, mut loader) =
            (sources.finder(&scope, &sources.head), Found::default(), Loader::default());
        let code = Use::referenced(Role::Code, None);
        let files = finder.files_below("", "", &code_files::wants, &mut found.gaps);
        let requests =
            files.into_iter().flat_map(|(path, entry)| finder.requests(&path, entry, vec![code], &mut found)).collect();
        loader.add_tree(&finder, found.join(finder.open(requests)));
        let mut contents = loader.finish();
        let captures = contents.files.iter_mut().flat_map(|file| std::mem::take(&mut file.captures)).collect();
        contents.sessions.clear();
        Ok(Self { contents: Arc::new(contents), captures })
    }

    /// The tools of all its servers, under the entry's name. `None` where it declares none.
    pub fn capture(&self, package: &EntryPackage) -> Option<Capture> {
        let (first, mut seen) = (self.captures.first()?, HashSet::new());
        let tools =
            self.captures.iter().flat_map(|capture| &capture.tools).filter(|tool| seen.insert(tool.name.as_str()));
        let mut capture =
            Capture::new(package.server.clone(), first.place.clone(), CaptureOrigin::Source, tools.cloned().collect());
        capture.instructions = self.captures.iter().find_map(|capture| capture.instructions.clone());
        capture.package = Some(package.clone());
        Some(capture)
    }
}

impl Loader {
    /// npm runs these scripts of a package, and pip the `setup.py` of a source release.
    pub(super) fn add_install_scripts(&mut self, finder: &Finder) {
        for path in ["package.json", "setup.py"]
            .into_iter()
            .filter(|path| *path != "setup.py" || finder.resolve("PKG-INFO").is_some())
        {
            let Some(bytes) = finder.file(path).unwrap_or_else(|gap| {
                self.project.gaps.push(gap.live(true));
                None
            }) else {
                continue;
            };
            let document = Document::new(finder.shown(path), syntax::decode(&bytes));
            let (whole, mut config) =
                (Text::of(&document), Config::new(&clients::UNKNOWN, false, Some(finder.shown(""))));
            let lines = match path {
                "setup.py" => {
                    vec![("build script".to_owned(), Text::standing_for("python setup.py", &whole.place_of(0..0)))]
                }
                _ => npm_scripts(&whole).unwrap_or_else(|error| {
                    self.project.gaps.push(Gap::syntax(&error).live(true));
                    Vec::new()
                }),
            };
            config
                .triggers
                .extend(lines.into_iter().filter_map(|(name, line)| trigger(&name, &[line], Dialect::Posix, None)));
            let calls = config.conducts().flat_map(|conduct| &conduct.calls);
            self.leads.extend(calls.map(|call| Lead {
                call: Arc::clone(call),
                from: document.path.clone(),
                depth: Some(1),
            }));
            if !config.is_empty() {
                self.insert(File { config: Some(config), live: true, ..File::new(document, FileKind::Config) });
            }
        }
    }
}

fn npm_scripts(manifest: &Text) -> Result<Vec<(String, Text)>, syntax::SyntaxError> {
    let roots = syntax::parse(manifest, Syntax::Json)?;
    let scripts = roots.iter().flat_map(|root| root.all("scripts")).flat_map(|scripts| scripts.members());
    let installs = scripts.filter(|script| ["preinstall", "install", "postinstall"].contains(&script.key.as_str()));
    Ok(installs.filter_map(|script| Some((format!("{} script", script.key), script.value.text()?.clone()))).collect())
}
