//! The HTTP client's settings, which every request of this program shares.

use std::sync::Arc;

use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

/// It follows no redirect, and takes no status for an error.
pub fn agent(is_loopback: bool) -> Agent {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is the provider that this build has")]
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = Agent::config_builder()
        .tls_config(tls.build())
        // A proxy would take plain HTTP, and its credentials, off this machine.
        .proxy(if is_loopback { None } else { Proxy::try_from_env() })
        .max_redirects(0)
        .http_status_as_error(false)
        .user_agent(concat!("mcplatch/", env!("CARGO_PKG_VERSION")));
    config.build().new_agent()
}
