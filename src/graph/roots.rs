//! The folders that a client's settings open to its agent, beside the project's own.

use crate::discover::syntax_of;
use crate::model::File;
use crate::syntax::{self, Node, Text};

const LISTS: &[&[&str]] = &[
    &["permissions", "additionalDirectories"],
    &["sandbox_workspace_write", "writable_roots"],
    &["context", "includeDirectories"],
];

/// Each folder, with the key that adds it. No rule needs these, so that the model does not hold them.
pub fn added_by(file: &File) -> Vec<(Text, &'static str)> {
    let text = Text::of(&file.document);
    let mentioned = LISTS.iter().filter_map(|path| path.last()).any(|key| text.contains(key));
    let parsed = syntax_of(file.path()).filter(|_| mentioned).and_then(|kind| syntax::parse(&text, kind).ok());
    let mut found = Vec::new();
    for root in parsed.unwrap_or_default() {
        for (path, key) in LISTS.iter().filter_map(|path| Some((path, *path.last()?))) {
            let folders = root.at(path).into_iter().flat_map(Node::items).filter_map(Node::text);
            found.extend(folders.map(|folder| (folder.clone(), key)));
        }
    }
    found
}
