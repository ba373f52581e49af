//! Rules about client configuration.

use super::Rule;

pub static RULES: &[&Rule] = &[];
