//! What a person goes by, gathered from their records.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::text;
use crate::club::members::details::Details;
use crate::club::roster::Member;
use crate::engine::action::Reader;
use crate::engine::pipeline::journal::Edit;
use crate::platform::store::Range;
use crate::supporter::Contact;
use crate::transfer::import::FURTHER;
use crate::transfer::merge::KEPT_ASIDE;

/// All that a person has been called and reached by.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Identity {
    pub names: BTreeSet<String>,
    pub emails: BTreeSet<String>,
    pub phones: BTreeSet<String>,
    /// Addresses and federation numbers.
    pub phrases: BTreeSet<String>,
}

impl Identity {
    /// That of all the tenant's other people together.
    pub async fn of_all_but(tenant: &Reader, ids: &[String]) -> Result<Self> {
        let (roster, details, contacts) = tokio::try_join!(
            tenant.roster(),
            tenant.list::<Details>(Range::all()),
            tenant.list::<Contact>(Range::all())
        )?;
        let is_other = |id: &str| ids.iter().all(|own| own != id);
        let mut others = Self::default();
        roster.members().filter(|other| is_other(&other.id)).for_each(|other| others.add_member(other));
        details.iter().filter(|other| is_other(&other.member)).for_each(|other| others.add_details(other));
        contacts.iter().filter(|other| is_other(&other.id)).for_each(|other| others.add_contact(other));
        Ok(others)
    }

    /// Adds both versions of the edited record, if it has one of the ids.
    pub fn add_edit(&mut self, edit: &Edit, ids: &[String]) -> Result<()> {
        let (key, is_theirs) = (&edit.write.key, |id: &str| ids.iter().any(|own| own == id));
        for document in versions(edit) {
            if key.id_as::<Member>().is_some_and(is_theirs) {
                self.add_member(&serde_json::from_str(document)?);
            } else if key.id_as::<Details>().is_some_and(is_theirs) {
                self.add_details(&serde_json::from_str(document)?);
            } else if key.id_as::<Contact>().is_some_and(is_theirs) {
                self.add_contact(&serde_json::from_str(document)?);
            }
        }
        Ok(())
    }

    pub fn add_member(&mut self, member: &Member) {
        // A parent whom an import knew only by address goes by it.
        self.names.extend(Some(member.name.clone()).filter(|name| !name.contains('@')));
        self.emails.extend(member.email.clone());
        self.phrases.extend(member.usa_fencing_id.clone());
    }

    pub fn add_details(&mut self, details: &Details) {
        self.phones.extend(details.phone.clone());
        self.phrases.extend(details.address.clone());
        for (field, values) in &details.custom {
            let values = values.split("; ").map(str::to_owned);
            match field.strip_suffix(KEPT_ASIDE).or(field.strip_suffix(FURTHER)).map(text::name_key).as_deref() {
                Some("name") => self.names.extend(values),
                Some("address" | "usafencingid") => self.phrases.extend(values),
                Some(field) if field.contains("mail") => self.emails.extend(values.map(|email| email.to_lowercase())),
                Some(field) if field.contains("phone") => self.phones.extend(values),
                _ => {}
            }
        }
    }

    pub fn add_contact(&mut self, contact: &Contact) {
        self.names.extend(contact.details.name.clone());
        self.emails.extend(contact.details.email.clone());
        self.phones.extend(contact.details.phone.clone());
    }
}

/// The record before and after.
pub(super) fn versions(edit: &Edit) -> impl Iterator<Item = &str> {
    edit.before.as_deref().into_iter().chain(edit.write.document())
}
