//! Rules about data flow in server source code.

use super::Rule;

pub static RULES: &[&Rule] = &[];
