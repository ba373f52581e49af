//! Whether a value could be a credential, or is a path, a switch or a public id.

use super::names::Naming;
use super::{Evidence, encoded, guessable, is_placeholder, lookalikes, references};
use crate::support::words::{self, listed};

const SWITCHES: &str = "true false yes no on off none null nil auto enabled disabled required optional undefined basic \
    bearer oauth env prompt ask allow deny read write inherit include omit";
const PUBLIC_PREFIXES: &[&str] = &[
    "pk_live_",
    "pk_test_",
    "sb_publishable_",
    "phc_",
    "pk-lf-",
    "pk.",
    "mdb_sa_id_",
    "sha256:",
    "ssh-",
    "arn:",
    "-----BEGIN",
];
/// Parts of the fixed keys that emulators and local development stacks ship with.
const EMULATOR_KEYS: &[&str] = &["Eby8vdM02xNOcqFl", "C2y6yDjf5/R+ob0N", "N7UND0UgjKTVK-Uo", "ac0974bec39a17e3"];
const FILE_ENDINGS: &str = "json pem key p8 p12 pfx crt cer txt png jpg pdf csv zip gz log env yaml yml toml pub ppk gpg asc js ts py sh db pickle";

/// Judges a value that is stored under a credential's name.
pub fn judge(value: &str, naming: Naming) -> Option<Evidence> {
    judge_literal(value, naming).filter(|_| !is_path(value))
}

/// Judges a value in a place that takes no path to a key file, such as a URL's password.
pub fn judge_literal(value: &str, naming: Naming) -> Option<Evidence> {
    let lower = value.to_lowercase();
    if references::is_reference(value) || listed(SWITCHES, &lower) || is_public(value) {
        return None;
    }
    if lookalikes::is_lookalike(value) || naming == Naming::Pin && !is_pin(value) {
        return None;
    }
    let after_user = value.split_once(['/', ':']).filter(|(user, _)| user.len() <= 16).map(|(_, password)| password);
    if matches!(naming, Naming::Password | Naming::Pin) && guessable::is_stock(value)
        || after_user.is_some_and(guessable::is_stock)
    {
        return Some(Evidence::LocalDefault);
    }
    if let Some((user, password)) = encoded::login(value).filter(|_| naming != Naming::Password) {
        let is_stand_in = |part: &str| part.is_empty() || is_placeholder(part) || !references::find(part).is_empty();
        return (!is_stand_in(&user) || !is_stand_in(&password)).then_some(Evidence::Name);
    }
    let could_be_one = match naming {
        Naming::Pin => true,
        Naming::Password => value.len() >= 4 && (value.split(' ').count() <= 6 || !is_wordy(value)),
        _ if value.contains(char::is_whitespace) || !value.is_ascii() || value.contains("://") || is_address(value) => {
            false
        }
        _ if value.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') => {
            naming == Naming::Token && value.len() >= 16
        }
        Naming::Token if is_wordy(value) => {
            value.len() >= 8 && value.contains(|c: char| c.is_ascii_digit()) || words::pieces(value).len() >= 3
        }
        Naming::Token => value.len() >= 6,
        Naming::Perhaps => looks_random(value) && !lookalikes::is_slug(value),
    };
    (could_be_one && !is_placeholder(value)).then_some(Evidence::Name)
}

/// Four to ten digits. What is pinned to `20260331` is a release.
fn is_pin(value: &str) -> bool {
    let is_date = value.len() == 8 && value.starts_with("20");
    (4..=10).contains(&value.len()) && value.bytes().all(|byte| byte.is_ascii_digit()) && !is_date
}

/// Whether the part after a provider's prefix is a real token's, and not `xxxx…` or words.
pub fn is_random_body(body: &str) -> bool {
    !is_filler(body) && !is_wordy(body) && !body.contains("EXAMPLE") && !is_emulator_key(body)
}

fn is_emulator_key(value: &str) -> bool {
    EMULATOR_KEYS.iter().any(|key| value.contains(key))
}

