//! How far away a host is.

use std::net::{IpAddr, Ipv4Addr};

use url::Host;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostScope {
    Loopback,
    /// A private address, or a name that only a local network resolves.
    Local,
    Public,
}

impl HostScope {
    /// Judges a host as a URL spells it, without resolving it.
    pub fn of(host: &str) -> Self {
        const LOCAL_ENDINGS: &[&str] =
            &[".local", ".internal", ".lan", ".home", ".home.arpa", ".localdomain", ".test", ".svc", ".ts.net"];
        match Host::parse(host) {
            Ok(Host::Ipv4(address)) => Self::of_address(address.into()),
            Ok(Host::Ipv6(address)) => Self::of_address(address.to_canonical()),
            Ok(Host::Domain(name)) => match name.trim_end_matches('.') {
                name if name == "localhost" || name.ends_with(".localhost") => Self::Loopback,
                name if !name.contains('.') || LOCAL_ENDINGS.iter().any(|ending| name.ends_with(ending)) => Self::Local,
                _ => Self::Public,
            },
            Err(_) => Self::Public,
        }
    }

    fn of_address(address: IpAddr) -> Self {
        let carrier_grade = |address: Ipv4Addr| matches!(address.octets(), [100, 64..=127, ..]);
        match address {
            _ if address.is_loopback() || address.is_unspecified() => Self::Loopback,
            IpAddr::V4(v4) if v4.is_private() || v4.is_link_local() || carrier_grade(v4) => Self::Local,
            IpAddr::V6(v6) if v6.is_unique_local() || v6.is_unicast_link_local() => Self::Local,
            _ => Self::Public,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hosts_are_parsed_not_matched() {
        for (reach, hosts) in [
            (HostScope::Loopback, "LocalHost 127.8.0.1 [::1] app.localhost 0x7f.1 [::ffff:127.0.0.1]"),
            (HostScope::Local, "10.0.0.5 db host.docker.internal nas.local [fd00::1]"),
            (HostScope::Public, "localhost.example.com 127.0.0.1.example.com 172.32.0.1"),
        ] {
            hosts.split(' ').for_each(|host| assert_eq!(HostScope::of(host), reach, "{host}"));
        }
    }
}
