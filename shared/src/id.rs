//! Record ids: a prefix that names the kind, and ten random characters.

/// Crockford's base 32, in sort order.
pub const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const LENGTH: usize = 10;

pub fn random(prefix: &str) -> String {
    from_bytes(prefix, &rand::random::<[u8; LENGTH]>())
}

pub(crate) fn from_bytes(prefix: &str, bytes: &[u8]) -> String {
    let tail = bytes.iter().take(LENGTH).map(|byte| char::from(ALPHABET[usize::from(byte % 32)]));
    prefix.chars().chain(tail).collect()
}
