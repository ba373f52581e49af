//! Following links inside what git holds, as a checkout would.

use super::{Entry, Reader};

const MAX_HOPS: usize = 8;

impl Reader {
    /// The path that a link leads to, unless it leaves the repository.
    pub fn link_target(&self, link: &Entry) -> anyhow::Result<Option<String>> {
        Ok(self.blob(link.id)?.and_then(|target| joined(&link.path, &target)))
    }

    /// The file that an entry is, or leads to. `None` where git holds none there.
    pub fn follow(
        &self,
        mut entry: Entry,
        find: impl Fn(&str) -> anyhow::Result<Option<Entry>>,
    ) -> anyhow::Result<Option<Entry>> {
        for _ in 0..=MAX_HOPS {
            if !entry.is_link {
                return Ok(Some(entry));
            }
            let Some(next) = self.link_target(&entry)?.map_or(Ok(None), |path| find(&path))? else { break };
            entry = next;
        }
        Ok(None)
    }
}

fn joined(link: &str, target: &[u8]) -> Option<String> {
    let target = str::from_utf8(target).ok().filter(|target| !target.starts_with('/'))?;
    let mut parts: Vec<&str> = link.split('/').collect();
    parts.pop();
    for part in target.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match part {
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
