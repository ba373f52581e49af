//! Bytes to text, in the encodings that editors and shells save.

/// Windows-1252 for the bytes 0x80 to 0x9F, where it differs from Latin-1.
const WINDOWS_1252: &str = "€\u{FFFD}‚ƒ„…†‡ˆ‰Š‹Œ\u{FFFD}Ž\u{FFFD}\u{FFFD}‘’“”•–—˜™š›œ\u{FFFD}žŸ";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    /// Bytes in a code unit: 1 for UTF-8, 2 for UTF-16, 4 for UTF-32.
    unit: usize,
    big_endian: bool,
    bom: usize,
}

impl Encoding {
    /// Judged from a byte-order mark, or from the zero bytes of a leading ASCII character.
    pub fn of(bytes: &[u8]) -> Self {
        let (unit, big_endian, bom) = match bytes {
            [0xEF, 0xBB, 0xBF, ..] => (1, false, 3),
            [0xFF, 0xFE, 0, 0, ..] => (4, false, 4),
            [0, 0, 0xFE, 0xFF, ..] => (4, true, 4),
            [0xFF, 0xFE, ..] => (2, false, 2),
            [0xFE, 0xFF, ..] => (2, true, 2),
            [1..=0xFF, 0, 0, 0, ..] => (4, false, 0),
            [0, 0, 0, 1..=0xFF, ..] => (4, true, 0),
            [1..=0xFF, 0, ..] => (2, false, 0),
            [0, 1..=0xFF, ..] => (2, true, 0),
            _ => (1, false, 0),
        };
        Self { unit, big_endian, bom }
    }

    pub fn is_wide(self) -> bool {
        self.unit > 1
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let units: Vec<u32> = match self.unit {
            1 => return text.into(),
            2 => text.encode_utf16().map(u32::from).collect(),
            _ => text.chars().map(u32::from).collect(),
        };
        let shift = |byte: usize| 8 * if self.big_endian { self.unit - 1 - byte } else { byte };
        units.iter().flat_map(|unit| (0..self.unit).map(move |byte| (unit >> shift(byte)) as u8)).collect()
    }

    /// Where each of some rising offsets in the decoded text lies in the original `bytes`.
    pub fn byte_offsets(self, bytes: &[u8], text_offsets: impl Iterator<Item = usize>) -> Vec<usize> {
        let (mut wanted, mut found) = (text_offsets.peekable(), Vec::new());
        let (mut decoded, mut offset) = (0, self.bom);
        self.each_char(bytes, |character, length| {
            while wanted.next_if(|next| *next <= decoded).is_some() {
                found.push(offset);
            }
            decoded += character.len_utf8();
            offset += length;
        });
        found.extend(wanted.map(|_| offset));
        found
    }

    /// Visits each character with the number of bytes that spell it.
    fn each_char(self, bytes: &[u8], mut visit: impl FnMut(char, usize)) {
        let body = &bytes[self.bom..];
        let units = body.chunks_exact(self.unit).map(|unit| {
            let append = |value: u32, byte: &u8| value << 8 | u32::from(*byte);
            if self.big_endian { unit.iter().fold(0, append) } else { unit.iter().rev().fold(0, append) }
        });
        match self.unit {
            1 => {
                for chunk in body.utf8_chunks() {
                    chunk.valid().chars().for_each(|character| visit(character, character.len_utf8()));
                    chunk.invalid().iter().for_each(|byte| visit(windows_1252(*byte), 1));
                }
            }
            2 => char::decode_utf16(units.map(|unit| unit as u16))
                .map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER))
                .for_each(|character| visit(character, 2 * character.len_utf16())),
            _ => units.for_each(|unit| visit(char::from_u32(unit).unwrap_or(char::REPLACEMENT_CHARACTER), 4)),
        }
    }
}

fn windows_1252(byte: u8) -> char {
    WINDOWS_1252.chars().nth(usize::from(byte.wrapping_sub(0x80))).unwrap_or(char::from(byte))
}

/// Never fails: bytes that are not UTF-8 are read as Windows-1252. A lone CR becomes LF, so that it ends a comment.
pub fn decode(bytes: &[u8]) -> String {
    let encoding = Encoding::of(bytes);
    let text = match str::from_utf8(&bytes[encoding.bom..]) {
        Ok(text) if !encoding.is_wide() => text.to_owned(),
        _ => {
            let mut text = String::with_capacity(bytes.len());
            encoding.each_char(bytes, |character, _| text.push(character));
            text
        }
    };
    let lone_return = |at: usize| text.as_bytes().get(at + 1) != Some(&b'\n');
    if !memchr::memchr_iter(b'\r', text.as_bytes()).any(lone_return) {
        return text;
    }
    text.char_indices().map(|(at, found)| if found == '\r' && lone_return(at) { '\n' } else { found }).collect()
}
