//! How many check-ins there were, and by how many members.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::period::Period;
use crate::Result;
use crate::base::id::{ClassId, MemberId};
use crate::club::classes::{CheckinRegister, Class};
use crate::engine::action::{Reader, Window};
use crate::platform::store::Stored;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum By {
    Period(Period),
    Class,
    Member,
    /// The groups that members are in now.
    Group,
}

#[derive(Serialize, JsonSchema)]
pub struct Attendance {
    pub checkins: usize,
    /// Different members.
    pub members: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct AttendanceRow {
    pub key: String,
    /// Of the member or group.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(flatten)]
    pub figures: Attendance,
}

#[derive(Default)]
struct Tally<'a> {
    checkins: usize,
    members: HashSet<&'a MemberId>,
}

impl<'a> Tally<'a> {
    fn count(&mut self, member: &'a MemberId) {
        self.checkins += 1;
        self.members.insert(member);
    }

    fn figures(&self) -> Attendance {
        Attendance { checkins: self.checkins, members: self.members.len() }
    }
}

pub(super) async fn report(club: &Reader, window: Window, by: By) -> Result<(Attendance, Vec<AttendanceRow>)> {
    let classes = async { if by == By::Class { Class::running_from(club, window.from).await } else { Ok(Vec::new()) } };
    let (classes, roster) = tokio::try_join!(classes, club.roster())?;
    let class_names: HashMap<&ClassId, &str> = classes.iter().map(|class| (&class.id, class.name.as_str())).collect();
    let mut total = Tally::default();
    let mut rows = BTreeMap::<(String, Option<&str>), Tally>::new();
    if let By::Period(period) = by {
        rows.extend(period.starts(window).map(|start| ((period.key(start), None), Tally::default())));
    }
    let mut count = |register: Stored<CheckinRegister>| {
        let class = register.session.as_ref().and_then(|session| class_names.get(&Class::id_of_session(session)));
        let key = if let By::Period(period) = by {
            period.key(register.date)
        } else {
            class.unwrap_or(&"No class").to_string()
        };
        for member in register.arrivals.keys().filter_map(|id| roster.member(id)) {
            total.count(&member.id);
            let mut count_under = |key: &str, id| rows.entry((key.to_owned(), id)).or_default().count(&member.id);
            match by {
                By::Period(_) | By::Class => count_under(&key, None),
                By::Member => count_under(&member.name, Some(member.id.as_str())),
                By::Group => (member.groups.iter().filter_map(|id| roster.group(id)))
                    .for_each(|group| count_under(&group.name, Some(group.id.as_str()))),
            }
        }
        Ok(())
    };
    CheckinRegister::walk(club, window, &mut count).await?;
    let rows = rows.into_iter();
    let mut rows: Vec<_> = rows
        .map(|((key, id), tally)| AttendanceRow { key, id: id.map(str::to_owned), figures: tally.figures() })
        .collect();
    if !matches!(by, By::Period(_)) {
        rows.sort_by_key(|row| Reverse(row.figures.checkins));
    }
    Ok((total.figures(), rows))
}

/// Each Monday with its week's check-ins, up to this week.
pub async fn attendance_by_week(club: &Reader, weeks: i32) -> Result<Vec<(Date, usize)>> {
    let window = Period::Week.last(weeks, club.today());
    let mut counts: BTreeMap<Date, usize> = Period::Week.starts(window).map(|monday| (monday, 0)).collect();
    let mut count = |register: Stored<CheckinRegister>| {
        *counts.entry(Period::Week.start(register.date)).or_default() += register.arrivals.len();
        Ok(())
    };
    CheckinRegister::walk(club, window, &mut count).await?;
    Ok(counts.into_iter().collect())
}
