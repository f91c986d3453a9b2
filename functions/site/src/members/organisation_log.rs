//! Puts names and earlier values into an organisation's activity log, which holds neither.

use std::collections::HashMap;

use shared::Result;
use shared::base::{currency, dates};
use shared::club::activity::activity_list::EntryView;
use shared::club::activity::changes::{self, Fields, fields};
use shared::engine::action::Reader;
use shared::engine::pipeline::activity::Activity;
use shared::engine::pipeline::journal::Edit;
use shared::platform::store::Record;
use shared::supporter::{Club, Contact, Donation, Membership};

const EDITS: [&str; 4] = ["supporter_club_save", "contact_save", "membership_edit", "donation_save"];

pub(super) async fn explain(reader: &Reader, views: &mut [EntryView], entries: &[&Activity]) -> Result<()> {
    let mut ids: Vec<String> = views.iter().filter_map(contact_of).collect();
    ids.sort_unstable();
    ids.dedup();
    let (contacts, edits) =
        tokio::try_join!(reader.get_many::<Contact>(&ids), changes::edits(reader, entries.iter().copied(), &EDITS))?;
    let contacts: HashMap<&str, &Contact> = contacts.iter().map(|it| (it.id.as_str(), &it.value)).collect();
    for view in views {
        let id = contact_of(view);
        let contact = id.as_deref().and_then(|id| contacts.get(id));
        if let Some(edits) = edits.get(&view.id).filter(|_| contact.is_none_or(|contact| !contact.erased)) {
            view.changes = lines(reader, edits)?;
        }
        if let Some(id) = &id {
            view.summary = view.summary.replace(id, contact.map_or("(removed)", |contact| contact.label()));
        } else if let Some(rest) = view.summary.strip_prefix("Edit the membership ") {
            view.summary = format!("Edit a membership {}", rest.split_once(' ').unwrap_or_default().1);
        }
    }
    Ok(())
}

/// Such an entry's summary ends with the contact's id.
fn contact_of(view: &EntryView) -> Option<String> {
    view.summary.rsplit(' ').next().filter(|_| view.action == "contact_save").map(str::to_owned)
}

fn lines(reader: &Reader, edits: &[Edit]) -> Result<Vec<String>> {
    let yes = |is: bool| Some(if is { "yes" } else { "no" }.to_owned());
    let contacts = compare(edits, |Contact { details, .. }| {
        fields([("Name", details.name.clone()), ("Email", details.email.clone()), ("Phone", details.phone.clone())])
    })?;
    let clubs = compare(edits, |Club { details, .. }| {
        fields([
            ("Name", Some(details.name.clone())),
            ("Currency", Some(details.currency.clone())),
            ("Fee", details.membership_fee_cents.map(|cents| currency::format(cents, &details.currency))),
            ("Published", yes(details.published)),
            ("State", Some(details.state.name().to_owned())),
        ])
    })?;
    let memberships = compare(edits, |membership: &Membership| {
        fields([("State", Some(membership.state.name().to_owned())), ("Ambassador", yes(membership.ambassador))])
    })?;
    let gifts = compare(edits, |Donation { gift, .. }| {
        fields([
            ("Amount", Some(currency::format(gift.amount_cents, &gift.currency))),
            ("State", Some(gift.state.name().to_owned())),
            ("Given", Some(dates::moment(reader.zone().to_datetime(gift.created_at)))),
        ])
    })?;
    Ok([contacts, clubs, memberships, gifts].concat())
}

fn compare<T: Record>(edits: &[Edit], fields: impl Fn(&T) -> Fields) -> Result<Vec<String>> {
    let versions = changes::versions::<T>(edits)?;
    let edited = versions.iter().filter_map(|(before, after)| Some((before.as_ref()?, after)));
    Ok(edited.flat_map(|(before, after)| changes::differences(&fields(before), &fields(after))).collect())
}
