//! The parts of a path as reports and git spell it, with `/`.
use std::borrow::Cow;
use std::path::Path;

pub fn file_name(path: &str) -> &str {
    split(path).1
}

/// Empty for a path that has none.
pub fn folder(path: &str) -> &str {
    split(path).0
}

/// The folder and the file's name.
pub fn split(path: &str) -> (&str, &str) {
    // Names are too short for a vectorised search to pay, and every path of a walk comes through here.
    path.bytes().rposition(|byte| byte == b'/').map_or(("", path), |slash| (&path[..slash], &path[slash + 1..]))
}

/// What is left without the last `depth` components.
pub fn above(path: &str, depth: usize) -> &str {
    (0..depth).fold(path, |path, _| folder(path))
}

/// The file's name up to its first dot, a leading one aside.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.split('.').find(|part| !part.is_empty()).unwrap_or(name)
}

/// Where reports place the capture of a live server, which is in no file.
pub const ENDPOINT_FOLDER: &str = "endpoint/";

pub const LOCK: &str = "mcplatch.lock";

/// Bytes that are not UTF-8 are spelled `%FF`, so that two such names stay apart.
pub fn spelled(bytes: &[u8]) -> Cow<'_, str> {
    let escaped = |chunk: std::str::Utf8Chunk| {
        chunk.valid().to_owned()
            + &percent_encoding::percent_encode(chunk.invalid(), percent_encoding::CONTROLS).to_string()
    };
    str::from_utf8(bytes).map_or_else(|_| bytes.utf8_chunks().map(escaped).collect::<String>().into(), Cow::Borrowed)
}

pub fn slashed(path: &Path) -> String {
    let text = spelled(path.as_os_str().as_encoded_bytes());
    if cfg!(windows) { text.replace('\\', "/") } else { text.into_owned() }
}

pub fn join(folder: &str, path: &str) -> String {
    if folder.is_empty() || path.is_empty() { [folder, path].concat() } else { format!("{folder}/{path}") }
}

/// The rest of a path that lies in `folder`; empty for the folder itself.
pub fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// From the file's own folder up to the root.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder(path)), |inner| (!inner.is_empty()).then(|| folder(inner)))
}

/// What follows the last dot of the file's name.
pub fn ending(path: &str) -> &str {
    let last = path.bytes().rposition(|byte| byte == b'.' || byte == b'/');
    last.and_then(|at| path[at..].strip_prefix('.')).unwrap_or_default()
}

/// Without `.` and `..`. `None` if it leaves the root.
pub fn normalized(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." { _ = parts.pop()? } else { parts.push(part) }
    }
    Some(parts.join("/"))
}

/// The end of a path in a command, since the start differs from machine to machine.
pub fn tail(path: &str) -> String {
    let parts: Vec<&str> =
        path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".") && !part.contains('$')).collect();
    let below_modules = parts.iter().rposition(|part| *part == "node_modules").map(|at| at + 1);
    parts[below_modules.unwrap_or(parts.len().saturating_sub(3))..].join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_comes_apart() {
        assert_eq!(split("app/.cursor/mcp.json"), ("app/.cursor", "mcp.json"));
        assert_eq!(split("mcp.json"), ("", "mcp.json"));
        assert_eq!([2, 3, 4].map(|depth| above("app/.cursor/mcp.json", depth)), ["app", "", ""]);
        assert_eq!(["a/crm.tools.json", ".crm.json"].map(stem), ["crm", "crm"]);
    }
}
