//! The order of the parts in `src/`, as docs/architecture.md shows it.

use std::path::Path;

const LAYERS: [&str; 8] = ["support", "detect", "repo", "model", "read", "check", "report", "commands"];

/// Each source file below a folder with its code, without its unit tests, which may set a whole scan up.
fn sources(folder: &Path) -> impl Iterator<Item = (String, String)> {
    let files = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    files.filter(|file| file.path().extension().is_some_and(|ending| ending == "rs")).filter_map(|file| {
        let text = std::fs::read_to_string(file.path()).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned();
        (file.file_name() != "tests.rs").then(|| (file.path().display().to_string(), code))
    })
}

#[test]
fn each_part_imports_only_from_those_below_it() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let folders = std::fs::read_dir(&src).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_dir());
    assert_eq!(folders.count(), LAYERS.len(), "a new part needs its place in the order");
    for (at, layer) in LAYERS.iter().enumerate() {
        for (path, code) in sources(&src.join(layer)) {
            assert!(!code.contains("crate::{"), "{path} groups imports from several parts, which hides them here");
            for above in &LAYERS[at + 1..] {
                assert!(!code.contains(&format!("crate::{above}")), "{path} imports from `{above}`");
            }
        }
    }
}
