//! Judging the model: rules, drift, the policy, and one scan from start to end.

pub mod drift;
pub mod inventory;
pub mod poison;
pub mod policy;
pub mod remedy;
pub mod rules;
pub mod scan;
