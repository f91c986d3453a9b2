use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::choice::Reference;
use super::notices::News;
use super::{CheckinRegister, Choice, Scope, Session, SessionView, Setting, choice};
use crate::Result;
use crate::base::{dates, text};
use crate::club::messages::{Gate, Told};
use crate::engine::action::{About, Change, Permission, Reader, Risk, Window};
use crate::engine::pipeline::Plan;
use crate::platform::store::Stored;

#[derive(Default, Deserialize, JsonSchema)]
pub struct ClassCancel {
    /// An id, or as "Youth foil 2027-03-09".
    pub session: String,
    /// This session (the default), or it and all that follow.
    pub scope: Option<Scope>,
    /// Email those booked or waiting; true unless given.
    pub notify: Option<bool>,
    /// Added to that email.
    pub reason: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cancelled {
    /// The first session, as it is now.
    pub session: SessionView,
    pub session_count: usize,
    pub told: Told,
}

impl Change for ClassCancel {
    const ABOUT: About = About::new("class_cancel", "Cancel a class", Risk::Deletes, Permission::Schedule)
        .description(
            "Cancels a session, or the rest of its series, and emails those booked or waiting (guardians for \
             minors). It stays listed, as cancelled.",
        )
        .example(r#"{"session": "<session>", "reason": "The hall is closed for repairs."}"#);
    type Output = Cancelled;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Cancelled> {
        let choice = Choice::find(club, Reference::parse(&self.session), self.scope.unwrap_or_default().until());
        let (choice, roster, gate) = tokio::try_join!(choice, club.roster(), Gate::open(club))?;
        let sessions = choice.for_change(plan)?;
        let mut class = choice.class().value.clone();
        for session in &sessions {
            class.set(session.slot, Setting { cancelled: true, ..session.setting.clone() });
            plan.detail(dates::moment(session.setting.start));
        }
        class.save_over(choice.class(), plan)?;

        warn_of_checkins(club, plan, &sessions).await?;
        let label = choice::label(&sessions);
        plan.summary(format!("Cancel {label}"));
        let news = News {
            subject: &format!("Cancelled: {}", sessions[0].label()),
            text: &format!("We have cancelled {label}."),
            reason: self.reason.as_deref(),
            notify: self.notify.unwrap_or(true),
        };
        let told = news.tell(club, roster, &gate, plan, &choice.timetable, &sessions)?;
        let first = class.session(sessions[0].slot);
        let session = SessionView::of(&first, &choice.timetable.seats(&first), club, roster)?;
        Ok(Cancelled { session, session_count: sessions.len(), told })
    }
}

async fn warn_of_checkins(club: &Reader, plan: &mut Plan, sessions: &[Session<'_>]) -> Result<()> {
    let Some(from) = sessions.iter().map(Session::date).min().filter(|&from| from <= club.today()) else {
        return Ok(());
    };
    let to = sessions.iter().map(Session::date).fold(from, Ord::max);
    let ids: HashSet<_> = sessions.iter().map(Session::id).collect();
    let mut checkins = 0;
    let mut count = |register: Stored<CheckinRegister>| {
        if register.session.as_ref().is_some_and(|id| ids.contains(id)) {
            checkins += register.arrivals.len();
        }
        Ok(())
    };
    CheckinRegister::walk(club, Window { from, to }, &mut count).await?;
    if checkins > 0 {
        let checkins = text::count(checkins, "check-in");
        plan.note(format!("Warning: this already has {checkins}. Check-ins stay on record, and count as attendance."));
    }
    Ok(())
}
