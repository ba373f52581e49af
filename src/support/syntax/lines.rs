//! Offsets to lines and columns, in constant time however long the line is.

use std::ops::Range;

const BLOCK: usize = 256;

/// Lines and columns start at 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    /// In characters.
    pub column: usize,
    /// In UTF-16 code units, as SARIF counts.
    pub utf16_column: usize,
}

#[derive(Clone, Copy, Default)]
struct Width {
    chars: usize,
    utf16: usize,
}

impl Width {
    fn extended(self, bytes: &[u8]) -> Self {
        let chars = bytes.iter().filter(|byte| *byte & 0xC0 != 0x80).count();
        let pairs = bytes.iter().filter(|byte| **byte >= 0xF0).count();
        Self { chars: self.chars + chars, utf16: self.utf16 + chars + pairs }
    }
}

pub struct LineIndex {
    starts: Vec<usize>,
    /// The width of the text before each block.
    blocks: Vec<Width>,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        let mut width = Width::default();
        let mut blocks = vec![width];
        for block in text.as_bytes().chunks(BLOCK) {
            width = width.extended(block);
            blocks.push(width);
        }
        Self { starts: std::iter::once(0).chain(breaks).collect(), blocks }
    }

    pub fn position(&self, text: &str, offset: usize) -> Position {
        let offset = offset.min(text.len());
        let line = self.line(offset);
        let (start, here) = (self.width(text, self.starts[line]), self.width(text, offset));
        Position { line: line + 1, column: here.chars - start.chars + 1, utf16_column: here.utf16 - start.utf16 + 1 }
    }

    pub fn line_range(&self, text: &str, offset: usize) -> Range<usize> {
        let line = self.line(offset);
        let start = self.starts[line];
        let end = self.starts.get(line + 1).map_or(text.len(), |next| next - 1);
        start..end - usize::from(text[start..end].ends_with('\r'))
    }

    fn line(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset) - 1
    }

    fn width(&self, text: &str, offset: usize) -> Width {
        let block = offset / BLOCK;
        self.blocks[block].extended(&text.as_bytes()[block * BLOCK..offset])
    }
}
