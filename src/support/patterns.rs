//! An index of `*` patterns, so that a name meets only the few that could match it.

use std::collections::{BTreeMap, HashMap};

/// Values by the length of a literal text, and then by that text.
type ByText<T> = BTreeMap<usize, HashMap<String, Vec<T>>>;

/// Each pattern is filed under its literal start or its literal end, whichever is longer.
#[derive(Clone)]
pub struct PatternIndex<T> {
    starts: ByText<T>,
    ends: ByText<T>,
}

impl<T> Default for PatternIndex<T> {
    fn default() -> Self {
        Self { starts: ByText::new(), ends: ByText::new() }
    }
}

impl<T> PatternIndex<T> {
    pub fn add(&mut self, pattern: &str, value: T) {
        let (start, end) =
            (pattern.split('*').next().unwrap_or_default(), pattern.rsplit('*').next().unwrap_or_default());
        let (table, text) = if end.len() > start.len() { (&mut self.ends, end) } else { (&mut self.starts, start) };
        table.entry(text.len()).or_default().entry(text.to_owned()).or_default().push(value);
    }

    /// The values of all the patterns that match, and of some that do not.
    pub fn candidates<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a T> {
        let starts = self.starts.range(..=name.len()).filter_map(|(length, texts)| texts.get(name.get(..*length)?));
        let ends =
            self.ends.range(..=name.len()).filter_map(|(length, texts)| texts.get(name.get(name.len() - length..)?));
        starts.chain(ends).flatten()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_meets_the_patterns_that_start_or_end_like_it() {
        let mut index = PatternIndex::default();
        ["get_*", "*_note", "*", "get_note", "set_*", "*_page", "é*"]
            .into_iter()
            .for_each(|pattern| index.add(pattern, pattern));
        let found: std::collections::BTreeSet<_> = index.candidates("get_note").copied().collect();
        assert_eq!(Vec::from_iter(found), ["*", "*_note", "get_*", "get_note"]);
    }
}
