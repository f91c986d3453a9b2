//! What an admin changes on an organisation's pages. None of these is in a catalogue, so no token reaches them.
//! Each returns the path of the record's page. Summaries are kept for good, so they name no contact.

use super::{
    Batch, Club, ClubDetails, Contact, ContactDetails, Currencies, Donation, Gift, MAX_CLUBS, Membership,
    MembershipState, currencies, find, find_if_given,
};
use crate::base::contact_details::refuse_contact_details;
use crate::base::id::{ClubId, ContactId, DonationId, MembershipId};
use crate::base::{currency, text};
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::{Error, Result};

pub const ORGANISATION_PATH: &str = "/admin/organisation";

pub struct SaveOrganisation {
    pub name: String,
    pub default_currency: String,
    /// The default is enabled whether or not it is among these.
    pub currencies: Vec<String>,
}

impl Change for SaveOrganisation {
    const ABOUT: About =
        About::new("organisation_save", "Edit the organisation", Risk::ChangesData, Permission::Administer);
    type Output = &'static str;

    async fn plan(&self, organisation: &Reader, plan: &mut Plan) -> Result<&'static str> {
        let name = text::line("organisation's name", &self.name, 120)?;
        refuse_contact_details("organisation's name", &name)?;
        let mut enabled = Currencies::default();
        for code in &self.currencies {
            enabled.enable(&currencies::checked_code(code)?);
        }
        plan.save(organisation.get("").await?.as_ref(), &enabled)?;
        plan.summary("Edit the organisation’s name and currencies");
        let head = plan.tenant_mut();
        (head.name, head.currency) = (name, currencies::checked_code(&self.default_currency)?);
        Ok(ORGANISATION_PATH)
    }
}

pub struct SaveClub {
    /// Absent for a new club.
    pub id: Option<ClubId>,
    pub details: ClubDetails,
}

impl Change for SaveClub {
    const ABOUT: About =
        About::new("supporter_club_save", "Add or edit a club", Risk::ChangesData, Permission::Administer);
    type Output = String;

    async fn plan(&self, organisation: &Reader, plan: &mut Plan) -> Result<String> {
        let (mut batch, before) =
            tokio::try_join!(Batch::start(organisation), find_if_given(organisation, self.id.as_deref()))?;
        let club = batch.save_club(plan, before.as_ref(), self.details.clone())?;
        plan.summary(format!("{} the club {}", verb(&self.id), club.details.name));
        batch.finish(plan).await?;
        Ok(Club::path(&club.id))
    }
}

pub struct SaveContact {
    pub id: Option<ContactId>,
    pub details: ContactDetails,
}

impl Change for SaveContact {
    const ABOUT: About = About::new("contact_save", "Add or edit a contact", Risk::ChangesData, Permission::Administer);
    type Output = String;

    async fn plan(&self, organisation: &Reader, plan: &mut Plan) -> Result<String> {
        let (mut batch, before) =
            tokio::try_join!(Batch::start(organisation), find_if_given(organisation, self.id.as_deref()))?;
        let contact = batch.save_contact(plan, before.as_ref(), self.details.clone())?;
        plan.summary(format!("{} the contact {}", verb(&self.id), contact.id));
        plan.relies_on(&contact.id);
        batch.finish(plan).await?;
        Ok(Contact::path(&contact.id))
    }
}

pub struct AddMembership {
    pub club: ClubId,
    pub contact: ContactId,
    pub state: MembershipState,
    pub ambassador: bool,
}

impl Change for AddMembership {
    const ABOUT: About = About::new("membership_add", "Add a membership", Risk::ChangesData, Permission::Administer);
    type Output = String;

    async fn plan(&self, organisation: &Reader, plan: &mut Plan) -> Result<String> {
        let (mut batch, club, contact, held) = tokio::try_join!(
            Batch::start(organisation),
            find::<Club>(organisation, &self.club),
            find::<Contact>(organisation, &self.contact),
            Membership::of(organisation, &self.contact, None, MAX_CLUBS),
        )?;
        if held.iter().any(|membership| membership.club == club.id) {
            let name = &club.details.name;
            return Err(Error::blocked(format!("This contact already has a membership of {name}. Edit that one.")));
        }
        let membership = batch.add_membership(plan, &club, &contact, self.state, self.ambassador)?;
        plan.summary(format!("Add a membership of {}", club.details.name));
        plan.relies_on(&contact.id);
        batch.finish(plan).await?;
        Ok(Membership::path(&club.id, &membership.id))
    }
}

pub struct EditMembership {
    pub id: MembershipId,
    pub state: MembershipState,
    pub ambassador: bool,
}

impl Change for EditMembership {
    const ABOUT: About = About::new("membership_edit", "Edit a membership", Risk::ChangesData, Permission::Administer);
    type Output = String;

    async fn plan(&self, organisation: &Reader, plan: &mut Plan) -> Result<String> {
        let membership = find::<Membership>(organisation, &self.id).await?;
        plan.edit(&membership, |edited| (edited.state, edited.ambassador) = (self.state, self.ambassador))?;
        plan.summary(format!("Edit the membership {} ({})", membership.id, self.state.name()));
        plan.touch(&membership.contact);
        plan.relies_on(&membership.id);
        Ok(Membership::path(&membership.club, &membership.id))
    }
}

pub struct SaveDonation {
    pub id: Option<DonationId>,
    /// With a membership, it may leave the club out. An edit keeps the refunds on record.
    pub gift: Gift,
}

impl Change for SaveDonation {
    const ABOUT: About =
        About::new("donation_save", "Add or edit a donation", Risk::ChangesData, Permission::Administer);
    type Output = String;

    async fn plan(&self, organisation: &Reader, plan: &mut Plan) -> Result<String> {
        let mut gift = self.gift.clone();
        let (mut batch, before, contact, _club, membership) = tokio::try_join!(
            Batch::start(organisation),
            find_if_given::<Donation>(organisation, self.id.as_deref()),
            find_if_given::<Contact>(organisation, gift.contact.as_deref()),
            find_if_given::<Club>(organisation, gift.club.as_deref()),
            find_if_given::<Membership>(organisation, gift.membership.as_deref()),
        )?;
        if let Some(membership) = membership
            && *gift.club.get_or_insert_with(|| membership.club.clone()) != membership.club
        {
            return Err(Error::invalid("That membership is of another club. Choose its club, or no membership."));
        }
        if let Some(before) = &before {
            gift = before.gift.edited_to(gift, organisation.now())?;
        }
        if gift.is_far_ahead(organisation.now()) {
            plan.note(format!(
                "It is dated {}, far in the future. Check the year",
                organisation.local(gift.created_at)
            ));
        }
        let Donation { id, gift, .. } = batch.save_donation(plan, before.as_ref(), None, gift)?;
        let amount = currency::format(gift.amount_cents, &gift.currency);
        plan.summary(format!("{} a donation of {amount} ({})", verb(&self.id), gift.state.name()));
        plan.relies_on(&id);
        contact.iter().for_each(|contact| plan.relies_on(&contact.id));
        batch.finish(plan).await?;
        Ok(Donation::path(&id))
    }
}

fn verb<I>(id: &Option<I>) -> &'static str {
    if id.is_some() { "Edit" } else { "Add" }
}
