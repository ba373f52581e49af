//! Telling a value that a machine made from one that a person typed to look like it.

use std::collections::HashSet;

use super::{encoded, formats, is_placeholder, lookalikes, values};
use crate::support::words;

/// Parts of the tokens that vendors print in their documentation.
const DOCUMENTED: &[&str] = &[
    "4eC39HqLyjWD", // Stripe
    "BQokikJOvBiI",
    "26PHem9AhJZv",
    "16C7e42F292c", // GitHub
    "1B4a2e778383",
    "AAHdqTcvCH1v", // Telegram
    "AAFD39kkdpWt",
    "MfKQ9r8GKYqr", // Standard Webhooks
    "DaGmWKa4JsXZ", // Google
    "SflKxwRJSMeK", // jwt.io
    "mF_9.B5f-4.1", // the OAuth and HTTP standards
    "2YotnFZFEjr1",
    "tGzv3JOkF0XG",
    "QWxhZGRpbjpv",
];
/// Words that no real token holds anywhere.
const DISCLAIMERS: &str = "example sample fake dummy mock placeholder redacted notreal not-real not_real not-a-real \
    changeme deadbeef your";
/// Words that a real token holds only in its prefix.
const PREFIX_WORDS: &str = "test secret token password";
const LONGEST_PREFIX: usize = 16;

/// Whether a value in a provider's format is from documentation, or was made up for a test.
pub fn is_sample(token: &str) -> bool {
    if token.contains("...") || token.contains("***") {
        return true;
    }
    if token.starts_with("-----") {
        // The smallest real key, of Ed25519, fills one line.
        return token.len() < 64 + "-----BEGIN PRIVATE KEY-----".len();
    }
    let (body, claims) = match token.rsplit_once('.').filter(|_| token.starts_with("eyJ")) {
        Some((_, signature)) => (signature, Some(formats::jwt_claims(token))),
        None => (without_prefix(token), None),
    };
    DOCUMENTED.iter().any(|part| token.contains(part))
        || claims.is_some_and(|claims| body.len() < 43 || claims.is_none_or(|claims| has_sample_claims(&claims)))
        || DISCLAIMERS.split_whitespace().any(|word| spells(token, word))
        || PREFIX_WORDS.split(' ').any(|word| spells(body, word))
        || counts(body)
        || repeats(body)
}

fn has_sample_claims(claims: &serde_json::Value) -> bool {
    let claims = claims.to_string().to_lowercase();
    ["1234567890", "john doe", "jane doe", "example."].iter().any(|sample| claims.contains(sample))
}

fn without_prefix(token: &str) -> &str {
    let prefix = &token[..token.floor_char_boundary(LONGEST_PREFIX)];
    prefix.rfind(['_', '-']).map_or(token, |at| &token[at + 1..])
}

/// Whether `text` holds `word` as a person would type it. In a long token, mixed case spells it by chance.
fn spells(text: &str, word: &str) -> bool {
    let (upper, (first, rest)) = (word.to_uppercase(), word.split_at(1));
    [word, &upper, &(first.to_uppercase() + rest)].into_iter().any(|spelling| text.contains(spelling))
}

/// `123456`, `xxxxxx`, `a1B2c3D4e5F6`, `abc123xyz`. Real keys hold rows of `A`, which is base64 for zero.
fn counts(body: &str) -> bool {
    let rows = |bytes: &[u8], step: u8| -> Vec<usize> {
        let follows = |a: &u8, b: &u8| a.is_ascii_alphanumeric() && a + step == *b && (step, *a) != (0, b'A');
        bytes.chunk_by(follows).map(<[u8]>::len).collect()
    };
    let lower = body.to_ascii_lowercase().into_bytes();
    let only = |kind: fn(&u8) -> bool| lower.iter().copied().filter(kind).collect::<Vec<_>>();
    let reaches = |rows: Vec<usize>, length| rows.into_iter().any(|row| row >= length);
    let in_short_rows: usize = rows(&lower, 1).into_iter().filter(|row| *row >= 3).sum();
    reaches(rows(body.as_bytes(), 0), 7)
        || reaches(rows(&lower, 1), 6)
        || reaches(rows(&only(u8::is_ascii_lowercase), 1), 6)
        || reaches(rows(&only(u8::is_ascii_digit), 1), 7)
        || in_short_rows >= 9 && in_short_rows * 3 >= lower.len()
}

/// One short pattern over and over.
fn repeats(body: &str) -> bool {
    let distinct: HashSet<&[u8]> = body.as_bytes().windows(6).collect();
    distinct.len() * 3 < body.len().saturating_sub(5) * 2
}

/// Whether a value of no known format is mostly random characters.
pub fn is_random(value: &str) -> bool {
    const LEAST_RANDOM: usize = 12;
    const LONGEST: usize = 8192;
    if !(LEAST_RANDOM..=LONGEST).contains(&value.len()) || !value.bytes().all(|byte| byte.is_ascii_graphic()) {
        return false;
    }
    if let Some(text) = encoded::decoded(value).filter(|text| text.bytes().all(|byte| byte.is_ascii_graphic())) {
        return is_random(&text);
    }
    let is_field =
        value.contains('.') && value.split('.').all(|name| name.len() < 24 && name.chars().all(char::is_alphabetic));
    let is_word = |piece: &&str| {
        let is_hex = piece.bytes().all(|byte| byte.is_ascii_hexdigit());
        piece.len() >= 4 && !is_hex && piece.contains(['a', 'e', 'i', 'o', 'u', 'y']) && values::is_wordy(piece)
    };
    let in_words: usize = words::pieces(value).into_iter().filter(is_word).map(str::len).sum();
    let random = value.bytes().filter(|byte| !b"-_./".contains(byte)).count() - in_words;
    // Sixteen random letters can fall into syllables, but hardly with digits among them.
    let is_scattered = value.split(char::is_numeric).filter(|letters| !letters.is_empty()).count() >= 3
        && value.chars().all(char::is_alphanumeric);
    (random >= LEAST_RANDOM && random >= in_words || is_scattered && random * 2 >= in_words && value.len() >= 16)
        && value.contains(char::is_alphabetic)
        && !(is_field || values::is_wordy(value) || lookalikes::is_lookalike(value) || lookalikes::is_slug(value))
        && !(is_placeholder(value) || is_made_up_password(value))
}

/// A sample, or a password that calls itself one: `MyS3cur3P@ssw0rd`.
pub fn is_made_up_password(value: &str) -> bool {
    let letter = |c: char| "0134@$!5".find(c).map_or(c, |at| char::from(b"oieaasis"[at]));
    let plain: String = value.to_lowercase().chars().map(letter).collect();
    ["passw", "secure", "secret", "strong"].iter().any(|word| plain.contains(word)) || is_sample(value)
}
