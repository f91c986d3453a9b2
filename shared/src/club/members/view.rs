//! All that a key sees of a member.

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::id::MemberId;
use crate::club::roster::{Member, Membership, Relationship, Roster, Waiver};
use crate::engine::action::Reader;

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MemberView {
    pub id: MemberId,
    pub name: String,
    pub email: Option<String>,
    pub is_admin: bool,
    pub groups: Vec<String>,
    pub membership: Membership,
    pub last_checkin: Option<String>,
    pub usa_fencing_id: Option<String>,
    pub waiver: Option<Waiver>,
    pub family: Vec<Relative>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Relative {
    pub id: MemberId,
    pub name: String,
    pub relationship: Relationship,
}

impl MemberView {
    pub fn of(member: &Member, club: &Reader, roster: &Roster) -> Self {
        let mut groups: Vec<_> = member.groups.iter().filter_map(|id| Some(roster.group(id)?.name.clone())).collect();
        groups.sort();
        let family = member.family.iter().filter_map(|link| {
            let person = roster.member(&link.person)?;
            Some(Relative { id: person.id.clone(), name: person.name.clone(), relationship: link.relationship })
        });
        Self {
            id: member.id.clone(),
            name: member.name.clone(),
            email: member.email.clone(),
            is_admin: club.tenant().is_admin_member(&member.id),
            groups,
            membership: member.membership.clone(),
            last_checkin: member.last_checkin.map(|time| club.local(time)),
            usa_fencing_id: member.usa_fencing_id.clone(),
            waiver: member.waiver,
            family: family.collect(),
        }
    }
}
