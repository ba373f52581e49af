//! Which links may stand for a folder that a client reads.

use std::collections::HashSet;

use crate::detect::clients;

/// Whether a link here could stand for `.claude`, `.claude/skills` or `.claude/skills/NAME`, in any client's spelling.
pub fn may_link_client_folder(path: &str) -> bool {
    client_folder(path).is_some()
}

fn client_folder(path: &str) -> Option<&str> {
    path.rsplit('/').take(3).find(|name| clients::is_client_folder(name))
}

/// A linked folder can hold more links. Each is followed once for each client, which ends loops and bounds the work.
#[derive(Default)]
pub(super) struct Followed(HashSet<(String, String)>);

impl Followed {
    /// Whether to follow `link`, which a client meets at `seen_as`.
    pub fn admit(&mut self, link: &str, seen_as: &str) -> bool {
        client_folder(seen_as).is_some_and(|client| self.0.insert((client.to_owned(), link.to_owned())))
    }
}
