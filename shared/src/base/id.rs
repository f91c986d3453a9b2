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

/// Splits random ids into about this many even spans, 32 at most, as the start of each one's first and last id.
pub(crate) fn spans(prefix: &str, count: usize) -> impl Iterator<Item = (String, String)> {
    let start = move |letter: u8| format!("{prefix}{}", char::from(letter));
    ALPHABET.chunks(ALPHABET.len().div_ceil(count)).map(move |span| (start(span[0]), start(span[span.len() - 1])))
}
