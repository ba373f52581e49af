//! Finding the long unbroken runs in which a token or base64 could stand.

use std::ops::Range;

/// The first run from `at` on of at least `shortest` bytes that all belong. It looks at the far end of each stretch
/// first, and so passes over most of ordinary text unseen.
pub fn next(bytes: &[u8], mut at: usize, shortest: usize, belongs: impl Fn(&u8) -> bool) -> Option<Range<usize>> {
    while let Some(outsider) = bytes.get(at..at + shortest)?.iter().rposition(|byte| !belongs(byte)) {
        at += outsider + 1;
    }
    Some(at..at + shortest + bytes[at + shortest..].iter().take_while(|byte| belongs(byte)).count())
}

#[cfg(test)]
mod tests {
    proptest::proptest! {
        #[test]
        fn it_finds_what_a_split_finds(text in "[ab ]{0,40}", shortest in 1..6_usize) {
            let next = |at| super::next(text.as_bytes(), at, shortest, |byte| *byte != b' ');
            let found: Vec<&str> = std::iter::successors(next(0), |run| next(run.end)).map(|run| &text[run]).collect();
            assert_eq!(found, Vec::from_iter(text.split(' ').filter(|run| run.len() >= shortest)));
        }
    }
}
