//! Rules about client configuration.

mod auto_run;
mod broad_filesystem;
mod client_setting;
mod container_hardening;
mod credential_in_url;
mod duplicate_name;
mod forwarded_credential;
mod inline_secret;
mod insecure_transport;
mod known_vulnerable;
mod lookalike_package;
mod malformed_entry;
mod plugin_source;
mod secret_findings;
mod secret_on_command_line;
mod shell_command;
mod unapproved_server;
mod unexpanded_reference;
mod unknown_package;
mod unpinned_package;

pub use secret_findings::secrets_in_commit;
pub use unapproved_server::ServerLists;

use super::Rule;

pub static RULES: &[&Rule] = &[
    &inline_secret::RULE,
    &credential_in_url::RULE,
    &insecure_transport::RULE,
    &unpinned_package::RULE,
    &unknown_package::RULE,
    &known_vulnerable::RULE,
    &shell_command::RULE,
    &broad_filesystem::RULE,
    &container_hardening::RULE,
    &client_setting::RULE,
    &duplicate_name::RULE,
    &malformed_entry::RULE,
    &auto_run::RULE,
    &unexpanded_reference::RULE,
    &unapproved_server::RULE,
    &lookalike_package::RULE,
    &secret_on_command_line::RULE,
    &plugin_source::RULE,
    &forwarded_credential::RULE,
];
