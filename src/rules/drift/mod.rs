//! Rules about change since an approval.

use super::Rule;

pub static RULES: &[&Rule] = &[];
