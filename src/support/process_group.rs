//! Child processes with all that they start. None outlives this process, however it ends.

use std::path::Path;
use std::process::{Child, Command};

/// A process group. Ctrl-C does not reach another group, so a shell leads it and kills it when our end of a pipe closes.
#[cfg(unix)]
pub struct ProcessGroup {
    /// Not reaped before the drop, so its id cannot pass to another process. Without a shell, a child leads itself.
    leader: Option<Child>,
}

#[cfg(unix)]
impl ProcessGroup {
    /// `litter` is a folder to remove if this process ends without dropping the group.
    pub fn new(litter: Option<&Path>) -> Self {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;
        const SCRIPT: &str = r#"trap '' HUP TERM TTIN TTOU; read -r line
            [ -z "$1" ] || { kill -s TERM 0; rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }; }
            kill -s KILL 0"#;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT, "mcplatch"]).args(litter).process_group(0);
        shell.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        Self { leader: shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok() }
    }

    pub fn spawn(&self, command: &mut Command) -> std::io::Result<Child> {
        let group = self.leader.as_ref().and_then(|leader| leader.id().try_into().ok());
        std::os::unix::process::CommandExt::process_group(command, group.unwrap_or(0)).spawn()
    }

    pub fn ask_to_end(&self, child: &Child) {
        signal(self.leader.as_ref().unwrap_or(child), rustix::process::Signal::TERM);
    }

    pub fn kill(&self, child: &mut Child) {
        signal(self.leader.as_ref().unwrap_or(child), rustix::process::Signal::KILL);
        reap(child);
    }
}

#[cfg(unix)]
impl Drop for ProcessGroup {
    fn drop(&mut self) {
        if let Some(mut leader) = self.leader.take() {
            self.kill(&mut leader);
        }
    }
}

#[cfg(unix)]
fn signal(leader: &Child, signal: rustix::process::Signal) {
    // This fails only if the group is empty.
    let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(leader), signal);
}

#[cfg(not(unix))]
pub struct ProcessGroup;

#[cfg(not(unix))]
impl ProcessGroup {
    pub fn new(_: Option<&Path>) -> Self {
        Self
    }

    pub fn spawn(&self, command: &mut Command) -> std::io::Result<Child> {
        command.spawn()
    }

    /// Console programs have no gentler way to be stopped than the closing of their input.
    pub fn ask_to_end(&self, child: &Child) {
        let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &child.id().to_string()]).output();
    }

    pub fn kill(&self, child: &mut Child) {
        if matches!(child.try_wait(), Ok(None)) {
            self.ask_to_end(child);
        }
        reap(child);
    }
}

fn reap(child: &mut Child) {
    // These fail only if it has ended already.
    let _ = (child.kill(), child.wait());
}
