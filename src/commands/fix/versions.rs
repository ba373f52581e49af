//! Writing exact versions into the launchers that have none.

use std::collections::{BTreeMap, HashMap};

use crate::detect::advisories::{Advisories, Kind};
use crate::detect::command::{Ecosystem, Launch, Package, Pin, registries};
use crate::model::{File, Project};
use crate::repo::registry::{self, Registries};
use crate::support::order::Order;
use crate::support::syntax::{self, EncodingFlaw, Pair, Text};

pub struct Step<'a> {
    pub package: &'a Package,
    /// The new spec, or why there is none.
    pub pinned: Result<String, String>,
}

/// Each file's unpinned packages, with the versions that they resolve to today.
pub fn work(project: &Project) -> anyhow::Result<Vec<(&File, Vec<Step<'_>>)>> {
    let files = project.files.iter().filter(|file| !file.sample).map(|file| (file, unpinned(file)));
    let files: Vec<_> = files.filter(|(_, packages)| !packages.is_empty()).collect();
    let (registries, key) = (Registries::of_user()?, |package: &Package| (package.id(), package.version.clone()));
    let is_users = |(package, hosts): &(&Package, Vec<&str>)| hosts.iter().all(|host| registries.is_at(package, host));
    let all = files.iter().flat_map(|(_, packages)| packages).filter(|found| is_users(found));
    let packages: BTreeMap<_, &Package> = all.map(|(package, _)| (key(package), *package)).collect();
    let resolve =
        |package: &&Package| registries.resolve(package).map_err(|error| anyhow::anyhow!("`{package}`: {error:#}"));
    let answers = registry::side_by_side(&Vec::from_iter(packages.values().copied()), resolve)?;
    let answers: HashMap<_, _> =
        packages.keys().zip(answers.into_iter().collect::<anyhow::Result<Vec<_>>>()?).collect();
    let pinned = |found: &(&Package, Vec<&str>)| {
        let answer = answers
            .get(&key(found.0))
            .filter(|_| is_users(found))
            .ok_or("it comes from a registry that is not yours")?;
        spec_of(found.0, &answer.as_ref().map_err(String::clone)?.version)
    };
    Ok(files
        .iter()
        .map(|(file, all)| (*file, all.iter().map(|found| Step { package: found.0, pinned: pinned(found) }).collect()))
        .collect())
}

/// In file order, each with the hosts of the registries that its launcher names.
fn unpinned<'a>(file: &'a File) -> Vec<(&'a Package, Vec<&'a str>)> {
    let mut found = Vec::new();
    let mut add = |launch: &'a Launch, variables: &'a [Pair]| {
        let hosts: Vec<&str> = registries::unusual(launch, variables.iter().chain(&launch.assignments))
            .iter()
            .map(|registry| registry.host)
            .collect();
        let packages = launch.packages().filter(|package| registry::serves(package) && package.pin != Pin::Exact);
        found.extend(packages.map(|package| (package, hosts.clone())));
    };
    if let Some(config) = &file.config {
        config.servers.iter().filter(|server| !server.disabled).for_each(|server| add(&server.launch, &server.env));
        config.triggers.iter().for_each(|trigger| add(&trigger.launch, &[]));
    }
    found.order_by_key(|(package, _)| package.spec.span());
    found.dedup_by_key(|(package, _)| package.spec.span());
    found
}

fn spec_of(package: &Package, version: &str) -> Result<String, String> {
    let separator = if package.ecosystem == Ecosystem::PyPi && !package.spec.contains('@') { "==" } else { "@" };
    let spec = format!("{}{separator}{version}", package.without_version());
    let pinned = Package::parse(package.ecosystem, &Text::standing_for(&spec, &package.spec.place()));
    let is_written_plainly = package.spec.file().text.get(package.spec.span().range()) == Some(package.spec.as_str());
    if !is_written_plainly || package.spec.contains(';') || pinned.pin != Pin::Exact || pinned.name != package.name {
        return Err(format!("it cannot be rewritten safely; write `{spec}` by hand"));
    }
    match Advisories::default().affecting(&pinned).iter().any(|advisory| advisory.kind != Kind::Archived) {
        true => Err(format!("an advisory covers {version}, which it resolves to today")),
        false => Ok(spec),
    }
}

pub fn rewrite(bytes: &[u8], steps: &[Step]) -> Result<Vec<u8>, EncodingFlaw> {
    syntax::edited(bytes, |text| {
        let edits = steps.iter().filter_map(|step| {
            Some(super::edits::Edit { range: step.package.spec.span().range(), text: step.pinned.clone().ok()? })
        });
        super::edits::applied(text, &Vec::from_iter(edits))
    })
}
