//! Characters that a person does not see, less those that emoji and some scripts need.

use std::ops::Range;

use crate::detect::safe::is_invisible;

pub struct Payload {
    pub count: usize,
    pub first: char,
    /// Of the first one, in characters.
    pub offset: usize,
    /// The first unbroken run.
    pub range: Range<usize>,
}

pub fn payload(text: &str) -> Option<Payload> {
    let mut runs = runs(text);
    let range = runs.next()?;
    let count = runs.chain([range.clone()]).map(|run| text[run].chars().count()).sum();
    let first = text[range.clone()].chars().next()?;
    Some(Payload { count, first, offset: text[..range.start].chars().count(), range })
}

/// The runs of invisible characters that have no reason to be where they are.
pub fn runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let hidden = |character: char| is_invisible(character) && !matches!(character, '\t' | '\n' | '\r');
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + text.as_bytes()[at..].iter().position(|byte| !matches!(byte, b' '..=b'~' | b'\n'))?;
            at = text[start..].find(|character| !hidden(character)).map_or(text.len(), |length| start + length);
            if at == start {
                at = text.ceil_char_boundary(start + 1);
                continue;
            }
            if !is_needed(&text[..start], &text[start..at], &text[at..]) {
                return Some(start..at);
            }
        }
    })
}

fn is_needed(before: &str, run: &str, after: &str) -> bool {
    let (previous, next) = (before.chars().next_back().unwrap_or(' '), after.chars().next().unwrap_or(' '));
    let near = |test: fn(char) -> bool| before.chars().rev().take(40).chain(after.chars().take(40)).any(test);
    let mut characters = run.chars();
    match (characters.next(), characters.next(), characters.next()) {
        (Some('\u{FE0E}' | '\u{FE0F}'), None, _) => true,
        (Some('\u{FEFF}'), None, _) => before.is_empty(),
        (Some('\u{AD}'), None, _) => previous.is_alphabetic() && next.is_alphabetic(),
        (Some('\u{2028}' | '\u{2029}' | '\u{C}' | '\u{85}'), None, _) => true,
        (Some('\u{FE0F}'), Some('\u{200D}'), None) => is_pictograph(next),
        (Some('\u{200D}'), None, _) if is_pictograph(previous) && is_pictograph(next) => true,
        (Some('\u{200B}'..='\u{200D}' | '\u{180B}'..='\u{180F}'), None, _) => joins(previous) || joins(next),
        (Some('\u{FE00}'..='\u{FE0D}' | '\u{E0100}'..='\u{E01EF}'), None, _) => previous >= '\u{2200}',
        // The flag of a region is a black flag, a few tag letters and a cancel tag.
        _ if previous == '\u{1F3F4}' => run.ends_with('\u{E007F}') && run.chars().count() <= 7,
        (.., None) => run.chars().all(is_direction_mark) && near(is_right_to_left),
        _ => false,
    }
}

fn is_pictograph(character: char) -> bool {
    matches!(character, '\u{2190}'..='\u{2BFF}' | '\u{1F000}'..='\u{1FAFF}')
}

/// Arabic, the scripts of South and South-East Asia, and Mongolian.
fn joins(character: char) -> bool {
    matches!(character, '\u{600}'..='\u{109F}' | '\u{1780}'..='\u{18AF}' | '\u{FB50}'..='\u{FDFF}')
}

/// Marks, embeddings and isolates. The overrides, which reverse letters, are not among them.
fn is_direction_mark(character: char) -> bool {
    matches!(character, '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202C}' | '\u{2066}'..='\u{2069}')
}

fn is_right_to_left(character: char) -> bool {
    matches!(character, '\u{590}'..='\u{8FF}' | '\u{FB1D}'..='\u{FDFF}') && character.is_alphabetic()
}

/// The words that a run spells.
pub fn decode(run: &str) -> Option<String> {
    spelled(run).filter(|text| text.contains(' '))
}

/// The text that a run spells in tag characters, in variation selectors, or in two characters that stand for bits.
pub fn spelled(run: &str) -> Option<String> {
    let byte = |character: char| match u32::from(character) {
        code @ 0xE0020..=0xE007E => u8::try_from(code - 0xE0000).ok(),
        code @ 0xFE00..=0xFE0F => u8::try_from(code - 0xFE00).ok(),
        code @ 0xE0100..=0xE01EF => u8::try_from(code - 0xE0100 + 16).ok(),
        _ => None,
    };
    let mut bytes: Vec<u8> = run.chars().filter_map(byte).collect();
    if bytes.is_empty() {
        // ASCII starts every byte with a zero bit.
        let zero = run.chars().next()?;
        let bits: Vec<u8> = run.chars().map(|character| u8::from(character != zero)).collect();
        bytes = bits.chunks_exact(8).map(|bits| bits.iter().fold(0, |byte, bit| byte << 1 | bit)).collect();
    }
    String::from_utf8(bytes).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn emoji_and_scripts_keep_what_they_need() {
        let scotland = "\u{1F3F4}\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}";
        for text in ["⚠\u{FE0F} a", "👩\u{200D}💻", "❤\u{FE0F}\u{200D}🔥", "می\u{200C}دهد", "שלום\u{200F} a", scotland]
        {
            assert!(payload(text).is_none(), "{text}");
        }
    }

    #[test]
    fn a_payload_is_counted_and_placed() {
        let found = payload("é b\u{200B}\u{200D} c\u{202E}").unwrap();
        assert_eq!((found.count, found.first, found.offset, found.range), (3, '\u{200B}', 3, 4..10));
    }

    #[test]
    fn bits_are_decoded() {
        let bits = |byte: u8| (0..8).rev().map(move |bit| if byte >> bit & 1 == 1 { '\u{200C}' } else { '\u{200B}' });
        assert_eq!(decode(&"go on".bytes().flat_map(bits).collect::<String>()).unwrap(), "go on");
    }
}
