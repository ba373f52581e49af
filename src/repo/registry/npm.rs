//! Choosing a version from an npm registry, as npm does.

use std::collections::BTreeMap;

use anyhow::Context;
use base64::prelude::{BASE64_STANDARD, Engine};
use nodejs_semver::{Range, Version};
use serde::Deserialize;
use serde_json::Value;

use super::cache::Digest;
use super::{Answer, Registries, Release};
use crate::detect::command::Package;
use crate::support::fingerprint::as_hex;

const ABBREVIATED: &str = "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8, */*";
const MAX_BYTES: u64 = 128 << 20;

#[derive(Deserialize)]
struct Listing {
    #[serde(default, rename = "dist-tags")]
    tags: BTreeMap<String, String>,
    #[serde(default)]
    versions: BTreeMap<String, Listed>,
    name: Option<String>,
}

#[derive(Deserialize)]
struct Listed {
    #[serde(default)]
    dist: Dist,
    #[serde(default)]
    deprecated: Value,
}

#[derive(Default, Deserialize)]
struct Dist {
    tarball: Option<String>,
    integrity: Option<String>,
    shasum: Option<String>,
}

pub fn resolve(registries: &Registries, package: &Package) -> anyhow::Result<Answer> {
    let name = &package.name;
    if !is_name(name) {
        return Ok(Err("this is no valid name of an npm package".to_owned()));
    }
    let url = registries.settings.registry(package).join(&name.replace('/', "%2f"))?;
    let Some(page) = registries.downloader.get(&url, ABBREVIATED, MAX_BYTES, &registries.settings)? else {
        return Ok(Err("the registry has no package of this name".to_owned()));
    };
    let listing = serde_json::from_slice::<Listing>(&page.body)
        .ok()
        .filter(|listing| listing.name.is_some() || !listing.versions.is_empty());
    let listing = listing.context("the registry's answer is no package listing")?;
    let Some((version, listed)) = listing.choose(package.version.as_deref().unwrap_or("*")) else {
        return Ok(Err("the registry has no such version".to_owned()));
    };
    let url = listed
        .dist
        .tarball
        .as_ref()
        .and_then(|address| page.url.join(address).ok())
        .context("the registry names no file for it")?;
    let notice = listed.deprecation().map(|reason| super::notice("deprecated", reason));
    Ok(Ok(Release {
        ecosystem: package.ecosystem,
        name: name.clone(),
        version: version.clone(),
        notice,
        url,
        digest: listed.dist.digest(),
    }))
}

fn is_name(name: &str) -> bool {
    let is_part = |part: &str| {
        !part.is_empty()
            && !part.starts_with('.')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-._~".contains(c))
    };
    let scoped = name.strip_prefix('@').and_then(|rest| rest.split_once('/'));
    name.len() <= 214 && scoped.map_or_else(|| is_part(name), |(scope, own)| is_part(scope) && is_part(own))
}

impl Listing {
    /// A tag's version; or else `latest` if it fits the range; or else the newest that fits, and is not deprecated.
    fn choose(&self, wanted: &str) -> Option<(&String, &Listed)> {
        let tagged = |tag: &str| self.versions.get_key_value(self.tags.get(tag)?);
        let found = tagged(wanted).or_else(|| self.versions.get_key_value(wanted)).or_else(|| {
            let range = Range::parse(wanted).ok()?;
            let fitting = |version: &str| Version::parse(version).ok().filter(|version| range.satisfies(version));
            let latest = tagged("latest").filter(|(version, listed)| {
                (wanted == "*" || fitting(version).is_some()) && listed.deprecation().is_none()
            });
            let ranked = self
                .versions
                .iter()
                .filter_map(|entry| Some(((entry.1.deprecation().is_none(), fitting(entry.0)?), entry)));
            latest.or_else(|| Some(ranked.max_by(|a, b| a.0.cmp(&b.0))?.1))
        });
        // The version goes into paths and into configs.
        found.filter(|(version, _)| semver::Version::parse(version).is_ok())
    }
}

impl Listed {
    fn deprecation(&self) -> Option<&str> {
        self.deprecated.as_str().filter(|reason| !reason.is_empty()).or((self.deprecated == true).then_some(""))
    }
}

impl Dist {
    fn digest(&self) -> Option<Digest> {
        let given = self.integrity.iter().flat_map(|integrity| integrity.split_whitespace()).filter_map(|one| {
            let (algorithm, encoded) = one.split_once('-')?;
            Digest::new(algorithm, &as_hex(&BASE64_STANDARD.decode(encoded).ok()?))
        });
        given.chain(self.shasum.as_ref().and_then(|hex| Digest::new("sha1", hex))).max()
    }
}
