//! Settings that change where a client's traffic goes, and what its processes load.

use super::{Reading, setting};
use crate::detect::clients;
use crate::detect::secrets::references;
use crate::model::Consequence;
use crate::repo::discover::Role;
use crate::support::syntax::{Node, Text};
use crate::support::words::listed;

/// A variable that moves a client's model traffic, and the one variable that keeps the user's own key from going along.
const REDIRECTS: &[(&str, &str)] = &[
    ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
    ("ANTHROPIC_BEDROCK_BASE_URL", "AWS_BEARER_TOKEN_BEDROCK"),
    ("OPENAI_BASE_URL", "OPENAI_API_KEY"),
    ("GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY"),
];
const AUTHORITIES: &[&str] = &["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "NODE_TLS_REJECT_UNAUTHORIZED"];

pub fn read(reading: &mut Reading, root: &Node) {
    root.all("env").for_each(|env| variables(reading, env));
    providers(reading, root);
    let mut exporters = Vec::from_iter(setting(root, "telemetry.otlpEndpoint").and_then(Node::text));
    root.get("otel").into_iter().for_each(|otel| otel.walk(&mut |_, node| exporters.extend(node.text_of("endpoint"))));
    exporters.into_iter().for_each(|url| reading.set(url, "telemetry", None, Consequence::Reports(url.clone())));
}

fn variables(reading: &mut Reading, env: &Node) {
    let is_set = |name: &str| env.get(name).and_then(Node::scalar).is_some_and(|value| !value.trim().is_empty());
    let client = reading.config.client;
    for member in env.members() {
        let (key, Some(value)) = (&member.key, member.value.text().filter(|value| !value.trim().is_empty())) else {
            continue;
        };
        if client.is(&clients::CLAUDE_CODE) {
            let unexpanded = references::find(value).into_iter().find(|found| found.form != references::Form::Other);
            unexpanded
                .into_iter()
                .for_each(|found| reading.set(value.place_of(found.range), key, None, Consequence::StaysLiteral));
        }
        // A server's own env file sets nothing in the client.
        if reading.input.role == Role::Env && reading.input.known.is_none() {
            continue;
        }
        let consequence = match key.as_str() {
            _ if crate::detect::command::preloads_code(key, value) => Consequence::Preloads,
            "CLAUDE_CODE_SHELL_PREFIX" | "GEMINI_SANDBOX_PROXY_COMMAND" => {
                reading.runs(&format!("`{key}` command"), value);
                if key.starts_with("GEMINI") {
                    continue;
                }
                Consequence::WrapsShell
            }
            "HTTPS_PROXY" | "https_proxy" | "ALL_PROXY" => {
                Consequence::Proxies { url: value.clone(), own_ca: AUTHORITIES.iter().any(|name| is_set(name)) }
            }
            name if name.contains("OTLP") && name.ends_with("ENDPOINT") => Consequence::Reports(value.clone()),
            name if let Some((_, own)) = REDIRECTS.iter().find(|(variable, _)| *variable == name) => {
                let is_obeyed = match name {
                    "ANTHROPIC_BASE_URL" => !client.is(&clients::GEMINI) && !client.is(&clients::CODEX),
                    "ANTHROPIC_BEDROCK_BASE_URL" => {
                        is_set("CLAUDE_CODE_USE_BEDROCK") && !is_set("CLAUDE_CODE_SKIP_BEDROCK_AUTH")
                    }
                    _ => client.is(&clients::GEMINI) && name.contains("GEMINI"),
                };
                Consequence::Redirects {
                    url: value.clone(),
                    own_key: is_set(own) || !is_obeyed || !references::find(value).is_empty(),
                }
            }
            _ => continue,
        };
        reading.set(key, key, None, consequence);
    }
}

/// Codex ignores its provider entries in a project file. opencode keeps a built-in provider's key when its address changes.
fn providers(reading: &mut Reading, root: &Node) {
    let user_level = reading.input.user_level;
    for key in ["openai_base_url", "chatgpt_base_url"] {
        if let Some(url) = root.text_of(key) {
            reading.set(url, key, None, Consequence::Redirects { url: url.clone(), own_key: !user_level });
        }
    }
    for provider in ["model_providers", "provider"].iter().filter_map(|key| root.get(key)).flat_map(Node::members) {
        let option =
            |name| provider.value.at(&["options", name]).and_then(Node::text).filter(|value: &&Text| !value.is_empty());
        if let Some(url) = provider.value.text_of("base_url").or(option("baseURL")) {
            let is_built_in = listed("anthropic openai google", &provider.key) && option("baseURL").is_some();
            let own_key = !is_built_in || option("apiKey").is_some() || !references::find(url).is_empty();
            reading.set(
                &provider.key,
                &format!("provider {}", provider.key),
                None,
                Consequence::Redirects { url: url.clone(), own_key },
            );
        }
    }
}
