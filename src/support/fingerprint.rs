//! SHA-256 digests that identify definitions and findings.

use sha2::{Digest, Sha256};

pub fn hex(bytes: &[u8]) -> String {
    as_hex(&Sha256::digest(bytes))
}

pub fn as_hex(digest: &[u8]) -> String {
    let digit = |nibble: u8| char::from(b"0123456789abcdef"[usize::from(nibble)]);
    digest.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect()
}

/// Over the value's canonical form (RFC 8785).
pub fn of_json(value: &serde_json::Value) -> String {
    format!("sha256:{}", hex(&serde_json_canonicalizer::to_vec(value).unwrap_or_default()))
}

/// Of a capture's whole list, from its tools' fingerprints. Their order does not count.
pub fn of_list(mut tools: Vec<&str>) -> String {
    tools.sort_unstable();
    of_json(&tools.into())
}
