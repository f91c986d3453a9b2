//! A contact: the only record that says who a donor or member is.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Entity;
use crate::base::id::ContactId;
use crate::base::text;
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::platform::store::{Range, Record, Stored, Table};
use crate::{Error, Result};

const MAX_NAME_LENGTH: usize = 200;
const MAX_PHONE_LENGTH: usize = 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contact {
    pub id: ContactId,
    pub created_at: Timestamp,
    pub details: ContactDetails,
    pub erased: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ContactDetails {
    pub name: Option<String>,
    pub email: Option<String>,
    pub phone: Option<String>,
}

impl Record for Contact {
    const KIND: &'static str = "contact";
    const TABLE: Table = Table::Private;

    fn id(&self) -> String {
        self.id.to_string()
    }
}

impl Entity for Contact {
    const NOUN: &'static str = "contact";
    const ID_NAME: &'static str = "contact_id";
}

impl Contact {
    pub fn path(id: &str) -> String {
        format!("/admin/contacts/{id}")
    }

    /// What an admin's pages call them.
    pub fn label(&self) -> &str {
        let ContactDetails { name, email, phone } = &self.details;
        name.as_deref().or(email.as_deref()).or(phone.as_deref()).unwrap_or("Erased contact")
    }

    /// Those whose name, email address or phone number holds every word, by name.
    pub async fn search(organisation: &Reader, words: &str) -> Result<Vec<Self>> {
        let words = text::fold(words);
        let stored = organisation.list::<Self>(Range::all()).await?;
        let mut contacts: Vec<Self> = stored.into_iter().map(|contact| contact.value).collect();
        contacts.retain(|Self { details: ContactDetails { name, email, phone }, erased, .. }| {
            let known: Vec<String> =
                [name, email, phone].into_iter().flatten().map(|field| text::name_key(field)).collect();
            !erased && words.split_whitespace().all(|word| known.iter().any(|field| field.contains(word)))
        });
        contacts.sort_by_cached_key(|contact| (text::fold(contact.label()), contact.id.clone()));
        Ok(contacts)
    }

    /// The one contact with this name, email address or id.
    pub async fn named(organisation: &Reader, typed: &str) -> Result<Self> {
        let (typed, name_key) = (typed.trim().to_lowercase(), text::name_key(typed));
        let mut contacts = organisation.list::<Self>(Range::all()).await?;
        contacts.retain(|contact| {
            let ContactDetails { name, email, .. } = &contact.details;
            contact.id == typed
                || email.as_ref() == Some(&typed)
                || name.as_deref().is_some_and(|name| text::name_key(name) == name_key)
        });
        match (contacts.pop(), contacts.is_empty()) {
            (Some(only), true) => Ok(only.value),
            (Some(_), false) => Err(Error::invalid("Several contacts match that donor. Give the id from their page.")),
            (None, _) => {
                Err(Error::invalid("No contact has that name or email address. Add them under Contacts first."))
            }
        }
    }

    /// The record stays, empty, so that its donations and memberships still lead somewhere.
    pub fn erase(plan: &mut Plan, contact: &Stored<Self>) -> Result<()> {
        plan.no_undo("An erasure cannot be undone.");
        plan.touch(&contact.id);
        plan.save(Some(contact), &Self { details: ContactDetails::default(), erased: true, ..contact.value.clone() })
    }
}

impl ContactDetails {
    /// With what they lack taken from `other`.
    pub fn or(self, other: Self) -> Self {
        Self { name: self.name.or(other.name), email: self.email.or(other.email), phone: self.phone.or(other.phone) }
    }

    /// Enough to tell namesakes apart.
    pub fn in_a_line(&self) -> String {
        [&self.name, &self.email, &self.phone].into_iter().flatten().cloned().collect::<Vec<_>>().join(", ")
    }

    pub fn checked(self) -> Result<Self> {
        let email = self.email.filter(|email| !email.trim().is_empty());
        let details = Self {
            name: text::optional_line("name", &self.name.unwrap_or_default(), MAX_NAME_LENGTH)?,
            email: email.map(|email| text::email(&email).map_err(|error| error.at("email"))).transpose()?,
            phone: text::optional_line("phone number", &self.phone.unwrap_or_default(), MAX_PHONE_LENGTH)?,
        };
        if details == Self::default() {
            return Err(Error::invalid("A contact needs a name, an email address or a phone number."));
        }
        Ok(details)
    }
}
