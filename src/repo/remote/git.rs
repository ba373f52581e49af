//! Running the git program against a repository that is not trusted.

use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, bail};
use base64::Engine;

use super::address::{GitUrl, Login, Transport, without_user_info};
use super::scratch::Scratch;
use crate::detect::sent_secrets::SentSecrets;

/// The user's own settings stay, for proxies and credential helpers. These override the ones that run or fetch more.
const SETTINGS: &str = "core.hooksPath=/dev/null core.fsmonitor=false gc.auto=0 maintenance.auto=false \
    fetch.writeCommitGraph=false fetch.unpackLimit=1 fetch.negotiationAlgorithm=noop fetch.bundleURI= \
    fetch.uriProtocols= transfer.bundleURI=false submodule.recurse=false";
const VARIABLES: &[(&str, &str)] = &[
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GCM_INTERACTIVE", "never"),
    // SSH would ask on the terminal for a passphrase, or about an unknown host.
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_DEFAULT_REF_FORMAT", "files"),
    ("LC_ALL", "C"),
];
/// Inside a git hook, these point at the user's own repository.
const LOCAL_VARIABLES: &str = "GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_CONFIG \
    GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_NAMESPACE GIT_SHALLOW_FILE GIT_GRAFT_FILE GIT_QUARANTINE_PATH GIT_DEFAULT_HASH";
/// Hands git the login from the environment, so that it is in no argument, no config file and no credential store.
const HELPER: &str = r#"!f() { [ "$1" = get ] || return 0;
    printf 'username=%s\npassword=%s\n' "$MCPLATCH_GIT_USER" "$MCPLATCH_GIT_PASSWORD"; }; f"#;
const MAX_STDERR_BYTES: u64 = 64 << 10;
const LONGEST_COMPLAINT: usize = 300;

pub struct Git<'a> {
    pub url: &'a GitUrl,
    pub login: Option<&'a Login>,
    pub scratch: &'a Scratch,
    pub git_dir: &'a Path,
    pub started: Instant,
    pub limit: Duration,
}

/// Git ran, and ended with an error.
pub struct Refusal {
    pub code: Option<i32>,
    /// Short, and without credentials.
    pub complaint: String,
}

impl From<Refusal> for anyhow::Error {
    fn from(refusal: Refusal) -> Self {
        anyhow!("git could not fetch it: {}", refusal.complaint)
    }
}

impl Git<'_> {
    /// The outer error is one that no other attempt can mend.
    pub fn run(&self, arguments: &[&str], input: &str) -> anyhow::Result<Result<(), Refusal>> {
        let mut stdin = tempfile::tempfile_in(self.scratch.path())?;
        stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind())?;
        let mut command = self.command();
        command.args(arguments).stdin(stdin).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = self.scratch.spawn(&mut command).context("a git URL needs the `git` program")?;
        let (sender, said) = mpsc::channel();
        let mut stderr = child.stderr.take().context("git has no standard error")?;
        std::thread::spawn(move || {
            let mut bytes = Vec::new();
            let _ = sender.send(stderr.by_ref().take(MAX_STDERR_BYTES).read_to_end(&mut bytes).map(|_| bytes));
            io::copy(&mut stderr, &mut io::sink())
        });
        let status = loop {
            match child.try_wait()? {
                Some(status) => break status,
                None if self.started.elapsed() >= self.limit => {
                    self.scratch.kill(child);
                    bail!("the fetch was stopped at the time limit of {} s (--timeout)", self.limit.as_secs());
                }
                None => std::thread::sleep(Duration::from_millis(2)),
            }
        };
        if status.success() {
            return Ok(Ok(()));
        }
        // A program that git started may still hold the pipe open.
        let said = said.recv_timeout(Duration::from_secs(1)).ok().and_then(Result::ok).unwrap_or_default();
        Ok(Err(Refusal { code: status.code(), complaint: self.complaint(&String::from_utf8_lossy(&said)) }))
    }

    fn command(&self) -> Command {
        let mut command = Command::new("git");
        for name in LOCAL_VARIABLES.split_whitespace() {
            command.env_remove(name);
        }
        // The user's `insteadOf` may turn HTTPS into SSH or back. Nothing turns a remote URL into a local one.
        let (protocols, redirects) = match self.url.transport {
            Transport::Https | Transport::Ssh => ("https:ssh", "initial"),
            Transport::LoopbackHttp => ("http", "false"),
            Transport::File => ("file", "false"),
        };
        command.envs(VARIABLES.iter().copied()).env("GIT_ALLOW_PROTOCOL", protocols).env("GIT_DIR", self.git_dir);
        command.args(SETTINGS.split_whitespace().flat_map(|setting| ["-c", setting]));
        command.args(["-c", &format!("http.followRedirects={redirects}")]);
        if self.url.transport == Transport::LoopbackHttp {
            command.args(["-c", "http.proxy="]);
        }
        if let Some(Login { origin, user, password }) = self.login {
            command.args(["-c", "credential.helper=", "-c", &format!("credential.{origin}.helper={HELPER}")]);
            command.env("MCPLATCH_GIT_USER", user).env("MCPLATCH_GIT_PASSWORD", password);
        }
        command
    }

    /// The server writes part of this, and may echo what it was sent.
    fn complaint(&self, said: &str) -> String {
        let mut sent = SentSecrets::default();
        if let Some(Login { user, password, .. }) = &self.url.login {
            let basic = base64::engine::general_purpose::STANDARD.encode(format!("{user}:{password}"));
            [user, password, &basic].into_iter().for_each(|value| sent.credential(value));
        }
        let said = sent.masker().name(&said.replace(&*self.scratch.path().to_string_lossy(), ""));
        let lines = said.unescaped().lines().map(str::trim).filter(|line| !line.is_empty());
        let (mut text, mut fatal) = (Vec::new(), false);
        // What follows the first fatal line is general advice.
        for line in lines.filter(|line| !["warning:", "hint:"].iter().any(|start| line.starts_with(start))) {
            if std::mem::replace(&mut fatal, line.starts_with("fatal:")) {
                break;
            }
            let words = line.trim_start_matches("fatal: ").split(' ');
            let words = words.map(|word| if word.contains("://") { without_user_info(word) } else { word.to_owned() });
            text.push(words.collect::<Vec<_>>().join(" "));
        }
        let text = text[text.len().saturating_sub(2)..].join("; ");
        text[..text.floor_char_boundary(LONGEST_COMPLAINT)].to_owned()
    }
}
