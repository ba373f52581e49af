//! Rules about servers that one agent sees together.

use super::Rule;

pub static RULES: &[&Rule] = &[];
