//! Results' part in erasing, merging and exporting.

use super::{Event, Weapon};
use crate::Result;
use crate::base::text;
use crate::club::roster::Member;
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::formats::table::{ExportTable, optional};
use crate::platform::store::{Range, Stored};

pub(super) async fn erase(club: &Reader, plan: &mut Plan, member: &str) -> Result<()> {
    let member = &club.member_as_planned(plan, member).await?;
    for event in events_of(club, plan, member, "Deletes").await? {
        if event.placings.len() == 1 {
            plan.remove(&event)?;
        } else {
            plan.edit(&event, |event| event.placings.remove(&member.id))?;
        }
    }
    Ok(())
}

/// Where both have a place in one event, that of the member who stays is kept.
pub(super) async fn merge(club: &Reader, plan: &mut Plan, from: &str, into: &str) -> Result<()> {
    let (from, into) = &tokio::try_join!(club.member_as_planned(plan, from), club.member_as_planned(plan, into))?;
    for event in events_of(club, plan, from, "Moves").await? {
        plan.edit(&event, |event| {
            if let Some(placing) = event.placings.remove(&from.id) {
                event.placings.entry(into.id.clone()).or_insert(placing);
            }
        })?;
    }
    Ok(())
}

/// Its headings are ones that `results_record` reads.
pub async fn tables(club: &Reader) -> Result<Vec<ExportTable>> {
    let (roster, events) = tokio::try_join!(club.roster(), club.list::<Event>(Range::all()))?;
    let header =
        ["Date", "Tournament", "Event", "Weapon", "Event Size", "Place", "Member ID", "Member", "Rating Earned"];
    let rows = events.iter().flat_map(|event| {
        event.placings.iter().map(move |(id, placing)| {
            [
                event.date.to_string(),
                event.tournament.clone(),
                event.name.clone(),
                optional(event.weapon.map(Weapon::name)),
                optional(event.size),
                placing.place.to_string(),
                id.to_string(),
                roster.name_of(id).to_owned(),
                optional(placing.rating.as_ref()),
            ]
        })
    });
    Ok(vec![ExportTable::new("results", header, rows)])
}

/// Also notes in the plan how many there are, after `verb`.
async fn events_of(club: &Reader, plan: &mut Plan, member: &Member, verb: &str) -> Result<Vec<Stored<Event>>> {
    let mut events = club.list::<Event>(Range::all()).await?;
    events.retain(|event| event.placings.contains_key(&member.id));
    if !events.is_empty() {
        plan.note(format!("{verb} {}", text::count(events.len(), "tournament result")));
    }
    Ok(events)
}
