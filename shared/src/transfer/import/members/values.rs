//! The single values that a row can set in a member.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::entry::{Contact, MemberRow};
use super::memory::mark;
use crate::club::members::birthday::Birthday;
use crate::club::members::details::Details;
use crate::club::roster::{Member, Status, Waiver};

#[derive(Clone)]
pub(super) enum FieldValue {
    Name(String),
    Email(String),
    Phone(String),
    Birthday(Birthday),
    Address(String),
    Status(Status),
    Plan(String),
    Joined(Date),
    FencingId(String),
    Waiver(Date),
    Custom(String, String),
}

impl FieldValue {
    pub fn all_of(member: &Member, details: &Details) -> Vec<Self> {
        let fixed = [
            Some(Self::Name(member.name.clone())),
            member.email.clone().map(Self::Email),
            details.phone.clone().map(Self::Phone),
            details.birthday.map(Self::Birthday),
            details.address.clone().map(Self::Address),
            Some(Self::Status(member.membership.status)),
            member.membership.plan.clone().map(Self::Plan),
            Some(Self::Joined(member.joined)),
            member.usa_fencing_id.clone().map(Self::FencingId),
            member.waiver.map(|waiver| Self::Waiver(waiver.signed_on)),
        ];
        let custom = details.custom.iter().map(|(name, value)| Self::Custom(name.clone(), value.clone()));
        fixed.into_iter().flatten().chain(custom).collect()
    }

    pub fn label(&self) -> String {
        match self {
            Self::Name(_) => "Name",
            Self::Email(_) => "Email",
            Self::Phone(_) => "Phone",
            Self::Birthday(_) => "Birthday",
            Self::Address(_) => "Address",
            Self::Status(_) => "Status",
            Self::Plan(_) => "Membership type",
            Self::Joined(_) => "Joined",
            Self::FencingId(_) => "USA Fencing id",
            Self::Waiver(_) => "Waiver signed",
            Self::Custom(name, _) => name,
        }
        .to_owned()
    }

    /// The same for all values of one field. It is stored.
    pub fn key(&self) -> String {
        match self {
            Self::Name(_) => "name",
            Self::Email(_) => "email",
            Self::Phone(_) => "phone",
            Self::Birthday(_) => "birthday",
            Self::Address(_) => "address",
            Self::Status(_) => "status",
            Self::Plan(_) => "plan",
            Self::Joined(_) => "joined",
            Self::FencingId(_) => "fencing id",
            Self::Waiver(_) => "waiver",
            Self::Custom(name, _) => return mark(&name.to_lowercase()),
        }
        .to_owned()
    }

    pub fn text(&self) -> String {
        use FieldValue::*;
        match self {
            Name(text) | Email(text) | Phone(text) | Address(text) | Plan(text) | FencingId(text) | Custom(_, text) => {
                text.clone()
            }
            Birthday(born) => born.to_string(),
            Status(status) => status.name().to_owned(),
            Joined(date) | Waiver(date) => date.to_string(),
        }
    }

    pub fn set(self, member: &mut Member, details: &mut Details) {
        match self {
            Self::Name(name) => member.name = name,
            Self::Email(email) => member.email = Some(email),
            Self::Phone(phone) => details.phone = Some(phone),
            Self::Birthday(born) => details.birthday = Some(born),
            Self::Address(address) => details.address = Some(address),
            Self::Status(status) => member.membership.status = status,
            Self::Plan(plan) => member.membership.plan = Some(plan),
            Self::Joined(date) => member.joined = date,
            Self::FencingId(number) => member.usa_fencing_id = Some(number),
            Self::Waiver(date) => member.waiver = Some(Waiver::signed_on(date)),
            Self::Custom(name, value) => {
                let own = details.custom.keys().find(|own| own.eq_ignore_ascii_case(&name)).cloned();
                let is_exact = details.custom.contains_key(&name);
                details.custom.insert(own.filter(|_| !is_exact).unwrap_or(name), value);
            }
        }
    }
}

impl Contact {
    /// Without the name, which only some matches may correct.
    pub fn values(&self) -> impl Iterator<Item = FieldValue> {
        self.email.clone().map(FieldValue::Email).into_iter().chain(self.phone.clone().map(FieldValue::Phone))
    }
}

impl MemberRow {
    /// What it says, but for the name and for what tells less than the member's record does.
    pub fn values(&self, member: &Member, details: &Details) -> Vec<FieldValue> {
        let tells_less =
            |born: &Birthday| born.day().is_none() && details.birthday.is_some_and(|own| own.agrees_with(*born));
        let is_newer = |signed: &Date| member.waiver.is_none_or(|waiver| waiver.signed_on <= *signed);
        let fixed = [
            self.birthday.filter(|born| !tells_less(born)).map(FieldValue::Birthday),
            self.address.clone().map(FieldValue::Address),
            self.status.map(FieldValue::Status),
            self.plan.clone().map(FieldValue::Plan),
            self.joined.map(FieldValue::Joined),
            self.fencing_id.clone().map(FieldValue::FencingId),
            self.waiver.filter(is_newer).map(FieldValue::Waiver),
        ];
        // Two columns may have one heading.
        let mut custom = BTreeMap::<&String, Vec<&str>>::new();
        self.custom.iter().for_each(|(name, value)| custom.entry(name).or_default().push(value));
        let custom = custom.into_iter().map(|(name, values)| FieldValue::Custom(name.clone(), values.join("; ")));
        self.contact.values().chain(fixed.into_iter().flatten()).chain(custom).collect()
    }
}
