//! Where the files that `init` writes take mcplatch from.

use anyhow::{Context, ensure};

pub struct Upstream {
    pub url: String,
    pub rev: String,
    /// `OWNER/NAME`.
    action: String,
}

/// Nothing that YAML or a workflow expression gives a meaning to, and no credential.
fn is_plain(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.chars().all(|character| character.is_ascii_alphanumeric() || "._-/".contains(character))
}

impl Upstream {
    pub fn new(url: &str, rev: &str) -> anyhow::Result<Self> {
        let url = url.trim_end_matches('/');
        let action = url
            .strip_prefix("https://")
            .filter(|address| is_plain(address))
            .and_then(|address| Some(address.split_once('/')?.1.trim_end_matches(".git")))
            .filter(|path| path.split('/').count() == 2 && path.split('/').all(|part| !part.is_empty()))
            .context("--repository: expected an address such as https://github.com/OWNER/mcplatch")?;
        ensure!(is_plain(rev), "--rev: expected a tag or a commit");
        Ok(Self { url: url.to_owned(), rev: rev.to_owned(), action: action.to_owned() })
    }

    pub fn fill(&self, template: &str) -> String {
        template.replace("{url}", &self.url).replace("{action}", &self.action).replace("{rev}", &self.rev)
    }

    /// Whether a workflow's line runs this action, or another owner's copy of it.
    pub fn is_used_by(&self, line: &str) -> bool {
        let step = line.trim_start_matches([' ', '-']).strip_prefix("uses:").and_then(|step| step.split_once('@'));
        step.is_some_and(|(action, _)| action.ends_with("/mcplatch") || action.ends_with(&self.action))
    }
}
