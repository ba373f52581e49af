//! Whether a key, header or flag names a credential.

use crate::support::words::{self, listed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// People choose these, so any literal can be one.
    Password,
    /// Only digits count.
    Pin,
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
/// Words before `key` or `token` that make it something else, however random its value is.
const NOT_SECRET: &str = "public publishable pub anon idempotency next continuation cursor max min num eos bos pad";
/// Words with which a field's `token` is an id or a cursor. A variable such as `PAGE_TOKEN` holds a credential.
const OBJECTS: &str = "page sync object file document sheet";
/// Words before `key` that make it an id.
const KEYED: &str = "project space sort partition primary foreign cache row hash issue host site routing search hot \
    short kms board repo gpg pgp";
/// Words before a credential word with which it often holds a name or a switch, so that only a random value counts.
const DOUBTFUL: &str = "org organization model use enable disable require skip no allow has is";
/// First words of flags that take no value, so that the next argument is not theirs.
const SWITCH_VERBS: &str = "with without use ask prompt show print hide enable disable require skip allow generate \
    rotate reset save check";
/// Bundlers ship the variables that start with these to every browser.
const BROWSER_PREFIXES: &[&str] =
    &["NEXT_PUBLIC_", "NUXT_PUBLIC_", "EXPO_PUBLIC_", "PUBLIC_", "VITE_", "REACT_APP_", "VUE_APP_", "GATSBY_"];
/// Words that no key for browsers has in its name.
const PRIVILEGED: &str = "secret private admin master role";
/// Words after a credential word that describe the credential instead of holding it.
const DESCRIPTORS: &str = "url uri urls endpoint host server domain port path paths file files filename dir directory \
    folder location id ids name names type kind mode method scheme provider strategy format header prefix suffix env var \
    vars variable ref arn limit limits count budget length size ttl timeout expiry expires expiration lifetime \
    enabled disabled required source store storage helper command cmd scope scopes audience issuer user username \
    email version algorithm field param policy pattern fingerprint address mint contract region alias description \
    label hint cache vault manager backend through stdin prompt model";

pub fn naming(name: &str) -> Option<Naming> {
    if name.len() > 128 || name.contains(['/', '*']) {
        return None;
    }
    let mut parts = words::split(name);
    if parts.ends_with(&["api".to_owned(), "hash".to_owned()]) {
        return Some(Naming::Perhaps);
    }
    parts.retain(|word| !word.starts_with(|first: char| first.is_ascii_digit()));
    let last = parts.iter().enumerate().rev().find_map(|(at, word)| Some((at, of_word(word)?)));
    let pin = || parts.iter().rposition(|word| word != "code").filter(|at| parts[*at] == "pin");
    let (at, naming) = last.or_else(|| Some((pin()?, Naming::Pin)))?;
    let (before, after) = (at.checked_sub(1).map_or("", |before| &parts[before]), &parts[at + 1..]);
    let unsure = naming == Naming::Perhaps || parts[at] == "token";
    // `AUTH_HEADER` holds the header's value as often as its name.
    if after == ["header"] && before != "public" {
        return Some(Naming::Perhaps);
    }
    let is_id = parts[at].starts_with("key") && listed(KEYED, before)
        || unsure && listed(OBJECTS, before) && (parts[at] != "token" || name.contains(char::is_lowercase));
    if after.iter().any(|word| listed(DESCRIPTORS, word)) || unsure && listed(NOT_SECRET, before) || is_id {
        return None;
    }
    if parts[0] == "no" || parts.iter().any(|word| word == "publishable") || unsure && is_for_browsers(name, &parts) {
        return None;
    }
    // A signature proves a message and grants nothing, unless it is an account's fixed one.
    if parts[at] == "signature" && name.contains(char::is_lowercase) && !listed(KEY_OWNERS, before) {
        return None;
    }
    let is_switch = name.starts_with('-') && listed(SWITCH_VERBS, &parts[0]);
    match naming {
        Naming::Pin => (!listed("version port gpio", before)).then_some(naming),
        _ if !after.is_empty() || is_switch => Some(Naming::Perhaps),
        _ if unsure && [DOUBTFUL, KEYED, OBJECTS].iter().any(|list| listed(list, before)) => Some(Naming::Perhaps),
        Naming::Perhaps if parts[at] == "key" && listed(KEY_OWNERS, before) => Some(Naming::Token),
        naming => Some(naming),
    }
}

fn is_for_browsers(name: &str, parts: &[String]) -> bool {
    let is_shipped = BROWSER_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || parts.array_windows().any(|[first, second]| first == "public" && listed("client key", second));
    is_shipped && !parts.iter().any(|word| listed(PRIVILEGED, word))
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
