//! Rules about data flow in server source code.

mod command_injection;
mod flows;
mod path_traversal;
mod request_forgery;

use super::Rule;

pub static RULES: &[&Rule] = &[&command_injection::RULE, &path_traversal::RULE, &request_forgery::RULE];
