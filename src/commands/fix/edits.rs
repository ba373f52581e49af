//! Turning remedies into a file's new bytes. Every byte outside the edits stays as it was.

use std::collections::HashSet;
use std::ops::Range;

use super::forward;
use crate::check::remedy::Remedy;
use crate::check::remedy::remedies;
use crate::detect::secrets::Secret;
use crate::model::File;
use crate::support::syntax::{self, Encoding, Span, Syntax};

pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

pub struct Rewrite<'a> {
    pub bytes: Vec<u8>,
    pub steps: Vec<(&'a Secret, Remedy)>,
}

/// Applies the remedies for the `wanted` secrets to `bytes`, which `file` was read from.
pub fn rewrite<'a>(file: &'a File, bytes: &[u8], wanted: &HashSet<Span>) -> Rewrite<'a> {
    let mut steps: Vec<_> =
        file.secrets.iter().zip(remedies(file)).filter(|(secret, _)| wanted.contains(&secret.value.span())).collect();
    let mut edits = forward::edits(file, &mut steps);
    for (secret, remedy) in &steps {
        edits.extend(match remedy {
            Remedy::Replace { reference, .. } => Some(replacement(file, secret, reference)),
            Remedy::DropDefault { span, .. } => Some(Edit { range: span.range(), text: String::new() }),
            Remedy::Forward { .. } | Remedy::Manual(_) => None,
        });
    }
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    let encoding = Encoding::of(bytes);
    let offsets = encoding.byte_offsets(bytes, edits.iter().flat_map(|edit| [edit.range.start, edit.range.end]));
    let (mut rewritten, mut from) = (Vec::new(), 0);
    for (edit, [start, end]) in edits.iter().zip(offsets.as_chunks().0) {
        rewritten.extend(bytes.get(from..*start).unwrap_or_default());
        rewritten.extend(encoding.encode(&edit.text));
        from = from.max(*end);
    }
    rewritten.extend(bytes.get(from..).unwrap_or_default());
    Rewrite { bytes: rewritten, steps }
}

/// A number, or a plain YAML value inside braces, needs quotes to hold a reference.
fn replacement(file: &File, secret: &Secret, reference: &str) -> Edit {
    let (text, holder) = (&file.document.text, secret.holder.span().range());
    let after = text.get(holder.end..).unwrap_or_default().trim_start_matches(' ');
    let unquoted =
        !text.get(..holder.start).unwrap_or_default().ends_with(['"', '\'']) && !after.starts_with(['"', '\'', '\\']);
    let in_yaml = !matches!(crate::repo::discover::syntax_of(file.path()), Some(Syntax::Json | Syntax::Toml))
        && !syntax::looks_like_json(text);
    let whole = secret.value.span() == secret.holder.span();
    let quote = if unquoted && whole && (!in_yaml || after.starts_with([',', '}', ']'])) { "\"" } else { "" };
    Edit { range: secret.value.span().range(), text: format!("{quote}{reference}{quote}") }
}
