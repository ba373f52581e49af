//! A decoded string that can map any part of itself back to its file.

use std::fmt;
use std::ops::{Bound, Deref, Range, RangeBounds};
use std::sync::Arc;

use super::{Document, Place, Span};

/// Cloning and slicing are constant-time.
#[derive(Clone)]
pub struct Text {
    backing: Backing,
    range: Span,
}

#[derive(Clone)]
enum Backing {
    Verbatim(Arc<Document>),
    Built(Arc<TextBuilder>),
}

/// Joins pieces of one document into a [`Text`] that is not contiguous in it.
pub struct TextBuilder {
    anchor: Place,
    value: String,
    segments: Vec<Segment>,
}

struct Segment {
    value: Span,
    source: Span,
}

impl Text {
    /// A document's whole text.
    pub fn of(file: &Arc<Document>) -> Self {
        Self { backing: Backing::Verbatim(Arc::clone(file)), range: Span::new(0, file.text.len()) }
    }

    /// A value that is not spelled out in the file, and stands for `place`.
    pub fn standing_for(value: &str, place: &Place) -> Self {
        let mut builder = TextBuilder::at(place.clone());
        builder.push_standing_for(value, place.span);
        builder.finish()
    }

    /// Text that comes from no file.
    #[cfg(test)]
    pub fn detached(value: &str) -> Self {
        Self::of(&Document::new("-", value))
    }

    /// `decoded`, aligned with the `raw` spelling that a parser decoded it from.
    pub fn aligned(raw: &Text, decoded: &str, backslash_escapes: bool) -> Self {
        if raw.as_str() == decoded {
            return raw.clone();
        }
        let mut builder = TextBuilder::at(raw.place());
        let (mut at, mut rest) = (0, decoded);
        while let Some(wanted) = rest.chars().next() {
            let ahead = &raw[at..];
            let same = |(a, b): &(u8, u8)| a == b && !(backslash_escapes && *a == b'\\');
            let run = rest.floor_char_boundary(ahead.bytes().zip(rest.bytes()).take_while(same).count());
            if run > 0 {
                builder.push(&raw.slice(at..at + run));
                (at, rest) = (at + run, &rest[run..]);
                continue;
            }
            let spelling = match ahead.chars().next() {
                Some('\\') if backslash_escapes => {
                    if ahead[1..].trim_start_matches([' ', '\t']).starts_with(['\r', '\n']) {
                        at += ahead.len() - ahead[1..].trim_start().len();
                        continue;
                    }
                    ahead.ceil_char_boundary(escape_length(ahead, wanted))
                }
                Some(found) if wanted.is_whitespace() => usize::from(found.is_ascii_whitespace()),
                Some(skipped) => {
                    at += skipped.len_utf8();
                    continue;
                }
                None => 0,
            };
            let (character, after) = rest.split_at(wanted.len_utf8());
            builder.push_standing_for(character, raw.span_of(at..at + spelling));
            (at, rest) = (at + spelling, after);
        }
        builder.finish()
    }

    pub fn as_str(&self) -> &str {
        let whole = match &self.backing {
            Backing::Verbatim(file) => &file.text,
            Backing::Built(built) => &built.value,
        };
        whole.get(self.range.range()).unwrap_or_default()
    }

    pub fn file(&self) -> &Arc<Document> {
        match &self.backing {
            Backing::Verbatim(file) => file,
            Backing::Built(built) => &built.anchor.file,
        }
    }

