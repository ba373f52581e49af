//! Rules about recorded traffic.

use super::Rule;

pub static RULES: &[&Rule] = &[];
