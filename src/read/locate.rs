//! From a path as a config or a script writes it to the files that it can mean.

use crate::detect::clients;
use crate::repo::discover::Finder;
use crate::repo::tree::{Entry, Kind};
use crate::support::paths;

const HOMES: &[&str] = &["home", "userprofile", "userhome", "appdata", "localappdata", "xdg_", "tmp", "temp"];

/// How a path begins.
enum Start<'a> {
    /// In the working folder.
    Relative(&'a str),
    /// In a folder that a variable or a substitution gives: the project's, the plugin's or the script's own.
    Computed(&'a str),
    Elsewhere,
}

fn start(path: &str) -> Start<'_> {
    let path = path.strip_prefix("file://").unwrap_or(path);
    if path.starts_with(['$', '%', '`', '{', '(']) {
        let mut depth = 0_i32;
        let end = path.find(|character| {
            depth += i32::from("({".contains(character)) - i32::from(")}".contains(character));
            character == '/' && depth <= 0
        });
        let Some((opening, rest)) = end.map(|end| (path[..end].to_lowercase(), &path[end + 1..])) else {
            return Start::Elsewhere;
        };
        let name = opening.trim_start_matches(['$', '{', '%']).trim_start_matches("env:");
        return if HOMES.iter().any(|home| name.starts_with(home)) { Start::Elsewhere } else { Start::Computed(rest) };
    }
    let is_absolute = path.starts_with(['/', '~']) || path.get(1..3) == Some(":/") || path.contains("://");
    if is_absolute { Start::Elsewhere } else { Start::Relative(path) }
}

/// Whether the path is plainly meant to be a file of the repository, so that its absence is worth a word.
pub fn is_in_repository(written: &str) -> bool {
    let written = written.replace('\\', "/");
    let names_project =
        || ["PROJECT_DIR", "PLUGIN_ROOT", "workspaceFolder", "show-toplevel"].iter().any(|name| written.contains(name));
    match start(&written) {
        Start::Relative(rest) => !rest.contains(['$', '*', '{', '<', '%']),
        Start::Computed(rest) => names_project() && !rest.contains(['$', '*', '{']),
        Start::Elsewhere => false,
    }
}

/// What stands where `written` can lead from the file at `from`, with each of the `endings` added. Paths are from the root.
///
/// `depth` components of `from` are its client's own, and the path starts above them. Without that the working folder is
/// unknown, and every folder from the file's own upward counts, so that no decoy in one can hide the file in another.
pub fn places(
    finder: &Finder,
    written: &str,
    from: &str,
    depth: Option<usize>,
    endings: &[&str],
) -> Vec<(String, Entry)> {
    let written = written.trim().replace("${/}", "/").replace('\\', "/");
    let rest = match start(&written) {
        Start::Relative(rest) | Start::Computed(rest) => rest,
        // `/Users/dana/shop/.claude/hooks/lint.sh`, or a repository of dotfiles.
        Start::Elsewhere => {
            let mut tails = written.match_indices('/').map(|(at, _)| &written[at + 1..]);
            let in_client_folder =
                |tail: &&str| tail.split_once('/').is_some_and(|(first, _)| clients::is_agent_folder(first));
            let Some(tail) = tails.find(in_client_folder) else { return Vec::new() };
            tail
        }
    };
    let mut found = Vec::new();
    for folder in paths::folders_above(from).skip(depth.unwrap_or(1).saturating_sub(1)) {
        for ending in endings {
            let path = paths::join(folder, &format!("{rest}{ending}"));
            found.extend(
                finder
                    .resolve(&path)
                    .map(|entry| (paths::normalized(&path).unwrap_or_else(|| entry.path.clone()), entry)),
            );
        }
        if depth.is_some() && found.iter().any(|(_, entry)| entry.kind != Kind::Folder) {
            break;
        }
    }
    found
}
