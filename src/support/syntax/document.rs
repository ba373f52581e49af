//! A file's decoded text, and places in it.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::lines::{LineIndex, Position};

pub struct Document {
    /// Relative to the working directory, with `/`.
    pub path: String,
    pub text: String,
    lines: OnceLock<LineIndex>,
    excerpt_mask: OnceLock<ExcerptMask>,
}

/// What an excerpt may show of a document. A document without a mask is never excerpted.
#[derive(Debug, Default)]
pub struct ExcerptMask {
    /// Masked unless a finding names it as harmless evidence. Sorted and disjoint.
    pub values: Vec<Span>,
    /// Always masked. Sorted and disjoint.
    pub secrets: Vec<Span>,
}

impl Document {
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into(), lines: OnceLock::new(), excerpt_mask: OnceLock::new() })
    }

    pub fn position(&self, offset: usize) -> Position {
        self.lines().position(&self.text, offset)
    }

    /// The line that holds `offset`, without its line break.
    pub fn line_range(&self, offset: usize) -> Range<usize> {
        self.lines().line_range(&self.text, offset)
    }

    pub fn excerpt_mask(&self) -> Option<&ExcerptMask> {
        self.excerpt_mask.get()
    }

    /// Allows excerpts of this document, with these parts masked. The first call counts.
    pub fn allow_excerpts(&self, values: Vec<Span>, secrets: Vec<Span>) {
        self.excerpt_mask.get_or_init(|| ExcerptMask { values: Span::merged(values), secrets: Span::merged(secrets) });
    }

    fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }
}

// The text stays out of debug output, since it may hold secrets.
impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)
    }
}

/// A byte range in a document's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        let narrow = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Self { start: narrow(start), end: narrow(end.max(start)) }
    }

    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }

    pub fn overlaps(self, other: Span) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// The same bytes as sorted, disjoint, non-empty spans.
    pub fn merged(mut spans: Vec<Span>) -> Vec<Span> {
        spans.retain(|span| span.start < span.end);
        spans.sort_unstable();
        spans.dedup_by(|next, kept| {
            let joins = next.start <= kept.end;
            if joins {
                kept.end = kept.end.max(next.end);
            }
            joins
        });
        spans
    }
}

/// A span and the document that it lies in.
#[derive(Clone, Debug)]
pub struct Place {
    pub file: Arc<Document>,
    pub span: Span,
}

impl Place {
    pub fn new(file: &Arc<Document>, range: Range<usize>) -> Self {
        Self { file: Arc::clone(file), span: Span::new(range.start, range.end) }
    }

    pub fn position(&self) -> Position {
        self.file.position(self.span.start())
    }

    /// The part of the span on its first line.
    pub fn first_line(&self) -> Range<usize> {
        let line = self.file.line_range(self.span.start());
        let start = self.file.text.floor_char_boundary(self.span.start().min(line.end));
        start..self.file.text.ceil_char_boundary(self.span.end().clamp(start, line.end))
    }
}

impl From<&Place> for Place {
    fn from(place: &Place) -> Self {
        place.clone()
    }
}
