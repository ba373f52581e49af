//! Following links inside what git holds, as a checkout would.

use super::{Entry, Reader};
use crate::support::paths;
use crate::support::paths::spelled;

const MAX_HOPS: usize = 8;
/// No system makes a longer link.
const MAX_TARGET_BYTES: usize = 4096;

impl Reader {
    /// The path that a link leads to, through any links on the way. `None` if it leaves the repository or goes in circles.
    pub fn link_target(
        &self,
        link: &Entry,
        find: impl Fn(&str) -> anyhow::Result<Option<Entry>>,
    ) -> anyhow::Result<Option<String>> {
        let (folder, name) = paths::split(&link.path);
        let (mut path, mut pending, mut hops) = (folder.to_owned(), vec![name.to_owned()], 0);
        while let Some(part) = pending.pop() {
            let before = path.len();
            match part.as_str() {
                "" | "." => continue,
                ".." if path.is_empty() => return Ok(None),
                ".." => path.truncate(paths::folder(&path).len()),
                _ => {
                    path.extend([if before == 0 { "" } else { "/" }, &part]);
                    let Some(link) = find(&path)?.filter(|entry| entry.is_link) else { continue };
                    hops += 1;
                    let is_followed = |target: &Vec<u8>| target.len() <= MAX_TARGET_BYTES && !target.starts_with(b"/");
                    let Some(target) = self.blob(link.id)?.filter(|target| hops <= MAX_HOPS && is_followed(target))
                    else {
                        return Ok(None);
                    };
                    path.truncate(before);
                    pending.extend(spelled(&target).rsplit('/').map(str::to_owned));
                }
            }
        }
        Ok(Some(path))
    }

    /// The file that an entry is, or leads to. `None` where git holds none there.
    pub fn follow(
        &self,
        entry: &Entry,
        find: impl Fn(&str) -> anyhow::Result<Option<Entry>>,
    ) -> anyhow::Result<Option<Entry>> {
        if !entry.is_link {
            return Ok(Some(entry.clone()));
        }
        self.link_target(entry, &find)?.filter(|path| !path.is_empty()).map_or(Ok(None), |path| find(&path))
    }
}
