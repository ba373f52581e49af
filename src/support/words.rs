//! Splitting names into words, and matching them.

/// The lower-case words of a name in any case style: `getHTTPStatus2` gives `get`, `http`, `status`, `2`.
pub fn split(name: &str) -> Vec<String> {
    pieces(name).into_iter().map(str::to_lowercase).collect()
}

/// The same words as [`split`], as they are spelled in `name`.
pub fn pieces(name: &str) -> Vec<&str> {
    let mut found = Vec::new();
    for run in name.split(|character: char| !character.is_alphanumeric()).filter(|run| !run.is_empty()) {
        let mut start = 0;
        let mut previous = None::<char>;
        for (at, current) in run.char_indices() {
            let rest = &run[at + current.len_utf8()..];
            // The lone `s` of `listURLs` is a plural, not the start of a word.
            let plural = rest.strip_prefix('s').is_some_and(|after| !after.starts_with(char::is_lowercase));
            let opens_word = rest.starts_with(char::is_lowercase) && !plural;
            let boundary = previous.is_some_and(|previous| {
                previous.is_numeric() != current.is_numeric()
                    || current.is_uppercase() && (previous.is_lowercase() || opens_word)
            });
            if boundary {
                found.push(&run[start..at]);
                start = at;
            }
            previous = Some(current);
        }
        found.push(&run[start..]);
    }
    found
}

/// Whether `word` is one of the space-separated words of `list`.
pub fn listed(list: &str, word: &str) -> bool {
    let apart = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_whitespace);
    let bytes = list.as_bytes();
    let Some(first) = word.bytes().next() else { return false };
    memchr::memchr_iter(first, bytes).any(|at| {
        apart(at.checked_sub(1).map(|before| &bytes[before]))
            && apart(bytes.get(at + word.len()))
            && bytes[at..].starts_with(word.as_bytes())
    })
}

/// Whether `text` fits a pattern in which `*` stands for anything.
pub fn matches_wildcard(pattern: &str, text: &str) -> bool {
    let Some((first, others)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = others.rsplit_once('*').unwrap_or(("", others));
    let between = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    between
        .and_then(|between| middle.split('*').try_fold(between, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

/// A name in any case style as one run of lower-case letters and digits.
pub fn squashed(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_every_case_style() {
        assert_eq!(split("getHTTPStatus2"), ["get", "http", "status", "2"]);
        assert_eq!(split("API-delete_a.block"), ["api", "delete", "a", "block"]);
        assert_eq!(split("listURLsByOwner"), ["list", "urls", "by", "owner"]);
    }

    #[test]
    fn a_star_stands_for_any_run() {
        let matches = |pattern| matches_wildcard(pattern, "send_mail");
        assert!(["*", "send_*", "*_mail", "s*d*l", "send_mail*"].into_iter().all(matches));
        assert!(!["mail*", "*send", "send_mail*l", "s*x*l"].into_iter().any(matches));
    }

    #[test]
    fn lists_hold_whole_words() {
        assert!(listed("one two\n three", "three"));
        assert!(!listed("one two", "on") && !listed("one two", ""));
    }
}
