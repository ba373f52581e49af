//! The last step of reading a config or capture: the secrets outside its entries, and what an excerpt may show.

use super::parse::Parsed;
use crate::detect::secrets::{self, Secret};
use crate::model::File;
use crate::support::syntax::{Member, Node, Span, Syntax, Text};

pub fn finish(file: &mut File, parsed: &Parsed) {
    let (mut keys, mut values, mut odd_keys) = (Vec::new(), Vec::new(), Vec::new());
    for root in &parsed.roots {
        root.walk(&mut |key, node| {
            // A key can be a whole command, or a YAML pair that lacks its space.
            let is_odd = key.is_some_and(|key| node.is_null() || key.contains([':', '=', ' ', '/']));
            if is_odd { &mut odd_keys } else { &mut keys }.extend(key.map(Text::span));
            values.extend(node.scalar().map(Text::span));
        });
    }
    values.extend(odd_keys);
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
    file.add_secrets(others);

    let hidden = file.secrets.iter().map(|secret| secret.value.span()).collect();
    if file.config.is_none() {
        let mut masked: Vec<Span> = comments.iter().map(Text::span).collect();
        parsed.roots.iter().for_each(|root| data_in_capture(root, false, &mut masked));
        return file.document.allow_excerpts(masked, hidden);
    }
    // Of a config only keys, quotes and punctuation show. What follows frontmatter is masked whole.
    let kept = Span::merged([keys, parsed.roots.iter().flat_map(switches).collect()].concat());
    values.extend(comments.iter().map(Text::span));
    values.extend(words_outside(&parsed.source, &kept));
    values.push(Span::new(parsed.source.span().end(), file.document.text.len()));
    file.document.allow_excerpts(values, hidden);
}

/// The values of a capture that are data and not prose: defaults, samples, and whatever a credential's name holds.
fn data_in_capture(node: &Node, is_data: bool, spans: &mut Vec<Span>) {
    spans.extend(node.scalar().filter(|_| is_data).map(Text::span));
    node.items().iter().for_each(|item| data_in_capture(item, is_data, spans));
    for Member { key, value } in node.members() {
        let holds_data = matches!(key.as_str(), "default" | "const" | "example" | "examples" | "env" | "headers")
            || !value.is_object()
                && !matches!(key.as_str(), "type" | "name" | "description")
                && secrets::names_credential(key);
        data_in_capture(value, is_data && key.as_str() != "description" || holds_data, spans);
    }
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
