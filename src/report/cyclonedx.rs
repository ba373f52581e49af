//! The inventory as CycloneDX 1.6: packages, images, scripts, skills and plugins as components, remote servers as services.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{AgentFileItem, ServerEntry};
use crate::check::inventory::Kind;
use crate::detect::command::Ecosystem;
use crate::detect::safe::{self, Safe};

const IN_PURL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Each thing once, by its `bom-ref`, with the repositories and files that use it.
#[derive(Default)]
pub struct Inventory {
    components: BTreeMap<String, (Value, Uses)>,
    services: BTreeMap<String, (Value, Uses)>,
}

type Uses = BTreeSet<(&'static str, Safe)>;

impl Inventory {
    pub fn add<'a>(
        &mut self,
        repository: Option<&Safe>,
        servers: impl Iterator<Item = &'a ServerEntry>,
        files: &[AgentFileItem],
    ) {
        let note = |table: &mut BTreeMap<String, (Value, Uses)>, reference: String, value: Value, file: &Safe| {
            let used_in =
                repository.map_or(("mcplatch:file", file.clone()), |name| ("mcplatch:repository", name.clone()));
            table.entry(reference).or_insert((value, Uses::new())).1.insert(used_in);
        };
        for server in servers.filter(|server| !server.disabled) {
            let name = server.identity().0.unescaped();
            if let Some(package) = &server.package {
                let (reference, component) =
                    of_package(package.unescaped(), server.version.as_ref().map(Safe::unescaped));
                note(&mut self.components, reference, component, &server.file);
            }
            if server.package.as_ref() == Some(server.identity().0) {
                continue;
            }
            if name.contains("://") {
                // A reference or a mask can make an address invalid.
                let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || ":/.-_~".contains(c))
                    && url::Url::parse(name).is_ok();
                let service = json!({"name": name, "endpoints": Vec::from_iter(is_plain.then_some(name))});
                note(&mut self.services, format!("service:{name}"), service, &server.file);
            } else {
                note(
                    &mut self.components,
                    format!("program:{name}"),
                    json!({"type": "application", "name": name}),
                    &server.file,
                );
            }
        }
        for item in files.iter().filter(|item| matches!(item.kind, Kind::Skill | Kind::Plugin | Kind::LocalPlugin)) {
            let (group, name) = item.name.unescaped().split_once(' ').unwrap_or_default();
            let (name, digest) = (name.trim_matches('`'), item.fingerprint.trim_start_matches("sha256:"));
            let hashes = [json!({"alg": "SHA-256", "content": digest})];
            let component = json!({"type": "application", "group": group, "name": name, "description": item.detail, "hashes": hashes});
            note(&mut self.components, format!("{group}:{name}@{digest}"), component, &item.file);
        }
    }

    pub fn write(self, out: &mut dyn Write) -> io::Result<()> {
        let finished = |(reference, (mut value, uses)): (String, (Value, Uses))| {
            value["bom-ref"] = reference.into();
            value["properties"] = uses.into_iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
            value
        };
        let tool = json!({"type": "application", "name": "mcplatch", "version": env!("CARGO_PKG_VERSION")});
        let document = json!({
            "$schema": "http://cyclonedx.org/schema/bom-1.6.schema.json",
            "bomFormat": "CycloneDX",
            "specVersion": "1.6",
            "version": 1,
            "metadata": {"tools": {"components": [tool]}},
            "components": Value::from_iter(self.components.into_iter().map(finished)),
            "services": Value::from_iter(self.services.into_iter().map(finished)),
        });
        safe::write_json(out, &document)
    }
}

/// Its `bom-ref`, and its component. A tag or a range is no version.
fn of_package(id: &str, version: Option<&str>) -> (String, Value) {
    let (prefix, name) = id.split_once(':').unwrap_or_default();
    let ecosystem = Ecosystem::named(prefix).unwrap_or(Ecosystem::Npm);
    let is_exact = |version: &&str| match ecosystem {
        Ecosystem::Image => *version != "latest",
        Ecosystem::Npm => semver::Version::parse(version).is_ok(),
        _ => {
            version.parse::<pep440_rs::Version>().is_ok()
                || semver::Version::parse(version.trim_start_matches('v')).is_ok()
        }
    };
    let version = version.filter(is_exact).filter(|version| version.len() <= 256);
    let mut component =
        json!({"type": if ecosystem == Ecosystem::Image { "container" } else { "application" }, "name": name});
    version.into_iter().for_each(|version| component["version"] = version.into());
    let purl = purl(ecosystem, name, version);
    purl.iter().for_each(|purl| component["purl"] = purl.as_str().into());
    (purl.unwrap_or_else(|| format!("{id}@{}", version.unwrap_or_default())), component)
}

/// `None` for a path, a git source and a name that a variable fills in.
fn purl(ecosystem: Ecosystem, name: &str, version: Option<&str>) -> Option<String> {
    let hosted = name.split_once('/').filter(|(host, _)| ecosystem == Ecosystem::Image && host.contains(['.', ':']));
    let (host, name) = hosted.map_or((None, name), |(host, name)| (Some(host), name));
    let is_name = name.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '@')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "@/._-~".contains(c));
    let (kind, name) = match ecosystem {
        Ecosystem::Npm if name.contains('/') && !name.starts_with('@') => return None,
        Ecosystem::PyPi => ("pypi", ecosystem.normalize(name)),
        Ecosystem::Npm => ("npm", name.to_owned()),
        Ecosystem::Go => ("golang", name.to_owned()),
        Ecosystem::NuGet => ("nuget", name.to_owned()),
        Ecosystem::Image => ("docker", name.to_owned()),
    };
    let encoded = |part: &str| utf8_percent_encode(part, IN_PURL).to_string();
    let path = name.split('/').map(encoded).collect::<Vec<_>>().join("/");
    let version = version.map(|version| format!("@{}", encoded(version))).unwrap_or_default();
    let host = host.map(|host| format!("?repository_url={}", encoded(host))).unwrap_or_default();
    is_name.then(|| format!("pkg:{kind}/{path}{version}{host}"))
}
