//! Text that is hidden in base64.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::{Evidence, Hit};

/// What the shortest provider's token comes to.
const SHORTEST_BLOB: usize = 27;
/// Enough characters to tell text from anything else, before the whole is decoded.
const PROBE: usize = 12;

fn in_alphabet(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_')
}

/// The text that the whole of `blob` encodes, in either alphabet. Line breaks may be escaped.
pub fn decoded(blob: &str) -> Option<String> {
    let decode = |blob: &str| {
        let joined = blob.trim_end_matches('=').replace("\\n", "").replace(['\r', '\n'], "");
        STANDARD_NO_PAD.decode(joined.replace('-', "+").replace('_', "/")).ok()
    };
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    // ASCII text never encodes to a first character outside these.
    blob.bytes().next().filter(|first| matches!(first, b'C'..=b'Z' | b'a'..=b'f'))?;
    decode(blob.get(..PROBE).unwrap_or(blob)).filter(|start| start.iter().all(is_text))?;
    String::from_utf8(decode(blob)?).ok()
}

/// Each long run of base64 that holds text, with that text.
pub fn blobs(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    let bytes = text.as_bytes();
    let run_at = |at: usize| bytes[at..].iter().take_while(|byte| in_alphabet(byte)).count();
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            // Two of its characters may be padding.
            at = super::runs::next(bytes, at, SHORTEST_BLOB - 2, in_alphabet)?.start;
            // In text that was not decoded, the `n` of `\n` is not part of the word after it.
            at += usize::from(bytes[..at].ends_with(b"\\") && bytes[at] == b'n');
            let (start, mut line) = (at, run_at(at));
            at += line;
            // Encoders wrap their lines at one of these widths.
            while matches!(line, 64 | 76)
                && let Some(end) = ["\n", "\r\n", "\\n"].iter().find(|end| text[at..].starts_with(**end))
                && let next @ 1.. = run_at(at + end.len())
                && (next % 4 == 0 || text[at + end.len() + next..].starts_with('='))
            {
                (at, line) = (at + end.len() + next, next);
            }
            at += bytes[at..].iter().take(2).take_while(|byte| **byte == b'=').count();
            if at - start >= SHORTEST_BLOB
                && let Some(inner) = decoded(&text[start..at])
            {
                return Some((start..at, inner));
            }
        }
    })
}

/// The user and password of a `Basic` header's value.
pub fn login(blob: &str) -> Option<(String, String)> {
    let login = decoded(blob).filter(|login| !login.trim_end().contains(|c: char| c.is_whitespace() || c == '"'))?;
    login.trim_end().split_once(':').map(|(user, password)| (user.to_owned(), password.to_owned()))
}

/// The evidence of a credential in settings that are passed as base64 JSON.
pub fn settings(blob: &str) -> Option<Evidence> {
    let json = decoded(blob).filter(|json| json.starts_with('{'))?;
    let is_sure = |hit: &Hit| !matches!(hit.evidence, Evidence::KeyLike | Evidence::LocalDefault);
    super::hits(None, &json, false).iter().any(is_sure).then_some(Evidence::Name)
}
