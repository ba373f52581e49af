//! The values that were handed to a server, and must not come back out if it echoes them.

use std::cmp::Reverse;

use serde_json::Value;

use crate::detect::safe::Masker;
use crate::detect::secrets;
use crate::detect::secrets::MASK;

/// A shorter value of a variable that is no credential (`info`, `true`) is also an ordinary word of a description.
const SHORTEST_SETTING: usize = 8;
const SHORTEST_CREDENTIAL: usize = 4;

#[derive(Clone, Default)]
pub struct SentSecrets {
    /// Longest first, so that no value is cut in two by a shorter one inside it.
    values: Vec<String>,
}

impl SentSecrets {
    pub fn credential(&mut self, value: &str) {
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
        self.values.extend(spellings.filter(|value| value.len() >= SHORTEST_CREDENTIAL).map(str::to_owned));
        self.values.sort_by_key(|value| Reverse(value.len()));
        self.values.dedup();
    }

    pub fn variable(&mut self, name: &str, value: &str) {
        if value.len() >= SHORTEST_SETTING || secrets::names_credential(name) {
            self.credential(value);
        }
        self.credentials_in(value);
    }

    /// Withholds the parts of a URL or a command line that look like credentials.
    pub fn credentials_in(&mut self, text: &str) {
        let parts = secrets::ranges_in(text).into_iter().filter_map(|range| text.get(range));
        parts.filter(|part| part.len() >= SHORTEST_SETTING).for_each(|part| self.credential(part));
    }

    /// For messages, where whatever else looks like a credential is masked too.
    pub fn masker(&self) -> Masker {
        Masker::new(self.values.iter().map(String::as_str))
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
        for value in &self.values {
            if text.contains(value) {
                *text = text.replace(value, MASK);
            }
        }
    }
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
}
