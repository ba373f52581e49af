//! The marketplaces, plugins and extensions that a config loads.

use super::{Reading, strings, triggers};
use crate::detect::clients;
use crate::detect::command::{Ecosystem, Package, Pin};
use crate::model::{Plugin, PluginSource};
use crate::repo::discover::Role;
use crate::support::syntax::{Node, Text};

pub fn read(reading: &mut Reading, root: &Node) {
    for table in
        ["extraKnownMarketplaces", "additionalMarketplaces", "marketplaces"].iter().flat_map(|key| root.all(key))
    {
        for entry in table.members() {
            let source = entry.value.get("source").filter(|source| source.is_object()).unwrap_or(&entry.value);
            reading.plugin("marketplace", &entry.key, described(source));
        }
    }
    for entry in root.all("enabledPlugins").flat_map(Node::members).filter(|entry| entry.value.flag() != Some(false)) {
        reading.plugin("plugin", &entry.key, None);
    }
    for entry in root.all("plugins").flat_map(Node::items) {
        if let Some((name, source)) = entry.text_of("name").zip(entry.get("source")) {
            reading.plugin("plugin", name, source.text().map_or_else(|| described(source), at_address));
        }
    }
    if reading.config.client.is(&clients::OPENCODE) || reading.config.client.is(&clients::KILO) {
        for spec in root.all("plugin").flat_map(Node::items).filter_map(|item| strings(Some(item)).next()) {
            match spec.starts_with(['.', '/']) || spec.starts_with("file:") {
                true => triggers::loads_code(reading, spec),
                false => {
                    let package = Package::parse(Ecosystem::Npm, spec);
                    reading.plugin(
                        "plugin",
                        &spec.locate(spec.get(..package.name.len()).unwrap_or(spec)),
                        Some(of_package(&package)),
                    );
                }
            }
        }
    }
    own_files(reading, root);
}

/// An action's input that lists names or addresses, a line each or as JSON.
pub fn listed_in(reading: &mut Reading, kind: &'static str, list: &Text) {
    for item in list
        .split(['\n', ',', '[', ']'])
        .map(|item| item.trim().trim_matches(['"', '\'']))
        .filter(|item| !item.is_empty())
    {
        let (item, source) = (list.locate(item), at_address(&list.locate(item)));
        let name = item
            .locate(item.split(['#', '?']).next().and_then(|address| address.rsplit('/').next()).unwrap_or_default());
        reading.plugin(kind, if source.is_some() { &name } else { &item }, source);
    }
}

impl Reading<'_> {
    fn plugin(&mut self, kind: &'static str, name: &Text, source: Option<PluginSource>) {
        self.config.plugins.push(Plugin { kind, name: name.to_string(), place: name.place(), source });
    }
}

fn is_commit(revision: &str) -> bool {
    revision.len() >= 40 && revision.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// `None` for a path in the repository.
fn at_address(address: &Text) -> Option<PluginSource> {
    let (address, revision) =
        address.cut('#').map_or((address.clone(), None), |(address, revision)| (address, Some(revision.to_string())));
    let is_pinned = revision.as_deref().is_some_and(is_commit);
    (address.contains("://") || address.starts_with("git@")).then_some(PluginSource { address, revision, is_pinned })
}

fn of_package(package: &Package) -> PluginSource {
    let address = if package.is_from_registry() {
        Text::standing_for(&package.id(), &package.spec.place())
    } else {
        package.spec.clone()
    };
    PluginSource { address, revision: package.version.clone(), is_pinned: package.pin == Pin::Exact }
}

/// A source that is spelled as an object.
fn described(source: &Node) -> Option<PluginSource> {
    if let Some(name) = source.text_of("package") {
        let ecosystem = if source.text_of("source").is_some_and(|kind| kind.as_str() == "pip") {
            Ecosystem::PyPi
        } else {
            Ecosystem::Npm
        };
        let spec = source.text_of("version").map_or_else(|| name.to_string(), |version| format!("{name}@{version}"));
        let own = of_package(&Package::parse(ecosystem, &Text::standing_for(&spec, &name.place())));
        return Some(PluginSource { address: source.text_of("registry").cloned().unwrap_or(own.address), ..own });
    }
    let written = source.get_any(&["url", "repo"]).and_then(Node::text);
    let on_github = |name: &Text| at_address(&Text::standing_for(&format!("https://github.com/{name}"), &name.place()));
    let own = written.and_then(|written| {
        at_address(written).or_else(|| on_github(written).filter(|_| !written.starts_with(['.', '/'])))
    });
    let own = own.or_else(|| at_address(source.text_of("source")?))?;
    let revision = ["sha", "ref"].iter().find_map(|key| source.text_of(key)).map(Text::to_string).or(own.revision);
    let is_pinned = revision.as_deref().is_some_and(|revision| {
        is_commit(revision) || semver::Version::parse(revision.trim_start_matches('v')).is_ok()
    });
    Some(PluginSource { address: own.address, revision, is_pinned })
}

/// A plugin's manifest may give the path of another file in place of its servers or hooks.
fn own_files(reading: &mut Reading, root: &Node) {
    let manifests = std::iter::once(root).chain(root.get("plugins").map(Node::items).unwrap_or_default());
    for (manifest, key) in
        manifests.flat_map(|manifest| ["mcpServers", "hooks", "lspServers", "monitors"].map(|key| (manifest, key)))
    {
        let paths = manifest.all(key).flat_map(|value| strings(Some(value))).filter(|path| path.contains(['.', '/']));
        for path in paths.filter(|path| !path.ends_with(".mcpb") && !path.ends_with(".dxt")) {
            // In a marketplace, the path starts from the plugin's own folder.
            let inside =
                manifest.text_of("source").map(|folder| Text::standing_for(&format!("{folder}/{path}"), &path.place()));
            reading.refer(inside.as_ref().unwrap_or(path), Role::Data, true);
        }
    }
}
