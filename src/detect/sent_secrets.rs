//! The values that were handed to a server, and must not come back out if it echoes them.

use std::cmp::Reverse;

use serde_json::Value;

use crate::detect::safe::Masker;
use crate::detect::secrets::{self, Evidence, MASK, ValuePosition};
use crate::support::order::Order;
use crate::support::syntax::{Document, Text};
use crate::support::words;

/// A shorter value of a variable that is no credential (`info`, `true`) is also an ordinary word of a message.
const SHORTEST_SETTING: usize = 8;
const SHORTEST_CREDENTIAL: usize = 4;
/// Too vague for a finding, but enough to keep a variable's value out of a file.
const HINTS: [&str; 8] = ["key", "auth", "credential", "credentials", "creds", "cookie", "session", "pin"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// A setting or stock login such as `postgres`, which definitions use as a word of their own.
    Word,
    /// Any other value that is not known to be secret.
    Setting,
    Credential,
}

#[derive(Clone, Default)]
pub struct SentSecrets {
    /// Longest first, so that no value is cut in two by a shorter one inside it.
    values: Vec<(String, Kind)>,
}

impl SentSecrets {
    pub fn credential(&mut self, value: &str) {
        self.add(value, if is_stock_login(value.trim()) { Kind::Word } else { Kind::Credential });
    }

    pub fn variable(&mut self, name: &str, value: &str) {
        let is_long = value.len() >= SHORTEST_SETTING;
        let hints = words::split(name).last().is_some_and(|word| HINTS.contains(&word.as_str()));
        if secrets::names_credential(name) || is_long && hints {
            self.credential(value);
        } else if is_long {
            self.add(value, if is_words(value) { Kind::Word } else { Kind::Setting });
            secrets::random_words(value).for_each(|range| self.credential(&value[range]));
        }
        self.credentials_in(value);
    }

    fn add(&mut self, value: &str, kind: Kind) {
        let value = value.trim();
        // A server echoes the token of `Bearer TOKEN` without its scheme.
        let token = value.split_once(' ').filter(|(_, token)| !token.contains(' ') && token.len() >= SHORTEST_SETTING);
        let encoded = url::form_urlencoded::byte_serialize(value.as_bytes()).collect::<String>();
        let decoded = percent_encoding::percent_decode_str(value).decode_utf8_lossy();
        let quoted = value.escape_default().to_string();
        // Only the last lines of a server's log are shown, which may be a part of a key file.
        let lines = value.lines().map(str::trim).filter(|line| line.len() >= SHORTEST_SETTING);
        let spellings =
            [value, &encoded, &decoded, &quoted].into_iter().chain(token.map(|(_, token)| token)).chain(lines);
        let spellings = spellings.filter(|value| value.len() >= SHORTEST_CREDENTIAL);
        self.values.extend(spellings.map(|value| (value.to_owned(), kind)));
        self.values.order_by_key(|(value, _)| Reverse(value.len()));
        self.values.dedup();
    }

    /// Withholds the parts of a URL or a command line that look like credentials.
    pub fn credentials_in(&mut self, text: &str) {
        let parts = secrets::ranges_in(text).into_iter().filter_map(|range| text.get(range));
        parts.filter(|part| part.len() >= SHORTEST_SETTING).for_each(|part| self.credential(part));
    }

    /// For messages, where whatever else looks like a credential is masked too.
    pub fn masker(&self) -> Masker {
        Masker::new(self.values.iter().map(|(value, _)| value.as_str()))
    }

    pub fn has_credential(&self, text: &str) -> bool {
        self.values.iter().any(|(value, kind)| *kind == Kind::Credential && text.contains(value))
    }

    /// Masks these values and nothing else: a capture has to show the rules what a model would read.
    pub fn mask(&self, json: &mut Value) {
        match json {
            Value::String(text) => self.mask_text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask(item)),
            Value::Object(members) => {
                for (mut key, mut value) in std::mem::take(members) {
                    self.mask_text(&mut key);
                    self.mask(&mut value);
                    members.insert(key, value);
                }
            }
            _ => {}
        }
    }

    fn mask_text(&self, text: &mut String) {
        for (value, kind) in &self.values {
            if *kind != Kind::Word && text.contains(value) {
                *text = text.replace(value, MASK);
            }
        }
    }
}

/// Like `production` or `eu-west-1`.
fn is_words(value: &str) -> bool {
    value.split(['-', '_']).all(|part| {
        let is_word = part.len() <= 14 && part.bytes().all(|byte| byte.is_ascii_lowercase());
        is_word || part.len() <= 2 && part.bytes().all(|byte| byte.is_ascii_digit())
    })
}

fn is_stock_login(value: &str) -> bool {
    let [key, text] = ["PASSWORD", value].map(|text| Text::of(&Document::new("-", text)));
    let found = || secrets::in_value(Some(&key), &text, ValuePosition::Env);
    is_words(value) && found().iter().any(|secret| secret.evidence == Evidence::LocalDefault)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn masks_credentials_in_any_spelling_and_leaves_short_settings() {
        let mut withheld = SentSecrets::default();
        withheld.variable("LOG_LEVEL", "info");
        withheld.variable("DB_PASSWORD", "p@ss1");
        withheld.credential("Bearer tangerine");
        let mut json = json!({"tangerine": ["information on p@ss1 and p%40ss1"]});
        withheld.mask(&mut json);
        assert_eq!(json, json!({"****": ["information on **** and ****"]}));
    }

    #[test]
    fn a_plain_setting_or_stock_login_is_masked_in_messages_only() {
        let mut sent = SentSecrets::default();
        sent.variable("REGION", "eu-west-1");
        sent.variable("DB_PASSWORD", "postgres");
        sent.variable("DATABASE", "sales2030");
        let mut json = json!("postgres in eu-west-1: sales2030");
        assert_eq!(sent.masker().name(json.as_str().unwrap()).to_string(), "**** in ****: ****");
        sent.mask(&mut json);
        assert_eq!(json, "postgres in eu-west-1: ****");
        assert!(!sent.has_credential("postgres_sales2030"));
    }
}
