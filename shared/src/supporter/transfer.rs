//! An organisation's part in export and erasure.

use super::{Club, Contact, Donation, Membership, MergedContact, find};
use crate::Result;
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::engine::pipeline::activity::Activity;
use crate::formats::table::{ExportTable, decimal, optional};
use crate::platform::store::Range;

pub async fn erase(organisation: &Reader, plan: &mut Plan, contact_id: &str) -> Result<()> {
    plan.note("Their donations and memberships stay, with no name on them");
    for merged in MergedContact::all_into(organisation, contact_id).await? {
        plan.remove(&merged)?;
    }
    Contact::erase(plan, &find(organisation, contact_id).await?)
}

/// All but the donations, whose table is in the importer's own format.
pub async fn tables(organisation: &Reader) -> Result<Vec<ExportTable>> {
    let (clubs, mut contacts, mut memberships, donations) = tokio::try_join!(
        Club::all(organisation),
        organisation.list::<Contact>(Range::all()),
        organisation.list::<Membership>(Range::all()),
        organisation.list::<Donation>(Range::all()),
    )?;
    contacts.sort_by_key(|contact| contact.created_at);
    memberships.sort_by_key(|membership| membership.position());
    let yes_or_no = |flag: bool| if flag { "yes" } else { "no" }.to_owned();

    let clubs = clubs.into_iter().map(|Club { id, slug, created_at, details, .. }| {
        let fee = optional(details.membership_fee_cents.map(|cents| decimal(cents, &details.currency)));
        let state = details.state.name().to_owned();
        let published = yes_or_no(details.published);
        [id.into(), details.name, slug, state, published, details.currency, fee, organisation.local(created_at)]
    });
    let contacts = contacts.into_iter().map(|contact| {
        let Contact { id, created_at, details, .. } = contact.value;
        [
            id.into(),
            optional(details.name),
            optional(details.email),
            optional(details.phone),
            organisation.local(created_at),
        ]
    });
    let memberships = memberships.into_iter().map(|membership| {
        let Membership { id, club, contact, created_at, ambassador, state, .. } = membership.value;
        [
            id.into(),
            club.into(),
            contact.into(),
            state.name().to_owned(),
            yes_or_no(ambassador),
            organisation.local(created_at),
        ]
    });
    let refunds = donations.iter().flat_map(|donation| {
        donation.gift.refunds.iter().map(|refund| {
            let date = refund.refunded_at.map(|time| organisation.local(time));
            let currency = &donation.gift.currency;
            [donation.id.to_string(), optional(date), decimal(refund.amount_cents, currency), currency.clone()]
        })
    });
    let club_header = ["Club ID", "Name", "Slug", "State", "Published", "Currency", "Membership fee", "Created"];
    let membership_header = ["Membership ID", "Club ID", "Contact ID", "State", "Ambassador", "Created"];
    Ok(vec![
        ExportTable::new("clubs", club_header, clubs),
        ExportTable::new("contacts", ["Contact ID", "Name", "Email", "Phone", "Created"], contacts),
        ExportTable::new("memberships", membership_header, memberships),
        ExportTable::new("refunds", ["Donation ID", "Date", "Amount", "Currency"], refunds),
        Activity::table(organisation, str::to_owned).await?,
    ])
}
