//! Rules about what a tool can do.

use super::Rule;

pub static RULES: &[&Rule] = &[];
