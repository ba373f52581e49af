//! Following commands into the repository's scripts, and those into the ones that they start.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::load::{Loader, MAX_ROUNDS};
use super::{conduct, locate, prose};
use crate::detect::command::TOO_DEEP;
use crate::detect::command::shell::Dialect;
use crate::detect::safe;
use crate::model::{Call, CallKind, Conduct, File, Script, ScriptLanguage};
use crate::repo::discover::{Finder, Found, Role, Use};
use crate::repo::tree::{Entry, Kind};
use crate::support::fingerprint;
use crate::support::gap::{Cause, Gap};
use crate::support::paths::file_name;
use crate::support::syntax::{self, Node, Span, Syntax, SyntaxError, Text};
use crate::support::words::listed;

pub const COMPILED: &str = "compiled code or an archive, which cannot be judged";
/// What a build or an install puts here is not expected in a repository.
const BUILT: &str = "dist build out target bin obj node_modules venv .venv vendor";

/// A call that has not been followed yet.
pub struct Lead {
    pub call: Arc<Call>,
    /// Where its client meets the file that holds it, as reports spell paths.
    pub from: String,
    /// How many of that path's components are a client's own. `None` in a script, whose working folder is unknown.
    pub depth: Option<usize>,
}

/// A file, the way in which it is run, and its entry if it is a `package.json`.
pub type ScriptKey = (String, Option<ScriptLanguage>, Option<String>);

impl Loader {
    pub(super) fn follow(&mut self, finder: &Finder) {
        for round in 0.. {
            let leads = std::mem::take(&mut self.leads);
            if leads.is_empty() {
                return;
            }
            if round == MAX_ROUNDS {
                let gap =
                    |lead: &Lead| Gap::new(&lead.from, Cause::Limit, "scripts start one another too deeply to be read");
                return self.project.gaps.extend(
                    leads.iter().map(|lead| {
                        gap(lead).live(lead.depth.is_some() || matches!(lead.call.kind, CallKind::File(_)))
                    }),
                );
            }
            let places: Vec<_> = leads.par_iter().with_min_len(16).map(|lead| places(finder, lead)).collect();
            self.open_scripts(finder, &places);
            let (first, mut new, mut entries) = (self.project.scripts.len(), Vec::new(), HashMap::new());
            for (lead, places) in leads.iter().zip(places) {
                let files = places
                    .iter()
                    .filter_map(|(seen_as, entry)| Some((seen_as, self.files.get(&finder.shown(&entry.path))?, entry)));
                let mut targets = Vec::new();
                for (seen_as, file, entry) in files {
                    for (key, text) in parts(file, &lead.call.kind, &mut entries) {
                        targets.push(*self.script_keys.entry(key.clone()).or_insert_with(|| {
                            new.push((key, text, entry.path.clone(), finder.shown(seen_as)));
                            first + new.len() - 1
                        }));
                    }
                }
                self.project.gaps.extend(missing(lead).filter(|_| targets.is_empty()));
                lead.call.targets.get_or_init(|| targets);
            }
            let read = |(key, text, in_root, seen_as): (ScriptKey, Text, String, String)| {
                (self.script(&key, &text, in_root, true), seen_as)
            };
            for (script, from) in new.into_par_iter().map(read).collect::<Vec<_>>() {
                let depth = script.entry.as_ref().map(|_| 1);
                self.leads.extend(script.conduct.calls.iter().map(|call| Lead {
                    call: Arc::clone(call),
                    from: from.clone(),
                    depth,
                }));
                self.add_script(script);
            }
        }
    }

    fn open_scripts(&mut self, finder: &Finder, places: &[Vec<(String, Entry)>]) {
        let (mut found, mut requests) = (Found::default(), Vec::new());
        for (seen_as, entry) in places.iter().flatten() {
            if self.requested.insert((finder.shown(seen_as), Role::Script, None)) {
                requests.extend(finder.requests(
                    seen_as,
                    entry.clone(),
                    vec![Use::referenced(Role::Script, None)],
                    &mut found,
                ));
            }
        }
        self.add_bundled(found.join(finder.open(requests)));
    }

    /// Reads files that may be programs or data, which are often too large or are stored elsewhere.
    pub(super) fn add_bundled(&mut self, mut found: Found) {
        found.gaps.iter_mut().for_each(|gap| gap.live &= conduct::language_of_name(&gap.path).is_some());
        self.add(found);
    }

