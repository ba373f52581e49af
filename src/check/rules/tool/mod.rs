//! Rules about what a tool can do.

mod annotations;
mod credential_output;
mod environment_dump;
mod free_destination;
mod free_form_input;
mod incomplete_capture;
mod mcp_app;
mod mirrored_header;
mod multiplexed;
mod outsider_text;
mod personal_data;
#[cfg(test)]
pub mod samples;
mod scope_mismatch;
mod sensitive_parameter;
mod tool_class;
mod unguarded_destructive;

use super::Rule;

pub static RULES: &[&Rule] = &[
    &tool_class::RULE,
    &annotations::RULE,
    &multiplexed::RULE,
    &free_form_input::RULE,
    &free_destination::RULE,
    &outsider_text::RULE,
    &personal_data::RULE,
    &unguarded_destructive::RULE,
    &mcp_app::RULE,
    &incomplete_capture::RULE,
    &mirrored_header::RULE,
    &credential_output::RULE,
    &sensitive_parameter::RULE,
    &environment_dump::RULE,
    &scope_mismatch::RULE,
];
