//! Rules about text that is written to steer a model.

use super::Rule;

pub static RULES: &[&Rule] = &[];
