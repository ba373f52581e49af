//! The last step of reading a config or capture: the secrets outside its entries, and what an excerpt may show.

use super::parse::Parsed;
use crate::detect::secrets::{self, Secret};
use crate::model::File;
use crate::support::syntax::{Node, Span, Syntax, Text};

pub fn finish(file: &mut File, parsed: &Parsed) {
    let (mut keys, mut values) = (Vec::new(), Vec::new());
    for root in &parsed.roots {
        root.walk(&mut |key, node| {
            keys.extend(key.map(Text::span));
            values.extend(node.scalar().map(Text::span));
        });
    }
    let comments = comments(&parsed.source, parsed.syntax, &Span::merged([&keys[..], &values].concat()));
    let mut others: Vec<Secret> = parsed.roots.iter().flat_map(secrets::known_in_tree).collect();
    others.extend(match file.config.as_ref().is_some_and(|config| config.owns_file) {
        true => secrets::in_comments(&comments),
        false => comments.iter().flat_map(secrets::known_in).collect(),
    });
    // The tree lacks what was passed over: a frontmatter key that does not parse, or a file of Starlark rules.
    if parsed.syntax != Syntax::Json {
        others.extend(secrets::known_in(&parsed.source));
    }
    add_unseen(&mut file.secrets, others);

    let hidden = file.secrets.iter().map(|secret| secret.value.span()).collect();
    if file.config.is_none() {
        return file.document.allow_excerpts(comments.iter().map(Text::span).collect(), hidden);
    }
    // Of a config only keys, quotes and punctuation show. What follows frontmatter is masked whole.
    let kept = Span::merged([keys, parsed.roots.iter().flat_map(switches).collect()].concat());
    values.extend(comments.iter().map(Text::span));
    values.extend(words_outside(&parsed.source, &kept));
    values.push(Span::new(parsed.source.span().end(), file.document.text.len()));
    file.document.allow_excerpts(values, hidden);
}

/// Adds the secrets that overlap none already found. YAML aliases can also show one secret twice.
fn add_unseen(found: &mut Vec<Secret>, others: Vec<Secret>) {
    found.extend(others);
    found.sort_by_key(|secret| secret.value.span().start());
    found.dedup_by(|next, kept| next.value.span().overlaps(kept.value.span()));
}

fn switches(root: &Node) -> Vec<Span> {
    let mut spans = Vec::new();
    root.walk(&mut |_, node| spans.extend((node.text().is_none() && node.flag().is_some()).then_some(node.place.span)));
    spans
}

/// The parts of `source` that no span of `covered` holds.
fn gaps<'a>(source: &'a Text, covered: &'a [Span]) -> impl Iterator<Item = Text> + 'a {
    let (whole, bounds) = (Text::of(source.file()), source.span());
    let starts = std::iter::once(bounds.start()).chain(covered.iter().map(|span| span.end()));
    let ends = covered.iter().map(|span| span.start()).chain([bounds.end()]);
    starts.zip(ends).filter(|(start, end)| start < end).map(move |(start, end)| whole.slice(start..end))
}

fn words_outside<'a>(source: &'a Text, kept: &'a [Span]) -> impl Iterator<Item = Span> + 'a {
    gaps(source, kept).flat_map(|gap| {
        let words = gap.split(|character: char| character.is_whitespace() || "{}[]:,=\"'.-".contains(character));
        words.filter(|word| !word.is_empty()).map(|word| gap.locate(word).span()).collect::<Vec<_>>()
    })
}

/// Whatever lies between the keys and values after a comment mark, line by line.
fn comments(source: &Text, syntax: Syntax, covered: &[Span]) -> Vec<Text> {
    let mark = if syntax == Syntax::Json { '/' } else { '#' };
    let mut found = Vec::new();
    for gap in gaps(source, covered) {
        let Some(start) = gap.find(mark) else { continue };
        let lines = gap[start..].lines().filter(|line| line.contains(char::is_alphanumeric));
        found.extend(lines.map(|line| gap.locate(line.trim())));
    }
    found
}
