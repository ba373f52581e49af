//! CF03.

use crate::check::rules::{Check, Rule, Sink};
use crate::detect::secrets::{references, urls};
use crate::model::{Server, Transport};
use crate::support::host::HostScope;
use crate::support::severity::Severity::{High, Info, Low, Medium};
use crate::support::syntax::Pair;
use crate::support::syntax::{Place, Text};
use crate::support::words::{self, listed};

pub static RULE: Rule = Rule {
    code: "CF03",
    name: "insecure-transport",
    summary: "A server is reached without working TLS.",
    why: "Anyone on the path can read the credentials and data that pass, and can rewrite the tool definitions \
        that the agent trusts.",
    levels: &[
        (High, "`http://` or `ws://` to a public host, also behind a bridge; or TLS verification is switched off"),
        (Medium, "the same to a private address or a local name"),
        (Low, "the deprecated SSE transport"),
        (Info, "a loopback address, which is not authentication; a stdio server, which runs with the user's rights"),
    ],
    fix: "Use `https://`, and trust a private certificate authority instead of switching verification off.",
    silent: "HTTPS, local sockets, and a host that a variable or a placeholder stands for.",
    cwe: 319,
    owasp: 7,
    checks: &[Check::Server(check)],
};

const INSECURE_FLAGS: &str = "--insecure --no-verify-ssl --no-ssl-verify --no-check-certificate --skip-tls-verify \
    --insecure-skip-tls-verify --tls-skip-verify --insecure-skip-verify --no-strict-ssl --allow-insecure-host";

fn check(server: &Server, out: &mut Sink) {
    let name = &server.name;
    server.endpoints().for_each(|endpoint| plain_text(name, endpoint, out));
    if let Some(place) = verification_off(server) {
        let values = server.endpoints().chain(server.variables().map(|pair| &pair.value)).chain(&server.command);
        let reaches: Vec<HostScope> =
            values.filter_map(|value| urls::parse(value)).map(|url| HostScope::of(url.host)).collect();
        let severity = if !reaches.is_empty() && !reaches.contains(&HostScope::Public) { Medium } else { High };
        out.add(severity, place, format!("server `{name}` switches TLS verification off"))
            .help("remove the switch, and trust your certificate authority instead, as with `NODE_EXTRA_CA_CERTS`")
            .key("verification")
            .harmless();
    }
    match server.transport {
        Transport::Sse => out
            .add(Low, name, format!("server `{name}` uses the deprecated SSE transport"))
            .help("move to the server's Streamable HTTP endpoint, which usually ends in `/mcp`"),
        Transport::Stdio => out
            .add(Info, name, format!("server `{name}` is a local process with all of the user's rights"))
            .help("run it in a container or sandbox if you do not trust it that far"),
        _ => return,
    }
    .key("transport")
    .harmless();
}

fn plain_text(name: &str, endpoint: &Text, out: &mut Sink) {
    let default = references::find(endpoint)
        .into_iter()
        .find(|reference| reference.range.start == 0)
        .and_then(|whole| whole.default);
    let address = default.map_or_else(|| endpoint.clone(), |default| endpoint.slice(default));
    let Some(url) = urls::parse(&address).filter(|url| listed("http ws", &url.scheme.to_lowercase())) else { return };
    if url.host.contains(['$', '<', '{', '%']) || url.host.to_lowercase().starts_with("your") || url.host.is_empty() {
        return;
    }
    let (host, scheme) = (url.host, address.locate(url.scheme));
    let secure = format!("use `{}s://`", url.scheme.to_lowercase());
    match HostScope::of(host) {
        HostScope::Public => {
            out.add(High, &scheme, format!("server `{name}` is reached unencrypted at `{host}`")).help(secure)
        }
        HostScope::Local => out
            .add(Medium, &scheme, format!("server `{name}` is reached unencrypted at `{host}`, on a local network"))
            .help(format!("{secure}, or ignore this if the network is private and encrypted")),
        HostScope::Loopback => out
            .add(Info, &scheme, format!("server `{name}` listens on loopback, where any local program can reach it"))
            .help("make sure that the server asks for a token and checks `Origin`"),
    }
    .key(host.to_lowercase())
    .harmless();
}

