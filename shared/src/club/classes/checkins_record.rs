use std::collections::{BTreeMap, BTreeSet, HashSet};

use futures_util::future::try_join_all;
use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::choice::Reference;
use super::register::PART_SIZE;
use super::{CheckinRegister, Choice};
use crate::base::id::{MemberId, SessionId};
use crate::base::{dates, text};
use crate::club::members::Who;
use crate::club::roster::Listed;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::platform::store::Stored;
use crate::{Error, Result};

const MAX_YEARS_BACK: i64 = 10;
const NAMES_SHOWN: usize = 10;

#[derive(Default, Deserialize, JsonSchema)]
pub struct CheckinsRecord {
    /// An id, or the name of a class that meets on date.
    pub session: Option<String>,
    /// Today unless given, or the session's.
    pub date: Option<Date>,
    #[serde(flatten)]
    pub who: Who,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Recorded {
    pub recorded: usize,
    pub skipped: usize,
    pub date: Date,
    pub session_id: Option<SessionId>,
}

/// What the members came to.
pub(super) struct Occasion {
    pub date: Date,
    pub at: Timestamp,
    session: Option<SessionId>,
    pub label: String,
}

impl Change for CheckinsRecord {
    const ABOUT: About = About::new("checkins_record", "Record check-ins", Risk::ChangesData, Permission::Door)
        .going_ahead()
        .description(
            "Records that members came, to a session or just on a date, today or earlier. They need no booking, \
             and a repeat adds nothing. For all who were booked, use match.booked_in.",
        )
        .example(r#"{"match": {"query": "Maya Chen"}}"#);
    type Output = Recorded;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Recorded> {
        let today = club.today();
        let date = self.date.unwrap_or(club.today());
        let reference = self.session.as_deref().map(|given| Reference::parse(given).or_on(date));
        // The session's date is known only once it is read, so the likely days are read beside it.
        let likely = BTreeSet::from([date, reference.map_or(date, |reference| reference.dates(today).from)]);
        let (choice, members, days) = tokio::try_join!(
            async {
                match reference {
                    Some(reference) => Choice::find(club, reference, None).await.map(Some),
                    None => Ok(None),
                }
            },
            self.who.required(club),
            try_join_all(likely.iter().map(|&date| CheckinRegister::on(club, date)))
        )?;
        let occasion = self.occasion(club, plan, choice.as_ref())?;
        let registers = match likely.iter().zip(days).find(|(date, _)| **date == occasion.date) {
            Some((_, registers)) => registers,
            None => CheckinRegister::on(club, occasion.date).await?,
        };

        // Someone who came to any session that day has come on that date.
        let counted = registers.iter().filter(|it| occasion.session.is_none() || it.session == occasion.session);
        let present: HashSet<&MemberId> = counted.flat_map(|register| register.arrivals.keys()).collect();
        let (repeats, new): (Vec<&Listed>, Vec<&Listed>) = members.iter().partition(|it| present.contains(&it.id));
        repeats.iter().for_each(|member| plan.skip(&member.name, "already checked in"));
        for member in &new {
            plan.edit(member, |member| CheckinRegister::credit(member, occasion.at))?;
            plan.touch(&member.id);
            plan.detail(&member.name);
        }
        occasion.enter(club, plan, &registers, &Vec::from_iter(new.iter().map(|member| &member.id)))?;

        let unsigned: Vec<_> = new.iter().filter(|it| !it.has_waiver_on(occasion.date)).map(|it| &it.name).collect();
        if !unsigned.is_empty() {
            plan.note(format!("No valid waiver on that day: {}.", text::sample(unsigned.iter(), NAMES_SHOWN)));
        }
        let who = if let [only] = new[..] { only.mention() } else { text::count(new.len(), "member") };
        plan.summary(format!("Check in {who} {}", occasion.label));
        Ok(Recorded { recorded: new.len(), skipped: repeats.len(), date: occasion.date, session_id: occasion.session })
    }
}

impl CheckinsRecord {
    fn occasion(&self, club: &Reader, plan: &mut Plan, choice: Option<&Choice>) -> Result<Occasion> {
        let today = club.today();
        let Some(choice) = choice else {
            let date = self.date.unwrap_or(today);
            let at = if date == today { club.now() } else { club.zone().to_timestamp(date.at(12, 0, 0, 0))? };
            let occasion = Occasion { date, at, session: None, label: format!("on {}", dates::day(date)) };
            return occasion.check(club, "date").map(|()| occasion);
        };
        let occasion = Occasion::of_session(club, plan, choice)?;
        if let Some(date) = self.date.filter(|&date| date != occasion.date) {
            return Err(Error::invalid(format!("{} is not on {date}.", choice.session().label()))
                .advise("Give session or date alone.", "Choose its own date.")
                .at("date"));
        }
        occasion.check(club, "session").map(|()| occasion)
    }
}

impl Occasion {
    pub(super) fn of_session(club: &Reader, plan: &mut Plan, choice: &Choice) -> Result<Self> {
        let session = &choice.for_change(plan)?[0];
        plan.relies_on(&session.class.id);
        let at = session.instants(club)?.0.min(club.now());
        Ok(Self { date: session.date(), at, session: Some(session.id()), label: format!("to {}", session.label()) })
    }

    /// `argument` is the one that gave its date.
    pub(super) fn check(&self, club: &Reader, argument: &str) -> Result<()> {
        let today = club.today();
        let day = dates::day(self.date);
        if self.date > today {
            let problem = format!("{day} is in the future (today is {today}). Record check-ins on the day or later;");
            return Err(Error::invalid(problem)
                .advise("to hold a seat, call bookings_add.", "to hold a seat, book it.")
                .at(argument));
        }
        if self.date < today.saturating_sub(MAX_YEARS_BACK.years()) {
            return Err(
                Error::invalid(format!("{day} is over {MAX_YEARS_BACK} years ago. Check the year.")).at(argument)
            );
        }
        Ok(())
    }

    /// Fills its registers' free places, and starts further parts as needed.
    pub(super) fn enter(
        &self,
        club: &Reader,
        plan: &mut Plan,
        day: &[Stored<CheckinRegister>],
        members: &[&MemberId],
    ) -> Result<()> {
        let mut arrivals = members.iter().map(|&member| (member.clone(), self.at.as_second()));
        let mut part = 0;
        while arrivals.len() > 0 {
            let stored = day.iter().find(|register| register.session == self.session && register.part == part);
            let blank =
                CheckinRegister { date: self.date, session: self.session.clone(), part, arrivals: BTreeMap::new() };
            let mut register = stored.map_or(blank, |stored| stored.value.clone());
            // A new register counts as having been blank, so that undoing its first arrival leaves later ones.
            let before = serde_json::to_string(&register)?;
            let room = PART_SIZE.saturating_sub(register.arrivals.len());
            register.arrivals.extend(arrivals.by_ref().take(room));
            plan.replace(club.save(stored, &register)?, Some(before));
            part += 1;
        }
        Ok(())
    }
}
