//! Erasing a person, for good.
//!
//! A [`Review`] first lists the typed texts that name them, for the admin to choose from. Then each subject removes
//! what is theirs, by id, and a [`Sweep`] cleans the chosen texts and deletes whole copies, such as undo images.

mod choice;
mod documents;
mod family;
mod purge;
mod review;
mod search;
mod spans;
mod sweep;
mod traces;
mod walk;

use std::collections::{BTreeMap, BTreeSet};

use choice::Choice;
pub use family::Dependant;
pub(super) use purge::Purge;
pub(super) use review::FinishReview;
pub use review::{FoundText, Review};
pub(super) use search::Search;
pub use sweep::Sweep;
use walk::Walk;

use super::departed::Departure;
use super::identity::Identity;
use crate::club::members::details::Details;
use crate::club::roster::Member;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::engine::tenant::TenantKind;
use crate::supporter::{Contact, MergedContact};
use crate::{Error, Result, supporter};

#[derive(Default)]
pub struct EraseMember {
    pub member: String,
    /// By the id of each [`Dependant`]. A minor must have one, if only themselves.
    pub new_payers: BTreeMap<String, String>,
    pub texts: Texts,
}

pub struct EraseContact {
    pub contact: String,
    pub texts: Texts,
}

/// Which other texts change, by the ids that a [`Review`] gives them.
pub enum Texts {
    /// These of the person's finished review.
    Ticked(BTreeSet<String>),
    /// With no review: all that surely name them, but for these.
    SureExcept(BTreeSet<String>),
}

impl Default for Texts {
    fn default() -> Self {
        Self::SureExcept(BTreeSet::new())
    }
}

impl Change for EraseMember {
    const ABOUT: About = About::new("member_erase", "Erase a person", Risk::Deletes, Permission::Administer);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        let roster = club.roster().await?;
        let member = roster.find_member(&self.member)?;
        let (walk, details) = tokio::try_join!(walk_for(club, &member.id), club.get::<Details>(&member.id))?;

        plan.summary(format!("Erase {}", member.mention()));
        plan.touch(&member.id);
        family::unlink(roster, plan, member, &self.new_payers)?;
        erase_in_subjects(club, plan, &member.id).await?;
        plan.remove(member)?;
        details.iter().try_for_each(|details| plan.remove(details))?;
        if member.email.is_some() && roster.members().any(|other| other.id != member.id && other.email == member.email)
        {
            plan.note("Their email address stays on the records of the others who share it");
        }
        start_sweep(club, plan, walk, &self.texts, self.new_payers.clone()).await
    }
}

impl Change for EraseContact {
    const ABOUT: About = About::new("contact_erase", "Erase a contact", Risk::Deletes, Permission::Administer);
    type Output = ();

    async fn plan(&self, organisation: &Reader, plan: &mut Plan) -> Result<()> {
        let contact = supporter::find::<Contact>(organisation, &self.contact).await?;
        let walk = walk_for(organisation, &contact.id).await?;
        plan.summary("Erase a contact");
        plan.note(format!("Erases {}", contact.label()));
        erase_in_subjects(organisation, plan, &contact.id).await?;
        start_sweep(organisation, plan, walk, &self.texts, BTreeMap::new()).await
    }
}

/// The start of a search for a member or contact, if they can be erased.
async fn walk_for(tenant: &Reader, id: &str) -> Result<Walk> {
    let mut ids = vec![id.to_owned()];
    let mut person = Identity::default();
    if tenant.tenant().kind == TenantKind::Club {
        let (roster, details) = tokio::try_join!(tenant.roster(), tenant.get::<Details>(id))?;
        let mut member = roster.find_member(id)?.value.clone();
        refuse_admin(tenant, &member)?;
        details.iter().for_each(|details| details.derive_former_ids(&mut member, roster));
        ids.extend(member.former_ids.iter().filter(|id| roster.member(id).is_none()).map(ToString::to_string));
        person = Identity::of(&member, details.as_deref());
    } else {
        let (contact, merged) =
            tokio::try_join!(supporter::find::<Contact>(tenant, id), MergedContact::all_into(tenant, id))?;
        if contact.erased {
            return Err(Error::blocked("This contact has been erased already."));
        }
        for duplicate in &merged {
            ids.push(duplicate.id.to_string());
            person.add_contact(&Contact { details: duplicate.details.clone(), ..contact.value.clone() });
        }
        person.add_contact(&contact);
    }
    Ok(Walk::new(ids, person))
}

fn refuse_admin(club: &Reader, member: &Member) -> Result<()> {
    if club.tenant().is_admin_member(&member.id) {
        let advice = "Remove them in Settings → Admins first";
        return Err(Error::blocked(format!("{} is an admin, and so cannot be erased. {advice}.", member.name)));
    }
    Ok(())
}

async fn erase_in_subjects(tenant: &Reader, plan: &mut Plan, person: &str) -> Result<()> {
    for erase in tenant.subjects().filter_map(|subject| subject.erase) {
        erase(tenant, plan, person).await?;
    }
    Ok(())
}

async fn start_sweep(
    tenant: &Reader,
    plan: &mut Plan,
    walk: Walk,
    texts: &Texts,
    new_payers: BTreeMap<String, String>,
) -> Result<()> {
    let person = walk.id();
    let choice = match texts {
        Texts::Ticked(ticked) => Review::choose(tenant, plan, &person, ticked).await?,
        Texts::SureExcept(unticked) => Choice { unticked: unticked.clone(), ..Choice::default() },
    };
    plan.note("Stored uploads and exports are deleted. An import or a restore will not bring them back");
    plan.note("This cannot be undone, and earlier changes that involved them can no longer be undone");
    plan.no_undo(sweep::FOR_GOOD);
    let before = tenant.get::<Departure>(&person).await?;
    let departure = Departure {
        person,
        at: tenant.now(),
        former_ids: walk.ids[1..].to_vec(),
        new_payers,
        texts_left: choice.unticked.clone(),
        ..Departure::default()
    };
    departure.save(tenant, plan, before.as_ref(), &walk.person).await?;
    plan.save(None, &Search { walk, choice })?;
    plan.enqueue(&Sweep)
}
