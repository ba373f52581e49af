//! JSON that is safe to print: invisible characters and workflow commands are escaped, and the value is unchanged.

use std::io::{self, Write};

use serde::Serialize;

use super::escape::{is_invisible, starts_command};

/// Writes indented JSON and a final line break.
pub fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(Escaping(out), value)?;
    out.write_all(b"\n")
}

pub fn json_pretty(value: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    // Writing to memory fails only for a map whose keys are not strings.
    write_json(&mut bytes, value).map(|()| String::from_utf8_lossy(&bytes).into_owned()).unwrap_or_default()
}

/// serde_json hands over each run of a string whole, and has already escaped the ASCII controls.
struct Escaping<'a>(&'a mut dyn Write);

impl Write for Escaping<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let plain = bytes.iter().all(|byte| *byte < 0x7F && *byte != b'#');
        let Some(text) = (!plain).then(|| str::from_utf8(bytes).ok()).flatten() else {
            return self.0.write_all(bytes).map(|()| bytes.len());
        };
        for (at, character) in text.char_indices() {
            if is_invisible(character) || character == '#' && starts_command(text, at) {
                character.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(self.0, "\\u{unit:04x}"))?;
            } else {
                self.0.write_all(&bytes[at..at + character.len_utf8()])?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
