//! What a change altered, from what to what.
//!
//! The log holds no such values. They are read from the change's journal, which is private if any of it is, and
//! which erasure deletes.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::Result;
use crate::base::id::MemberId;
use crate::base::{dates, text};
use crate::club::members::details::Details;
use crate::club::money::plans::MembershipPlan;
use crate::club::roster::{FamilyLink, Member, Roster};
use crate::engine::action::Reader;
use crate::engine::pipeline::activity::Activity;
use crate::engine::pipeline::journal::{Edit, Journal};
use crate::platform::store::{Record, upgraded};

/// The actions whose summaries leave out the earlier values.
const OF_CLUBS: [&str; 7] = [
    "member_save",
    "member_edit",
    "family_update",
    "membership_set",
    "membership_cancel",
    "plan_save",
    "activity_undo",
];
/// The journal of a change to more people is long, and its summary says more.
const MOST_PEOPLE: usize = 5;
const MOST_LINES: usize = 12;
const VALUE_SHOWN: usize = 120;

/// A record as people read it: labels with their values. One that is empty is left out.
pub type Fields = Vec<(String, String)>;

pub fn fields<const N: usize>(all: [(&str, Option<String>); N]) -> Fields {
    all.into_iter().filter_map(|(label, value)| Some((label.to_owned(), value?))).collect()
}

/// The edits of those entries that were made by one of these actions and that the caller may read, by entry. One wait.
pub async fn edits<'a>(
    tenant: &Reader,
    entries: impl IntoIterator<Item = &'a Activity>,
    actions: &[&str],
) -> Result<HashMap<String, Vec<Edit>>> {
    let is_wanted = |entry: &&Activity| {
        actions.contains(&entry.action.as_str())
            && entry.people_count <= MOST_PEOPLE
            && (!entry.private || tenant.sees_everything_private())
    };
    let journals: Vec<Journal> = entries.into_iter().filter(is_wanted).map(Activity::journal).collect();
    Journal::first_edits(tenant, &journals).await
}

/// Each record of this kind that the edits stored, beside what it replaced.
pub fn versions<T: Record>(edits: &[Edit]) -> Result<Vec<(Option<T>, T)>> {
    let mut versions = Vec::new();
    for edit in edits.iter().filter(|edit| !edit.is_final && edit.write.key.id_as::<T>().is_some()) {
        let read = |document: &str| -> Result<T> {
            Ok(serde_json::from_str(&upgraded::<T>(&document.into(), edit.write.format())?)?)
        };
        if let Some(after) = edit.write.document() {
            versions.push((edit.before.as_deref().map(read).transpose()?, read(after)?));
        }
    }
    Ok(versions)
}

/// "Status: trial → active", for each field that differs.
pub fn differences(before: &Fields, after: &Fields) -> Vec<String> {
    let value = |fields: &'_ Fields, label: &str| {
        fields.iter().find(|(other, _)| other == label).map(|(_, value)| text::one_line(value))
    };
    let shown = |value: Option<String>| match value {
        Some(value) if value.chars().count() > VALUE_SHOWN => value.chars().take(VALUE_SHOWN).chain(['…']).collect(),
        Some(value) => value,
        None => "none".to_owned(),
    };
    let mut seen = HashSet::new();
    let labels = before.iter().chain(after).map(|(label, _)| label).filter(|label| seen.insert(*label));
    let compared = labels.map(|label| (label, value(before, label), value(after, label)));
    let altered = compared.filter(|(_, was, is)| was != is);
    altered.map(|(label, was, is)| format!("{label}: {} → {}", shown(was), shown(is))).collect()
}

/// By entry.
pub(super) async fn of_club(
    club: &Reader,
    roster: &Roster,
    entries: &[&Activity],
) -> Result<HashMap<String, Vec<String>>> {
    let journals = edits(club, entries.iter().copied(), &OF_CLUBS).await?;
    journals.into_iter().map(|(entry, edits)| Ok((entry, lines(club, roster, &edits)?))).collect()
}

fn lines(club: &Reader, roster: &Roster, edits: &[Edit]) -> Result<Vec<String>> {
    let mut lines = of_members(roster, edits)?;
    let terms = |plan: &MembershipPlan| {
        let takes_members = if plan.closed { "no" } else { "yes" };
        fields([
            ("Name", Some(plan.name.clone())),
            ("Terms", Some(plan.terms(club))),
            ("Takes new members", Some(takes_members.to_owned())),
        ])
    };
    for (before, after) in versions::<MembershipPlan>(edits)? {
        lines.extend(before.iter().flat_map(|before| differences(&terms(before), &terms(&after))));
    }
    if lines.len() > MOST_LINES {
        let left_out = lines.split_off(MOST_LINES).len();
        lines.push(format!("… and {left_out} more"));
    }
    Ok(lines)
}

/// Those who are new have nothing to compare, and those who were erased are left out at once.
fn of_members(roster: &Roster, edits: &[Edit]) -> Result<Vec<String>> {
    let mut altered = BTreeMap::<MemberId, Vec<String>>::new();
    let mut added = HashSet::new();
    for (before, after) in versions::<Member>(edits)? {
        let Some(before) = before else {
            added.insert(after.id);
            continue;
        };
        let lines = differences(&public(&before, roster), &public(&after, roster));
        altered.insert(after.id, lines);
    }
    for (before, after) in versions::<Details>(edits)? {
        let lines = differences(&private(&before.unwrap_or_default()), &private(&after));
        altered.entry(after.member).or_default().extend(lines);
    }
    let mut altered: Vec<_> = (altered.into_iter())
        .filter(|(id, lines)| !lines.is_empty() && !added.contains(id))
        .filter_map(|(id, lines)| Some((roster.member(&id)?, lines)))
        .collect();
    altered.sort();
    let is_one = altered.len() == 1;
    let named = |name: &str, line: &String| if is_one { line.clone() } else { format!("{name} · {line}") };
    Ok(altered.iter().flat_map(|(member, lines)| lines.iter().map(|line| named(&member.name, line))).collect())
}

fn public(member: &Member, roster: &Roster) -> Fields {
    let mut all = fields([
        ("Name", Some(member.name.clone())),
        ("Email", member.email.clone()),
        ("Status", Some(member.membership.status.name().to_owned())),
        ("Plan", member.membership.plan.clone()),
        ("USA Fencing id", member.usa_fencing_id.clone()),
        ("Waiver signed", member.waiver.map(|waiver| dates::day(waiver.signed_on))),
    ]);
    let groups = member.groups.iter().filter_map(|id| roster.group(id));
    all.extend(groups.map(|group| (format!("Group {}", group.name), "in it".to_owned())));
    all.extend(member.family.iter().map(|link| (format!("Link to {}", roster.name_of(&link.person)), role(link))));
    all
}

fn role(link: &FamilyLink) -> String {
    let duties = [(true, link.relationship.name()), (link.pays, "pays"), (link.gets_mail, "gets their mail")];
    Vec::from_iter(duties.into_iter().filter_map(|(has, duty)| has.then_some(duty))).join(", ")
}

fn private(details: &Details) -> Fields {
    let mut all = fields([
        ("Phone", details.phone.clone()),
        ("Birthday", details.birthday.map(|birthday| birthday.to_string())),
        ("Address", details.address.clone()),
    ]);
    all.extend(details.custom.iter().map(|(name, value)| (format!("“{name}”"), value.clone())));
    all
}
