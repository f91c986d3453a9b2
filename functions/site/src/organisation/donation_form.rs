//! A donation's page, which records or edits it.

use axum::extract::Path;
use axum::response::Response;
use jiff::Timestamp;
use jiff::civil::DateTime;
use maud::{Markup, html};
use serde::Deserialize;
use shared::Error;
use shared::base::currency;
use shared::base::id::{ClubId, ContactId, DonationId, MembershipId};
use shared::formats::table::decimal;
use shared::supporter::changes::SaveDonation;
use shared::supporter::{Club, Contact, Donation, DonationState, Gift, MAX_CLUBS, Membership, find_if_given};

use super::parts::{self, Names};
use super::{corrections, memberships};
use crate::shell::{Form, OrganisationAdmin, Page, Query, Result, ui};

/// A link can fill in the ids of a new donation.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    amount: String,
    currency: Option<String>,
    state: Option<DonationState>,
    /// On the organisation's clocks, to the minute.
    given_at: Option<String>,
    /// The exact time and the contact that the form opened with. Each holds unless its visible field was changed.
    created_at: Option<Timestamp>,
    contact_id: Option<ContactId>,
    donor: Option<String>,
    club_id: Option<ClubId>,
    membership_id: Option<MembershipId>,
}

impl Fields {
    fn of(admin: &OrganisationAdmin, gift: Gift) -> Self {
        Self {
            amount: decimal(gift.amount_cents, &gift.currency),
            currency: Some(gift.currency),
            state: Some(gift.state),
            given_at: Some(to_the_minute(admin, gift.created_at)),
            created_at: Some(gift.created_at),
            contact_id: gift.contact,
            donor: None,
            club_id: gift.club,
            membership_id: gift.membership,
        }
    }

    async fn gift(&self, admin: &OrganisationAdmin) -> shared::Result<Gift> {
        let currency = self.currency.as_ref().unwrap_or(&admin.tenant().currency).clone();
        Ok(Gift {
            created_at: self.time(admin)?,
            amount_cents: parts::minor_units("amount", &self.amount, &currency)?,
            currency,
            state: self.state.unwrap_or(DonationState::Succeeded),
            contact: self.contact(admin).await?,
            club: self.club_id.clone(),
            membership: self.membership_id.clone(),
            refunds: Vec::new(),
        })
    }

    fn time(&self, admin: &OrganisationAdmin) -> shared::Result<Timestamp> {
        match (&self.given_at, self.created_at) {
            (None, exact) => Ok(exact.unwrap_or(admin.reader.now())),
            (Some(typed), Some(exact)) if *typed == to_the_minute(admin, exact) => Ok(exact),
            (Some(typed), _) => {
                let unreadable = |_| Error::invalid("Write the date and time as 2027-03-09 18:00.").at("given_at");
                Ok(admin.reader.zone().to_timestamp(typed.trim().parse::<DateTime>().map_err(unreadable)?)?)
            }
        }
    }

    async fn contact(&self, admin: &OrganisationAdmin) -> shared::Result<Option<ContactId>> {
        let Some(typed) = self.donor.as_deref().filter(|typed| !typed.trim().is_empty()) else { return Ok(None) };
        Ok(Some(match find_if_given::<Contact>(&admin.reader, self.contact_id.as_deref()).await? {
            Some(unchanged) if unchanged.label() == typed => unchanged.value.id,
            _ => Contact::named(&admin.reader, typed).await.map_err(|error| error.at("donor"))?.id,
        }))
    }
}

fn to_the_minute(admin: &OrganisationAdmin, time: Timestamp) -> String {
    admin.reader.zone().to_datetime(time).strftime("%Y-%m-%dT%H:%M").to_string()
}

pub async fn show(admin: OrganisationAdmin, id: Option<Path<DonationId>>, Query(given): Query<Fields>) -> Result<Page> {
    let donation = find_if_given::<Donation>(&admin.reader, id.map(|id| id.0).as_deref()).await?;
    let mut fields = donation.as_ref().map_or(given, |donation| Fields::of(&admin, donation.gift.clone()));
    let contact = find_if_given::<Contact>(&admin.reader, fields.contact_id.as_deref()).await?;
    fields.donor = contact.map(|contact| contact.label().to_owned());
    page(&admin, donation.as_deref(), &fields).await
}

