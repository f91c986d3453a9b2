//! Links between members of a family. Each stands on both members' records.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Member;
use crate::base::id::MemberId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FamilyLink {
    pub person: MemberId,
    /// What `person` is to the member who holds the link.
    pub relationship: Relationship,
    /// `person` gets the member's invoices.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pays: bool,
    /// `person` gets a copy of the member's mail.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub gets_mail: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Relationship {
    Parent,
    Guardian,
    Child,
    Sibling,
    Spouse,
    Other,
}

impl Relationship {
    pub const ALL: [Self; 6] = [Self::Parent, Self::Guardian, Self::Child, Self::Sibling, Self::Spouse, Self::Other];

    pub fn name(self) -> &'static str {
        match self {
            Self::Parent => "parent",
            Self::Guardian => "guardian",
            Self::Child => "child",
            Self::Sibling => "sibling",
            Self::Spouse => "spouse",
            Self::Other => "other",
        }
    }

    pub fn is_guardian(self) -> bool {
        matches!(self, Self::Parent | Self::Guardian)
    }

    /// The same link, seen from its other end.
    fn inverse(self) -> Self {
        match self {
            Self::Parent | Self::Guardian => Self::Child,
            Self::Child => Self::Parent,
            same => same,
        }
    }
}

impl Member {
    pub fn link_to(&self, person: &str) -> Option<&FamilyLink> {
        self.family.iter().find(|link| link.person == person)
    }

    /// Adds or replaces a link. A member has one payer, so a new one displaces the old.
    pub fn set_link(&mut self, link: FamilyLink) {
        if link.pays {
            self.family.iter_mut().for_each(|other| other.pays = false);
        }
        match self.family.iter_mut().find(|other| other.person == link.person) {
            Some(old) => *old = link,
            None => self.family.push(link),
        }
    }

    /// Makes this member's side agree with a link that `holder` has to them.
    pub fn mirror_link(&mut self, holder: &MemberId, relationship: Relationship) {
        let old = self.link_to(holder);
        if old
            .is_some_and(|old| old.relationship == relationship.inverse() || old.relationship.inverse() == relationship)
        {
            return;
        }
        let relationship = relationship.inverse();
        let pays = old.is_some_and(|old| old.pays);
        self.set_link(FamilyLink {
            person: holder.to_owned(),
            relationship,
            pays,
            gets_mail: relationship.is_guardian(),
        });
    }

    pub fn unlink(&mut self, person: &str) {
        self.family.retain(|link| link.person != person);
    }
}
