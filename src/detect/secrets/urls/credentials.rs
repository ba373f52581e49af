//! The parts of a URL that can be credentials.

use std::collections::HashSet;

use super::Url;
use crate::detect::secrets::names::{Naming, naming};
use crate::detect::secrets::{Evidence, Hit, encoded, guessable, is_placeholder, range_in, references, values};
use crate::support::host::HostScope;
use crate::support::words::{self, listed};

/// Services whose URL is the credential: name, host ending, and the path before the secret segment.
const HOSTED: &[(&str, &str, &str)] = &[
    ("Zapier", "zapier.com", "/api/mcp/s/"),
    ("Zapier", "actions.zapier.com", "/mcp/"),
    ("Make", "make.com", "/mcp/u/"),
    ("Make", "make.com", "/mcp/api/v1/u/"),
    ("Pipedream", "mcp.pipedream.net", "/"),
    ("Firecrawl", "mcp.firecrawl.dev", "/"),
    ("SerpApi", "mcp.serpapi.com", "/"),
    ("Alchemy", "g.alchemy.com", "/v2/"),
    ("Infura", "infura.io", "/v3/"),
    ("Feishu", "open.feishu.cn", "/open-apis/bot/v2/hook/"),
    ("Home Assistant", "", "/private_"),
];
/// Path segments after which an id is public.
const ID_COLLECTIONS: &str = "accounts account projects project orgs organizations workspaces tenants subscriptions \
    zones commit commits tree blob archive tarball packages databases resourcegroups runtimes";
const PUBLIC_HOSTS: &[&str] = &[
    "github.com",
    "githubusercontent.com",
    "gitlab.com",
    "gitmcp.io",
    "microsoftonline.com",
    "notion.so",
    "docs.google.com",
    "drive.google.com",
    "figma.com",
    "remote.mcp.pipedream.net",
];

/// The credentials in a URL that was found in `text`, whose references are blanked.
pub fn credentials(url: &Url, text: &str) -> Vec<Hit> {
    let mut hits = Vec::new();
    let mut add = |part: &str, name: Option<&str>, evidence: Option<Evidence>| {
        let name = name.map(|name| range_in(text, name));
        hits.extend(evidence.map(|evidence| Hit { range: range_in(text, part), evidence, in_url: true, name }));
    };
    if references::is_reference(&text[url.whole.start..url.whole.start + url.scheme.len() + 3]) {
        return hits;
    }
    match url.user_info.map(|info| info.split_once(':').ok_or(info)) {
        Some(Ok((token, "" | "x-oauth-basic")) | Err(token)) => {
            // The user name of a Sentry DSN is a public key.
            let public = url.host.contains("sentry") || !url.scheme.to_lowercase().contains("http");
            add(token, None, values::judge(token, Naming::Perhaps).filter(|_| !public).and(Some(Evidence::UserInfo)));
        }
        Some(Ok((user, password))) => {
            let nearby: HashSet<String> = [user, url.host, url.path].into_iter().flat_map(words::split).collect();
            let is_guessable = user == password || guessable::is_guessable(password, |word| nearby.contains(word));
            let is_harmless = is_guessable && HostScope::of(url.host) != HostScope::Public;
            let evidence = judge_password(password, url.host);
            add(password, None, evidence.map(|evidence| if is_harmless { Evidence::LocalDefault } else { evidence }));
        }
        None => {}
    }
    for (segment, evidence) in secret_segments(url) {
        add(segment, None, Some(evidence));
    }
    for pair in url.query.split(['?', '&', '#']).filter(|pair| !pair.is_empty()) {
        match pair.trim_end_matches('=').split_once('=').map(|(name, _)| (name, &pair[name.len() + 1..])) {
            // Azure Functions takes its access key as `code`.
            Some((name @ "code", value)) if url.host.ends_with(".azurewebsites.net") => {
                add(value, Some(name), judge_parameter("key", value))
            }
            Some((name, value)) => add(value, Some(name), judge_parameter(name, value)),
            None => add(pair, None, (is_key_like(pair) && url.query.starts_with('?')).then_some(Evidence::KeyLike)),
        }
    }
    hits
}

pub fn judge_password(password: &str, host: &str) -> Option<Evidence> {
    let local = HostScope::of(host) != HostScope::Public;
    let decoded = percent_encoding::percent_decode_str(password).decode_utf8_lossy();
    match values::judge_literal(&decoded, Naming::Password)? {
        Evidence::LocalDefault if is_placeholder(&decoded) && (!local || host == "host") => None,
        Evidence::LocalDefault if local => Some(Evidence::LocalDefault),
        _ => Some(Evidence::UserInfo),
    }
}

fn judge_parameter(name: &str, value: &str) -> Option<Evidence> {
    let decoded = percent_encoding::percent_decode_str(value).decode_utf8_lossy();
    // Whoever has a signed URL has its access.
    let signed = name.to_lowercase().ends_with("signature").then_some(Naming::Perhaps);
    match naming(name).or(signed) {
        Some(naming) => values::judge(&decoded, naming),
        None => encoded::settings(&decoded),
    }
}

pub fn secret_segments<'a>(url: &Url<'a>) -> Vec<(&'a str, Evidence)> {
    let host = url.host.to_lowercase();
    let on =
        |ending: &str| ending.is_empty() || host.strip_suffix(ending).is_some_and(|r| r.is_empty() || r.ends_with('.'));
    if !listed("http https ws wss", &url.scheme.to_lowercase()) || PUBLIC_HOSTS.iter().any(|public| on(public)) {
        return Vec::new();
    }
    for (service, _, lead) in HOSTED.iter().filter(|(_, ending, _)| on(ending)) {
        let secret = url.path.strip_prefix(lead).and_then(|rest| rest.split('/').next());
        if let Some(secret) = secret.filter(|secret| values::judge(secret, Naming::Perhaps).is_some()) {
            return vec![(secret, Evidence::HostedService(service))];
        }
    }
    let segments: Vec<&str> = url.path.split('/').collect();
    let candidates = segments.array_windows().filter(|[before, _]| !listed(ID_COLLECTIONS, &before.to_lowercase()));
    let judged = candidates.filter(|[_, segment]| is_key_like(segment)).map(|[_, segment]| {
        let decoded = percent_encoding::percent_decode_str(segment).decode_utf8_lossy();
        let padded = decoded.contains(['+', '=']) && !decoded.trim_end_matches('=').contains(['=', '.', ':']);
        (*segment, if padded { Evidence::EncodedSegment } else { Evidence::KeyLike })
    });
    judged.collect()
}

fn is_key_like(part: &str) -> bool {
    let mixed = part.contains(|c: char| c.is_ascii_digit()) && part.contains(|c: char| c.is_ascii_alphabetic());
    // What follows `@` is a version or a commit.
    let file_or_version =
        part.contains('@') || part.contains('.') && part.split(['.', '-', '_']).all(|piece| piece.len() < 16);
    part.len() >= 16
        && (mixed || part.ends_with('='))
        && !file_or_version
        && values::judge(part, Naming::Perhaps).is_some()
}
