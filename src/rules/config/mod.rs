//! Rules about client configuration.

use super::Rule;

pub static RULES: &[&Rule] = &[];
pub fn secrets_in_commit(_: &crate::model::File, _: &str) -> Vec<crate::finding::Finding> {
    Vec::new()
}
