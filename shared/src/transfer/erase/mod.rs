//! Erasing a person, for good.
//!
//! Each subject removes what is theirs. Then the whole of the tenant's store is searched for their name and for
//! the contact details that were theirs alone, under every spelling that their record has had.

mod sweep;
mod traces;

pub use sweep::Purge;

use super::import::split_source_key;
use super::merge::KEPT_ASIDE;
use crate::accounts::invitations;
use crate::action::{About, Change, Reader, Risk};
use crate::club::members::Member;
use crate::club::members::details::Details;
use crate::club::{classes, files, messages, money, results, waivers};
use crate::pipeline::Plan;
use crate::supporter::{self, Contact};
use crate::{App, Error, Result, text};
use sweep::Holdings;
use traces::{Identity, Traces};

/// An erasure reads records of every kind, which a [`Reader`] cannot, so each holds the app.
pub struct EraseMember {
    pub app: App,
    pub member: String,
}

pub struct EraseContact {
    pub app: App,
    pub contact: String,
}

impl Change for EraseMember {
    const ABOUT: About = About::new("member_erase", "Erase a person", Risk::Deletes);
    type Output = Purge;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Purge> {
        let roster = club.roster().await?;
        let member = roster.find_member(&self.member)?;
        super::refuse_admin(club, member, "erased")?;
        let (details, holdings) =
            tokio::try_join!(club.get::<Details>(&member.id), Holdings::read(&self.app, &club.tenant().id))?;
        let duplicates =
            details.iter().flat_map(|details| details.source_ids.keys()).filter_map(|key| split_source_key(key).1);
        let ids: Vec<String> = duplicates.chain([&*member.id]).map(str::to_owned).collect();

        let (mut person, mut others) = (Identity::default(), Identity::default());
        for version in roster.members().map(|member| &member.value).chain(&holdings.earlier::<Member>(&ids)?) {
            if ids.contains(&version.id) { &mut person } else { &mut others }.add_member(version);
        }
        for version in holdings.all::<Details>()?.iter().chain(&holdings.earlier::<Details>(&ids)?) {
            if ids.contains(&version.member) { &mut person } else { &mut others }.add_details(version);
        }
        let shares_address = member.email.as_ref().is_some_and(|email| others.emails.contains(email));
        let traces = Traces::new(person, &others);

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
        classes::transfer::erase(club, plan, member).await?;
        money::transfer::erase(club, plan, member).await?;
        messages::transfer::erase(club, plan, member).await?;
        waivers::transfer::erase(club, plan, member).await?;
        results::transfer::erase(club, plan, member).await?;
        files::transfer::erase(club, plan, member).await?;
        invitations::withdraw_for_member(club, plan, &member.id).await?;
        plan.remove(member)?;
        details.iter().try_for_each(|details| plan.remove(details))?;
        if shares_address {
            plan.note("Their email address stays on the records of the others who share it");
        }
        clean_text_files(club, plan, &member.id, &traces).await?;
        finish(club, plan, &holdings, &ids, &traces).await
    }
}

impl Change for EraseContact {
    const ABOUT: About = About::new("contact_erase", "Erase a contact", Risk::Deletes);
    type Output = Purge;

    async fn plan(&self, organisation: &Reader, plan: &mut Plan) -> Result<Purge> {
        let contact = supporter::find::<Contact>(organisation, &self.contact).await?;
        if contact.erased {
            return Err(Error::blocked("This contact has been erased already."));
        }
        let (holdings, ids) = (Holdings::read(&self.app, &organisation.tenant().id).await?, [contact.id.clone()]);
        let (mut person, mut others) = (Identity::default(), Identity::default());
        for Contact { id, details, .. } in holdings.all()?.into_iter().chain(holdings.earlier(&ids)?) {
            let identity = if id == contact.id { &mut person } else { &mut others };
            identity.names.extend(details.name);
            identity.emails.extend(details.email);
            identity.phones.extend(details.phone);
        }
        plan.summary("Erase a contact");
        plan.note(format!("Erases {}", contact.label()));
        supporter::transfer::erase(organisation, plan, &contact.id).await?;
        finish(organisation, plan, &holdings, &ids, &Traces::new(person, &others)).await
    }
}

async fn finish(
    tenant: &Reader,
    plan: &mut Plan,
    holdings: &Holdings,
    ids: &[String],
    traces: &Traces,
) -> Result<Purge> {
    if traces.has_namesake {
        plan.note("Someone else has the same name, so it stays wherever it was typed");
    }
    plan.note(
        "Their name and contact details are taken out of all other records, and stored uploads and exports are deleted",
    );
    plan.note("This cannot be undone, and earlier changes that involved them can no longer be undone");
    plan.no_undo("An erasure cannot be undone.");
    holdings.sweep(tenant, plan, ids, traces).await
}

/// The club's other files, such as a list of results, may name them too.
async fn clean_text_files(club: &Reader, plan: &mut Plan, member: &str, traces: &Traces) -> Result<()> {
    let stored = files::all(club).await?.into_iter().filter(|file| file.member.as_deref() != Some(member));
    let is_text = |kind: &str| kind.starts_with("text/") || kind.ends_with("xml") || kind.ends_with("json");
    let (texts, others): (Vec<_>, Vec<_>) = stored.partition(|file| is_text(&file.media_type));
    for file in texts {
        let Some(bytes) = club.file(file.area(), &file.stored_name).await? else { continue };
        if let Some(cleaned) = super::sheet::decode(&bytes).ok().and_then(|text| traces.out_of_text(&text)) {
            plan.store_file(file.area(), &file.stored_name, cleaned.into_bytes());
        }
    }
    if !others.is_empty() {
        plan.note("Pictures, PDFs and workbooks that are not filed under them are not searched");
    }
    Ok(())
}

impl Identity {
    fn add_member(&mut self, member: &Member) {
        // A parent whom an import knew only by address goes by it.
        self.names.extend(Some(member.name.clone()).filter(|name| !name.contains('@')));
        self.emails.extend(member.email.clone());
        self.phrases.extend(member.usa_fencing_id.clone());
    }

    fn add_details(&mut self, details: &Details) {
        self.phones.extend(details.phone.clone());
        self.phrases.extend(details.address.clone());
        for (field, values) in &details.custom {
            let values = values.split("; ").map(str::to_owned);
            match field.strip_suffix(KEPT_ASIDE).or(field.strip_suffix(" (more)")).map(text::name_key).as_deref() {
                Some("name") => self.names.extend(values),
                Some("address" | "usafencingid") => self.phrases.extend(values),
                Some(field) if field.contains("mail") => self.emails.extend(values.map(|email| email.to_lowercase())),
                Some(field) if field.contains("phone") => self.phones.extend(values),
                _ => {}
            }
        }
    }
}
