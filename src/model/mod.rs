//! What the rules look at, with the differences between clients and file formats hidden.

mod capture;
mod config;
pub mod flow;
mod profile;
mod project;
mod session;
mod setting;
mod tool;
pub mod traffic;

pub use capture::{Capture, CaptureOrigin, Offering, ToolOwners};
pub use config::{Config, Flaw, FlawKind, Forwarded, Server, ToolFilter, Transport};
pub use profile::*;
pub use project::{File, FileKind, MAX_NAME_BYTES, NAME_TOO_LONG, Project, Reference, masker_of};
pub use session::{Access, Blocking, Load, Offered, Session, SessionKind, rule_name};
pub use setting::{Consequence, Setting};
pub use tool::{Hints, Known, Parameter, Parameters, Passage, Tool};
