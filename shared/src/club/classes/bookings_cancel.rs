use std::collections::{HashMap, HashSet};

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::choice::Reference;
use super::notices::Promotions;
use super::{Choice, choice};
use crate::Result;
use crate::base::id::MemberId;
use crate::base::{dates, text};
use crate::club::members::Who;
use crate::club::messages::{Gate, Told};
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;

#[derive(Default, Deserialize, JsonSchema)]
pub struct BookingsCancel {
    /// An id, or as "Youth foil 2027-03-09".
    pub session: String,
    #[serde(flatten)]
    pub who: Who,
    /// Also in the class's later sessions, to this date.
    pub until: Option<Date>,
}

#[derive(Serialize, JsonSchema)]
pub struct Released {
    /// Bookings, counted over all the sessions.
    pub cancelled: usize,
    /// The ids of the members who came off a waitlist.
    pub promoted: Vec<MemberId>,
    pub told: Told,
}

impl Change for BookingsCancel {
    const ABOUT: About = About::new("bookings_cancel", "Cancel bookings", Risk::Deletes, Permission::Book).going_ahead()
        .description(
            "Takes members out of a session or off its waitlist. The first in line gets each freed seat, and is emailed.",
        )
        .example(r#"{"session": "<session>", "match": {"booked_in": "<session>"}}"#);
    type Output = Released;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Released> {
        let choice = Choice::find(club, Reference::parse(&self.session), self.until);
        let (choice, members, gate) = tokio::try_join!(choice, self.who.required(club), Gate::open(club))?;
        let sessions = choice.for_booking(club, plan)?;
        let leaving: HashSet<&MemberId> = members.iter().map(|member| &member.id).collect();
        let mut left = HashMap::<MemberId, Vec<Date>>::new();
        let mut promotions = Promotions::default();
        // They leave the cancelled sessions too, or else restoring one would book them again.
        let cancelled_sessions = choice.cancelled();
        for session in sessions.iter().chain(cancelled_sessions.iter().filter(|it| it.date() >= club.today())) {
            let mut seats = choice.timetable.seats(session).into_owned();
            for member in seats.cancel(&leaving) {
                plan.touch(&member);
                if !session.setting.cancelled {
                    left.entry(member).or_default().push(session.date());
                }
            }
            promotions.fill(club, session, &mut seats)?;
            choice.timetable.save_seats(plan, session, seats)?;
        }
        for member in members {
            let Some(dates) = left.get(&member.id) else {
                plan.skip(&member.name, "not booked or waiting");
                continue;
            };
            plan.must_not_change(format!("{} leaves {}", member.id, dates.len()));
            plan.detail(format!("{}: cancelled for {}", member.name, dates::days(dates)));
        }
        let cancelled = left.values().map(Vec::len).sum();
        plan.summary(format!("Cancel {} for {}", text::count(cancelled, "booking"), choice::label(&sessions)));
        let told = promotions.tell(club, &gate, plan)?;
        Ok(Released { cancelled, promoted: promotions.members(club), told })
    }
}
