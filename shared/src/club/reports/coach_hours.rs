//! The time that coaches were scheduled for, without cancelled sessions.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::period::Period;
use crate::Result;
use crate::base::id::MemberId;
use crate::club::classes::Class;
use crate::engine::action::{Reader, Window};

#[derive(Clone, Copy)]
pub(super) enum By {
    Coach,
    Class,
    Period(Period),
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Hours {
    pub sessions: usize,
    pub minutes: u32,
    /// To two decimal places.
    pub hours: f64,
}

/// One coach's, in all or under a class or period.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HoursRow {
    pub key: String,
    pub coach_id: MemberId,
    pub coach: String,
    #[serde(flatten)]
    pub figures: Hours,
}

impl Hours {
    fn add(&mut self, minutes: u16) {
        self.sessions += 1;
        self.minutes = self.minutes.saturating_add(minutes.into());
        self.hours = (f64::from(self.minutes) / 60.0 * 100.0).round() / 100.0;
    }
}

pub(super) async fn report(club: &Reader, window: Window, by: By) -> Result<(Hours, Vec<HoursRow>)> {
    let (classes, roster) = tokio::try_join!(Class::running_from(club, window.from), club.roster())?;
    let mut total = Hours::default();
    let mut rows = BTreeMap::<_, Hours>::new();
    for session in classes.iter().flat_map(|class| class.sessions(window)) {
        let Some(coach) = session.setting.coach.as_ref().filter(|_| !session.setting.cancelled) else { continue };
        let name = roster.name_of(coach);
        let key = match by {
            By::Coach => name.to_owned(),
            By::Class => session.class.name.clone(),
            By::Period(period) => period.key(session.date()),
        };
        total.add(session.setting.minutes);
        rows.entry((key, name, coach.clone())).or_default().add(session.setting.minutes);
    }
    let rows = rows.into_iter();
    Ok((
        total,
        rows.map(|((key, coach, coach_id), figures)| HoursRow { key, coach_id, coach: coach.into(), figures })
            .collect(),
    ))
}
