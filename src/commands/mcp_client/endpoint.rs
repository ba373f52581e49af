//! An address that is safe to send credentials to, and the headers that go with each request.

use anyhow::{Context, bail};
use base64::Engine;
use ureq::http::{HeaderMap, HeaderName, HeaderValue, header};
use url::Url;

use crate::detect::sent_secrets::SentSecrets;
use crate::support::host::HostScope;

/// Holds the bearer token.
pub const TOKEN_VARIABLE: &str = "MCP_AUTH_TOKEN";

#[derive(Clone)]
pub struct Endpoint {
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
}

impl Endpoint {
    /// Refuses anything but HTTPS and loopback HTTP. No error quotes the address.
    pub fn new(address: &str, sent: &mut SentSecrets) -> anyhow::Result<Self> {
        let url = Url::parse(address.trim()).context("the server's address is not a URL")?;
        let mut endpoint = Self { url, headers: HeaderMap::new() };
        match endpoint.url.scheme() {
            "https" => {}
            "http" if endpoint.is_loopback() => {}
            "http" => bail!("plain HTTP is allowed only to a loopback address; use HTTPS"),
            _ => bail!("the server's address must start with https://, or http:// on loopback"),
        }
        sent.credentials_in(address);
        endpoint.url.set_fragment(None);
        endpoint.move_user_info_to_header(sent)?;
        Ok(endpoint)
    }

    pub fn set_header(&mut self, name: &str, value: &str) -> anyhow::Result<()> {
        let name = HeaderName::try_from(name.trim()).ok().context("a header's name is not valid in HTTP")?;
        let value = HeaderValue::try_from(value.trim()).ok();
        let value = value.with_context(|| format!("the value of header `{name}` is not valid in HTTP"))?;
        self.headers.insert(name, value);
        Ok(())
    }

    /// Sends the token in [`TOKEN_VARIABLE`], unless it is unset or another `Authorization` header is. Says whether.
    pub fn use_token(&mut self, sent: &mut SentSecrets) -> anyhow::Result<bool> {
        let token = super::variable(TOKEN_VARIABLE).unwrap_or_default();
        let token = token.trim().trim_start_matches("Bearer ");
        if token.is_empty() || self.headers.contains_key(header::AUTHORIZATION) {
            return Ok(false);
        }
        sent.credential(token);
        self.set_header("authorization", &format!("Bearer {token}")).map(|()| true)
    }

    /// The host, with its port if that is not the default.
    pub fn authority(&self) -> &str {
        self.url.authority()
    }

    pub(super) fn is_loopback(&self) -> bool {
        self.url.host_str().is_some_and(|host| HostScope::of(host) == HostScope::Loopback)
    }

    fn move_user_info_to_header(&mut self, sent: &mut SentSecrets) -> anyhow::Result<()> {
        if self.url.username().is_empty() && self.url.password().is_none() {
            return Ok(());
        }
        let pair = format!("{}:{}", self.url.username(), self.url.password().unwrap_or_default());
        let pair: Vec<u8> = percent_encoding::percent_decode_str(&pair).collect();
        let basic = format!("Basic {}", base64::engine::general_purpose::STANDARD.encode(pair));
        sent.credential(self.url.password().unwrap_or(self.url.username()));
        sent.credential(&basic);
        // Both fail only for a URL without a host, which HTTP's schemes always have.
        let _ = (self.url.set_username(""), self.url.set_password(None));
        self.set_header("authorization", &basic)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_https_and_loopback_are_accepted() {
        let accepts = |address| Endpoint::new(address, &mut SentSecrets::default()).is_ok();
        for address in ["https://mcp.example.com/mcp", "http://localhost:3000", "http://[::1]/mcp"] {
            assert!(accepts(address), "{address}");
        }
        for address in ["http://example.com", "http://localhost@example.com", "http://10.0.0.5", "file:///x", "x"] {
            assert!(!accepts(address), "{address}");
        }
    }

    #[test]
    fn user_information_leaves_the_address() {
        let endpoint = Endpoint::new("https://me:p%40ss@example.com/mcp", &mut SentSecrets::default()).unwrap();
        assert_eq!(endpoint.url.as_str(), "https://example.com/mcp");
        assert_eq!(endpoint.headers["authorization"], "Basic bWU6cEBzcw==");
    }
}
