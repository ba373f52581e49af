//! All that a project has its agents run, load or trust beside its servers, as a flat list.
//!
//! The lock stores this list, the reports print it, and a change is the difference between two of them.

mod diff;
mod settings;

use std::collections::HashSet;

pub use diff::{Difference, differences};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::detect::command::gist;
use crate::detect::safe::Masker;
use crate::detect::secrets::urls;
use crate::model::{Bundle, CiAgent, Config, File, Plugin, Project, Script, Trigger};
use crate::read::{self, INLINE_COMMAND};
use crate::support::order::Order;
use crate::support::phrases::{count, quoted, some_of};
use crate::support::syntax::Place;
use crate::support::{fingerprint, paths};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Trigger,
    Script,
    /// A plugin or marketplace that a config loads.
    Plugin,
    /// A plugin whose files are in the repository.
    LocalPlugin,
    Skill,
    Instructions,
    Grant,
    Protection,
    /// It switches a protection off.
    Opening,
    /// It widens a sandbox, if there is one.
    SandboxHole,
    /// It changes where traffic goes, or how commands start.
    Setting,
    CiAgent,
}

/// Its text is masked, and holds no whole command: any argument could be a password.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Record {
    /// From the repository's root.
    pub file: String,
    pub kind: Kind,
    pub name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    /// The client and its folder. Within them a record can move from file to file.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub agent: String,
    /// The name of the trigger, skill, plugin or server that it comes with.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub owner: String,
    pub digest: String,
}

#[derive(Clone)]
pub struct Item {
    pub record: Record,
    pub place: Place,
}

impl Kind {
    /// Whether a lock keeps it. The others change too often, or have rules of their own.
    pub fn is_pinned(self) -> bool {
        !matches!(self, Self::Instructions | Self::Grant | Self::Setting | Self::CiAgent)
    }
}

/// Sorted. `in_root` turns a report's path into the one that a record holds.
pub fn of(project: &Project, masker: &Masker, in_root: &(dyn Fn(&str) -> String + Sync)) -> Vec<Item> {
    let lister = Lister { project, masker, in_root };
    let files = || project.files.par_iter().filter(|file| !file.sample);
    let mut items: Vec<Item> = files().flat_map_iter(|file| lister.config(file)).collect();
    items.par_extend(project.bundles.par_iter().filter_map(|bundle| lister.bundle(bundle)));
    items.extend(lister.scripts());
    let bundled = project.bundles.iter().flat_map(|bundle| bundle.files.iter().chain([&bundle.path]));
    let bundled: HashSet<&str> = bundled.map(String::as_str).collect();
    let instructions = files().filter(|file| file.instructs && !bundled.contains(file.path()));
    items.par_extend(instructions.map(|file| {
        lister.item(Kind::Instructions, &quoted(&in_root(file.path())), "", &read::digest(file), start_of(file))
    }));
    items.retain(|item| !item.record.file.is_empty());
    items.order_by(|a, b| a.record.cmp(&b.record));
    items.dedup_by(|next, kept| next.record == kept.record);
    items
}

pub fn start_of(file: &File) -> Place {
    Place::new(&file.document, 0..0)
}

struct Lister<'a> {
    project: &'a Project,
    masker: &'a Masker,
    in_root: &'a (dyn Fn(&str) -> String + Sync),
}

