//! A contact: the only record that says who a donor or member is.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Entity;
use crate::pipeline::Plan;
use crate::store::{Record, Stored, Table};
use crate::{Error, Result, text};

const MAX_NAME_LENGTH: usize = 200;
const MAX_PHONE_LENGTH: usize = 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contact {
    pub id: String,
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
        self.id.clone()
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

    /// The record stays, empty, so that its donations and memberships still lead somewhere.
    pub fn erase(plan: &mut Plan, contact: &Stored<Self>) -> Result<()> {
        plan.no_undo("An erasure cannot be undone.");
        plan.touch(&contact.id);
        plan.save(Some(contact), &Self { details: ContactDetails::default(), erased: true, ..contact.value.clone() })
    }
}

impl ContactDetails {
    pub fn checked(self) -> Result<Self> {
        let given = |field: Option<String>| field.filter(|text| !text.trim().is_empty());
        let details = Self {
            name: given(self.name).map(|name| text::line("name", &name, MAX_NAME_LENGTH)).transpose()?,
            email: given(self.email).map(|email| text::email(&email)).transpose()?,
            phone: given(self.phone).map(|phone| text::line("phone number", &phone, MAX_PHONE_LENGTH)).transpose()?,
        };
        if details == Self::default() {
            return Err(Error::invalid("A contact needs a name, an email address or a phone number."));
        }
        Ok(details)
    }
}
