//! Where the words, addresses, dates and ids of a text are.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::base::text;

pub(super) type Span = Range<usize>;

/// Mentions, ids, invoice numbers, dates and amounts.
static FIXED: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let patterns = [
        r"\x01[^\x03]*\x03",
        r"\b[a-z]{3}_[0-9a-z]{10}\b|\b[a-z]{2,3}_[A-Za-z]*\d\w{8,}",
        r"\bINV-\d+",
        r"\b\d{4}-\d\d-\d\d(T[\d:]+)?\b|\b\d\d?[./]\d\d?[./]\d{4}\b",
        r"[$€£¥] ?\d[\d,.]*",
    ];
    Regex::new(&patterns.join("|")).ok()
});

/// What no erasure may alter, in order.
pub(super) fn fixed(text: &str) -> Vec<Span> {
    FIXED.iter().flat_map(|pattern| pattern.find_iter(text)).map(|found| found.range()).collect()
}

/// `ordered` spans do not overlap each other.
pub(super) fn meets_any(ordered: &[Span], span: &Span) -> bool {
    let next = ordered.partition_point(|other| other.end <= span.start);
    ordered.get(next).is_some_and(|other| other.start < span.end)
}

pub(super) fn words(text: &str) -> Vec<Span> {
    runs(text, |character| {
        character.is_alphanumeric() && character != 'ʼ' || ('\u{300}'..='\u{36f}').contains(&character)
    })
}

pub(super) fn folded_words(phrase: &str) -> Vec<String> {
    let folded = words(phrase).into_iter().map(|span| text::fold(&phrase[span]));
    folded.filter(|word| !word.is_empty()).collect()
}

pub(super) fn email_addresses(text: &str) -> Vec<Span> {
    let runs = runs(text, |character| character.is_alphanumeric() || "@._%+-'".contains(character));
    let trimmed = runs.into_iter().filter(|run| text[run.clone()].contains('@')).map(|run| {
        let start = run.end - text[run.clone()].trim_start_matches(['\'', '.']).len();
        start..start + text[start..run.end].trim_end_matches(['\'', '.', '-']).len()
    });
    trimmed.collect()
}

/// Words on two lines are a name that was wrapped, unless the lines look like rows of a table or a list of names:
/// the end of "Leo Chen" and the start of "Maya Patel" are not "Chen Maya".
pub(super) fn crosses_rows(text: &str, name: &Span) -> bool {
    const SEPARATORS: [char; 5] = [',', ';', '\t', '|', '"'];
    let inside = &text[name.clone()];
    if !inside.contains('\n') {
        return false;
    }
    let before = text[..name.start].rsplit('\n').next().unwrap_or_default();
    let after = text[name.end..].lines().next().unwrap_or_default();
    let is_name = |word: Option<&str>| word.is_some_and(|word| word.starts_with(char::is_uppercase));
    let is_list = is_name(before.split_whitespace().next_back())
        && is_name(after.trim_start_matches(',').split_whitespace().next());
    let is_table = before.ends_with(SEPARATORS) && after.starts_with(SEPARATORS);
    is_list || is_table || inside.contains(SEPARATORS) || inside.matches('\n').count() > 1
}

/// The longest runs of characters that belong.
fn runs(text: &str, belongs: fn(char) -> bool) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    for (start, character) in text.char_indices().filter(|(_, character)| belongs(*character)) {
        match spans.last_mut() {
            Some(span) if span.end == start => span.end += character.len_utf8(),
            _ => spans.push(start..start + character.len_utf8()),
        }
    }
    spans
}
