//! What an erasure means for the person's relatives.

use std::collections::BTreeMap;

use crate::club::members::family_update::MAX_LINKS;
use crate::club::roster::{FamilyLink, Member, Relationship, Roster};
use crate::engine::pipeline::Plan;
use crate::{Error, Result};

/// Someone whose invoices go to the person who is to be erased.
pub struct Dependant<'a> {
    pub member: &'a Member,
    /// Another guardian, or an adult themselves. A child with neither has none.
    pub likely_payer: Option<&'a Member>,
}

impl<'a> Dependant<'a> {
    pub fn all_of(roster: &'a Roster, payer: &Member) -> Vec<Self> {
        let relatives = payer.family.iter().filter_map(|link| roster.member(&link.person));
        let dependant = |member: &'a Member| {
            let others = member.guardians().filter(|link| link.person != payer.id);
            let guardian = others.filter_map(|link| roster.member(&link.person)).map(|guardian| &guardian.value).next();
            Self { member, likely_payer: if member.is_minor() { guardian } else { Some(member) } }
        };
        relatives.filter(|relative| *relative.payer() == payer.id).map(|relative| dependant(relative)).collect()
    }

    /// The argument that names their new payer.
    pub fn argument(&self) -> String {
        format!("payer_of_{}", self.member.id)
    }
}

pub(super) fn unlink(
    roster: &Roster,
    plan: &mut Plan,
    member: &Member,
    new_payers: &BTreeMap<String, String>,
) -> Result<()> {
    for relative in member.family.iter().filter_map(|link| roster.member(&link.person)) {
        let is_left_alone = plan.edit(relative, |relative| {
            relative.unlink(&member.id);
            relative.guardians().next().is_none()
        })?;
        if is_left_alone && relative.is_minor() && relative.guardians().next().is_some() {
            plan.note(format!("Warning: {} will have no parent or guardian on record", relative.name));
        }
    }
    for dependant in Dependant::all_of(roster, member) {
        let payer = new_payers.get(&*dependant.member.id);
        hand_over(roster, plan, member, dependant.member, payer).map_err(|error| error.at(&dependant.argument()))?;
    }
    Ok(())
}

fn hand_over(
    roster: &Roster,
    plan: &mut Plan,
    erased: &Member,
    dependant: &Member,
    payer: Option<&String>,
) -> Result<()> {
    let name = &dependant.name;
    let choose = || Error::invalid(format!("{} pays for {name}. Choose who pays from now on.", erased.name));
    if payer.is_none() && dependant.is_minor() {
        return Err(choose());
    }
    let (dependant, payer) =
        (roster.find_member(&dependant.id)?, roster.find_member(payer.map_or(dependant.id.as_str(), String::as_str))?);
    if payer.id == erased.id {
        return Err(choose());
    }
    if payer.id == dependant.id {
        let warning = if dependant.is_minor() { "Warning: " } else { "" };
        plan.note(format!("{warning}{name} gets their own invoices from now on"));
        return Ok(());
    }
    let unrelated =
        FamilyLink { person: payer.id.clone(), relationship: Relationship::Other, pays: true, gets_mail: false };
    let link = dependant.link_to(&payer.id).map_or(unrelated, |link| FamilyLink { pays: true, ..link.clone() });
    let relatives_of_payer = plan.edit(payer, |payer| {
        payer.mirror_link(&dependant.id, link.relationship);
        payer.family.len()
    })?;
    if relatives_of_payer > MAX_LINKS {
        return Err(Error::blocked(format!("{} has {MAX_LINKS} relatives already. Choose someone else.", payer.name)));
    }
    plan.edit(dependant, |dependant| dependant.set_link(link))?;
    plan.note(format!("New invoices for {name} go to {}", payer.name));
    Ok(())
}
