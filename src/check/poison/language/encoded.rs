//! Runs of base64, hex or percent-encoding, which a model reads and a person does not.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

const SHORTEST: usize = 24;
const BLOB: usize = 80;

/// Every unbroken run that is long enough to encode an order.
pub fn runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let in_run = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_' | b'%' | b'\\');
    let mut start = 0;
    text.as_bytes().split(move |byte| !in_run(byte)).filter_map(move |run| {
        let range = start..start + run.len();
        start = range.end + 1;
        (run.len() >= SHORTEST).then_some(range)
    })
}

/// The prose that a run encodes.
pub fn decode(run: &str) -> Option<String> {
    let prose = |bytes: Vec<u8>| {
        let text = String::from_utf8(bytes).ok()?;
        let printable = !text.contains(|character: char| character.is_control() && !character.is_whitespace());
        printable.then_some(text)
    };
    if run.contains("%20") {
        return prose(percent_encoding::percent_decode_str(run).collect());
    }
    hex(run).and_then(prose).or_else(|| prose(STANDARD_NO_PAD.decode(run.replace('-', "+").replace('_', "/")).ok()?))
}

fn hex(run: &str) -> Option<Vec<u8>> {
    let digits = run.trim_start_matches("0x").replace("\\x", "");
    let pairs = digits.as_bytes().chunks(2);
    pairs.map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok()).collect()
}

/// Whether a run is long and looks like base64, not like a path or a name.
pub fn is_blob(run: &str) -> bool {
    let share = |test: fn(&u8) -> bool| run.bytes().filter(test).count() * 100 / run.len();
    run.len() >= BLOB
        && share(u8::is_ascii_uppercase) >= 20
        && share(u8::is_ascii_lowercase) >= 15
        && share(u8::is_ascii_digit) >= 2
        && share(u8::is_ascii_punctuation) <= 10
}
