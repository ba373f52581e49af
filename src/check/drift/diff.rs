//! Showing a change in a few lines. What comes in is already masked, since a secret that is cut cannot be.

use serde_json::Value;
use similar::DiffTag;

const CONTEXT_WORDS: usize = 4;
const MOST_EDITS: usize = 6;
const LONGEST_RUN: usize = 200;
const LONGEST_CONTEXT: usize = 60;
/// Diffing is quadratic, so a longer stretch of changed text shows as replaced whole.
const MOST_WORDS: usize = 600;
const MOST_LINES: usize = 8;

/// The edits between two texts, marked as `git diff --word-diff` marks them, with a few words around each.
pub fn words(old: &str, new: &str) -> String {
    let (old, new): (Vec<_>, Vec<_>) = (old.split_whitespace().collect(), new.split_whitespace().collect());
    let edits = edits(&old, &new);
    let (Some((_, first)), Some((_, last))) = (edits.first(), edits.iter().take(MOST_EDITS).next_back()) else {
        return "only the spacing differs".to_owned();
    };
    let mut parts = vec![tail(&new[..first.start])];
    let mut from = first.start;
    for (removed, added) in edits.iter().take(MOST_EDITS) {
        let between = &new[from..added.start];
        parts.push(match between.len() > 2 * CONTEXT_WORDS {
            true => format!("{}{}", head(between), tail(between).trim_start_matches('…')),
            false => clipped(&between.join(" "), 2 * LONGEST_CONTEXT),
        });
        parts.push(marked(&old[removed.clone()].join(" "), &new[added.clone()].join(" ")));
        from = added.end;
    }
    parts.push(match edits.len().saturating_sub(MOST_EDITS) {
        0 => head(&new[last.end..]),
        more => format!("… and {}", crate::support::phrases::count(more, "more edit")),
    });
    parts.retain(|part| !part.is_empty());
    parts.join(" ")
}

type Edit = (std::ops::Range<usize>, std::ops::Range<usize>);

fn edits(old: &[&str], new: &[&str]) -> Vec<Edit> {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (removed, added) = (start..old.len() - end, start..new.len() - end);
    if removed.len() + added.len() > MOST_WORDS {
        return vec![(removed, added)];
    }
    let operations = crate::support::edits::between(&old[removed], &new[added]);
    let moved = |range: std::ops::Range<usize>| start + range.start..start + range.end;
    let changed = operations.iter().filter(|operation| operation.tag() != DiffTag::Equal);
    let mut edits: Vec<Edit> =
        changed.map(|operation| (moved(operation.old_range()), moved(operation.new_range()))).collect();
    // One word that two sentences happen to share would chop their diff into confetti.
    edits.dedup_by(|next, kept| {
        let joins = next.1.start <= kept.1.end + 1 && next.0.start <= kept.0.end + 1;
        if joins {
            (kept.0.end, kept.1.end) = (next.0.end.max(kept.0.end), next.1.end.max(kept.1.end));
        }
        joins
    });
    edits
}

fn head(words: &[&str]) -> String {
    let kept = clipped(&words[..words.len().min(CONTEXT_WORDS)].join(" "), LONGEST_CONTEXT);
    if words.len() > CONTEXT_WORDS { format!("{kept} …") } else { kept }
}

fn tail(words: &[&str]) -> String {
    let kept = clipped(&words[words.len().saturating_sub(CONTEXT_WORDS)..].join(" "), LONGEST_CONTEXT);
    if words.len() > CONTEXT_WORDS { format!("… {kept}") } else { kept }
}

fn clipped(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

fn marked(removed: &str, added: &str) -> String {
    let run = |open, text: &str, close| match text {
        "" => String::new(),
        _ => format!("{open}{}{close}", clipped(text, LONGEST_RUN)),
    };
    run("[-", removed, "-]") + &run("{+", added, "+}")
}

/// The differences between JSON values, one line for each leaf.
#[derive(Default)]
pub struct Lines {
    lines: Vec<String>,
    left_out: usize,
}

impl Lines {
    pub fn add(&mut self, path: &str, old: Option<&Value>, new: Option<&Value>) {
        match (old, new) {
            (Some(Value::Object(old)), Some(Value::Object(new))) => {
                for key in new.keys().chain(old.keys().filter(|key| !new.contains_key(*key))) {
                    let path = clipped(&format!("{path}.{key}"), LONGEST_RUN);
                    self.add(&path, old.get(key), new.get(key));
                }
            }
            _ if same(old, new) => {}
            _ if self.lines.len() == MOST_LINES => self.left_out += 1,
            (Some(Value::String(old)), Some(Value::String(new))) => {
                self.lines.push(format!("{path}: {}", words(old, new)));
            }
            _ => self.lines.push(format!("{path}: {}", words(&spelled(old), &spelled(new)))),
        }
    }

    pub fn finish(mut self) -> Vec<String> {
        let more = (self.left_out > 0)
            .then(|| format!("and {}", crate::support::phrases::count(self.left_out, "more change")));
        self.lines.extend(more);
        self.lines
    }
}

/// On one line, with spaces for a word diff to cut at.
fn spelled(value: Option<&Value>) -> String {
    match value {
        None => String::new(),
        Some(Value::String(text)) if !text.trim().is_empty() => text.clone(),
        Some(value) => format!("{value:#}"),
    }
}

/// Equal as canonical JSON, in which `1.0` is `1`.
pub fn same(old: Option<&Value>, new: Option<&Value>) -> bool {
    old == new || old.map(crate::support::fingerprint::of_json) == new.map(crate::support::fingerprint::of_json)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn marks_the_changed_words_in_their_context() {
        assert_eq!(words("Lists open deals.", "Lists all deals."), "Lists [-open-]{+all+} deals.");
        assert_eq!(words("a b c d e f g", "a b c d e f g h i"), "… d e f g {+h i+}");
        assert_eq!(words("x a b c d e f g h i y", "a b c d e f g h i"), "[-x-] a b c d … f g h i [-y-]");
        assert_eq!(words("a  b", "a\nb"), "only the spacing differs");
    }

    #[test]
    fn a_long_rewrite_stays_short() {
        let text = |prefix: &str| (0..20_000).map(|number| format!("{prefix}{number} ")).collect::<String>();
        assert!(words(&text("é"), &text("ü")).chars().count() < 2 * LONGEST_RUN + 20);
    }

    #[test]
    fn a_schema_shows_by_its_leaves() {
        let mut lines = Lines::default();
        let old = json!({"properties": {"limit": {"maximum": 10.0}}, "required": ["a"]});
        let new = json!({"properties": {"limit": {"maximum": 10}, "to": {"type": "string"}}});
        lines.add("inputSchema", Some(&old), Some(&new));
        assert_eq!(
            lines.finish(),
            [r#"inputSchema.properties.to: {+{ "type": "string" }+}"#, r#"inputSchema.required: [-[ "a" ]-]"#]
        );
    }

    proptest::proptest! {
        #[test]
        fn any_new_word_is_marked(old in "[a-c ]{0,40}", before in "[a-c ]{0,6}", after in "[a-c ]{0,6}") {
            let shown = words(&old, &format!("{before} z {after}"));
            let marked = shown.split("{+").skip(1).any(|run| run.split("+}").next().unwrap().contains('z'));
            proptest::prop_assert!(marked, "{}", shown);
        }
    }
}
