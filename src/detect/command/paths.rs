//! How much of the file system a path hands over.

use crate::support::words::listed;

const HOME_SPELLINGS: &str = "~ $home ${home} ${env:home} {env:home} ${userhome} %userprofile% ${userprofile} \
    ${env:userprofile} $env:userprofile %homepath% ${localenv:home}";
const CREDENTIAL_FOLDERS: &str =
    ".ssh .aws .gnupg .kube .azure .docker .password-store .config/gcloud .config/gh library/keychains";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breadth {
    /// `/` or a drive's root.
    Root,
    /// A whole home folder, or all of them.
    Home,
    Credentials,
    Narrow,
}

impl Breadth {
    /// `None` unless the word is spelled as a path.
    pub fn of(word: &str) -> Option<Self> {
        let path = word.trim().trim_start_matches("file://").replace('\\', "/").to_lowercase();
        let drive =
            matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
        let rooted = drive || path.starts_with('/');
        let mut parts: Vec<&str> = Vec::new();
        for part in path.split('/').skip(usize::from(drive)).filter(|part| !matches!(*part, "" | ".")) {
            if part == ".." && rooted {
                parts.pop();
            } else {
                parts.push(part);
            }
        }
        // WSL mounts the Windows drives here.
        if matches!(parts[..], ["mnt", letter, ..] if rooted && letter.len() == 1) {
            parts.drain(..2);
        }
        let below_home = match parts[..] {
            [] if rooted => return Some(Self::Root),
            ["users" | "home"] if rooted => &[],
            ["users" | "home", user, ref rest @ ..]
                if rooted && !listed("shared public project projects workspace linuxbrew", user) =>
            {
                rest
            }
            ["root", ref rest @ ..] if rooted => rest,
            [home, ref rest @ ..] if !rooted && listed(HOME_SPELLINGS, home) => rest,
            _ => {
                return (rooted || path.starts_with(['.', '~']) || path.starts_with("${workspace"))
                    .then_some(Self::Narrow);
            }
        };
        Some(match below_home {
            [] => Self::Home,
            _ if listed(CREDENTIAL_FOLDERS, &below_home.join("/")) => Self::Credentials,
            _ => Self::Narrow,
        })
    }

    pub fn phrase(self) -> &'static str {
        match self {
            Self::Root => "the whole file system",
            Self::Home => "a whole home folder",
            Self::Credentials => "a folder of credentials",
            Self::Narrow => "a folder",
        }
    }
}
