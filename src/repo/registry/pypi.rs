//! Choosing a file from a Python index, through the simple API in JSON or HTML.

use std::collections::BTreeMap;

use anyhow::Context;
use pep440_rs::{Version, VersionSpecifiers};
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::cache::Digest;
use super::{Answer, Registries, Release};
use crate::detect::command::{Package, Pin};

const FORMATS: &str =
    "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html; q=0.2, text/html; q=0.1";
const MAX_BYTES: u64 = 128 << 20;

#[derive(Deserialize)]
struct Listing {
    files: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    filename: String,
    url: String,
    #[serde(default)]
    hashes: BTreeMap<String, String>,
    /// True, or the reason.
    #[serde(default)]
    yanked: Value,
}

pub fn resolve(registries: &Registries, package: &Package) -> anyhow::Result<Answer> {
    let name = normalised(&package.name);
    let is_edge = |character: char| character.is_ascii_alphanumeric();
    if !package.name.is_ascii() || !package.name.starts_with(is_edge) || !package.name.ends_with(is_edge) {
        return Ok(Err("this is no valid name of a Python package".to_owned()));
    }
    let url = registries.settings.registry(package).join(&format!("{name}/"))?;
    let Some(page) = registries.downloader.get(&url, FORMATS, MAX_BYTES, &registries.settings)? else {
        return Ok(Err("the registry has no package of this name".to_owned()));
    };
    let files = match serde_json::from_slice::<Listing>(&page.body) {
        Ok(listing) => listing.files,
        Err(_) => links(&String::from_utf8_lossy(&page.body))?,
    };
    let Some((version, file)) = choose(&files, &name, package) else {
        return Ok(Err("the registry has no such version".to_owned()));
    };
    Ok(Ok(Release {
        ecosystem: package.ecosystem,
        name: package.name.clone(),
        version: version.to_string(),
        notice: file.withdrawal().map(|reason| super::notice("withdrawn", reason)),
        url: page.url.join(&file.url).ok().context("the registry names no file for it")?,
        digest: file.hashes.iter().filter_map(|(algorithm, hex)| Digest::new(algorithm, hex)).max(),
    }))
}

fn normalised(name: &str) -> String {
    name.to_lowercase().split(['-', '_', '.']).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-")
}

/// The newest that fits. Only an exact version gets a withdrawn file, and a pre-release needs asking for or no rival.
fn choose<'a>(files: &'a [Listed], name: &str, package: &Package) -> Option<(Version, &'a Listed)> {
    let wanted: VersionSpecifiers = match (&package.pin, &package.version) {
        (Pin::Exact, Some(version)) => format!("=={version}").parse().ok()?,
        (Pin::Range, Some(range)) => range.trim_matches(['(', ')']).parse().ok()?,
        _ => VersionSpecifiers::empty(),
    };
    let takes_early = wanted.iter().any(|part| part.version().any_prerelease());
    let fitting = files.iter().filter_map(|file| Some((file.version(name)?, file)));
    let fitting = fitting.filter(|(version, file)| {
        wanted.contains(version) && (package.pin == Pin::Exact || file.withdrawal().is_none())
    });
    fitting.max_by_key(|(version, file)| {
        let kind = ["-none-any.whl", "x86_64.whl", ".whl"].map(|ending| file.filename.ends_with(ending));
        (takes_early || !version.any_prerelease(), version.clone(), file.withdrawal().is_none(), kind)
    })
}

impl Listed {
    fn version(&self, name: &str) -> Option<Version> {
        let stem = [".whl", ".tar.gz", ".zip"].iter().find_map(|ending| self.filename.strip_suffix(ending))?;
        let (end, _) = stem.match_indices('-').find(|(at, _)| normalised(&stem[..*at]) == name)?;
        let rest = &stem[end + 1..];
        if self.filename.ends_with(".whl") { rest.split('-').next()? } else { rest }.parse().ok()
    }

    fn withdrawal(&self) -> Option<&str> {
        self.yanked.as_str().or((self.yanked == true).then_some(""))
    }
}

/// The files of an HTML listing, which is a row of links with the digests in their fragments.
fn links(html: &str) -> anyhow::Result<Vec<Listed>> {
    let anchors = Regex::new(r#"<[aA]\s((?:"[^"]*"|'[^']*'|[^"'>])*)>([^<]*)"#)?;
    let attributes = Regex::new(r#"([a-zA-Z-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^ ]+)))?"#)?;
    let plain =
        |text: &str| text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&");
    let link = |anchor: regex::Captures| {
        let pair = |found: regex::Captures| {
            (
                found[1].to_lowercase(),
                (2..=4).find_map(|at| found.get(at)).map_or_else(String::new, |value| plain(value.as_str())),
            )
        };
        let mut given: BTreeMap<String, String> = attributes.captures_iter(&anchor[1]).map(pair).collect();
        let url = given.remove("href")?;
        let digest = url.split_once('#').and_then(|(_, fragment)| fragment.split_once('='));
        let hashes = digest.into_iter().map(|(algorithm, hex)| (algorithm.to_owned(), hex.to_owned())).collect();
        Some(Listed { filename: plain(anchor[2].trim()), hashes, yanked: given.remove("data-yanked").into(), url })
    };
    let files: Vec<Listed> = anchors.captures_iter(html).filter_map(link).collect();
    anyhow::ensure!(
        !files.is_empty() || html.to_lowercase().contains("links for"),
        "the registry's answer is no package listing"
    );
    Ok(files)
}
