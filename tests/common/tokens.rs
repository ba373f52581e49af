//! Credentials made at test time. The unit tests use this file too.

use std::sync::atomic::{AtomicU32, Ordering};

/// Letters and digits that look random. Made at test time, so that no committed file holds a credential.
pub fn random(length: usize) -> String {
    static SEED: AtomicU32 = AtomicU32::new(1);
    let alphabets: [&[u8]; 3] = [b"bdfhkmpqtwz", b"CGJLNRSVXZ", b"2579"];
    let mut state = SEED.fetch_add(1, Ordering::Relaxed);
    let pick = |index: usize| {
        state = state.wrapping_mul(1_103_515_245).wrapping_add(12_345);
        let alphabet = alphabets[index % 3];
        char::from(alphabet[(state >> 16) as usize % alphabet.len()])
    };
    (0..length).map(pick).collect()
}

pub fn github_token() -> String {
    format!("ghp_{}", random(36))
}