    /// A part of this text. The range is clamped to the text and widened to whole characters.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Self {
        let start = match range.start_bound() {
            Bound::Included(start) => *start,
            Bound::Excluded(start) => start + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(end) => end + 1,
            Bound::Excluded(end) => *end,
            Bound::Unbounded => usize::MAX,
        };
        let (base, value) = (self.range.start(), self.as_str());
        let range = Span::new(base + value.floor_char_boundary(start), base + value.ceil_char_boundary(end));
        Self { backing: self.backing.clone(), range }
    }

    /// The located form of `part`, which was borrowed from this text.
    pub fn locate(&self, part: &str) -> Self {
        let start = part.as_ptr().addr().wrapping_sub(self.as_ptr().addr());
        if start > self.len() { self.clone() } else { self.slice(start..start + part.len()) }
    }

    pub fn trimmed(&self) -> Self {
        self.locate(self.trim())
    }

    /// The parts before and after the first `separator`.
    pub fn cut(&self, separator: char) -> Option<(Self, Self)> {
        self.split_once(separator).map(|(before, after)| (self.locate(before), self.locate(after)))
    }

    pub fn span(&self) -> Span {
        self.span_of(0..self.len())
    }

    pub fn place(&self) -> Place {
        self.place_of(0..self.len())
    }

    pub fn place_of(&self, range: Range<usize>) -> Place {
        Place { file: Arc::clone(self.file()), span: self.span_of(range) }
    }

    /// Where a range of the decoded value is spelled in the file.
    pub fn span_of(&self, range: Range<usize>) -> Span {
        let absolute = |offset: usize| self.range.start() + offset.min(self.range.end() - self.range.start());
        let (start, end) = (absolute(range.start), absolute(range.end));
        match &self.backing {
            Backing::Verbatim(_) => Span::new(start, end),
            Backing::Built(built) => built.source_of(start, end),
        }
    }
}

/// How many bytes of `escape`, which starts with a backslash, spell `decoded`.
fn escape_length(escape: &str, decoded: char) -> usize {
    match escape.as_bytes() {
        [_, b'u', b'{', ..] => escape.bytes().take(10).position(|byte| byte == b'}').map_or(2, |end| end + 1),
        [_, b'u', ..] => 6 * decoded.len_utf16(),
        [_, b'U', ..] => 10,
        [_, b'x', ..] => 4,
        _ => 2,
    }
}

impl TextBuilder {
    /// An empty text at `anchor`. All pieces must come from the anchor's document.
    pub fn at(anchor: Place) -> Self {
        Self { anchor, value: String::new(), segments: Vec::new() }
    }

    pub fn push(&mut self, piece: &Text) {
        let Backing::Built(built) = &piece.backing else {
            return self.push_standing_for(piece, piece.range);
        };
        let first = built.segments.partition_point(|segment| segment.value.end() <= piece.range.start());
        for segment in built.segments[first..].iter().take_while(|segment| segment.value.overlaps(piece.range)) {
            let start = segment.value.start().max(piece.range.start());
            let end = segment.value.end().min(piece.range.end());
            self.push_standing_for(&built.value[start..end], built.source_of(start, end));
        }
    }

    /// Appends `value`, which the file spells differently at `source`.
    pub fn push_standing_for(&mut self, value: &str, source: Span) {
        if !value.is_empty() {
            let start = self.value.len();
            self.value.push_str(value);
            self.segments.push(Segment { value: Span::new(start, self.value.len()), source });
        }
    }

    pub fn finish(self) -> Text {
        Text { range: Span::new(0, self.value.len()), backing: Backing::Built(Arc::new(self)) }
    }

    fn source_of(&self, start: usize, end: usize) -> Span {
        let inside = |segment: &Segment, offset: usize| {
            if offset >= segment.value.end() {
                return segment.source.end();
            }
            (segment.source.start() + offset.saturating_sub(segment.value.start())).min(segment.source.end())
        };
        let holding = |offset: usize| {
            let index = self.segments.partition_point(|segment| segment.value.end() <= offset);
            self.segments.get(index).or(self.segments.last())
        };
        match (holding(start), holding(end.saturating_sub(1).max(start))) {
            (Some(first), Some(last)) => Span::new(inside(first, start), inside(last, end)),
            _ => Span::new(self.anchor.span.start(), self.anchor.span.start()),
        }
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl From<&Text> for Place {
    fn from(text: &Text) -> Self {
        text.place()
    }
}
