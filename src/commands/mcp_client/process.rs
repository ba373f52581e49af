//! Starting a server with a small environment, and leaving nothing of it running.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::support::process_group::ProcessGroup;

/// What any program needs in order to start. None of these holds a credential.
const BASE_VARIABLES: &str = if cfg!(windows) {
    "APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PATHEXT PROCESSOR_ARCHITECTURE PROGRAMDATA PROGRAMFILES \
     SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE WINDIR"
} else {
    "HOME LANG LC_ALL LOGNAME PATH SHELL TERM TMPDIR USER"
};
/// How long a server has to stop by itself, and again after it was asked to.
pub const GRACE: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Launch {
    pub program: String,
    pub arguments: Vec<String>,
    /// Added to the base environment.
    pub variables: Vec<(String, String)>,
    pub folder: Option<PathBuf>,
}

/// A child and its descendants, which end when this is dropped.
pub struct Process {
    pub child: Child,
    group: ProcessGroup,
}

impl Process {
    /// With all three standard streams piped.
    pub fn start(launch: &Launch) -> io::Result<Self> {
        let base = BASE_VARIABLES.split_whitespace().filter_map(|name| Some((name, std::env::var_os(name)?)));
        let mut command = Command::new(program_path(launch));
        command.args(&launch.arguments).env_clear().envs(base).envs(launch.variables.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(folder) = &launch.folder {
            command.current_dir(folder);
        }
        let group = ProcessGroup::new(None);
        Ok(Self { child: group.spawn(&mut command)?, group })
    }

    /// `None` if it is still running after `patience`.
    pub fn exit_within(&mut self, patience: Duration) -> Option<ExitStatus> {
        let deadline = Instant::now() + patience;
        loop {
            match self.child.try_wait() {
                Ok(None) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(5)),
                status => return status.ok().flatten(),
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.exit_within(GRACE).is_none() {
            self.group.ask_to_end(&self.child);
            self.exit_within(GRACE);
        }
        self.group.kill(&mut self.child);
    }
}

/// Windows looks only for `.exe` by itself, and `npx` is `npx.cmd`.
fn program_path(launch: &Launch) -> OsString {
    let program = Path::new(&launch.program);
    if program.components().count() > 1 {
        // Whether a relative path starts from the child's folder or from ours differs between systems.
        let path = launch.folder.as_deref().unwrap_or(Path::new("")).join(program);
        return std::path::absolute(&path).unwrap_or(path).into();
    }
    let folders = std::env::var_os("PATH").filter(|_| cfg!(windows) && program.extension().is_none());
    let candidates = folders.iter().flat_map(std::env::split_paths).filter(|folder| folder.is_absolute());
    let mut candidates =
        candidates.flat_map(|folder| ["exe", "cmd", "bat"].map(|ending| folder.join(program).with_extension(ending)));
    candidates.find(|path| path.is_file()).unwrap_or_else(|| program.to_owned()).into()
}
