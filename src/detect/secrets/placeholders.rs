//! Values that stand where a credential is to go.

use super::values::{is_filler, is_wordy, looks_random};
use crate::support::words::{self, listed};

/// Words that mark a value as a stand-in, in several languages.
const STAND_IN: &str = "your yours my our here example sample placeholder dummy fake mock test testing todo tbd fixme \
    replace replaced replaceme change changeme changethis insert enter paste put add fill set get generate provide \
    redacted removed hidden masked omitted not no none null nil empty unset unused optional required needed any \
    anything some something foo bar baz xx xxx xyz abc yyy zzz actual real value goes from this dev development local \
    demo default invalid missing ollama tu su tus aqui aquí ejemplo votre ton ta ici exemple dein deine deinen ihr ihre \
    ihren hier beispiel seu sua coloque insira exemplo tuo tua qui inserisci jouw uw je twoj twój tutaj din ditt buraya \
    anda masukkan ban cua use env var environment variable wrong fictional prueba least";
const CREDENTIAL_WORDS: &str = "api key apikey token secret password passwd pass pwd pat access auth bearer client \
    credential credentials jwt personal private user username name db clave chave clé cle jeton senha contraseña \
    passwort schlüssel kennwort contrasena passe wachtwoord";
/// The starts of values that documentation has made famous.
const TEXTBOOK: &[&str] =
    &["a1b2c3d4", "1a2b3c4d", "abc123def456", "123e4567-e89b", "550e8400-e29b", "123456:abc-", "yourstrong"];
/// Words that people run together to make up a password for an example.
const MADE_UP: &[&str] = &[
    "password", "secret", "secure", "super", "strong", "current", "very", "some", "your", "test", "fake", "dummy",
    "wrong", "token", "key", "api", "new", "old", "my",
];
const WRAPPINGS: &[(&str, &str)] =
    &[("<", ">"), ("[", "]"), ("{", "}"), ("#{", "}#"), ("(", ")"), ("__", "__"), ("@", "@"), ("«", "»")];

/// Whether the value as a whole is a stand-in for a credential.
pub fn is_placeholder(value: &str) -> bool {
    // Tokens are ASCII, so a value in another script is a note to the reader.
    let is_note = value.chars().any(|character| character.is_alphabetic() && character > '\u{2FF}');
    is_note || is_blank(value) || is_elided(value) || is_stock(value) || is_described(value) || is_sentence(value)
}

/// `<token>`, `sk-<your key>`. People also leave the brackets around a real key.
fn is_blank(value: &str) -> bool {
    let unwrapped = WRAPPINGS.iter().find_map(|(open, close)| value.strip_prefix(open)?.strip_suffix(close));
    let is_key = |inner: &str| {
        inner.len() >= 16
            && inner.chars().all(char::is_alphanumeric)
            && inner.contains(char::is_numeric)
            && looks_random(inner)
    };
    let holds_words = |(open, close)| {
        let inner = value.split_once(open).and_then(|(_, rest)| rest.split_once(close)).map(|(inner, _)| inner);
        inner.is_some_and(|inner: &str| inner.len() >= 4 && is_wordy(inner) && inner.contains(char::is_alphabetic))
    };
    unwrapped.is_some_and(|inner| !is_key(inner)) || [('<', '>'), ('(', ')')].into_iter().any(holds_words)
}

/// `ghp_abc...xyz` is a shortened key; a password may hold three dots or stars by chance.
fn is_elided(value: &str) -> bool {
    let opens_key = |start: &str| {
        start.contains(['_', '-'])
            || start.starts_with("eyJ")
            || start.len() >= 4 && start.chars().all(char::is_alphanumeric)
    };
    ["...", "…", "***"].iter().any(|gap| {
        value.starts_with(gap)
            || value.ends_with(gap)
            || value.split_once(gap).is_some_and(|(start, _)| opens_key(start))
    })
}

/// Filler, alone or after a short prefix as in `ctx7sk-xxx`, or a value from a textbook.
fn is_stock(value: &str) -> bool {
    let lower = value.to_lowercase();
    let stub = lower
        .rsplit_once(['-', '_'])
        .is_some_and(|(prefix, last)| prefix.len() < 10 && last.len() >= 3 && is_filler(last));
    stub || is_filler(value) || value.contains("EXAMPLE") || TEXTBOOK.iter().any(|known| lower.starts_with(known))
}

/// Words that say what belongs there: `YOUR_KEY_HERE`, `n8n-api-key`, `supersecretpassword`.
fn is_described(value: &str) -> bool {
    let parts = words::split(value);
    let marked = |word: &String| listed(STAND_IN, word) || word.starts_with("your") || word.starts_with("xxx");
    let about_credentials = |word: &String| listed(CREDENTIAL_WORDS, word);
    // A provider's prefix before the words, as in `AIzaSyYourKeyHere`, is too short to be a key.
    let unknown: usize = parts.iter().filter(|word| !marked(word) && !about_credentials(word)).map(String::len).sum();
    let prefixed = unknown <= 6 && value.len() >= unknown + 8 && value.chars().all(char::is_alphanumeric);
    let is_chosen_number = |word: &String| word.starts_with(char::is_numeric) && word.len() > 2 && !is_filler(word);
    if !(is_wordy(value) || prefixed) || parts.iter().any(is_chosen_number) {
        return false;
    }
    let spelled_as_a_name = value.contains(['_', '-', ' ']) && !value.ends_with(char::is_numeric);
    parts.iter().any(|word| marked(word) || is_made_up(word))
        || parts.iter().filter(|word| word.starts_with(char::is_alphabetic)).all(about_credentials)
        || spelled_as_a_name && parts.last().is_some_and(about_credentials)
}

/// A label or a sentence about the credential: `Passwort eingeben`, `testSigningKeyOfAtLeast256Bits`.
fn is_sentence(value: &str) -> bool {
    let mut parts = words::split(value);
    parts.retain(|word| !word.starts_with(char::is_numeric));
    let is_label = value.contains(' ') && !value.contains(char::is_numeric);
    let real_words = parts.iter().filter(|word| word.len() >= 3 && is_wordy(word));
    let is_long = real_words.clone().count() >= 6 && real_words.map(String::len).sum::<usize>() * 4 >= value.len() * 3;
    parts.iter().any(|word| word.len() >= 3 && listed(CREDENTIAL_WORDS, word))
        && parts.iter().all(|word| is_wordy(word))
        && (is_label || is_long && parts.iter().any(|word| word.len() >= 3 && listed(STAND_IN, word)))
}

/// Whether a word is two or more of [`MADE_UP`] run together.
fn is_made_up(word: &str) -> bool {
    let rests = std::iter::successors(Some(word), |rest| MADE_UP.iter().find_map(|part| rest.strip_prefix(part)));
    rests.skip(2).any(str::is_empty)
}
