use std::collections::{HashMap, HashSet};

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::choice::Reference;
use super::seats::MAX_BOOKINGS;
use super::{Choice, Session, choice};
use crate::base::id::MemberId;
use crate::base::words::Part;
use crate::base::{dates, text};
use crate::club::members::Who;
use crate::club::roster::Listed;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::{Error, Result, words};

/// Members times sessions.
const MAX_AT_ONCE: usize = 100_000;

#[derive(Default, Deserialize, JsonSchema)]
pub struct BookingsAdd {
    /// An id, or as "Youth foil 2027-03-09".
    pub session: String,
    #[serde(flatten)]
    pub who: Who,
    /// Also book the class's later sessions, to this date.
    pub until: Option<Date>,
}

/// Bookings, counted over all the sessions.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Added {
    pub booked: usize,
    pub waiting: usize,
    pub skipped: usize,
    pub session_count: usize,
}

/// What one member gets.
#[derive(Default)]
struct Outcome {
    booked: usize,
    waiting_on: Vec<Date>,
    coaches: bool,
}

impl Change for BookingsAdd {
    const ABOUT: About = About::new("bookings_add", "Book members into a class", Risk::ChangesData, Permission::Book)
        .going_ahead()
        .description(
            "Books members into a session, or a series. When it is full they join its waitlist, in the order of \
             member_ids. Its coach takes no seat. Sends no mail.",
        )
        .example(r#"{"session": "<session>", "match": {"query": "Wei Chen"}}"#);
    type Output = Added;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Added> {
        let choice = Choice::find(club, Reference::parse(&self.session), self.until);
        let (choice, members) = tokio::try_join!(choice, self.who.required(club))?;
        let sessions = choice.for_booking(club, plan)?;
        plan.relies_on(&choice.class().id);
        if members.len() * sessions.len() > MAX_AT_ONCE {
            return Err(Error::too_large(words![
                Part::either("One call", "One change"),
                format!(" can make {MAX_AT_ONCE} bookings. Do it in parts.")
            ]));
        }
        let mut added = Added { session_count: sessions.len(), ..Added::default() };
        let mut outcomes: HashMap<&MemberId, Outcome> = HashMap::new();
        for session in &sessions {
            let mut seats = choice.timetable.seats(session).into_owned();
            let coach = session.setting.coach.as_ref();
            let placed: HashSet<&MemberId> = seats.expected().chain(coach).collect();
            let (skipped, new): (Vec<&MemberId>, Vec<&MemberId>) =
                members.iter().map(|member| &member.id).partition(|id| placed.contains(id));
            let (booked, waiting) = new.split_at(seats.add(&new));
            if seats.bookings().count() > MAX_BOOKINGS {
                return Err(too_many(session));
            }
            booked.iter().for_each(|id| outcomes.entry(id).or_default().booked += 1);
            waiting.iter().for_each(|id| outcomes.entry(id).or_default().waiting_on.push(session.date()));
            skipped.iter().for_each(|id| outcomes.entry(id).or_default().coaches |= coach == Some(id));
            added.booked += booked.len();
            added.waiting += waiting.len();
            added.skipped += skipped.len();
            // Not the seats left or the places in line: others' bookings may change those without harm.
            plan.must_not_change(format!("{}: {} booked, {} waiting", session.id(), booked.len(), waiting.len()));
            choice.timetable.save_seats(plan, session, seats)?;
        }
        for member in members {
            outcomes.remove(&member.id).unwrap_or_default().describe(plan, member, sessions.len());
        }
        let label = choice::label(&sessions);
        let bookings = text::count(added.booked, "booking");
        plan.summary(match (added.booked, added.waiting) {
            (_, 0) => format!("Make {bookings} for {label}"),
            (0, waiting) => format!("Put {waiting} on the waitlist for {label}"),
            (_, waiting) => format!("Make {bookings} and put {waiting} on the waitlist for {label}"),
        });
        Ok(added)
    }
}

impl Outcome {
    fn describe(&self, plan: &mut Plan, member: &Listed, sessions: usize) {
        let booked = format!("booked for {}", text::count(self.booked, "session"));
        let waiting = format!("on the waitlist for {}", dates::days(&self.waiting_on));
        let outcome = match (self.booked, self.waiting_on.len()) {
            (0, 0) if self.coaches => return plan.skip(&member.name, "the coach takes no seat"),
            (0, 0) => return plan.skip(&member.name, "already booked or waiting"),
            (_, 0) if sessions == 1 => "booked".to_owned(),
            (_, 0) => booked,
            (0, _) => waiting,
            _ => format!("{booked}, and {waiting}"),
        };
        plan.touch(&member.id);
        plan.detail(format!("{}: {outcome}", member.name));
    }
}

fn too_many(session: &Session) -> Error {
    Error::too_large(format!(
        "{} can hold {MAX_BOOKINGS} bookings, with those waiting and cancelled. Choose fewer members.",
        session.label()
    ))
}
