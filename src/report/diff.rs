//! The lines that differ between two versions of a config, masked like any excerpt.

use std::collections::HashSet;

use similar::ChangeTag;

use super::excerpt;
use crate::detect::safe::Masker;
use crate::detect::secrets::references;
use crate::model::File;
use crate::support::syntax::Place;

/// `variables` are the names that the new version refers to.
pub fn masked_diff(before: &File, after: &File, variables: &HashSet<&str>, masker: &Masker) -> String {
    let (old, new) = (&before.document, &after.document);
    let mut shown = format!("--- {0}\n+++ {0}\n", masker.text(before.path()));
    let (mut old_at, mut new_at) = (0, 0);
    let [old_lines, new_lines] = [old, new].map(|document| Vec::from_iter(document.text.split_inclusive('\n')));
    let edits = crate::support::edits::between(&old_lines, &new_lines);
    for change in edits.iter().flat_map(|edit| edit.iter_changes(&old_lines, &new_lines)) {
        let line = change.value();
        let first = |from: usize| from + line.len() - line.trim_start().len();
        let evidence = match change.tag() {
            ChangeTag::Equal => None,
            ChangeTag::Delete => {
                let next =
                    before.secrets.get(before.secrets.partition_point(|secret| secret.value.span().start() < old_at));
                let secret =
                    next.map(|secret| secret.value.place()).filter(|place| place.span.start() < old_at + line.len());
                Some(('-', secret.unwrap_or_else(|| Place::new(old, first(old_at)..first(old_at)))))
            }
            // The reference or the variable that was written is the one value worth showing.
            ChangeTag::Insert => {
                let reference = references::find(line)
                    .into_iter()
                    .find(|found| found.default.is_none() && found.form != references::Form::Other);
                let variable = || {
                    let name = line.split('"').find(|word| variables.contains(word))?;
                    line.find(&format!("\"{name}\"")).map(|quote| quote + 1..quote + 1 + name.len())
                };
                let written = reference.map(|found| found.range).or_else(variable);
                let range =
                    written.map_or(first(new_at)..first(new_at), |found| new_at + found.start..new_at + found.end);
                Some(('+', Place::new(new, range)))
            }
        };
        if let Some((sign, place)) = evidence {
            let text = excerpt::of(&place, sign == '+', masker).map(|excerpt| excerpt.line).unwrap_or_default();
            shown += &format!("{sign}{:>4} | {}\n", place.position().line, text.trim_start_matches('…').trim_start());
        }
        old_at += if change.tag() == ChangeTag::Insert { 0 } else { line.len() };
        new_at += if change.tag() == ChangeTag::Delete { 0 } else { line.len() };
    }
    shown
}
