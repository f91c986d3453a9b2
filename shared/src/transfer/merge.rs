//! Merging a duplicate into the member who stays.

use super::departed;
use super::identity::Identity;
use super::import::{OWN_EXPORT, merged_key, split_source_key};
use crate::base::text;
use crate::club::members::details;
use crate::club::members::details::Details;
use crate::club::members::family_update::MAX_LINKS;
use crate::club::roster::{FamilyLink, Member, Relationship, Roster};
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::{Error, Result};

/// Marks a private field that keeps what the duplicate had, where the two differed.
pub(super) const KEPT_ASIDE: &str = " (merged)";

pub struct Merge {
    /// Each is an id or a whole name.
    pub duplicate: String,
    pub into: String,
}

impl Change for Merge {
    const ABOUT: About = About::new("member_merge", "Merge two members", Risk::Deletes, Permission::Administer);
    /// The id of the member who stays.
    type Output = String;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<String> {
        let roster = club.roster().await?;
        let (from, into) = (roster.find_member(&self.duplicate)?, roster.find_member(&self.into)?);
        if from.id == into.id {
            return Err(Error::invalid("Choose two different members."));
        }
        if club.tenant().is_admin_member(&from.id) {
            let advice = if club.tenant().is_admin_member(&into.id) {
                "Both are admins: remove one in Settings → Admins first"
            } else {
                "Keep that record, and merge the other into it"
            };
            return Err(Error::blocked(format!("{} is an admin, so their record must stay. {advice}.", from.name)));
        }
        let (from_details, into_details) =
            tokio::try_join!(club.get::<Details>(&from.id), club.get::<Details>(&into.id))?;
        let mut merged = Merged {
            member: into.value.clone(),
            details: Details { member: into.id.clone(), ..into_details.as_deref().cloned().unwrap_or_default() },
            roster,
            plan,
        };
        merged.take_from(from, from_details.as_deref().cloned().unwrap_or_default());
        let Merged { member, details, .. } = merged;
        if member.family.len() > MAX_LINKS {
            return Err(Error::blocked(format!("Together they have over {MAX_LINKS} relatives. Unlink some first.")));
        }
        for relative in
            from.family.iter().filter(|link| link.person != into.id).filter_map(|link| roster.member(&link.person))
        {
            plan.edit(relative, |relative| relink(relative, &from.id, &into.id))?;
            plan.touch(&relative.id);
        }
        member.groups.iter().for_each(|group| plan.relies_on(group));
        let member = details::save_member(club, roster, plan, (Some(into), member), (into_details.as_ref(), details))?;

        for merge in club.subjects().filter_map(|subject| subject.merge) {
            merge(club, plan, &from.id, &member.id).await?;
        }
        let duplicate = Identity::of(from, from_details.as_deref());
        departed::note_merge(club, plan, (&from.id, &into.id), &duplicate).await?;
        plan.remove(from)?;
        from_details.iter().try_for_each(|details| plan.remove(details))?;
        plan.summary(format!("Merge a duplicate into {}", into.mention()));
        plan.note(format!("{} leaves the roster, and {} stays", told_apart(from), told_apart(into)));
        plan.touch(&from.id);
        plan.touch(&into.id);
        Ok(into.id.to_string())
    }
}

/// Where the two differ, the member who stays keeps their own, and the other's becomes a private field.
struct Merged<'a> {
    member: Member,
    details: Details,
    roster: &'a Roster,
    plan: &'a mut Plan,
}

