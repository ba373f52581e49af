//! A path from a tool's argument to a dangerous call.

#[derive(Clone, Debug)]
pub struct Flow {}
