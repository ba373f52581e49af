//! String literals, decoded so that each character keeps its place.

use crate::support::syntax::{Text, TextBuilder};

/// Decodes the backslash escapes that the five languages have. Others stay as they are spelled.
pub fn unescape(raw: &Text) -> Text {
    if !raw.contains('\\') {
        return raw.clone();
    }
    let mut builder = TextBuilder::at(raw.place());
    let mut at = 0;
    while let Some(found) = raw[at..].find('\\').map(|offset| at + offset) {
        builder.push(&raw.slice(at..found));
        let (decoded, length) = escape(&raw[found + 1..]).unwrap_or((Some('\\'), 0));
        at = found + 1 + length;
        builder.push_standing_for(&decoded.map(String::from).unwrap_or_default(), raw.span_of(found..at));
    }
    builder.push(&raw.slice(at..));
    builder.finish()
}

/// What the text after a backslash spells, and with how many bytes.
fn escape(rest: &str) -> Option<(Option<char>, usize)> {
    let hex = |start: usize, digits: usize| u32::from_str_radix(rest.get(start..start + digits)?, 16).ok();
    let (code, length) = match rest.as_bytes() {
        [b'\r', b'\n', ..] => return Some((None, 2)),
        [b'\n', ..] => return Some((None, 1)),
        [b'n', ..] => (0x0A, 1),
        [b'r', ..] => (0x0D, 1),
        [b't', ..] => (0x09, 1),
        [b'x', ..] => (hex(1, 2)?, 3),
        [b'U', ..] => (hex(1, 8)?, 9),
        [b'u', b'{', digits @ ..] => {
            let count = digits.iter().take(9).position(|byte| *byte == b'}')?;
            (hex(2, count)?, count + 3)
        }
        [b'u', _, _, _, _, b'\\', b'u', ..] if (0xD800..0xDC00).contains(&hex(1, 4)?) => {
            (0x1_0000 + ((hex(1, 4)? & 0x3FF) << 10) + (hex(7, 4)? & 0x3FF), 11)
        }
        [b'u', ..] => (hex(1, 4)?, 5),
        [b'0'..=b'7', ..] => {
            let count = rest.bytes().take(3).take_while(|byte| (b'0'..=b'7').contains(byte)).count();
            (u32::from_str_radix(&rest[..count], 8).ok()?, count)
        }
        [quoted @ (b'\\' | b'"' | b'\'' | b'`' | b'$' | b'/'), ..] => (u32::from(*quoted), 1),
        _ => return None,
    };
    Some((Some(char::from_u32(code)?), length))
}

/// A literal without its one-character quotes.
pub fn unquoted(literal: &Text) -> Text {
    literal.slice(1..literal.len().saturating_sub(1))
}

/// The lines of a doc comment as one text.
pub fn joined(lines: &[Text]) -> Option<Text> {
    let mut builder = TextBuilder::at(lines.first()?.place());
    for line in lines.iter().map(Text::trimmed) {
        builder.push(&line);
        builder.push_standing_for("\n", line.span_of(line.len()..line.len()));
    }
    Some(builder.finish().trimmed())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decodes_escapes_and_keeps_places() {
        let decoded = unescape(&Text::detached(r"a\u200b\u{E0041}\uDB40\uDC41\x41\d\n end\"));
        assert_eq!(decoded.as_str(), "a\u{200b}\u{E0041}\u{E0041}A\\d\n end\\");
        assert_eq!(decoded.span_of(1..4).range(), 1..7);
    }
}
