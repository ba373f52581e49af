//! A temporary folder and the programs that work in it. Neither outlives this process, however it ends.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

pub struct Scratch {
    /// Before the folder, so that the programs are gone when it is removed.
    guard: Guard,
    path: PathBuf,
    _folder: tempfile::TempDir,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("mcplatch-").tempdir()?;
        let path = std::path::absolute(folder.path())?;
        Ok(Self { guard: Guard::over(&path)?, path, _folder: folder })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        self.guard.adopt(command.current_dir(&self.path)).spawn()
    }

    /// Ends a child and all that it started.
    pub fn kill(&self, mut child: Child) {
        self.guard.kill(&child);
        // These fail only if it has ended already.
        let _ = (child.kill(), child.wait());
    }
}

/// A shell that leads the programs' process group, and cleans up if our end of its pipe closes without a word.
#[cfg(unix)]
struct Guard(Child);

#[cfg(unix)]
impl Guard {
    fn over(folder: &Path) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;
        const SCRIPT: &str = r#"trap '' HUP TERM TTIN TTOU; read -r line; kill -s TERM 0
            rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }; kill -s KILL 0"#;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT, "mcplatch"]).arg(folder).process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }

    fn adopt<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let leader = rustix::process::Pid::from_child(&self.0);
        std::os::unix::process::CommandExt::process_group(command, leader.as_raw_nonzero().get())
    }

    /// The leader is not reaped before the drop, so its id cannot have passed to another process.
    fn kill(&self, _: &Child) {
        use rustix::process::{Pid, Signal, kill_process_group};
        // This fails only if the group is empty.
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
    }
}

#[cfg(unix)]
impl Drop for Guard {
    fn drop(&mut self) {
        self.kill(&self.0);
        let _ = self.0.wait();
    }
}

#[cfg(not(unix))]
struct Guard;

#[cfg(not(unix))]
impl Guard {
    fn over(_: &Path) -> io::Result<Self> {
        Ok(Self)
    }

    fn adopt<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command
    }

    fn kill(&self, child: &Child) {
        let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &child.id().to_string()]).output();
    }
}
