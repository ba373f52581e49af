//! The files that come with a skill or a plugin.

use rayon::prelude::*;

use super::chain::ScriptKey;
use super::load::Loader;
use super::{conduct, prose};
use crate::model::Bundle;
use crate::repo::discover::{Finder, Found, Input, Origin, Role, Use};
use crate::repo::tree::Kind;
use crate::support::cues::Cues;
use crate::support::order::Order;
use crate::support::paths::{self, ending, file_name};
use crate::support::syntax::Text;
use crate::support::words::listed;

/// Where a skill or plugin that shares its folder with a project keeps its own files.
const SKILL_FOLDERS: &str = "scripts references assets";
const PLUGIN_FOLDERS: &str = "scripts hooks bin commands agents";
const INSTALLED: &str = "node_modules .venv venv";
const BINARY_ENDINGS: &str = "exe dll so dylib node pyc pyd wasm jar class zip gz tgz xz bz2 7z rar tar whl bin";
/// A script without one of these neither fetches, sends nor decodes.
static CUES: Cues = Cues::new(&[
    "http", "curl", "wget", "64", "atob", "hex", "socket", "/dev/tcp", "nc ", "scp ", "'net'", "\"net\"", "-enc", "xxd",
]);

/// A `SKILL.md` or a plugin's manifest whose folder has not been listed yet.
pub struct Home {
    path: String,
    seen_as: String,
    is_plugin: bool,
    declared_name: Option<String>,
}

impl Home {
    pub fn of(input: &Input) -> Option<Self> {
        let is_plugin = input.seen_as.ends_with(".claude-plugin/plugin.json");
        let is_skill = input.role == Role::Instructions && file_name(&input.seen_as).eq_ignore_ascii_case("skill.md");
        let is_own = input.is_live() && input.origin != Origin::Referenced;
        (is_own && (is_plugin || is_skill)).then(|| Self {
            path: input.path.clone(),
            seen_as: input.seen_as.clone(),
            is_plugin,
            declared_name: is_plugin.then(|| declared_name(&input.bytes)).flatten(),
        })
    }

    /// Its bundle, and what is to be read of it.
    fn list(&self, finder: &Finder) -> Option<(Bundle, Found)> {
        let own = finder.in_root(&self.seen_as)?;
        let top = paths::above(&own, 1 + usize::from(self.is_plugin));
        let is_all_its_own = !self.is_plugin
            && (top.to_lowercase().contains("skill")
                || finder.is_archive() && finder.resolve("package.json").is_none());
        let names = if is_all_its_own {
            vec![""]
        } else {
            if self.is_plugin { PLUGIN_FOLDERS } else { SKILL_FOLDERS }.split(' ').collect()
        };
        let (mut found, mut requests) = (Found::default(), Vec::new());
        let keep = |path: &str| {
            path != own && !Use::is_media(path) && !path.split('/').any(|folder| listed(INSTALLED, folder))
        };
        for seen_as in names.into_iter().map(|name| paths::join(top, name)) {
            let Some(folder) = finder.resolve(&seen_as).filter(|entry| entry.kind == Kind::Folder) else { continue };
            for (path, entry) in finder.files_below(&folder.path, &seen_as, &keep, &mut found.gaps) {
                if keep(&path) && finder.reads(&entry) && !finder.is_excluded(&path) {
                    let usage = Use::bundled(paths::below(top, &path).unwrap_or(&path), self.is_plugin);
                    requests.extend(finder.requests(&path, entry, vec![usage], &mut Found::default()));
                }
            }
        }
        let mut files: Vec<String> = requests.iter().map(|request| finder.shown(&request.entry.path)).collect();
        files.sort_unstable();
        files.dedup();
        let kind = if self.is_plugin { "plugin" } else { "skill" };
        // At the repository's top it has no folder to be named after.
        let name =
            if top.is_empty() { self.declared_name.as_deref().unwrap_or(file_name(&own)) } else { file_name(top) };
        let bundle = Bundle { kind, name: name.to_owned(), path: self.path.clone(), files, scripts: Vec::new() };
        Some((bundle, found.join(finder.open(requests))))
    }
}

fn declared_name(manifest: &[u8]) -> Option<String> {
    let manifest: serde_json::Value = serde_json::from_str(&crate::support::syntax::decode(manifest)).ok()?;
    manifest["name"].as_str().filter(|name| name.len() <= crate::model::MAX_NAME_BYTES).map(str::to_owned)
}

impl Loader {
    pub(super) fn open_bundles(&mut self, finder: &Finder) {
        let mut homes = std::mem::take(&mut self.homes);
        homes.order_by(|a, b| a.path.cmp(&b.path));
        homes.dedup_by(|next, kept| next.path == kept.path);
        let (bundles, found): (Vec<_>, Vec<_>) = homes.par_iter().filter_map(|home| home.list(finder)).unzip();
        self.project.bundles.extend(bundles);
        self.add_bundled(found.into_iter().fold(Found::default(), Found::join));
    }

    /// Judges the scripts of the bundles from `first` on. What a trigger runs has been judged already.
    pub(super) fn judge_bundles(&mut self, finder: &Finder, first: usize) {
        let (start, mut new) = (self.project.scripts.len(), Vec::<ScriptKey>::new());
        for bundle in &mut self.project.bundles[first..] {
            for file in bundle.files.iter().filter_map(|path| self.files.get(path)).filter(|file| !file.instructs) {
                let (path, text) = (file.path(), &file.document.text);
                let key = (path.to_owned(), conduct::language_of(path, text), None);
                if key.1.is_some()
                    || prose::is_binary(text) && (ending(path).is_empty() || listed(BINARY_ENDINGS, ending(path)))
                {
                    bundle.scripts.push(*self.script_keys.entry(key.clone()).or_insert_with(|| {
                        new.push(key);
                        start + new.len() - 1
                    }));
                }
            }
        }
        let read = |key: &ScriptKey| {
            let (file, in_root) = (&self.files[&key.0], finder.in_root(&key.0).unwrap_or_else(|| key.0.clone()));
            let is_judged = key.1.is_none() || CUES.are_in(file.document.text.as_bytes());
            self.script(key, &Text::of(&file.document), in_root, is_judged)
        };
        new.par_iter().map(read).collect::<Vec<_>>().into_iter().for_each(|script| self.add_script(script));
    }
}
