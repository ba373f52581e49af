//! Package specs and image names: what is fetched, and how firmly its version is fixed.

use std::fmt;

use crate::detect::secrets::{random_words, references, urls};
use crate::support::syntax::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ecosystem {
    Npm,
    PyPi,
    Go,
    NuGet,
    Image,
}

impl Ecosystem {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Npm, Self::PyPi, Self::Go, Self::NuGet, Self::Image]
            .into_iter()
            .find(|known| known.prefix().eq_ignore_ascii_case(name))
    }

    /// As allow lists and reports spell it.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Npm => "npm",
            Self::PyPi => "pypi",
            Self::Go => "go",
            Self::NuGet => "nuget",
            Self::Image => "oci",
        }
    }

    /// The spelling under which two names of one package are equal.
    pub fn normalize(self, name: &str) -> String {
        let name = name.trim().to_lowercase();
        if self == Self::PyPi { name.replace(['_', '.'], "-") } else { name }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pin {
    /// An exact version, an image digest or a commit.
    Exact,
    /// No version, or a tag such as `latest`.
    Floating,
    Range,
    /// A git source without a commit.
    GitBranch,
    /// An archive or script at a URL.
    Url,
    /// A path, or a spec that a variable fills in.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Package {
    pub ecosystem: Ecosystem,
    /// For a git or URL source, the redacted URL.
    pub name: String,
    /// A version, range or tag.
    pub version: Option<String>,
    pub pin: Pin,
    pub spec: Text,
    /// The launcher is told not to download.
    pub offline: bool,
    /// The launcher runs the project's installed copy where there is one.
    pub prefers_installed: bool,
}

impl Package {
    pub fn parse(ecosystem: Ecosystem, spec: &Text) -> Self {
        let text = spec.trim();
        let (name, version, pin) = match ecosystem {
            // A stray value can stand where the package should, and a package's name is printed and stored.
            _ if random_words(text).any(|word| word.len() == text.len()) => {
                (crate::detect::secrets::MASK.to_owned(), None, Pin::Unknown)
            }
            Ecosystem::Image => image(text),
            _ if text.contains("://") || text.contains("git@") && text.contains(':') => remote(text),
            _ if is_path(text) => (text.to_owned(), None, Pin::Unknown),
            Ecosystem::PyPi => python(text),
            Ecosystem::Npm => npm(text),
            Ecosystem::Go | Ecosystem::NuGet => versioned(ecosystem, text),
        };
        let pin = if references::find(text).is_empty() || pin == Pin::Url || pin == Pin::GitBranch {
            pin
        } else {
            Pin::Unknown
        };
        Self { ecosystem, name, version, pin, spec: spec.trimmed(), offline: false, prefers_installed: false }
    }

    /// Whether `name` is a name in the ecosystem's registry.
    pub fn is_from_registry(&self) -> bool {
        !self.name.contains("://") && !is_path(&self.name) && self.pin != Pin::GitBranch
    }

    /// The name under which advisories list it. For an image that is without its registry's host.
    pub fn registry_name(&self) -> String {
        let hosted = self
            .name
            .split_once('/')
            .filter(|(host, _)| self.ecosystem == Ecosystem::Image && host.contains(['.', ':']));
        self.ecosystem.normalize(hosted.map_or(&self.name, |(_, name)| name))
    }

    /// Its spec as it is written, up to where a version would start.
    pub fn without_version(&self) -> &str {
        match self.ecosystem {
            Ecosystem::PyPi => {
                self.spec.split(['=', '<', '>', '~', '!', '@', '(', ';']).next().unwrap_or_default().trim_end()
            }
            _ => self.version.as_ref().and_then(|_| self.spec.rsplit_once('@')).map_or(&self.spec, |(start, _)| start),
        }
    }

    /// `npm:@scope/name`, as allow lists spell it.
    pub fn id(&self) -> String {
        format!("{}:{}", self.ecosystem.prefix(), self.name)
    }
}

impl fmt::Display for Package {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = match (self.ecosystem, &self.pin) {
            (Ecosystem::Image, _) => ":",
            (Ecosystem::PyPi, Pin::Range) => "",
            (Ecosystem::PyPi, Pin::Exact) if self.is_from_registry() => "==",
            _ => "@",
        };
        write!(f, "{}", self.name)?;
        self.version.iter().try_for_each(|version| write!(f, "{separator}{version}"))
    }
}

type Parts = (String, Option<String>, Pin);

fn is_path(spec: &str) -> bool {
    let on_drive = spec.get(1..).is_some_and(|rest| rest.starts_with(":\\") || rest.starts_with(":/"));
    let is_file = [".js", ".ts", ".mjs", ".py", ".whl", ".tgz"].iter().any(|ending| spec.ends_with(ending));
    spec.starts_with(['.', '/', '~', '\\'])
        || spec.starts_with("file:")
        || on_drive
        || is_file && spec.contains('/') && !spec.starts_with('@')
}

