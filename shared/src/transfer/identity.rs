//! What a person goes by, gathered from their records.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Result;
use crate::base::text;
use crate::club::members::details::Details;
use crate::club::roster::Member;
use crate::engine::pipeline::journal::Edit;
use crate::platform::store::{Key, Record};
use crate::supporter::Contact;
use crate::transfer::departed::Clue;
use crate::transfer::import::{FURTHER, split_source_key};
use crate::transfer::merge::KEPT_ASIDE;

/// All that a person has been called and reached by.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Identity {
    pub names: BTreeSet<String>,
    pub emails: BTreeSet<String>,
    pub phones: BTreeSet<String>,
    /// Addresses and federation numbers.
    pub phrases: BTreeSet<String>,
    /// What stands for their name in a list that has none.
    #[serde(default)]
    pub listed_as: BTreeSet<String>,
    /// What tells them from a namesake, by kind.
    #[serde(default)]
    pub facts: BTreeSet<(String, String)>,
}

impl Identity {
    pub fn of(member: &Member, details: Option<&Details>) -> Self {
        let mut person = Self::default();
        person.add_member(member);
        details.into_iter().for_each(|details| person.add_details(details));
        person
    }

    /// Adds both versions of the edited record, if it has one of the ids.
    pub fn add_edit(&mut self, edit: &Edit, ids: &[String]) -> Result<()> {
        let key = &edit.write.key;
        if !ids
            .iter()
            .any(|id| key.sort.strip_prefix(key.kind()).and_then(|rest| rest.strip_prefix('#')) == Some(id.as_str()))
        {
            return Ok(());
        }
        versions(edit).try_for_each(|document| self.add_record(key, serde_json::from_str(document)?))
    }

    /// Only the kinds that say who someone is add anything.
    pub fn add_record(&mut self, key: &Key, document: Value) -> Result<()> {
        match key.kind() {
            Member::KIND => self.add_member(&serde_json::from_value(document)?),
            Details::KIND => self.add_details(&serde_json::from_value(document)?),
            Contact::KIND => self.add_contact(&serde_json::from_value(document)?),
            _ => {}
        }
        Ok(())
    }

    pub fn add_member(&mut self, member: &Member) {
        // A parent whom an import knew only by address goes by it.
        if member.name.contains('@') { &mut self.listed_as } else { &mut self.names }.insert(member.name.clone());
        member.email.iter().for_each(|email| self.add(Clue::Email(email)));
        member.usa_fencing_id.iter().for_each(|number| self.add(Clue::FederationNumber(number)));
    }

    pub fn add_details(&mut self, details: &Details) {
        details.phone.iter().for_each(|phone| self.add(Clue::Phone(phone)));
        details.address.iter().for_each(|address| self.add(Clue::Address(address)));
        details.birthday.iter().for_each(|birthday| self.add_birthday(&birthday.to_string()));
        for (key, id) in &details.source_ids {
            self.add(Clue::Id { source: split_source_key(key).0, id });
        }
        for (field, values) in &details.custom {
            let Some(field) = field.strip_suffix(KEPT_ASIDE).or(field.strip_suffix(FURTHER)) else { continue };
            for value in values.split("; ") {
                match text::name_key(field).as_str() {
                    "name" => self.names.extend([value.to_owned()]),
                    "birthday" => self.add_birthday(value),
                    "address" => self.add(Clue::Address(value)),
                    "usafencingid" => self.add(Clue::FederationNumber(value)),
                    field if field.contains("mail") => self.add(Clue::Email(value)),
                    field if field.contains("phone") => self.add(Clue::Phone(value)),
                    _ => {}
                }
            }
        }
    }

    pub fn add_contact(&mut self, contact: &Contact) {
        self.names.extend(contact.details.name.clone());
        // A list of gifts may give only an address.
        self.listed_as.insert(String::new());
        contact.details.email.iter().for_each(|email| self.add(Clue::Email(email)));
        contact.details.phone.iter().for_each(|phone| self.add(Clue::Phone(phone)));
    }

    fn add_birthday(&mut self, written: &str) {
        let clue = written.parse().map(Clue::Birthday).ok().or_else(|| written.parse().map(Clue::BirthYear).ok());
        clue.into_iter().for_each(|clue| self.add(clue));
    }

    fn add(&mut self, clue: Clue<'_>) {
        self.facts.extend(clue.facts());
        match clue {
            Clue::Email(email) => self.emails.extend([email.to_lowercase()]),
            Clue::Phone(phone) => self.phones.extend([phone.to_owned()]),
            Clue::Address(phrase) | Clue::FederationNumber(phrase) => self.phrases.extend([phrase.to_owned()]),
            Clue::Birthday(_) | Clue::BirthYear(_) | Clue::Id { .. } => {}
        }
    }
}

/// The record before and after.
pub(super) fn versions(edit: &Edit) -> impl Iterator<Item = &str> {
    edit.before.as_deref().into_iter().chain(edit.write.document())
}
