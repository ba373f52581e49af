//! The real binary, run on scratch repositories and mock servers. One test program, since each would be linked anew.

mod action;
mod advisories;
mod capture;
mod capture_entries;
mod captures;
mod clients;
mod common;
mod drift;
mod fail_closed;
mod fix;
mod fleet;
mod formats;
mod git;
mod graph;
mod hook;
mod init;
mod invariants;
mod layers;
mod limits;
mod links;
mod mock;
mod poisoning;
mod policy;
mod properties;
mod remote;
mod replay;
mod reports;
mod review;
#[cfg(unix)]
mod runner;
mod scan;
mod serve;
mod source;
mod traffic;
mod trees;
