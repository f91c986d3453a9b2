//! Erasing a person, for good.
//!
//! Each subject removes what is theirs. Then a [`Sweep`] searches the whole of the tenant's store for their name
//! and for the contact details that were theirs alone, under every spelling that their record has had.

mod purge;
mod search;
mod sweep;
mod traces;

pub(super) use purge::Purge;
pub(super) use search::Search;
pub use sweep::Sweep;

use super::departed::{Departed, Departure};
use super::identity::Identity;
use super::import::split_source_key;
use crate::base::text;
use crate::club::files;
use crate::club::members::details::Details;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::platform::store::Range;
use crate::supporter::Contact;
use crate::{Error, Result, supporter};

pub struct EraseMember {
    pub member: String,
}

pub struct EraseContact {
    pub contact: String,
}

impl Change for EraseMember {
    const ABOUT: About = About::new("member_erase", "Erase a person", Risk::Deletes, Permission::Administer);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        let roster = club.roster().await?;
        let member = roster.find_member(&self.member)?;
        if club.tenant().is_admin_member(&member.id) {
            let advice = "Remove them in Settings → Admins first";
            return Err(Error::blocked(format!("{} is an admin, and so cannot be erased. {advice}.", member.name)));
        }
        let (details, files) = tokio::try_join!(club.get::<Details>(&member.id), files::all(club))?;

        plan.summary(format!("Erase {}", member.mention()));
        plan.touch(&member.id);
        for relative in member.family.iter().filter_map(|link| roster.member(&link.person)) {
            let is_left_alone = plan.edit(relative, |relative| {
                relative.unlink(&member.id);
                relative.guardians().next().is_none()
            })?;
            if is_left_alone && relative.is_minor() && relative.guardians().next().is_some() {
                plan.note(format!("Warning: {} will have no parent or guardian on record", relative.name));
            }
        }
        erase_in_subjects(club, plan, &member.id).await?;
        plan.remove(member)?;

        let (mut ids, mut person) = (vec![member.id.to_string()], Identity::default());
        person.add_member(member);
        if let Some(details) = &details {
            plan.remove(details)?;
            person.add_details(details);
            ids.extend(details.source_ids.keys().filter_map(|key| split_source_key(key).1).map(str::to_owned));
        }
        let others = || roster.members().filter(|other| other.id != member.id);
        if member.email.is_some() && others().any(|other| other.email == member.email) {
            plan.note("Their email address stays on the records of the others who share it");
        }
        if files.iter().any(|file| file.member.as_ref() != Some(&member.id) && !sweep::is_text(file)) {
            plan.note("Pictures, PDFs and workbooks that are not filed under them are not searched");
        }
        note_erasure(club, plan, &mut ids, &person).await?;
        let name = text::fold(&member.name);
        start_sweep(plan, &Search::new(ids, person), others().any(|other| other.folded_name == name))
    }
}

impl Change for EraseContact {
    const ABOUT: About = About::new("contact_erase", "Erase a contact", Risk::Deletes, Permission::Administer);
    type Output = ();

    async fn plan(&self, organisation: &Reader, plan: &mut Plan) -> Result<()> {
        let contact = supporter::find::<Contact>(organisation, &self.contact).await?;
        if contact.erased {
            return Err(Error::blocked("This contact has been erased already."));
        }
        plan.summary("Erase a contact");
        plan.note(format!("Erases {}", contact.label()));
        erase_in_subjects(organisation, plan, &contact.id).await?;

        let mut person = Identity::default();
        person.add_contact(&contact);
        note_erasure(organisation, plan, &mut vec![contact.id.to_string()], &person).await?;
        let (name, everyone) = (text::fold(contact.label()), organisation.list::<Contact>(Range::all()).await?);
        let has_namesake = everyone.iter().any(|other| other.id != contact.id && text::fold(other.label()) == name);
        start_sweep(plan, &Search::new(vec![contact.id.to_string()], person), has_namesake)
    }
}

async fn erase_in_subjects(tenant: &Reader, plan: &mut Plan, person: &str) -> Result<()> {
    for erase in tenant.subjects().filter_map(|subject| subject.erase) {
        erase(tenant, plan, person).await?;
    }
    Ok(())
}

async fn note_erasure(tenant: &Reader, plan: &mut Plan, ids: &mut Vec<String>, person: &Identity) -> Result<()> {
    let departed = Departed::read(tenant).await?;
    ids.extend(departed.merged_into(&ids[0].clone()).map(str::to_owned));
    let departure =
        Departure { person: ids[0].clone(), at: tenant.now(), former_ids: ids[1..].to_vec(), ..Departure::default() };
    departure.save(tenant, plan, tenant.get(&ids[0]).await?.as_ref(), person).await
}

fn start_sweep(plan: &mut Plan, search: &Search, has_namesake: bool) -> Result<()> {
    if has_namesake {
        plan.note("Someone else has the same name, so it stays wherever it was typed");
    }
    plan.note(
        "Their name and contact details are taken out of all other records, and stored uploads and exports are deleted",
    );
    plan.note("This cannot be undone, and earlier changes that involved them can no longer be undone");
    plan.no_undo(sweep::FOR_GOOD);
    plan.save(None, search)?;
    plan.enqueue(&Sweep)
}
