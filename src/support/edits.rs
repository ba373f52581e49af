//! The difference between two lists of words or lines.

use similar::DiffOp;
use similar::algorithms::{Capture, Compact, Replace, myers};

/// By Myers' algorithm alone. Choosing one at run time, as `similar::capture_diff` does, would link them all.
pub fn between(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let mut hook = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut hook, old, 0..old.len(), new, 0..new.len());
    hook.into_inner().into_inner().into_ops()
}