fn verification_off(server: &Server) -> Option<Place> {
    let inner = server.launch.main().map(|program| &program.arguments[..]).unwrap_or_default();
    let by_flag = insecure_flag(&server.command).or_else(|| insecure_flag(inner));
    let by_variable = || server.variables().find(|pair| disables_verification(pair)).map(|pair| pair.name.place());
    let by_key = || {
        server.entry.at(&["requestOptions", "verifySsl"]).filter(|value| value.flag() == Some(false)).map(Place::from)
    };
    by_flag.or_else(by_variable).or_else(by_key)
}

fn insecure_flag(words: &[Text]) -> Option<Place> {
    words.iter().enumerate().filter(|(_, word)| word.trim_start().starts_with("--")).find_map(|(at, word)| {
        let (name, value) = word.cut('=').unwrap_or_else(|| (word.clone(), words.get(at + 1).unwrap_or(word).clone()));
        let switched_on = listed(INSECURE_FLAGS, name.trim()) && !listed("false 0 no", &value.to_lowercase());
        let place = name.place();
        (switched_on || disables_verification(&Pair { name, value })).then_some(place)
    })
}

fn disables_verification(Pair { name, value }: &Pair) -> bool {
    let (parts, value) = (words::split(name), value.trim().to_lowercase());
    let has = |list: &str| parts.iter().any(|part| listed(list, part));
    let verifies = has("ssl tls cert certs certificate") && has("verify verification validate reject strict")
        || has("pythonhttpsverify sslverify");
    let negated = has("skip no disable ignore insecure");
    if negated {
        (verifies || has("insecure") && has("ssl tls verify")) && listed("1 true yes", &value)
    } else {
        verifies && listed("0 false no", &value)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::on_server;

    #[test]
    fn severity_follows_the_host() {
        for (url, expected) in [
            ("http://mcp.example.com", &[High][..]),
            ("${CRM_URL:-ws://mcp.example.com}", &[High]),
            ("http://host.docker.internal:8080", &[Medium]),
            ("https://mcp.example.com/sse", &[Low]),
            ("http://[::1]:8080", &[Info]),
            ("https://mcp.example.com", &[]),
            ("http://${HOST}/mcp", &[]),
        ] {
            assert_eq!(on_server("CF03", &json!({"url": url})), expected, "{url}");
        }
        assert_eq!(
            on_server("CF03", &json!({"command": "npx", "args": ["mcp-remote", "http://mcp.example.com"]})),
            [High, Info]
        );
    }

    #[test]
    fn verification_that_is_switched_off_is_found() {
        let with_env = |env| on_server("CF03", &json!({"command": "crm", "env": env}))[0];
        assert_eq!(with_env(json!({"NODE_TLS_REJECT_UNAUTHORIZED": "0"})), High);
        assert_eq!(with_env(json!({"CRM_SKIP_TLS_VERIFY": true, "CRM_URL": "https://10.0.0.4"})), Medium);
        assert_eq!(with_env(json!({"CRM_SKIP_TLS_VERIFY": "false", "CRM_SSL_VERIFY": "true"})), Info);
    }

    #[test]
    fn a_flag_counts_by_its_value() {
        for (command, expected) in [
            ("crm --verify-ssl false", High),
            ("crm --insecure=true", High),
            ("crm --strict-ssl=false", High),
            ("sh -c 'exec crm --insecure'", High),
            ("crm --insecure false", Info),
            ("crm --verify-ssl --port 0", Info),
        ] {
            assert!(on_server("CF03", &json!({"command": command})).iter().max() == Some(&expected), "{command}");
        }
    }
}
