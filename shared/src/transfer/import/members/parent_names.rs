//! What stands where a parent's name should: one name, two, or a note.

use super::entry::MemberRow;
use super::{cells, words};
use crate::base::text;
use crate::formats::sheet::quoted;
use crate::transfer::import::Question;
use crate::transfer::import::report::Tally;
use crate::transfer::import::vocabulary::has_any_word;

const OF_NOTES: &str = "deceased dead died passed late see ask same as not contact unknown absent divorced separated \
    estranged sibling brother sister verstorben siehe wie kein decede decedee voir fallecido fallecida vease";

pub(super) enum Named {
    One(String),
    Two(String, String),
    /// It is a note, or the question is open.
    Nobody,
}

/// `has_room` is whether the row could take a second parent.
pub(super) fn read(written: &str, child: &MemberRow, number: u8, has_room: bool, tally: &mut Tally) -> Named {
    let is_role = |word: &str| word.starts_with('(') && word.ends_with(')') && words::is_kinship(word);
    let parts: Vec<&str> = written.split(' ').filter(|word| !is_role(word)).collect();
    let name = parts.join(" ");
    let couple = couple(&parts);
    let is_like_a_note = name.contains(['(', ':', '?']) || name.contains(" - ");
    if couple.is_none() && !is_like_a_note && !has_any_word(&text::fold(&name), OF_NOTES) {
        return Named::One(name);
    }
    let mut text = format!("The parent of {} is given as {}. What is that?", child.contact.name, quoted(written));
    let mut choices = Vec::new();
    if let Some((first, second)) = &couple {
        text = format!("{text} It may mean {first} and {second}.");
        choices.extend(has_room.then_some(("both", "Two parents, of whom the first pays")));
        choices.push(("first", "Two people: take the first"));
    }
    choices.extend([("note", "A note: keep it as a private field"), ("name", "One person's name")]);
    let question = Question::row(child.row, &format!("name-parent{number}"), text);
    let question = choices.into_iter().fold(question, |question, (value, label)| question.choice(value, label));
    match (tally.ask(question).as_deref(), couple) {
        (Some("both"), Some((first, second))) => Named::Two(first, second),
        (Some("first"), Some((first, _))) => Named::One(first),
        (Some("name"), _) => Named::One(name),
        _ => Named::Nobody,
    }
}

/// "Jane Oak" and "Bob Oak" for "Jane and Bob Oak".
fn couple(parts: &[&str]) -> Option<(String, String)> {
    let at = parts.iter().position(|word| cells::joins_names(word))?;
    match (&parts[..at], &parts[at + 1..]) {
        ([], _) | (_, []) => None,
        ([given], second @ [_, .., surname]) => Some((format!("{given} {surname}"), second.join(" "))),
        (first, second) => Some((first.join(" "), second.join(" "))),
    }
}
