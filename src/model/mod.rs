//! What the rules look at, with the differences between clients and file formats hidden.

mod capture;
mod conduct;
mod config;
pub mod flow;
mod package;
mod profile;
mod project;
mod session;
mod setting;
mod tool;
pub mod traffic;
mod trigger;

pub use capture::{Capture, CaptureOrigin, Offering, ToolOwners};
pub use conduct::{Call, CallKind, Conduct, Deed, DeedKind, Reached, Script, ScriptLanguage};
pub use config::{Config, Flaw, FlawKind, Forwarded, Server, ToolFilter, Transport};
pub use package::{EntryPackage, NO_OWN_TOOLS, PackageState};
pub use profile::*;
pub use project::{File, FileKind, MAX_NAME_BYTES, NAME_TOO_LONG, Project, Reference, masker_of};
pub use session::{Access, Blocking, Load, Offered, Session, SessionKind, rule_name};
pub use setting::{ASK_RULE, Consequence, DENY_RULE, SANDBOX, Setting};
pub use tool::{Hints, Known, Parameter, Parameters, Passage, Tool};
pub use trigger::{Bundle, CiAgent, Leg, Plugin, PluginSource, Trigger, is_guard};
