//! The agent clients: where each keeps its files, and how it reads them. Adding one is adding an entry to the table.

mod table;

use std::sync::LazyLock;

pub use table::*;

use crate::detect::secrets::ValuePosition;
use crate::detect::secrets::references::Form;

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
    pub expands: &'static [ValuePosition],
    /// Where it is known not to.
    pub literal: &'static [ValuePosition],
    /// Whether a reference to this variable, in this place, gets no value.
    pub withholds: fn(&str, ValuePosition) -> bool,
    /// What a reference needs in order to work, where setting the variable is not enough.
    pub next_step: &'static str,
    /// What to do where no reference works.
    pub advice: &'static str,
    /// The keys of an entry that keep it from starting a server. Both count where that is not known.
    pub off_switches: &'static [&'static str],
    /// How it reads the frontmatter of its agent files, where that differs.
    pub in_frontmatter: Option<&'static Client>,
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

struct Pattern {
    client: &'static Client,
    shared: bool,
    /// From the file upward.
    components: Vec<&'static str>,
    /// Of the file's name, unless that has a `*`. With the next, it rules out most patterns at a glance.
    name_length: Option<usize>,
    is_dotted: bool,
}

static PATTERNS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    let of_client = |client: &&'static Client| {
        let (client, own) = (*client, client.paths.iter().map(|path| (path, false)));
        let paths = own.chain(client.shared_paths.iter().map(|path| (path, true)));
        paths.map(move |(path, shared)| {
            let name_length = path.rsplit('/').next().filter(|name| !name.contains('*')).map(str::len);
            Pattern {
                client,
                shared,
                components: path.rsplit('/').collect(),
                name_length,
                is_dotted: path.starts_with('.'),
            }
        })
    };
    CLIENTS.iter().flat_map(of_client).collect()
});

/// The client that reads the file at this path, which uses `/`.
pub fn at_path(path: &str) -> Option<KnownPath> {
    static UNDOTTED: LazyLock<Vec<&Pattern>> =
        LazyLock::new(|| PATTERNS.iter().filter(|pattern| !pattern.is_dotted).collect());
    static ALL: LazyLock<Vec<&Pattern>> = LazyLock::new(|| PATTERNS.iter().collect());
    let (length, is_dotted) =
        (crate::support::paths::file_name(path).len(), path.starts_with('.') || path.contains("/."));
    let patterns = if is_dotted { &*ALL } else { &*UNDOTTED };
    let mut candidates = patterns.iter().filter(|pattern| pattern.name_length.is_none_or(|wanted| wanted == length));
    let components = path.as_bytes().rsplit(|byte| *byte == b'/');
    candidates.find_map(|Pattern { client, shared, components: pattern, .. }| {
        Some(KnownPath { client, shared: *shared, depth: matched(pattern, components.clone())? })
    })
}

/// Whether a folder of this name is one in which a client keeps its files.
pub fn is_client_folder(name: &str) -> bool {
    let opens_with_it =
        |pattern: &Pattern| matches!(pattern.components[..], [_, .., top] if top.eq_ignore_ascii_case(name));
    name.starts_with('.') && PATTERNS.iter().any(opens_with_it)
}

/// Whether all in a folder of this name is an agent's, as in `.claude` and not in `.github`.
pub fn is_agent_folder(name: &str) -> bool {
    const SHARED: [&str; 7] = [".github", ".vscode", ".vs", ".devcontainer", ".config", ".zed", ".warp"];
    name == ".clinerules" || is_client_folder(name) && !SHARED.iter().any(|shared| name.eq_ignore_ascii_case(shared))
}

/// How many of the `components`, which run from the file upward, a pattern covers.
fn matched<'p>(pattern: &[&str], mut components: impl Iterator<Item = &'p [u8]> + Clone) -> Option<usize> {
    let Some((wanted, above)) = pattern.split_first() else { return Some(0) };
    if *wanted == "**" {
        let mut skipped = 0;
        loop {
            if let Some(rest) = matched(above, components.clone()) {
                return Some(skipped + rest);
            }
            (skipped, _) = (skipped + 1, components.next()?);
        }
    }
    let name = components.next()?;
    let fits = match wanted.as_bytes() {
        [b'*', ending @ ..] => name[name.len().checked_sub(ending.len())?..].eq_ignore_ascii_case(ending),
        whole => name.eq_ignore_ascii_case(whole),
    };
    if fits { Some(1 + matched(above, components)?) } else { None }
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
