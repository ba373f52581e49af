//! The words from which a wallet's keys are derived.

use std::collections::HashSet;

use super::{Evidence, Hit, range_in};
use crate::support::words::{self, listed};

const ENDINGS: &[&str] = &[
    "mnemonic",
    "seed",
    "seedphrase",
    "mnemonicphrase",
    "recoveryphrase",
    "secretphrase",
    "walletphrase",
    "seedwords",
    "mnemonicwords",
    "recoverywords",
];

/// The whole of `text` as the value of `key`, or as `NAME=WORDS`.
pub fn find(key: Option<&str>, text: &str) -> Option<Hit> {
    const LONGEST: usize = 512;
    let text = Some(text).filter(|text| text.len() <= LONGEST)?;
    let (name, value) = text.split_once('=').or(key.zip(Some(text)))?;
    let value = value.trim().trim_matches(['"', '\'']);
    let is_named = || {
        let name = words::squashed(name);
        ENDINGS.iter().any(|ending| name.ends_with(ending))
    };
    (is_seed_phrase(value) && is_named()).then(|| Hit::new(range_in(text, value), Evidence::Name))
}

/// BIP-39's shape. A sentence has words that its list lacks, and the phrases of test wallets repeat one word.
fn is_seed_phrase(value: &str) -> bool {
    const NOT_LISTED: &str = "the and for your with from here words mnemonic recovery goes are not";
    const PUBLISHED: &[&str] = &["candy maple cake sugar", "myth like bonus scare", "bottom drive obey lake"];
    let words: Vec<&str> = value.split(' ').take(25).collect();
    let could_be_listed = |word: &&str| {
        (3..=8).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_lowercase()) && !listed(NOT_LISTED, word)
    };
    matches!(words.len(), 12 | 15 | 18 | 21 | 24)
        && words.iter().all(could_be_listed)
        && words.iter().collect::<HashSet<_>>().len() * 4 > words.len() * 3
        && !PUBLISHED.iter().any(|start| value.starts_with(start))
}
