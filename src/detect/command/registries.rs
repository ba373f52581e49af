//! Registries that a launcher is pointed at in place of its ecosystem's own.

use super::{Ecosystem, Launch};
use crate::detect::secrets::urls;
use crate::support::syntax::Pair;
use crate::support::syntax::Text;
use crate::support::words::listed;

const USUAL_HOSTS: &str = "registry.npmjs.org registry.npmjs.com registry.yarnpkg.com pypi.org www.pypi.org \
    pypi.python.org api.nuget.org www.nuget.org nuget.org";

pub struct Registry<'a> {
    /// The flag or variable that names it.
    pub setting: &'a Text,
    pub url: Text,
    pub host: &'a str,
}

pub fn unusual<'a>(launch: &'a Launch, variables: impl Iterator<Item = &'a Pair>) -> Vec<Registry<'a>> {
    let fetches = |ecosystem| launch.packages().any(|package| package.ecosystem == ecosystem);
    let fetched: Vec<_> = [Ecosystem::Npm, Ecosystem::PyPi].into_iter().filter(|known| fetches(*known)).collect();
    let variables = variables.filter(|pair| redirects(&pair.name).is_some_and(|known| fetched.contains(&known)));
    let mut found = Vec::new();
    for Pair { name, value } in launch.programs.iter().flat_map(|program| &program.registries).chain(variables) {
        let others = urls::find(value).into_iter().filter(|url| !listed(USUAL_HOSTS, &url.host.to_lowercase()));
        found.extend(others.map(|url| Registry { setting: name, url: value.slice(url.whole), host: url.host }));
    }
    found
}

/// The ecosystem whose launchers take their registry from this variable.
fn redirects(variable: &str) -> Option<Ecosystem> {
    let python = "uv_index uv_default_index uv_index_url uv_extra_index_url uv_find_links pip_index_url \
        pip_extra_index_url pip_find_links";
    let node = "npm_config_registry pnpm_config_registry bun_config_registry yarn_npm_registry_server";
    match variable.to_lowercase() {
        name if listed(python, &name) => Some(Ecosystem::PyPi),
        name if listed(node, &name) || name.starts_with("npm_config_@") && name.ends_with(":registry") => {
            Some(Ecosystem::Npm)
        }
        _ => None,
    }
}
