//! Where the files that `init` writes take mcplatch from.

use anyhow::ensure;

pub struct Upstream {
    pub url: String,
    pub rev: String,
}

/// Nothing that YAML or a workflow expression gives a meaning to, and no credential.
fn is_plain(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.chars().all(|character| character.is_ascii_alphanumeric() || "._-/".contains(character))
}

impl Upstream {
    pub fn new(url: &str, rev: &str) -> anyhow::Result<Self> {
        let url = url.trim_end_matches('/');
        let address = url.strip_prefix("https://").filter(|address| is_plain(address) && !address.contains("//"));
        ensure!(
            address.is_some_and(|address| address.split('/').count() >= 3),
            "--repository: expected an address such as https://github.com/OWNER/mcplatch"
        );
        ensure!(is_plain(rev), "--rev: expected a tag or a commit");
        Ok(Self { url: url.to_owned(), rev: rev.to_owned() })
    }

    pub fn fill(&self, template: &str) -> String {
        template.replace("{url}", &self.url).replace("{rev}", &self.rev)
    }

    pub fn host(&self) -> String {
        self.url.split('/').nth(2).unwrap_or_default().to_lowercase()
    }

    /// `OWNER/NAME`. A project in one of GitLab's subgroups has none.
    pub fn action(&self) -> Option<&str> {
        let path = self.url.splitn(4, '/').nth(3)?.trim_end_matches(".git");
        (path.split('/').count() == 2).then_some(path)
    }
}
