//! Whether a key, header or flag names a credential.

use crate::support::words::{self, listed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// People choose these, so any literal can be one.
    Password,
    Token,
    /// The name often means something else, so the value has to look random.
    Perhaps,
}

const PASSWORDS: &str = "password passwords passwd pwd pw pass pgpass passphrase passcode passwort kennwort \
    senha contraseña contrasena passe wachtwoord";
const TOKENS: &str = "token secret apikey apitoken pat jwt bearer authorization accesskey secretkey privatekey";
const PERHAPS: &str = "key keys tokens secrets auth credential credentials creds cookie cookies session sessionid jsessionid phpsessid \
    signature sig authentication license ak sk sessdata honeycomb storepass";

/// Words before `key` that make it a credential.
const KEY_OWNERS: &str = "api access secret private auth master admin app application license service subscription \
    encryption signing client consumer account role functions x";
/// Words before a credential word that make it something else.
const NOT_SECRET: &str = "public publishable pub anon project space sort partition primary foreign cache row hash \
    idempotency page next continuation cursor sync max min num use enable disable require skip no allow has is \
    issue object host site routing search hot short eos bos pad kms board organization org repo file gpg pgp document sheet";
/// Words after a credential word that describe the credential instead of holding it.
const DESCRIPTORS: &str = "url uri urls endpoint host server domain port path paths file files filename dir directory \
    folder location id ids name names type kind mode method scheme provider strategy format header prefix suffix env var \
    vars variable ref arn limit limits count budget length size ttl timeout expiry expires expiration lifetime \
    enabled disabled required source store storage helper command cmd scope scopes audience issuer user username \
    email version algorithm field param policy pattern fingerprint address mint contract region alias description \
    label hint cache vault manager backend through";

pub fn naming(name: &str) -> Option<Naming> {
    if name.len() > 128 || name.contains(['/', '*']) {
        return None;
    }
    let mut parts = words::split(name);
    if parts.ends_with(&["api".to_owned(), "hash".to_owned()]) {
        return Some(Naming::Perhaps);
    }
    parts.retain(|word| !word.starts_with(|first: char| first.is_ascii_digit()));
    let (at, naming) = parts.iter().enumerate().rev().find_map(|(at, word)| Some((at, of_word(word)?)))?;
    let (before, after) = (at.checked_sub(1).map_or("", |before| &parts[before]), &parts[at + 1..]);
    let unsure = naming == Naming::Perhaps || parts[at] == "token";
    // `AUTH_HEADER` holds the header's value as often as its name.
    if after == ["header"] && before != "public" {
        return Some(Naming::Perhaps);
    }
    if after.iter().any(|word| listed(DESCRIPTORS, word)) || unsure && listed(NOT_SECRET, before) {
        return None;
    }
    if parts.iter().any(|word| word == "publishable") || parts.first().is_some_and(|word| word == "no") {
        return None;
    }
    Some(match naming {
        _ if !after.is_empty() => Naming::Perhaps,
        Naming::Perhaps if parts[at] == "key" && listed(KEY_OWNERS, before) => Naming::Token,
        naming => naming,
    })
}

/// Whether the name plainly stands for a credential: `api_key` and `X-Auth-Token`, not `page_token` or `key`.
pub fn names_credential(name: &str) -> bool {
    matches!(naming(name), Some(Naming::Password | Naming::Token))
}

fn of_word(word: &str) -> Option<Naming> {
    match word {
        _ if listed(PASSWORDS, word) || word.ends_with("password") || word.ends_with("passwd") => {
            Some(Naming::Password)
        }
        _ if listed(TOKENS, word) || ["token", "secret", "apikey"].iter().any(|end| word.ends_with(end)) => {
            Some(Naming::Token)
        }

        _ if listed(PERHAPS, word) || word.len() > 6 && word.ends_with("key") => Some(Naming::Perhaps),
        _ => None,
    }
}
