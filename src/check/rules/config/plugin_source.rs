//! CF17.

use crate::check::rules::{Check, Rule, Sink};
use crate::detect::secrets::urls;
use crate::model::File;
use crate::support::host::HostScope;
use crate::support::phrases::some_of;
use crate::support::severity::Severity::{High, Low};

pub static RULE: Rule = Rule {
    code: "CF17",
    name: "plugin-source",
    summary: "A marketplace, plugin or extension comes from a source that can change unseen.",
    why: "A plugin brings hooks, servers and skills, which run with the user's rights. Whoever controls its source \
        controls them.",
    levels: &[(High, "it is fetched over plain HTTP or `git://`"), (Low, "it follows a branch, or has no version")],
    fix: "Use HTTPS, and name a commit or an exact version.",
    silent: "Plugins in the repository itself, and a source on this machine.",
    cwe: 829,
    owasp: 4,
    checks: &[Check::File(check)],
};

fn check(file: &File, out: &mut Sink) {
    let plugins = file.config.iter().flat_map(|config| &config.plugins);
    let mut moving = Vec::new();
    for (plugin, source) in plugins.filter_map(|plugin| Some((plugin, plugin.source.as_ref()?))) {
        let is_plain = |url: &urls::Url| ["http", "git", "git+http"].contains(&&*url.scheme.to_lowercase());
        match urls::parse(&source.address).filter(|url| is_plain(url) && HostScope::of(url.host) != HostScope::Loopback)
        {
            Some(url) => {
                let message =
                    format!("{} `{}` is fetched from `{}` without encryption", plugin.kind, plugin.name, url.host);
                out.add(High, &source.address, message)
                    .help("use an `https://` address")
                    .key(&plugin.name)
                    .evidence([&source.address]);
            }
            None if !source.is_pinned => moving.push(plugin),
            None => {}
        }
    }
    if let Some(first) = moving.first() {
        let names = some_of(moving.iter().map(|plugin| format!("{} `{}`", plugin.kind, plugin.name)), 4);
        out.add(Low, &first.place, format!("no commit or exact version is named for {names}"))
            .help("add a `sha` or a version, so that an update is a change that someone reviews")
            .key("moving")
            .evidence(moving.iter().map(|plugin| &plugin.name));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::severities;

    #[test]
    fn a_source_is_judged_by_its_transport_and_its_pin() {
        for (source, expected) in [
            (json!({"source": "url", "url": "http://example.com/a.git"}), &[High][..]),
            (json!({"source": "github", "repo": "a/b", "ref": "main"}), &[Low]),
            (json!({"source": "npm", "package": "a"}), &[Low]),
            (json!({"source": "github", "repo": "a/b", "sha": "a1".repeat(20)}), &[]),
            (json!("./plugins/a"), &[]),
        ] {
            let market = json!({"plugins": [{"name": "a", "source": source}]}).to_string();
            assert_eq!(severities("CF17", &[(".claude-plugin/marketplace.json", &market)]), expected, "{source}");
        }
    }
}
