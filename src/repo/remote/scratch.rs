//! A temporary folder and the programs that work in it. Neither outlives this process, however it ends.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use crate::support::process_group::ProcessGroup;

pub struct Scratch {
    /// Before the folder, so that the programs are gone when it is removed.
    group: ProcessGroup,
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
        Ok(Self { group: ProcessGroup::new(Some(&path)), path, _folder: folder })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        self.group.spawn(command.current_dir(&self.path))
    }

    /// Ends a child and all that it started.
    pub fn kill(&self, mut child: Child) {
        self.group.kill(&mut child);
    }
}
