//! Of those who came in one period, how many came in the next.

use std::collections::{HashMap, HashSet};

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::period::Period;
use crate::Result;
use crate::base::id::MemberId;
use crate::club::classes::CheckinRegister;
use crate::club::roster::Status;
use crate::engine::action::{Reader, Window};
use crate::platform::store::Stored;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Retention {
    /// Members who came at all.
    pub attended: usize,
    /// Active and trial members today.
    pub current_members: usize,
    /// Those of them who never came in the window.
    pub current_not_seen: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RetentionRow {
    pub key: String,
    pub attended: usize,
    /// Came in the period before, and again in this one.
    pub returned: usize,
    /// Came in the period before, but not in this one.
    pub lost: usize,
    /// Absent if nobody came in the period before.
    pub retention_percent: Option<usize>,
    /// New members, other than contacts.
    pub joined: usize,
    /// False while the period runs on past the window or today, so that more may yet return.
    pub complete: bool,
}

/// The window starts where a period does.
pub(super) async fn report(club: &Reader, window: Window, period: Period) -> Result<(Retention, Vec<RetentionRow>)> {
    let roster = club.roster().await?;
    let mut came: HashMap<Date, HashSet<&MemberId>> = HashMap::new();
    let mut note = |register: Stored<CheckinRegister>| {
        let members = register.arrivals.keys().filter_map(|id| Some(&roster.member(id)?.id));
        came.entry(period.start(register.date)).or_default().extend(members);
        Ok(())
    };
    CheckinRegister::walk(club, Window { from: window.from.saturating_sub(period.length()), ..window }, &mut note)
        .await?;
    let mut joined: HashMap<Date, usize> = HashMap::new();
    for member in roster.members().filter(|it| it.membership.status != Status::Contact && window.contains(it.joined)) {
        *joined.entry(period.start(member.joined)).or_default() += 1;
    }

    let nobody = HashSet::new();
    let mut seen = HashSet::<&MemberId>::new();
    let mut rows = Vec::new();
    let known_before = window.to.tomorrow()?.min(club.today());
    for start in period.starts(window) {
        let [before, now] = [start.saturating_sub(period.length()), start].map(|it| came.get(&it).unwrap_or(&nobody));
        let returned = before.intersection(now).count();
        seen.extend(now);
        rows.push(RetentionRow {
            key: period.key(start),
            attended: now.len(),
            returned,
            lost: before.len() - returned,
            retention_percent: (returned * 100 + before.len() / 2).checked_div(before.len()),
            joined: joined.get(&start).copied().unwrap_or(0),
            complete: start.saturating_add(period.length()) <= known_before,
        });
    }
    let current = || roster.members().filter(|member| member.membership.status.is_current());
    let current_not_seen = current().filter(|member| !seen.contains(&member.id)).count();
    Ok((Retention { attended: seen.len(), current_members: current().count(), current_not_seen }, rows))
}
