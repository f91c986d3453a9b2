//! The tables of members and donations, in the form that the importers read back.

use std::collections::{BTreeSet, HashMap};

use super::import::{CUSTOM_PREFIX, MEMBER_SOURCES, OWN_EXPORT, relatives_cell, version_cell, year_groups_cells};
use crate::Result;
use crate::club::members::details::Details;
use crate::club::roster::Roster;
use crate::engine::action::Reader;
use crate::engine::tenant::TenantKind;
use crate::formats::table::{ExportTable, decimal, optional};
use crate::platform::store::Range;
use crate::supporter::{Club, Contact, Donation};

pub(super) async fn importable(tenant: &Reader) -> Result<Vec<ExportTable>> {
    Ok(vec![match tenant.tenant().kind {
        TenantKind::Club => members(tenant, tenant.roster().await?).await?,
        TenantKind::Organisation => donations(tenant).await?,
    }])
}

async fn members(club: &Reader, roster: &Roster) -> Result<ExportTable> {
    const HEADER: [&str; 16] = [
        "Club Office ID",
        "Name",
        "Email",
        "Phone",
        "Birthday",
        "Address",
        "Status",
        "Membership type",
        "Joined",
        "USA Fencing ID",
        "Waiver signed",
        "Last check-in",
        "Groups",
        "Club Office relatives",
        "Club Office birth-year groups",
        "Club Office version",
    ];
    let details = club.list::<Details>(Range::all()).await?;
    let details: HashMap<&str, &Details> = details.iter().map(|details| (&*details.member, &details.value)).collect();
    let custom: BTreeSet<&String> = details.values().flat_map(|details| details.custom.keys()).collect();
    let sources = MEMBER_SOURCES.iter().filter(|source| **source != OWN_EXPORT);
    let sources: Vec<_> =
        sources.filter(|source| details.values().any(|own| own.source_ids.contains_key(source.id))).collect();

    let mut table = ExportTable::new("members", HEADER, []);
    table.header.extend(sources.iter().map(|source| format!("{} ID", source.label)));
    table.header.extend(custom.iter().map(|name| format!("{CUSTOM_PREFIX}{name}")));
    let nothing = Details::default();
    for (member, year_groups) in roster.members().zip(year_groups_cells(roster)) {
        let details = details.get(&*member.id).copied().unwrap_or(&nothing);
        let groups: BTreeSet<String> =
            member.groups.iter().filter_map(|id| roster.group(id)).map(|group| list_item(&group.name)).collect();
        let row: [String; HEADER.len()] = [
            member.id.to_string(),
            member.name.clone(),
            optional(member.email.as_ref()),
            optional(details.phone.as_ref()),
            optional(details.birthday),
            optional(details.address.as_ref()),
            member.membership.status.name().to_owned(),
            optional(member.membership.plan.as_ref()),
            member.joined.to_string(),
            optional(member.usa_fencing_id.as_ref()),
            optional(member.waiver.map(|waiver| waiver.signed_on)),
            optional(member.last_checkin.map(|time| club.local(time))),
            Vec::from_iter(groups).join("; "),
            relatives_cell(member, roster),
            year_groups,
            version_cell(member, details),
        ];
        let ids = sources.iter().map(|source| optional(details.source_ids.get(source.id)));
        let fields = custom.iter().map(|name| optional(details.custom.get(*name)));
        table.rows.push(row.into_iter().chain(ids).chain(fields).collect());
    }
    Ok(table)
}

fn list_item(name: &str) -> String {
    if name.contains([',', ';', '|', '"']) { format!("\"{}\"", name.replace('"', "\"\"")) } else { name.to_owned() }
}

async fn donations(organisation: &Reader) -> Result<ExportTable> {
    let (mut donations, contacts, clubs) = tokio::try_join!(
        organisation.list::<Donation>(Range::all()),
        organisation.list::<Contact>(Range::all()),
        organisation.list::<Club>(Range::all())
    )?;
    donations.sort_by_key(|donation| donation.gift.created_at);
    let contacts: HashMap<_, _> = contacts.iter().map(|contact| (&contact.id, &contact.details)).collect();
    let clubs: HashMap<_, _> = clubs.iter().map(|club| (&club.id, &club.details.name)).collect();
    let rows = donations.iter().map(|donation| {
        let gift = &donation.gift;
        let donor = gift.contact.as_ref().and_then(|id| contacts.get(id));
        [
            donation.id.to_string(),
            organisation.local(gift.created_at),
            decimal(gift.amount_cents, &gift.currency),
            gift.currency.clone(),
            gift.state.name().to_owned(),
            optional(gift.contact.as_ref()),
            optional(donor.and_then(|donor| donor.name.as_ref())),
            optional(donor.and_then(|donor| donor.email.as_ref())),
            optional(gift.club.as_ref().and_then(|id| clubs.get(id))),
            optional(gift.membership.as_ref()),
            optional(donation.external_id.as_ref()),
            decimal(gift.refunded_cents(), &gift.currency),
            optional(gift.refunds.last().and_then(|refund| refund.refunded_at).map(|time| organisation.local(time))),
        ]
    });
    let header = [
        "Club Office ID",
        "Date",
        "Amount",
        "Currency",
        "Status",
        "Contact ID",
        "Donor name",
        "Donor email",
        "Club",
        "Membership ID",
        "Club Office source reference",
        "Amount refunded",
        "Date refunded",
    ];
    Ok(ExportTable::new("donations", header, rows))
}