impl Merged<'_> {
    fn take_from(&mut self, from: &Member, theirs: Details) {
        self.warn_of_two("USA Fencing ids", self.member.usa_fencing_id.clone(), from.usa_fencing_id.clone());
        self.warn_of_two("birthdays", self.details.birthday, theirs.birthday);
        theirs.derive_former_ids(&mut self.member, self.roster);
        if text::fold(&from.name) != text::fold(&self.member.name) {
            self.set_aside("Name", from.name.clone());
        }
        self.member.email = self.choose("Email", self.member.email.clone(), from.email.clone());
        self.member.usa_fencing_id =
            self.choose("USA Fencing id", self.member.usa_fencing_id.clone(), from.usa_fencing_id.clone());
        self.details.phone = self.choose("Phone", self.details.phone.clone(), theirs.phone);
        self.details.birthday = self.choose("Birthday", self.details.birthday, theirs.birthday);
        self.details.address = self.choose("Address", self.details.address.clone(), theirs.address);
        for (name, value) in theirs.custom {
            let chosen = self.choose(&name, self.details.custom.get(&name).cloned(), Some(value));
            self.details.custom.extend(chosen.map(|value| (name, value)));
        }
        // So that importing the duplicate's row again does not bring it back.
        self.details.source_ids.insert(merged_key(OWN_EXPORT.id, &from.id), from.id.to_string());
        for (key, id) in theirs.source_ids {
            let is_taken = self.details.source_ids.contains_key(&key) && split_source_key(&key).1.is_none();
            self.details.source_ids.insert(if is_taken { merged_key(&key, &from.id) } else { key }, id);
        }

        let member = &mut self.member;
        member.groups.extend(from.groups.iter().cloned());
        member.former_ids.extend(from.ids().cloned());
        member.former_ids.sort();
        member.former_ids.dedup();
        member.joined = member.joined.min(from.joined);
        member.waiver = [member.waiver, from.waiver].into_iter().flatten().max_by_key(|waiver| waiver.valid_until);
        if from.membership.status.is_current() && !member.membership.status.is_current() {
            self.plan.detail(format!("Status: becomes {}", from.membership.status.name()));
            member.membership = from.membership.clone();
        }
        self.take_family_from(from);
    }

    fn take_family_from(&mut self, from: &Member) {
        self.member.unlink(&from.id);
        for link in &from.family {
            if link.person == self.member.id {
                continue;
            }
            let payer = self.member.payer().clone();
            let relative = self.roster.name_of(&link.person);
            let has_other_payer = payer != self.member.id && payer != link.person;
            if link.pays && has_other_payer {
                let stays = self.roster.name_of(&payer);
                self.plan.note(format!("Warning: they have different payers. {stays} goes on paying, not {relative}"));
            } else if link.pays && payer != link.person {
                self.plan.detail(format!("Payer: becomes {relative}"));
            }
            let link = FamilyLink { pays: link.pays && !has_other_payer, ..link.clone() };
            let both = joined(self.member.link_to(&link.person), &link);
            if ![both.relationship, Relationship::Other].contains(&link.relationship) {
                let (stays, goes) = (both.relationship.name(), link.relationship.name());
                self.plan.note(format!("Warning: {relative} stays their {stays}, and is the duplicate’s {goes}"));
            }
            self.member.set_link(both);
        }
    }

    fn warn_of_two<T: PartialEq + ToString>(&mut self, what: &str, own: Option<T>, theirs: Option<T>) {
        if let Some((own, theirs)) = own.zip(theirs).filter(|(own, theirs)| own != theirs) {
            let (own, theirs) = (own.to_string(), theirs.to_string());
            self.plan.note(format!("Warning: their {what} differ ({own} and {theirs}), so they may be two people"));
        }
    }

    fn choose<T: PartialEq + ToString>(&mut self, label: &str, own: Option<T>, theirs: Option<T>) -> Option<T> {
        match (&own, &theirs) {
            (None, Some(value)) => self.plan.detail(format!("{label}: takes {}", value.to_string())),
            (Some(own), Some(value)) if own != value => self.set_aside(label, value.to_string()),
            _ => {}
        }
        own.or(theirs)
    }

    fn set_aside(&mut self, label: &str, value: String) {
        self.plan.detail(format!("{label}: stays, and {value} is kept as a private field"));
        let kept =
            self.details.custom.entry(format!("{}{KEPT_ASIDE}", label.trim_end_matches(KEPT_ASIDE))).or_default();
        *kept = if kept.is_empty() { value } else { format!("{kept}; {value}") };
    }
}

/// Duplicates mostly have one name.
fn told_apart(member: &Member) -> String {
    let email = member.email.as_deref().unwrap_or("no email");
    format!("{} ({email}, joined {})", member.name, member.joined.strftime("%-d %b %Y"))
}

/// Points a relative's link at the member who stays.
fn relink(relative: &mut Member, from: &str, into: &str) {
    let Some(old) = relative.link_to(from).cloned() else { return };
    relative.unlink(from);
    relative.set_link(joined(relative.link_to(into), &FamilyLink { person: into.into(), ..old }));
}

/// Two links to one person as one: their duties add up, and the link that stays names the relationship if it can.
fn joined(own: Option<&FamilyLink>, theirs: &FamilyLink) -> FamilyLink {
    let own = own.unwrap_or(theirs);
    FamilyLink {
        person: own.person.clone(),
        relationship: if own.relationship == Relationship::Other { theirs.relationship } else { own.relationship },
        pays: own.pays || theirs.pays,
        gets_mail: own.gets_mail || theirs.gets_mail,
    }
}
