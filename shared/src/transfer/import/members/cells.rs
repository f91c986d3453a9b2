//! What single cells of a member list hold.

use super::columns::CUSTOM_PREFIX;
use crate::base::text;
use crate::formats::sheet::quoted;
use crate::{Error, Result};

/// The name of the private field that a column fills.
pub(super) fn field_name(header: &[String], column: usize) -> String {
    let name = header[column].strip_prefix(CUSTOM_PREFIX).unwrap_or(&header[column]);
    let name: String = text::one_line(name).chars().take(60).collect();
    if name.is_empty() { format!("Column {}", column + 1) } else { name }
}

/// An id or a phone number, which a spreadsheet may have taken for a quantity.
pub(super) fn identifier(cell: &str, most_characters: usize) -> Result<String> {
    if cell.contains("E+") && cell.replace(',', ".").parse::<f64>().is_ok() {
        let advice = "Format the column as text in your spreadsheet, and type it again";
        return Err(Error::invalid(format!("{} has lost digits. {advice}.", quoted(cell))));
    }
    let whole = cell.strip_suffix(".0").filter(|whole| whole.bytes().all(|byte| byte.is_ascii_digit()));
    text::line("id or number", whole.unwrap_or(cell), most_characters)
}

/// An id, without the formatting that a spreadsheet gives a quantity: `100,900,001` is `100900001`.
pub(super) fn id(cell: &str, most_characters: usize) -> Result<String> {
    if cell == "NaN" || cell.starts_with('#') && cell.ends_with(['!', '?']) {
        return Err(Error::invalid(format!("{} is a spreadsheet's error, and no id.", quoted(cell))));
    }
    let narrow = |digit: char| char::from_digit(u32::from(digit).wrapping_sub('０'.into()), 10).unwrap_or(digit);
    let id: String = identifier(cell, most_characters)?.chars().map(narrow).collect();
    let groups: Vec<&str> = id.split([',', '.', ' ', '\'']).collect();
    let is_grouped = (1..=3).contains(&groups[0].len())
        && groups[1..].iter().all(|group| group.len() == 3)
        && groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
    Ok(if is_grouped { groups.concat() } else { id })
}

/// The email addresses or phone numbers in one cell. There is at least one.
pub(super) fn several(cell: &str, are_emails: bool) -> Vec<&str> {
    let separators: &[char] = if are_emails { &[';', ',', '\n', ' '] } else { &[';', ',', '\n', '|'] };
    let values = cell.split(":::").flat_map(|values| values.split(separators)).map(str::trim);
    let values: Vec<&str> = values.filter(|value| !value.is_empty()).collect();
    let is_one = values.is_empty() || are_emails && values.iter().any(|value| !value.contains('@'));
    if is_one { vec![cell] } else { values }
}

/// "Maya Chen" for "Chen, Maya", but nothing for "Sam Hill, Jr" or "Lars Holm, Pia Holm".
pub(super) fn given_name_first(name: &str) -> Option<String> {
    let (surname, given) = name.split_once(',').map(|(surname, given)| (surname.trim(), given.trim()))?;
    let are_two_people = surname.contains(' ') && last_word(surname) == last_word(given);
    let is_inverted = !given.contains(',') && !text::is_name_suffix(given) && !are_two_people;
    is_inverted.then(|| format!("{given} {surname}").trim().to_owned())
}

/// A name's last word but for "Jr" and the like, folded.
pub(super) fn last_word(name: &str) -> String {
    name.split(' ').rfind(|word| !text::is_name_suffix(word)).map(text::name_key).unwrap_or_default()
}

/// Whether a name such as "Lars & Pia Holm" is of several people.
pub(super) fn names_several(name: &str) -> bool {
    name.split(' ').any(joins_names)
}

pub(super) fn joins_names(word: &str) -> bool {
    ["&", "+", "/", "and", "und", "et"].contains(&word)
}

/// The items of `Adults; Youth`, `a ::: b` or `"Foil, advanced","Youth"`.
pub(super) fn split_list(cell: &str) -> Vec<String> {
    let mut items = Vec::new();
    let mut item = String::new();
    let mut in_quotes = false;
    let cell = cell.replace(":::", ";");
    let mut characters = cell.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '"' if in_quotes && characters.next_if_eq(&'"').is_some() => item.push('"'),
            '"' if in_quotes || item.trim().is_empty() => in_quotes = !in_quotes,
            ',' | ';' | '|' | '\n' if !in_quotes => items.push(std::mem::take(&mut item)),
            _ => item.push(character),
        }
    }
    items.push(item);
    items.iter().filter(|item| item.contains(char::is_alphanumeric)).map(|item| item.trim().to_owned()).collect()
}