impl Lister<'_> {
    fn shown(&self, text: &str) -> String {
        self.masker.value(text).unescaped().to_owned()
    }

    /// `content` is whatever makes it another thing when it changes.
    fn item(&self, kind: Kind, name: &str, detail: &str, content: &str, place: Place) -> Item {
        let record = Record {
            file: self.masker.name(&(self.in_root)(&place.file.path)).unescaped().to_owned(),
            kind,
            name: self.shown(name),
            detail: self.shown(detail),
            agent: String::new(),
            owner: String::new(),
            digest: fingerprint::of_json(&self.masker.without_secrets(content).into()),
        };
        Item { record, place }
    }

    fn config(&self, file: &File) -> Vec<Item> {
        let Some((config, folder)) = file.config.as_ref().and_then(|config| Some((config, config.project.as_ref()?)))
        else {
            return Vec::new();
        };
        let mut items = self.triggers(config);
        items.extend(config.plugins.iter().map(|plugin| self.plugin(plugin)));
        items.extend(config.agents.iter().map(|agent| self.ci_agent(agent)));
        items.extend(self.settings(config));
        // What a skill or a subagent is given holds for it alone.
        let home = if file.instructs { file.path().to_owned() } else { paths::join(folder, "-") };
        let home = self.shown(&(self.in_root)(&home));
        let agent = format!("{} {}", config.client.id, if file.instructs { &home } else { paths::folder(&home) });
        items.iter_mut().for_each(|item| agent.trim_end().clone_into(&mut item.record.agent));
        items
    }

    /// A skill's inline commands are one item, since they run together.
    fn triggers(&self, config: &Config) -> Vec<Item> {
        let (inline, others): (Vec<_>, Vec<_>) =
            config.triggers.iter().partition(|trigger| trigger.name == INLINE_COMMAND);
        let item = |triggers: &[&Trigger]| {
            let first = triggers.first()?;
            let mut seen = HashSet::new();
            let runs = triggers.iter().map(|trigger| self.runs(trigger)).filter(|runs| seen.insert(runs.clone()));
            let matcher = first.matcher.as_deref().filter(|matcher| !["", "*"].contains(matcher));
            let on = matcher.map(|matcher| format!(" on {}", quoted(matcher))).unwrap_or_default();
            let words = triggers.iter().flat_map(|trigger| &trigger.command).map(|word| word.trim().replace('\r', ""));
            let content = format!("{}\0{}", matcher.unwrap_or_default(), words.collect::<Vec<_>>().join("\0"));
            Some(self.item(
                Kind::Trigger,
                &first.name,
                &format!("runs {}{on}", some_of(runs, 4)),
                &content,
                first.place.clone(),
            ))
        };
        others.chunks(1).chain([&inline[..]]).filter_map(item).collect()
    }

    /// Its scripts, or else its programs.
    fn runs(&self, trigger: &Trigger) -> String {
        let targets = trigger.conduct.calls.iter().filter_map(|call| call.targets.get()).flatten();
        // `npm run codegen` says more than the entry that it runs.
        let files = targets.map(|index| &self.project.scripts[*index]).filter(|script| script.entry.is_none());
        let (scripts, programs) = (some_of(files.map(Script::name), 3), gist::of_launch(&trigger.launch));
        [scripts, programs].into_iter().find(|names| !names.is_empty()).unwrap_or_else(|| "a command".to_owned())
    }

    fn scripts(&self) -> Vec<Item> {
        let (scripts, mut seen, mut items) = (&self.project.scripts, HashSet::new(), Vec::new());
        let mut add = |index: usize, owner: &str, how: &str| {
            if seen.insert(index) {
                let Script { digest, place, conduct, .. } = &scripts[index];
                let opaque = conduct.opaque.map(|what| format!(": {what}")).unwrap_or_default();
                let mut item =
                    self.item(Kind::Script, &scripts[index].name(), &format!("{how}{opaque}"), "", place.clone());
                (item.record.owner, item.record.digest) = (self.shown(owner), format!("sha256:{digest}"));
                items.push(item);
            }
        };
        for trigger in self.project.live_configs().flat_map(|config| &config.triggers) {
            let how = format!("which the {} runs", trigger.name);
            trigger.conduct.reach(scripts).iter().for_each(|reached| add(reached.index, &trigger.name, &how));
        }
        for bundle in &self.project.bundles {
            let (owner, how) = (name_of(bundle), format!("which comes with the {}", name_of(bundle)));
            bundle.scripts.iter().for_each(|index| add(*index, &owner, &how));
        }
        items
    }

    /// Its digest is of its text. Its scripts are items of their own.
    fn bundle(&self, bundle: &Bundle) -> Option<Item> {
        let home = self.project.file(&bundle.path)?;
        let scripts: Vec<&Script> = bundle.scripts.iter().map(|index| &self.project.scripts[*index]).collect();
        let is_script: HashSet<&str> = scripts.iter().map(|script| script.path()).collect();
        let others = bundle.files.iter().filter(|path| !is_script.contains(path.as_str()));
        let digests: Vec<String> =
            others.filter_map(|path| self.project.file(path)).chain([home]).map(read::digest).collect();
        let opaque =
            scripts.iter().find_map(|script| Some(format!("; {} is {}", script.name(), script.conduct.opaque?)));
        let detail = match scripts.len() {
            0 => String::new(),
            number => format!("with {}{}", count(number, "script"), opaque.unwrap_or_default()),
        };
        let kind = if bundle.kind == "skill" { Kind::Skill } else { Kind::LocalPlugin };
        let mut item = self.item(kind, &name_of(bundle), &detail, "", start_of(home));
        item.record.digest = fingerprint::of_list(digests.iter().map(String::as_str).collect());
        Some(item)
    }

    fn plugin(&self, plugin: &Plugin) -> Item {
        let (detail, content) = plugin.source.as_ref().map_or_else(Default::default, |source| {
            let revision = source.revision.as_deref().unwrap_or_default();
            let at = match () {
                () if revision.is_empty() => "with no version".to_owned(),
                () if source.is_pinned => format!("at {}", quoted(&revision[..revision.floor_char_boundary(12)])),
                () => format!("at {}, which can move", quoted(revision)),
            };
            let address = if source.address.contains("://") {
                urls::redacted(&source.address)
            } else {
                source.address.to_string()
            };
            (format!("from {} {at}", quoted(&address)), format!("{}\0{revision}", source.address))
        });
        self.item(
            Kind::Plugin,
            &format!("{} {}", plugin.kind, quoted(&plugin.name)),
            &detail,
            &content,
            plugin.place.clone(),
        )
    }

    fn ci_agent(&self, agent: &CiAgent) -> Item {
        let legs = [&agent.open, &agent.shell, &agent.rights].into_iter().flatten().map(|leg| leg.says.as_str());
        let detail = legs.collect::<Vec<_>>().join("; ");
        let name = format!("{} in job {}", agent.agent, quoted(&agent.job));
        self.item(Kind::CiAgent, &name, &detail, &detail, agent.place.clone())
    }
}

fn name_of(bundle: &Bundle) -> String {
    format!("{} {}", bundle.kind, quoted(&bundle.name))
}
