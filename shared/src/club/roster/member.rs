//! The member record. It holds nothing private: the members subject keeps that apart.

use std::collections::BTreeSet;

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Facts, FamilyLink};
use crate::base::id::{GroupId, MemberId};
use crate::club::roster::naming::Named;
use crate::engine::pipeline::deeds::{Deed, Judged};
use crate::engine::pipeline::mention::mention;
use crate::platform::store::{FIRST_FORMAT, Migration, Record};

/// Empty fields are left out of the store, where a roster's size is what a cold start pays for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Member {
    pub id: MemberId,
    pub name: String,
    /// Not an identity: families share one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub groups: BTreeSet<GroupId>,
    pub membership: Membership,
    pub joined: Date,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_checkin: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usa_fencing_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiver: Option<Waiver>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub family: Vec<FamilyLink>,
    /// Derived from the birthday, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub under_age: Option<bool>,
    /// Those of the duplicates that were merged into them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub former_ids: Vec<MemberId>,
    #[serde(flatten)]
    pub facts: Facts,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Membership {
    pub status: Status,
    /// The name of the member's plan.
    #[serde(rename = "type")]
    pub plan: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Active,
    Trial,
    Paused,
    Lapsed,
    Cancelled,
    Inactive,
    // Someone on record who does not fence here, such as a parent.
    Contact,
}

impl Status {
    pub const ALL: [Self; 7] =
        [Self::Active, Self::Trial, Self::Paused, Self::Lapsed, Self::Cancelled, Self::Inactive, Self::Contact];

    pub fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Trial => "trial",
            Self::Paused => "paused",
            Self::Lapsed => "lapsed",
            Self::Cancelled => "cancelled",
            Self::Inactive => "inactive",
            Self::Contact => "contact",
        }
    }

    pub fn has_left(self) -> bool {
        matches!(self, Self::Lapsed | Self::Cancelled | Self::Inactive)
    }

    pub fn is_current(self) -> bool {
        matches!(self, Self::Active | Self::Trial)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Waiver {
    pub signed_on: Date,
    pub valid_until: Date,
}

impl Waiver {
    /// A waiver holds for a year.
    pub fn signed_on(date: Date) -> Self {
        Self { signed_on: date, valid_until: date.saturating_add(1.year()).saturating_sub(1.day()) }
    }
}

impl Member {
    /// The name, for a plan's summary.
    pub fn mention(&self) -> String {
        mention(&self.id, &self.name)
    }

    /// Their own, and those of the duplicates that were merged into them.
    pub fn ids(&self) -> impl Iterator<Item = &MemberId> {
        [&self.id].into_iter().chain(&self.former_ids)
    }

    /// Someone with a guardian and no birthday counts as a minor.
    pub fn is_minor(&self) -> bool {
        self.under_age.unwrap_or_else(|| self.guardians().next().is_some())
    }

    pub fn lacks_guardian(&self) -> bool {
        self.is_minor() && self.guardians().next().is_none()
    }

    pub fn guardians(&self) -> impl Iterator<Item = &FamilyLink> {
        self.family.iter().filter(|link| link.relationship.is_guardian())
    }

    /// The id of whoever gets this member's invoices.
    pub fn payer(&self) -> &MemberId {
        self.family.iter().find(|link| link.pays).map_or(&self.id, |link| &link.person)
    }

    pub fn has_waiver_on(&self, date: Date) -> bool {
        self.waiver.is_some_and(|waiver| (waiver.signed_on..=waiver.valid_until).contains(&date))
    }
}

impl Record for Member {
    const KIND: &'static str = "roster#member";
    const MIGRATIONS: &'static [Migration] = &[Migration::adding_fields(2)];

    fn id(&self) -> String {
        self.id.to_string()
    }

    fn format(&self) -> u32 {
        if self.former_ids.is_empty() { FIRST_FORMAT } else { 2 }
    }
}

impl Judged for Member {
    fn deeds(before: Option<&Self>, after: Option<&Self>, _: Date) -> Vec<Deed> {
        let duties = |member: Option<&Self>| {
            let links = member.into_iter().flat_map(|member| &member.family);
            let duties =
                links.map(|link| (link.person.clone(), [link.relationship.is_guardian(), link.pays, link.gets_mail]));
            BTreeSet::from_iter(duties.filter(|(_, duties)| duties.contains(&true)))
        };
        let edit = before.zip(after);
        let redirects = edit.is_some_and(|(old, new)| old.email != new.email) || duties(before) != duties(after);
        let statuses = edit.map(|(old, new)| (old.membership.status, new.membership.status));
        let leaves = statuses.is_some_and(|(old, new)| old != new && new.has_left());
        Vec::from_iter(redirects.then_some(Deed::Redirects).into_iter().chain(leaves.then_some(Deed::Ends)))
    }
}

impl Named for Member {
    fn id(&self) -> &str {
        &self.id
    }

    fn name(&self) -> &str {
        &self.name
    }
}
