//! Turning remedies into a file's new bytes. Every byte outside the edits stays as it was.

use std::ops::Range;

use super::forward;
use crate::check::remedy::Remedy;
use crate::detect::secrets::Secret;
use crate::model::File;
use crate::support::order::Order;
use crate::support::syntax::{self, EncodingFlaw, Syntax};

#[derive(PartialEq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

/// Applies the `steps` to `bytes`, which `file` was read from. A step that cannot be carried out becomes manual.
pub fn rewrite(file: &File, bytes: &[u8], steps: &mut [(&Secret, Remedy)]) -> Result<Vec<u8>, EncodingFlaw> {
    let mut edits = forward::edits(file, steps);
    for (secret, remedy) in steps {
        match remedy {
            Remedy::Replace { reference, .. } => {
                edits.push(Edit { range: secret.value.span().range(), text: reference.clone() });
                edits.extend(quotes(file, secret).into_iter().flatten());
            }
            Remedy::DropDefault { variable, span } => edits.push(Edit { range: span.range(), text: variable.clone() }),
            Remedy::Forward { .. } | Remedy::Manual(_) => {}
        }
    }
    edits.order_by_key(|edit| (edit.range.start, edit.range.end));
    edits.dedup();
    syntax::edited(bytes, |text| applied(text, &edits))
}

/// `edits` are in the order of their places.
pub fn applied(text: &str, edits: &[Edit]) -> String {
    let (mut rewritten, mut from) = (String::new(), 0);
    for edit in edits {
        rewritten.extend([text.get(from..edit.range.start).unwrap_or_default(), &edit.text]);
        from = from.max(edit.range.end);
    }
    rewritten + text.get(from..).unwrap_or_default()
}

/// A number, or a plain YAML value inside braces, needs quotes to hold a reference.
fn quotes(file: &File, secret: &Secret) -> Option<[Edit; 2]> {
    let (text, holder) = (&file.document.text, secret.holder.span().range());
    let after = text.get(holder.end..).unwrap_or_default().trim_start_matches(' ');
    let unquoted =
        !text.get(..holder.start).unwrap_or_default().ends_with(['"', '\'']) && !after.starts_with(['"', '\'', '\\']);
    let in_yaml = !matches!(crate::repo::discover::syntax_of(file.path()), Some(Syntax::Json | Syntax::Toml))
        && !syntax::looks_like_json(text);
    let whole = secret.value.span() == secret.holder.span();
    let in_brackets = after.starts_with([',', '}', ']']);
    let is_needed = if in_yaml { in_brackets && (whole || !secret.holder.contains(['"', '\\'])) } else { whole };
    (unquoted && is_needed).then(|| [holder.start, holder.end].map(|at| Edit { range: at..at, text: "\"".to_owned() }))
}
