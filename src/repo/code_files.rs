//! Which files are server code, judged by their paths.

use crate::support::paths;
use crate::support::words::listed;

/// TypeScript counts as JavaScript, since the two import each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Language {
    JavaScript,
    Python,
    Go,
    Rust,
}

pub enum Role {
    Code(Language),
    Manifest(Language),
    /// Code in a language that is not read, and that language's name.
    Foreign(&'static str),
}

const SKIPPED_FOLDERS: &str = "test tests __tests__ __mocks__ e2e testdata fixtures __fixtures__ example examples \
    node_modules bower_components vendor third_party third-party venv .venv .tox .nox site-packages __pycache__ \
    .yarn .git";
const SKIPPED_NAMES: &[&str] = &[".test.", ".spec.", ".d.ts", ".d.mts", ".d.cts", "_test.go", "_test.py", "_test.rs"];

pub fn role(path: &str) -> Option<Role> {
    let name = paths::file_name(path);
    Some(match name {
        "package.json" => Role::Manifest(Language::JavaScript),
        "pyproject.toml" => Role::Manifest(Language::Python),
        "METADATA" if path.ends_with(".dist-info/METADATA") => Role::Manifest(Language::Python),
        "go.mod" => Role::Manifest(Language::Go),
        "Cargo.toml" => Role::Manifest(Language::Rust),
        _ => match name.rsplit_once('.')?.1 {
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" => Role::Code(Language::JavaScript),
            "py" => Role::Code(Language::Python),
            "go" => Role::Code(Language::Go),
            "rs" => Role::Code(Language::Rust),
            "java" => Role::Foreign("Java"),
            "kt" => Role::Foreign("Kotlin"),
            "cs" => Role::Foreign("C#"),
            "rb" => Role::Foreign("Ruby"),
            "php" => Role::Foreign("PHP"),
            _ => return None,
        },
    })
}

/// Whether `--source` reads this file. The path is relative to the scanned folder, with `/`.
pub fn wants(path: &str) -> bool {
    let (folders, name) = paths::split(path);
    let is_test = || {
        SKIPPED_NAMES.iter().any(|part| name.contains(part))
            || name.starts_with("test_") && name.ends_with(".py")
            || matches!(name, "conftest.py" | "tests.rs")
    };
    role(path).is_some() && !is_test() && !folders.split('/').any(|folder| listed(SKIPPED_FOLDERS, folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_shipped_code_and_leaves_tests_and_dependencies() {
        for path in ["server.py", "dist/index.js", "build/a.cjs", "src/a.ts", "go.mod", "a-1.dist-info/METADATA"] {
            assert!(wants(path), "{path}");
        }
        for path in ["a.d.ts", "a.test.ts", "main_test.go", "tests/a.py", "node_modules/a/b.js", ".venv/a.py", "a.md"] {
            assert!(!wants(path), "{path}");
        }
    }
}
