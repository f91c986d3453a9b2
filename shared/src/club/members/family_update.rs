use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Deserialize;

use super::MemberView;
use crate::base::error::At;
use crate::base::words::Part;
use crate::club::roster::{FamilyLink, Member, Relationship};
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::platform::store::Stored;
use crate::{Error, Result};

pub const MAX_LINKS: usize = 20;

#[derive(Default, Deserialize, JsonSchema)]
pub struct FamilyUpdate {
    /// An id or a whole name.
    pub member: String,
    /// Relatives to add or change; other links stay.
    #[serde(default)]
    #[schemars(length(max = MAX_LINKS))]
    pub links: Vec<Link>,
    /// Relatives to unlink, by id or whole name.
    #[serde(default)]
    #[schemars(length(max = MAX_LINKS))]
    pub unlink: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Link {
    /// The relative's id or whole name. Add them first with member_save.
    pub person: String,
    /// What person is to member.
    pub relationship: Relationship,
    /// person gets member's invoices.
    pub pays: Option<bool>,
    /// person gets member's mail. True for a new parent or guardian unless given.
    pub gets_mail: Option<bool>,
}

impl Change for FamilyUpdate {
    const ABOUT: About = About::new("family_update", "Update a family", Risk::MoneyOrMinors, Permission::Roster)
        .description(
            "Links a member to their parents, guardians and other relatives, or unlinks them, and says who pays and \
             who gets their mail. The relative's own record is updated to match.",
        )
        .example(r#"{"member": "Maya Chen", "links": [{"person": "Zoë Müller", "relationship": "guardian"}]}"#);
    type Output = MemberView;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<MemberView> {
        let roster = club.roster().await?;
        let member = roster.find_member(&self.member).at("member")?;
        if self.links.is_empty() && self.unlink.is_empty() {
            return Err(Error::invalid(Part::either("Give links to add or change, or unlink.", "Choose a relative."))
                .at("links"));
        }
        if self.links.iter().filter(|link| link.pays == Some(true)).count() > 1 {
            return Err(Error::invalid("Only one relative can pay for a member.")
                .advise("Set pays on one link.", "Choose which.")
                .at("links"));
        }
        let mut named = HashSet::from([member.id.as_str()]);
        let mut relative = |given| {
            let person = roster.find_member(given)?;
            let twice = || Error::invalid("Name each relative once, and not the member themselves.");
            named.insert(&person.id).then_some(person).ok_or_else(twice)
        };
        for given in &self.unlink {
            unlink(member, relative(given).at("unlink")?, plan)?;
        }
        for link in &self.links {
            link.plan(member, relative(&link.person).at("links")?, plan)?;
        }
        let after: Member = plan.planned(&member.id)?.unwrap_or_else(|| member.value.clone());
        if after.payer() != member.payer() {
            plan.note(format!("New invoices go to {}", roster.name_of(after.payer())));
        }
        if member.guardians().next().is_some() && after.guardians().next().is_none() {
            plan.note(format!("Warning: {} will have no parent or guardian on record", member.name));
        }
        plan.summary(format!("Update the family of {}", member.mention()));
        plan.touch(&member.id);
        Ok(MemberView::of(&after, club, roster))
    }
}

impl Link {
    fn plan(&self, member: &Stored<Member>, person: &Stored<Member>, plan: &mut Plan) -> Result<()> {
        let old = member.link_to(&person.id);
        let becomes_guardian = self.relationship.is_guardian() && old.is_none_or(|old| !old.relationship.is_guardian());
        let link = FamilyLink {
            person: person.id.clone(),
            relationship: self.relationship,
            pays: self.pays.or(old.map(|old| old.pays)).unwrap_or(false),
            gets_mail: self.gets_mail.unwrap_or(becomes_guardian || old.is_some_and(|old| old.gets_mail)),
        };
        let duties = [
            (link.pays, ", pays"),
            (link.gets_mail, ", gets their mail"),
            (
                !link.gets_mail && link.relationship.is_guardian() && member.under_age != Some(false),
                ", gets their mail only when no other guardian can",
            ),
        ];
        let duties: String = duties.iter().filter(|(has, _)| *has).map(|(_, duty)| *duty).collect();
        plan.detail(format!("{}: {}{duties}", person.name, link.relationship.name()));
        plan.touch(&person.id);
        let sizes = [
            plan.edit(member, |member| {
                member.set_link(link);
                member.family.len()
            })?,
            plan.edit(person, |person| {
                person.mirror_link(&member.id, self.relationship);
                person.family.len()
            })?,
        ];
        if sizes.iter().any(|&size| size > MAX_LINKS) {
            return Err(
                Error::blocked(format!("A member can have {MAX_LINKS} relatives. Unlink one first.")).at("links")
            );
        }
        Ok(())
    }
}

fn unlink(member: &Stored<Member>, person: &Stored<Member>, plan: &mut Plan) -> Result<()> {
    if member.link_to(&person.id).is_none() {
        plan.skip(&person.name, "not linked");
        return Ok(());
    }
    plan.detail(format!("Unlink {}", person.name));
    plan.touch(&person.id);
    plan.edit(member, |member| member.unlink(&person.id))?;
    plan.edit(person, |person| person.unlink(&member.id))
}