pub fn looks_random(value: &str) -> bool {
    value.len() >= 12 && !value.contains(char::is_whitespace) && !is_wordy(value) && !is_filler(value)
}

/// Whether a value is made of pronounceable words and short numbers.
pub fn is_wordy(value: &str) -> bool {
    if value.contains(|character: char| !character.is_alphanumeric() && !"_-. /:,'!".contains(character)) {
        return false;
    }
    let pronounceable = |word: &&str| {
        let is_vowel = |letter: char| !letter.is_ascii() || "aeiouyAEIOUY".contains(letter);
        let vowels = word.chars().filter(|letter| is_vowel(*letter)).count();
        word.len() <= 4
            || is_filler(word)
            || vowels * 6 >= word.len() && word.len() <= 24 && word.split(is_vowel).all(|run| run.len() <= 4)
    };
    value.split(|character: char| !character.is_alphanumeric()).all(|run| {
        let pieces = words::pieces(run);
        // `Context7` and `n8n` are words; a run that changes case or turns to digits every few characters is not.
        let camel = run.len() >= pieces.len() * 3
            && pieces.iter().all(|piece| piece.len() >= 2)
            && run.trim_end_matches(char::is_numeric).chars().all(char::is_alphabetic);
        let steady =
            camel || pieces.len() <= 1 || run.len() <= 3 || run.len() * 2 >= pieces.len() * 7 || is_versioned(&pieces);
        steady && pieces.iter().all(pronounceable)
    })
}

fn is_versioned(pieces: &[&str]) -> bool {
    matches!(pieces, [word, number] if word.len() >= 3 && number.len() <= 2 && number.starts_with(char::is_numeric))
}

/// Whether most of a value is repeated or counting characters.
pub fn is_filler(value: &str) -> bool {
    let letters: Vec<u8> = value.bytes().filter(u8::is_ascii_alphanumeric).map(|b| b.to_ascii_lowercase()).collect();
    let follows = |a: &u8, b: &u8| a == b || a + 1 == *b || (*a, *b) == (b'9', b'0');
    let filled: usize = letters.chunk_by(follows).map(<[u8]>::len).filter(|length| *length >= 3).sum();
    filled * 4 >= letters.len() * 3 || filled >= 8 && letters.len() - filled <= 8 && filled * 2 >= letters.len()
}

fn is_path(value: &str) -> bool {
    let rooted = ["/", "./", "../", "~/", "~\\", ".\\", "\\\\"].iter().any(|root| value.starts_with(root));
    let drive = matches!(value.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic());
    let file = value.rsplit_once('.').is_some_and(|(_, ending)| listed(FILE_ENDINGS, &ending.to_lowercase()));
    // One base64 secret in 64 starts with a slash.
    let base64 = value.strip_prefix('/').is_some_and(|rest| rest.split('/').take(2).all(|part| !is_wordy(part)));
    let relative = value.split('/').count() > 2 && is_wordy(value);
    drive || file || relative || rooted && !base64
}

fn is_address(value: &str) -> bool {
    value.split_once('@').is_some_and(|(user, host)| !user.contains(':') && host.contains('.') && is_wordy(host))
}

fn is_public(value: &str) -> bool {
    let twilio_id = value.len() == 34 && (value.starts_with("AC") || value.starts_with("SK"));
    let datadog_client_token = value.len() == 35 && value.starts_with("pub");
    // A JSON Web Token that is secret has been found by its format.
    let jwt = value.starts_with("eyJ") && value.split('.').count() == 3;
    PUBLIC_PREFIXES.iter().any(|prefix| value.starts_with(prefix))
        || value.ends_with(".apps.googleusercontent.com")
        || twilio_id && value.bytes().skip(2).all(|byte| byte.is_ascii_hexdigit())
        || datadog_client_token && value.bytes().skip(3).all(|byte| byte.is_ascii_hexdigit())
        || jwt
        || is_emulator_key(value)
        || value.len() == 42
            && value.strip_prefix("0x").is_some_and(|address| address.bytes().all(|byte| byte.is_ascii_hexdigit()))
}
