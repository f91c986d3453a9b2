//! What a change altered, from what to what.
//!
//! The log holds no such values. They are read from the change's journal, which is private if any of it is, and
//! which erasure deletes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::Result;
use crate::base::id::MemberId;
use crate::base::{dates, text};
use crate::club::members::details::Details;
use crate::club::money::plans::{MembershipPlan, Plans};
use crate::club::money::subscription::{Subscription, Term};
use crate::club::roster::{FamilyLink, Member, Roster};
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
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

type Altered = BTreeMap<MemberId, Vec<String>>;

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
pub fn versions<'a, T: Record>(edits: impl IntoIterator<Item = &'a Edit>) -> Result<Vec<(Option<T>, T)>> {
    let mut versions = Vec::new();
    for edit in edits.into_iter().filter(|edit| !edit.is_final && edit.write.key.id_as::<T>().is_some()) {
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

/// What an undo's plan would alter, and then the names of the others whom it touches.
pub(super) async fn of_undo(club: &Reader, plan: &Plan, people: &BTreeSet<String>) -> Result<Vec<String>> {
    let roster = club.roster().await?;
    let mut altered = of_members(club, roster, plan.edits())?;
    let subscriptions = plan.edited::<Subscription>()?;
    if !subscriptions.is_empty() {
        let plans = Plans::of(club).await?;
        let present: HashMap<_, _> =
            plan.replaced::<Subscription>()?.into_iter().map(|it| (it.member.to_string(), it)).collect();
        for (member, planned) in subscriptions {
            let [before, after] = [present.get(&member), planned.as_ref()]
                .map(|side| side.map(|subscription| billing(club, &plans, subscription)).unwrap_or_default());
            altered.entry(member.into()).or_default().extend(differences(&before, &after));
        }
    }
    altered.retain(|_, lines| !lines.is_empty());
    let others = people.iter().filter_map(|id| roster.member(id)).filter(|member| !altered.contains_key(&member.id));
    let others = Vec::from_iter(others.map(|member| member.name.clone()));
    Ok([by_name(roster, &altered, !others.is_empty()), others].concat())
}

fn lines(club: &Reader, roster: &Roster, edits: &[Edit]) -> Result<Vec<String>> {
    let altered = of_members(club, roster, edits.iter())?;
    let mut lines = by_name(roster, &altered, false);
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

/// Those who are new have nothing to compare.
fn of_members<'a>(club: &Reader, roster: &Roster, edits: impl Iterator<Item = &'a Edit> + Clone) -> Result<Altered> {
    let mut altered = Altered::new();
    let mut added = HashSet::new();
    for (before, after) in versions::<Member>(edits.clone())? {
        let Some(before) = before else {
            added.insert(after.id);
            continue;
        };
        let lines = differences(&public(&before, roster), &public(&after, roster));
        altered.insert(after.id, lines);
    }
    for (before, after) in versions::<Details>(edits.filter(|_| club.sees_everything_private()))? {
        let lines = differences(&private(&before.unwrap_or_default()), &private(&after));
        altered.entry(after.member).or_default().extend(lines);
    }
    altered.retain(|id, lines| !lines.is_empty() && !added.contains(id));
    Ok(altered)
}

/// Those who were erased are left out at once. One member's lines need no name, unless they stand among others.
fn by_name(roster: &Roster, altered: &Altered, among_others: bool) -> Vec<String> {
    let mut altered = Vec::from_iter(altered.iter().filter_map(|(id, lines)| Some((roster.member(id)?, lines))));
    altered.sort();
    let is_one = altered.len() == 1 && !among_others;
    let named = |name: &str, line: &String| if is_one { line.clone() } else { format!("{name} · {line}") };
    altered.iter().flat_map(|(member, lines)| lines.iter().map(|line| named(&member.name, line))).collect()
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

fn billing(club: &Reader, plans: &Plans, subscription: &Subscription) -> Fields {
    let stretch = |term: &Term| {
        let price = plans.get(&term.plan).map(|plan| format!(" at {}", plan.terms(club))).unwrap_or_default();
        let end = term.ends.map(|ends| format!(", ending {}", dates::day(ends))).unwrap_or_default();
        format!("{}{price} from {}{end}", plans.name_of(&term.plan), dates::day(term.starts))
    };
    let pause = subscription.pause.map(|pause| {
        let end = pause.until.map(|until| format!(" to {}", dates::day(until))).unwrap_or_default();
        format!("from {}{end}", dates::day(pause.from))
    });
    let next_invoice = subscription.terms().filter_map(|term| subscription.next_invoice(term, club.today())).min();
    fields([
        ("Billing", subscription.current.as_ref().map(stretch)),
        ("Billing to come", subscription.next.as_ref().map(stretch)),
        ("Pause", pause),
        ("Next invoice", next_invoice.map(dates::day)),
    ])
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