fn is_commit(revision: &str) -> bool {
    revision.len() >= 40 && revision.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn remote(spec: &str) -> Parts {
    let Some(url) = urls::find(spec).into_iter().next() else { return git_shorthand(spec) };
    if url.scheme.ends_with("file") {
        return (spec.to_owned(), None, Pin::Unknown);
    }
    let (path, at_revision) = url.path.rsplit_once('@').map_or((url.path, None), |(path, rev)| (path, Some(rev)));
    let hosted = ["github.com", "gitlab.com"].contains(&url.host) && path.trim_matches('/').split('/').count() == 2;
    let name = urls::redacted(spec);
    if !(url.scheme.starts_with("git") || path.ends_with(".git") || hosted) {
        return (name, None, Pin::Url);
    }
    let revision = at_revision.or(url.query.strip_prefix('#').filter(|fragment| !fragment.contains('=')));
    let pin = if revision.is_some_and(is_commit) { Pin::Exact } else { Pin::GitBranch };
    let name = name.rsplit_once('@').map_or(name.as_str(), |(name, _)| name).to_owned();
    (name, revision.map(str::to_owned), pin)
}

/// `owner/repo#ref`, `github:owner/repo` or `git@host:repo`. A name before it is the author's choice, and is dropped.
fn git_shorthand(spec: &str) -> Parts {
    let (source, revision) = spec.split_once('#').map_or((spec, None), |(source, revision)| (source, Some(revision)));
    let source = match split_version(source) {
        (alias, aliased) if !aliased.is_empty() && alias != "git" => aliased.trim(),
        _ => source,
    };
    let pin = if revision.is_some_and(is_commit) { Pin::Exact } else { Pin::GitBranch };
    (source.to_owned(), revision.map(str::to_owned), pin)
}

/// What stands before and after the `@` that opens no scope.
fn split_version(spec: &str) -> (&str, &str) {
    let bare = spec.strip_prefix("jsr:").unwrap_or(spec);
    let start = spec.len() - bare.strip_prefix('@').unwrap_or(bare).len();
    spec[start..].find('@').map_or((spec, ""), |at| (&spec[..start + at], &spec[start + at + 1..]))
}

fn npm(spec: &str) -> Parts {
    // Deno takes a path inside the package after the version. To npm, that is a repository.
    if spec.starts_with("npm:") || spec.starts_with("jsr:") {
        return versioned(Ecosystem::Npm, spec.trim_start_matches("npm:"));
    }
    let (name, version) = split_version(spec);
    match version.strip_prefix("npm:") {
        _ if name.contains('/') && !name.starts_with('@') => git_shorthand(spec),
        Some(aliased) => versioned(Ecosystem::Npm, aliased),
        None if version.contains('/') || version.starts_with("file:") => match is_path(version) {
            true => (version.to_owned(), None, Pin::Unknown),
            false => git_shorthand(spec),
        },
        None => versioned(Ecosystem::Npm, spec),
    }
}

fn versioned(ecosystem: Ecosystem, spec: &str) -> Parts {
    let (name, version) = split_version(spec);
    let version = version.split('/').next().unwrap_or_default();
    let bare = version.trim_start_matches(['=', 'v']);
    let exact = semver::Version::parse(bare).is_ok()
        || ecosystem == Ecosystem::Go && bare.len() >= 7 && bare.bytes().all(|byte| byte.is_ascii_hexdigit())
        || ecosystem == Ecosystem::NuGet && !bare.is_empty() && bare.bytes().all(|b| b.is_ascii_digit() || b == b'.');
    let pin = match () {
        () if exact => Pin::Exact,
        () if bare.starts_with(|first: char| first.is_ascii_digit() || "^~<>".contains(first)) => Pin::Range,
        () => Pin::Floating,
    };
    let version = if exact && ecosystem != Ecosystem::Go { bare } else { version };
    (name.to_owned(), Some(version.to_owned()).filter(|version| !version.is_empty()), pin)
}

fn python(spec: &str) -> Parts {
    let spec = spec.split(';').next().unwrap_or_default();
    let (name, rest) =
        spec.split_at(spec.find(|c: char| !c.is_alphanumeric() && !"._-".contains(c)).unwrap_or(spec.len()));
    let constraint = rest.split_once(']').map_or(rest, |(_, after)| after).trim();
    let version =
        constraint.strip_prefix("==").or(constraint.strip_prefix('@')).map(|v| v.trim_start_matches(['=', ' ']));
    let (version, pin) = match version {
        Some(version) if version.parse::<pep440_rs::Version>().is_ok() => (version, Pin::Exact),
        Some(tag) if constraint.starts_with('@') => (tag, Pin::Floating),
        _ if constraint.is_empty() => ("", Pin::Floating),
        _ => (constraint, Pin::Range),
    };
    (name.to_owned(), Some(version.to_owned()).filter(|version| !version.is_empty()), pin)
}

fn image(spec: &str) -> Parts {
    let (tagged, digest) = spec.split_once('@').unwrap_or((spec, ""));
    let (name, tag) = match tagged.rsplit_once(':') {
        Some((name, tag)) if !tag.contains('/') => (name, Some(tag.to_owned())),
        _ => (tagged, None),
    };
    let pinned = digest.strip_prefix("sha256:").is_some_and(|hex| hex.len() == 64 && is_commit(hex));
    (name.to_owned(), tag, if pinned { Pin::Exact } else { Pin::Floating })
}
