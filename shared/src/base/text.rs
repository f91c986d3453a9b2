//! Reading and writing people's words.

use email_address::{EmailAddress, Options};

use super::words::Part;
use crate::{Error, Result};

/// RFC 5321 §4.5.3.1.
const MAX_EMAIL_BYTES: usize = 254;

/// Lower case without accents, with each run of punctuation as one space. Apostrophes vanish, so that
/// O'Brien and OBrien are alike. Only Latin letters lose marks: other scripts would lose meaning.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for character in text.chars().flat_map(char::to_lowercase) {
        match character {
            '\'' | '’' | 'ʼ' | '\u{300}'..='\u{36f}' => {}
            'a'..='z' | '0'..='9' => folded.push(character),
            _ if !character.is_alphanumeric() => {
                if !folded.is_empty() && !folded.ends_with(' ') {
                    folded.push(' ');
                }
            }
            '\u{c0}'..='\u{24f}' | '\u{1e00}'..='\u{1eff}' => {
                folded.push_str(deunicode::deunicode_char(character).unwrap_or_default());
            }
            _ => folded.push(character),
        }
    }
    folded.truncate(folded.trim_end().len());
    folded
}

/// What two spellings of one name have in common.
pub fn name_key(name: &str) -> String {
    fold(name).replace(' ', "")
}

/// Whether the text holds every word of a query that is already folded.
pub fn has_words(text: &str, folded_query: &str) -> bool {
    let folded = fold(text);
    folded_query.split(' ').all(|word| folded.contains(word))
}

/// The words, with one space in place of each run of white space and control characters.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// A name or title as one tidy line. `what` names the field in the error.
pub fn line(what: &str, text: &str, most_characters: usize) -> Result<String> {
    let line = one_line(text);
    if !line.chars().any(char::is_alphanumeric) {
        return Err(Error::invalid(format!("The {what} needs at least one letter or digit.")));
    }
    if line.chars().count() > most_characters {
        return Err(Error::invalid(format!("The {what} is too long. Keep it to {most_characters} characters.")));
    }
    Ok(line)
}

/// Like [`line()`], for a field that may be left blank.
pub fn optional_line(what: &str, text: &str, most_characters: usize) -> Result<Option<String>> {
    (!text.trim().is_empty()).then(|| line(what, text, most_characters)).transpose()
}

/// What an edit puts in a field that may be empty: `None` leaves it, and blank text takes its value away.
pub fn edited<'a>(given: Option<&'a str>, is_cleared: bool, argument: &str) -> Result<Option<&'a str>> {
    match given {
        Some(_) if is_cleared => {
            let models = format!("{argument} is both given and in clear. Do one or the other.");
            Err(Error::invalid(Part::either(models, "This cannot be both set and removed.")).at(argument))
        }
        None if is_cleared => Ok(Some("")),
        given => Ok(given),
    }
}

/// A checked email address, in lower case.
pub fn email(text: &str) -> Result<String> {
    let address = text.trim().to_lowercase();
    if address.len() > MAX_EMAIL_BYTES {
        return Err(Error::invalid(format!("That is not an email address. One has at most {MAX_EMAIL_BYTES} bytes.")));
    }
    let options = Options::default().with_required_tld().without_display_text().without_domain_literal();
    if address.contains('"') || EmailAddress::parse_with_options(&address, options).is_err() {
        return Err(Error::invalid("That is not an email address. Write it as name@example.org."));
    }
    Ok(address)
}

/// A phone number's last nine digits, which are the same with or without a country code.
pub fn phone_key(phone: &str) -> String {
    let digits: String = phone.chars().filter(char::is_ascii_digit).collect();
    digits[digits.len().saturating_sub(9)..].to_owned()
}

/// Whether a word such as "Jr" follows a name, and is no part of the surname.
pub fn is_name_suffix(word: &str) -> bool {
    ["jr", "sr", "ii", "iii", "iv", "phd", "md", "esq"].contains(&name_key(word).as_str())
}

pub fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// "1 member", "3 members".
pub fn count(number: usize, noun: &str) -> String {
    match (number, noun) {
        (1, _) => format!("1 {noun}"),
        (_, "person") => format!("{number} people"),
        _ if noun.ends_with('s') => format!("{number} {noun}es"),
        _ => format!("{number} {noun}s"),
    }
}

/// The first few items, then how many more there are.
pub fn sample(items: impl ExactSizeIterator<Item = impl AsRef<str>>, most: usize) -> String {
    let left_out = items.len().saturating_sub(most);
    let shown = items.take(most).map(|item| item.as_ref().to_owned()).collect::<Vec<_>>().join(", ");
    if left_out == 0 { shown } else { format!("{shown} and {left_out} more") }
}

/// The candidate that `typed` most resembles, if it resembles any.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = name_key(&typed.chars().take(64).collect::<String>());
    let scored = candidates.into_iter().map(|name| (strsim::jaro_winkler(&typed, &name_key(name)), name));
    scored.filter(|(likeness, _)| *likeness >= 0.75).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}
