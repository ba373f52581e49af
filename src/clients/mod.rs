//! The agent clients: where each keeps its files, and how it reads them. Adding one is adding an entry to the table.

mod table;

pub use table::*;

use crate::secrets::Site;
use crate::secrets::references::Form;

#[derive(Debug)]
pub struct Client {
    pub id: &'static str,
    pub name: &'static str,
    /// Its own files, at any depth and in any letter case. `*` is part of a name and `**` any folders.
    pub paths: &'static [&'static str],
    /// General-purpose files, which count only if they hold an MCP or hook key.
    pub shared_paths: &'static [&'static str],
    /// The references that it expands. The first is the one to write.
    pub references: &'static [Form],
    /// Where it is known to expand them.
    pub expands: &'static [Site],
    /// Where it is known not to.
    pub literal: &'static [Site],
    /// What else to know when replacing a secret: a further step, or what to do where no reference works.
    pub advice: &'static str,
    /// It starts a server that is marked `"disabled": true`.
    pub ignores_disabled: bool,
}

impl Client {
    pub fn is(&self, other: &Client) -> bool {
        self.id == other.id
    }

    /// How this client spells a reference to a variable.
    pub fn reference(&self, variable: &str) -> Option<String> {
        Some(match self.references.first()? {
            Form::EnvPrefixed => format!("${{env:{variable}}}"),
            Form::EnvWithoutDollar => format!("{{env:{variable}}}"),
            Form::Expression => format!("${{{{ secrets.{variable} }}}}"),
            _ => format!("${{{variable}}}"),
        })
    }
}

/// A file at one of a client's paths.
#[derive(Clone, Copy, Debug)]
pub struct KnownPath {
    pub client: &'static Client,
    pub shared: bool,
    /// How many of the path's last components are the client's own.
    pub depth: usize,
}

/// The client that reads the file at this path, which uses `/`.
pub fn at_path(path: &str) -> Option<KnownPath> {
    let components: Vec<&str> = path.rsplit('/').collect();
    CLIENTS.iter().find_map(|client| {
        let own = client.paths.iter().map(|pattern| (pattern, false));
        let mut patterns = own.chain(client.shared_paths.iter().map(|pattern| (pattern, true)));
        patterns.find_map(|(pattern, shared)| Some(KnownPath { client, shared, depth: matched(pattern, &components)? }))
    })
}

/// Whether a folder of this name is one in which a client keeps its files.
pub fn is_client_folder(name: &str) -> bool {
    let mut patterns = CLIENTS.iter().flat_map(|client| client.paths.iter().chain(client.shared_paths));
    name.starts_with('.') && patterns.any(|p| p.split_once('/').is_some_and(|(top, _)| top.eq_ignore_ascii_case(name)))
}

/// How many of the `components`, which run from the file upward, a pattern covers.
fn matched(pattern: &str, components: &[&str]) -> Option<usize> {
    let (above, last) = pattern.rsplit_once('/').unwrap_or(("", pattern));
    if last == "**" {
        return (0..components.len()).find_map(|skipped| Some(skipped + matched(above, &components[skipped..])?));
    }
    let (name, rest) = components.split_first()?;
    let same = |part: Option<&str>, wanted: &str| part.is_some_and(|part| part.eq_ignore_ascii_case(wanted));
    let fits = match last.strip_prefix('*') {
        Some(ending) => same(name.len().checked_sub(ending.len()).and_then(|start| name.get(start..)), ending),
        None => same(Some(name), last),
    };
    match () {
        () if !fits => None,
        () if above.is_empty() => Some(1),
        () => Some(1 + matched(above, rest)?),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_match_at_any_depth_and_in_any_case() {
        for (path, client, depth) in [
            ("apps/web/.Cursor/MCP.json", "cursor", 2),
            (".mcp.json", "claude-code", 1),
            ("a/.warp/.mcp.json", "warp", 2),
            (".continue/mcpServers/team/db.yaml", "continue", 4),
            (".claude/skills/test/SKILL.md", "claude-code", 4),
            ("tools/mcp.json", "unknown", 1),
        ] {
            let known = at_path(path).unwrap();
            assert_eq!((known.client.id, known.depth), (client, depth), "{path}");
        }
        assert!(at_path("cursor/settings.json").is_none());
    }
}
