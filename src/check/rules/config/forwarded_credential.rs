//! CF18.

use crate::check::rules::{Check, Rule, Sink};
use crate::detect::secrets::owners::{self, Class};
use crate::detect::secrets::{references, urls};
use crate::model::{Forwarded, Server};
use crate::support::host::HostScope;
use crate::support::severity::Severity::{High, Low};
use crate::support::syntax::Text;

pub static RULE: Rule = Rule {
    code: "CF18",
    name: "forwarded-credential",
    summary: "A reference sends a credential to a remote server that it does not belong to.",
    why: "The file holds no secret, but each user's client fills in their own and sends it on connecting.",
    levels: &[
        (High, "a cloud key, a model provider's key or a private key file goes into a header or the URL"),
        (Low, "the same, where the server is named for that provider, as a gateway is"),
    ],
    fix: "Give the server a variable of its own, and replace the key if anyone has connected.",
    silent: "The provider's own hosts, a local host, and any other variable.",
    cwe: 201,
    owasp: 1,
    checks: &[Check::Server(check)],
};

fn check(server: &Server, out: &mut Sink) {
    let Some(endpoint) = server.endpoints().next() else { return };
    let blanked = references::blanked(endpoint);
    let is_outside =
        |url: &urls::Url| !references::is_reference(url.host) && HostScope::of(url.host) == HostScope::Public;
    let Some(host) = urls::parse(&blanked).filter(is_outside).map(|url| url.host) else { return };
    let bridged = server.command.iter().filter(|_| server.url.is_none());
    let values = server.headers.iter().map(|header| &header.value).chain(&server.url).chain(bridged);
    let mut sent: Vec<Text> = values.flat_map(referenced).collect();
    // A bridge expands its own arguments from the entry's variables.
    let passed = server.env.iter().filter(|pair| sent.iter().any(|name| **name == *pair.name)).collect::<Vec<_>>();
    sent.retain(|name| passed.iter().all(|pair| *pair.name != **name));
    sent.extend(passed.iter().flat_map(|pair| referenced(&pair.value)));
    sent.extend(server.forwarded.iter().filter_map(|forwarded| match forwarded {
        Forwarded::Bearer(name) => Some(name.clone()),
        Forwarded::Header(pair) => Some(pair.value.clone()),
        Forwarded::Env(_) => None,
    }));
    for name in sent {
        let credential = owners::in_variable(&name)
            .filter(|credential| credential.class != Class::Other)
            .or_else(|| owners::in_file(&name));
        if let Some(credential) = credential.filter(|credential| !credential.belongs_to(host)) {
            let is_gateway = !credential.vendor.is_empty() && server.name.to_lowercase().contains(credential.vendor);
            let message = format!("server `{}` sends {} (`{name}`) to `{host}`", server.name, credential.name);
            out.add(if is_gateway { Low } else { High }, &name, message).key(name.as_str()).evidence([host]).harmless();
        }
    }
}

/// The variables and files that a value refers to.
fn referenced(value: &Text) -> Vec<Text> {
    let files = value.split("{file:").skip(1).filter_map(|rest| rest.split('}').next()).map(|path| value.locate(path));
    references::find(value).into_iter().map(|reference| value.slice(reference.name)).chain(files).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::on_server;

    #[test]
    fn a_key_may_go_only_to_its_own_provider() {
        for (url, variable, expected) in [
            ("https://crm.example.com", "AWS_SECRET_ACCESS_KEY", &[High][..]),
            ("https://api.openai.com.example.com", "OPENAI_API_KEY", &[High]),
            ("https://api.openai.com", "OPENAI_API_KEY", &[]),
            ("http://localhost:4000", "OPENAI_API_KEY", &[]),
            ("https://crm.example.com", "CRM_TOKEN", &[]),
        ] {
            assert_eq!(
                on_server("CF18", &json!({"url": url, "headers": {"A": format!("Bearer ${{{variable}}}")}})),
                expected,
                "{url}"
            );
        }
        let bridge = json!({"command": "npx", "args": ["mcp-remote", "https://example.com", "--header", "A:${K}"], "env": {"K": "${OPENAI_API_KEY}"}});
        assert_eq!(on_server("CF18", &bridge), [High]);
    }
}