    /// `is_judged` can spare a script that plainly does nothing of note from being parsed.
    pub(super) fn script(
        &self,
        (path, language, entry): &ScriptKey,
        text: &Text,
        in_root: String,
        is_judged: bool,
    ) -> Script {
        let conduct = match language {
            _ if !is_judged => Conduct::default(),
            _ if prose::is_binary(text) && conduct::language_of(path, text).is_none() => {
                Conduct { opaque: Some(COMPILED), ..Conduct::default() }
            }
            Some(language) if entry.is_none() => self.readings.script(text, *language),
            Some(language) => conduct::of_script(text, *language),
            None => conduct::of_line(text, Dialect::Posix, None),
        };
        let digest = if entry.is_some() {
            fingerprint::hex(safe::Masker::default().without_secrets(text).as_bytes())
        } else {
            digest(&self.files[path])
        };
        Script { place: text.place_of(0..0), in_root, entry: entry.clone(), digest, conduct }
    }

    pub(super) fn add_script(&mut self, script: Script) {
        let unread = script.conduct.unread.iter().map(|start| Gap::syntax(&SyntaxError::limit(start, TOO_DEEP)));
        let is_live = self.files.get(script.path()).is_some_and(|file| !file.sample);
        self.project.gaps.extend(unread.map(|gap| gap.live(is_live).of_content(script.digest.as_bytes())));
        self.project.scripts.push(script);
    }
}

fn places(finder: &Finder, Lead { call, from, depth }: &Lead) -> Vec<(String, Entry)> {
    let Some(from) = finder.in_root(from) else { return Vec::new() };
    let (endings, nearest): (&[&str], _) = match call.kind {
        CallKind::Import(ScriptLanguage::Python) => (&[".py", "/__init__.py"], depth.or(Some(1))),
        CallKind::Import(_) => (&["", ".js", ".mjs", ".cjs", ".ts", "/index.js", "/index.ts"], depth.or(Some(1))),
        CallKind::File(Some(ScriptLanguage::JavaScript)) => (&["", ".js", "/index.js"], *depth),
        _ => (&[""], *depth),
    };
    let find = |path: &String| {
        let files = |path: &str, depth| {
            let mut found = locate::places(finder, path, &from, depth, endings);
            found.retain(|(_, entry)| entry.kind == Kind::File && finder.reads(entry));
            Some(found).filter(|found| !found.is_empty())
        };
        let other = match call.kind {
            // TypeScript imports a module under its compiled name.
            CallKind::Import(ScriptLanguage::JavaScript) => path.strip_suffix(".js").map(str::to_owned),
            CallKind::Import(_) => depth.map(|_| format!("src/{path}")),
            _ => None,
        };
        // Some clients start from the config's own folder.
        files(path, nearest)
            .or_else(|| files(&other?, nearest))
            .or_else(|| files(path, None).filter(|_| depth.is_some()))
    };
    call.paths.iter().find_map(find).unwrap_or_default()
}

/// What a call runs of a file. `entries` keeps each `package.json`'s scripts.
fn parts(file: &File, kind: &CallKind, entries: &mut HashMap<String, Option<Node>>) -> Vec<(ScriptKey, Text)> {
    let (path, whole) = (file.path().to_owned(), Text::of(&file.document));
    match kind {
        CallKind::File(language) => {
            vec![((path.clone(), language.or_else(|| conduct::language_of(&path, &whole)), None), whole)]
        }
        CallKind::Import(language) => {
            let is_code = conduct::language_of_name(&path) == Some(*language);
            Vec::from_iter(is_code.then_some(((path, Some(*language), None), whole)))
        }
        CallKind::PackageScripts(names) => {
            let parse = || syntax::parse(&whole, Syntax::Json).ok()?.pop()?.get("scripts").cloned();
            let scripts = entries.entry(path.clone()).or_insert_with(parse).as_ref();
            let part = |name: &String| {
                Some(((path.clone(), Some(ScriptLanguage::Shell), Some(name.clone())), scripts?.text_of(name)?.clone()))
            };
            names.iter().filter_map(part).collect()
        }
    }
}

/// Of a file's content, without its secrets and whatever its line ends.
pub fn digest(file: &File) -> String {
    let secrets = Span::merged(file.secrets.iter().map(|secret| secret.value.span()).collect());
    fingerprint::hex(safe::masked(&file.document.text, &secrets).replace('\r', "").as_bytes())
}

/// The gap of a trigger's own script, if that is plainly meant to be in the repository.
fn missing(Lead { call, depth, .. }: &Lead) -> Option<Gap> {
    let path = call.paths.first().filter(|_| depth.is_some() && matches!(call.kind, CallKind::File(_)))?;
    let is_built = path.split(['/', '\\']).any(|folder| listed(BUILT, folder))
        || file_name(&call.place.file.path) == "package.json";
    let is_expected = !is_built && conduct::language_of_name(path).is_some() && locate::is_in_repository(path);
    let message =
        format!("runs `{}`, which is not in the repository, so it was not read", crate::support::paths::tail(path));
    is_expected.then(|| {
        Gap { position: Some(call.place.position()), ..Gap::new(&call.place.file.path, Cause::NotSupplied, message) }
            .live(true)
    })
}
