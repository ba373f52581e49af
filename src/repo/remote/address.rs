//! A git URL, taken apart so that its credentials go nowhere but to its host.

use anyhow::{Context, bail, ensure};
use percent_encoding::percent_decode_str;
use url::Url;

use crate::support::host::HostScope;

#[derive(Clone)]
pub struct GitUrl {
    /// What git is given. It holds no credential.
    pub(super) address: String,
    pub(super) transport: Transport,
    /// The host, with its port if that is not the default. Empty for a file.
    pub authority: String,
    /// The branch, tag or commit after `#`.
    pub(super) revision: Option<String>,
    pub(super) login: Option<Login>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Transport {
    Https,
    LoopbackHttp,
    Ssh,
    File,
}

#[derive(Clone)]
pub(super) struct Login {
    pub origin: String,
    pub user: String,
    pub password: String,
}

impl GitUrl {
    /// Whether a text is meant as a URL and not as a path, be it a valid one or not.
    pub fn is_meant(text: &str) -> bool {
        let head = text.split(['/', '\\']).next().unwrap_or_default();
        text.contains("://") || head.contains('@') && head.contains(':')
    }

    /// How reports name the repository at any text that [`Self::is_meant`]. It holds no credential.
    pub fn label(text: &str) -> String {
        if let Ok(url) = Self::parse(text) {
            return url.revision.iter().fold(url.address, |address, revision| format!("{address}#{revision}"));
        }
        let text = without_user_info(text);
        text.split('?').next().unwrap_or_default().to_owned()
    }

    /// No error quotes the text.
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let text = text.trim();
        ensure!(!text.starts_with('-') && !text.contains(char::is_control), "this is not a git URL");
        let (address, revision) = text.split_once('#').map_or((text, None), |(address, rest)| (address, Some(rest)));
        let url = if address.contains("://") { Self::with_scheme(address) } else { Self::in_scp_form(address) }?;
        ensure!(!url.authority.starts_with('-'), "the git URL's host is not valid");
        let is_plain = |name: &str| {
            name.starts_with(|first: char| first.is_alphanumeric() || "@_".contains(first))
                && name.chars().all(|character| character.is_alphanumeric() || "._-/+@".contains(character))
        };
        ensure!(revision.is_none_or(is_plain), "what follows `#` must be a branch, a tag or a full commit id");
        Ok(Self { revision: revision.map(str::to_owned), ..url })
    }

    pub fn is_local(&self) -> bool {
        self.transport == Transport::File
    }

    fn with_scheme(address: &str) -> anyhow::Result<Self> {
        const ENCODE: &str = "percent-encode `/`, `@`, `#` and `?` in a password";
        let mut url = Url::parse(address).ok().with_context(|| format!("the git URL is not valid; {ENCODE}"))?;
        let transport = match url.scheme() {
            "https" => Transport::Https,
            "http" if url.host_str().is_some_and(|host| HostScope::of(host) == HostScope::Loopback) => {
                Transport::LoopbackHttp
            }
            "http" => bail!("plain HTTP is allowed only to a loopback address; use HTTPS or SSH"),
            "ssh" => Transport::Ssh,
            "file" => Transport::File,
            _ => bail!("a git URL must start with https://, ssh:// or file://, or be USER@HOST:PATH"),
        };
        // Each of these is what a password with a bare `/`, `#` or `?` parses as.
        let misplaced = url.path().contains('@') && transport != Transport::File || url.path().len() < 2;
        ensure!(!misplaced && url.query().is_none(), "a git URL needs a path and takes no query; {ENCODE}");
        let decoded = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let (user, password) = (decoded(url.username()), decoded(url.password().unwrap_or_default()));
        // Git decodes an SSH URL before it looks for the host, so an encoded `/` in the user would name another.
        ensure!(transport != Transport::Ssh || user.is_empty() || is_name(&user), "the git URL's user is not valid");
        let pair = format!("{user}{password}");
        ensure!(!pair.contains(char::is_control), "the git URL's credentials hold a control character");
        let login = (transport != Transport::Ssh && !pair.is_empty()).then(|| Login {
            origin: url.origin().ascii_serialization(),
            user,
            password,
        });
        // These fail only for a file URL, which has neither part.
        let _ = (url.set_password(None), login.as_ref().map(|_| url.set_username("")));
        let authority = url.authority().rsplit('@').next().unwrap_or_default().to_lowercase();
        Ok(Self { address: url.into(), transport, authority, revision: None, login })
    }

    fn in_scp_form(address: &str) -> anyhow::Result<Self> {
        let parts = address.split_once(':').and_then(|(head, path)| Some((head.split_once('@')?, path)));
        let valid = parts.filter(|((user, host), path)| {
            is_name(user) && is_name(host) && !path.is_empty() && !path.starts_with([':', '-']) && !path.contains('@')
        });
        let ((_, host), _) = valid.context("a git URL without a scheme must be USER@HOST:PATH")?;
        let (address, authority) = (address.to_owned(), host.to_lowercase());
        Ok(Self { address, transport: Transport::Ssh, authority, revision: None, login: None })
    }
}

/// A user or a host that SSH can read in only one way.
fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_')
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter))
}

/// Leaves out all from the scheme to the last `@`, which is safe even where the URL is malformed.
pub(super) fn without_user_info(text: &str) -> String {
    let Some((before, after)) = text.rsplit_once('@') else { return text.to_owned() };
    before.split_once("://").map_or_else(|| after.to_owned(), |(scheme, _)| format!("{scheme}://{after}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_listed_transports_are_accepted() {
        for (text, transport, authority) in [
            ("https://Example.com/a/b.git#v1.2", Transport::Https, "example.com"),
            ("http://127.0.0.1:8080/a", Transport::LoopbackHttp, "127.0.0.1:8080"),
            ("ssh://git@example.com:2222/a", Transport::Ssh, "example.com:2222"),
            ("git@example.com:a/b.git#@scope/pkg@1.0", Transport::Ssh, "example.com"),
            ("file:///srv/a", Transport::File, ""),
        ] {
            let url = GitUrl::parse(text).unwrap();
            assert!(GitUrl::is_meant(text));
            assert_eq!((url.transport, url.authority.as_str()), (transport, authority));
        }
        let refused = "http://example.com/a git://example.com/a ext::x://y fd::3 -oX=y@example.com:a git@-oX:a \
            ssh://-oX/a ssh://example.org%2F@example.com/a \
            git@example.com::a https://example.com/a#--all https://example.com/a#a:b https://example.com";
        refused.split(' ').for_each(|text| assert!(GitUrl::parse(text).is_err(), "{text}"));
        [".", "a/b@c:d", r"C:\src\a@b", "@scope/pkg"]
            .iter()
            .for_each(|text| assert!(!GitUrl::is_meant(text), "{text}"));
    }

    #[test]
    fn a_label_holds_no_credential_even_where_the_url_is_malformed() {
        for user_info in ["me:plum", "plum", "me:pl@um", "me:12/plum", "me:12#plum", "me:plum?x", "plum/x", "me:plum/x"]
        {
            for scheme in ["https://", "http://", "git://"] {
                let label = GitUrl::label(&format!("{scheme}{user_info}@example.com/a"));
                assert_eq!(label, format!("{scheme}example.com/a"), "{user_info}");
            }
        }
        assert_eq!(GitUrl::label("ssh://git:plum@example.com/a"), "ssh://git@example.com/a");
        assert_eq!(GitUrl::label("me:plum@example.com/a"), "example.com/a");
        assert_eq!(GitUrl::label("https://example.com/a?token=plum"), "https://example.com/a");
    }
}
