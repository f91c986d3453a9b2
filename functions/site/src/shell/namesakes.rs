//! Telling apart the members of a list who share their name with someone in the club.

use std::collections::HashMap;

use maud::{Markup, html};
use shared::club::roster::{Listed, Roster};

use super::people::{Person, tell_apart};

/// By id.
pub struct Namesakes(HashMap<String, String>);

impl Namesakes {
    pub fn among<'a>(roster: &'a Roster, listed: impl IntoIterator<Item = &'a Listed>) -> Self {
        let mut by_name: HashMap<&str, Vec<&Listed>> =
            listed.into_iter().map(|member| (member.folded_name.as_str(), Vec::new())).collect();
        for member in roster.members() {
            by_name.get_mut(member.folded_name.as_str()).into_iter().for_each(|namesakes| namesakes.push(member));
        }
        let shared = by_name.into_values().filter(|namesakes| namesakes.len() > 1).flatten();
        let mut people: Vec<_> = shared.map(|member| Person::member(member, roster)).collect();
        tell_apart(&mut people);
        Self(people.into_iter().map(|person| (person.id, person.details)).collect())
    }

    /// Nothing, for someone whose name is their own.
    pub fn hint(&self, member: &str) -> Markup {
        self.hint_or(member, None)
    }

    pub fn hint_or(&self, member: &str, otherwise: Option<&str>) -> Markup {
        html! { @if let Some(details) = self.0.get(member).map(String::as_str).or(otherwise) { span.hint { (details) } } }
    }
}
