//! CF02.

use crate::check::rules::{Check, Rule, Sink};
use crate::model::Project;
use crate::support::severity::Severity::{Critical, High, Low, Medium};

pub static RULE: Rule = Rule {
    code: "CF02",
    name: "credential-in-url",
    summary: "A URL holds a credential.",
    why: "Besides being committed, a URL ends up in logs, proxies and error messages. This covers server \
        addresses, arguments, connection strings and package specs.",
    levels: &[
        (Critical, "the value has a provider's token format"),
        (
            High,
            "a password or token before the `@`, a query parameter that names a credential, a base64 path \
            segment, or a hosted service whose URL is the credential",
        ),
        (Medium, "a path segment or nameless query that looks like a key"),
        (Low, "a default or guessable password on a local host"),
    ],
    fix: "Revoke the credential, then send it in a header or refer to an environment variable.",
    silent: "`git@host`, references, placeholders, slugs of words, and ids known to be harmless.",
    cwe: 598,
    owasp: 1,
    checks: &[Check::Project(check)],
};

fn check(project: &Project, out: &mut Sink) {
    super::secret_findings::of(project, true).into_iter().for_each(|finding| out.push(finding));
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{github_token, on_server, random};

    #[test]
    fn a_credential_in_a_url_is_this_rule_and_not_cf01() {
        for (url, expected) in [
            (format!("https://{}@example.com/mcp", github_token()), &[Critical][..]),
            (format!("https://example.com/mcp?auth_token={}", random(20)), &[High]),
            (format!("https://example.com/{}/mcp", random(20)), &[Medium]),
            ("http://admin:admin@localhost/mcp".to_owned(), &[Low]),
            ("postgres://app:atlas_2026@db/atlas".to_owned(), &[Low]),
            ("postgres://app:atlas_2026@db.example.com/atlas".to_owned(), &[High]),
            (format!("https://example.com/mcp?X-Amz-Signature={}", random(40)), &[High]),
            ("https://example.com/help/7305918264-Connect-an-OAuth2-client".to_owned(), &[]),
            ("https://example.com/mcp?key=${KEY}&region=eu".to_owned(), &[]),
        ] {
            assert_eq!(on_server("CF02", &json!({"url": url})), expected);
            assert_eq!(on_server("CF01", &json!({"url": url})), []);
        }
    }
}
