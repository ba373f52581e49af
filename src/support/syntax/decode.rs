//! Bytes to text. A byte-order mark chooses between UTF-8 and UTF-16; without one it is UTF-8.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Why the decoded text may not be what the file's author wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EncodingFlaw {
    /// Some bytes are not valid in the file's encoding, and were read as U+FFFD.
    NotUtf8,
    /// The text holds NULs, as UTF-32 does, and UTF-16 without a byte-order mark.
    Nul,
}

/// Never fails: see [`flaw_in_encoding`]. A lone CR becomes LF, so that it ends a comment.
pub fn decode(bytes: &[u8]) -> String {
    let (text, ..) = UTF_8.decode(bytes);
    let lone_return = |at: usize| text.as_bytes().get(at + 1) != Some(&b'\n');
    if !memchr::memchr_iter(b'\r', text.as_bytes()).any(lone_return) {
        return text.into_owned();
    }
    text.char_indices().map(|(at, found)| if found == '\r' && lone_return(at) { '\n' } else { found }).collect()
}

pub fn flaw_in_encoding(bytes: &[u8]) -> Option<EncodingFlaw> {
    let (text, _, malformed) = UTF_8.decode(bytes);
    if text.contains('\0') { Some(EncodingFlaw::Nul) } else { malformed.then_some(EncodingFlaw::NotUtf8) }
}

pub fn is_utf16(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8)
}

/// The file after an `edit` of its text, in its own encoding. The text has the offsets that [`decode`] gives.
///
/// Fails where the bytes outside the edit would not stay as they are.
pub fn edited(bytes: &[u8], edit: impl FnOnce(&str) -> String) -> Result<Vec<u8>, EncodingFlaw> {
    flaw_in_encoding(bytes).map_or(Ok(()), Err)?;
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let text = edit(&UTF_8.decode(bytes).0);
    let mut edited = bytes[..mark].to_vec();
    match () {
        () if encoding == UTF_16LE => edited.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
        () if encoding == UTF_16BE => edited.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        () => edited.extend(text.as_bytes()),
    }
    Ok(edited)
}
