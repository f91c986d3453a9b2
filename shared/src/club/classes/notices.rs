//! The mail that changes to classes send.

use std::collections::{BTreeMap, BTreeSet};

use super::{Seats, Session, Timetable};
use crate::Result;
use crate::base::id::MemberId;
use crate::base::text;
use crate::club::messages::{Gate, Message, Template, Told};
use crate::club::roster::Roster;
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;

const SESSIONS_SHOWN: usize = 10;

/// What a change says to those who are booked or waiting.
pub(super) struct News<'a> {
    pub subject: &'a str,
    pub text: &'a str,
    pub reason: Option<&'a str>,
    pub notify: bool,
}

impl News<'_> {
    /// Everyone expected at the sessions counts as touched, whether or not they are told.
    pub(super) fn tell(
        &self,
        club: &Reader,
        roster: &Roster,
        gate: &Gate,
        plan: &mut Plan,
        timetable: &Timetable,
        sessions: &[Session],
    ) -> Result<Told> {
        let mut expected = BTreeSet::new();
        for session in sessions {
            if !session.is_over(club)? {
                expected.extend(timetable.seats(session).expected().filter_map(|id| roster.member(id)));
            }
        }
        expected.iter().for_each(|member| plan.touch(&member.id));
        if expected.is_empty() {
            plan.note("Nobody is booked or waiting, so there is no one to tell.");
            return Ok(Told::default());
        }
        if !self.notify {
            plan.note(format!("Booked or waiting, and not told: {}.", text::count(expected.len(), "member")));
            return Ok(Told::default());
        }
        // Whoever agrees to the mail must have seen all that was typed into it.
        if let Some(reason) = self.reason.map(str::trim).filter(|reason| !reason.is_empty()) {
            plan.note(format!("The mail adds:\n{reason}"));
        }
        let news = format!("{}\n\n{}", self.text, self.reason.unwrap_or_default().trim());
        let values = [("subject", self.subject), ("news", news.trim_end())];
        let body = "Hello {{first_name}},\n\n{{news}}\n\nThis concerns {{members}}.\n\n{{club}}";
        let message = Message::notice(Template::with("{{subject}}", &values)?, Template::with(body, &values)?);
        gate.send(plan, &message, expected.iter().map(|member| &member.value))
    }
}

/// Those who came off a waitlist, with the sessions in which they did.
#[derive(Default)]
pub(super) struct Promotions(BTreeMap<MemberId, Vec<String>>);

impl Promotions {
    /// Gives a session's free seats to the first in line, unless its day has passed. A seat in one that is
    /// cancelled or over is no news.
    pub(super) fn fill(&mut self, club: &Reader, session: &Session, seats: &mut Seats) -> Result<()> {
        let promoted = if session.date() >= club.today() { seats.promote() } else { Vec::new() };
        if !session.setting.cancelled && !session.is_over(club)? {
            promoted.into_iter().for_each(|member| self.0.entry(member).or_default().push(session.label()));
        }
        Ok(())
    }

    pub(super) fn members(&self, club: &Reader) -> Vec<MemberId> {
        self.0.keys().filter(|id| club.sees(id)).cloned().collect()
    }

    pub(super) fn tell(&self, club: &Reader, gate: &Gate, plan: &mut Plan) -> Result<Told> {
        let mut lines = Vec::new();
        for (member, sessions) in self.0.iter().filter_map(|(id, sessions)| Some((gate.roster().member(id)?, sessions)))
        {
            let line = format!("{} now has a seat in {}.", member.name, text::sample(sessions.iter(), SESSIONS_SHOWN));
            plan.touch(&member.id);
            plan.detail(if club.sees(&member.id) {
                format!("From the waitlist: {line}")
            } else {
                "Someone on the waitlist gets a seat.".to_owned()
            });
            lines.push((&member.value, line));
        }
        let subject = Template::with("Off the waitlist at {{club}}", &[])?;
        let body = "Hello {{first_name}},\n\n{{lines}}\n\nIf the seat is no longer wanted, please tell us.\n\n{{club}}";
        gate.send_each(plan, &Message::notice(subject, Template::with(body, &[])?), lines)
    }
}