pub async fn save(admin: OrganisationAdmin, id: Option<Path<DonationId>>, form: Form<Fields>) -> Result<Response> {
    let change = SaveDonation { id: id.map(|id| id.0), gift: form.gift(&admin).await? };
    if change.gift.is_far_ahead(admin.reader.now()) && form.created_at != Some(change.gift.created_at) {
        let step = admin.confirm(&form, &change).await?;
        return Ok(step.answer(|done| parts::to_its_page(&admin, &done)));
    }
    Ok(parts::saved(&admin, &change).await?)
}

async fn page(admin: &OrganisationAdmin, donation: Option<&Donation>, fields: &Fields) -> Result<Page> {
    let editor = editor(admin, fields).await?;
    let page = match donation {
        None => admin.page("New donation", editor),
        Some(donation) => {
            let title =
                format!("Donation of {}", currency::format(donation.gift.amount_cents, &donation.gift.currency));
            let body = html! { (ui::card("", facts(admin, donation).await?)) (editor) (corrections::refunds(admin, donation)) };
            admin.page(title, body).actions(corrections::delete_button(admin, &donation.id))
        }
    };
    Ok(page.back("Donations", "/admin/donations"))
}

async fn facts(admin: &OrganisationAdmin, donation: &Donation) -> shared::Result<Markup> {
    let gift = &donation.gift;
    let names = Names::of(admin, gift.contact.iter().collect(), gift.club.iter().collect()).await?;
    let membership = gift.club.as_deref().zip(gift.membership.as_deref());
    let membership = membership.map(|(club, id)| admin.link(&Membership::path(club, id), "Open the membership"));
    Ok(ui::facts([
        ("State", parts::state_badge(gift.state.name())),
        ("Date", ui::time(gift.created_at, admin.reader.zone())),
        ("Donor", gift.contact.as_deref().map_or_else(|| html! { "Anonymous" }, |id| names.contact(id))),
        ("Club", gift.club.as_deref().map(|id| names.club(id)).unwrap_or_default()),
        ("Credited to", membership.unwrap_or_default()),
        ("Imported as", html! { (donation.external_id.as_deref().unwrap_or_default()) }),
    ]))
}

async fn editor(admin: &OrganisationAdmin, fields: &Fields) -> shared::Result<Markup> {
    let (currency, clubs, membership) = tokio::try_join!(
        parts::currency_select(admin, fields.currency.as_ref().unwrap_or(&admin.tenant().currency)),
        Club::all(&admin.reader),
        membership_select(admin, fields),
    )?;
    let clubs = clubs.iter().map(|club| (club.id.as_str(), club.details.name.as_str()));
    let state = fields.state.unwrap_or(DonationState::Succeeded);
    let given_at = ui::field("Date and time", "given_at").kind("datetime-local").maybe(fields.given_at.as_ref());
    let donor = ui::field("Donor", "donor").maybe(fields.donor.as_ref());
    let fields = html! {
        @if let Some(time) = fields.created_at { (ui::hidden("created_at", &time.to_string())) }
        @if let Some(contact) = &fields.contact_id { (ui::hidden("contact_id", contact)) }
        div.row {
            (ui::field("Amount", "amount").kind("decimal").value(&fields.amount).required())
            (currency)
            (parts::state_select(DonationState::ALL.map(DonationState::name), state.name()))
        }
        div.row {
            (donor.hint("A contact's name or email address. Leave it empty if the gift is anonymous."))
            (given_at.hint(format!("In {}. A new donation with none is dated now.", admin.tenant().zone)))
        }
        div.row {
            (ui::select("Club", "club_id", [("", "None")].into_iter().chain(clubs)).maybe(fields.club_id.as_ref()))
            (membership)
        }
    };
    Ok(parts::editor(admin, fields))
}

/// Offers the membership that is chosen, and the donor's own.
async fn membership_select(admin: &OrganisationAdmin, fields: &Fields) -> shared::Result<ui::Field> {
    let mut offered = match &fields.contact_id {
        Some(contact) => Membership::of(&admin.reader, contact, None, MAX_CLUBS).await?,
        None => Vec::new(),
    };
    let chosen = find_if_given::<Membership>(&admin.reader, fields.membership_id.as_deref()).await?;
    offered.extend(chosen.map(|chosen| chosen.value).filter(|chosen| !offered.contains(chosen)));
    let names = memberships::names(admin, &offered).await?;
    let options = offered.iter().map(|membership| {
        (membership.id.as_str(), format!("{}, in {}", names.name(&membership.contact), names.name(&membership.club)))
    });
    let select =
        ui::select("Credited to", "membership_id", [("", "No membership".to_owned())].into_iter().chain(options));
    Ok(select
        .maybe(fields.membership_id.as_ref())
        .hint("To credit another member, start from their membership's page."))
}
