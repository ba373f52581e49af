//! Mock MCP servers, on loopback and on stdio, and a way to run the binary against them.

pub mod http;
pub mod server;
pub mod stdio;

use std::path::Path;
use std::process::{Command, Stdio};

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON; standard error: {}", self.stderr))
    }

    pub fn printed(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn expect(&self, code: i32, text: &str) {
        assert!(self.code == code && self.printed().contains(text), "exit {}: {}", self.code, self.printed());
    }
}

pub fn command(folder: &Path, arguments: &[impl AsRef<str>], variables: &[(&str, &str)]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mcplatch"));
    command.args(arguments.iter().map(AsRef::as_ref)).current_dir(folder).stdin(Stdio::null());
    command.env_remove("MCP_AUTH_TOKEN").env_remove("MCP_TEST_URL").envs(variables.iter().copied());
    command
}

pub fn mcplatch(folder: &Path, arguments: &[impl AsRef<str>], variables: &[(&str, &str)]) -> Run {
    let output = command(folder, arguments, variables).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

pub fn fixture(name: &str) -> String {
    format!("{}/fixtures/traffic/{name}", env!("CARGO_MANIFEST_DIR"))
}
