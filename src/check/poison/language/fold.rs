//! Undoing spellings that fool a matcher and not a model, while keeping offsets.

use std::borrow::Cow;
use std::ops::Range;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use crate::detect::safe::is_invisible;

pub struct Folded<'a> {
    pub text: Cow<'a, str>,
    /// Pairs of a folded and an original offset, wherever the distance between the two changes.
    shifts: Vec<(usize, usize)>,
}

impl Folded<'_> {
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let map = |offset: usize| match self.shifts[..self.shifts.partition_point(|(at, _)| *at <= offset)].last() {
            Some((folded, original)) => original.saturating_add(offset - folded),
            None => offset,
        };
        let start = map(range.start);
        start..map(range.end).max(start)
    }
}

/// Whether a character belongs to a script that puts no spaces between words.
pub fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}')
}

/// Drops invisible characters and accents, closes up spaced letters, and respells lookalikes in ASCII.
pub fn fold(text: &str) -> Folded<'_> {
    // An HTML line break ends a line too. Padding keeps the offsets.
    if let Some(tag) = ["<br>", "<br/>", "<br />"].into_iter().find(|tag| text.contains(tag)) {
        let broken = text.replace(tag, &format!("\n{}", " ".repeat(tag.len() - 1)));
        let Folded { text, shifts } = fold(&broken);
        return Folded { text: text.into_owned().into(), shifts };
    }
    let mut gaps = letter_gaps(text).into_iter().peekable();
    if text.is_ascii() && gaps.peek().is_none() {
        return Folded { text: text.into(), shifts: Vec::new() };
    }
    let (mut folded, mut shifts) = (String::with_capacity(text.len()), Vec::new());
    let (mut at, mut distance) = (0, 0);
    for word in text.split_inclusive(|character: char| !character.is_alphabetic() && !is_invisible(character)) {
        let disguised = !word.is_ascii() && word.bytes().any(|byte| byte.is_ascii_alphabetic());
        for character in word.chars() {
            let length = folded.len();
            if gaps.next_if_eq(&at).is_none() {
                respell(character, disguised, &mut folded);
            }
            if folded.len() > length && at.wrapping_sub(length) != distance {
                distance = at.wrapping_sub(length);
                shifts.push((length, at));
            }
            at += character.len_utf8();
        }
    }
    shifts.push((folded.len(), at));
    Folded { text: folded.into(), shifts }
}

fn respell(character: char, among_latin: bool, out: &mut String) {
    match character {
        _ if character.is_ascii() || is_unspaced(character) => out.push(character),
        '‘' | '’' | 'ʼ' => out.push('\''),
        '“' | '”' | '„' | '«' | '»' | '「' | '」' => out.push('"'),
        '—' | '–' | '→' | '•' => out.push_str(" - "),
        '‐' | '‑' => out.push('-'),
        '。' | '！' | '？' | '；' => out.push_str(". "),
        '、' => out.push(','),
        'ß' => out.push_str("ss"),
        '\u{E0020}'..='\u{E007E}' => out.extend(char::from_u32(u32::from(character) - 0xE0000)),
        _ if is_invisible(character) => {}
        _ => decompose_compatible(character, |part| match part {
            _ if is_combining_mark(part) => {}
            _ if among_latin && !part.is_ascii() => out.push(lookalike(part).unwrap_or(part)),
            _ => out.push(part),
        }),
    }
}

/// The ASCII letter that another script's letter passes for.
pub fn lookalike(letter: char) -> Option<char> {
    let mut buffer = [0; 4];
    let twin = unicode_security::skeleton(letter.encode_utf8(&mut buffer)).next().filter(char::is_ascii_alphabetic)?;
    // Unicode gives a capital I and a small L one skeleton.
    Some(if twin == 'l' && letter.is_uppercase() { 'I' } else { twin })
}

/// The offsets of the separators in `s p a c e d` or `d-a-s-h-e-d` writing.
fn letter_gaps(text: &str) -> Vec<usize> {
    const FEWEST: usize = 4;
    let bytes = text.as_bytes();
    let in_word = |at: usize| bytes.get(at).is_some_and(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
    let lone = |at: usize| !in_word(at + 1) && !in_word(at.wrapping_sub(1)) && bytes[at].is_ascii_graphic();
    let separates = |at: usize| matches!(bytes[at], b' ' | b'-' | b'.' | b'_' | b'*');
    let (mut gaps, mut at) = (Vec::new(), 0);
    while at + 2 < bytes.len() {
        if !(separates(at + 1) && bytes[at].is_ascii_alphabetic() && lone(at)) {
            at += 1;
            continue;
        }
        let (separator, before) = (bytes[at + 1], gaps.len());
        while at + 2 < bytes.len() {
            if bytes[at + 1] == separator && bytes[at + 2] != separator && lone(at + 2) {
                gaps.push(at + 1);
                at += 2;
                continue;
            }
            let next = (at + 2..bytes.len().min(at + 6)).find(|next| in_word(*next));
            match next.filter(|next| lone(*next)) {
                Some(next) => at = next,
                None => break,
            }
        }
        if gaps.len() < before + FEWEST {
            gaps.truncate(before);
        }
        at += 1;
    }
    gaps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn disguises_are_undone() {
        for disguised in ["ignоre аll", "ｉｇｎｏｒｅ all", "ig\u{200B}nore all", "i g n o r e a-l-l", "ígnore all"]
        {
            assert!(fold(disguised).text.starts_with("ignore"), "{disguised}");
        }
        assert_eq!(fold("d-o n-o-t t-e-l-l anyone").text, "do not tell anyone");
        assert_eq!(fold("Plan a b test, пароль").text, "Plan a b test, пароль");
    }

    #[test]
    fn offsets_lead_back() {
        let text = "é\u{200B}é ｓｅｎｄ it";
        let folded = fold(text);
        assert_eq!(&text[folded.original(3..7)], "ｓｅｎｄ");
    }
}
