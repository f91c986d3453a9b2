//! Recognising an email address or phone number in text that agents can read.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::{Error, Result};

const SHORTEST_PHONE: usize = 7;
/// Fewer digits in one piece are more likely an amount, such as "1000000 steps".
const SHORTEST_UNBROKEN_PHONE: usize = 9;
/// What a name holds beside years, as in "2026-27 2027-28".
const MOST_DIGITS_BESIDE_YEARS: usize = 4;

static EMAIL: LazyLock<Regex> = LazyLock::new(|| pattern(r"[^\s@]@[^\s@]+\.[A-Za-z]{2}"));
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let (year, day) = (r"(19|20)\d\d", r"(0?[1-9]|[12]\d|3[01])");
    pattern(&format!(r"\b({year}[-/.]{day}[-/.]{day}|{day}[-/.]{day}[-/.]{year})\b"))
});
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"[+(]?\d([-\s()./_]{0,3}\d)*"));

pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is fixed, and valid")
}

pub(crate) fn holds_contact_details(text: &str) -> bool {
    // Full-width digits and typographic dashes are as good to a reader as plain ones.
    let text = deunicode::deunicode(text);
    if text.contains('@') && EMAIL.is_match(&text) {
        return true;
    }
    text.bytes().filter(u8::is_ascii_digit).count() >= SHORTEST_PHONE
        && NUMBER.find_iter(&DATE.replace_all(&text, ",")).any(|number| is_phone(number.as_str()))
}

fn is_phone(number: &str) -> bool {
    let groups: Vec<&str> = number.split(|c: char| !c.is_ascii_digit()).filter(|group| !group.is_empty()).collect();
    let is_year = |group: &str| group.len() == 4 && (group.starts_with("19") || group.starts_with("20"));
    let digits: usize = groups.iter().map(|group| group.len()).sum();
    let beside_years: usize = groups.iter().filter(|group| !is_year(group)).map(|group| group.len()).sum();
    if number.starts_with('+') {
        digits >= SHORTEST_PHONE
    } else if groups.len() == 1 || (number.trim_start_matches('(').starts_with('0') && digits > SHORTEST_PHONE + 1) {
        digits >= SHORTEST_UNBROKEN_PHONE
    } else {
        digits >= SHORTEST_PHONE && beside_years > MOST_DIGITS_BESIDE_YEARS
    }
}

/// For text that the tools will return. `what` names the field in the error.
pub fn refuse_contact_details(what: &str, text: &str) -> Result<()> {
    if holds_contact_details(text) {
        return Err(Error::invalid(format!(
            "The {what} looks as if it holds an email address or phone number, and AI agents can read it. Take that part out."
        )));
    }
    Ok(())
}
