//! Undoing a browser's wrong guess at a stream's encoding.
//!
//! An event stream is always UTF-8, but Chromium records one that names no charset as if it were Windows-1252.
//! An emoji then turns into control characters, and a hidden character into visible ones.

use std::sync::LazyLock;

use crate::support::syntax::{Text, TextBuilder};

/// The text as the server sent it. Text that is not such a misreading stays as it is.
pub fn repaired(text: Text) -> Text {
    if text.is_ascii() {
        return text;
    }
    let bytes: Option<Vec<u8>> = text.chars().map(byte_of).collect();
    let Some(sent) = bytes.and_then(|bytes| String::from_utf8(bytes).ok()) else { return text };
    let mut builder = TextBuilder::at(text.place());
    let (mut rest, mut at) = (sent.as_str(), 0);
    while !rest.is_empty() {
        let (plain, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii).count());
        builder.push(&text.slice(at..at + plain.len()));
        at += plain.len();
        let (character, after) = after.split_at(after.ceil_char_boundary(1));
        // Each of its bytes was recorded as one character.
        let recorded: usize = text[at..].chars().take(character.len()).map(char::len_utf8).sum();
        builder.push_standing_for(character, text.span_of(at..at + recorded));
        (rest, at) = (after, at + recorded);
    }
    builder.finish()
}

fn byte_of(character: char) -> Option<u8> {
    static BEYOND_LATIN_1: LazyLock<Vec<char>> =
        LazyLock::new(|| encoding_rs::WINDOWS_1252.decode(&Vec::from_iter(0x80..=0x9F)).0.chars().collect());
    let special = || BEYOND_LATIN_1.iter().zip(0x80..=0x9F).find(|(known, _)| **known == character);
    u8::try_from(character).ok().or_else(|| special().map(|(_, byte)| byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repairs_a_misreading_and_keeps_its_places() {
        let text = repaired(Text::detached("GrÃ¶ÃŸe ðŸ“\u{9D} end"));
        assert_eq!(text.as_str(), "Größe 📝 end");
        assert_eq!(text.slice(text.len() - 3..).place().position().column, 14);
    }

    #[test]
    fn leaves_other_text_alone() {
        for text in ["Größe", "a \u{9D} b", "Ã¶ 📝"] {
            assert_eq!(repaired(Text::detached(text)).as_str(), text);
        }
    }
}
