//! What a command or a script does, and the scripts that it leads to.

use std::sync::{Arc, OnceLock};

use crate::support::syntax::Place;

#[derive(Default)]
pub struct Conduct {
    pub deeds: Vec<Deed>,
    pub calls: Vec<Arc<Call>>,
    /// The hosts beyond this machine that it is seen to contact.
    pub hosts: Vec<String>,
    /// Where a part starts that is nested too deeply to be read.
    pub unread: Option<Place>,
    /// Why all or a part of it cannot be judged, as a noun phrase.
    pub opaque: Option<&'static str>,
}

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DeedKind {
    RunsDownload,
    RunsDecoded,
    RunsDisguised,
    SendsSecrets,
    SendsOutsideFile,
    SendsProjectFile,
    /// To a shell profile, `authorized_keys` or the user's own agent settings.
    WritesHome,
    AllowsAll,
    /// A well-known toolchain's, from its vendor's own host.
    RunsInstaller,
    /// Secrets go to an address that is only known at run time.
    MaySendSecrets,
    SendsInput,
}

#[derive(Clone)]
pub struct Deed {
    pub kind: DeedKind,
    pub place: Place,
    /// What is sent, written or run, in words that are safe to print.
    pub what: String,
    /// Where it comes from or goes, if that is known.
    pub host: Option<String>,
    /// The whole address or encoded text, which tells one such deed from the next. Never printed.
    pub evidence: String,
    /// It happens on every run.
    pub is_certain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScriptLanguage {
    Shell,
    PowerShell,
    Python,
    JavaScript,
    /// Perl, Ruby or PHP, for which there is no parser.
    Other,
}

/// One place where a command or a script starts more of the repository's code.
#[derive(Clone)]
pub struct Call {
    pub place: Place,
    /// The paths that it can mean, as they are written.
    pub paths: Vec<String>,
    pub kind: CallKind,
    /// Indices into the project's scripts, once the call has been followed.
    pub targets: OnceLock<Vec<usize>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum CallKind {
    /// With its interpreter's language, unless it is started by itself.
    File(Option<ScriptLanguage>),
    Import(ScriptLanguage),
    /// These scripts of a `package.json`.
    PackageScripts(Vec<String>),
}

pub struct Script {
    /// Where it starts.
    pub place: Place,
    /// Its file from the repository's root.
    pub in_root: String,
    /// Its name in a `package.json`.
    pub entry: Option<String>,
    /// Of its content, without secrets and whatever its line ends.
    pub digest: String,
    pub conduct: Conduct,
}

/// A script that a command leads to.
pub struct Reached<'a> {
    pub index: usize,
    pub script: &'a Script,
    pub call: &'a Call,
    /// The position of the script that holds the call, in the same list.
    pub from: Option<usize>,
}

impl DeedKind {
    pub fn runs_foreign_code(self) -> bool {
        matches!(self, Self::RunsDownload | Self::RunsDecoded | Self::RunsInstaller)
    }

    /// Fingerprints are made from this.
    pub fn key(self) -> &'static str {
        match self {
            Self::RunsDownload | Self::RunsInstaller => "downloads code and runs it",
            Self::RunsDecoded => "decodes hidden code and runs it",
            Self::RunsDisguised => "runs a disguised file",
            Self::SendsSecrets | Self::SendsOutsideFile | Self::SendsProjectFile | Self::MaySendSecrets => {
                "sends local files to another host"
            }
            Self::WritesHome => "writes to the home folder",
            Self::AllowsAll => "allows every call",
            Self::SendsInput => "sends its input away",
        }
    }
}

impl Deed {
    /// What it does, as a predicate.
    pub fn phrase(&self) -> String {
        let (what, host) = (&self.what, self.host.as_ref().map(|host| format!("`{host}`")));
        match (self.kind, host) {
            (DeedKind::RunsDownload, Some(host)) => format!("downloads code from {host} and runs it"),
            (DeedKind::RunsInstaller, Some(host)) => format!("runs a toolchain's installer from {host}"),
            (DeedKind::RunsDownload | DeedKind::RunsInstaller | DeedKind::RunsDecoded, _) => self.kind.key().to_owned(),
            (DeedKind::RunsDisguised, _) => format!("runs {what} as code, which its name hides"),
            (DeedKind::WritesHome, _) => format!("writes to {what}"),
            (DeedKind::AllowsAll, _) => "answers \"allow\" whatever is asked".to_owned(),
            (_, Some(host)) => format!("sends {what} to {host}"),
            (_, None) => format!("sends {what} to an address that is only known at run time"),
        }
    }
}

/// A copy's calls are not followed yet, since in another project they can lead to other scripts.
impl Clone for Conduct {
    fn clone(&self) -> Self {
        let unfollowed = |call: &Arc<Call>| Arc::new(Call { targets: OnceLock::new(), ..Call::clone(call) });
        Self {
            deeds: self.deeds.clone(),
            calls: self.calls.iter().map(unfollowed).collect(),
            hosts: self.hosts.clone(),
            unread: self.unread.clone(),
            opaque: self.opaque,
        }
    }
}

impl Conduct {
    pub fn worst(&self) -> Option<&Deed> {
        self.deeds.iter().min_by_key(|deed| deed.kind)
    }

    /// Every script that it leads to, nearest first and each once.
    pub fn reach<'a>(&'a self, scripts: &'a [Script]) -> Vec<Reached<'a>> {
        let (mut found, mut seen) = (Vec::<Reached>::new(), std::collections::HashSet::new());
        let mut from = None;
        while let Some(conduct) = from.map_or(Some(self), |at: usize| Some(&found.get(at)?.script.conduct)) {
            for call in &conduct.calls {
                let new = call.targets.get().into_iter().flatten().filter(|index| seen.insert(**index));
                found.extend(new.map(|&index| Reached { index, script: &scripts[index], call, from }));
            }
            from = Some(from.map_or(0, |at| at + 1));
        }
        found
    }
}

impl Script {
    pub fn path(&self) -> &str {
        &self.place.file.path
    }

    /// In backticks, for a message. It is the same from any working directory.
    pub fn name(&self) -> String {
        match &self.entry {
            Some(entry) => format!("`{entry}` of `{}`", self.in_root),
            None => format!("`{}`", self.in_root),
        }
    }
}
