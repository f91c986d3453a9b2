//! Seeded fuzzing. Each input is a good one, damaged a little.
//!
//! `FUZZ_INPUTS` is how many the slowest tests try; the quicker ones try a multiple of it.

use std::panic::AssertUnwindSafe;

use fastrand::Rng;
use futures_util::FutureExt;
use shared::base::error::Kind;

/// What means something to one parser or another, with bars between.
const PIECES: &str = "0|1|9|00|-1|65536|4294967296|99999999999999999999|1e308|NaN|.|,|;|:|-|+|'|\"|(|=| |\t|\n|\r|\0|\
    \u{a0}|\u{202e}|\u{feff}|é|İ|。|🤺|€|/|//|\\|..|?|#|@|%2e|%00|[|]|:81|.evil.example|localhost|javascript:|{|}|{{|}}|\
    <|>|</|&|&#0;|&amp;|<![CDATA[|pm|Z|May";

/// One to three cuts, insertions, repeats or changed bytes.
pub fn damaged(random: &mut Rng, good: impl AsRef<[u8]>) -> Vec<u8> {
    let (mut bytes, pieces) = (good.as_ref().to_vec(), Vec::from_iter(PIECES.split('|')));
    for _ in 0..random.usize(1..=3) {
        let start = random.usize(..=bytes.len());
        let end = bytes.len().min(start + random.usize(1..12));
        let piece = pieces[random.usize(..pieces.len())].as_bytes().to_vec();
        let (end, put) = match random.u8(..10) {
            0..4 => (start, piece),
            4..6 => (end, piece),
            6 => (end, Vec::new()),
            7 => (start, bytes[start..end].repeat(random.usize(1..4))),
            _ => (bytes.len().min(start + 1), vec![random.u8(..)]),
        };
        bytes.splice(start..end, put);
    }
    bytes
}

pub fn one_damaged(random: &mut Rng, good: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let chosen = &good[random.usize(..good.len())];
    damaged(random, chosen)
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub fn inputs() -> usize {
    std::env::var("FUZZ_INPUTS").map_or(30, |inputs| inputs.parse().unwrap())
}

/// `accepts` asserts what must hold of an input, and says whether the parser took it. Some inputs must be taken and
/// some refused, or the assertions have had nothing to judge.
pub async fn fuzz(
    what: &str,
    multiple: usize,
    mut input: impl FnMut(&mut Rng) -> Vec<u8>,
    mut accepts: impl AsyncFnMut(&[u8]) -> bool,
) {
    let tried = multiple * inputs();
    let (mut random, mut accepted) = (Rng::with_seed(1), 0);
    for _ in 0..tried {
        let input = input(&mut random);
        let outcome = AssertUnwindSafe(accepts(&input)).catch_unwind().await;
        accepted += usize::from(outcome.unwrap_or_else(|_| panic!("failed on b\"{}\"", input.escape_ascii())));
    }
    println!("{what}: {tried} inputs tried, {accepted} accepted");
    assert!(0 < accepted && accepted < tried);
}

/// A refusal must be the input's fault, and not ours.
pub fn taken<T>(outcome: shared::Result<T>) -> Option<T> {
    outcome.inspect_err(|error| assert!(matches!(error.kind, Kind::Invalid | Kind::TooLarge), "{error}")).ok()
}
