//! What an agent may reach through the server: the folders and hosts that it was started with.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, ensure};

use crate::repo::remote::GitUrl;

pub struct Bounds {
    /// With every link resolved.
    roots: Vec<PathBuf>,
    pub(super) hosts: Vec<String>,
}

impl Bounds {
    pub fn new(roots: &[PathBuf], hosts: &[String]) -> anyhow::Result<Self> {
        let real = |root: &PathBuf| {
            let real = root.canonicalize().ok().filter(|real| real.is_dir());
            real.with_context(|| format!("{} is not a folder", root.display()))
        };
        let is_host = |host: &String| !host.is_empty() && !host.contains(['/', '@', ' ']);
        ensure!(hosts.iter().all(is_host), "--git-host takes a host, or HOST:PORT, and not a URL");
        let hosts = hosts.iter().map(|host| host.to_lowercase()).collect();
        Ok(Self { roots: roots.iter().map(real).collect::<anyhow::Result<_>>()?, hosts })
    }

    /// The root that holds a path whose links are resolved.
    pub(super) fn root_of(&self, real: &Path) -> Option<&Path> {
        self.roots.iter().map(PathBuf::as_path).find(|root| real.starts_with(root))
    }

    /// The file or folder that an agent's path stands for, and its root. A relative path is tried in each root.
    pub(super) fn path(&self, path: &str) -> anyhow::Result<(PathBuf, &Path)> {
        // Merely resolving a Windows share would connect to its host.
        let is_share =
            matches!(Path::new(path).components().next(), Some(Component::Prefix(_))) && path.starts_with(['\\', '/']);
        let candidates = self.roots.iter().filter(|root| !is_share || Path::new(path).starts_with(root));
        let mut found = candidates.filter_map(|root| root.join(path).canonicalize().ok());
        let inside = found.find_map(|real| self.root_of(&real).map(|root| (real, root)));
        // One message for both cases, so that it does not tell what exists outside.
        let usable = inside.filter(|(real, _)| real.is_dir() || real.is_file());
        usable.context("`path` names no file or folder inside the roots that the server was started with")
    }

    pub(super) fn url(&self, text: &str) -> anyhow::Result<GitUrl> {
        ensure!(!self.hosts.is_empty(), "the server was started with --offline, and fetches nothing");
        let url = GitUrl::parse(text)?;
        ensure!(
            self.hosts.contains(&url.authority) && !url.is_local(),
            "`url` must be on one of the hosts that the server was started with (--git-host): {}",
            self.hosts.join(", ")
        );
        Ok(url)
    }
}
