//! What a piece of text is: a credential, a command, a client's file or a flawed package.

pub mod advisories;
pub mod clients;
pub mod command;
pub mod safe;
pub mod secrets;
pub mod sent_secrets;
