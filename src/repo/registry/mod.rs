//! Packages from the user's own npm and PyPI registries. Nothing that is fetched is ever run, built or installed.

mod cache;
mod download;
mod npm;
mod pypi;
mod settings;

use anyhow::{Context, bail};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use url::Url;

use self::cache::Digest;
use self::download::Downloader;
use self::settings::Settings;
use super::tree::{Archive, MAX_PACKED_BYTES};
use crate::detect::command::{Ecosystem, Package, Pin};
use crate::support::syntax::{Document, Text};

const AT_ONCE: usize = 8;

pub struct Registries {
    settings: Settings,
    downloader: Downloader,
}

/// One version of a package.
pub struct Release {
    pub ecosystem: Ecosystem,
    pub name: String,
    pub version: String,
    /// That it is withdrawn or deprecated, as a predicate.
    pub notice: Option<String>,
    url: Url,
    digest: Option<Digest>,
}

/// The release, or else what the registry lacks.
pub type Answer = Result<Release, String>;

impl Release {
    /// As `scan` takes it.
    pub fn label(&self) -> String {
        let separator = if self.ecosystem == Ecosystem::PyPi { "==" } else { "@" };
        format!("{}:{}{separator}{}", self.ecosystem.prefix(), self.name, self.version)
    }
}

/// The package that `npm:NAME` or `pypi:NAME` names.
pub fn package_named(text: &str) -> Option<Package> {
    let (prefix, spec) = text.split_once(':')?;
    let ecosystem = Ecosystem::named(prefix).filter(|named| matches!(named, Ecosystem::Npm | Ecosystem::PyPi))?;
    Some(Package::parse(ecosystem, &Text::of(&Document::new("-", spec))))
}

/// Whether a launcher takes it by name from one of the registries that are known here.
pub fn serves(package: &Package) -> bool {
    matches!(package.ecosystem, Ecosystem::Npm | Ecosystem::PyPi)
        && matches!(package.pin, Pin::Exact | Pin::Floating | Pin::Range)
        && package.is_from_registry()
        && !package.name.contains(':')
        && !package.offline
}

/// Does `work` for several packages at once, with a progress bar where standard error is a terminal.
pub fn side_by_side<P: Sync, T: Send>(packages: &[P], work: impl Fn(&P) -> T + Sync) -> anyhow::Result<Vec<T>> {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} packages, {elapsed}")?;
    let progress = ProgressBar::new(packages.len() as u64).with_style(style);
    progress.tick();
    let one = |package| (work(package), progress.inc(1)).0;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(packages.len().clamp(1, AT_ONCE)).build()?;
    let results = pool.install(|| packages.par_iter().with_max_len(1).map(one).collect());
    progress.finish_and_clear();
    Ok(results)
}

impl Registries {
    /// From the environment and the home folder, and never from a repository.
    pub fn of_user() -> anyhow::Result<Self> {
        Ok(Self { settings: Settings::of_user()?, downloader: Downloader::new() })
    }

    /// Whether a package comes from this host.
    pub fn is_at(&self, package: &Package, host: &str) -> bool {
        self.settings.registry(package).host_str().is_some_and(|own| own.eq_ignore_ascii_case(host))
    }

    /// The release that a launcher would take today.
    pub fn resolve(&self, package: &Package) -> anyhow::Result<Answer> {
        match package.ecosystem {
            Ecosystem::Npm if serves(package) => npm::resolve(self, package),
            Ecosystem::PyPi if serves(package) => pypi::resolve(self, package),
            _ => bail!("this is no package's name"),
        }
    }

    /// From the cache, or else from the registry.
    pub fn open(&self, release: &Release) -> anyhow::Result<Archive> {
        let digest =
            release.digest.as_ref().context("the registry gives no digest that a download could be checked with")?;
        if let Some(packed) = cache::load(digest) {
            return Archive::unpack(&packed);
        }
        let page = self.downloader.get(&release.url, "*/*", MAX_PACKED_BYTES, &self.settings)?;
        let packed = page.context("the registry lists a file that it does not have")?.body;
        anyhow::ensure!(
            digest.matches(&packed),
            "the download does not match the registry's digest, so it was not read"
        );
        let archive = Archive::unpack(&packed)?;
        cache::store(digest, &packed);
        Ok(archive)
    }
}

/// A publisher's words, cut to a length that fits a message.
fn notice(state: &str, reason: &str) -> String {
    match reason.trim() {
        "" => format!("is {state}"),
        reason => {
            format!("is {state}: {}", crate::support::phrases::quoted(&reason[..reason.floor_char_boundary(200)]))
        }
    }
}
